//! Which lane may start a request next. No namespace or issuer takes more slots than it leaves
//! free, so a long queue or a hung key always leaves some to a newcomer.

use std::collections::{BTreeMap, BTreeSet};

use super::lane::{Lane, NameHash};

const SLOTS: usize = 256;
/// At 20 to 50 ms a signature, enough to use AWS's default quota of 1,000 a second.
const MOST_PER_ISSUER: usize = 64;
/// An issuer that has reached its most starts no more until it is down to this. Its requests then
/// go through each step together, which takes less CPU than waking for every one.
const REFILL_AT: usize = 48;
/// Until a list ends, other issuers' requests may be unseen, and our writes would slow it down.
const MOST_PER_ISSUER_WHILE_LISTING: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Lane(Lane),
    Namespace(NameHash),
    Issuer(NameHash),
}

impl Holder {
    fn all_of(lane: Lane) -> [Self; 3] {
        [
            Self::Lane(lane),
            Self::Namespace(lane.namespace),
            Self::Issuer(lane.issuer),
        ]
    }
}

#[derive(Default)]
struct SlotUsage {
    slots: usize,
    /// On its way down from `MOST_PER_ISSUER` to `REFILL_AT`. Only an issuer is held back by it.
    is_draining: bool,
}

/// A lane that has requests queued. The order of the fields is the order of service.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WaitingLane {
    /// Such a lane is not looked at again until that holder gives a slot back.
    blocked_by: Option<Holder>,
    slots: usize,
    last_turn: u64,
    lane: Lane,
}

/// The slots of running requests, and the lanes that wait for one.
#[derive(Default)]
pub struct Slots {
    line: BTreeSet<WaitingLane>,
    places: BTreeMap<Lane, WaitingLane>,
    usage: BTreeMap<Holder, SlotUsage>,
    taken: usize,
    gave_back: BTreeSet<Holder>,
    turns: u64,
    is_listing: bool,
}

impl Slots {
    pub fn is_listing(&self) -> bool {
        self.is_listing
    }

    pub fn set_listing(&mut self, is_listing: bool) {
        self.is_listing = is_listing;
        self.gave_back.extend(self.usage.keys());
    }

    pub fn join(&mut self, lane: Lane) {
        if !self.places.contains_key(&lane) {
            self.turns += 1;
            self.place(lane, None, self.turns);
        }
    }

    pub fn leave(&mut self, lane: Lane) {
        if let Some(place) = self.places.remove(&lane) {
            self.line.remove(&place);
        }
    }

    /// Of the lanes that may start one, that which has the least running and has waited longest.
    pub fn next(&mut self) -> Option<Lane> {
        while self.taken < SLOTS {
            self.unblock_one();
            let first = self.first_blocked_by(None)?;
            let [_, shared @ ..] = Holder::all_of(first.lane);
            match shared
                .into_iter()
                .find(|holder| !self.allows(*holder, first))
            {
                None => return Some(first.lane),
                holder => self.place(first.lane, holder, first.last_turn),
            }
        }
        None
    }

    pub fn take(&mut self, lane: Lane, slots: usize) {
        self.taken += slots;
        for holder in Holder::all_of(lane) {
            let usage = self.usage.entry(holder).or_default();
            usage.slots += slots;
            usage.is_draining |= usage.slots >= MOST_PER_ISSUER;
        }
        if self.places.contains_key(&lane) {
            self.leave(lane);
            self.join(lane);
        }
    }

    pub fn give_back(&mut self, lane: Lane, slots: usize) {
        self.taken -= slots;
        for holder in Holder::all_of(lane) {
            match self.usage.get_mut(&holder) {
                Some(usage) if usage.slots > slots => {
                    usage.slots -= slots;
                    usage.is_draining &= usage.slots > REFILL_AT;
                }
                _ => drop(self.usage.remove(&holder)),
            }
            self.gave_back.insert(holder);
        }
        if let Some(&place) = self.places.get(&lane) {
            self.place(lane, place.blocked_by, place.last_turn);
        }
    }

    /// A lane with nothing running has the higher limit, so it gets in beside a busy neighbour.
    fn allows(&self, holder: Holder, place: WaitingLane) -> bool {
        let free = SLOTS.saturating_sub(self.taken);
        let limit = match holder {
            _ if place.slots == 0 => free,
            Holder::Issuer(_) if self.is_listing => MOST_PER_ISSUER_WHILE_LISTING.min(free / 2),
            Holder::Issuer(_) if self.is_draining(holder) => REFILL_AT,
            Holder::Issuer(_) => MOST_PER_ISSUER.min(free / 2),
            Holder::Lane(_) | Holder::Namespace(_) => free / 2,
        };
        self.slots_of(holder) < limit
    }

    fn unblock_one(&mut self) {
        while let Some(&holder) = self.gave_back.first() {
            match self.first_blocked_by(Some(holder)) {
                Some(first) if self.allows(holder, first) => {
                    return self.place(first.lane, None, first.last_turn);
                }
                _ => self.gave_back.remove(&holder),
            };
        }
    }

    fn first_blocked_by(&self, blocked_by: Option<Holder>) -> Option<WaitingLane> {
        let start = WaitingLane {
            blocked_by,
            slots: 0,
            last_turn: 0,
            lane: Lane::FIRST,
        };
        let first = self.line.range(start..).next();
        first
            .copied()
            .filter(|first| first.blocked_by == blocked_by)
    }

    fn place(&mut self, lane: Lane, blocked_by: Option<Holder>, last_turn: u64) {
        let place = WaitingLane {
            blocked_by,
            slots: self.slots_of(Holder::Lane(lane)),
            last_turn,
            lane,
        };
        if let Some(before) = self.places.insert(lane, place) {
            self.line.remove(&before);
        }
        self.line.insert(place);
    }

    fn is_draining(&self, holder: Holder) -> bool {
        self.usage.get(&holder).is_some_and(|one| one.is_draining)
    }

    fn slots_of(&self, holder: Holder) -> usize {
        self.usage.get(&holder).map_or(0, |usage| usage.slots)
    }
}
