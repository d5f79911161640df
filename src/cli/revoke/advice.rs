//! What a revocation leaves for the user to do.

use std::collections::BTreeSet;

use super::found::FoundCertificate;
use super::manifest::Manifest;
use crate::api::certificate::CertificateObject;
use crate::authority::ledger::{is_compromise, is_withdrawal};
use crate::authority::revocation::check::code;
use crate::cli::certificates::find::Found;
use crate::cli::flags::Flags;
use crate::cli::published::Revoked;
use crate::pki::crl::CrlReason;
use crate::pki::serial::Serial;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{api, call};

const MOST_NAMED: usize = 10;

/// The namespace and name of the Certificate that it was issued for.
fn owner(found: &Found) -> Option<(&str, &str)> {
    found.namespace.as_deref().zip(found.certificate.as_deref())
}

/// `covered` are the serials that this run revokes.
pub async fn warnings(
    client: &kube::Client,
    to_revoke: &FoundCertificate,
    manifest: &Manifest,
    covered: &BTreeSet<Serial>,
    flags: &Flags,
) -> Vec<String> {
    let (visible, mut warnings) = (&to_revoke.visible, Vec::new());
    if let Err(why) = &visible.certificates {
        return vec![format!(
            "nothing else was looked for that has this key, since {why}"
        )];
    }
    let held = to_revoke.copies().next().map(|(_, traced)| &traced.leaf);
    let Some(certificate) = to_revoke.certificate.as_ref().or(held) else {
        return vec![format!(
            "this cluster holds no certificate with the serial {}, so its key is not known and may be certified again",
            to_revoke.serial
        )];
    };
    let reason = code(manifest.reason);
    let is_leaked = is_compromise(reason) && (held.is_some() || manifest.certificate.is_some());
    let is_whole_ca = manifest.certificate.as_ref().is_some_and(|one| one.is_ca);

    let with_key = visible
        .readable()
        .filter(|(found, traced)| traced.leaf.key == certificate.key && !found.is_superseded);
    let owners: BTreeSet<_> = with_key.filter_map(|(found, _)| owner(found)).collect();
    for (namespace, name) in owners.into_iter().take(MOST_NAMED) {
        if keeps_its_key(client, namespace, name).await {
            let outcome = match is_leaked {
                true => "ask for the leaked key again, and be refused",
                false => "reuse this key",
            };
            warnings.push(format!(
                "the Certificate {namespace}/{name} has privateKey.rotationPolicy: Never, so it would {outcome}; set that to Always"
            ));
        }
    }
    let current = to_revoke.copies().filter(|(found, _)| !found.is_superseded);
    for (namespace, name) in current.filter_map(|(found, _)| owner(found)).take(1) {
        let keeps_key = keeps_its_key(client, namespace, name).await;
        warnings.extend(not_replaced(namespace, name, reason, keeps_key));
    }

    let owners: BTreeSet<_> = to_revoke
        .copies()
        .filter_map(|(found, _)| owner(found))
        .collect();
    // A renewed intermediate lives on in the chains that were issued before.
    let links = visible.readable().flat_map(|(_, traced)| &traced.above);
    let earlier = links.filter(|ca| ca.key == certificate.key && *ca != certificate);
    let earlier = earlier.filter(|ca| !is_whole_ca && !ca.is_root() && !ca.has_expired(now()));
    warnings.extend(still_valid(
        &earlier.filter_map(Serial::of).collect(),
        covered,
    ));

    let mut related: Vec<_> = visible.readable().collect();
    related.retain(|(found, traced)| {
        let is_earlier =
            found.is_superseded && owner(found).is_some_and(|owner| owners.contains(&owner));
        let has_the_key = traced.leaf.key == certificate.key;
        (if has_the_key {
            !is_whole_ca
        } else {
            is_earlier
        }) && traced.leaf != *certificate
            && !traced.leaf.has_expired(now())
    });
    if !related.is_empty() {
        let (scope, home) = (
            visible.scope.as_deref(),
            flags.cluster_resource_namespace.as_deref(),
        );
        let revoked = Revoked::read(client, scope, home, &visible.issuers).await;
        related.retain(|(found, traced)| revoked.cause(traced, &found.issuer).is_none());
        let serials: BTreeSet<_> = related
            .iter()
            .filter_map(|(_, traced)| Serial::of(&traced.leaf))
            .collect();
        warnings.extend(still_valid(&serials, covered));
    }
    warnings
}

/// Why the printed object may not apply in every cluster that has the CA.
pub fn for_git(manifest: &Manifest, home: Option<&str>) -> Option<String> {
    let namespace = &manifest.namespace;
    let fix = home.unwrap_or("the cluster resource namespace");
    (manifest.issuer.namespace.is_none() && home != Some(namespace)).then(|| {
        format!(
            "this applies only in clusters that have the namespace {namespace}; for all clusters, change its namespace to {fix}"
        )
    })
}

async fn keeps_its_key(client: &kube::Client, namespace: &str, name: &str) -> bool {
    let found = call(api::<CertificateObject>(client, &(), Some(namespace)).get(name)).await;
    found.is_ok_and(|found| found.spec.private_key.is_kept())
}

fn not_replaced(namespace: &str, name: &str, reason: CrlReason, keeps_key: bool) -> Option<String> {
    if is_withdrawal(reason) {
        return Some(format!(
            "after this reason the Certificate {namespace}/{name} is not issued again, but cert-manager still renews it \
             when it is due; delete the Certificate, or have the policy refuse it"
        ));
    }
    keeps_key.then(|| {
        format!(
            "the Certificate {namespace}/{name} keeps the revoked certificate until its key may change, \
             or until you run: cmctl renew -n {namespace} {name}"
        )
    })
}

fn still_valid(serials: &BTreeSet<Serial>, covered: &BTreeSet<Serial>) -> Option<String> {
    let serials = serials - covered;
    let mut named: Vec<_> = serials
        .iter()
        .take(MOST_NAMED)
        .map(Serial::to_string)
        .collect();
    named.extend(
        (serials.len() > MOST_NAMED).then(|| format!("{} more", serials.len() - MOST_NAMED)),
    );
    (!named.is_empty()).then(|| {
        format!(
            "other certificates of the same key or Certificate stay valid; revoke each with --serial: {}",
            named.join(", ")
        )
    })
}
