//! What an issuer's spec and status say of its CRLs.

use std::time::Duration;

use super::{record, spec};
use crate::api::given;
use crate::api::issuer::IssuerSpec;
use crate::api::stored::Issuer;
use crate::authority::problem::Problem;
use crate::pki::key::Fingerprint;
use crate::pki::time::parse_duration;
use crate::signer::{Keyring, Retired};

pub const DEFAULT_LIFETIME: Duration = Duration::from_hours(168);

const SHORTEST_LIFETIME: Duration = Duration::from_secs(10);
/// Daily by default, which leaves six days to outlast an outage.
const REFRESHES_PER_LIFE: u32 = 7;
const SHORTEST_REFRESH: Duration = Duration::from_secs(3);
/// The values of `crl.s3URL` that the status remembers. Each costs a client, and calls every few seconds.
pub const MOST_BUCKETS: usize = 4;

/// Whether it has `crl`, or had it when it signed a certificate that may still be valid.
pub fn has_crls(issuer: &Issuer) -> bool {
    issuer.spec.crl.is_some() || issuer.status.crl.is_some()
}

pub fn lifetime(issuer: &Issuer) -> Result<Duration, Problem> {
    let of_spec = issuer.spec.crl.as_ref().map(|crl| &crl.lifetime);
    let recorded = issuer.status.crl.as_ref().map(|crl| &crl.lifetime);
    let Some(text) = of_spec.or(recorded).and_then(given) else {
        return Ok(DEFAULT_LIFETIME);
    };
    match parse_duration(text) {
        Ok(lifetime) if lifetime >= SHORTEST_LIFETIME => Ok(lifetime),
        Ok(_) => Err(Problem::invalid("crl.lifetime must be at least 10s")),
        Err(error) => Err(Problem::in_field("crl.lifetime", error)),
    }
}

pub fn refresh_period(lifetime: Duration) -> Duration {
    (lifetime / REFRESHES_PER_LIFE).max(SHORTEST_REFRESH)
}

pub fn config_map_name(spec: &IssuerSpec) -> Option<&str> {
    given(&spec.crl.as_ref()?.config_map_name)
}

/// Every ConfigMap that may hold its `ca.crl`: the spec's, then those that the spec named before.
pub fn config_map_names(issuer: &Issuer) -> impl Iterator<Item = &str> {
    let named = config_map_name(&issuer.spec);
    let recorded = issuer.status.crl.iter();
    let recorded = recorded.flat_map(|crl| &crl.config_map_names);
    let former = (recorded.map(String::as_str)).filter(move |name| Some(*name) != named);
    named.into_iter().chain(former)
}

/// Retired CAs whose certificates may still be trusted.
pub fn retired<'a>(issuer: &Issuer, keyring: &'a Keyring) -> Vec<&'a Retired> {
    if !has_crls(issuer) || keyring.retired.is_empty() {
        return Vec::new();
    }
    let bundle = record::certificates(&issuer.status.trust_bundle);
    let distrusted: Vec<_> = spec::distrusted_keys(&issuer.spec).collect();
    let is_needed = |retired: &&Retired| {
        let ca = &retired.certificate;
        // Java and rustls take a CRL from a root that lacks cRLSign.
        let is_asked = if ca.issuer == ca.subject {
            bundle.iter().any(|root| root.is_same_ca(ca))
        } else {
            ca.may_sign_crls()
        };
        retired.signed && is_asked && !distrusted.contains(&ca.key.fingerprint())
    };
    keyring.retired.iter().filter(is_needed).collect()
}

/// The ARN and fingerprint of each retired key that still signs a CRL.
pub fn retired_keys(issuer: &Issuer) -> Vec<(String, Fingerprint)> {
    if !has_crls(issuer) {
        return Vec::new();
    }
    let keyring = Keyring::read(&issuer.status);
    let key = |ca: &Retired| Some((ca.key_arn.clone()?, ca.certificate.key.fingerprint()));
    retired(issuer, &keyring)
        .into_iter()
        .filter_map(key)
        .collect()
}
