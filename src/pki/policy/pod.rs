//! What a pod's certificate says. The pod brings only a key: we choose its names, usages and life.

use std::sync::Arc;
use std::time::Duration;

use der::Decode;
use der::asn1::Ia5String;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

use super::{Policy, Terms};
use crate::pki::asn1::{CsrInfo, Extension, Signed};
use crate::pki::chain::Chain;
use crate::pki::csr::VerifiedCsr;
use crate::pki::key::{KeyError, KeyKind, PublicKey};
use crate::pki::name::{AltName, DistinguishedName, Field, abridge};
use crate::pki::pattern::{NAMESPACE, SERVICE_ACCOUNT};
use crate::pki::time::{Time, Validity};
use crate::pki::usage::Usages;

const DEFAULT_TRUST_DOMAIN: &str = "cluster.local";
/// The longest common name that RFC 5280 allows.
const LONGEST_COMMON_NAME: usize = 64;
/// The API server takes no shorter certificate.
pub const SHORTEST_LIFE: Duration = Duration::from_hours(1);
/// The API server refuses a certificate that starts five minutes from its own clock, so the
/// backdate and the time of writing leave a minute for skew.
const LONGEST_BACKDATE: Duration = Duration::from_mins(2);
pub const LATEST_WRITE: Duration = Duration::from_mins(4);

#[derive(Debug, thiserror::Error)]
pub enum PodError {
    #[error("the request's key or names are malformed ({0})")]
    Malformed(#[from] der::Error),
    #[error("the request has {0}")]
    Key(#[from] KeyError),
    #[error(
        "the service account {0:?} has a dot, so it cannot be one label of \
         podCertificates.dnsNames or commonName; use an account with no dot, or an issuer with other names"
    )]
    DottedAccount(String),
    #[error(
        "the common name {0:?} has over {LONGEST_COMMON_NAME} characters; \
         shorten podCertificates.commonName, or use an account with a shorter name"
    )]
    LongCommonName(String),
    #[error(
        "the CA's chain runs out in under an hour, which is too short for a pod; waiting for it to be renewed"
    )]
    ChainEnding,
}

/// A pod's public key. The API server has checked that the kubelet holds it.
#[derive(Debug, PartialEq, Eq)]
pub struct PodKey {
    key: PublicKey,
    kind: KeyKind,
}

impl PodKey {
    /// From `pkixPublicKey`.
    pub fn from_spki(der: &[u8]) -> Result<Self, PodError> {
        Self::new(PublicKey::from_der(der)?)
    }

    /// From `stubPKCS10Request`. Nobody has checked the rest of it, so only the key is taken.
    pub fn from_stub(der: &[u8]) -> Result<Self, PodError> {
        let info: CsrInfo = Signed::from_der(der)?.body.decode_as()?;
        Self::new(PublicKey::new(info.public_key)?)
    }

    fn new(key: PublicKey) -> Result<Self, PodError> {
        let kind = key.kind()?;
        Ok(Self { key, kind })
    }

    /// About what it takes of the heap.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.kind.public_key_bytes()
    }
}

/// An issuer's `podCertificates`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodProfile {
    trust_domain: String,
    dns_names: Vec<String>,
    common_name: Option<String>,
}

/// Puts the pod's namespace and account in place of the labels that stand for them.
fn fill_in(template: &str, terms: &Terms) -> Result<String, PodError> {
    let namespace = terms.namespace.as_deref().unwrap_or_default();
    let account = terms.service_account.as_deref().unwrap_or_default();
    // An account "db.other" would otherwise be given the names of another namespace.
    if template.contains(SERVICE_ACCOUNT) && account.contains('.') {
        return Err(PodError::DottedAccount(abridge(account)));
    }
    let labels = template.strip_suffix('.').unwrap_or(template).split('.');
    let labels = labels.map(|label| match label {
        NAMESPACE => namespace,
        SERVICE_ACCOUNT => account,
        text => text,
    });
    Ok(labels.collect::<Vec<_>>().join("."))
}

impl PodProfile {
    pub fn new(trust_domain: Option<&str>, dns_names: &[String]) -> Self {
        Self {
            trust_domain: trust_domain.unwrap_or(DEFAULT_TRUST_DOMAIN).to_owned(),
            dns_names: dns_names.to_vec(),
            common_name: None,
        }
    }

    pub fn with_common_name(self, template: Option<&str>) -> Self {
        Self {
            common_name: template.map(str::to_owned),
            ..self
        }
    }

    pub fn common_name(&self, terms: &Terms) -> Result<Option<String>, PodError> {
        let name = self.common_name.as_deref().map(|one| fill_in(one, terms));
        match name.transpose()? {
            Some(name) if name.len() > LONGEST_COMMON_NAME => Err(PodError::LongCommonName(name)),
            name => Ok(name),
        }
    }

    /// The SPIFFE ID, then the DNS names.
    pub fn alt_names(&self, terms: &Terms) -> Result<Vec<AltName>, PodError> {
        let namespace = terms.namespace.as_deref().unwrap_or_default();
        let account = terms.service_account.as_deref().unwrap_or_default();
        let domain = &self.trust_domain;
        let id = format!("spiffe://{domain}/ns/{namespace}/sa/{account}");
        let mut names = vec![AltName::Uri(id)];
        for template in &self.dns_names {
            let host = AltName::Dns(fill_in(template, terms)?.to_ascii_lowercase());
            if !names.contains(&host) {
                names.push(host);
            }
        }
        Ok(names)
    }

    /// The CSR that the pod would have sent, for policies to check like any other.
    pub fn csr(&self, key: &PodKey, terms: &Terms) -> Result<VerifiedCsr, PodError> {
        let alt_names = self.alt_names(terms)?;
        let mut encoded = Vec::new();
        for name in &alt_names {
            if let AltName::Uri(uri) = name {
                encoded.push(GeneralName::UniformResourceIdentifier(Ia5String::new(uri)?));
            } else if let AltName::Dns(host) = name {
                encoded.push(GeneralName::DnsName(Ia5String::new(host)?));
            }
        }
        let common_name = self.common_name(terms)?;
        let subject = Vec::from_iter(common_name.as_deref().map(|one| (Field::CommonName, one)));
        let extension = Extension::new(&SubjectAltName(encoded), subject.is_empty())?;
        Ok(VerifiedCsr {
            subject: DistinguishedName::build(&subject)?,
            key: key.key.clone(),
            key_kind: key.kind,
            alt_names,
            extensions: vec![extension],
            name_constraints: None,
            path_len: None,
        })
    }

    pub fn usages(&self, policies: &[Arc<Policy>]) -> Usages {
        let mut purposes = vec!["client auth"];
        purposes.extend((!self.dns_names.is_empty()).then_some("server auth"));
        // SPIFFE asks for this one. TLS works without, so a list of usages that lacks it refuses no pod.
        let signs = (policies.iter()).all(|policy| policy.allows_usage("digital signature"));
        Usages::for_tls(signs, &purposes)
    }
}

/// How long a certificate may live, given the most that its request takes. Unlike with other
/// requests, Kubernetes counts the backdate as part of that.
pub fn validity(
    longest: Duration,
    policies: &[Arc<Policy>],
    chain: &Chain,
    backdate: Duration,
    now: Time,
) -> Result<Validity, PodError> {
    if now.until(chain.not_after()) < SHORTEST_LIFE {
        return Err(PodError::ChainEnding);
    }
    let limits = policies.iter().filter_map(|policy| policy.max_duration());
    // A policy that allows less than Kubernetes does then refuses it, and says so.
    let life = limits.fold(longest, Duration::min).max(SHORTEST_LIFE);
    let backdated = chain.backdated(now, now.plus(life), backdate.min(LONGEST_BACKDATE));
    Ok(Validity {
        not_before: backdated.not_before,
        not_after: backdated.not_before.plus(life),
    })
}

/// When the kubelet is to renew: after two thirds of the life, as cert-manager does.
pub fn refresh_time(validity: Validity) -> Time {
    let life = validity.not_before.until(validity.not_after);
    validity.not_after.minus(life / 3)
}

#[cfg(test)]
mod tests;
