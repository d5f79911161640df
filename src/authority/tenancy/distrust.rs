//! What the entries of `trustBundle.distrustedKeys` refer to.

use super::lineage;
use crate::api::id::Kind;
use crate::api::issuer_status::IssuerStatus;
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::{record, spec};
use crate::authority::directory::Directory;
use crate::authority::key_name;
use crate::pki::key::Fingerprint;

/// The keys of all its CAs, of their chains and of its bundle, and the one that `keyId` names.
fn keys_in(status: &IssuerStatus) -> impl Iterator<Item = Fingerprint> {
    let live = record::live(status).flat_map(|ca| [&ca.certificate, &ca.chain]);
    let retired = status
        .retired
        .iter()
        .flat_map(|ca| [&ca.certificate, &ca.root]);
    let fields = live.chain(retired).chain([&status.trust_bundle]);
    let keys = fields
        .flat_map(record::certificates)
        .map(|ca| ca.key.fingerprint());
    keys.chain(key_name::fingerprint(&status.public_key_sha256))
}

/// Its entries that match no CA of its own, above it or below it. `next` is the status that it is about to store.
pub fn unmatched(
    issuer: &Issuer,
    next: &IssuerStatus,
    directory: &dyn Directory,
) -> Vec<Fingerprint> {
    let mut left: Vec<_> = spec::distrusted_keys(&issuer.spec).collect();
    if left.is_empty() {
        return left;
    }
    let mut family = lineage::all_ancestors(issuer, directory);
    family.extend(directory.dependents(&issuer.id));
    let statuses = family.iter().map(|other| &other.status);
    let statuses = [&issuer.status, next].into_iter().chain(statuses);
    let added = spec::additional_roots(&issuer.spec).unwrap_or_default();
    let added = added.iter().map(|root| root.key.fingerprint());
    for known in added.chain(statuses.flat_map(keys_in)) {
        left.retain(|entry| *entry != known);
        if left.is_empty() {
            break;
        }
    }
    left
}

/// An issuer that distrusts this KMSKey's key. Any tenant can list any key, so a KMSIssuer counts only if it had it.
pub fn distruster<'a>(key: &Key, issuers: &'a [Issuer]) -> Option<&'a Issuer> {
    let stored = key_name::fingerprint(&key.status.public_key_sha256);
    issuers.iter().find(|issuer| {
        let lists = |key| spec::distrusted_keys(&issuer.spec).any(|listed| listed == key);
        let live = record::live(&issuer.status).map(|ca| (&ca.key_arn, &ca.key_sha256));
        let retired = issuer.status.retired.iter();
        let mut cas = live.chain(retired.map(|ca| (&ca.key_arn, &ca.key_sha256)));
        let had_it = cas.any(|(arn, fingerprint)| {
            // KMS gives out no public key while the key is disabled, so a restored KMSKey has only its ARN.
            let has_its_arn = arn.is_some() && *arn == key.status.key_arn;
            key_name::fingerprint(fingerprint)
                .is_some_and(|own| (has_its_arn || Some(own) == stored) && lists(own))
        });
        had_it || (issuer.id.kind == Kind::ClusterIssuer && stored.is_some_and(lists))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::authority::testing::{issuer, stored};

    #[test]
    fn a_kms_key_is_distrusted_by_a_cluster_issuer_or_by_one_that_had_it() {
        let [stolen, old, foreign] = ["ab", "cd", "ef"].map(|byte| byte.repeat(32));
        let spec = json!({"keyId": "alias/new", "commonName": "CA", "trustBundle": {"distrustedKeys": [stolen.to_uppercase(), foreign]}});
        let status = json!({"retired": [{"keyArn": "arn:stolen", "keySHA256": stolen}, {"keyArn": "arn:old", "keySHA256": old}]});
        for (path, of_key, expected) in [
            ("team/ca", json!({"publicKeySHA256": stolen}), true),
            ("team/ca", json!({"keyArn": "arn:stolen"}), true),
            ("team/ca", json!({"publicKeySHA256": foreign}), false),
            ("root", json!({"publicKeySHA256": foreign}), true),
            ("root", json!({"publicKeySHA256": old}), false),
            ("root", json!({"keyArn": "arn:old"}), false),
            ("root", json!({}), false),
        ] {
            let key: Key = stored(
                "KMSKey",
                "key",
                json!({"aliasName": "alias/a"}),
                of_key.clone(),
            );
            let issuers = [issuer(path, spec.clone(), status.clone())];
            assert_eq!(
                distruster(&key, &issuers).is_some(),
                expected,
                "{path} {of_key}"
            );
        }
    }
}
