//! The client of the API server. A load balancer or NAT gateway can forget a connection and tell
//! neither end. Then the idle ones in the pool are likely dead too, and each would cost a call its
//! whole deadline, so the first sign of silence replaces the pool.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, stream};
use http::{Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use kube::client::Body;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};
use tower::BoxError;

/// The server is asked to end each watch after this long, so that a live one is never silent for longer.
pub const WATCH_SECONDS: u32 = 25;
const LONGEST_SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 3);
/// A call that is given up sooner was cancelled. Just under the shortest deadline, the Lease's.
const UNANSWERED_AFTER: Duration = Duration::from_millis(2500);
/// A server that is only slow must not get a stream of handshakes on top.
const SHORTEST_POOL_LIFE: Duration = Duration::from_secs(5);
/// A reply is held whole, and a tenant can make one of megabytes, so few such are read at once.
const LARGE_REPLY_BYTES: usize = 64 << 10;
const MOST_LARGE_REPLIES: usize = 4;

pub fn client(config: kube::Config) -> kube::Result<kube::Client> {
    let namespace = config.default_namespace.clone();
    let connections = Arc::new(Connections {
        pool: Mutex::new(Pool::new(&config)?),
        config,
        large_replies: Arc::new(Semaphore::new(MOST_LARGE_REPLIES)),
    });
    let service = tower::service_fn(move |request| connections.clone().send(request));
    Ok(kube::Client::new(service, namespace))
}

#[derive(Clone)]
struct Pool {
    client: kube::Client,
    made_at: Instant,
}

impl Pool {
    fn new(config: &kube::Config) -> kube::Result<Self> {
        Ok(Self {
            client: config.clone().try_into()?,
            made_at: Instant::now(),
        })
    }
}

struct Connections {
    config: kube::Config,
    pool: Mutex<Pool>,
    large_replies: Arc<Semaphore>,
}

impl Connections {
    async fn send(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> kube::Result<Response<StreamBody<impl Stream<Item = Result<Frame<Bytes>, BoxError>>>>>
    {
        let pool = self.pool.lock().clone();
        let mut call = Call {
            connections: self,
            pool_made_at: pool.made_at,
            waiting_since: Some(Instant::now()),
            is_streamed: is_streamed(request.uri()),
            bytes_read: 0,
            large_reply: None,
        };
        let response = pool.client.send(request).await;
        call.waiting_since = None;
        let frames = |body| stream::try_unfold((call, body), |(call, body)| call.next_frame(body));
        Ok(response?.map(|body| StreamBody::new(frames(body))))
    }

    /// Calls under way keep their connections.
    fn replace_pool(&self, made_at: Instant) {
        let mut pool = self.pool.lock();
        if pool.made_at != made_at || made_at.elapsed() < SHORTEST_POOL_LIFE {
            return;
        }
        tracing::warn!("a connection to the API server went silent; opening new ones");
        match Pool::new(&self.config) {
            Ok(new) => *pool = new,
            Err(error) => tracing::warn!(%error, "the connections could not be replaced"),
        }
    }
}

/// Watches, and the pages of their lists, are parsed as they arrive.
fn is_streamed(uri: &http::Uri) -> bool {
    let mut parameters = uri.query().unwrap_or_default().split('&');
    parameters.any(|one| one.starts_with("watch=") || one.starts_with("limit="))
}

/// Callers set their own deadlines, so a call that was not answered shows by being dropped.
struct Call {
    connections: Arc<Connections>,
    pool_made_at: Instant,
    waiting_since: Option<Instant>,
    is_streamed: bool,
    bytes_read: usize,
    large_reply: Option<OwnedSemaphorePermit>,
}

impl Call {
    async fn next_frame(
        mut self,
        mut body: Body,
    ) -> Result<Option<(Frame<Bytes>, (Self, Body))>, BoxError> {
        if !self.is_streamed && self.bytes_read > LARGE_REPLY_BYTES && self.large_reply.is_none() {
            let turns = self.connections.large_replies.clone();
            self.large_reply = Some(turns.acquire_owned().await?);
        }
        let Ok(frame) = timeout(LONGEST_SILENCE, body.frame()).await else {
            self.connections.replace_pool(self.pool_made_at);
            return Err("the connection went silent".into());
        };
        let Some(frame) = frame.transpose()? else {
            return Ok(None);
        };
        self.bytes_read += frame.data_ref().map_or(0, Bytes::len);
        Ok(Some((frame, (self, body))))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let waited = self.waiting_since.map(|since| since.elapsed());
        if waited.is_some_and(|waited| waited >= UNANSWERED_AFTER) {
            self.connections.replace_pool(self.pool_made_at);
        }
    }
}
