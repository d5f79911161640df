//! Whether the current CA can sign. In a rotation, or after a bad edit, it is not the spec's.

use super::keys::refuse_distrusted;
use super::{Draft, Halt, Signatory, settled};
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::authority::ca::renewal;
use crate::authority::ca::spec::{self, DesiredCa};
use crate::authority::problem::Problem;
use crate::authority::tenancy::admission::KeyUse;
use crate::authority::tenancy::lineage;
use crate::pki::chain::Chain;
use crate::pki::time::Lifetime;
use crate::signer::{Ca, KeyRef};

/// The CA that signs now, with a key that it may use.
pub(super) struct Current {
    pub ca: Ca,
    pub key: KeyRef,
    pub tenant: Option<KeyUse>,
}

impl Draft<'_> {
    pub(super) fn current_ca(
        &mut self,
        named: Result<&KeyRef, &Problem>,
        is_outgoing: bool,
    ) -> Result<Current, Halt> {
        self.facts.clock.check()?;
        if let Some(problem) = self.facts.no_credentials {
            return Err(problem.clone().into());
        }
        let none = || Problem::new(Reason::AwaitingRotation, "there is no CA yet");
        let mut ca = self.keyring.current.clone().ok_or_else(none)?;
        refuse_distrusted(Some(ca.fingerprint()).filter(|key| self.distrusted.contains(key)))?;
        let key = match named {
            Ok(key) if key.fingerprint() == ca.fingerprint() => key.clone(),
            _ => self.outgoing_key(&ca)?,
        };
        self.refuse_revoked(&ca.chain)?;
        let placement = self.place(&key, &ca.ancestors)?;
        if is_outgoing && self.is_clock_right() {
            ca = self.keep_up(ca, &key)?;
        }

        refuse_distrusted(ca.distrusted_key(&self.distrusted))?;
        if ca.chain.not_after() <= self.now {
            let end = ca.chain.not_after();
            let message =
                format!("the CA's chain expired at {end}; renew it, or the certificate above it");
            return Err(Problem::new(Reason::Expired, message).into());
        }
        let parents = self.parents();
        if parents.has_dropped(ca.chain.root(), ca.ancestors.first()) {
            let message = "the parent no longer trusts this CA's root; see why it cannot certify this issuer again";
            return Err(Problem::new(Reason::ParentNotReady, message).into());
        }
        let tenant = self.tenant_use(&key, self.is_named_by_spec(&key));
        let tenant = tenant.map(|tenant| tenant.under(placement));
        Ok(Current { ca, key, tenant })
    }

    /// A CA that the spec no longer describes must not run out, or fall behind its parent, while it still signs.
    fn keep_up(&mut self, ca: Ca, key: &KeyRef) -> Result<Ca, Halt> {
        let certificate = ca.chain.certificate();
        let Some(lifetime) =
            renewal::lifetime_or_own(spec::lifetime(&self.issuer.spec).ok(), certificate)
        else {
            return Ok(ca);
        };
        let is_due = self.now >= lifetime.renews_at(certificate.validity);
        let renewed = match ca.ancestors.first() {
            Some(parent) => {
                // A new duration is meant for the new CA, and is no reason to replace this one early.
                let own = renewal::lifetime_or_own(None, certificate).filter(|_| !is_due);
                let parent = lineage::id_of(parent, &self.issuer.id);
                let lifetime = own.map_or(lifetime, Lifetime::never_due);
                self.renewed_intermediate(&ca, key, parent, lifetime)
            }
            None => self.renewed_root(&ca, key, lifetime),
        };
        match settled(renewed)?.and_then(|ca| self.refuse_unsaved(&ca).map(|()| ca)) {
            Ok(renewed) => {
                self.changes.extend(self.keyring.activate(renewed.clone()));
                return Ok(renewed);
            }
            Err(problem) if is_due => self.notes.push(format!(
                "the current CA could not be renewed, since {}",
                problem.message
            )),
            Err(_) => {}
        }
        Ok(ca)
    }

    fn renewed_root(&self, ca: &Ca, key: &KeyRef, lifetime: Lifetime) -> Result<Ca, Halt> {
        if ca.distrusted_key(&self.distrusted).is_some() || !ca.chain.above().is_empty() {
            return Ok(ca.clone());
        }
        let root = match renewal::outgoing_root(&ca.chain, &key.signing, lifetime, self.now) {
            Some(unsigned) => self.certify(Signatory::Own(key.clone().into()), unsigned)?,
            None => self.with_crl_sign(ca.chain.certificate().clone(), key)?,
        };
        let chain = Chain::new(root, Vec::new());
        Ok(Ca {
            chain,
            ..ca.clone()
        })
    }

    fn renewed_intermediate(
        &self,
        ca: &Ca,
        key: &KeyRef,
        parent: Id,
        lifetime: Lifetime,
    ) -> Result<Ca, Halt> {
        let parent = lineage::parent(self.issuer, parent, self.facts.directory)?;
        self.join(key, &parent.ancestors)?;
        // Checked on the parent's chain, so that nothing is signed only to be thrown away.
        let under_parent = Ca {
            chain: parent.chain.clone(),
            key_arn: ca.key_arn.clone(),
            ancestors: parent.ancestors.clone(),
        };
        refuse_distrusted(under_parent.distrusted_key(&self.distrusted))?;
        self.refuse_unpublished(parent.chain.root())?;
        if self.keyring.must_stage(&under_parent) {
            let message = format!("{} has another root now", parent.id);
            return Err(Problem::new(Reason::ParentNotReady, message).into());
        }
        let desired = DesiredCa::of(ca.chain.certificate(), lifetime);
        Ok(Ca {
            chain: self.intermediate(&desired, key, &parent)?,
            ..under_parent
        })
    }
}
