//! The unfinished requests that are held, and the indexes that find one at once.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Instant;

use super::bytes_by_lane::BytesByLane;
use super::lane::{Lane, NameHash};
use crate::api::request::RequestKind;
use crate::authority::request::Request;
use crate::authority::request::verdict::{LastMessage, Signed};
use crate::runtime::backoff::Backoff;

/// An entry and its place in the indexes, whose nodes are about half full.
const ENTRY_BYTES: usize = 210;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Queued,
    Running,
    /// For its issuer to change, or for its time.
    Waiting,
    /// Signed, while its line is being written. It holds no slot, so that signing goes on.
    AwaitingRecord,
    /// Until the watch shows its next version, which is most often its last.
    AwaitingWatch,
}

pub struct Entry {
    pub request: Arc<Request>,
    pub lane: Lane,
    pub stage: Stage,
    /// Counts up as requests enter a stage.
    pub ticket: u64,
    pub slots: u8,
    pub is_listed: bool,
    /// It awaited the watch when a list began. That list is newer than our write, so if it shows
    /// the same version, a restore of etcd has undone the write.
    pub awaits_list: bool,
    pub history: Option<Box<History>>,
}

/// What earlier tries left. Most requests need only one.
#[derive(Default)]
pub struct History {
    pub backoff: Backoff,
    pub due: Option<Instant>,
    /// The number of the record's batch that it awaits.
    pub batch: u64,
    pub last_message: Option<LastMessage>,
    /// Not written yet. It is kept so that KMS is not asked twice.
    pub signed: Option<Box<Signed>>,
}

impl Entry {
    fn place(&self) -> QueueKey {
        (
            self.lane.issuer,
            self.stage,
            self.lane.namespace,
            self.ticket,
        )
    }

    pub fn due(&self) -> Option<Instant> {
        self.history.as_ref()?.due
    }

    fn awaited_batch(&self) -> Option<u64> {
        let history = self.history.as_ref()?;
        (self.stage == Stage::AwaitingRecord).then_some(history.batch)
    }

    pub fn is_signed(&self) -> bool {
        (self.history.as_ref()).is_some_and(|history| history.signed.is_some())
    }

    /// A running request cannot be left out, and the slots bound how many there are.
    fn bytes(&self) -> usize {
        if self.stage == Stage::Running {
            return 0;
        }
        let history = self.history.as_ref().map_or(0, |history| {
            let signed = history.signed.as_ref().map_or(0, |signed| signed.bytes());
            size_of::<History>() + signed
        });
        ENTRY_BYTES + self.request.bytes() + history
    }
}

/// Issuer, stage, namespace and ticket.
type QueueKey = (NameHash, Stage, NameHash, u64);

fn places(lane: Lane, stage: Stage) -> RangeInclusive<QueueKey> {
    (lane.issuer, stage, lane.namespace, 0)..=(lane.issuer, stage, lane.namespace, u64::MAX)
}

/// By the tag of the UID, so a request that is deleted and made again is another request.
#[derive(Default)]
pub struct Entries {
    all: BTreeMap<NameHash, Entry>,
    by_place: BTreeMap<QueueKey, NameHash>,
    by_due: BTreeSet<(Instant, NameHash)>,
    by_batch: BTreeSet<(u64, NameHash)>,
    bytes_by_lane: BytesByLane,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes_by_lane.used()
    }

    pub fn insert(&mut self, uid: NameHash, entry: Entry) {
        self.by_place.insert(entry.place(), uid);
        self.by_due.extend(entry.due().map(|due| (due, uid)));
        (self.by_batch).extend(entry.awaited_batch().map(|batch| (batch, uid)));
        self.bytes_by_lane.take(entry.lane, entry.bytes());
        self.all.insert(uid, entry);
    }

    pub fn remove(&mut self, uid: NameHash) -> Option<Entry> {
        let entry = self.all.remove(&uid)?;
        self.by_place.remove(&entry.place());
        if let Some(due) = entry.due() {
            self.by_due.remove(&(due, uid));
        }
        if let Some(batch) = entry.awaited_batch() {
            self.by_batch.remove(&(batch, uid));
        }
        self.bytes_by_lane.give_back(entry.lane, entry.bytes());
        Some(entry)
    }

    /// With its ticket.
    pub fn oldest(&self, lane: Lane, stage: Stage) -> Option<(NameHash, u64)> {
        let (&(.., ticket), &uid) = self.by_place.range(places(lane, stage)).next()?;
        Some((uid, ticket))
    }

    pub fn first_due(&self) -> Option<(Instant, NameHash)> {
        self.by_due.first().copied()
    }

    pub fn first_awaiting_record(&self) -> Option<(u64, NameHash)> {
        self.by_batch.first().copied()
    }

    /// The tags of those that `is_wanted`. It looks at every request.
    pub fn matching(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<NameHash> {
        let wanted = self.all.iter().filter(|(_, entry)| is_wanted(entry));
        wanted.map(|(uid, _)| *uid).collect()
    }

    pub fn issuers(&self) -> BTreeSet<NameHash> {
        self.all.values().map(|entry| entry.lane.issuer).collect()
    }

    /// One step for each lane, however many wait in it.
    pub fn lanes_waiting_for(&self, issuer: NameHash) -> Vec<Lane> {
        let end = (issuer, Stage::Waiting, NameHash::LAST, u64::MAX);
        let first_from = |start: QueueKey| {
            let (&(_, _, namespace, _), _) = self.by_place.range(start..=end).next()?;
            Some(Lane { issuer, namespace })
        };
        let first = first_from((issuer, Stage::Waiting, NameHash::FIRST, 0));
        let next = |lane: &Lane| first_from(*places(*lane, Stage::Waiting).end());
        std::iter::successors(first, next).collect()
    }

    pub fn running_for(&self, issuer: NameHash) -> impl Iterator<Item = NameHash> {
        let start = (issuer, Stage::Running, NameHash::FIRST, 0);
        let end = (issuer, Stage::Running, NameHash::LAST, u64::MAX);
        self.by_place.range(start..=end).map(|(_, uid)| *uid)
    }

    pub fn mark_unlisted(&mut self, kind: RequestKind) {
        for entry in self.all.values_mut() {
            if entry.request.kind.is_like(kind) {
                entry.is_listed = false;
                entry.awaits_list = entry.stage == Stage::AwaitingWatch;
            }
        }
    }

    pub fn unlisted(&self, kind: RequestKind) -> Vec<NameHash> {
        self.matching(|entry| !entry.is_listed && entry.request.kind.is_like(kind))
    }

    /// The request to leave out first: the largest lane's newest, and one that cannot be signed now
    /// before one that can.
    pub fn first_to_go(&self) -> Option<NameHash> {
        let lane = self.bytes_by_lane.largest()?;
        let newest = |stage| Some(*self.by_place.range(places(lane, stage)).next_back()?.1);
        [
            Stage::Waiting,
            Stage::Queued,
            Stage::AwaitingWatch,
            Stage::AwaitingRecord,
        ]
        .into_iter()
        .find_map(newest)
    }
}
