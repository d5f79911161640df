//! Makes sure that a key can sign. `GetPublicKey` cannot tell, since it answers for a disabled key.

use super::{Action, Draft, DryRun, Halt};
use crate::kms::{Class, KmsError};
use crate::signer::{Ca, KeyRef, Keyring};

fn signing_key_differs(one: &Keyring, other: &Keyring) -> bool {
    let both = one.current.as_ref().zip(other.current.as_ref());
    both.is_some_and(|(one, other)| one.fingerprint() != other.fingerprint())
}

impl Draft<'_> {
    /// Moves to the CA that the spec asks for, unless our clock may be wrong or its key cannot sign.
    pub(super) fn advance_if_safe(&mut self, key: &KeyRef) -> Result<(), Halt> {
        self.facts.clock.check()?;
        let (before, earlier_changes) = (self.keyring.clone(), self.changes.len());
        self.advance(key)?;
        let checked = self.check_change_from(&before, key);
        if checked.is_err() {
            self.keyring = before;
            self.changes.truncate(earlier_changes);
        }
        checked
    }

    fn check_change_from(&self, before: &Keyring, key: &KeyRef) -> Result<(), Halt> {
        if signing_key_differs(before, &self.keyring) {
            self.dry_run(key, DryRun::BeforeSwitch)??;
        }
        if self.keyring != *before {
            self.require_right_clock()?;
        }
        Ok(())
    }

    /// Follows each look-up that KMS answered. An outage says nothing against a key.
    pub(super) fn refuse_stopped(&self, key: &KeyRef) -> Result<(), Halt> {
        let mut found = (self.facts.answers.keys.iter())
            .filter(|(lookup, _)| !lookup.as_controller)
            .filter_map(|(_, answer)| answer.as_ref().ok());
        if !found.any(|found| found.arn == key.arn) {
            return Ok(());
        }
        // A denial leaves the signing CA ready, with the reason `SigningRefused`.
        let is_signing =
            self.keyring.current.as_ref().map(Ca::fingerprint) == Some(key.fingerprint());
        match self.dry_run(key, DryRun::AfterLookup)? {
            Err(error) if error.class == Class::Refused => Err(error.into()),
            Err(error) if error.class == Class::Denied && !is_signing => Err(error.into()),
            Ok(()) | Err(_) => Ok(()),
        }
    }

    fn dry_run(&self, key: &KeyRef, when: DryRun) -> Result<Result<(), KmsError>, Action> {
        let mut answers = self.facts.answers.dry_runs.iter();
        let answer = answers.find(|(arn, asked, _)| *arn == key.arn && *asked == when);
        answer
            .map(|(_, _, outcome)| outcome.clone())
            .ok_or_else(|| Action::TrySigning(Box::new(key.clone()), when))
    }
}
