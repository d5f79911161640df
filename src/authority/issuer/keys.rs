//! Which key an issuer means, and whether it may sign with it.

use super::{Action, Draft, Halt, Lookup};
use crate::api::given;
use crate::api::id::Kind;
use crate::api::issuer_status::Ancestor;
use crate::api::reason::Reason;
use crate::authority::ca::{record, spec};
use crate::authority::key_name::{self, KeyLookupState};
use crate::authority::problem::Problem;
use crate::authority::tenancy::admission::{self, KeyUse};
use crate::authority::tenancy::key_use;
use crate::authority::tenancy::placement::{self, ClusterAncestors};
use crate::kms::{self, Class, KmsError, PublicKey};
use crate::pki::key::Fingerprint;
use crate::signer::{self, Ca, KeyRef};

pub(super) fn refuse_distrusted(key: Option<Fingerprint>) -> Result<(), Problem> {
    key.map_or(Ok(()), |key| {
        let message = format!("the key with SHA-256 {key} is in trustBundle.distrustedKeys and never signs; rotate to another");
        Err(Problem::new(Reason::KeyDistrusted, message))
    })
}

impl<'a> Draft<'a> {
    fn look_up(
        &self,
        key_id: &str,
        as_controller: bool,
    ) -> Result<Result<&'a PublicKey, &'a KmsError>, Action> {
        let lookup = Lookup {
            key_id: key_id.to_owned(),
            as_controller,
        };
        let mut answers = self.facts.answers.keys.iter();
        match answers.find(|(asked, _)| *asked == lookup) {
            Some((_, Ok(found))) => Ok(self.unless_replica_differs(key_id, found)),
            Some((_, Err(error))) => Ok(Err(error)),
            None => Err(Action::LookUp(lookup)),
        }
    }

    /// The key that `spec.keyId` names, if this issuer may use it.
    pub(super) fn named_key(&mut self) -> Result<KeyRef, Halt> {
        let (issuer, known) = (self.issuer, key_name::resolved_key(self.issuer));
        self.status.public_key_sha256 = known.map(|key| key.to_string());
        let key_id = spec::key_id(&issuer.spec)?;
        if let Some(problem) = self.facts.no_credentials {
            self.lookup_state = KeyLookupState::NoCredentials;
            self.find_key_to_claim(key_id)?;
            return Err(problem.clone().into());
        }
        let key = match self.look_up(key_id, false)? {
            Ok(found) => {
                self.status.public_key_sha256 = Some(Fingerprint::of(&found.der).to_string());
                signer::signing_key(found, given(&issuer.spec.signature_algorithm))?
            }
            Err(error) => {
                self.lookup_state = KeyLookupState::of_failure(error.class);
                self.find_key_to_claim(key_id)?;
                let mut live = self.keyring.live();
                let ca = live.find(|ca| Some(ca.fingerprint()) == known);
                ca.and_then(|ca| self.key_through_outage(ca, error))
                    .ok_or(error.clone())?
            }
        };
        self.admit(&key, true)?;
        self.refuse_stopped(&key)?;
        // A root from the Go issuer, or a key that is now reached in another region.
        let staged = self.keyring.staged.iter_mut().map(|staged| &mut staged.ca);
        for ca in self.keyring.current.iter_mut().chain(staged) {
            if ca.fingerprint() == key.fingerprint() {
                ca.key_arn = Some(key.arn.clone());
            }
        }
        Ok(key)
    }

    /// A cluster issuer whose own identity fails must still close its key to tenants on the controller's.
    fn find_key_to_claim(&mut self, key_id: &str) -> Result<(), Action> {
        let spec = &self.issuer.spec;
        if self.issuer.id.kind != Kind::ClusterIssuer || self.lookup_state == KeyLookupState::Outage
        {
            return Ok(());
        }
        // When the controller's own credentials come back, they come back for tenants too.
        if !spec::has_own_identity(spec) {
            if self.lookup_state == KeyLookupState::NoCredentials {
                self.lookup_state = KeyLookupState::Outage;
            }
            return Ok(());
        }
        let region = given(&spec.region).or(self.facts.settings.default_region.as_deref());
        let key_id = key_use::in_account_of(given(&spec.role_arn), region, key_id);
        match self.look_up(&key_id, true)? {
            Ok(found) => {
                self.status.public_key_sha256 = Some(Fingerprint::of(&found.der).to_string())
            }
            Err(error) if error.class.is_transient() || error.class == Class::NoCredentials => {
                self.lookup_state = KeyLookupState::Outage
            }
            Err(_) => {}
        }
        Ok(())
    }

    /// The key of a CA that `spec.keyId` does not name, or does not name usably.
    pub(super) fn outgoing_key(&self, ca: &Ca) -> Result<KeyRef, Halt> {
        let unknown = || {
            let message = "status.certificate is for another key than keyId names, and that key's ARN is unknown";
            Problem::new(Reason::AwaitingRotation, message)
        };
        let arn = ca.key_arn.as_deref().ok_or_else(unknown)?;
        // If that region has just failed to answer, asking it again would only double the wait.
        let is_there = |asked: &Lookup| {
            let region = kms::region_of(&asked.key_id);
            !asked.as_controller && (region.is_none() || region == kms::region_of(arn))
        };
        let answers = self.facts.answers.keys.iter();
        let outage = answers
            .filter(|(asked, _)| is_there(asked))
            .filter_map(|(_, answer)| answer.as_ref().err())
            .find(|error| error.class.is_transient());
        let answer = match outage {
            Some(error) => Err(error),
            None => self.look_up(arn, false)?,
        };
        let key = match answer {
            Ok(found) if Fingerprint::of(&found.der) != ca.fingerprint() => {
                return Err(unknown().into());
            }
            Ok(_) => self.recorded_key(ca).ok_or_else(unknown)?,
            Err(error) => self.key_through_outage(ca, error).ok_or(error.clone())?,
        };
        self.admit(&key, self.is_named_by_spec(&key))?;
        self.refuse_stopped(&key)?;
        Ok(key)
    }

    /// An outage says nothing against a key, so an issuer that was signing carries on with what status records.
    fn key_through_outage(&self, ca: &Ca, error: &KmsError) -> Option<KeyRef> {
        let carries_on = error.class.is_transient()
            && self.facts.no_credentials.is_none()
            && self.issuer.was_ready();
        self.recorded_key(ca).filter(|_| carries_on)
    }

    fn recorded_key(&self, ca: &Ca) -> Option<KeyRef> {
        Some(KeyRef {
            arn: ca.key_arn.clone()?,
            signing: spec::signing_key(&self.issuer.spec, &ca.chain.certificate().key)?,
        })
    }

    pub(super) fn is_named_by_spec(&self, key: &KeyRef) -> bool {
        key_name::fingerprint(&self.status.public_key_sha256) == Some(key.fingerprint())
    }

    pub(super) fn tenant_use(&self, key: &KeyRef, is_named_by_spec: bool) -> Option<KeyUse> {
        let may_use_unclaimed = self.facts.settings.issuer_ambient_credentials;
        KeyUse::new(self.issuer, key, is_named_by_spec, may_use_unclaimed)
    }

    fn admit(&self, key: &KeyRef, is_named_by_spec: bool) -> Result<(), Problem> {
        if let Some(wanted) = self.tenant_use(key, is_named_by_spec) {
            let mut stored = record::live(&self.issuer.status)
                .flat_map(|ca| record::certificates(&ca.certificate));
            if stored.any(|certificate| certificate.key == key.signing.public) {
                admission::admit(&wanted, self.facts.directory)?;
            } else {
                admission::admit_new(&wanted, Some(&key.arn), self.facts.directory)?;
            }
        }
        refuse_distrusted(Some(key.fingerprint()).filter(|key| self.distrusted.contains(key)))
    }

    /// Fails if the key is certified under a cluster issuer that is not among `ancestors`.
    /// None for an issuer that this rule does not bind.
    pub(super) fn place(
        &self,
        key: &KeyRef,
        ancestors: &[Ancestor],
    ) -> Result<Option<ClusterAncestors>, Problem> {
        let place =
            || ClusterAncestors::new(key.fingerprint(), ancestors, self.facts.directory, self.now);
        self.tenant_use(key, false).map(|_| place()).transpose()
    }

    /// As `place`, for a key that those ancestors are about to certify.
    pub(super) fn join(&self, key: &KeyRef, ancestors: &[Ancestor]) -> Result<(), Problem> {
        if self.place(key, ancestors)?.is_some() {
            placement::may_join(key.fingerprint(), ancestors, self.facts.directory, self.now)?;
        }
        Ok(())
    }

    pub(super) fn fingerprint_of(&self, key_id: &str) -> Result<Fingerprint, Halt> {
        if let Some(problem) = self.facts.no_credentials {
            return Err(problem.clone().into());
        }
        let found = self.look_up(key_id, false)?.map_err(KmsError::clone)?;
        Ok(Fingerprint::of(&found.der))
    }
}
