//! Which issuers use which keys, given that one key has many names and KMS may not have said which.

use crate::api::given;
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::{crls, record};
use crate::authority::key_name::{KeyLookupState, KeyName, fingerprint, resolved_key};
use crate::kms;

/// The ids and aliases in its spec, and of its keys that sign certificates or CRLs, or are about to.
fn key_ids(issuer: &Issuer) -> impl Iterator<Item = String> {
    let arns = record::live(&issuer.status).filter_map(|ca| ca.key_arn.as_deref());
    let named = arns.chain(given(&issuer.spec.key_id)).map(str::to_owned);
    named.chain(crls::retired_keys(issuer).into_iter().map(|(arn, _)| arn))
}

pub fn names_of_issuer(issuer: &Issuer) -> Vec<KeyName> {
    let certificates =
        record::live(&issuer.status).flat_map(|ca| record::certificates(&ca.certificate));
    let keys = certificates.map(|certificate| certificate.key.fingerprint());
    let keys = keys.chain(fingerprint(&issuer.status.public_key_sha256));
    let keys = keys.chain(crls::retired_keys(issuer).into_iter().map(|(_, key)| key));
    keys.map(KeyName::PublicKey)
        .chain(key_ids(issuer).map(|id| KeyName::of(&id)))
        .collect()
}

pub fn names_of_key(key: &Key) -> Vec<KeyName> {
    let status = &key.status;
    let ids = std::iter::once(&key.spec.alias_name)
        .chain(&status.key_id)
        .chain(&status.aliases);
    let public = fingerprint(&status.public_key_sha256).map(KeyName::PublicKey);
    ids.map(|id| KeyName::of(id)).chain(public).collect()
}

/// How the controller's own identity names what `key_id` means to `role_arn`, whose account may be another.
pub fn in_account_of(role_arn: Option<&str>, region: Option<&str>, key_id: &str) -> String {
    let role: Vec<_> = role_arn.unwrap_or_default().split(':').collect();
    match (role.get(1), region, role.get(4)) {
        (Some(partition), Some(region), Some(account)) if !key_id.starts_with("arn:") => {
            let kind = if kms::is_alias(key_id) { "" } else { "key/" };
            format!("arn:{partition}:kms:{region}:{account}:{kind}{key_id}")
        }
        _ => key_id.to_owned(),
    }
}

/// Whether `issuer` has the key's id, as its signing key, its staged one, a retired one with a CRL, or in its spec.
pub fn has_id(issuer: &Issuer, key: &Key) -> bool {
    key_ids(issuer).any(|id| Some(kms::short_name(&id)) == key.status.key_id.as_deref())
}

/// Whether `issuer` signs with the key, is about to, or names it and may not have looked yet.
pub fn uses(issuer: &Issuer, key: &Key) -> bool {
    let named = given(&issuer.spec.key_id).map(kms::short_name);
    let ours = fingerprint(&key.status.public_key_sha256);
    let mut aliases = key.status.aliases.iter().chain([&key.spec.alias_name]);
    let is_named = match resolved_key(issuer).zip(ours) {
        Some((theirs, ours)) => theirs == ours,
        None => aliases.any(|alias| named == Some(alias.as_str())),
    };
    has_id(issuer, key) || is_named
}

/// Whether `issuer` names an alias that KMS has not resolved for it yet.
pub fn is_unresolved(issuer: &Issuer, lookup_state: KeyLookupState) -> bool {
    let ca = &issuer.status.current;
    let is_unanswered = match lookup_state {
        KeyLookupState::NotYet | KeyLookupState::Outage => true,
        // Only for a CA of the Go issuer's, which records no key.
        KeyLookupState::NoCredentials => ca.certificate.is_some() && ca.key_arn.is_none(),
        KeyLookupState::Answered => false,
    };
    is_unanswered
        && given(&issuer.spec.key_id).is_some_and(kms::is_alias)
        && resolved_key(issuer).is_none()
}

/// Whether the alias of an unresolved issuer could turn out to name this key.
pub fn may_turn_out_to_use(issuer: &Issuer, key_arn: &str, default_region: Option<&str>) -> bool {
    let of_alias = given(&issuer.spec.key_id).and_then(kms::region_of);
    let region = of_alias.or(given(&issuer.spec.region)).or(default_region);
    region.is_none_or(|region| kms::may_be_in(key_arn, region))
}

#[cfg(test)]
mod tests;
