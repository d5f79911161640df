//! Kubernetes Events. Callers send one only when something changes, so none are merged.
//!
//! kube's `Recorder` does not serve. It keeps every Event for six minutes and scans them at each
//! send, merges by reason and drops the new message, and needs rights to events.k8s.io that
//! installed roles lack.

mod outbox;

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::Api;
use kube::api::{ObjectMeta, PostParams};
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

use self::outbox::Outbox;
use super::clock;
use super::kube_api::call;
use crate::api::FIELD_MANAGER;
pub use crate::api::notice::Notice;
use crate::telemetry::text::one_line;

/// Beyond this, Events are dropped; the log and the conditions still tell.
const MOST_QUEUED: usize = 512;
/// A namespace whose writes hang takes at most two.
const WRITERS: usize = 8;
const LONGEST_WAIT: Duration = Duration::from_millis(500);

/// The object that an Event is about.
pub struct Subject<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub uid: &'a str,
}

/// A namespace's requests are apart from its other objects, so that they cannot bury its issuer.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    namespace: Option<String>,
    is_signing_path: bool,
}

struct Queued {
    event: Box<Event>,
    /// Its drop ends the sender's wait.
    _done: oneshot::Sender<()>,
}

struct Shared {
    outbox: Mutex<Outbox<Source, Queued>>,
    bell: Notify,
}

/// Queues Events, which a few tasks write in the background.
pub struct Events(Arc<Shared>);

impl Events {
    pub fn start(client: kube::Client) -> Self {
        Self::written_by(move |event| create(client.clone(), event))
    }

    fn written_by<F>(write: impl Fn(Box<Event>) -> F + Clone + Send + 'static) -> Self
    where
        F: Future<Output = ()> + Send,
    {
        let shared = Arc::new(Shared {
            outbox: Mutex::new(Outbox::new(MOST_QUEUED)),
            bell: Notify::new(),
        });
        for _ in 0..WRITERS {
            let (shared, write) = (shared.clone(), write.clone());
            tokio::spawn(async move {
                loop {
                    let next = shared.outbox.lock().take();
                    if let Some((source, Queued { event, _done })) = next {
                        write(event).await;
                        shared.outbox.lock().finish(source);
                    } else {
                        shared.bell.notified().await;
                    }
                }
            });
        }
        Self(shared)
    }

    /// Waits briefly for its own write, so that a shutdown does not lose it, but never for another's.
    pub async fn send(&self, subject: &Subject<'_>, notice: Notice) {
        if let Some(done) = self.enqueue(subject, notice, false) {
            let _ = tokio::time::timeout(LONGEST_WAIT, done).await;
        }
    }

    /// For the signing path, which never waits on an Event.
    pub fn send_later(&self, subject: &Subject<'_>, notice: Notice) {
        self.enqueue(subject, notice, true);
    }

    /// Returns a way to wait for the write, if it starts at once.
    fn enqueue(
        &self,
        subject: &Subject<'_>,
        notice: Notice,
        is_signing_path: bool,
    ) -> Option<oneshot::Receiver<()>> {
        log(subject, &notice);
        let source = Source {
            namespace: subject.namespace.map(str::to_owned),
            is_signing_path,
        };
        let (event, (_done, done)) = (build(subject, notice), oneshot::channel());
        let mut outbox = self.0.outbox.lock();
        let starts_at_once = outbox.is_clear_for(&source, WRITERS);
        if outbox.push(source, Queued { event, _done }).is_some() {
            tracing::debug!("an Event was dropped, since {MOST_QUEUED} are queued");
        }
        self.0.bell.notify_one();
        starts_at_once.then_some(done)
    }
}

fn log(subject: &Subject<'_>, notice: &Notice) {
    let (kind, namespace, name) = (subject.kind, subject.namespace, subject.name);
    let (reason, message) = (notice.reason, &notice.message);
    if notice.is_warning {
        tracing::warn!(kind, namespace, name, reason, "{message}");
    } else {
        tracing::info!(kind, namespace, name, reason, "{message}");
    }
}

fn build(subject: &Subject<'_>, notice: Notice) -> Box<Event> {
    // A CertificateSigningRequest's name may be any text, of any length.
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "-.".contains(*c);
    let stem: String = subject.name.chars().filter(is_plain).take(200).collect();
    let now = Some(Time(jiff::Timestamp::now()));
    let type_ = match notice.is_warning {
        true => "Warning",
        false => "Normal",
    };
    Box::new(Event {
        metadata: ObjectMeta {
            // Names sort in the order of sending, since timestamps have whole seconds only.
            name: Some(format!("{stem}.{:x}", clock::since_epoch().as_nanos())),
            namespace: Some(subject.namespace.unwrap_or("default").to_owned()),
            ..ObjectMeta::default()
        },
        involved_object: ObjectReference {
            api_version: Some(subject.api_version.to_owned()),
            kind: Some(subject.kind.to_owned()),
            namespace: subject.namespace.map(str::to_owned),
            name: Some(one_line(subject.name)),
            uid: Some(subject.uid.to_owned()),
            ..ObjectReference::default()
        },
        type_: Some(type_.to_owned()),
        reason: Some(notice.reason.to_owned()),
        message: Some(notice.message),
        source: Some(EventSource {
            component: Some(FIELD_MANAGER.to_owned()),
            host: None,
        }),
        first_timestamp: now.clone(),
        last_timestamp: now,
        count: Some(1),
        ..Event::default()
    })
}

async fn create(client: kube::Client, event: Box<Event>) {
    let namespace = event.metadata.namespace.as_deref().unwrap_or_default();
    let api = Api::<Event>::namespaced(client, namespace);
    if let Err(error) = call(api.create(&PostParams::default(), &event)).await {
        tracing::warn!(namespace, %error, "an Event could not be recorded");
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    fn about<'a>(namespace: &'a str, name: &'a str) -> Subject<'a> {
        Subject {
            api_version: "v1",
            kind: "Thing",
            namespace: Some(namespace),
            name,
            uid: "1",
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_namespace_that_floods_and_hangs_holds_up_no_other_and_no_sender() {
        let written = Arc::new(Mutex::new(Vec::new()));
        let record = written.clone();
        let events = Events::written_by(move |event| {
            let record = record.clone();
            async move {
                if event.metadata.namespace.as_deref() == Some("noisy") {
                    std::future::pending::<()>().await;
                }
                record.lock().extend(event.message);
            }
        });
        let start = Instant::now();
        for _ in 0..2000 {
            events.send_later(&about("noisy", "web"), Notice::warning("Failed", "lost"));
            events
                .send(&about("noisy", "ca"), Notice::warning("Failed", "lost"))
                .await;
        }
        events.send_later(&about("quiet", "web"), Notice::warning("Failed", "one"));
        events
            .send(&about("quiet", "ca"), Notice::normal("Issued", "two"))
            .await;
        // They are of two sources, which take turns in their sorted order.
        assert_eq!(*written.lock(), ["two", "one"]);
        assert_eq!(start.elapsed(), Duration::from_millis(500));
    }

    #[test]
    fn an_event_holds_its_name_and_message_as_bounded_lines() {
        let odd = "a\nb".repeat(10_000);
        let event = build(&about("shop", &odd), Notice::warning("Failed", &odd));
        assert!(
            event
                .metadata
                .name
                .unwrap()
                .starts_with(&("ab".repeat(100) + "."))
        );
        for text in [event.message.unwrap(), event.involved_object.name.unwrap()] {
            assert!(text.starts_with(r"a\nba\nb") && text.len() <= 2048);
        }
    }
}
