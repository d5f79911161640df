//! The way of a key into KMS: make an empty key, name it, fill it. Each step looks for what an
//! earlier run has done, so one that died anywhere is finished by the next.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::source::ExistingCa;
use crate::cli::aws_flags::{explain, retrying, retrying_while};
use crate::kms::{Call, Change, Class, Client, KeyInfo, KeyState, KmsError, NewKey, ReadCall};
use crate::pki::ca::CaProfile;
use crate::pki::key::{Fingerprint, sha256};
use crate::pki::unsigned::{SigningKey, Unsigned};
use crate::signer::{CaKey, KeyRef, SignError};

/// Finds a key that was made but never got its alias.
const IMPORT_TAG: &str = "cert-manager.skyscanner.net/import";
/// KMS shows a change to other calls only eventually, and mostly within seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(500);

/// An import, and how far it has come.
pub struct Upload<'a> {
    client: &'a Arc<Client>,
    alias: &'a str,
    ca: &'a ExistingCa,
    key: Option<KeyInfo>,
    has_alias: bool,
}

impl<'a> Upload<'a> {
    /// Only reads.
    pub async fn plan(
        client: &'a Arc<Client>,
        alias: &'a str,
        ca: &'a ExistingCa,
    ) -> Result<Self, String> {
        let mut upload = Self {
            client,
            alias,
            ca,
            key: None,
            has_alias: false,
        };
        let aliased = upload.ask(ReadCall::Describe).await;
        upload.key = aliased.map_err(|error| explain(&error))?;
        upload.has_alias = upload.key.is_some();
        if !upload.has_alias {
            upload.key = upload.left_by_earlier_run().await?;
        }
        if let Some(key) = &upload.key {
            upload.check_fits(key).await?;
        }
        Ok(upload)
    }

    /// None if the private key need not be sent.
    pub fn question(&self) -> Option<String> {
        let target = match &self.key {
            Some(key) if key.state == KeyState::Enabled => return None,
            Some(key) => format!("the empty KMS key {}", key.arn),
            None => format!("a new KMS key in {}", self.client.region()),
        };
        let alias = self.alias;
        Some(format!(
            "Copy its private key into {target}, with the alias {alias}?"
        ))
    }

    /// Gives the key's ARN.
    pub async fn finish(&self) -> Result<String, String> {
        let key = match &self.key {
            Some(key) => key.clone(),
            None => self.create().await?,
        };
        // The alias comes first, so that the private key is never in a key that has no name.
        if !self.has_alias {
            self.name(&key.arn).await?;
        }
        if key.state != KeyState::Enabled {
            self.fill(&key.arn).await?;
            let is_enabled = |key: &KeyInfo| key.state == KeyState::Enabled;
            self.await_aliased("that the key is enabled", is_enabled)
                .await?;
            self.check_public_key(&key.arn).await?;
        }
        Ok(key.arn)
    }

    /// Shows that the key works before anyone deletes the original. It signs a CSR, which grants
    /// nothing, and is thrown away.
    pub async fn sign_once(&self, arn: &str) -> Result<(), String> {
        let certificate = self.ca.chain.certificate();
        let key = KeyRef {
            arn: arn.to_owned(),
            signing: SigningKey::new(&certificate.key, None).ok_or("the CA's key cannot sign")?,
        };
        let signer = CaKey::new(self.client.clone(), key.clone());
        let profile = CaProfile::new(certificate.subject.clone(), None, None);
        let attempt = async || match profile.csr(&key.signing) {
            Ok(csr) => signer.sign(csr, Unsigned::into_csr_pem).await.map(Some),
            Err(_) => Ok(None),
        };
        // A key that was just filled may be refused for a moment.
        let may_pass = |error: &SignError| matches!(error, SignError::Kms(error) if error.class.is_transient() || error.class == Class::Refused);
        let cause = match retrying_while(may_pass, attempt).await {
            Ok(Some((_, signature))) => {
                let id = signature.request_id;
                eprintln!("Its trial signature verifies (KMS request {id}).");
                return Ok(());
            }
            Ok(None) => "the CA's name is too long".to_owned(),
            // A key policy may rightly let only the controller sign.
            Err(SignError::Kms(error)) if error.class == Class::Denied => error.cause(),
            Err(SignError::Kms(error)) => return Err(explain(&error)),
            Err(_) => {
                return Err(format!(
                    "{arn} made a signature that the CA's certificate does not verify; keep the original key, and run the command again"
                ));
            }
        };
        eprintln!(
            "Warning: no trial signature was made, so keep the original key until the issuer has signed: {cause}."
        );
        Ok(())
    }

    async fn ask(&self, question: ReadCall) -> Result<Option<KeyInfo>, KmsError> {
        let call = Call::Ask(question);
        let reply = retrying(async || self.client.perform(self.alias, &call).await).await?;
        Ok(reply.key().cloned())
    }

    fn fingerprint(&self) -> Fingerprint {
        self.ca.chain.certificate().key.fingerprint()
    }

    /// The same for each run with this key and alias.
    fn tag_value(&self) -> String {
        let both = format!("{} {}", self.fingerprint(), self.alias);
        hex::encode(sha256(both.as_bytes()))
    }

    async fn left_by_earlier_run(&self) -> Result<Option<KeyInfo>, String> {
        let question = ReadCall::FindTagged {
            tag: IMPORT_TAG,
            value: self.tag_value(),
            since: 0,
        };
        let is_kept = |key: &KeyInfo| !matches!(key.state, KeyState::PendingDeletion { .. });
        match self.ask(question).await {
            Ok(found) => Ok(found.filter(is_kept)),
            // Most accounts have keys whose tags we may not read. At worst, an empty key is left over.
            Err(error) if error.class == Class::Denied => {
                eprintln!(
                    "Warning: if an earlier run was cut short, it may have left an empty key with the tag {IMPORT_TAG}. \
                     Not every key could be searched: {}.",
                    error.cause()
                );
                Ok(None)
            }
            Err(error) => Err(explain(&error)),
        }
    }

    async fn check_fits(&self, key: &KeyInfo) -> Result<(), String> {
        let KeyInfo {
            arn, spec, usage, ..
        } = key;
        let (alias, wanted) = (self.alias, self.ca.spec);
        if spec != wanted || usage != "SIGN_VERIFY" {
            return Err(format!(
                "{alias} already names {arn}, which is {spec} for {usage}, not {wanted} for SIGN_VERIFY; choose another --alias"
            ));
        }
        let state = match &key.state {
            KeyState::Enabled => return self.check_public_key(arn).await,
            KeyState::Other(state) if state == "PendingImport" => return Ok(()),
            KeyState::Other(state) => state,
            KeyState::Disabled => "Disabled",
            KeyState::Creating => "Creating",
            KeyState::PendingDeletion { .. } => "PendingDeletion",
        };
        Err(format!(
            "{arn}, the key of {alias}, has the state {state}; enable it, or choose another --alias"
        ))
    }

    async fn check_public_key(&self, arn: &str) -> Result<(), String> {
        let found = retrying(async || self.client.public_key(arn).await).await;
        let found = found.map_err(|error| explain(&error))?;
        if Fingerprint::of(&found.der) == self.fingerprint() {
            return Ok(());
        }
        Err(self.taken_by(arn))
    }

    fn taken_by(&self, arn: &str) -> String {
        let alias = self.alias;
        format!(
            "{alias} already names {arn}, which is another key than this CA's; choose another --alias"
        )
    }

    /// Never tried twice, since a call with no answer may have made a key.
    async fn create(&self) -> Result<KeyInfo, String> {
        let key = NewKey {
            spec: self.ca.spec.to_owned(),
            description: Some("A CA's key, imported by kms-issuer".to_owned()),
            policy: None,
            tags: [(IMPORT_TAG.to_owned(), self.tag_value())].into(),
        };
        let created = self.client.create_empty_key(&key).await;
        created.map_err(|error| match error.class {
            Class::Denied => format!("{}; allow kms:CreateKey and kms:TagResource", error.cause()),
            _ => explain(&error),
        })
    }

    async fn name(&self, arn: &str) -> Result<(), String> {
        let call = Call::Change(Change::CreateAlias(self.alias.to_owned()));
        match once_visible(async || self.client.perform(arn, &call).await).await {
            // It may be ours, from a call whose answer was lost.
            Err(error) if error.class != Class::AlreadyExists => return Err(explain(&error)),
            _ => {}
        }
        let aliased = self.await_aliased("the alias", |_| true).await?;
        if aliased.arn != arn {
            return Err(self.taken_by(&aliased.arn));
        }
        Ok(())
    }

    async fn fill(&self, arn: &str) -> Result<(), String> {
        let parameters = once_visible(async || self.client.import_parameters(arn).await).await;
        let parameters = parameters.map_err(|error| explain(&error))?;
        let wrapped = (self.ca.key.wrapped_for(&parameters.wrapping_key))
            .map_err(|_| "KMS gave a wrapping key that is not usable; run the command again")?;
        let sent = once_visible(async || self.client.import(arn, &parameters, &wrapped).await);
        sent.await.map_err(|error| explain(&error))
    }

    /// Waits, since a KMSKey that saw no alias would make a key of its own.
    async fn await_aliased(
        &self,
        what: &str,
        is_done: impl Fn(&KeyInfo) -> bool,
    ) -> Result<KeyInfo, String> {
        let deadline = Instant::now() + LONGEST_WAIT;
        while Instant::now() < deadline {
            let found = self.ask(ReadCall::Describe).await;
            if let Some(key) = found.map_err(|error| explain(&error))?.filter(&is_done) {
                return Ok(key);
            }
            sleep(PAUSE).await;
        }
        Err(format!(
            "KMS does not show {what} yet; run the command again"
        ))
    }
}

/// For a call about a key that may be too new for KMS to find.
async fn once_visible<T>(call: impl AsyncFn() -> Result<T, KmsError>) -> Result<T, KmsError> {
    let deadline = Instant::now() + LONGEST_WAIT;
    loop {
        match retrying(&call).await {
            Err(error) if error.class == Class::NotFound && Instant::now() < deadline => {
                sleep(PAUSE).await;
            }
            outcome => return outcome,
        }
    }
}
