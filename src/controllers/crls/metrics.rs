//! Each issuer's gauges for CRLs.

use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::ledger::Ledgers;
use crate::authority::revocation::outside;
use crate::authority::revocation::plan::Plan;
use crate::telemetry::metrics::{GaugeName, METRICS};

const THIS_UPDATE: &GaugeName = &GaugeName {
    name: "crl_this_update_timestamp_seconds",
    help: "Start of the issuer's CRL that ends first",
};
const NEXT_UPDATE: &GaugeName = &GaugeName {
    name: "crl_next_update_timestamp_seconds",
    help: "End of the issuer's CRL that ends first",
};
const OUTSIDE_THIS_UPDATE: &GaugeName = &GaugeName {
    name: "external_crl_this_update_timestamp_seconds",
    help: "Start of the CRL that ends first among the outside CAs above the issuer",
};
const OUTSIDE_NEXT_UPDATE: &GaugeName = &GaugeName {
    name: "external_crl_next_update_timestamp_seconds",
    help: "End of the CRL that ends first among the outside CAs above the issuer",
};
const ENTRIES: &GaugeName = &GaugeName {
    name: "crl_entries",
    help: "Entries in the issuer's longest CRL",
};
const FAILING: &GaugeName = &GaugeName {
    name: "crl_failing",
    help: "1 while one of the issuer's CRLs is not signed, stored, published or read from its bucket",
};
const UNPUBLISHED: &GaugeName = &GaugeName {
    name: "revocations_unpublished",
    help: "KMSRevocations that name the issuer and are not Ready",
};

pub fn report(id: &Id, plan: &Plan, unpublished: Option<usize>, ledgers: &Ledgers) {
    let all = || plan.cas.iter().filter_map(|ca| ledgers.get(ca.id));
    let first = all()
        .map(|one| one.crl.edition)
        .min_by_key(|one| one.next_update);
    let entries = all().map(|ledger| ledger.listed.len()).max();
    let count = |count: Option<usize>| count?.try_into().ok();
    let report = ledgers.reports.get(id);
    let is_failing = report.is_some_and(|report| report.trouble.is_some());
    for (gauge, value) in [
        (FAILING, (!plan.cas.is_empty()).then_some(is_failing.into())),
        (THIS_UPDATE, first.map(|crl| crl.this_update.unix())),
        (NEXT_UPDATE, first.map(|crl| crl.next_update.unix())),
        (ENTRIES, count(entries)),
        (UNPUBLISHED, count(unpublished)),
    ] {
        METRICS.set_issuer_gauge(id.metric_labels(), gauge, value);
    }
}

/// Only for the issuer that has `externalCA`, so that its children do not repeat its alert.
pub fn report_outside(id: &Id, issuer: Option<&Issuer>, ledgers: &Ledgers) {
    let external = issuer.filter(|issuer| issuer.spec.external_ca.is_some());
    let first = external.and_then(|issuer| outside::first_to_end(issuer, ledgers));
    let first = first.map(|crl| crl.edition);
    for (gauge, time) in [
        (OUTSIDE_THIS_UPDATE, first.map(|crl| crl.this_update)),
        (OUTSIDE_NEXT_UPDATE, first.map(|crl| crl.next_update)),
    ] {
        METRICS.set_issuer_gauge(id.metric_labels(), gauge, time.map(|time| time.unix()));
    }
}

pub fn report_strays(count: Option<i64>) {
    METRICS.set_issuer_gauge(["", "", ""], UNPUBLISHED, count);
}
