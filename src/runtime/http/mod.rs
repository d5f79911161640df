//! The one HTTP server, plain or TLS, behind every port.
//!
//! A route gets a whole request and gives a whole reply, so it never waits on a client. What
//! clients can make a port hold meanwhile is bounded in `limits`.

mod certificate;
mod connection;
mod limits;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, StatusCode, header};
use tokio::net::{TcpListener, TcpSocket};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::certificate::ServingCertificate;
use self::connection::Service;
use self::limits::PortLimits;

/// The kernel's buffers count against the container's memory too, and would grow to megabytes.
const SOCKET_BUFFER_BYTES: u32 = 64 << 10;
const ACCEPT_BACKLOG: u32 = 1024;
/// Running out of file descriptors must not become a busy loop.
const PAUSE_AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(100);
const DRAIN_DEADLINE: Duration = Duration::from_secs(10);

pub type Request = http::Request<Bytes>;
/// A body that is a clone of `Bytes` kept elsewhere costs nothing, and counts against no limit.
pub type Reply = http::Response<Bytes>;

pub fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Reply::new(body.into());
    *reply.status_mut() = status;
    let content_type = HeaderValue::from_static(content_type);
    reply
        .headers_mut()
        .insert(header::CONTENT_TYPE, content_type);
    reply
}

pub fn text(status: StatusCode, line: impl std::fmt::Display) -> Reply {
    reply(status, "text/plain; charset=utf-8", format!("{line}\n"))
}

pub fn not_found() -> Reply {
    text(StatusCode::NOT_FOUND, "not found")
}

/// What a port is for, and what it takes.
#[derive(Clone, Copy)]
pub struct Port {
    pub name: &'static str,
    /// Keep the sum over all ports well below 1,024, a common limit on open files.
    pub most_connections: usize,
    pub largest_body: usize,
}

/// One port that is bound.
pub struct Server {
    port: Port,
    listener: TcpListener,
    tls: Option<(TlsAcceptor, Arc<ServingCertificate>)>,
}

impl Server {
    /// `[::]` means every address, also on a node with no IPv6.
    pub fn bind(port: Port, address: SocketAddr) -> io::Result<Self> {
        let is_any = address.is_ipv6() && address.ip().is_unspecified();
        let listener = match listen(address) {
            Err(error) if is_any && error.kind() != io::ErrorKind::AddrInUse => {
                listen((Ipv4Addr::UNSPECIFIED, address.port()).into())
            }
            other => other,
        }?;
        Ok(Self {
            port,
            listener,
            tls: None,
        })
    }

    /// Succeeds before the certificate's files exist: they may come from this very issuer.
    pub fn with_tls(mut self, certificate: Arc<ServingCertificate>) -> io::Result<Self> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_cert_resolver(certificate.clone());
        self.tls = Some((Arc::new(config).into(), certificate));
        Ok(self)
    }

    /// Serves until `shutdown`, and then finishes the requests that are in flight.
    pub async fn serve<F>(
        self,
        route: impl Fn(Request) -> F + Send + Sync + 'static,
        shutdown: CancellationToken,
    ) where
        F: Future<Output = Reply> + Send + 'static,
    {
        let Self {
            port,
            listener,
            tls,
        } = self;
        let (tls, certificate) = tls.unzip();
        let service = Arc::new(Service {
            port,
            tls,
            route,
            shutdown: shutdown.clone(),
        });
        let (port_limits, connections) = (PortLimits::new(port), TaskTracker::new());
        let accept = async {
            loop {
                match listener.accept().await {
                    Ok((stream, peer)) => {
                        let permit = port_limits.admit(peer.ip());
                        connections.spawn(service.clone().serve_connection(stream, permit));
                        // Lets this connection be read, and the one that made room be closed.
                        tokio::task::yield_now().await;
                    }
                    Err(error) => {
                        port_limits.warn(format_args!("cannot accept a connection: {error}"));
                        tokio::time::sleep(PAUSE_AFTER_ACCEPT_ERROR).await;
                    }
                }
            }
        };
        let reload = async {
            if let Some(certificate) = certificate {
                certificate.follow_files(port.name).await;
            }
        };
        shutdown
            .run_until_cancelled(futures::future::join(reload, accept))
            .await;
        drop(listener);
        connections.close();
        let _ = tokio::time::timeout(DRAIN_DEADLINE, connections.wait()).await;
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4(),
        SocketAddr::V6(_) => TcpSocket::new_v6(),
    }?;
    socket.set_reuseaddr(true)?;
    socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
    socket.set_send_buffer_size(SOCKET_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(ACCEPT_BACKLOG)
}

#[cfg(test)]
mod tests;
