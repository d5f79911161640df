//! Keeps the registry's inventory: watches Certificates, reads the Secrets of those that have no
//! stored request, and tells each issuer when its count matters. Requests come by their own watch.

mod announcer;
pub mod reissue;
mod secrets;

use std::time::{Duration, Instant};

use kube::api::ListParams;

use self::announcer::Announcer;
use crate::api::GROUP;
use crate::api::certificate::CertificateObject;
use crate::api::request::ListedKind;
use crate::authority::inventory::scan::Scanner;
use crate::registry::{Change, Registry};
use crate::runtime::backoff::Backoff;
use crate::runtime::clock::time_until;
use crate::runtime::kube_api::{api, call};
use crate::runtime::watch::{OptionalEvent, OptionalWatch, Watch, WatchOptions};

/// A scan walks every record, so it rests a hundred times as long as it took, within these bounds.
const SHORTEST_REST: Duration = Duration::from_millis(50);
const LONGEST_REST: Duration = Duration::from_secs(2);
/// A suspended node's timers do not follow the wall clock.
const LONGEST_SLEEP: Duration = Duration::from_hours(1);

/// Never ends.
pub async fn run(client: &kube::Client, registry: &Registry) {
    registry.subscribe(|registry, change| {
        if let Change::Signer(_) | Change::Crl { .. } | Change::Crds = change {
            registry.inventory().ask_for_scan();
        }
    });
    tokio::join!(
        watch(client, registry),
        secrets::read(client, registry.inventory()),
        scan(registry)
    );
}

async fn watch(client: &kube::Client, registry: &Registry) {
    let certificates = api::<CertificateObject>(client, &(), None);
    let selector = await_access(&certificates, registry).await;
    let inventory = registry.inventory();
    inventory.set_forbidden(ListedKind::Certificates, false);
    let options = WatchOptions::overlapping(selector);
    let mut watch = OptionalWatch::new(Watch::new(certificates, "Certificates", options));
    loop {
        match watch.next().await {
            OptionalEvent::Event(event) => inventory.see_certificate(&event),
            OptionalEvent::Forbidden(is_so) => {
                inventory.set_forbidden(ListedKind::Certificates, is_so)
            }
        }
    }
}

/// Gives the selector for our Certificates. Before cert-manager 1.20, the API server refuses it.
async fn await_access(api: &kube::Api<CertificateObject>, registry: &Registry) -> Option<String> {
    let selector = format!("spec.issuerRef.group={GROUP}");
    let first = ListParams::default().fields(&selector).limit(1);
    let (mut backoff, mut has_warned) = (Backoff::default(), false);
    loop {
        match call(api.list(&first)).await {
            Ok(_) => return Some(selector),
            Err(error) if error.code() != Some(403) => return None,
            Err(error) if !std::mem::replace(&mut has_warned, true) => {
                tracing::warn!(%error, "certificates are not counted or issued again until Certificates may be listed and watched");
                registry
                    .inventory()
                    .set_forbidden(ListedKind::Certificates, true);
            }
            Err(_) => tokio::time::sleep(backoff.next()).await,
        }
    }
}

async fn scan(registry: &Registry) {
    let (mut scanner, mut announcer) = (Scanner::default(), Announcer::default());
    loop {
        let started = Instant::now();
        let good_until = registry.inventory().scan(&mut scanner);
        let look_again = announcer.announce(registry);
        let rest = (started.elapsed() * 100).clamp(SHORTEST_REST, LONGEST_REST);
        tokio::time::sleep(rest).await;

        let pauses = [
            good_until.map(time_until),
            look_again.map(|time| time.saturating_duration_since(Instant::now())),
        ];
        let pause = pauses
            .into_iter()
            .flatten()
            .fold(LONGEST_SLEEP, Duration::min);
        let _ = tokio::time::timeout(pause, registry.inventory().wants_scan()).await;
    }
}
