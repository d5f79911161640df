//! A KMS key that signs, and the only path to a signature: paced, verified, audited and recorded.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use crate::aws::clock::{self, ClockError, Reading};
use crate::kms::{self, KmsError, Message};
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::crl::Crl;
use crate::pki::key::{self, Fingerprint, KeyKind, PublicKey, sha256};
use crate::pki::name::abridge;
use crate::pki::time::Time;
use crate::pki::unsigned::{BadSignature, SigningKey, Unsigned};
use crate::record::{self, Event, Receipt, RecordError};
use crate::telemetry::audit;
use crate::telemetry::metrics::METRICS;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnusableKey {
    #[error(
        "the key {arn} has the usage {usage} and cannot sign; use a key with the usage SIGN_VERIFY"
    )]
    NotForSigning { arn: String, usage: String },
    #[error(
        "the key {arn} has the unsupported spec {spec}; use one of {}", KeyKind::spec_names().join(", ")
    )]
    Unsupported { arn: String, spec: String },
    #[error("signatureAlgorithm {wanted:?} does not fit the key; leave it out, or use {offered}")]
    WrongAlgorithm { wanted: String, offered: String },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SignError {
    #[error(transparent)]
    Kms(#[from] KmsError),
    #[error("{0}; this is retried")]
    BadSignature(#[from] BadSignature),
    #[error(transparent)]
    Clock(#[from] ClockError),
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error("the system gave no random bytes for a serial number; this is retried")]
    NoEntropy,
}

impl SignError {
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Kms(error) => error.class.is_transient(),
            Self::BadSignature(_) | Self::Clock(_) | Self::Record(_) | Self::NoEntropy => true,
        }
    }
}

/// A key in KMS, and how it signs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRef {
    pub arn: String,
    pub signing: SigningKey,
}

impl KeyRef {
    pub fn fingerprint(&self) -> Fingerprint {
        self.signing.public.fingerprint()
    }

    pub fn in_kms(&self) -> kms::Key {
        kms::Key {
            arn: self.arn.clone(),
            algorithm: self.signing.algorithm.kms_name(),
            public_key_sha256: self.fingerprint().to_string(),
            sample: self.message(b"dry run"),
        }
    }

    fn message(&self, bytes: &[u8]) -> Message {
        match self.signing.algorithm.message(&self.signing.public, bytes) {
            key::Message::Digest(digest) => Message::Digest(digest),
            key::Message::Whole(bytes) => Message::Raw(bytes),
            key::Message::Mu(mu) => Message::ExternalMu(mu),
        }
    }
}

/// Checks that what KMS returned can be a CA's key, and how it is to sign.
pub fn signing_key(found: &kms::PublicKey, algorithm: Option<&str>) -> Result<KeyRef, UnusableKey> {
    let arn = found.arn.clone();
    if found.usage != "SIGN_VERIFY" {
        let usage = found.usage.clone();
        return Err(UnusableKey::NotForSigning { arn, usage });
    }
    let public = PublicKey::from_der(&found.der).ok();
    let Some((kind, public)) = public.and_then(|public| Some((public.kind().ok()?, public))) else {
        let spec = found.spec.clone();
        return Err(UnusableKey::Unsupported { arn, spec });
    };
    let signing = SigningKey::new(&public, algorithm).ok_or_else(|| {
        let offered: Vec<_> = kind.algorithms().iter().map(|one| one.kms_name()).collect();
        UnusableKey::WrongAlgorithm {
            wanted: abridge(algorithm.unwrap_or_default()),
            offered: offered.join(", "),
        }
    })?;
    Ok(KeyRef { arn, signing })
}

/// Why a certificate is signed, for the audit line.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub request: &'a str,
    pub namespace: Option<&'a str>,
    /// The Certificate that the request says it is for.
    pub certificate: Option<&'a str>,
    /// `namespace/name`, since a pod's request is deleted long before its certificate ends.
    pub pod: Option<&'a str>,
    pub requester: &'a str,
    pub issuer: &'a str,
}

/// `signed` must not be published before the receipt says that its line is stored.
pub struct Unrecorded<T> {
    pub signed: T,
    pub receipt: Receipt,
}

/// A key, and the client that reaches it.
pub struct CaKey {
    client: Arc<kms::Client>,
    key: KeyRef,
    in_kms: kms::Key,
    /// One caller per issuer waits at the shared pacers, so a backlog delays others by one turn.
    queue: tokio::sync::Mutex<()>,
    quota_queue: QuotaQueue,
}

/// Where a signature waits for the KMS quota.
enum QuotaQueue {
    /// The caller waits, with [`CaKey::await_turn`].
    Requests,
    Cas {
        namespace: Option<String>,
    },
}

impl PartialEq for CaKey {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.client, &other.client) && self.key == other.key
    }
}

impl CaKey {
    pub fn new(client: Arc<kms::Client>, key: KeyRef) -> Self {
        Self {
            client,
            in_kms: key.in_kms(),
            key,
            queue: tokio::sync::Mutex::default(),
            quota_queue: QuotaQueue::Requests,
        }
    }

    /// The same key, for signing the CAs and CRLs of an issuer in `namespace`.
    pub fn ahead_of_requests(&self, namespace: Option<&str>) -> Self {
        let namespace = namespace.map(str::to_owned);
        Self {
            quota_queue: QuotaQueue::Cas { namespace },
            ..Self::new(self.client.clone(), self.key.clone())
        }
    }

    /// Requests wait here before they read the clock, so that a certificate starts when it is signed.
    pub async fn await_turn(&self) {
        let _front = self.queue.lock().await;
        self.client.await_turn(&self.key.arn).await;
    }

    pub fn is_quota_used_up(&self) -> bool {
        self.client.is_quota_used_up(&self.key.arn)
    }

    pub async fn try_signing(&self) -> Result<(), kms::KmsError> {
        self.in_turn(|| self.client.try_signing(&self.in_kms)).await
    }

    async fn in_turn<T, F: Future<Output = Result<T, KmsError>>>(
        &self,
        call: impl Fn() -> F,
    ) -> Result<T, KmsError> {
        match &self.quota_queue {
            QuotaQueue::Requests => call().await,
            QuotaQueue::Cas { namespace } => {
                let (arn, namespace) = (&self.key.arn, namespace.as_deref());
                Box::pin(self.client.ahead_of_requests(arn, namespace, call)).await
            }
        }
    }

    /// `chain` is that of the CA with this key, or None for a root that signs itself.
    pub async fn certify(
        &self,
        unsigned: Unsigned,
        chain: Option<&Chain>,
        purpose: Purpose<'_>,
    ) -> Result<Unrecorded<Certificate>, SignError> {
        record::admit().await?;
        let began = Reading::now();
        clock::state().check()?;
        let (certificate, signature) = self.sign(unsigned, Unsigned::into_certificate).await?;
        let names = certificate.alt_name_texts();
        let fingerprint =
            |ca: Option<&Certificate>| hex::encode(sha256(ca.unwrap_or(&certificate).der()));
        let line = audit::Signed {
            serial: &hex::encode(&certificate.serial),
            subject: &certificate.subject.to_string(),
            names: &names,
            not_before: &certificate.validity.not_before.to_string(),
            not_after: &certificate.validity.not_after.to_string(),
            is_ca: certificate.is_ca,
            request: purpose.request,
            certificate: purpose.certificate.unwrap_or_default(),
            pod: purpose.pod,
            requester: purpose.requester,
            issuer: purpose.issuer,
            key_arn: &signature.key_arn,
            ca_sha256: &fingerprint(chain.map(Chain::certificate)),
            root_sha256: &fingerprint(chain.map(Chain::root)),
            subject_key_sha256: &certificate.key.fingerprint().to_string(),
            kms_request_id: &signature.request_id,
        };
        line.log();
        let receipt = self.record(&signature, || {
            record::Line::of_certificate(&line, purpose.namespace, &certificate, chain)
        });
        // This very reply may be the first to show that our clock is wrong.
        clock::state().check()?;
        if began.has_jumped() {
            return Err(ClockError::Jumped.into());
        }
        Ok(Unrecorded {
            signed: certificate,
            receipt,
        })
    }

    pub async fn sign_crl(
        &self,
        unsigned: Unsigned,
        id: CrlId,
        issuer: &str,
    ) -> Result<Crl, SignError> {
        let (crl, signature) = self.sign(unsigned, Unsigned::into_crl).await?;
        tracing::info!(
            target: audit::TARGET,
            crl = id.to_string(),
            number = crl.edition.number,
            next_update = crl.edition.next_update.to_string(),
            issuer,
            key_arn = signature.key_arn,
            kms_request_id = signature.request_id,
            "CRL signed"
        );
        let receipt = self.record(&signature, || record::Line {
            namespace: self.namespace().map(str::to_owned),
            issuer: Some(issuer.to_owned()),
            ..record::Line::of_crl(Event::Crl, id, &crl)
        });
        check_dated_now(&crl)?;
        receipt.wait_briefly().await;
        Ok(crl)
    }

    pub async fn sign_csr(
        &self,
        unsigned: Unsigned,
        issuer: &str,
    ) -> Result<Unrecorded<String>, SignError> {
        record::admit().await?;
        let (signed, signature) = self.sign(unsigned, Unsigned::into_csr_pem).await?;
        let receipt = self.record(&signature, || record::Line {
            pem: Some(signed.clone()),
            ..record::Line::new(Event::Csr, self.namespace(), issuer)
        });
        Ok(Unrecorded { signed, receipt })
    }

    /// The namespace of the issuer whose CA, CRL or CSR is signed.
    fn namespace(&self) -> Option<&str> {
        match &self.quota_queue {
            QuotaQueue::Cas { namespace } => namespace.as_deref(),
            QuotaQueue::Requests => None,
        }
    }

    fn record(&self, signature: &kms::Signature, line: impl FnOnce() -> record::Line) -> Receipt {
        let key = &self.key.signing.public;
        record::add(|| line().signed(key, &signature.key_arn, &signature.request_id))
    }

    /// Signs and verifies. It writes no audit line, so the caller must record the signature.
    pub async fn sign<T>(
        &self,
        unsigned: Unsigned,
        verify_and_attach: fn(Unsigned, &[u8]) -> Result<T, BadSignature>,
    ) -> Result<(T, kms::Signature), SignError> {
        let (key, message) = (&self.in_kms, self.key.message(unsigned.bytes()));
        let unconfirmed = |arn: &str| drop(record::add(|| record::Line::unconfirmed(arn)));
        let sign = || self.client.sign(key, &message, &unconfirmed);
        let signature = self.in_turn(sign).await?;
        let signed = verify_and_attach(unsigned, &signature.bytes).inspect_err(|_| {
            METRICS.count_kms_error("Sign", "bad_signature");
            unconfirmed(&signature.key_arn);
        })?;
        Ok((signed, signature))
    }
}

/// A CRL that was planned before KMS corrected our clock has the wrong dates, and may lack entries
/// that have not expired.
fn check_dated_now(crl: &Crl) -> Result<(), ClockError> {
    /// Its backdate, and as long again for the signature.
    const OLDEST: Duration = Duration::from_mins(10);
    let now = Time::from_unix(0).plus(clock::now().duration_since(UNIX_EPOCH).unwrap_or_default());
    let is_recent =
        (now.minus(OLDEST)..=now.plus(clock::TOLERANCE)).contains(&crl.edition.this_update);
    is_recent.then_some(()).ok_or(ClockError::Jumped)
}
