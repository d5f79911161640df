//! What someone asks a root to certify: a CA's name and key, and the limits that it sets itself.

use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsage};

use super::asn1::{self, BasicConstraints};
use super::ca::CaLimits;
use super::certificate::Certificate;
use super::constraints::BadConstraints;
use super::csr::VerifiedCsr;
use super::key::{KeyError, PublicKey};
use super::name::{DistinguishedName, is_host_shaped};
use super::syntax::{self, BadName};

/// Why it cannot be a CA, as the rest of a sentence about the file that it came in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotForCa {
    #[error(
        "is a CSR for a leaf, and a root signs only CAs; have a cluster's issuer sign it, or if \
         it is for a CA, make it again with basicConstraints CA:TRUE"
    )]
    LeafRequest,
    #[error(
        "is not a CA certificate, and a root signs only CAs; give the CA's own certificate, or a \
         CSR for it"
    )]
    LeafCertificate,
    #[error("is a certificate whose signature does not verify, so it is damaged; get it again")]
    Damaged,
    #[error("has no subject, which a CA needs; give it a common name")]
    Nameless,
    #[error("has a subject that verifiers could not use: {0}")]
    Name(#[from] BadName),
    #[error("has {0}")]
    Key(#[from] KeyError),
    #[error("has name constraints that are not usable: {0}")]
    Constraints(#[from] BadConstraints),
}

#[derive(Clone, Debug)]
pub struct CaRequest {
    pub subject: DistinguishedName,
    pub key: PublicKey,
    limits: CaLimits,
}

impl CaRequest {
    pub fn from_csr(csr: &VerifiedCsr) -> Result<Self, NotForCa> {
        if is_for_leaf(csr) {
            return Err(NotForCa::LeafRequest);
        }
        Self::new(&csr.subject, &csr.key, CaLimits::asked_by(csr))
    }

    /// `beside` is what came with it, which may have its issuer.
    pub fn from_certificate(
        certificate: &Certificate,
        beside: &[Certificate],
    ) -> Result<Self, NotForCa> {
        if is_damaged(certificate, beside) {
            return Err(NotForCa::Damaged);
        }
        if !certificate.can_issue() {
            return Err(NotForCa::LeafCertificate);
        }
        let limits = CaLimits {
            path_len: certificate.path_len,
            name_constraints: certificate.name_constraints.clone(),
        };
        Self::new(&certificate.subject, &certificate.key, limits)
    }

    fn new(
        subject: &DistinguishedName,
        key: &PublicKey,
        limits: CaLimits,
    ) -> Result<Self, NotForCa> {
        if subject.is_empty() {
            return Err(NotForCa::Nameless);
        }
        syntax::check_distinguished(subject)?;
        key.kind()?;
        if let Some(constraints) = &limits.name_constraints {
            constraints.check_form()?;
        }
        Ok(Self {
            subject: subject.clone(),
            key: key.clone(),
            limits,
        })
    }

    /// What both `given` and its own limits allow.
    pub fn limits_within(&self, given: &CaLimits) -> Result<CaLimits, BadConstraints> {
        let name_constraints = match (&self.limits.name_constraints, &given.name_constraints) {
            (Some(own), Some(given)) => Some(own.within(given)?),
            (own, given) => own.clone().or_else(|| given.clone()),
        };
        Ok(CaLimits {
            path_len: self.limits.path_len.into_iter().chain(given.path_len).min(),
            name_constraints,
        })
    }

    /// Whether OpenSSL would take it for `ca` by its name.
    pub fn is_named_like(&self, ca: &Certificate) -> bool {
        self.subject.folds_like(&ca.subject)
    }
}

/// Whether an issuer of it is at hand, and none has signed it. A root is its own.
fn is_damaged(certificate: &Certificate, beside: &[Certificate]) -> bool {
    let is_named = |ca: &&Certificate| certificate.names_as_issuer(ca) && ca.key.kind().is_ok();
    let at_hand = beside.iter().chain([certificate]);
    let mut named = at_hand.filter(is_named).peekable();
    certificate.check_algorithm().is_ok()
        && named.peek().is_some()
        && !named.any(|ca| certificate.is_signed_by(&ca.key))
}

/// Vault's request for an intermediate has no basic constraints, so their absence alone does not tell.
fn is_for_leaf(csr: &VerifiedCsr) -> bool {
    let basic = asn1::decode::<BasicConstraints>(&csr.extensions);
    let usage = asn1::decode::<KeyUsage>(&csr.extensions);
    match (basic, usage) {
        (Ok(Some(basic)), _) => !basic.ca,
        (Ok(None), Ok(Some(usage))) => !usage.key_cert_sign(),
        (Ok(None), Ok(None)) => {
            let is_host = |name: String| is_host_shaped(&name) && name.contains('.');
            !csr.alt_names.is_empty()
                || asn1::find::<ExtendedKeyUsage>(&csr.extensions).is_some()
                || csr.subject.common_names().any(is_host)
        }
        (Err(_), _) | (_, Err(_)) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::ca::CaProfile;
    use crate::pki::constraints::{NameConstraints, Subtrees};
    use crate::pki::testing::{TestKey, csr, during, named, strings};

    #[test]
    fn a_request_with_no_basic_constraints_is_judged_by_its_names() {
        for (names, is_for_ca) in [
            (&["CN:Example Issuing CA"][..], true),
            (&["CN:web.example.com"], false),
            (&["CN:web", "DNS:web"], false),
        ] {
            let request = CaRequest::from_csr(&csr(names));
            assert_eq!(request.is_ok(), is_for_ca, "{names:?}");
        }
    }

    #[test]
    fn its_own_limits_only_narrow_those_given() {
        let limits = |(path_len, domains): (Option<u8>, &[&str])| {
            let permitted = Subtrees {
                dns_domains: &strings(domains),
                ..Subtrees::default()
            };
            let constraints = NameConstraints::new(true, &permitted, &Subtrees::default());
            CaLimits {
                path_len,
                name_constraints: constraints.unwrap(),
            }
        };
        type Row = (Option<u8>, &'static [&'static str]);
        let rows: [(Row, Row, Option<Row>); 4] = [
            (
                (None, &[]),
                (Some(0), &["test"]),
                Some((Some(0), &["test"])),
            ),
            (
                (Some(0), &["test"]),
                (Some(2), &[]),
                Some((Some(0), &["test"])),
            ),
            (
                (Some(3), &["test"]),
                (Some(1), &["a.test"]),
                Some((Some(1), &["a.test"])),
            ),
            ((None, &["b.test"]), (Some(0), &["a.test"]), None),
        ];
        for (own, given, expected) in rows {
            let asked = limits(own);
            let profile = CaProfile::new(named("ca"), asked.path_len, asked.name_constraints);
            let chain = TestKey::p256().root(&profile, during("2030-01-01", "2031-01-01"));
            let request = CaRequest::from_certificate(chain.certificate(), &[]).unwrap();
            let found = request.limits_within(&limits(given)).ok();
            assert_eq!(found, expected.map(limits), "{own:?} within {given:?}");
        }
    }
}
