//! Describes a key with only the rights to sign with it.

use aws_sdk_kms::types::SigningAlgorithmSpec;

use super::{KeyInfo, KeyState};
use crate::kms::error::KmsError;
use crate::kms::region::{RegionClient, text_of};

impl RegionClient {
    /// Fails for a key that cannot sign now. It tells nothing of the key's age, origin or replicas.
    pub(super) async fn probe(&self, key_id: &str) -> Result<KeyInfo, KmsError> {
        let send = || self.sdk.get_public_key().key_id(key_id).send();
        let reply = self.call("GetPublicKey", key_id, send).await?;
        let arn = reply.key_id().unwrap_or(key_id);
        // `GetPublicKey` answers for a disabled key too. Ed25519ph alone takes no raw message.
        let mut algorithms = reply.signing_algorithms().iter();
        let takes_raw = |one: &&SigningAlgorithmSpec| !one.as_str().contains("_PH_");
        if let Some(algorithm) = algorithms.find(takes_raw) {
            let call = self.sdk.sign().key_id(arn).message(vec![0].into());
            let call = call.signing_algorithm(algorithm.clone());
            self.dry_run(arn, call).await?;
        }
        Ok(KeyInfo {
            id: crate::kms::short_name(arn).to_owned(),
            arn: arn.to_owned(),
            spec: text_of(reply.key_spec()),
            usage: text_of(reply.key_usage()),
            state: KeyState::Enabled,
            made_at: None,
            description: String::new(),
            primary_arn: None,
            is_imported: false,
        })
    }
}
