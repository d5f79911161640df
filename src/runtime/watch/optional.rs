//! A watch on a kind that the controller can do without, if it is not allowed to see it.

use std::collections::VecDeque;
use std::time::Duration;

use kube::runtime::watcher::Event;
use tokio::time::{Instant, timeout_at};

use super::{LONGEST_PAUSE, Watch};

/// An API server that is starting refuses everything for a moment.
const SHORTEST_REFUSAL: Duration = Duration::from_secs(3);
/// A watch that is allowed may say nothing, so this long with no refusal counts as permission.
const LONGEST_GAP: Duration = LONGEST_PAUSE.saturating_add(Duration::from_secs(2));

/// What an `OptionalWatch` tells.
#[derive(Debug)]
pub enum OptionalEvent<K> {
    Event(Event<K>),
    /// Whether the API server refuses the list or the watch from now on.
    Forbidden(bool),
}

/// A list that stays forbidden ends as an empty one, so that nothing waits for it.
pub struct OptionalWatch<K> {
    watch: Watch<K>,
    /// The first and the latest of a run of refusals.
    refused: Option<(Instant, Instant)>,
    is_forbidden: bool,
    /// The watch has shown `Init`, and nothing since.
    is_list_starting: bool,
    ready: VecDeque<OptionalEvent<K>>,
}

impl<K> OptionalWatch<K> {
    pub fn new(watch: Watch<K>) -> Self {
        Self {
            watch,
            refused: None,
            is_forbidden: false,
            is_list_starting: false,
            ready: VecDeque::new(),
        }
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> OptionalEvent<K> {
        loop {
            if let Some(shown) = self.ready.pop_front() {
                return shown;
            }
            let next = match self.refused {
                Some((_, latest)) => timeout_at(latest + LONGEST_GAP, self.watch.try_next()).await,
                None => Ok(self.watch.try_next().await),
            };
            match next {
                Ok(Ok(event)) => self.show(event),
                Ok(Err(Some(403))) => self.refuse(),
                Ok(Err(_)) => {}
                Err(_) => self.allow(),
            }
        }
    }

    pub fn start_again(&mut self) {
        self.watch.start_again();
    }

    fn show(&mut self, event: Event<K>) {
        let is_start = matches!(event, Event::Init);
        if self.is_list_starting && !is_start {
            self.allow();
        }
        self.is_list_starting = is_start;
        if !(is_start && self.is_forbidden) {
            self.ready.push_back(OptionalEvent::Event(event));
        }
    }

    fn refuse(&mut self) {
        let now = Instant::now();
        let first = self.refused.map_or(now, |(first, _)| first);
        self.refused = Some((first, now));
        if !self.is_forbidden && now - first >= SHORTEST_REFUSAL {
            self.is_forbidden = true;
            self.ready.push_back(OptionalEvent::Forbidden(true));
            if self.is_list_starting {
                self.ready.push_back(OptionalEvent::Event(Event::InitDone));
            }
        }
    }

    fn allow(&mut self) {
        self.refused = None;
        if std::mem::take(&mut self.is_forbidden) {
            if self.is_list_starting {
                self.ready.push_back(OptionalEvent::Event(Event::Init));
            }
            self.ready.push_back(OptionalEvent::Forbidden(false));
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{StreamExt, stream};
    use kube::runtime::watcher::Error;

    use super::*;

    fn forbidden() -> kube::Error {
        kube::Error::Api(kube::core::Status::failure("", "").with_code(403).boxed())
    }

    /// What it shows of a server that refuses the list, or else the watch, for that many seconds.
    async fn shown(refuses_list: bool, seconds: u64) -> String {
        let end = Instant::now() + Duration::from_secs(seconds);
        let open = move || {
            let listed = match refuses_list && Instant::now() < end {
                true => Err(Error::InitialListFailed(forbidden())),
                false => Ok(Event::<u8>::InitDone),
            };
            let refusal = move || (Instant::now() < end).then(forbidden);
            let refusals = std::iter::from_fn(refusal).map(|why| Err(Error::WatchStartFailed(why)));
            let all = [Ok(Event::Init), listed].into_iter().chain(refusals);
            stream::iter(all).chain(stream::pending()).boxed()
        };
        let (mut watch, mut shown) = (OptionalWatch::new(Watch::of("things", open)), Vec::new());
        while let Ok(next) = timeout_at(end + Duration::from_mins(1), watch.next()).await {
            shown.push(match next {
                OptionalEvent::Event(event) => format!("{event:?}"),
                OptionalEvent::Forbidden(is_forbidden) => is_forbidden.to_string(),
            });
        }
        shown.dedup();
        shown.join(" ")
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_lasting_refusal_is_told_and_it_ends_the_list() {
        for row @ (refuses_list, seconds, expected) in [
            (true, 1, "Init InitDone"),
            (false, 2, "Init InitDone"),
            (true, 60, "Init true InitDone Init false InitDone"),
            (false, 60, "Init InitDone true false"),
        ] {
            assert_eq!(shown(refuses_list, seconds).await, expected, "{row:?}");
        }
    }
}
