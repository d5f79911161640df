//! The metrics of `status.certificates`.

use crate::api::id::Id;
use crate::api::inventory::CertificateCounts;
use crate::telemetry::metrics::{IssuerGauge, METRICS};

/// An issuer with no certificates has no series.
pub fn report(id: &Id, counts: Option<CertificateCounts>) {
    let issuer = id.metric_labels();
    let counts = counts.unwrap_or_default();
    let has_any = counts != CertificateCounts::default();
    for (gauge, count) in [
        (IssuerGauge::Certificates, counts.total),
        (IssuerGauge::CertificatesOutdated, counts.outdated),
        (IssuerGauge::CertificatesUntrusted, counts.untrusted),
        (IssuerGauge::CertificatesUnknown, counts.unknown),
    ] {
        METRICS.set_issuer_gauge(issuer, gauge, has_any.then_some(count.cast_signed()));
    }
}
