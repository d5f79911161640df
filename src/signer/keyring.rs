//! An issuer's CAs: the one that signs, the one that signs next, and those that have signed.

use crate::api::issuer_status::Ancestor;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;

/// A CA's chain, its key, and the issuers above it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ca {
    pub chain: Chain,
    /// None for a root that the Go issuer left, until its key is recognised.
    pub key_arn: Option<String>,
    pub ancestors: Vec<Ancestor>,
}

/// A CA that is in the trust bundle and does not sign yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Staged {
    pub ca: Ca,
    pub since: Time,
    pub signs_at: Time,
}

/// A CA that signs no more certificates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retired {
    pub certificate: Certificate,
    /// None when another CA keeps the same root in the bundle, or it is no longer trusted.
    pub root: Option<Certificate>,
    pub key_arn: Option<String>,
    /// The issuer that certified it, which also decides when the root goes.
    pub parent: Option<Ancestor>,
    pub signed: bool,
    /// When it stepped down. None until a reconcile has seen it here.
    pub since: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keyring {
    pub current: Option<Ca>,
    pub staged: Option<Staged>,
    /// When the CRLs of the staged CA's chain were published, if it waits for that.
    pub staged_crl_since: Option<Time>,
    pub retired: Vec<Retired>,
    pub spent_sign_after: Option<Time>,
}

impl Ca {
    pub fn fingerprint(&self) -> Fingerprint {
        self.chain.certificate().key.fingerprint()
    }

    pub fn distrusted_key(&self, distrusted: &[Fingerprint]) -> Option<Fingerprint> {
        let mut keys = self.chain.iter().map(|link| link.key.fingerprint());
        keys.find(|key| distrusted.contains(key))
    }
}

impl Keyring {
    /// The current CA, then the staged one.
    pub fn live(&self) -> impl Iterator<Item = &Ca> {
        let staged = self.staged.iter().map(|staged| &staged.ca);
        self.current.iter().chain(staged)
    }

    /// Every CA's own certificate, the current one first.
    pub fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        let retired = self.retired.iter().map(|retired| &retired.certificate);
        self.live().map(|ca| ca.chain.certificate()).chain(retired)
    }

    /// Every CA's root with the issuer that it came through, the current one first.
    pub fn roots(&self) -> impl Iterator<Item = (&Certificate, Option<&Ancestor>)> {
        let live = self.live();
        let live = live.map(|ca| (ca.chain.root(), ca.ancestors.first()));
        let retired = self.retired.iter();
        live.chain(retired.filter_map(|ca| Some((ca.root.as_ref()?, ca.parent.as_ref()))))
    }
}
