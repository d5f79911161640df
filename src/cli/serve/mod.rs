//! Runs the controller: servers on every replica, reconcilers on the leader, and an orderly end.

mod leader;
mod metrics;
mod probes;
mod record;

use std::future::ready;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::authority::ca::crls;

use self::probes::Probes;
use super::flags::Flags;
use crate::controllers::crls::LedgerStore;
use crate::controllers::public::{self, Public};
use crate::fair::budget;
use crate::registry::Registry;
use crate::runtime::http::{Port, Request, Server, ServingCertificate};
use crate::runtime::lease::{Elector, Leadership};
use crate::runtime::lifecycle::Lifecycle;
use crate::telemetry::metrics::METRICS;
use crate::{consul, kms};

/// Within Kubernetes' default grace period, with time left to release the Lease.
const DRAIN_DEADLINE: Duration = Duration::from_secs(20);

/// Long enough for a restore of etcd, after which only this process may know the latest CRLs.
const HAND_OVER_DEADLINE: Duration = Duration::from_hours(24);

/// The chart sets it to the container's limit.
const MEMORY_LIMIT_VARIABLE: &str = "KMS_ISSUER_MEMORY_LIMIT";

fn read_memory_limit() -> Result<(), String> {
    let Ok(text) = std::env::var(MEMORY_LIMIT_VARIABLE) else {
        return Ok(());
    };
    let bytes = text.trim().parse().map_err(|_| {
        format!(
            "{MEMORY_LIMIT_VARIABLE} is {text:?}; set it to a number of bytes, such as 536870912"
        )
    })?;
    budget::set_memory_limit(bytes);
    Ok(())
}

fn bind(port: Port, address: SocketAddr, flag: &str) -> Result<Server, String> {
    Server::bind(port, address)
        .map_err(|error| format!("cannot listen on {address} ({error}); change --{flag}"))
}

pub async fn run(flags: &Flags) -> Result<(), String> {
    let outcome = serve(flags).await;
    record::finish().await;
    outcome
}

async fn serve(flags: &Flags) -> Result<(), String> {
    read_memory_limit()?;
    let shutdown = on_signal()?;
    let client = super::connect(flags).await?;
    // On a standby too, so that a bad AWS_CA_BUNDLE shows at the rollout and not at a takeover.
    let kms = super::try_kms_clients(flags).await?;
    record::start(flags, &kms).await?;
    let mut probes = Probes {
        shutdown: shutdown.clone(),
        ..Probes::default()
    };

    let mut webhook = None;
    if let Some(address) = flags.webhook_bind_address.0 {
        let certificate = Arc::new(ServingCertificate::new(flags.webhook_cert_dir.clone()));
        probes.webhook_certificate = Some(certificate.clone());
        let server = bind(consul::webhook::PORT, address, "webhook-bind-address")?
            .with_tls(certificate)
            .map_err(|error| format!("cannot set up TLS: {error}"))?;
        let client = client.clone();
        let route = move |request| consul::webhook::route(client.clone(), request);
        webhook = Some(tokio::spawn(server.serve(route, shutdown.clone())));
    }
    let namespace = flags
        .leader_election_namespace
        .as_deref()
        .unwrap_or(client.default_namespace());
    let elector = flags
        .leader_elect
        .then(|| Elector::new(client.clone(), namespace, probes.lease_trouble.clone()));
    probes
        .probe_state
        .is_loading
        .store(elector.is_none(), std::sync::atomic::Ordering::Relaxed);
    // CRLs, probes and metrics are served until the process ends.
    let never = CancellationToken::new;
    if let Some(address) = flags.public_bind_address.0 {
        let server = bind(public::PORT, address, "public-bind-address")?;
        let public = probes.public.insert(Arc::<Public>::default()).clone();
        let namespace = super::cluster_resource_namespace(flags);
        tokio::spawn(public.clone().watch(client.clone(), namespace));
        tokio::spawn(server.serve(move |request| ready(public.route(&request)), never()));
    }
    if let Some(address) = flags.health_probe_bind_address.0 {
        let server = bind(probes::PORT, address, "health-probe-bind-address")?;
        let probes = probes.clone();
        let route = move |request: Request| ready(probes.route(request.uri().path()));
        tokio::spawn(server.serve(route, never()));
    }
    if let Some(address) = flags.metrics_bind_address.0 {
        let server = bind(metrics::PORT, address, "metrics-bind-address")?;
        tokio::spawn(server.serve(metrics::route, never()));
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");

    let registry = Arc::<Registry>::default();
    match elector {
        None => lead(flags, client, kms, registry, Leadership::default(), &probes).await,
        Some(mut elector) => {
            let namespace = super::cluster_resource_namespace(flags);
            let (reader, known) = (client.clone(), registry.clone());
            let ledger_store = || LedgerStore::new(reader.clone(), known.clone(), &namespace);
            let standing_by = stand_by(&mut elector, ledger_store());
            if let Some(leadership) = shutdown.run_until_cancelled(standing_by).await {
                let lost = tokio::select! {
                    lost = elector.hold() => Some(lost),
                    () = lead(flags, client, kms, registry, leadership, &probes) => None,
                };
                if let Some(lost) = lost {
                    probes.stop_leading();
                    if known.any_issuer(crls::has_crls) {
                        shutdown
                            .run_until_cancelled(hand_over(ledger_store()))
                            .await;
                    }
                    return Err(lost.to_string());
                }
            }
            elector.release().await;
        }
    }
    if let Some(webhook) = webhook {
        webhook.await.map_err(|error| error.to_string())?;
    }
    Ok(())
}

/// A standby follows the stored CRLs, so that it can put them back after a restore of etcd.
async fn stand_by(elector: &mut Elector, ledger_store: LedgerStore) -> Leadership {
    tokio::select! {
        leadership = elector.acquire() => leadership,
        never = ledger_store.watch() => match never {},
    }
}

/// For a leader that has lost the Lease, and signs nothing more.
async fn hand_over(ledger_store: LedgerStore) {
    METRICS.leader.set(0);
    tracing::warn!(
        "the Lease is lost; exiting once the API server is known to have the latest CRLs"
    );
    let _ = tokio::time::timeout(HAND_OVER_DEADLINE, ledger_store.hand_over()).await;
}

async fn lead(
    flags: &Flags,
    client: kube::Client,
    kms: kms::Clients,
    registry: Arc<Registry>,
    leadership: Leadership,
    probes: &Probes,
) {
    let shutdown = &probes.shutdown;
    METRICS.leader.set(1);
    let lifecycle = Lifecycle {
        leadership,
        shutdown: shutdown.clone(),
    };
    let controllers = self::leader::run(
        flags,
        client.clone(),
        kms,
        registry,
        &lifecycle,
        &probes.probe_state,
    );
    let consul = async {
        if flags.webhook_bind_address.0.is_some() {
            Box::pin(consul::certificates::run(client, &lifecycle)).await;
        }
    };
    let deadline = async {
        shutdown.cancelled().await;
        tokio::time::sleep(DRAIN_DEADLINE).await;
    };
    tokio::select! {
        _ = futures::future::join(controllers, consul) => {}
        () = deadline => tracing::warn!("work was still in flight at the deadline; the next leader takes it up"),
    }
}

fn on_signal() -> Result<CancellationToken, String> {
    let shutdown = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signals =
            signal(kind).map_err(|error| format!("cannot listen for signals: {error}"))?;
        let shutdown = shutdown.clone();
        tokio::spawn(async move {
            signals.recv().await;
            tracing::info!("shutting down");
            shutdown.cancel();
        });
    }
    Ok(shutdown)
}
