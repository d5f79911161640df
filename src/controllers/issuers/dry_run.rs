//! Asks KMS whether a key would sign.

use std::time::Duration;

use super::actions::Actions;
use crate::authority::issuer::DryRun;
use crate::kms::{Class, KmsError};
use crate::signer::{CaKey, KeyRef};

/// An edit to an issuer waits for the routine dry run, which is not worth more than this.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

impl Actions<'_> {
    pub(super) async fn try_signing(&mut self, key: KeyRef, when: DryRun) -> Result<(), KmsError> {
        let (id, arn) = (&self.issuer.id, key.arn.clone());
        let unknown = |why: &str| KmsError::new(Class::Unavailable, "Sign", &arn, why);
        let key: CaKey = (self.ca_key(key).await).map_err(|problem| unknown(&problem.message))?;
        if when == DryRun::BeforeSwitch {
            let key = key.ahead_of_requests(id.namespace.as_deref());
            return key.try_signing().await;
        }

        let dry_run = async {
            // It takes no turn, so a tenant's edits could otherwise crowd out others' signatures.
            if key.is_quota_used_up() {
                return Err(unknown("KMS is throttling"));
            }
            let outcome = tokio::time::timeout(LONGEST_WAIT, key.try_signing()).await;
            outcome.unwrap_or_else(|_| Err(unknown("it timed out")))
        };
        let was_refused = self.memory.lookups.refusal(&arn).is_some();
        self.memory.lookups.try_signing(&arn, dry_run).await;
        let refusal = self.memory.lookups.refusal(&arn);

        // So that an idle issuer says so too, and does not wait for a request to find out.
        let registry = &self.issuers.store.registry;
        let is_signing = self.issuer.status.current.key_arn.as_ref() == Some(&arn);
        match &refusal {
            Some(error) if is_signing && !was_refused && error.class == Class::Denied => {
                registry.note_refusal(id, error);
            }
            None if is_signing && was_refused => registry.clear_refusal(id),
            Some(_) | None => {}
        }
        refusal.map_or(Ok(()), Err)
    }
}
