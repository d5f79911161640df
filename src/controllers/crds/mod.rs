//! Notices CRDs that would prune our fields: Helm never updates them.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::api::crds::{CrdAge, UPDATE_COMMAND};
use crate::api::id::Kind;
use crate::cluster::crds::fault;
use crate::registry::Registry;

const RECHECK_AFTER: Duration = Duration::from_secs(5);

/// Waits for an answer: pruned status would turn an adopted key into one that we may delete.
pub async fn check(client: &kube::Client, registry: &Registry) {
    let (mut outdated, mut messages) = (BTreeMap::new(), Vec::new());
    for kind in Kind::ESSENTIAL {
        loop {
            match fault(client, kind).await {
                Ok(None) => break,
                Ok(Some(fault)) => {
                    messages.push(fault.message);
                    outdated.insert(kind, fault.shortfall);
                    break;
                }
                Err(error) if error.code() == Some(403) => {
                    // A restarting API server says this too, so it never clears a fault that we know.
                    return tracing::warn!(%error, "the CRDs cannot be read; allow the controller to get them");
                }
                Err(error) => tracing::warn!(%error, "the CRDs could not be read; this is retried"),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
    if !registry.set_outdated_crds(outdated) {
        return;
    }
    if messages.is_empty() {
        tracing::info!("the CRDs are current now");
    } else {
        let faults = messages.join(", and ");
        tracing::error!("{faults}; update the CRDs with: {UPDATE_COMMAND}");
    }
}

pub async fn check_until_current(client: &kube::Client, registry: &Registry) {
    let is_outdated = |kind| registry.crd_age(kind) != CrdAge::Current;
    while Kind::ESSENTIAL.into_iter().any(is_outdated) {
        tokio::time::sleep(RECHECK_AFTER).await;
        check(client, registry).await;
    }
}
