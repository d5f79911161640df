//! Where a certificate comes from, and whether its issuer would still give it that.

use std::collections::BTreeSet;

use super::stamp;
use crate::api::stored::Issuer;
use crate::authority::ca::{record, spec};
use crate::authority::directory::Directory;
use crate::authority::limits::MOST_BUNDLE_BYTES;
use crate::authority::tenancy::lineage;
use crate::pki::ca_id::{CrlId, short_hash};
use crate::pki::certificate::Certificate;
use crate::pki::pem;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring};

/// More than the longest outside chain with every level of ours below it.
const MOST_IN_CHAIN: usize = 48;
/// Of the roots that have the right name. Each try checks a signature.
const MOST_ROOTS_TRIED: usize = 16;

/// A CA's key and name, which a renewal keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CaId([u8; 16]);

impl CaId {
    pub fn of(ca: &Certificate) -> Self {
        let key_and_name = format!("{} {}", ca.key.fingerprint(), ca.subject);
        Self(short_hash(&[key_and_name.as_bytes()]))
    }
}

/// Stands for a list of CAs, however long it is and however often they were renewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct CaList([u8; 16]);

impl CaList {
    fn of(cas: impl IntoIterator<Item = CaId>) -> Self {
        let bytes: Vec<u8> = cas.into_iter().flat_map(|ca| ca.0).collect();
        Self(short_hash(&[&bytes]))
    }
}

fn key_stamp(ca: &Certificate) -> u64 {
    stamp(ca.key.fingerprint())
}

fn sorted(roots: &[Certificate]) -> BTreeSet<CaId> {
    roots.iter().map(CaId::of).collect()
}

/// A certificate and the CAs above it, with every signature checked.
#[derive(Clone, Debug)]
pub struct VerifiedChain {
    pub leaf: Certificate,
    /// The CA that signed it first, and as far up as the signatures hold.
    pub above: Vec<Certificate>,
    is_rooted: bool,
    came_with: Option<CaList>,
    /// Stamps of the keys in its `ca.crt`.
    trusted_keys: Box<[u64]>,
}

impl VerifiedChain {
    /// `chain` and `ca` are PEM, as in `tls.crt` and `ca.crt`. A Kubernetes CSR comes with no `ca`.
    /// None if `chain` holds no certificate.
    pub fn read(chain: &[u8], ca: Option<&[u8]>, issuer: Option<&Issuer>) -> Option<Self> {
        if pem::count_blocks(chain) > MOST_IN_CHAIN {
            return None;
        }
        let mut links = Certificate::parse_all(chain).ok()?.into_iter();
        let leaf = links.next()?;
        let mut above: Vec<Certificate> = Vec::new();
        for link in links {
            if !link.is_ca || !above.last().unwrap_or(&leaf).is_issued_by(&link) {
                break;
            }
            above.push(link);
        }

        let given = ca.map(|pem| match pem.len() {
            ..=MOST_BUNDLE_BYTES => Certificate::parse_all(pem).unwrap_or_default(),
            _ => Vec::new(),
        });
        let top = above.last().unwrap_or(&leaf).clone();
        let signer_among = |roots: &[Certificate]| {
            let named = roots.iter().filter(|root| root.subject == top.issuer);
            let mut tried = named.take(MOST_ROOTS_TRIED);
            tried.find(|root| top.is_issued_by(root)).cloned()
        };
        let root = signer_among(given.as_deref().unwrap_or_default())
            .or_else(|| signer_among(&known_roots(issuer?)));
        let is_rooted = root.is_some();
        // Some chains end in their root.
        above.extend(root.filter(|root| !root.is_same_ca(&top)));
        Some(Self {
            is_rooted: is_rooted && !above.is_empty(),
            trusted_keys: given.iter().flatten().map(key_stamp).collect(),
            came_with: given.map(|roots| CaList::of(sorted(&roots))),
            leaf,
            above,
        })
    }

    /// None if neither its `ca.crt` nor its issuer has the root.
    pub fn root(&self) -> Option<&Certificate> {
        self.above.last().filter(|_| self.is_rooted)
    }

    pub fn origin(&self) -> Origin {
        let keys = self.above.iter().map(key_stamp);
        let links = self.above.iter().zip(self.above.iter().skip(1));
        let links = links.filter_map(|(ca, signer)| Some((CrlId::of(signer), Serial::of(ca)?)));
        let below_root = self.above.iter().rev().skip(1);
        Origin {
            intermediates: links.collect(),
            intermediates_end: below_root.map(|ca| ca.validity.not_after).min(),
            signer: self.above.first().map(CrlId::of),
            crl_url: stamp(self.leaf.crl_url()),
            chain: CaList::of(self.above.iter().map(CaId::of)),
            keys: keys.collect(),
            root: self.root().map(CaId::of),
            came_with: self.came_with,
            trusted_keys: self.trusted_keys.clone(),
        }
    }
}

/// Whether `tls.crt`, as PEM, leads to a root of this issuer's own.
pub fn is_rooted_in(issuer: &Issuer, chain: &[u8]) -> bool {
    VerifiedChain::read(chain, None, Some(issuer)).is_some_and(|traced| traced.is_rooted)
}

/// Also the roots that have left the bundle, if they signed as this issuer's own CA.
fn known_roots(issuer: &Issuer) -> Vec<Certificate> {
    let mut roots = record::certificates(&issuer.status.trust_bundle);
    let keyring = Keyring::read(&issuer.status);
    roots.extend(keyring.certificates().filter(|ca| ca.is_root()).cloned());
    roots
}

/// All that decides whether a certificate is outdated. Those that were issued together share one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub signer: Option<CrlId>,
    /// The CRL that would list each, and its serial, which a renewal changes.
    intermediates: Box<[(CrlId, Serial)]>,
    pub intermediates_end: Option<Time>,
    /// A stamp of its first distribution point.
    crl_url: u64,
    chain: CaList,
    /// Stamps of the keys in the chain.
    keys: Box<[u64]>,
    pub root: Option<CaId>,
    came_with: Option<CaList>,
    trusted_keys: Box<[u64]>,
}

impl Origin {
    pub fn intermediates(&self) -> impl Iterator<Item = (CrlId, Serial)> {
        self.intermediates.iter().copied()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.keys)
            + size_of_val(&*self.trusted_keys)
            + size_of_val(&*self.intermediates)
    }
}

/// Why a certificate is outdated, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Outdated {
    /// `ExpectedChain::why_outdated` never says so: it is a fact about one certificate, not about its origin.
    #[strum(to_string = "it is revoked, or a CA in its chain is")]
    Revoked,
    #[strum(to_string = "its root has left the trust bundle, or a key in its chain is distrusted")]
    Untrusted,
    #[strum(to_string = "its ca.crt holds a distrusted root")]
    TrustsDistrusted,
    #[strum(to_string = "its chain is not the one that its issuer gives now")]
    OldChain,
    #[strum(to_string = "its ca.crt lacks a root of the trust bundle, or holds a dropped one")]
    OldBundle,
    #[strum(to_string = "it lacks the URL of its issuer's CRL")]
    OldCrlUrl,
}

impl Outdated {
    /// Such a Certificate is issued again with no `reissue`, and whatever its `renewal` says.
    pub fn is_urgent(self) -> bool {
        self <= Self::TrustsDistrusted
    }

    pub fn cause(self) -> &'static str {
        self.into()
    }
}

/// What an issuer gives a certificate now.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExpectedChain {
    chain: CaList,
    roots: BTreeSet<CaId>,
    bundle: CaList,
    distrusted: BTreeSet<u64>,
    crl_url: Option<u64>,
}

impl ExpectedChain {
    /// None while the issuer has no CA. Only `directory.issuer` is called, for the issuers above.
    pub fn of(issuer: &Issuer, directory: &dyn Directory) -> Option<Self> {
        let current = Ca::read(&issuer.status.current)?;
        let mut bundle = record::certificates(&issuer.status.trust_bundle);
        let distrusted = lineage::distrusted_keys(issuer, directory);
        // CRDs from the Go issuer prune the bundle.
        if issuer.status.trust_bundle.is_none() {
            bundle.push(current.chain.root().clone());
        }
        let roots = sorted(&bundle);
        Some(Self {
            chain: CaList::of(current.chain.iter().map(CaId::of)),
            bundle: CaList::of(roots.iter().copied()),
            roots,
            distrusted: distrusted.into_iter().map(stamp).collect(),
            crl_url: spec::crl_url(&issuer.spec, current.chain.certificate())
                .map(|url| stamp(Some(url))),
        })
    }

    /// None for a certificate that is up to date.
    pub fn why_outdated(&self, origin: &Origin) -> Option<Outdated> {
        let has_distrusted = |keys: &[u64]| keys.iter().any(|key| self.distrusted.contains(key));
        if !origin.root.is_some_and(|root| self.trusts(root)) || has_distrusted(&origin.keys) {
            Some(Outdated::Untrusted)
        } else if has_distrusted(&origin.trusted_keys) {
            Some(Outdated::TrustsDistrusted)
        } else if origin.chain != self.chain {
            Some(Outdated::OldChain)
        } else if !self.has_the_bundle(origin) {
            Some(Outdated::OldBundle)
        } else {
            let lacks_url = self.crl_url.is_some_and(|url| url != origin.crl_url);
            lacks_url.then_some(Outdated::OldCrlUrl)
        }
    }

    pub fn trusts(&self, root: CaId) -> bool {
        self.roots.contains(&root)
    }

    pub fn has_the_bundle(&self, origin: &Origin) -> bool {
        origin.came_with.is_none_or(|roots| roots == self.bundle)
    }
}
