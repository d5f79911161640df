//! The unfinished requests, and which to work on next. No I/O, and the time is passed in.
//!
//! kube's scheduler and the runtime's queue keep every key, and know neither its size nor its
//! issuer. This one keeps to a bound on memory, and lets both namespaces and issuers take turns.
//! Only the start and the end of a list, and the end of an outage of the record, look at every request.

mod bytes_by_lane;
mod entries;
mod lane;
mod slots;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::entries::{Entries, Entry, Stage};
pub use self::lane::{Lane, NameHash};
use self::slots::Slots;
use crate::api::id::Id;
use crate::api::request::RequestKind;
use crate::authority::request::Request;
use crate::authority::request::verdict::{LastMessage, Requeue, Signed};
use crate::fair::budget;
use crate::record::Progress;

/// A large request takes several slots, so that the running ones are bounded in bytes too.
const BYTES_PER_SLOT: usize = 8 * 1024;
const MOST_SLOTS_PER_REQUEST: u8 = 32;
/// About 2 MiB. Further ones are not even counted.
const MOST_LEFT_OUT: usize = 100_000;
/// Added to the ticket of a queued request that is not signed yet, so that the signed ones go first.
const BEHIND_THE_SIGNED: u64 = 1 << 62;

/// One try at one request.
pub struct Job {
    pub request: Arc<Request>,
    pub last_message: Option<LastMessage>,
    pub signed: Option<Box<Signed>>,
    pub lane: Lane,
    uid: NameHash,
    slots: u8,
}

/// How a try ended, and when the next is due.
pub struct Outcome {
    pub job: Job,
    pub requeue: Requeue,
    /// Whether the try told the request anything new. If so, others in its lane may be due the same.
    pub has_written: bool,
    /// When a message that had to be held back may be written.
    pub rewrite_at: Option<Instant>,
}

impl Outcome {
    pub fn of(job: Job, requeue: Requeue) -> Self {
        Self {
            job,
            requeue,
            has_written: false,
            rewrite_at: None,
        }
    }
}

/// A request for which there was no room. It is only counted, until a later list finds it again.
struct LeftOut {
    kind: RequestKind,
    is_listed: bool,
}

/// The approved requests that are not finished.
#[derive(Default)]
pub struct Backlog {
    entries: Entries,
    left_out: BTreeMap<NameHash, LeftOut>,
    /// Some have been left out and not counted since the last list began.
    has_uncounted: bool,
    slots: Slots,
    tickets: u64,
    /// Lanes whose issuer has changed, and the last ticket from before that.
    reviews: BTreeMap<Lane, u64>,
    /// Running requests whose issuer has changed since they began.
    overtaken: BTreeSet<NameHash>,
    is_record_failing: bool,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.entries.len() + self.left_out.len()
    }

    pub fn put(&mut self, request: Request) {
        let (uid, lane) = (NameHash::of(request.uid.as_str()), Lane::of(&request));
        self.left_out.remove(&uid);
        let slots = u8::try_from(1 + request.bytes() / BYTES_PER_SLOT).unwrap_or(u8::MAX);
        let mut entry = Entry {
            lane,
            stage: Stage::Queued,
            ticket: 0,
            slots: slots.min(MOST_SLOTS_PER_REQUEST),
            is_listed: true,
            awaits_list: false,
            request: Arc::new(request),
            history: None,
        };
        let Some(before) = self.take_out(uid) else {
            return self.enter(uid, entry, Stage::Queued);
        };
        let is_due = match before.stage {
            Stage::Running => false,
            Stage::Queued | Stage::Waiting | Stage::AwaitingRecord => before.lane != lane,
            Stage::AwaitingWatch => {
                before.awaits_list
                    || before.request.resource_version != entry.request.resource_version
                    || before.request.kind != entry.request.kind
            }
        };
        (entry.stage, entry.ticket, entry.history) = (before.stage, before.ticket, before.history);
        if is_due {
            self.enter(uid, entry, Stage::Queued);
        } else {
            self.put_back(uid, entry);
        }
    }

    pub fn remove(&mut self, uid: &str) {
        self.left_out.remove(&NameHash::of(uid));
        self.take_out(NameHash::of(uid));
    }

    pub fn begin_list(&mut self, kind: RequestKind) {
        // The other kind's list may be forbidden, and never end.
        if kind == RequestKind::CertManager {
            self.slots.set_listing(true);
            self.has_uncounted = false;
        }
        self.entries.mark_unlisted(kind);
        for request in self.left_out.values_mut() {
            request.is_listed &= !request.kind.is_like(kind);
        }
    }

    /// Drops what was deleted while the watch was away.
    pub fn end_list(&mut self, kind: RequestKind) {
        if kind == RequestKind::CertManager {
            self.slots.set_listing(false);
        }
        for uid in self.entries.unlisted(kind) {
            self.take_out(uid);
        }
        self.left_out
            .retain(|_, request| request.is_listed || !request.kind.is_like(kind));
    }

    /// Whether to list again, for the requests that were left out.
    pub fn wants_list(&self, since_last: Duration) -> bool {
        let has_room = self.entries.bytes() < budget::waiting_requests() / 4 * 3;
        let pause = Duration::from_secs(if has_room { 20 } else { 600 });
        let has_more = self.has_uncounted || !self.left_out.is_empty();
        has_more && !self.slots.is_listing() && since_last >= pause
    }

    /// Wakes one request in each of the issuer's lanes. Each that has news wakes two more, so all
    /// follow at once when the issuer is ready, and a change that helps none costs one try.
    pub fn issuer_changed(&mut self, issuer: &Id) {
        self.review(NameHash::of(issuer));
    }

    /// The same for each issuer that a request names, whether or not it exists.
    pub fn any_issuer_changed(&mut self) {
        for issuer in self.entries.issuers() {
            self.review(issuer);
        }
    }

    fn review(&mut self, issuer: NameHash) {
        self.overtaken.extend(self.entries.running_for(issuer));
        for lane in self.entries.lanes_waiting_for(issuer) {
            self.reviews.insert(lane, self.tickets);
            self.review_one(lane);
        }
    }

    /// Call it every second, so that each request sees its issuer's change even if none has news.
    pub fn continue_reviews(&mut self) {
        for lane in self.reviews.keys().copied().collect::<Vec<_>>() {
            self.review_one(lane);
        }
    }

    fn review_one(&mut self, lane: Lane) {
        let Some(&last_before_change) = self.reviews.get(&lane) else {
            return;
        };
        match self.entries.oldest(lane, Stage::Waiting) {
            Some((uid, ticket)) if ticket <= last_before_change => self.wake(uid),
            _ => drop(self.reviews.remove(&lane)),
        }
    }

    pub fn next_due(&self) -> Option<Instant> {
        Some(self.entries.first_due()?.0)
    }

    pub fn wake_due(&mut self, now: Instant) {
        while let Some((_, uid)) = self.entries.first_due().filter(|(due, _)| *due <= now) {
            self.wake(uid);
        }
    }

    /// Wakes the requests whose lines are stored. When the record fails they are woken to be told
    /// so, and when it recovers, so are all that wait.
    pub fn follow_record(&mut self, progress: &Progress) {
        let is_failing = progress.failure.is_some();
        while let Some((batch, uid)) = self.entries.first_awaiting_record()
            && (is_failing || batch <= progress.stored)
        {
            self.wake(uid);
        }
        if std::mem::replace(&mut self.is_record_failing, is_failing) && !is_failing {
            let is_retried = |entry: &Entry| entry.stage == Stage::Waiting && entry.due().is_some();
            for uid in self.entries.matching(is_retried) {
                self.wake(uid);
            }
        }
    }

    fn wake(&mut self, uid: NameHash) {
        if let Some(entry) = self.take_out(uid) {
            self.enter(uid, entry, Stage::Queued);
        }
    }

    /// The oldest request of the lane whose turn it is.
    pub fn start(&mut self) -> Option<Job> {
        let lane = self.slots.next()?;
        let (uid, _) = self.entries.oldest(lane, Stage::Queued)?;
        self.start_one(uid)
    }

    /// For a shutdown: each request that has its certificate, whatever the slots allow.
    pub fn start_signed(&mut self) -> Vec<Job> {
        let all = (self.entries).matching(|entry| {
            entry.is_signed() && matches!(entry.stage, Stage::Queued | Stage::AwaitingRecord)
        });
        let jobs = all.into_iter().filter_map(|uid| self.start_one(uid));
        jobs.collect()
    }

    fn start_one(&mut self, uid: NameHash) -> Option<Job> {
        let mut entry = self.take_out(uid)?;
        let lane = entry.lane;
        self.slots.take(lane, entry.slots.into());
        let job = Job {
            request: entry.request.clone(),
            last_message: entry.history.as_ref().and_then(|past| past.last_message),
            signed: entry.history.as_mut().and_then(|past| past.signed.take()),
            uid,
            lane,
            slots: entry.slots,
        };
        self.enter(uid, entry, Stage::Running);
        Some(job)
    }

    pub fn finish(&mut self, outcome: Outcome, now: Instant) {
        let Outcome { job, requeue, .. } = outcome;
        self.slots.give_back(job.lane, job.slots.into());
        let has_issuer_changed = self.overtaken.remove(&job.uid);
        if outcome.has_written {
            self.review_one(job.lane);
            self.review_one(job.lane);
        }
        let Some(mut entry) = self.take_out(job.uid) else {
            return;
        };
        let stage = match requeue {
            Requeue::AwaitWatch
                if entry.request.resource_version == job.request.resource_version =>
            {
                Stage::AwaitingWatch
            }
            Requeue::AwaitWatch => Stage::Queued,
            _ if has_issuer_changed || entry.lane != job.lane => Stage::Queued,
            Requeue::AwaitIssuer | Requeue::Retry => Stage::Waiting,
            Requeue::AwaitRecord(_) => Stage::AwaitingRecord,
        };
        if requeue == Requeue::Retry || job.last_message.is_some() || job.signed.is_some() {
            let history = entry.history.get_or_insert_default();
            (history.last_message, history.signed) = (job.last_message, job.signed);
            history.due = match requeue {
                Requeue::Retry => Some(now + history.backoff.next()),
                Requeue::AwaitIssuer | Requeue::AwaitWatch => outcome.rewrite_at,
                Requeue::AwaitRecord(batch) => {
                    history.batch = batch;
                    None
                }
            };
        }
        self.enter(job.uid, entry, stage);
    }

    /// Call it after `start`, so that a request which can run at once is never left out.
    pub fn keep_to_bound(&mut self) {
        while self.entries.bytes() > budget::waiting_requests()
            && let Some(uid) = self.entries.first_to_go()
            && let Some(entry) = self.take_out(uid)
        {
            let (kind, is_listed) = (entry.request.kind, entry.is_listed);
            if self.left_out.len() < MOST_LEFT_OUT {
                self.left_out.insert(uid, LeftOut { kind, is_listed });
            } else {
                self.has_uncounted = true;
            }
        }
    }

    fn take_out(&mut self, uid: NameHash) -> Option<Entry> {
        let entry = self.entries.remove(uid)?;
        let lane = entry.lane;
        if entry.stage == Stage::Queued && self.entries.oldest(lane, Stage::Queued).is_none() {
            self.slots.leave(lane);
        }
        Some(entry)
    }

    fn put_back(&mut self, uid: NameHash, entry: Entry) {
        if entry.stage == Stage::Queued {
            self.slots.join(entry.lane);
        }
        self.entries.insert(uid, entry);
    }

    /// At the back of that stage.
    fn enter(&mut self, uid: NameHash, mut entry: Entry, stage: Stage) {
        self.tickets += 1;
        (entry.stage, entry.ticket) = (stage, self.tickets);
        if stage == Stage::Queued && !entry.is_signed() {
            entry.ticket += BEHIND_THE_SIGNED;
        }
        if let Some(history) = &mut entry.history {
            history.due.take_if(|_| stage != Stage::Waiting);
        }
        self.put_back(uid, entry);
    }
}

#[cfg(test)]
mod tests;
