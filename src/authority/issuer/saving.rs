//! An issuer that is deleted and applied again has lost its status, but not its users. So its
//! keyring is saved before each status, and an issuer with no CA carries on from what is saved.

use super::{Action, Draft, Facts, Halt};
use crate::api::issuer_status::IssuerStatus;
use crate::api::stored::Issuer;
use crate::authority::ca::rotation::Change;
use crate::authority::ca::saved::{self, SavedKeyring};
use crate::authority::ca::spec;
use crate::authority::problem::Problem;
use crate::authority::tenancy::lineage;
use crate::aws::clock::ClockState;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring};

/// What is to be saved with `status`, unless that is saved already or saving has failed.
fn unsaved(
    issuer: &Issuer,
    status: &IssuerStatus,
    facts: &Facts<'_>,
    now: Time,
) -> Option<Box<SavedKeyring>> {
    let answers = &facts.answers.keyring;
    // With no CA, it would replace what an earlier issuer left.
    if status.current.certificate.is_none() || answers.failure.is_some() {
        return None;
    }
    let earlier = facts.directory.saved_keyring(&issuer.id);
    // Nothing is dropped by a clock that KMS has not confirmed.
    let ended_by = Some(now).filter(|_| facts.clock != ClockState::Unconfirmed);
    let wanted = SavedKeyring::new(issuer, status, earlier.as_deref(), ended_by)?;
    let digest = Some(wanted.summary().digest);
    let is_saved = digest == answers.written || digest == earlier.map(|earlier| earlier.digest);
    (!is_saved).then(|| Box::new(wanted))
}

/// The last action of a reconcile.
pub(super) fn save(
    issuer: &Issuer,
    status: &IssuerStatus,
    facts: &Facts<'_>,
    now: Time,
) -> Result<(), Action> {
    unsaved(issuer, status, facts, now).map_or(Ok(()), |wanted| Err(Action::SaveKeyring(wanted)))
}

impl Draft<'_> {
    pub(super) fn inherit(&mut self) -> Result<(), Halt> {
        if self.keyring.current.is_some() {
            return Ok(());
        }
        let directory = self.facts.directory;
        let answers = &self.facts.answers.keyring;
        // One that is restored from a backup during this reconcile must not be overwritten.
        let has_appeared = matches!(answers.read, Some(Ok(None)))
            && answers.written.is_none()
            && directory.saved_keyring(&self.issuer.id).is_some();
        let read = answers.read.as_ref().filter(|_| !has_appeared);
        let left = read.ok_or(Action::ReadKeyring)?.as_ref();
        let left = left.map_err(Problem::clone)?.as_ref();
        let Some((left, status)) = left.filter(|(left, _)| left.not_after > self.expiry_time())
        else {
            return Ok(());
        };
        let keyring = Keyring::read(status);
        if !self.inherits_keyring(left, &keyring)? {
            let note = "the CAs that an earlier namespace of this name had under this issuer's name are not taken over, \
                        since keyId names none of their keys";
            self.notes.push(note.to_owned());
            return Ok(());
        }
        // A claim or an edit can come between the saving of a first CA and the writing of its status.
        self.changes.push(match &keyring.current {
            Some(ca) if answers.is_own_first => Change::Issued {
                not_after: ca.chain.not_after(),
            },
            _ => Change::Inherited {
                roots: keyring.roots().count(),
            },
        });
        self.status = saved::combine(status, &self.status);
        self.keyring = keyring;
        // Its CAs may be under other issuers than the spec's parent.
        let heir = Issuer {
            status: self.status.clone(),
            ..self.issuer.clone()
        };
        self.distrusted = lineage::distrusted_keys(&heir, directory);
        Ok(())
    }

    /// A namespace that was deleted and made again may be another team's, which must not be handed
    /// the first team's roots. An issuer that names one of the saved keys is the same CA.
    fn inherits_keyring(&self, left: &SavedKeyring, keyring: &Keyring) -> Result<bool, Halt> {
        if self.issuer.id.namespace.is_none() {
            return Ok(true);
        }
        let answer = self.facts.answers.keyring.namespace_created_at.as_ref();
        let created_at = answer.ok_or(Action::ReadNamespace)?;
        if (created_at.as_ref()).is_ok_and(|time| Some(*time) <= left.issuer_created_at) {
            return Ok(true);
        }
        let named = self.fingerprint_of(spec::key_id(&self.issuer.spec)?)?;
        let mut cas = keyring.certificates();
        if cas.any(|ca| ca.key.fingerprint() == named) {
            return Ok(true);
        }
        Ok(created_at.clone().map(|_| false)?)
    }

    /// A CA certificate that cannot be saved would be lost with its issuer, so it waits.
    pub(super) fn refuse_unsaved(&mut self, ca: &Ca) -> Result<(), Problem> {
        let (certificate, root) = (ca.chain.certificate(), ca.chain.root());
        let is_known = |known: &Ca| {
            known.chain.certificate() == certificate && known.chain.root().is_same_ca(root)
        };
        if self.keyring.live().any(is_known) {
            return Ok(());
        }
        let Some(failure) = &self.facts.answers.keyring.failure else {
            self.has_new_ca = true;
            return Ok(());
        };
        let message = format!(
            "a new CA certificate waits until it can be saved: {}",
            failure.message
        );
        Err(Problem::new(failure.reason, message).caused_by(failure.cause))
    }

    /// Before a trust bundle is written. A root that went into it and then could not be saved would
    /// come and go at every retry.
    pub(super) fn try_saving(&self) -> Result<(), Action> {
        if !self.has_new_ca || self.facts.answers.keyring.is_tried {
            return Ok(());
        }
        let mut status = self.status.clone();
        self.keyring.write(&mut status);
        let wanted = unsaved(self.issuer, &status, self.facts, self.now);
        wanted.map_or(Ok(()), |wanted| Err(Action::TrySavingKeyring(wanted)))
    }

    pub(super) fn saving_trouble(&self) -> Option<Problem> {
        self.facts.answers.keyring.failure.clone()
    }

    pub(super) fn note_saving_trouble(&mut self, blocked: Option<&Problem>) {
        let is_said = |trouble: &Problem| {
            blocked.is_some_and(|blocked| blocked.message.contains(&trouble.message))
        };
        let note = |trouble: Problem| format!("its keyring is not saved: {}", trouble.message);
        let unsaid = self.saving_trouble().filter(|trouble| !is_said(trouble));
        self.notes.extend(unsaid.map(note));
    }
}
