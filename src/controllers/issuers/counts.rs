//! The metrics of `status.certificates`.

use crate::api::id::Id;
use crate::api::inventory::CertificateCounts;
use crate::telemetry::metrics::{GaugeName, METRICS};

const TOTAL: &GaugeName = &GaugeName {
    name: "certificates",
    help: "Valid certificates of the issuer and its children",
};
const OUTDATED: &GaugeName = &GaugeName {
    name: "certificates_outdated",
    help: "Those whose chain or ca.crt is not what their issuer gives now",
};
const UNTRUSTED: &GaugeName = &GaugeName {
    name: "certificates_untrusted",
    help: "Those that chain to a root or key that is no longer trusted",
};
const UNKNOWN: &GaugeName = &GaugeName {
    name: "certificates_unknown",
    help: "Certificates with no stored request whose Secret cannot be read",
};

/// An issuer with no certificates has no series.
pub fn report(id: &Id, counts: Option<CertificateCounts>) {
    let issuer = id.metric_labels();
    let counts = counts.unwrap_or_default();
    let has_any = counts != CertificateCounts::default();
    for (gauge, count) in [
        (TOTAL, counts.total),
        (OUTDATED, counts.outdated),
        (UNTRUSTED, counts.untrusted),
        (UNKNOWN, counts.unknown),
    ] {
        METRICS.set_issuer_gauge(issuer, gauge, has_any.then_some(count.cast_signed()));
    }
}
