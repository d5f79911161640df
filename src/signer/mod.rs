//! An issuer's keyring, and the CA in it that signs. A request goes in, and a verified certificate comes out.

pub mod availability;
mod barred;
mod key;
mod keyring;
mod recorded;
#[cfg(test)]
pub mod testing;

use std::sync::Arc;
use std::time::Duration;

pub use barred::BarredKeys;
pub use key::{CaKey, KeyRef, Purpose, SignError, Unrecorded, UnusableKey, signing_key};
pub use keyring::{Ca, Keyring, Retired, Staged};
pub use recorded::AwaitingRecord;

use crate::pki::adjustment::Adjustment;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::csr::{CsrError, UncheckedCsr, VerifiedCsr};
use crate::pki::leaf::{Leaf, LeafError};
use crate::pki::policy::pod::{self, PodError, PodKey, PodProfile};
use crate::pki::policy::{self, Allowed, Asked, Labels, Policy, Refusal, Terms};
use crate::pki::serial;
use crate::pki::time::{Time, Validity};
use crate::pki::unsigned::{Entropy, Issuer, Urls};
use crate::record::Receipt;

/// All that a ready issuer needs to sign a request.
#[derive(PartialEq)]
pub struct Signer {
    pub keyring: Keyring,
    pub ca: Arc<SigningCa>,
    pub key: CaKey,
}

/// All that decides what the current CA's certificates say.
#[derive(Debug, PartialEq, Eq)]
pub struct SigningCa {
    pub key: KeyRef,
    pub chain: Chain,
    pub urls: Urls,
    pub backdate: Duration,
    pub barred_keys: BarredKeys,
    /// None unless it signs for pods.
    pub pods: Option<Box<PodProfile>>,
    /// The issuer's own policy, then its ancestors'.
    pub policies: Vec<Arc<Policy>>,
    /// PEM.
    pub trust_bundle: Arc<str>,
}

/// What a request brings to be certified.
#[derive(Debug, PartialEq, Eq)]
pub enum Input {
    Csr(UncheckedCsr),
    PodKey(Box<PodKey>),
}

/// A signed certificate that is still to be written to its request.
#[derive(Debug)]
pub struct Issued {
    pub leaf: Certificate,
    /// The leaf, then the intermediates.
    pub chain_pem: String,
    pub trust_bundle: Arc<str>,
    pub validity: Validity,
    pub adjustments: Vec<Adjustment>,
    signed_by: Arc<SigningCa>,
    /// The labels of its namespace that it was checked against.
    pub labels: Option<Arc<Labels>>,
    /// After this, too much of its life has gone for it to be published.
    pub fresh_until: Time,
    /// It may be published only once its line is in the record.
    pub receipt: Receipt,
}

impl Issued {
    /// The chain of the CA that signed it.
    pub fn chain(&self) -> &Chain {
        &self.signed_by.chain
    }
}

#[derive(Debug, thiserror::Error)]
pub enum IssueError {
    #[error(transparent)]
    Csr(#[from] CsrError),
    #[error(transparent)]
    Pod(#[from] PodError),
    #[error("the issuer signs no pod certificates; set podCertificates: {{}} in its spec")]
    NotForPods,
    #[error(
        "this key was revoked, so it is not certified again; use a new key, as a Certificate does with \
         privateKey.rotationPolicy: Always"
    )]
    RevokedKey,
    #[error(transparent)]
    Policy(#[from] Refusal),
    #[error(transparent)]
    Leaf(#[from] LeafError),
    #[error(transparent)]
    Sign(#[from] SignError),
}

/// What the caller must do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The request itself is at fault.
    Fail,
    Retry,
    /// Retry, and have the issuer look at its key: the fault may be there for every request.
    RetryAndCheckKey,
    /// Nothing helps until the issuer changes.
    Wait,
}

impl IssueError {
    pub fn next(&self) -> Next {
        match self {
            Self::Csr(_)
            | Self::Pod(
                PodError::Malformed(_)
                | PodError::Key(_)
                | PodError::DottedAccount(_)
                | PodError::LongCommonName(_),
            )
            | Self::RevokedKey
            | Self::Policy(_)
            | Self::Leaf(
                LeafError::NoDuration
                | LeafError::Breached(_)
                | LeafError::BadName(_)
                | LeafError::BadConstraint(_)
                | LeafError::Encode(_),
            ) => Next::Fail,
            Self::Leaf(LeafError::ChainEnding(_))
            | Self::Pod(PodError::ChainEnding)
            | Self::NotForPods => Next::Wait,
            Self::Sign(error) if error.is_transient() => Next::Retry,
            Self::Sign(_) => Next::RetryAndCheckKey,
        }
    }
}

/// The last moment to publish a certificate: after a tenth of its life, so that cert-manager never
/// gets one that is due already. That counts from the signing, or a backdate would use it up.
fn fresh_until(input: &Input, signed_at: Time, validity: Validity) -> Time {
    const SHORTEST: Duration = Duration::from_secs(5);
    match input {
        Input::Csr(_) => signed_at.plus((signed_at.until(validity.not_after) / 10).max(SHORTEST)),
        Input::PodKey(_) => validity.not_before.plus(pod::LATEST_WRITE),
    }
}

pub fn entropy() -> Result<Entropy, SignError> {
    let mut entropy = Entropy::default();
    aws_lc_rs::rand::fill(&mut entropy).map_err(|_| SignError::NoEntropy)?;
    Ok(entropy)
}

impl SigningCa {
    /// Whether the labels in `terms` let the namespace ask, and get it any grant that it needs.
    /// None if that depends on labels that are not known.
    pub fn selects(&self, input: &Input, terms: &Terms) -> Option<bool> {
        let Some(namespace) = &terms.namespace else {
            return Some(true);
        };
        let labels = terms.namespace_labels.as_deref();
        let mut answers = (self.policies.iter()).map(|policy| policy.selects(namespace, labels));
        let may_ask = answers.try_fold(true, |all, answer| Some(answer? && all))?;
        let grants_by_label = self.policies.iter().any(|policy| policy.grants_by_label());
        if may_ask && grants_by_label && self.refuses_a_name(input, terms) {
            return labels.map(|_| false);
        }
        Some(may_ask)
    }

    fn refuses_a_name(&self, input: &Input, terms: &Terms) -> bool {
        let csr = match input {
            Input::Csr(csr) => csr.verify().ok(),
            Input::PodKey(key) => (self.pods.as_ref()).and_then(|pods| pods.csr(key, terms).ok()),
        };
        let policies: Vec<_> = self.policies.iter().map(Arc::as_ref).collect();
        csr.is_some_and(|csr| policy::check_names(&policies, &Asked::of(&csr), terms).is_err())
    }

    pub fn issuer(&self) -> Issuer<'_> {
        Issuer {
            chain: &self.chain,
            key: &self.key.signing,
            urls: &self.urls,
            backdate: self.backdate,
        }
    }

    /// Turns a pod's request into a CSR and terms like any other's, and also gives its backdate.
    fn for_pod(
        &self,
        key: &PodKey,
        terms: &mut Terms,
        now: Time,
    ) -> Result<(VerifiedCsr, Duration), IssueError> {
        let profile = self.pods.as_ref().ok_or(IssueError::NotForPods)?;
        let csr = profile.csr(key, terms)?;
        let life = pod::validity(
            terms.duration,
            &self.policies,
            &self.chain,
            self.backdate,
            now,
        )?;
        terms.usages = profile.usages(&self.policies);
        terms.duration = now.until(life.not_after);
        Ok((csr, life.not_before.until(now)))
    }
}

impl Signer {
    pub async fn issue(
        &self,
        input: &Input,
        mut terms: Terms,
        purpose: Purpose<'_>,
        now: Time,
    ) -> Result<Issued, IssueError> {
        let (csr, backdate) = match input {
            Input::Csr(csr) => (csr.verify()?, self.ca.backdate),
            Input::PodKey(key) => self.ca.for_pod(key, &mut terms, now)?,
        };
        if self.ca.barred_keys.contain(&csr.key) {
            return Err(IssueError::RevokedKey);
        }
        let namespace = terms.namespace.as_deref();
        let serial = serial::bind(entropy()?, namespace, self.ca.chain.certificate());
        let labels = terms.namespace_labels.clone();
        let allowed = Allowed::by(self.ca.policies.iter().map(Arc::as_ref), csr, terms)?;
        let issuer = Issuer {
            backdate,
            ..self.ca.issuer()
        };
        let leaf = Leaf::build(allowed, issuer, now, &serial)?;
        let chain = &self.ca.chain;
        let certifying = self.key.certify(leaf.unsigned, Some(chain), purpose);
        let Unrecorded { signed, receipt } = certifying.await?;
        let leaf_first = std::iter::once(&signed).chain(chain.intermediates());
        Ok(Issued {
            chain_pem: leaf_first.map(Certificate::to_pem).collect(),
            trust_bundle: self.ca.trust_bundle.clone(),
            adjustments: leaf.adjustments,
            signed_by: self.ca.clone(),
            labels,
            validity: signed.validity,
            fresh_until: fresh_until(input, now, signed.validity),
            receipt,
            leaf: signed,
        })
    }

    /// Whether a certificate that is not written yet is the one that we would sign now.
    pub fn would_still_issue(&self, issued: &Issued, now: Time) -> bool {
        now <= issued.fresh_until && !issued.receipt.is_late() && issued.signed_by == self.ca
    }
}
