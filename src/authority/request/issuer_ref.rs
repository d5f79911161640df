//! Likely mistakes in the `issuerRef` of a Certificate or a CertificateRequest.

use std::collections::BTreeSet;

use crate::api::GROUP;
use crate::api::id::{Id, Kind};
use crate::api::request::IssuerRef;
use crate::pki::name::abridge;

/// cert-manager's webhook looks for the kind `Issuer` in our group, and finds none.
pub const NO_KIND: &str = "issuerRef has no kind, so cert-manager cannot approve the request";

/// Each object's namespace and name.
pub type Names = BTreeSet<(Option<String>, String)>;

pub struct Issuers {
    pub ours: BTreeSet<Id>,
    /// cert-manager's own. None if they cannot be listed.
    pub cert_managers: Option<Names>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The cause and the fix.
    pub message: String,
    pub is_certain: bool,
}

/// None if it names one of our issuers, or seems to be meant for someone else's.
pub fn mistake(
    reference: &IssuerRef,
    namespace: &str,
    issuers: &Issuers,
    awaits_approval: bool,
) -> Option<Mistake> {
    let IssuerRef { group, kind, name } = reference;
    let (folded_group, folded_kind) = (group.to_ascii_lowercase(), kind.to_ascii_lowercase());
    let is_cluster_wide = folded_kind.contains("cluster");
    let mut ids = [Kind::Issuer, Kind::ClusterIssuer]
        .map(|kind| Id::new(kind, Some(namespace), &abridge(name)));
    ids.rotate_left(usize::from(is_cluster_wide));
    let meant = ids.iter().find(|id| issuers.ours.contains(id));
    let has_cert_managers_kind = matches!(&**kind, "" | "Issuer" | "ClusterIssuer");

    let mut is_certain = true;
    let cause = if group == GROUP {
        let is_named = meant == Some(&ids[0]);
        match Kind::of_issuer(kind) {
            None if !kind.is_empty() => format!("issuerRef.kind {:?} is unknown", abridge(kind)),
            None if awaits_approval => NO_KIND.to_owned(),
            _ if is_named => return None,
            _ => format!("{} was not found", ids[0]),
        }
    } else if has_cert_managers_kind && matches!(&**group, "" | "cert-manager.io") {
        let theirs = (
            (!is_cluster_wide).then(|| namespace.to_owned()),
            name.clone(),
        );
        let exists = issuers
            .cert_managers
            .as_ref()
            .map(|all| all.contains(&theirs));
        if meant.is_none() || exists == Some(true) {
            return None;
        }
        is_certain = exists.is_some();
        format!(
            "issuerRef names cert-manager's own {}, which {} exist",
            if is_cluster_wide {
                "ClusterIssuer"
            } else {
                "Issuer"
            },
            if is_certain { "does not" } else { "may not" }
        )
    } else if matches!(folded_kind.trim(), "kmsissuer" | "kmsclusterissuer")
        || folded_group.contains("skyscanner")
        || (has_cert_managers_kind && meant.is_some() && folded_group.starts_with("cert-manager."))
    {
        match &**group {
            "" => "issuerRef has no group, so nothing answers it".to_owned(),
            _ => format!("issuerRef.group {:?} is not ours", abridge(group)),
        }
    } else {
        return None;
    };
    let message = format!("{cause}; {}", fix(meant, &ids[0], issuers));
    Some(Mistake {
        message,
        is_certain,
    })
}

fn fix(meant: Option<&Id>, named: &Id, issuers: &Issuers) -> String {
    if let Some(meant) = meant {
        return format!(
            "use issuerRef: {{group: {GROUP}, kind: {}, name: {}}}",
            meant.kind.name(),
            meant.name
        );
    }
    match issuers.ours.iter().find(|other| other.name == named.name) {
        Some(other) => format!(
            "{other} serves only its own namespace, so make an issuer in this one, or use a KMSClusterIssuer"
        ),
        None => format!(
            "give the group {GROUP}, and the kind and name of an existing KMSIssuer or KMSClusterIssuer"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(
        reference: [&str; 3],
        are_theirs_known: bool,
        awaits_approval: bool,
    ) -> Option<Mistake> {
        let [group, kind, name] = reference.map(str::to_owned);
        let ours = [
            (Kind::Issuer, "shop", "ca"),
            (Kind::Issuer, "shop", "both"),
            (Kind::Issuer, "bank", "vault"),
            (Kind::ClusterIssuer, "", "both"),
            (Kind::ClusterIssuer, "", "company"),
            (Kind::ClusterIssuer, "", "public"),
        ];
        let issuers = Issuers {
            ours: ours
                .map(|(kind, namespace, name)| Id::new(kind, Some(namespace), name))
                .into(),
            cert_managers: are_theirs_known.then(|| [(None, "public".to_owned())].into()),
        };
        mistake(
            &IssuerRef { group, kind, name },
            "shop",
            &issuers,
            awaits_approval,
        )
    }

    #[test]
    fn a_mistake_gets_its_cause_and_the_issuer_that_was_meant() {
        const CA: &str = "kind: KMSIssuer, name: ca}";
        const COMPANY: &str = "kind: KMSClusterIssuer, name: company}";
        for (reference, cause, fix) in [
            ([GROUP, "", "ca"], "has no kind", CA),
            ([GROUP, "", "company"], "has no kind", COMPANY),
            ([GROUP, "kmsissuer", "ca"], "\"kmsissuer\" is unknown", CA),
            (
                [GROUP, "ClusterIssuer", "both"],
                "is unknown",
                "KMSClusterIssuer, name: both}",
            ),
            (
                [GROUP, "Issuer", "both"],
                "is unknown",
                "KMSIssuer, name: both}",
            ),
            (
                [GROUP, "KMSIssuer", "company"],
                "KMSIssuer shop/company was not found",
                COMPANY,
            ),
            (
                [GROUP, "KMSClusterIssuer", "ca"],
                "KMSClusterIssuer ca was not found",
                CA,
            ),
            (
                [GROUP, "KMSIssuer", "vault"],
                "was not found",
                "bank/vault serves only its own",
            ),
            (
                [GROUP, "KMSIssuer", "none"],
                "was not found",
                "an existing KMSIssuer",
            ),
            (["", "KMSIssuer", "ca"], "has no group", CA),
            (
                ["cert-manager.io", "KMSClusterIssuer", "company"],
                "is not ours",
                COMPANY,
            ),
            (
                ["cert-manager.skyscanner.net/v1alpha1", "Vault", "ca"],
                "is not ours",
                CA,
            ),
            (
                ["cert-manager.skyscaner.net", "ClusterIssuer", "company"],
                "is not ours",
                COMPANY,
            ),
            (["", "", "ca"], "own Issuer, which does not exist", CA),
            (
                ["", "ClusterIssuer", "company"],
                "own ClusterIssuer, which does not",
                COMPANY,
            ),
        ] {
            let found = judge(reference, true, true);
            let fits = |found: &Mistake| {
                found.is_certain && found.message.contains(cause) && found.message.contains(fix)
            };
            assert!(found.as_ref().is_some_and(fits), "{reference:?}: {found:?}");
        }
    }

    #[test]
    fn a_reference_that_works_or_is_anothers_is_no_mistake() {
        for reference in [
            [GROUP, "KMSIssuer", "ca"],
            [GROUP, "KMSClusterIssuer", "both"],
            ["", "ClusterIssuer", "public"],
            ["cert-manager.io", "Issuer", "none"],
            ["awspca.cert-manager.io", "AWSPCAIssuer", "ca"],
            ["cert-manager.k8s.cloudflare.com", "OriginIssuer", "ca"],
        ] {
            assert_eq!(judge(reference, true, true), None, "{reference:?}");
        }
        assert_eq!(judge([GROUP, "", "ca"], true, false), None);
    }

    #[test]
    fn it_is_a_guess_where_cert_managers_issuers_cannot_be_listed() {
        let found = judge(["", "ClusterIssuer", "public"], false, true).unwrap();
        assert!(!found.is_certain && found.message.contains("may not exist"));
    }
}
