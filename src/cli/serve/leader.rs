//! Wires up the controllers that run on the leader.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use futures::FutureExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::authority::settings::Settings;
use crate::cli::flags::Flags;
use crate::controllers::crl_copies::CrlCopies;
use crate::controllers::crls::Crls;
use crate::controllers::inventory::{self, reissue};
use crate::controllers::issuers::Issuers;
use crate::controllers::keys::Keys;
use crate::controllers::{crds, requests};
use crate::kms;
use crate::registry::{self, Registry, Store};
use crate::runtime::events::Events;
use crate::runtime::lifecycle::{Lifecycle, ProbeState};

/// Runs until shutdown, then finishes what is in flight.
pub async fn run(
    flags: &Flags,
    client: kube::Client,
    kms: kms::Clients,
    registry: Arc<Registry>,
    lifecycle: &Lifecycle,
    probe_state: &Arc<ProbeState>,
) {
    probe_state.is_loading.store(true, Relaxed);
    let kms = Arc::new(kms);
    let store = Store {
        events: Arc::new(Events::start(client.clone())),
        registry,
        client,
    };
    let settings = Settings {
        issuer_ambient_credentials: flags.issuer_ambient_credentials,
        cluster_resource_namespace: crate::cli::cluster_resource_namespace(flags),
        default_region: kms.default_region().map(str::to_owned),
    };
    let crls = Crls::new(store.clone(), settings.clone(), kms.clone());
    let home = &settings.cluster_resource_namespace;
    let crl_copies = CrlCopies::new(store.clone(), home, &flags.config_map_namespaces);
    let issuers = Issuers::new(
        store.clone(),
        kms.clone(),
        settings,
        flags.key_check_interval,
    );
    let keys = Keys::new(
        store.clone(),
        kms,
        flags.key_check_interval,
        flags.kms_settle_time,
    );
    let requests = requests::Requests {
        client: store.client.clone(),
        registry: store.registry.clone(),
        events: store.events.clone(),
        lifecycle: lifecycle.clone(),
        probe_state: probe_state.clone(),
        needs_approval: flags.enable_approved_check,
    };

    let (client, registry) = (&store.client, &*store.registry);
    let watches = async {
        crds::check(client, registry).await;
        tokio::join!(
            registry::follow(registry, client),
            crls.watch(),
            issuers.keyrings.watch(),
            crds::check_until_current(client, registry)
        );
    };
    let controllers = async {
        let pods = requests::PodWatch::start(client.clone(), store.registry.clone());
        let stored = async {
            tokio::join!(registry.loaded(), crls.loaded(), issuers.keyrings.loaded());
        };
        let loaded = futures::future::join(stored, pods);
        let Some(((), pods)) = lifecycle.shutdown.run_until_cancelled(loaded).await else {
            return;
        };
        probe_state.is_loading.store(false, Relaxed);
        tracing::info!("issuers and keys are loaded");
        // In a task of its own, or each of its thousands of wakes would poll every other controller.
        let requests = AbortOnDropHandle::new(tokio::spawn(Arc::new(requests).run(pods)));
        // Issuers stop last, since a request in flight may need one to store a hold on its root.
        let after_requests = Lifecycle {
            shutdown: CancellationToken::new(),
            ..lifecycle.clone()
        };
        tokio::join!(
            issuers
                .clone()
                .run(&flags.config_map_namespaces, &after_requests),
            keys.run(lifecycle),
            async {
                lifecycle
                    .shutdown
                    .run_until_cancelled(crl_copies.recover())
                    .await;
                tokio::join!(crls.clone().run(lifecycle), crl_copies.run(lifecycle));
            },
            lifecycle
                .shutdown
                .run_until_cancelled(inventory::run(client, registry)),
            reissue::run(client, registry.inventory(), lifecycle),
            requests.map(|_| after_requests.shutdown.cancel())
        );
    };
    // The watches outlast the controllers, so that what is written last is still checked against edits.
    tokio::select! {
        () = Box::pin(watches) => {}
        () = Box::pin(controllers) => {}
    }
}
