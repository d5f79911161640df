//! What is held of each unfinished request, within a bound, and the indexes that find one at once.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Instant;

use super::lane::{Lane, Tag};
use super::room::Room;
use crate::api::request::RequestKind;
use crate::authority::request::Request;
use crate::authority::request::verdict::{Said, Signed};
use crate::runtime::backoff::Backoff;

const MIB: usize = 1024 * 1024;
/// About 5,200 ordinary requests. Beyond it, a request is known by name and read when its turn comes.
const ROOM: usize = 8 * MIB;
/// However many names there are, a small backlog beside them costs no read.
const LEAST_ROOM_FOR_CONTENTS: usize = 2 * MIB;
/// About 8,000. Most of a longer backlog is read again anyway, so its contents get the least room.
const NAMES_OF_A_LONG_BACKLOG: usize = 2 * MIB;
/// About 50,000. Beyond it, a request is only counted until a later list finds it again.
pub const ROOM_FOR_NAMES: usize = 14 * MIB;
/// An entry and its place in the indexes, whose nodes are about half full.
const ENTRY_BYTES: usize = 210;

/// Enough to read a request again: its namespace, name and version in one allocation.
#[derive(Clone)]
pub struct Address {
    pub kind: RequestKind,
    path: Box<str>,
}

impl Address {
    pub fn of(request: &Request) -> Self {
        let namespace = request.namespace.as_deref().unwrap_or_default();
        let path = [namespace, &request.name, &request.resource_version].join("/");
        Self {
            kind: request.kind,
            path: path.into(),
        }
    }

    fn part(&self, index: usize) -> &str {
        self.path.splitn(3, '/').nth(index).unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        Some(self.part(0)).filter(|namespace| !namespace.is_empty())
    }

    pub fn name(&self) -> &str {
        self.part(1)
    }

    pub fn version(&self) -> &str {
        self.part(2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Queued,
    Running,
    /// For its issuer to change, or for its time.
    Waiting,
    /// Until the watch shows its next version, which is most often its last.
    AwaitingWatch,
}

pub struct Entry {
    pub address: Address,
    pub lane: Lane,
    pub stage: Stage,
    /// Counts up as requests enter a stage.
    pub ticket: u64,
    pub slots: u8,
    pub is_listed: bool,
    /// It awaited the watch when a list began. That list is newer than our write, so if it shows
    /// the same version, a restore of etcd has undone the write.
    pub awaits_list: bool,
    pub request: Option<Arc<Request>>,
    pub history: Option<Box<History>>,
}

/// What earlier tries left. Most requests need only one.
#[derive(Default)]
pub struct History {
    pub backoff: Backoff,
    pub due: Option<Instant>,
    pub said: Option<Said>,
    /// Not written yet. It is kept so that KMS is not asked twice.
    pub signed: Option<Box<Signed>>,
}

impl Entry {
    fn place(&self) -> Place {
        (
            self.lane.issuer,
            self.stage,
            self.lane.namespace,
            self.ticket,
        )
    }

    fn due(&self) -> Option<Instant> {
        self.history.as_ref()?.due
    }

    /// A running request cannot be left out, and the slots bound how many there are.
    fn name_bytes(&self) -> usize {
        let history = self.history.as_ref().map_or(0, |_| size_of::<History>());
        match self.stage {
            Stage::Running => 0,
            _ => ENTRY_BYTES + self.address.path.len() + history,
        }
    }

    fn content_bytes(&self) -> usize {
        let signed = self.history.as_ref().and_then(|past| past.signed.as_ref());
        self.request.as_ref().map_or(0, |request| request.bytes())
            + signed.map_or(0, |signed| signed.bytes())
    }
}

/// Issuer, stage, namespace and ticket.
type Place = (Tag, Stage, Tag, u64);

fn places(lane: Lane, stage: Stage) -> RangeInclusive<Place> {
    (lane.issuer, stage, lane.namespace, 0)..=(lane.issuer, stage, lane.namespace, u64::MAX)
}

/// By the tag of the UID, so a request that is deleted and made again is another request.
#[derive(Default)]
pub struct Entries {
    all: BTreeMap<Tag, Entry>,
    by_place: BTreeMap<Place, Tag>,
    by_due: BTreeSet<(Instant, Tag)>,
    with_contents: BTreeMap<(Lane, u64), Tag>,
    names: Room,
    contents: Room,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn name_bytes(&self) -> usize {
        self.names.used()
    }

    pub fn insert(&mut self, uid: Tag, entry: Entry) {
        self.by_place.insert(entry.place(), uid);
        self.by_due.extend(entry.due().map(|due| (due, uid)));
        self.names.take(entry.lane, entry.name_bytes());
        if let bytes @ 1.. = entry.content_bytes() {
            self.with_contents.insert((entry.lane, entry.ticket), uid);
            self.contents.take(entry.lane, bytes);
        }
        self.all.insert(uid, entry);
    }

    pub fn remove(&mut self, uid: Tag) -> Option<Entry> {
        let entry = self.all.remove(&uid)?;
        self.by_place.remove(&entry.place());
        if let Some(due) = entry.due() {
            self.by_due.remove(&(due, uid));
        }
        self.names.give_back(entry.lane, entry.name_bytes());
        if let bytes @ 1.. = entry.content_bytes() {
            self.with_contents.remove(&(entry.lane, entry.ticket));
            self.contents.give_back(entry.lane, bytes);
        }
        Some(entry)
    }

    /// With its ticket.
    pub fn oldest(&self, lane: Lane, stage: Stage) -> Option<(Tag, u64)> {
        let (&(.., ticket), &uid) = self.by_place.range(places(lane, stage)).next()?;
        Some((uid, ticket))
    }

    pub fn first_due(&self) -> Option<(Instant, Tag)> {
        self.by_due.first().copied()
    }

    /// One step for each lane, however many wait in it.
    pub fn lanes_waiting_for(&self, issuer: Tag) -> Vec<Lane> {
        let end = (issuer, Stage::Waiting, Tag::LAST, u64::MAX);
        let first_from = |start: Place| {
            let (&(_, _, namespace, _), _) = self.by_place.range(start..=end).next()?;
            Some(Lane { issuer, namespace })
        };
        let first = first_from((issuer, Stage::Waiting, Tag::FIRST, 0));
        let next = |lane: &Lane| first_from(*places(*lane, Stage::Waiting).end());
        std::iter::successors(first, next).collect()
    }

    pub fn running_for(&self, issuer: Tag) -> impl Iterator<Item = Tag> {
        let start = (issuer, Stage::Running, Tag::FIRST, 0);
        let end = (issuer, Stage::Running, Tag::LAST, u64::MAX);
        self.by_place.range(start..=end).map(|(_, uid)| *uid)
    }

    pub fn mark_unlisted(&mut self, kind: RequestKind) {
        for entry in self.all.values_mut() {
            if entry.address.kind.is_like(kind) {
                entry.is_listed = false;
                entry.awaits_list = entry.stage == Stage::AwaitingWatch;
            }
        }
    }

    pub fn unlisted(&self, kind: RequestKind) -> Vec<Tag> {
        let all = self.all.iter();
        all.filter(|(_, entry)| !entry.is_listed && entry.address.kind.is_like(kind))
            .map(|(uid, _)| *uid)
            .collect()
    }

    /// The largest lane's newest requests are left with their names alone, until the rest fits.
    pub fn drop_excess_contents(&mut self) -> Option<()> {
        let room = match self.names.used() {
            names @ ..=NAMES_OF_A_LONG_BACKLOG => ROOM - names,
            _ => LEAST_ROOM_FOR_CONTENTS,
        };
        while self.contents.used() > room {
            let end = (self.contents.largest()?, u64::MAX);
            let (_, &uid) = self.with_contents.range(..=end).next_back()?;
            let mut entry = self.remove(uid)?;
            entry.request = None;
            if let Some(history) = &mut entry.history {
                history.signed = None;
            }
            self.insert(uid, entry);
        }
        Some(())
    }

    /// The request to leave out, if there are too many names.
    pub fn excess_name(&self) -> Option<Tag> {
        if self.names.used() <= ROOM_FOR_NAMES {
            return None;
        }
        let lane = self.names.largest()?;
        let newest = |stage| Some(*self.by_place.range(places(lane, stage)).next_back()?.1);
        [Stage::Waiting, Stage::Queued, Stage::AwaitingWatch]
            .into_iter()
            .find_map(newest)
    }

    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        self.names.used() + self.contents.used()
    }
}
