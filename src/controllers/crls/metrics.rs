//! Each issuer's gauges for CRLs.

use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::ledger::Ledgers;
use crate::authority::revocation::outside;
use crate::authority::revocation::plan::Plan;
use crate::telemetry::metrics::{IssuerGauge, METRICS};

pub fn report(id: &Id, plan: &Plan, unpublished: Option<usize>, ledgers: &Ledgers) {
    let all = || plan.cas.iter().filter_map(|ca| ledgers.get(ca.id));
    let first = all()
        .map(|one| one.crl.edition)
        .min_by_key(|one| one.next_update);
    let entries = all().map(|ledger| ledger.listed.len()).max();
    let count = |count: Option<usize>| count?.try_into().ok();
    let report = ledgers.reports.get(id);
    let is_failing = report.is_some_and(|report| report.trouble.is_some());
    let start = first.map(|crl| crl.this_update.unix());
    let end = first.map(|crl| crl.next_update.unix());
    for (gauge, value) in [
        (
            IssuerGauge::CrlFailing,
            (!plan.cas.is_empty()).then_some(is_failing.into()),
        ),
        (IssuerGauge::CrlThisUpdateTimestampSeconds, start),
        (IssuerGauge::CrlNextUpdateTimestampSeconds, end),
        (IssuerGauge::CrlEntries, count(entries)),
        (IssuerGauge::RevocationsUnpublished, count(unpublished)),
    ] {
        METRICS.set_issuer_gauge(id.metric_labels(), gauge, value);
    }
}

/// Only for the issuer that has `externalCA`, so that its children do not repeat its alert.
pub fn report_outside(id: &Id, issuer: Option<&Issuer>, ledgers: &Ledgers) {
    let external = issuer.filter(|issuer| issuer.spec.external_ca.is_some());
    let first = external.and_then(|issuer| outside::first_to_end(issuer, ledgers));
    let start = first.map(|crl| crl.edition.this_update.unix());
    let end = first.map(|crl| crl.edition.next_update.unix());
    for (gauge, value) in [
        (IssuerGauge::ExternalCrlThisUpdateTimestampSeconds, start),
        (IssuerGauge::ExternalCrlNextUpdateTimestampSeconds, end),
    ] {
        METRICS.set_issuer_gauge(id.metric_labels(), gauge, value);
    }
}

pub fn report_strays(count: Option<i64>) {
    METRICS.set_issuer_gauge(["", "", ""], IssuerGauge::RevocationsUnpublished, count);
}
