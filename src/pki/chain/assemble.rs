//! Finds a chain among pasted certificates, or the true reason why verifiers would find none.

use super::{Breached, Chain, label};
use crate::pki::asn1;
use crate::pki::certificate::Certificate;
use crate::pki::constraints::BadConstraints;
use crate::pki::key::{AlgorithmError, Fingerprint, KeyError, PublicKey};
use crate::pki::name::abridge;
use crate::pki::syntax::{self, BadName};
use crate::pki::time::Time;

/// Keeps the search for a path quick, whatever was pasted.
const MOST_PASTED: usize = 32;
/// Only certificates with one name and no key identifiers need more than one check each.
const MOST_LINKS_TRIED: usize = 40;

/// Why pasted certificates make no chain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChainError {
    #[error("it holds {0} certificates; keep only this CA's, its intermediates and the root")]
    TooMany(usize),
    #[error(
        "too many of its certificates have the same name; keep only this CA's, its intermediates and the root"
    )]
    TooAlike,
    #[error(
        "it is for another key: no certificate in it has this issuer's public key (SHA-256 {0}); \
         have status.csr signed, and include the result"
    )]
    OtherKey(Fingerprint),
    #[error(
        "it has a missing link: nothing in it signed {subject:?}; add the certificate of its \
         issuer, {issuer:?}, and so on up to the root"
    )]
    MissingLink { subject: String, issuer: String },
    #[error(
        "the authority key identifier of {subject:?} does not fit this certificate of {issuer:?}, \
         so OpenSSL would not link them; paste the certificate of {issuer:?} that it was issued \
         under, or have it signed again under this one"
    )]
    OtherIdentifier { subject: String, issuer: String },
    #[error(
        "{subject:?} writes its issuer's name in another string type, letter case or spacing than \
         this certificate of {issuer:?} does, so Go would not link them; paste the certificate of \
         {issuer:?} that it was issued under, or have it signed again by a tool that copies the \
         name exactly, such as `openssl x509 -req -CA`"
    )]
    OtherSpelling { subject: String, issuer: String },
    #[error("{subject:?} {flaw}")]
    Flawed { subject: String, flaw: Flaw },
    #[error("verifiers would reject it: {0}")]
    Breached(#[from] Breached),
}

/// What is wrong with one certificate, as the rest of a sentence about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("expired at {0}; have it renewed")]
    Expired(Time),
    #[error("is not valid until {0}")]
    NotYetValid(Time),
    #[error(
        "is not a CA certificate; have it issued with CA:TRUE and keyCertSign, in OpenSSL with \
         `-copy_extensions copy` for `x509 -req`, or with both in an `-extfile` for `ca`"
    )]
    NotCa,
    #[error("is signed with {0}")]
    Algorithm(#[from] AlgorithmError),
    #[error("has {0}, and have it issued again")]
    Key(#[from] KeyError),
    #[error("has a critical extension that verifiers do not know ({0}); have it issued without")]
    UnknownCritical(String),
    #[error("has one extension twice, which verifiers refuse; have it issued with each once")]
    RepeatedExtension,
    #[error("has a negative serial number, which Go refuses; have it issued with a positive one")]
    NegativeSerial,
    #[error("must be issued again, since {0}")]
    Name(#[from] BadName),
    #[error("has name constraints that are not usable: {0}")]
    Constraints(#[from] BadConstraints),
}

impl Chain {
    /// Finds the longest-lived valid path from `key` to a root, among certificates in any order.
    pub fn assemble(
        pasted: &[Certificate],
        key: &PublicKey,
        now: Time,
    ) -> Result<Self, ChainError> {
        if pasted.len() > MOST_PASTED {
            return Err(ChainError::TooMany(pasted.len()));
        }
        let mut pool: Vec<_> = pasted.iter().collect();
        pool.sort_by_key(|certificate| std::cmp::Reverse(certificate.validity.not_after));
        let ours: Vec<_> = pool
            .extract_if(.., |certificate| certificate.key == *key)
            .collect();
        let mut search = Search {
            pool,
            now,
            links_tried: 0,
            first_error: None,
        };
        let found = ours.into_iter().find_map(|certificate| {
            let chain = search.chain_of(certificate)?;
            if let Err(breach) = chain.policies() {
                search.first_error = Some(breach.into());
                return None;
            }
            Some(chain)
        });
        let other_key = ChainError::OtherKey(key.fingerprint());
        found.ok_or(search.first_error.unwrap_or(other_key))
    }
}

/// A depth-first search that tries each certificate once, so cross-signed loops end.
struct Search<'a> {
    pool: Vec<&'a Certificate>,
    now: Time,
    links_tried: usize,
    first_error: Option<ChainError>,
}

impl<'a> Search<'a> {
    /// Keeps the first error, for the case that no path is found.
    fn chain_of(&mut self, certificate: &Certificate) -> Option<Chain> {
        self.try_chain_of(certificate)
            .map_err(|error| self.first_error.get_or_insert(error))
            .ok()
    }

    fn try_chain_of(&mut self, certificate: &Certificate) -> Result<Chain, ChainError> {
        check_usable(certificate, self.now).map_err(|flaw| flawed(certificate, flaw))?;
        if certificate.is_root() {
            return Ok(Chain::new(certificate.clone(), Vec::new()));
        }
        (certificate.check_algorithm()).map_err(|error| flawed(certificate, error))?;
        while let Some(issuer) = self.take_issuer_of(certificate)? {
            if let Some(above) = self.chain_of(issuer) {
                above.permit_ca(&certificate.subject, &certificate.alt_names())?;
                return Ok(above.extended(certificate.clone()));
            }
        }
        // Only the first error is told, and finding this one checks more signatures.
        let first = self.first_error.clone();
        Err(first.unwrap_or_else(|| self.why_unlinked(certificate)))
    }

    fn take_issuer_of(
        &mut self,
        certificate: &Certificate,
    ) -> Result<Option<&'a Certificate>, ChainError> {
        for (index, issuer) in self.pool.iter().enumerate() {
            if !certificate.names_as_issuer(issuer) {
                continue;
            }
            self.links_tried += 1;
            if self.links_tried > MOST_LINKS_TRIED {
                return Err(ChainError::TooAlike);
            }
            if certificate.is_signed_by(&issuer.key) {
                return Ok(Some(self.pool.remove(index)));
            }
        }
        Ok(None)
    }

    fn why_unlinked(&self, certificate: &Certificate) -> ChainError {
        let (subject, issuer) = (label(certificate), abridge(&certificate.issuer.to_string()));
        let has_issuer_name = |other: &&&Certificate| certificate.issuer.folds_like(&other.subject);
        let mut same_named = self.pool.iter().filter(has_issuer_name);
        match (same_named.clone()).find(|other| certificate.is_signed_by(&other.key)) {
            Some(signer) if signer.subject == certificate.issuer => {
                ChainError::OtherIdentifier { subject, issuer }
            }
            Some(_) => ChainError::OtherSpelling { subject, issuer },
            None => same_named
                .find_map(|other| other.key.kind().err().map(|error| flawed(other, error)))
                .unwrap_or(ChainError::MissingLink { subject, issuer }),
        }
    }
}

fn flawed(certificate: &Certificate, flaw: impl Into<Flaw>) -> ChainError {
    ChainError::Flawed {
        subject: label(certificate),
        flaw: flaw.into(),
    }
}

fn check_usable(certificate: &Certificate, now: Time) -> Result<(), Flaw> {
    let validity = certificate.validity;
    if !certificate.can_issue() {
        return Err(Flaw::NotCa);
    }
    if certificate.has_expired(now) {
        return Err(Flaw::Expired(validity.not_after));
    }
    if now < validity.not_before {
        return Err(Flaw::NotYetValid(validity.not_before));
    }
    if let Some(id) = certificate.unknown_critical_extension() {
        return Err(Flaw::UnknownCritical(id));
    }
    if asn1::has_repeats(&certificate.extensions()) {
        return Err(Flaw::RepeatedExtension);
    }
    if certificate.serial.first().is_some_and(|top| *top >= 0x80) {
        return Err(Flaw::NegativeSerial);
    }
    syntax::check_distinguished(&certificate.subject)?;
    if let Some(constraints) = &certificate.name_constraints {
        constraints.check_form()?;
    }
    Ok(())
}
