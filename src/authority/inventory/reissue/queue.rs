//! Certificates that wait for their turn: at a steady pace, the urgent ones first, and one from each
//! namespace in turn.

use std::sync::Arc;
use std::time::Duration;

use crate::fair::FairQueue;

/// Timers are late by about this much, and a fast pace must not lose by it.
const CATCH_UP: Duration = Duration::from_millis(20);

/// The time since some start, on a clock that never jumps.
pub type Moment = Duration;

type ByNamespace<T> = FairQueue<Arc<str>, T>;

/// Who is waiting. Each scan makes it anew.
#[derive(Debug)]
pub struct Waiting<T> {
    per_minute: u32,
    urgent: ByNamespace<T>,
    others: ByNamespace<T>,
}

impl<T> Waiting<T> {
    pub fn new(per_minute: u32) -> Self {
        Self {
            per_minute,
            urgent: FairQueue::default(),
            others: FairQueue::default(),
        }
    }

    pub fn push(&mut self, namespace: &Arc<str>, is_urgent: bool, item: T) {
        let rank = if is_urgent {
            &mut self.urgent
        } else {
            &mut self.others
        };
        rank.push(namespace.clone(), item);
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.per_minute);
    }

    fn pop_after(&mut self, last: Option<Arc<str>>) -> Option<(Arc<str>, T)> {
        let mut ranks = [&mut self.urgent, &mut self.others].into_iter();
        let rank = ranks.find(|rank| !rank.is_empty())?;
        rank.continue_after(last);
        rank.pop(|_| true)
    }
}

/// Remembers the pace and whose turn it was, from one scan to the next.
#[derive(Debug, smart_default::SmartDefault)]
pub struct ReissueQueue<T> {
    #[default(Waiting::new(1))]
    pub waiting: Waiting<T>,
    last: Option<(Moment, Arc<str>)>,
}

impl<T> ReissueQueue<T> {
    fn slot(&self, now: Moment) -> Moment {
        let gap = Duration::from_mins(1) / self.waiting.per_minute.max(1);
        let earliest = now.saturating_sub(CATCH_UP);
        let after_last = self.last.as_ref().map(|(time, _)| *time + gap);
        after_last.map_or(now, |time| time.max(earliest))
    }

    /// None if nobody waits.
    pub fn next_turn(&self, now: Moment) -> Option<Moment> {
        let is_empty = self.waiting.urgent.is_empty() && self.waiting.others.is_empty();
        (!is_empty).then(|| self.slot(now))
    }

    /// Whether forgetting it would change nothing.
    pub fn is_idle(&self, now: Moment) -> bool {
        self.next_turn(now).is_none() && self.slot(now) <= now
    }

    /// The next that `accept` still wants, if its time has come. The others cost no turn.
    pub fn take<U>(
        &mut self,
        now: Moment,
        mut accept: impl FnMut(Arc<str>, T) -> Option<U>,
    ) -> Option<U> {
        let slot = Some(self.slot(now)).filter(|slot| *slot <= now)?;
        let last = self.last.as_ref().map(|(_, namespace)| namespace.clone());
        loop {
            let (namespace, item) = self.waiting.pop_after(last.clone())?;
            if let Some(taken) = accept(namespace.clone(), item) {
                self.last = Some((slot, namespace));
                return Some(taken);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiting(per_minute: u32, paths: &[&'static str]) -> Waiting<&'static str> {
        let mut waiting = Waiting::new(per_minute);
        for path in paths {
            waiting.push(&path[..1].into(), path.ends_with('!'), *path);
        }
        waiting
    }

    #[test]
    fn urgent_ones_go_first_and_namespaces_take_turns_across_scans() {
        let mut left = vec!["a1", "a2", "a3", "b1", "c1!", "c2", "b2!"];
        let (mut line, start, mut order) = (ReissueQueue::default(), Moment::ZERO, Vec::new());
        for second in 0..7 {
            line.waiting = waiting(60, &left);
            let now = start + Duration::from_secs(second);
            order.extend(line.take(now, |_, path| Some(path)));
            left.retain(|path| !order.contains(path));
        }
        assert_eq!(order, ["b2!", "c1!", "a1", "b1", "c2", "a2", "a3"]);
    }

    #[test]
    fn the_pace_holds_and_a_pause_earns_no_burst() {
        for (per_minute, expected) in [(1, 1), (60, 2), (600, 20), (12_000, 404)] {
            let (mut line, start) = (ReissueQueue::default(), Moment::ZERO);
            line.waiting = waiting(per_minute, &["a"; 1000]);
            line.take(start, |_, path| Some(path)).unwrap();
            let mut taken = 0;
            for millisecond in 0..1980 {
                let now = start + Duration::from_hours(1) + Duration::from_millis(millisecond);
                taken += std::iter::from_fn(|| line.take(now, |_, path| Some(path))).count();
            }
            assert!(
                taken.abs_diff(expected) <= expected / 100,
                "{per_minute}: {taken}"
            );
        }
    }

    #[test]
    fn one_that_is_no_longer_wanted_costs_no_turn() {
        let mut line = ReissueQueue {
            waiting: waiting(1, &["a1", "a2"]),
            last: None,
        };
        let taken = line.take(Moment::ZERO, |_, path| (path != "a1").then_some(path));
        assert_eq!(taken, Some("a2"));
    }
}
