//! What an issuer's status and Events say of its certificates.

use super::Draft;
use crate::api::inventory::CertificateCounts;
use crate::api::issuer_status::IssuerStatus;
use crate::api::notice::Notice;
use crate::api::request::ListedKind;
use crate::api::stored::Issuer;
use crate::authority::ca::record;
use crate::authority::directory::Directory;
use crate::authority::inventory::ReissueSettings;
use crate::authority::inventory::counts::CountsState;
use crate::authority::inventory::outdated::CaId;
use crate::authority::tenancy::distrust;

/// What is lost if we may not list or watch a kind, and the resource that RBAC knows it as.
const WITHOUT_LIST: [(ListedKind, &str, &str); 3] = [
    (
        ListedKind::CertificateRequests,
        "no CertificateRequest is signed",
        "certificaterequests.cert-manager.io",
    ),
    (
        ListedKind::Certificates,
        "no Certificate is counted or issued again, and no root is retired",
        "certificates.cert-manager.io",
    ),
    (
        ListedKind::SigningRequests,
        "no Kubernetes CertificateSigningRequest is signed or counted",
        "certificatesigningrequests.certificates.k8s.io",
    ),
];

fn remedy(is_reissuing: bool) -> &'static str {
    if is_reissuing {
        "reissue has their Certificates issued again, but for those that a revocation or their renewal rules out"
    } else {
        "those that peers still trust stay so until they are renewed; to have that done now, set reissue: {}"
    }
}

impl Draft<'_> {
    /// Whether its own kind's CRD keeps this field.
    pub(super) fn can_store(&self, field: &str) -> bool {
        self.facts.directory.crd_keeps(self.issuer.id.kind, field)
    }

    /// Brings `status.certificates` up to date, and gives the notes for the condition.
    pub(super) fn count_certificates(&mut self) -> Vec<String> {
        let counts_state = &self.facts.certificates;
        let before = self.status.certificates;
        // Older CRDs prune the counts, and each reconcile would write them again.
        if self.can_store("status.certificates") {
            let stored = before.filter(|_| *counts_state != CountsState::Forbidden);
            self.status.certificates = counts_state.counts().or(stored);
        }
        let is_reissuing = ReissueSettings::of(self.issuer, self.facts.directory).is_some();
        if let Some(after) = self.status.certificates {
            self.notices
                .extend(news(before.unwrap_or_default(), after, is_reissuing));
        }
        self.warn_of_distrusted_roots();

        let mut notes = std::mem::take(&mut self.waits);
        notes.dedup();
        let counts = self.status.certificates.unwrap_or_default();
        notes.extend(summary(counts, is_reissuing));
        let forbidden = WITHOUT_LIST.iter();
        let forbidden = forbidden.filter(|(list, ..)| self.facts.directory.is_forbidden(*list));
        notes.extend(forbidden.map(|(_, loss, resource)| {
            format!("{loss}; grant the controller list and watch on {resource}")
        }));
        let counted = counts_state.counted();
        if counted.is_some_and(|counted| counted.lacks_room) {
            notes.push(
                "some certificates are not counted or issued again, and no root is retired, since their namespace has more \
                 Certificates and requests than there is room for; delete some, or raise the controller's memory limit, and restart it"
                    .to_owned(),
            );
        }
        if counted.is_some_and(|counted| counted.is_refused) {
            notes.push(
                "some Certificates cannot be triggered; grant the controller patch on certificates/status in cert-manager.io, or read its log"
                    .to_owned(),
            );
        }
        notes
    }

    /// In the reconcile that takes them out, while the count still has all that used them.
    fn warn_of_distrusted_roots(&mut self) {
        let counted = self.facts.certificates.counted();
        let Some(counted) = counted.filter(|_| !self.distrusted.is_empty()) else {
            return;
        };
        let mut in_use = counted.roots_in_use.clone();
        for root in record::certificates(&self.issuer.status.trust_bundle) {
            let key = root.key.fingerprint();
            if self.distrusted.contains(&key)
                && let Some(count) = in_use.remove(&CaId::of(&root))
            {
                let message = format!(
                    "{count} certificates still chain to the distrusted root with the key of SHA-256 {key}; peers refuse them until they are issued again"
                );
                self.notices
                    .push(Notice::warning("DistrustedRootInUse", message));
            }
        }
    }
}

/// Once for each edit of the spec.
pub(super) fn unmatched_distrust(
    issuer: &Issuer,
    next: &IssuerStatus,
    directory: &dyn Directory,
) -> Vec<Notice> {
    /// The last of the list, where a new entry is most likely to be.
    const MOST_NAMED: usize = 5;
    if issuer.current_ready().is_some() {
        return Vec::new();
    }
    let unmatched = distrust::unmatched(issuer, next, directory);
    let last = unmatched.into_iter().rev().take(MOST_NAMED);
    let warn = |key| {
        let message = format!(
            "the entry {key} of trustBundle.distrustedKeys matches no CA that this issuer knows, so it takes nothing out of the bundle; \
             unless that CA is gone already, copy the keySHA256 that the status shows beside it"
        );
        Notice::warning("DistrustedKeyUnknown", message)
    };
    last.map(warn).collect()
}

fn news(before: CertificateCounts, after: CertificateCounts, is_reissuing: bool) -> Option<Notice> {
    let (total, untrusted) = (after.total, after.untrusted);
    match (before.outdated, after.outdated) {
        _ if before.untrusted == 0 && untrusted > 0 => Some(Notice::warning(
            "CertificatesUntrusted",
            format!("{untrusted} certificates chain to a root or key that is no longer trusted"),
        )),
        (0, count @ 1..) => Some(Notice::normal(
            "CertificatesOutdated",
            format!(
                "{count} certificates are outdated; {}",
                remedy(is_reissuing)
            ),
        )),
        (1.., 0) if after.unknown == 0 => Some(Notice::normal(
            "CertificatesUpToDate",
            format!("all {total} certificates have the current chain and trust bundle"),
        )),
        _ => None,
    }
}

fn summary(counts: CertificateCounts, is_reissuing: bool) -> impl Iterator<Item = String> {
    let CertificateCounts {
        total,
        outdated,
        untrusted,
        unknown,
        deferred,
    } = counts;
    let outdated = (outdated > 0).then(|| {
        let worst = match untrusted {
            0 => String::new(),
            count => format!(", and {count} of those are no longer trusted"),
        };
        format!(
            "{outdated} of {total} certificates are outdated{worst}; {}",
            remedy(is_reissuing)
        )
    });
    let unknown = (unknown > 0).then(|| {
        format!(
            "the state of {unknown} Certificates is unknown, which holds back rotation.retireAfter: they have no stored request, \
             and their Secrets cannot be read; grant the controller get on those Secrets, or renew them, or read its log"
        )
    });
    let deferred = (deferred > 0).then(|| {
        format!(
            "{deferred} outdated Certificates have a spec.renewal that is Disabled or has no window open, and keep their root \
             in the bundle until they are renewed; to do that now, run cmctl renew"
        )
    });
    outdated.into_iter().chain(deferred).chain(unknown)
}
