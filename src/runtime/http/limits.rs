//! Bounds the connections of one port, and the bodies and replies that they hold.
//!
//! A full port makes room and does not make newcomers wait: otherwise whoever came first could
//! keep the API server or the kubelet out just by staying.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Port;

const MOST_BYTES: usize = 16 << 20;
/// A client in the cluster needs far less to send a request or to take a reply.
const SLOW: Duration = Duration::from_secs(1);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[error("this port holds its limit of {} MiB of bodies and replies", MOST_BYTES >> 20)]
pub struct NoRoom;

pub struct PortLimits {
    port: Port,
    clients: Mutex<Clients>,
    last_warning: Mutex<Option<Instant>>,
}

/// By order of arrival.
type Clients = BTreeMap<u64, Client>;

struct Client {
    address: IpAddr,
    /// None while the client waits for us.
    awaited_since: Option<Instant>,
    bytes: usize,
    /// Cancelled to take `bytes` back.
    reclaim: CancellationToken,
    close: CancellationToken,
}

/// Slow clients go first. Then, or among those, the address that holds the most, and of its
/// connections the one that we have awaited longest.
fn next_to_go(clients: &Clients, holds: fn(&Client) -> usize, now: Instant) -> Option<u64> {
    let mut shares = HashMap::<_, usize>::new();
    for client in clients.values() {
        *shares.entry(client.address).or_default() += holds(client);
    }
    let holders = clients.iter().filter(|(_, client)| holds(client) > 0);
    let worst = holders.max_by_key(|(id, client)| {
        let awaited = client.awaited_since.map(|since| now - since);
        (
            awaited > Some(SLOW),
            shares[&client.address],
            awaited,
            Reverse(**id),
        )
    });
    worst.map(|(id, _)| *id)
}

impl PortLimits {
    pub fn new(port: Port) -> Arc<Self> {
        Arc::new(Self {
            port,
            clients: Mutex::default(),
            last_warning: Mutex::default(),
        })
    }

    /// The new permit is closed at once only if no other has less right to stay.
    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Arc<ConnectionPermit> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (closed, now) = (CancellationToken::new(), Instant::now());
        let client = Client {
            address: address.to_canonical(),
            awaited_since: Some(now),
            bytes: 0,
            reclaim: closed.clone(),
            close: closed.clone(),
        };
        let (mut clients, most) = (self.clients.lock(), self.port.most_connections);
        clients.insert(id, client);
        if clients.len() > most
            && let Some(gone) = next_to_go(&clients, |_| 1, now).and_then(|id| clients.remove(&id))
        {
            gone.close.cancel();
            self.warn(format_args!(
                "this port has its limit of {most} connections, so one from {} was closed",
                gone.address
            ));
        }
        Arc::new(ConnectionPermit {
            port_limits: self.clone(),
            id,
            closed,
        })
    }

    /// Seldom, since any client can cause it.
    pub fn warn(&self, problem: fmt::Arguments<'_>) {
        let mut last = self.last_warning.lock();
        if last.is_none_or(|last| last.elapsed() > BETWEEN_WARNINGS) {
            *last = Some(Instant::now());
            tracing::warn!(port = self.port.name, "{problem}");
        }
    }
}

/// One connection's place on its port.
pub struct ConnectionPermit {
    pub port_limits: Arc<PortLimits>,
    id: u64,
    pub closed: CancellationToken,
}

impl ConnectionPermit {
    fn with<T>(&self, act: impl FnOnce(&mut Client) -> T) -> Option<T> {
        self.port_limits.clients.lock().get_mut(&self.id).map(act)
    }

    pub fn awaited_since(&self) -> Option<Instant> {
        self.with(|client| client.awaited_since).flatten()
    }

    /// It is the client's turn, to send a body or to take a reply. If what it holds must make room,
    /// `reclaim` is cancelled.
    pub fn await_client(&self, reclaim: &CancellationToken) {
        self.with(|client| {
            (client.awaited_since, client.reclaim) = (Some(Instant::now()), reclaim.clone());
        });
    }

    pub fn start_work(&self) {
        self.with(|client| (client.awaited_since, client.reclaim) = (None, self.closed.clone()));
    }

    /// Makes room for `bytes` more. A lone holder may pass the limit, or a large reply could never
    /// be sent.
    pub fn hold(self: &Arc<Self>, bytes: usize) -> Result<BytesPermit, NoRoom> {
        let mut clients = self.port_limits.clients.lock();
        clients.get_mut(&self.id).ok_or(NoRoom)?.bytes += bytes;
        while clients.values().map(|client| client.bytes).sum::<usize>() > MOST_BYTES.max(bytes) {
            let id = next_to_go(&clients, |client| client.bytes, Instant::now()).ok_or(NoRoom)?;
            let client = clients.get_mut(&id).ok_or(NoRoom)?;
            client.bytes = 0;
            self.port_limits.warn(format_args!(
                "{NoRoom}, so a request from {} was ended",
                client.address
            ));
            if id == self.id {
                return Err(NoRoom);
            }
            client.reclaim.cancel();
        }
        Ok(BytesPermit(self.clone(), bytes))
    }
}

/// Counts against the port until it is dropped.
pub struct BytesPermit(Arc<ConnectionPermit>, usize);

impl Drop for BytesPermit {
    fn drop(&mut self) {
        let Self(permit, bytes) = &*self;
        permit.with(|client| client.bytes = client.bytes.saturating_sub(*bytes));
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        self.port_limits.clients.lock().remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port_of(most_connections: usize) -> impl Fn(u8) -> Arc<ConnectionPermit> {
        let port_limits = PortLimits::new(Port {
            name: "test",
            most_connections,
            largest_body: 0,
        });
        move |host| port_limits.admit([192, 0, 2, host].into())
    }

    fn closed<const N: usize>(permits: [&Arc<ConnectionPermit>; N]) -> [bool; N] {
        permits.map(|permit| permit.closed.is_cancelled())
    }

    #[tokio::test(start_paused = true)]
    async fn an_address_that_floods_a_port_closes_only_its_own_connections() {
        let connect = port_of(4);
        let kubelet = connect(1);
        let flood: Vec<_> = (0..100).map(|_| connect(2)).collect();
        assert!(!kubelet.closed.is_cancelled());
        let first_open = flood
            .iter()
            .position(|permit| !permit.closed.is_cancelled());
        assert_eq!(first_open, Some(97));
    }

    #[tokio::test(start_paused = true)]
    async fn slow_clients_make_room_however_many_addresses_they_have() {
        let connect = port_of(3);
        let slow = [connect(2), connect(3), connect(4)];
        tokio::time::advance(Duration::from_secs(2)).await;
        let real = [connect(1), connect(1), connect(1)];
        assert_eq!(closed(slow.each_ref()), [true; 3]);
        assert_eq!(closed(real.each_ref()), [false; 3]);
    }

    #[tokio::test(start_paused = true)]
    async fn work_in_hand_gives_way_to_another_address_but_not_to_its_own() {
        let connect = port_of(2);
        let busy = [connect(1), connect(1)];
        busy.iter().for_each(|permit| permit.start_work());
        assert_eq!(
            closed([&connect(1), &busy[0], &busy[1]]),
            [true, false, false]
        );
        assert_eq!(
            closed([&connect(2), &busy[0], &busy[1]]),
            [false, true, false]
        );
    }

    #[tokio::test(start_paused = true)]
    async fn bytes_are_taken_from_the_address_that_holds_the_most() {
        let connect = port_of(10);
        let [review, old, new, idle] = [1, 2, 2, 2].map(connect);
        let held = [(&review, 3), (&old, 8), (&new, 8)]
            .map(|(permit, mib)| permit.hold(mib << 20).unwrap());
        assert_eq!(
            closed([&review, &old, &new, &idle]),
            [false, true, false, false]
        );
        new.start_work();
        assert!(idle.hold(8 << 20).is_err());
        drop(held);
        assert!(idle.hold(16 << 20).is_ok());
        assert_eq!(closed([&review, &new, &idle]), [false; 3]);
    }

    #[tokio::test]
    async fn a_lone_reply_may_pass_the_limit() {
        assert!(port_of(1)(1).hold(20 << 20).is_ok());
    }
}
