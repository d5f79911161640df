//! Makes, renews, stages or switches to the CA that the spec asks for.

use std::time::Duration;

use super::keys::refuse_distrusted;
use super::{Action, Draft, Halt, Signatory, Signature};
use crate::api::crds::CrdAge;
use crate::api::id::Id;
use crate::api::issuer::ExternalCa;
use crate::api::issuer_status::Base64;
use crate::api::reason::Reason;
use crate::authority::ca::renewal::{self, Renewal};
use crate::authority::ca::spec::{self, DesiredCa};
use crate::authority::limits::MOST_KEYRING_BYTES;
use crate::authority::problem::Problem;
use crate::authority::revocation::snapshot;
use crate::authority::tenancy::lineage::{self, Parent};
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::key::sha256;
use crate::pki::serial;
use crate::pki::unsigned::{Entropy, Unsigned};
use crate::signer::availability::Availability;
use crate::signer::{Ca, KeyRef, Keyring};

impl Draft<'_> {
    pub(super) fn advance(&mut self, key: &KeyRef) -> Result<(), Halt> {
        let spec = &self.issuer.spec;
        let (desired, schedule) = (DesiredCa::read(spec)?, spec::schedule(spec)?);
        let additional_roots = spec::additional_roots(spec)?;
        let (chain, ancestors) = if let Some(external) = &spec.external_ca {
            self.place(key, &[])?;
            (self.external(external, &desired, key)?, Vec::new())
        } else if let Some(id) = spec::parent(self.issuer) {
            let parent = lineage::parent(self.issuer, id, self.facts.directory)?;
            self.join(key, &parent.ancestors)?;
            (self.intermediate(&desired, key, &parent)?, parent.ancestors)
        } else {
            self.place(key, &[])?;
            (self.root(&desired, key, &additional_roots)?, Vec::new())
        };
        let ca = Ca {
            chain,
            key_arn: Some(key.arn.clone()),
            ancestors,
        };
        refuse_distrusted(ca.distrusted_key(&self.distrusted))?;
        self.refuse_revoked(&ca.chain)?;
        self.refuse_unpublished(ca.chain.root())?;
        self.refuse_unsaved(&ca)?;
        if self.keyring.must_stage(&ca) && self.facts.crds == CrdAge::GoIssuers {
            return Err(Problem::outdated_crds("a rotation cannot be recorded").into());
        }
        let crl_overlap = self.crl_overlap(&ca, key, schedule)?;
        let time = if self.keyring.must_stage(&ca) {
            self.rotation_time(&ca, schedule)
        } else {
            self.now
        };
        self.changes
            .extend(self.keyring.adopt(ca, schedule, crl_overlap, time));
        // The CA that it has just replaced may be distrusted, and must not be stored as trusted.
        self.prune();
        Ok(())
    }

    fn root(
        &self,
        desired: &DesiredCa,
        key: &KeyRef,
        additional_roots: &[Certificate],
    ) -> Result<Chain, Halt> {
        let keyring = &self.keyring;
        let root = match renewal::root(desired, &key.signing, keyring, additional_roots, self.now)?
        {
            Renewal::Keep(root) => self.with_crl_sign(root, key)?,
            Renewal::Make(unsigned) => {
                self.check_room_for(desired, key, &unsigned)?;
                self.certify(Signatory::Own(key.clone().into()), unsigned)?
            }
        };
        Ok(Chain::new(root, Vec::new()))
    }

    /// The longer of the parent's and its own, since nothing that it issues can start before it does.
    pub(super) fn ca_backdate(&self, parent: Option<&Id>) -> Result<Duration, Problem> {
        let parent = parent.and_then(|id| self.facts.directory.issuer(id));
        let of_parent = parent.and_then(|parent| spec::backdate(&parent.spec).ok());
        Ok(spec::backdate(&self.issuer.spec)?.max(of_parent.unwrap_or_default()))
    }

    pub(super) fn intermediate(
        &self,
        desired: &DesiredCa,
        key: &KeyRef,
        parent: &Parent,
    ) -> Result<Chain, Halt> {
        let desired = &desired.under(&parent.limits, &parent.chain)?;
        let public = &key.signing.public;
        let above = self.facts.directory.issuer(&parent.id);
        let backdate = self.ca_backdate(Some(&parent.id))?;
        let (chain, keyring) = (&parent.chain, &self.keyring);
        let renew = |kept| renewal::intermediate(desired, public, chain, kept, backdate, self.now);
        let url = above.and_then(|above| spec::crl_url(&above.spec, chain.certificate()));
        let none = Keyring::default();
        let renewal = match renew(keyring)? {
            Renewal::Keep(kept) if url.is_some() && kept.crl_url() != url => renew(&none)?,
            renewal => renewal,
        };
        let validity = match renewal {
            Renewal::Keep(certificate) => return Ok(parent.chain.extended(certificate)),
            Renewal::Make(validity) => validity,
        };
        let not_ready = |message: String| Problem::new(Reason::ParentNotReady, message);
        let signer = match (self.facts.signer_of)(&parent.id) {
            Availability::Ready(signer) if signer.chain == parent.chain => signer,
            Availability::NotReady(why) => {
                return Err(not_ready(format!("the parent {why}")).into());
            }
            Availability::Ready(_) | Availability::Undecided => {
                return Err(not_ready(format!("waiting for the parent {}", parent.id)).into());
            }
        };
        if signer.barred_keys.contain(public) {
            return Err(snapshot::revoked_key().into());
        }
        let profile = &desired.profile;
        let build =
            |entropy: &Entropy| profile.intermediate(public, validity, signer.issuer(), entropy);
        // A reconcile has one random value, and no two certificates that it makes may share a serial.
        let mut entropy = self.facts.entropy;
        let contents = sha256(build(&entropy)?.bytes());
        for (byte, of_contents) in entropy.iter_mut().zip(contents) {
            *byte = of_contents;
        }
        let namespace = self.issuer.id.namespace.as_deref();
        let unsigned = build(&serial::bind(entropy, namespace, chain.certificate()))?;
        self.check_room_for(desired, key, &unsigned)?;

        // Nothing else asks a child's new key to sign before it replaces one that works.
        let is_new_key = !keyring
            .live()
            .any(|ca| ca.fingerprint() == key.fingerprint());
        if keyring.current.is_some() && is_new_key {
            self.sign_csr(key, profile.csr(&key.signing)?)?;
        }
        let certificate = self.certify(Signatory::Parent(parent.id.clone()), unsigned)?;
        Ok(chain.extended(certificate))
    }

    fn external(
        &mut self,
        external: &ExternalCa,
        desired: &DesiredCa,
        key: &KeyRef,
    ) -> Result<Chain, Halt> {
        let unsigned = desired.new_profile()?.csr(&key.signing)?;
        // Nobody should take one for another key or name to the outside CA.
        self.status
            .csr
            .take_if(|csr| !unsigned.is_signed_in(&csr.decode()));
        if self.status.csr.is_none() {
            self.check_room(unsigned.bytes().len())?;
            self.status.csr = Base64::of(&self.sign_csr(key, unsigned)?);
        }
        let chain = renewal::external(external, &key.signing.public, self.now)?;
        let is_renewal = |ca: &Ca| {
            ca.chain.certificate().is_same_ca(chain.certificate())
                && ca.chain.root().is_same_ca(chain.root())
        };
        if !self.keyring.live().any(is_renewal) {
            self.check_room(chain.iter().map(|link| link.der().len()).sum())?;
        }
        Ok(chain)
    }

    /// A renewal takes its predecessor's place, so it always has room.
    fn check_room_for(
        &self,
        desired: &DesiredCa,
        key: &KeyRef,
        unsigned: &Unsigned,
    ) -> Result<(), Problem> {
        let mut live = self.keyring.live().map(|ca| ca.chain.certificate());
        if live.any(|ca| desired.profile.names(ca, &key.signing.public)) {
            return Ok(());
        }
        self.check_room(unsigned.bytes().len())
    }

    /// Distrusted CAs do not count: the way out of a compromise is never closed.
    fn check_room(&self, new_bytes: usize) -> Result<(), Problem> {
        let is_trusted =
            |certificate: &Certificate| !self.distrusted.contains(&certificate.key.fingerprint());
        let mut kept: Vec<&Certificate> = Vec::new();
        for ca in self.keyring.live() {
            if is_trusted(ca.chain.certificate()) {
                kept.extend(ca.chain.iter());
            }
        }
        for retired in &self.keyring.retired {
            if is_trusted(&retired.certificate) {
                kept.extend(retired.root.iter().chain([&retired.certificate]));
            }
        }
        let kept_bytes: usize = kept.iter().map(|one| one.der().len()).sum();
        if kept_bytes + new_bytes <= MOST_KEYRING_BYTES {
            return Ok(());
        }
        let message = format!(
            "another CA would take this issuer's certificates, retired ones included, past the limit of {} KiB; \
             undo the edit, shorten the subject, or wait until old CAs have left status.retired",
            MOST_KEYRING_BYTES >> 10
        );
        Err(Problem::new(Reason::LimitExceeded, message))
    }

    pub(super) fn certify(
        &self,
        signatory: Signatory,
        unsigned: Unsigned,
    ) -> Result<Certificate, Halt> {
        let signed = Signature::find(&self.facts.answers.certificates, &unsigned);
        Ok(signed.ok_or(Action::Certify(signatory, unsigned.into()))??)
    }

    fn sign_csr(&self, key: &KeyRef, unsigned: Unsigned) -> Result<String, Halt> {
        let signed = Signature::find(&self.facts.answers.csrs, &unsigned);
        Ok(signed.ok_or(Action::SignCsr(key.clone().into(), unsigned.into()))??)
    }
}
