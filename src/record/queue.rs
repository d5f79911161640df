//! The lines that are not stored yet, in batches. No I/O, and the time is passed in.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use super::line::{Event, Line};
use super::path;

/// No line joins a batch of this size.
const FULL_BYTES: usize = 1 << 20;
/// While other requests are being signed, a batch waits until it has this many lines, since S3
/// charges by the write.
const ENOUGH_LINES: usize = 50;
/// It waits for them no longer than this, since their key may hang.
const LONGEST_WAIT_FOR_OTHERS: Duration = Duration::from_millis(250);

/// The lines of one object.
pub struct Batch {
    /// Counts up from 1.
    pub number: u64,
    pub body: Vec<u8>,
    pub lines: usize,
    /// The time of its first line. All its lines are of the same day.
    pub time: Timestamp,
    pub has_revocations: bool,
    pub stored_at: Arc<OnceLock<Instant>>,
    opened_at: Instant,
}

/// What the writer does next.
pub enum Turn {
    Write(Batch),
    /// Waits for a change to the queue, and no later than this time.
    Wait(Option<Instant>),
}

#[derive(Default)]
pub struct Queue {
    batches: VecDeque<Batch>,
    last_number: u64,
    /// This and `lines` include the batch that is being written.
    pub bytes: usize,
    pub lines: usize,
    /// How many requests are on their way to a signature.
    pub signing: usize,
}

impl Queue {
    /// Gives the number of its batch, and where the time of storing it will be.
    pub fn push(&mut self, line: &Line, now: Instant) -> (u64, Arc<OnceLock<Instant>>) {
        const DAY: i64 = 24 * 60 * 60;
        let day = |time: Timestamp| time.as_second().div_euclid(DAY);
        let has_room = |last: &mut Batch| {
            last.body.len() < FULL_BYTES && day(last.time) == day(line.timestamp)
        };
        let mut batch = self.batches.pop_back_if(has_room).unwrap_or_else(|| {
            self.last_number += 1;
            Batch {
                number: self.last_number,
                body: Vec::new(),
                lines: 0,
                time: line.timestamp,
                has_revocations: false,
                stored_at: Arc::default(),
                opened_at: now,
            }
        });
        let bytes = line.encode();
        batch.body.extend_from_slice(&bytes);
        batch.lines += 1;
        batch.has_revocations |= matches!(line.message, Event::Revocation | Event::CrlFound);
        self.bytes += bytes.len();
        self.lines += 1;
        let place = (batch.number, batch.stored_at.clone());
        self.batches.push_back(batch);
        place
    }

    pub fn next(&mut self, now: Instant) -> Turn {
        let Some(first) = self.batches.front() else {
            return Turn::Wait(None);
        };
        let latest = first.opened_at + LONGEST_WAIT_FOR_OTHERS;
        let can_grow = self.signing > 0 && self.batches.len() == 1;
        if can_grow && first.lines < ENOUGH_LINES && now < latest {
            return Turn::Wait(Some(latest));
        }
        self.batches
            .pop_front()
            .map_or(Turn::Wait(None), Turn::Write)
    }
}

impl Batch {
    pub fn new_path(&self, cluster: &str) -> String {
        path::new(self.time, cluster, self.has_revocations)
    }
}
