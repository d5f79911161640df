//! Whether an issuer gave a certificate to the namespace that holds it. Anyone can write a Secret
//! or copy a certificate, so only signatures and the mark in the serial number count.

use std::time::Duration;

use crate::api::stored::Issuer;
use crate::authority::ca::saved::created_at;
use crate::authority::directory::Directory;
use crate::authority::tenancy::lineage::above;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::signer::Keyring;

/// A certificate starts at most this long before it is signed.
const LONGEST_BACKDATE: Duration = Duration::from_hours(1);

/// What a certificate itself shows of where it came from and went to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// None unless that CA's signature on it holds.
    pub signer: Option<CrlId>,
    /// Its serial names the namespace that holds it, or it is in none.
    pub is_marked: bool,
    pub not_before: Time,
}

impl Evidence {
    pub fn of(leaf: &Certificate, signer: Option<CrlId>, namespace: Option<&str>) -> Self {
        let went_to = |namespace| {
            let both = Serial::of(leaf).zip(signer);
            both.is_some_and(|(serial, signer)| serial.went_to(namespace, signer))
        };
        Self {
            signer,
            is_marked: namespace.is_none_or(went_to),
            not_before: leaf.validity.not_before,
        }
    }
}

/// The CAs that an issuer has or had.
#[derive(Debug, Default)]
pub struct OwnCas {
    ids: Vec<CrlId>,
    /// What starts by then may be from a release that marked no serials. None if that is not known.
    unmarked_until: Option<Time>,
}

impl OwnCas {
    pub fn of(issuer: &Issuer) -> Self {
        let keyring = Keyring::read(&issuer.status);
        let created = created_at(&issuer.metadata).unwrap_or(Time::from_unix(0));
        let before_it_existed = created.minus(LONGEST_BACKDATE);
        let unmarked_until = issuer.status.root_holds.as_ref().map(|holds| {
            let upgraded = holds.upgraded_at.as_deref().and_then(Time::parse);
            upgraded.map_or(before_it_existed, |time| time.max(before_it_existed))
        });
        Self {
            ids: keyring.certificates().map(CrlId::of).collect(),
            unmarked_until,
        }
    }

    /// An old certificate with no mark counts wherever the policy lets the namespace ask.
    pub fn has_issued(&self, evidence: Evidence, is_shut_out: bool) -> bool {
        let is_own = |signer: CrlId| {
            self.ids
                .iter()
                .any(|id| id.with_same_key_and_name().contains(&signer))
        };
        let is_old = (self.unmarked_until).is_none_or(|time| evidence.not_before <= time);
        evidence.signer.is_some_and(is_own) && (evidence.is_marked || (is_old && !is_shut_out))
    }
}

/// Whether the issuer's policy, or one above it, is known to refuse all of this namespace's requests.
pub fn is_shut_out(issuer: &Issuer, namespace: &str, directory: &dyn Directory) -> bool {
    let labels = directory.labels(namespace);
    let own = directory.policy(issuer).ok();
    let inherited = above(issuer).filter_map(|id| directory.policy(&*directory.issuer(&id)?).ok());
    own.as_ref().is_some_and(|own| own.is_children_only())
        || (own.into_iter().chain(inherited))
            .any(|policy| policy.shuts_out(namespace, labels.as_deref()))
}
