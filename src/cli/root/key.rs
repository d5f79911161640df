//! The root's key in KMS, and what to tell someone who cannot sign with it.

use super::folder::{Folder, List};
use crate::aws::clock::{self, ClockState};
use crate::cli::aws_flags::{AwsFlags, explain, retrying, retrying_while};
use crate::cli::flags::Flags;
use crate::kms::{self, Class, KmsError, Signature};
use crate::pki::certificate::Certificate;
use crate::pki::crl::{Edition, Revoked};
use crate::pki::unsigned::{BadSignature, EncodeError, Unsigned};
use crate::signer::{CaKey, KeyRef, SignError, signing_key};

pub struct RootKey {
    pub key: KeyRef,
    signer: CaKey,
}

/// Why a folder's key cannot be used.
pub enum KeyError {
    Unreachable(String),
    /// KMS answered, with a key that is not the root's.
    Mismatch(String),
}

impl From<KeyError> for String {
    fn from(error: KeyError) -> Self {
        let (KeyError::Unreachable(message) | KeyError::Mismatch(message)) = error;
        message
    }
}

impl RootKey {
    /// This works while the key is disabled.
    pub async fn find(
        flags: &Flags,
        aws: &AwsFlags,
        key_id: &str,
        algorithm: Option<&str>,
    ) -> Result<Self, KeyError> {
        let client = aws
            .kms(flags, key_id)
            .await
            .map_err(KeyError::Unreachable)?;
        let found = retrying(async || client.public_key(key_id).await).await;
        let found = found.map_err(|error| KeyError::Unreachable(advise(&error, key_id)))?;
        let key = signing_key(&found, algorithm)
            .map_err(|error| KeyError::Mismatch(error.to_string()))?;
        let signer = CaKey::new(client, key.clone());
        Ok(Self { key, signer })
    }

    pub async fn of(folder: &Folder, flags: &Flags, aws: &AwsFlags) -> Result<Self, KeyError> {
        let (arn, algorithm) = (
            &folder.settings.key_arn,
            &folder.settings.signature_algorithm,
        );
        let found = Self::find(flags, aws, arn, Some(algorithm)).await?;
        if found.key.signing.public != folder.root.key {
            return Err(KeyError::Mismatch(format!(
                "the key {arn} is not the key of root.pem; restore root.json from git, or correct its keyArn"
            )));
        }
        Ok(found)
    }

    /// A dry run, so that nobody is asked to agree to what cannot be done.
    pub async fn check_can_sign(&self) -> Result<(), String> {
        // A key that was just enabled may be refused for a moment.
        let may_pass =
            |error: &KmsError| error.class.is_transient() || error.class == Class::Refused;
        let tried = retrying_while(may_pass, async || self.signer.try_signing().await).await;
        tried.map_err(|error| advise(&error, &self.key.arn))
    }

    pub async fn certify(
        &self,
        build: impl Fn() -> Result<Unsigned, EncodeError>,
    ) -> Result<(Certificate, Signature), String> {
        if let ClockState::Wrong(_) = clock::state() {
            return Err("this machine's clock is over a minute from KMS's, so the certificate's dates would be wrong; set the clock".to_owned());
        }
        self.sign(build, Unsigned::into_certificate).await
    }

    pub async fn sign_list(
        &self,
        root: &Certificate,
        edition: Edition,
        revoked: Vec<Revoked>,
    ) -> Result<(List, Signature), String> {
        let build = || edition.listing(revoked.iter().copied(), root, &self.key.signing);
        let (crl, signature) = self.sign(build, Unsigned::into_crl).await?;
        Ok((List { crl, revoked }, signature))
    }

    /// Each try signs the same bytes, so a lost reply leaves nothing valid that the folder lacks.
    async fn sign<T>(
        &self,
        build: impl Fn() -> Result<Unsigned, EncodeError>,
        verify_and_attach: fn(Unsigned, &[u8]) -> Result<T, BadSignature>,
    ) -> Result<(T, Signature), String> {
        let attempt = async || Ok(self.signer.sign(build()?, verify_and_attach).await?);
        let may_pass = |failure: &Failure| matches!(failure, Failure::Sign(SignError::Kms(error)) if error.class.is_transient());
        let outcome = retrying_while(may_pass, attempt).await;
        outcome.map_err(|failure| match failure {
            Failure::Sign(SignError::Kms(error)) => advise(&error, &self.key.arn),
            Failure::Sign(SignError::BadSignature(bad)) => format!("{bad}; run the command again"),
            other => other.to_string(),
        })
    }
}

/// Why one try at a signature failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Encode(#[from] EncodeError),
    #[error(transparent)]
    Sign(#[from] SignError),
}

fn advise(error: &KmsError, key_id: &str) -> String {
    let cause = error.cause();
    let account = key_id
        .strip_prefix("arn:")
        .and_then(|arn| arn.split(':').nth(3));
    match (error.class, kms::region_of(key_id).zip(account)) {
        (Class::Refused, Some((region, _))) => format!(
            "{cause}; if the key is disabled, enable it for the ceremony: \
             aws kms enable-key --region {region} --key-id {key_id}"
        ),
        (Class::Denied, Some((_, account))) => format!(
            "{cause}; the root's key is in the account {account}, so use that account's credentials \
             (AWS_PROFILE or --role-arn), with kms:GetPublicKey and kms:Sign in the key policy"
        ),
        _ => explain(error),
    }
}
