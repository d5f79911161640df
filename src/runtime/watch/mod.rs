//! A watch that never ends.
//!
//! It stands in for kube's watcher, which holds each page of a list whole, so that a hundred large
//! objects cost hundreds of megabytes; stops at an object that does not parse; and shows no change
//! until its list has ended. A streamed list (`sendInitialEvents`) would mend only the first, and
//! only on servers that have it. kube's watcher also resumes by itself, so it goes deaf when etcd
//! is restored from a snapshot.

mod changes;
mod list;
mod optional;
mod page;
mod relist;
mod source;

use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use kube::api::ListParams;
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

pub use self::optional::{OptionalEvent, OptionalWatch};
pub use self::relist::{Relist, Seen};
use self::source::Source;
use super::backoff::Backoff;

/// The API server holds a page whole, and must send it within a minute, however large its objects.
const PAGE_SIZE: u32 = 100;
/// Nothing is signed while a watch is down, so it never stays away long.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// The API server gives up on a page after a minute, so by then the connection is dead.
const PAGE_DEADLINE: Duration = Duration::from_secs(65);
/// Failures this close together are one trouble, even with a good list between them.
const LONGEST_GAP_IN_A_TROUBLE: Duration = Duration::from_secs(20);

type Events<K> = BoxStream<'static, watcher::Result<Event<K>>>;

/// Which objects a watch shows, and when. By default it shows all, and changes follow the list.
#[derive(Default)]
pub struct WatchOptions {
    pub params: ListParams,
    /// For kinds with long lists: changes show at once, also between `Init` and `InitDone`.
    overlaps_list: bool,
}

impl WatchOptions {
    pub fn labelled(selector: &str) -> Self {
        Self {
            params: ListParams::default().labels(selector),
            overlaps_list: false,
        }
    }

    pub fn overlapping(field_selector: Option<String>) -> Self {
        let mut options = Self::default();
        (options.params.field_selector, options.overlaps_list) = (field_selector, true);
        options
    }
}

/// The objects of one kind: a list, and then its changes.
pub struct Watch<K> {
    open: Box<dyn Fn() -> Events<K> + Send>,
    events: Events<K>,
    /// When a list that stays silent counts as stalled.
    page_due: Option<Instant>,
    is_listed: bool,
    what: &'static str,
    backoff: Backoff,
    resume_at: Option<Instant>,
    failed_at: Instant,
    reported: Option<String>,
}

impl<K: Resource + DeserializeOwned + Send + 'static> Watch<K> {
    pub fn new(api: Api<K>, what: &'static str, options: WatchOptions) -> Self {
        let page_size = options.params.limit.unwrap_or(PAGE_SIZE);
        let source = Source::new(api, options.params.limit(page_size));
        Self::of(what, move || source.events(options.overlaps_list))
    }
}

impl<K> Watch<K> {
    fn of(what: &'static str, open: impl Fn() -> Events<K> + Send + 'static) -> Self {
        Self {
            events: open(),
            open: Box::new(open),
            page_due: None,
            is_listed: false,
            what,
            backoff: Backoff::default(),
            resume_at: None,
            failed_at: Instant::now(),
            reported: None,
        }
    }

    /// Safe to cancel. A kind whose CRD is not installed counts as having no objects, until it is.
    pub async fn next(&mut self) -> Event<K> {
        loop {
            if let Ok(event) = self.try_next().await {
                return event;
            }
        }
    }

    /// As `next`, but tells of each failure, with its HTTP status if it has one.
    pub async fn try_next(&mut self) -> Result<Event<K>, Option<u16>> {
        if let Some(time) = self.resume_at {
            tokio::time::sleep_until(time).await;
            self.resume_at = None;
        }
        let error = match self.next_in_time().await {
            Some(Ok(event)) => return Ok(event),
            Some(Err(error)) => error,
            None => return std::future::pending().await,
        };
        if self.failed_at.elapsed() > LONGEST_GAP_IN_A_TROUBLE {
            self.backoff = Backoff::default();
            self.reported = None;
        }
        self.failed_at = Instant::now();
        self.resume_at = Some(Instant::now() + self.backoff.next().min(LONGEST_PAUSE));
        let (code, text) = describe(&error);
        if needs_new_list(&error, code) {
            self.start_again();
        }
        if self.reported.as_ref() != Some(&text) {
            tracing::warn!(
                error = text,
                "the watch on {} failed; it is retried",
                self.what
            );
            self.reported = Some(text);
        }
        if code == Some(404) && matches!(error, watcher::Error::InitialListFailed(_)) {
            return Ok(Event::InitDone);
        }
        Err(code)
    }

    /// Starts a list again if one of its pages never comes.
    async fn next_in_time(&mut self) -> Option<watcher::Result<Event<K>>> {
        let next = loop {
            let Some(due) = self.page_due else {
                break self.events.next().await;
            };
            if let Ok(next) = tokio::time::timeout_at(due, self.events.next()).await {
                break next;
            }
            tracing::warn!("the list of {} stalled; it is retried", self.what);
            self.start_again();
        };
        match next {
            Some(Ok(Event::Init | Event::InitApply(_))) => {
                self.page_due = Some(Instant::now() + PAGE_DEADLINE)
            }
            Some(Ok(Event::InitDone)) => (self.page_due, self.is_listed) = (None, true),
            _ => {}
        }
        next
    }

    /// The next event is `Init`, and a new list follows.
    pub fn start_again(&mut self) {
        self.events = (self.open)();
        self.page_due = None;
        self.is_listed = false;
    }

    /// False from a failure that calls for a new list until that list has ended.
    pub fn is_up_to_date(&self) -> bool {
        self.is_listed
    }
}

/// A watch that broke may have missed a restore of etcd, so it resumes only after a plain refusal.
fn needs_new_list(error: &watcher::Error, code: Option<u16>) -> bool {
    let is_at_start = matches!(error, watcher::Error::WatchStartFailed(_));
    !(is_at_start && matches!(code, Some(403 | 429)))
}

fn describe(error: &watcher::Error) -> (Option<u16>, String) {
    use watcher::Error::{InitialListFailed, WatchError, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchError(status) => (Some(status.code), status.message.clone()),
        other => (None, other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use futures::stream;

    use super::*;

    /// What a watch shows in 100 seconds of a server that sends `events` and then nothing.
    async fn shown(events: Vec<Event<u8>>) -> String {
        let open = move || {
            stream::iter(events.clone())
                .map(Ok)
                .chain(stream::pending())
                .boxed()
        };
        let (mut watch, mut shown) = (Watch::of("things", open), Vec::new());
        for _ in 0..100 {
            // Cancelled every second, as by the loops that it runs in.
            while let Ok(event) = tokio::time::timeout(Duration::from_secs(1), watch.next()).await {
                shown.push(event);
            }
        }
        format!("{shown:?}")
    }

    #[tokio::test(start_paused = true)]
    async fn a_stalled_list_starts_again_and_a_quiet_watch_does_not() {
        use Event::{Apply, Init, InitApply, InitDone};
        for (events, expected) in [
            (vec![Init], "[Init, Init]"),
            (vec![Init, Apply(1)], "[Init, Apply(1), Init, Apply(1)]"),
            (
                vec![Init, InitApply(1)],
                "[Init, InitApply(1), Init, InitApply(1)]",
            ),
            (
                vec![Init, InitApply(1), InitDone],
                "[Init, InitApply(1), InitDone]",
            ),
        ] {
            assert_eq!(shown(events).await, expected);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn every_failure_but_a_refused_watch_starts_a_new_list() {
        use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
        fn status(code: u16) -> Box<kube::core::Status> {
            kube::core::Status::failure("", "").with_code(code).boxed()
        }
        let rows: [(fn() -> _, &str); 6] = [
            (|| InitialListFailed(kube::Error::Api(status(500))), "Init"),
            (|| WatchError(status(410)), "Init"),
            (|| WatchStartFailed(kube::Error::Api(status(410))), "Init"),
            (|| WatchError(status(500)), "Init"),
            (
                || WatchStartFailed(kube::Error::Api(status(429))),
                "Apply(1)",
            ),
            (
                || WatchFailed(kube::Error::LinesCodecMaxLineLengthExceeded),
                "Init",
            ),
        ];
        for (error, expected) in rows {
            let open =
                move || stream::iter([Ok(Event::Init), Err(error()), Ok(Event::Apply(1))]).boxed();
            let mut watch = Watch::of("things", open);
            watch.next().await;
            assert_eq!(format!("{:?}", watch.next().await), expected, "{}", error());
        }
    }
}
