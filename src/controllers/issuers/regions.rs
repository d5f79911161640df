//! The Events and metrics of an issuer with `failoverRegions`.

use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::issuer::{Outcome, regions};
use crate::kms::Regions;
use crate::runtime::events::Notice;
use crate::telemetry::metrics::{IssuerGauge, METRICS};

pub(super) fn notices(before: &Issuer, outcome: &Outcome) -> Vec<Notice> {
    let (Some(now), mut notices) = (&outcome.regions, Vec::new()) else {
        return Vec::new();
    };
    if outcome.status.failover_region != before.status.failover_region {
        notices.push(match regions::failed_over(now) {
            Some(message) => Notice::warning("FailedOver", message),
            None => Notice::normal("FailedBack", format!("signing in {} again", now.own)),
        });
    }
    let faults = regions::unusable_replicas(now)
        .filter(|faults| outcome.readiness.adds(faults, before.ready()));
    notices.extend(faults.map(|message| Notice::warning("ReplicaUnusable", message)));
    notices
}

pub(super) fn report_metrics(id: &Id, regions: Option<&Regions>) {
    let issuer = id.metric_labels();
    let faults = regions.map(|regions| regions.faults.len() as i64);
    METRICS.set_issuer_gauge(issuer, IssuerGauge::IssuerUnusableReplicas, faults);
    let signing = regions.map(|regions| (&*regions.signing, regions.failed_over_to().is_some()));
    METRICS.set_signing_region(issuer, signing);
}
