//! What we keep of an issued certificate.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::evidence::Evidence;
use super::outdated::{Origin, VerifiedChain};
use super::{issuer_of_secret, shared};
use crate::api::certificate::TlsSecret;
use crate::api::id::Id;
use crate::authority::directory::{CaCertificate, Directory};
use crate::authority::ledger::{Ledgers, is_compromise, is_withdrawal};
use crate::authority::revocation::check::KnownCertificate;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::CrlReason;
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::time::Time;

/// A list comes sorted by namespace, so few chains are in use at any point of it.
const MOST_REMEMBERED: usize = 64;
const LARGEST_REMEMBERED_CA: usize = 8 << 10;
/// Far more than are ever between KMS and the watch.
const MOST_EXPECTED: usize = 1024;
const LARGEST_EXPECTED: usize = 2 << 10;

/// An issued certificate, without its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub issuer: Id,
    pub origin: Arc<Origin>,
    pub not_after: Time,
    pub serial: Option<Serial>,
    pub key: KeyMark,
    pub evidence: Evidence,
}

/// Parses each chain and bundle once, however many certificates come with them.
#[derive(Default)]
pub struct Reader {
    hasher: RandomState,
    /// The signing CA and the origin, by the text that came with the certificate.
    remembered: HashMap<u64, (Certificate, Arc<Origin>)>,
    /// Each certificate that this process has signed and not yet read back, with the CA that
    /// signed it, by the text of its chain.
    expected: HashMap<u64, (Certificate, Certificate)>,
}

impl Reader {
    /// Spares parsing and verifying again what the signer has just parsed and verified.
    pub fn expect(&mut self, chain_pem: &str, leaf: &Certificate, signer: &Certificate) {
        if self.expected.len() >= MOST_EXPECTED {
            self.expected.clear();
        }
        if leaf.der().len() <= LARGEST_EXPECTED {
            let text = self.hasher.hash_one(chain_pem);
            self.expected.insert(text, (leaf.clone(), signer.clone()));
        }
    }

    /// `chain` and `ca` are base64 PEM. None if `chain` holds no certificate.
    pub fn read(
        &mut self,
        issuer: Id,
        namespace: Option<&str>,
        chain: &str,
        ca: Option<&str>,
        directory: &dyn Directory,
    ) -> Option<Leaf> {
        let issuer = shared(issuer, directory);
        let chain = String::from_utf8(STANDARD.decode(chain).ok()?).ok()?;
        let second = chain.match_indices("-----BEGIN ").nth(1);
        let (first, rest) = chain.split_at(second.map_or(chain.len(), |(start, _)| start));
        let (certificate, signed_by) = match self.expected.remove(&self.hasher.hash_one(&chain)) {
            Some((leaf, signer)) => (leaf, Some(signer)),
            None => (Certificate::parse_all(first.as_bytes()).ok()?.pop()?, None),
        };

        let text = self
            .hasher
            .hash_one((&issuer, rest, ca, certificate.crl_url()));
        // A root would pass for a certificate that it has signed.
        let remembered = self
            .remembered
            .get(&text)
            .filter(|_| !certificate.is_root());
        // The signature is checked, or anyone could keep a root in use by naming it.
        let (certificate, origin) = match remembered {
            Some((signer, origin))
                if signed_by.as_ref() == Some(signer) || certificate.is_issued_by(signer) =>
            {
                (certificate, origin.clone())
            }
            _ => {
                let ca = ca.map(|ca| STANDARD.decode(ca).unwrap_or_default());
                let known = directory.issuer(&issuer);
                let traced =
                    VerifiedChain::read(chain.as_bytes(), ca.as_deref(), known.as_deref())?;
                let origin = self.remember(text, &traced);
                (traced.leaf, origin)
            }
        };
        Some(Leaf {
            evidence: Evidence::of(&certificate, origin.signer, namespace),
            issuer,
            origin,
            not_after: certificate.validity.not_after,
            serial: Serial::of(&certificate),
            key: KeyMark::of(&certificate.key),
        })
    }

    fn remember(&mut self, text: u64, traced: &VerifiedChain) -> Arc<Origin> {
        let origin = Arc::new(traced.origin());
        let signer = traced.root().and(traced.above.first());
        if let Some(signer) = signer.filter(|ca| ca.der().len() <= LARGEST_REMEMBERED_CA) {
            if self.remembered.len() >= MOST_REMEMBERED {
                self.remembered.clear();
            }
            self.remembered
                .insert(text, (signer.clone(), origin.clone()));
        }
        origin
    }

    /// None if the Secret holds no certificate of ours for this Certificate, which names `issuer`.
    pub fn read_secret(
        &mut self,
        secret: TlsSecret,
        certificate: &super::CertificateName,
        issuer: &Id,
        directory: &dyn Directory,
    ) -> Option<Leaf> {
        let issuer = issuer_of_secret(&secret, certificate, issuer, directory)?;
        let ca = secret.data.ca.unwrap_or_default();
        let namespace = Some(&*certificate.namespace);
        self.read(issuer, namespace, &secret.data.chain?, Some(&ca), directory)
    }
}

impl Leaf {
    /// A certificate is of no use after a CA below its root has ended, whatever it says itself.
    pub fn end(&self) -> Time {
        let of_chain = self.origin.intermediates_end;
        of_chain.map_or(self.not_after, |end| end.min(self.not_after))
    }

    /// Why it is revoked, if it is. Where lists differ, a withdrawal counts first, and then a compromise.
    pub fn revocation(&self, ledgers: &Ledgers) -> Option<CrlReason> {
        let (signer, serial) = self.origin.signer.zip(self.serial)?;
        let entries = ledgers
            .with_same_key_and_name(signer)
            .filter_map(|one| one.entry(&serial));
        let reasons = entries.map(|entry| entry.revoked.reason);
        reasons.max_by_key(|reason| (is_withdrawal(*reason), is_compromise(*reason)))
    }

    pub fn has_revoked_ca(&self, ledgers: &Ledgers) -> bool {
        let mut chain = self.origin.intermediates();
        chain.any(|(signer, serial)| ledgers.revokes(signer, &serial))
    }

    /// Itself, and each intermediate above it whose key `key_of` knows.
    pub fn certificates(
        &self,
        key_of: impl Fn(CrlId) -> Option<KeyMark>,
    ) -> impl Iterator<Item = CaCertificate> {
        let known = self.known_certificate();
        let own = known.map(|(serial, known)| CaCertificate {
            key: known.key,
            serial,
            signer: known.signer,
            not_after: Some(known.not_after),
        });
        let signers = self.origin.intermediates().map(|(signer, _)| signer);
        let subjects = self.origin.signer.into_iter().chain(signers);
        let links = subjects.zip(self.origin.intermediates());
        let above = links.filter_map(move |(subject, (signer, serial))| {
            Some(CaCertificate {
                key: key_of(subject)?,
                serial,
                signer,
                not_after: None,
            })
        });
        own.into_iter().chain(above)
    }

    /// None unless a CA's signature on it holds.
    pub fn known_certificate(&self) -> Option<(Serial, KnownCertificate)> {
        let known = KnownCertificate {
            signer: self.origin.signer?,
            not_after: self.not_after,
            key: self.key,
            is_of_child: false,
        };
        Some((self.serial?, known))
    }
}
