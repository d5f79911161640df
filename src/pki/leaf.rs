//! Builds the certificate that an allowed request asked for.

use std::time::Duration;

use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAltName};

use super::adjustment::Adjustment;
use super::asn1::{self, Extension};
use super::ca::CaLimits;
use super::chain::Breached;
use super::constraints::BadConstraints;
use super::csr::VerifiedCsr;
use super::policy::{Allowed, Terms};
use super::syntax::{self, BadName};
use super::time::{Time, Validity};
use super::unsigned::{Contents, EncodeError, Entropy, Issuer, Unsigned};

/// A certificate cut shorter would be due on arrival, and cert-manager would ask again at once.
const SHORTEST_CUT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LeafError {
    #[error("the CA's chain runs out at {0}; waiting for it to be renewed")]
    ChainEnding(Time),
    #[error("the duration is under one second; ask for a longer one, such as 2160h")]
    NoDuration,
    #[error("verifiers would reject this certificate: {0}")]
    Breached(#[from] Breached),
    #[error("verifiers could not use this certificate: {0}")]
    BadName(#[from] BadName),
    #[error("the requested name constraints are not usable: {0}")]
    BadConstraint(#[from] BadConstraints),
    #[error(transparent)]
    Encode(#[from] EncodeError),
}

/// A request's certificate, ready to be signed.
#[derive(Debug)]
pub struct Leaf {
    pub unsigned: Unsigned,
    pub adjustments: Vec<Adjustment>,
}

impl Leaf {
    pub fn build(
        allowed: Allowed,
        issuer: Issuer<'_>,
        now: Time,
        entropy: &Entropy,
    ) -> Result<Self, LeafError> {
        let (csr, terms, limits_above) = allowed.into_parts();
        let chain = issuer.chain;
        syntax::check_names(&csr.subject, &csr.alt_names)?;
        chain.permit_leaf(&csr.subject, &csr.alt_names)?;
        chain.permit_purposes(terms.usages.purposes())?;
        chain.policies()?;
        let mut limits = CaLimits::default();
        if terms.is_ca {
            chain.permit_ca(&csr.subject, &csr.alt_names)?;
            if let Some(constraints) = &csr.name_constraints {
                constraints.check_form()?;
            }
            limits = CaLimits::asked_by(&csr).under(&limits_above, chain)?;
        }

        let (asked, chain_end) = (now.plus(terms.duration), chain.not_after());
        if asked == now {
            return Err(LeafError::NoDuration);
        }
        let mut adjustments = Vec::new();
        let validity = if asked <= chain_end {
            chain.backdated(now, asked, issuer.backdate)
        } else if now.until(chain_end) >= SHORTEST_CUT {
            adjustments.push(Adjustment::LifetimeCut { to: chain_end });
            // Backdated, it would arrive already due once `renewBefore` of the chain is left.
            Validity {
                not_before: now,
                not_after: chain_end,
            }
        } else {
            return Err(LeafError::ChainEnding(chain_end));
        };
        adjustments.extend(Adjustment::all_for(&csr, &terms));
        let caveats = chain.caveats_for(&csr.alt_names, terms.usages.purposes());
        adjustments.extend(caveats.map(Adjustment::Chain));

        let contents = Contents {
            extensions: extensions(&csr, &terms, &limits).map_err(EncodeError::Der)?,
            validity,
            subject: csr.subject,
            key: csr.key,
        };
        Ok(Self {
            unsigned: contents.issued_by(issuer, entropy)?,
            adjustments,
        })
    }
}

/// `limits` are empty unless the certificate is a CA.
fn extensions(csr: &VerifiedCsr, terms: &Terms, limits: &CaLimits) -> der::Result<Vec<Extension>> {
    let mut all = Vec::new();
    let key_usages = terms.usages.key_usages(csr.key_kind, terms.is_ca);
    if !key_usages.is_empty() {
        all.push(Extension::new(&KeyUsage(key_usages), true)?);
    }
    if !terms.usages.purposes().is_empty() {
        let purposes = ExtendedKeyUsage(terms.usages.purposes().to_vec());
        let is_critical = terms.usages.needs_critical_purposes();
        all.push(Extension::new(&purposes, is_critical)?);
    }
    let basic = BasicConstraints {
        ca: terms.is_ca,
        path_len_constraint: limits.path_len,
    };
    all.push(Extension::new(&basic, true)?);
    all.push(Extension::subject_key_identifier(csr.key.identifier())?);
    let alt_names = asn1::find::<SubjectAltName>(&csr.extensions);
    if let Some(alt_names) = alt_names.filter(|_| !csr.alt_names.is_empty()) {
        all.push(Extension {
            critical: csr.subject.is_empty(),
            ..alt_names.clone()
        });
    }
    if let Some(constraints) = &limits.name_constraints {
        all.push(constraints.to_extension());
    }
    Ok(all)
}

#[cfg(test)]
mod tests;
