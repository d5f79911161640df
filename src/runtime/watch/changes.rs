//! The changes that follow a list, over one connection after another.
//!
//! After etcd is restored from a snapshot, the API server accepts a watch from a version that it has
//! yet to reach. It is silent until it gets there, and never tells what the restore undid. So a
//! watch is resumed only when two things hold, and otherwise the kind is listed again:
//!
//! - The last connection ended as usual. A restore restarts the API server, so this catches one
//!   even when the restored cluster has overtaken our version.
//! - The cluster's version is not below ours. This catches API servers that restart one by one.

use std::time::Duration;

use futures::{AsyncBufReadExt, Stream, stream};
use kube::api::WatchEvent;
use kube::core::Status;
use kube::runtime::watcher::{Error, Event, Result};
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};

use super::page::Unreadable;
use super::source::{Body, Source};
use crate::runtime::connections::WATCH_SECONDS;

const LIFE: Duration = Duration::from_secs(WATCH_SECONDS as u64);
/// How far from `LIFE` a connection may end and still count as on time.
const LEEWAY: Duration = Duration::from_secs(3);
/// For a watch that never starts. The client itself ends one that falls silent.
const OPEN_DEADLINE: Duration = Duration::from_secs(30);
/// The server ends a watch early when at least this many changes wait for a slow reader.
const LINES_OF_A_BURST: usize = 10;

pub struct Changes {
    source: Source,
    version: String,
    connection: Option<Connection>,
    is_resumed: bool,
}

struct Connection {
    body: Body,
    opened_at: Instant,
    lines: usize,
}

/// Whether a connection that the server closed did so for a reason other than a restart.
fn ended_as_usual(age: Duration, lines: usize) -> bool {
    age.abs_diff(LIFE) <= LEEWAY || (lines >= LINES_OF_A_BURST && age <= 2 * LIFE)
}

fn is_behind(cluster: &str, ours: &str) -> bool {
    matches!((cluster.parse::<u64>(), ours.parse::<u64>()), (Ok(cluster), Ok(ours)) if cluster < ours)
}

/// What the server says of a version that it cannot go on from.
fn expired(why: &str) -> Error {
    Error::WatchError(Status::failure(why, "Expired").with_code(410).boxed())
}

impl Changes {
    pub fn since<K>(source: Source, version: String) -> impl Stream<Item = Result<Event<K>>>
    where
        K: Resource + DeserializeOwned,
    {
        let changes = Self {
            source,
            version,
            connection: None,
            is_resumed: false,
        };
        stream::unfold(changes, |mut changes| async {
            Some((changes.next().await, changes))
        })
    }

    async fn next<K: Resource + DeserializeOwned>(&mut self) -> Result<Event<K>> {
        loop {
            let Some(line) = self.next_line().await? else {
                continue;
            };
            let (object, event): (K, fn(K) -> Event<K>) = match serde_json::from_slice(&line) {
                Ok(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    (object, Event::Apply)
                }
                Ok(WatchEvent::Deleted(object)) => (object, Event::Delete),
                Ok(WatchEvent::Error(status)) => return Err(Error::WatchError(status)),
                Ok(WatchEvent::Bookmark(bookmark)) => {
                    self.version = bookmark.metadata.resource_version;
                    continue;
                }
                Err(error) => {
                    self.skip(&line, error)?;
                    continue;
                }
            };
            self.version = object.resource_version().ok_or(Error::NoResourceVersion)?;
            return Ok(event(object));
        }
    }

    /// None when the connection has ended as usual. Only a whole line keeps the connection.
    async fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => timeout(OPEN_DEADLINE, self.open())
                .await
                .map_err(|_| expired("the API server did not answer in time"))??,
        };
        let mut line = Vec::new();
        let read = connection.body.read_until(b'\n', &mut line).await;
        read.map_err(|error| Error::WatchFailed(kube::Error::ReadEvents(error)))?;
        if line.ends_with(b"\n") {
            connection.lines += 1;
            self.connection = Some(connection);
            return Ok(Some(line));
        }
        if !ended_as_usual(connection.opened_at.elapsed(), connection.lines) {
            return Err(expired("it ended unexpectedly"));
        }
        Ok(None)
    }

    async fn open(&mut self) -> Result<Connection> {
        if std::mem::replace(&mut self.is_resumed, true) {
            let cluster = self.source.current_version().await;
            if is_behind(&cluster.map_err(Error::WatchStartFailed)?, &self.version) {
                return Err(expired(
                    "the cluster's resourceVersion has gone back, as after a restore of etcd",
                ));
            }
        }
        let body = self.source.watch(&self.version).await;
        Ok(Connection {
            body: body.map_err(Error::WatchStartFailed)?,
            opened_at: Instant::now(),
            lines: 0,
        })
    }

    fn skip(&mut self, line: &[u8], error: serde_json::Error) -> Result<()> {
        use WatchEvent::{Added, Deleted, Modified};
        let Ok(Added(object) | Modified(object) | Deleted(object)) = serde_json::from_slice(line)
        else {
            return Err(Error::WatchFailed(kube::Error::SerdeError(error)));
        };
        Unreadable::report(&object, &error);
        let version = object.metadata.resource_version;
        self.version = version.ok_or(Error::NoResourceVersion)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures::StreamExt;
    use http_body_util::StreamBody;
    use hyper::body::{Bytes, Frame};
    use k8s_openapi::api::core::v1::ConfigMap;
    use kube::api::ListParams;
    use serde_json::json;

    use super::*;

    /// What ends a watch from version 50, within a minute. The server is at `version`, and closes
    /// each connection after `seconds` in which it sent `lines` bookmarks.
    async fn failure(version: &'static str, seconds: u64, lines: usize) -> Option<String> {
        let server = tower::service_fn(move |request: http::Request<_>| async move {
            let list = json!({"metadata": {"resourceVersion": version}, "items": [{}]});
            let object =
                json!({"kind": "", "apiVersion": "", "metadata": {"resourceVersion": "50"}});
            let bookmark = json!({"type": "BOOKMARK", "object": object});
            let (text, seconds) = if request.uri().to_string().contains("watch=") {
                (format!("{bookmark}\n").repeat(lines), seconds)
            } else {
                (list.to_string(), 0)
            };
            let body = stream::once(async move {
                tokio::time::sleep(Duration::from_secs(seconds)).await;
                Ok::<_, Infallible>(Frame::data(Bytes::from(text)))
            });
            Ok::<_, Infallible>(http::Response::new(StreamBody::new(body.boxed())))
        });
        let api = kube::Api::<ConfigMap>::all(kube::Client::new(server, "default"));
        let source = Source::new(api, ListParams::default());
        let mut changes = Changes::since::<ConfigMap>(source, "50".into()).boxed();
        match timeout(Duration::from_secs(60), changes.next())
            .await
            .ok()?
        {
            Some(Err(Error::WatchError(status))) => Some(status.message),
            other => panic!("{other:?}"),
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_watch_resumes_only_after_a_usual_end_and_from_a_version_that_has_been_reached() {
        let gone_back = "the cluster's resourceVersion has gone back, as after a restore of etcd";
        for (version, seconds, lines, expected) in [
            ("50", 25, 1, None),
            ("100", 25, 1, None),
            ("opaque", 25, 1, None),
            ("100", 5, 20, None),
            ("49", 25, 1, Some(gone_back)),
            ("100", 5, 1, Some("it ended unexpectedly")),
            ("100", 55, 20, Some("it ended unexpectedly")),
        ] {
            let found = failure(version, seconds, lines).await;
            assert_eq!(found.as_deref(), expected, "{version} {seconds} {lines}");
        }
    }
}
