//! One connection, from its handshake to its end.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::limits::{BytesPermit, ConnectionPermit, NoRoom};
use super::{Port, Reply, Request, text};

/// The most that a request's headers may have, and the size of each buffer.
const BUFFER_BYTES: usize = 16 << 10;
const BODY_DEADLINE: Duration = Duration::from_secs(10);
/// Longer than the API server's 90 seconds, so that we never close a connection as it is reused.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Closing on unread input resets the connection, and the client might never see its refusal.
const LINGER: Duration = Duration::from_secs(10);

pub struct Service<Route> {
    pub port: Port,
    pub tls: Option<TlsAcceptor>,
    pub route: Route,
    pub shutdown: CancellationToken,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the body is above {0} bytes")]
    TooLarge(usize),
    #[error("the body did not arrive within {} seconds", BODY_DEADLINE.as_secs())]
    TooSlow,
    #[error("the body did not arrive whole")]
    Broken,
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
}

impl Refusal {
    fn reply(&self) -> Reply {
        let status = match self {
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Broken => StatusCode::BAD_REQUEST,
            Self::NoRoom(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        let mut reply = text(status, self);
        reply
            .headers_mut()
            .insert(header::CONNECTION, HeaderValue::from_static("close"));
        reply
    }
}

impl<Route: Fn(Request) -> F, F: Future<Output = Reply>> Service<Route> {
    pub async fn serve_connection(
        self: Arc<Self>,
        mut stream: TcpStream,
        permit: Arc<ConnectionPermit>,
    ) {
        let _ = stream.set_nodelay(true);
        tokio::select! {
            biased;
            () = permit.closed.cancelled() => {}
            () = awaited_too_long(&permit) => {}
            () = self.open(&mut stream, &permit) => return,
        }
        // Or the kernel would keep what the client has not read.
        let _ = stream.set_zero_linger();
    }

    async fn open(&self, stream: &mut TcpStream, permit: &Arc<ConnectionPermit>) {
        if let Some(tls) = &self.tls {
            let handshake = tls.accept_with(&mut *stream, |session| {
                session.set_buffer_limit(Some(BUFFER_BYTES));
            });
            match self.shutdown.run_until_cancelled(Box::pin(handshake)).await {
                Some(Ok(stream)) => self.serve_http(Box::new(stream), permit).await,
                Some(Err(error)) => {
                    tracing::debug!(port = self.port.name, %error, "a handshake failed")
                }
                None => {}
            }
        } else {
            self.serve_http(&mut *stream, permit).await;
        }
        let mut nowhere = tokio::io::sink();
        let discard = timeout(LINGER, tokio::io::copy(stream, &mut nowhere));
        self.shutdown.run_until_cancelled(discard).await;
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        permit: &Arc<ConnectionPermit>,
    ) {
        let respond = service_fn(|request| async {
            Ok::<_, Infallible>(self.respond(request, permit).await.map(Full::new))
        });
        let mut connection = pin!(
            http1::Builder::new()
                .header_read_timeout(None)
                .max_header_size(BUFFER_BYTES)
                .max_buf_size(BUFFER_BYTES)
                // Otherwise hyper may copy a reply, and the copy would not be counted.
                .writev(true)
                .serve_connection(TokioIo::new(stream), respond)
        );
        match self.shutdown.run_until_cancelled(connection.as_mut()).await {
            Some(Err(error)) if error.is_parse_too_large() => {
                permit.port_limits.warn(format_args!(
                    "a request was refused for more than 100 headers, or {} KiB of them",
                    BUFFER_BYTES >> 10
                ))
            }
            Some(_) => {}
            None => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }

    async fn respond(
        &self,
        request: http::Request<Incoming>,
        permit: &Arc<ConnectionPermit>,
    ) -> Reply {
        let (head, body) = request.into_parts();
        let reply = match receive(body, self.port.largest_body, permit).await {
            Ok((body, _held)) => {
                permit.start_work();
                (self.route)(Request::from_parts(head, body)).await
            }
            Err(refusal) => refusal.reply(),
        };
        permit.await_client(&permit.closed);
        // The connection's own buffers are larger than a small reply.
        if reply.body().len() <= BUFFER_BYTES || !reply.body().is_unique() {
            return reply;
        }
        match permit.hold(reply.body().len()) {
            Ok(_held) => reply.map(|body| Bytes::from_owner(Unsent { body, _held })),
            Err(no_room) => Refusal::from(no_room).reply(),
        }
    }
}

async fn awaited_too_long(permit: &ConnectionPermit) {
    loop {
        let due = permit.awaited_since().unwrap_or_else(Instant::now) + LONGEST_WAIT;
        if due <= Instant::now() {
            return;
        }
        tokio::time::sleep_until(due).await;
    }
}

async fn receive(
    mut body: Incoming,
    largest: usize,
    permit: &Arc<ConnectionPermit>,
) -> Result<(Bytes, Vec<BytesPermit>), Refusal> {
    let mut held = Vec::new();
    let mut make_room = |whole: &mut Vec<u8>, needed: usize| {
        if needed > largest {
            return Err(Refusal::TooLarge(largest));
        }
        if needed > whole.capacity() {
            let capacity = needed.max(2 * whole.capacity()).min(largest);
            held.push(permit.hold(capacity - whole.capacity())?);
            whole.reserve_exact(capacity - whole.len());
        }
        Ok(())
    };
    let read = async {
        let (mut whole, declared) = (Vec::new(), body.size_hint().lower());
        make_room(&mut whole, declared.try_into().unwrap_or(usize::MAX))?;
        while let Some(frame) = body.frame().await {
            if let Some(data) = frame.map_err(|_| Refusal::Broken)?.data_ref() {
                let needed = whole.len() + data.len();
                make_room(&mut whole, needed)?;
                whole.extend_from_slice(data);
            }
        }
        Ok(Bytes::from(whole))
    };
    let reclaimed = CancellationToken::new();
    permit.await_client(&reclaimed);
    let whole = tokio::select! {
        biased;
        () = reclaimed.cancelled() => Err(NoRoom.into()),
        whole = timeout(BODY_DEADLINE, read) => whole.unwrap_or(Err(Refusal::TooSlow)),
    }?;
    Ok((whole, held))
}

/// A reply's body, which counts against the port until hyper has written all of it.
struct Unsent {
    body: Bytes,
    _held: BytesPermit,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}
