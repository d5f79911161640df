//! What a request is told, and when it is tried again.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::issuer_ref::NO_KIND;
use super::{Approved, Request, Task};
use crate::api::condition::Readiness;
use crate::api::reason::Reason;
use crate::api::request::RequestKind;
use crate::pki::leaf::LeafError;
use crate::pki::policy::RefusalKind;
use crate::record::{Receipt, State};
use crate::signer::availability::Availability;
use crate::signer::{Input, IssueError, Issued, Next};

/// The pause before a waiting request's message may be rewritten. It doubles with each rewrite.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);

/// What is written to a request's status.
pub enum Verdict {
    Issued(Box<Signed>),
    Pending(String),
    Failed {
        reason: Reason,
        message: String,
    },
    /// By us, where a request can say so: only a pod's can.
    Refused {
        reason: Reason,
        message: String,
    },
    /// By an approver.
    Denied,
    FailedEarlier {
        at: Option<String>,
    },
}

/// When a request is looked at again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requeue {
    /// Until the watch shows the request's next version, which is most often its last.
    AwaitWatch,
    AwaitIssuer,
    /// Until the record has stored the batch of this number, or fails.
    AwaitRecord(u64),
    /// With back-off, or when the issuer changes.
    Retry,
}

/// What to write, if anything, and what to do after.
pub struct Decision {
    pub verdict: Option<Verdict>,
    pub requeue: Requeue,
}

impl Decision {
    pub fn say_nothing(requeue: Requeue) -> Self {
        Self {
            verdict: None,
            requeue,
        }
    }

    pub fn finish(verdict: Verdict) -> Self {
        Self {
            verdict: Some(verdict),
            requeue: Requeue::AwaitWatch,
        }
    }

    pub fn fail(message: impl ToString) -> Self {
        Self::finish(Verdict::Failed {
            reason: Reason::SigningError,
            message: message.to_string(),
        })
    }

    fn refuse(reason: Reason, message: impl ToString) -> Self {
        let message = message.to_string();
        Self::finish(Verdict::Refused { reason, message })
    }

    pub fn pend(message: impl ToString, requeue: Requeue) -> Self {
        Self {
            verdict: Some(Verdict::Pending(message.to_string())),
            requeue,
        }
    }
}

/// What there is to sign, or the decision that takes no signature.
pub fn to_sign(request: &Request) -> Result<&Approved, Decision> {
    Err(match &request.task {
        Task::Sign(approved) => return Ok(approved),
        Task::Fail(message) => Decision::fail(message),
        Task::SayKindIsMissing => Decision::pend(
            format_args!("{NO_KIND}; use KMSIssuer or KMSClusterIssuer"),
            Requeue::AwaitWatch,
        ),
        Task::Refuse { reason, message } => Decision::refuse(*reason, message),
        Task::FindKey => {
            Decision::fail("the request has neither stubPKCS10Request nor pkixPublicKey")
        }
        Task::Deny => Decision::finish(Verdict::Denied),
        Task::AddFailureTime(at) => Decision::finish(Verdict::FailedEarlier { at: at.clone() }),
    })
}

pub fn ready_signer<Signer>(
    availability: Availability<Signer>,
    approved: &Approved,
) -> Result<Arc<Signer>, Decision> {
    Err(match availability {
        Availability::Ready(signer) => return Ok(signer),
        Availability::Undecided => Decision::say_nothing(Requeue::AwaitIssuer),
        // A bad CSR need not wait to be told so.
        Availability::NotReady(why) => {
            let fault = match &approved.input {
                Input::Csr(csr) => csr.verify().err(),
                Input::PodKey(_) => None,
            };
            fault.map_or_else(|| Decision::pend(why, Requeue::AwaitIssuer), Decision::fail)
        }
    })
}

/// `answer` is whether the requester may reference the issuer, or why that is not known.
pub fn access(approved: &Approved, answer: Result<bool, String>) -> Result<(), Decision> {
    Err(match answer {
        Ok(true) => return Ok(()),
        Ok(false) => Decision::finish(Verdict::Failed {
            reason: Reason::DeniedReference,
            message: format!(
                "{:?} may not reference {}; in its namespace, allow them the verb reference on signers.cert-manager.io by its name",
                approved.requester.username, approved.issuer
            ),
        }),
        Err(error) => Decision::pend(
            format!("the requester's access could not be checked ({error}); this is retried"),
            Requeue::Retry,
        ),
    })
}

pub fn not_signed(approved: &Approved, error: &IssueError) -> Decision {
    match (&approved.input, error) {
        (Input::PodKey(_), IssueError::Policy(refusal)) => {
            return match refusal.kind {
                RefusalKind::KeyType => Decision::refuse(Reason::UnsupportedKeyType, refusal),
                RefusalKind::Constraint => Decision::fail(refusal),
                _ => Decision::refuse(Reason::PolicyRefused, refusal),
            };
        }
        // The specs allow these names, so a CA that does is on its way. The kubelet never asks twice.
        (Input::PodKey(_), IssueError::Leaf(LeafError::Breached(breach))) => {
            let message = format!("waiting for a CA that may sign for this pod, since {breach}");
            return Decision::pend(message, Requeue::AwaitIssuer);
        }
        (_, IssueError::NotForPods) => {
            let message = format!("{}: {error}", approved.issuer);
            return Decision::pend(message, Requeue::AwaitIssuer);
        }
        _ => {}
    }
    match error.next() {
        // Without the error's time, which each renewal of a short-lived CA would change.
        Next::Wait if matches!(error, IssueError::Leaf(LeafError::ChainEnding(_))) => {
            Decision::pend(
                "the CA's chain runs out in under five seconds; waiting for it to be renewed",
                Requeue::AwaitIssuer,
            )
        }
        Next::Fail => Decision::fail(error),
        Next::Wait => Decision::pend(error, Requeue::AwaitIssuer),
        Next::Retry | Next::RetryAndCheckKey => Decision::pend(error, Requeue::Retry),
    }
}

/// Succeeds once the certificate is in the record, and so may be published.
pub fn recorded(receipt: &Receipt) -> Result<(), Decision> {
    match receipt.state() {
        State::Stored => Ok(()),
        State::Queued(batch) => Err(Decision::say_nothing(Requeue::AwaitRecord(batch))),
        State::Failing(error) => Err(Decision::pend(error, Requeue::Retry)),
    }
}

/// A certificate, and the version of the request that it was signed for.
pub struct Signed {
    pub issued: Issued,
    pub request: Arc<Request>,
}

impl Signed {
    pub fn bytes(&self) -> usize {
        // Parsed, the leaf takes about three times its DER.
        let certificates = self.issued.chain_pem.len() + 3 * self.issued.leaf.der().len();
        self.request.bytes() + size_of::<Self>() + certificates
    }
}

/// Whether a later version asks for the same certificate. The annotations that give a
/// CertificateSigningRequest its lifetime and `isCA` can be edited at any time.
pub fn asks_the_same(before: &Request, now: &Approved) -> bool {
    matches!(&before.task, Task::Sign(before) if **before == *now)
}

/// The last message that a waiting request was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastMessage {
    message_hash: u64,
    writes: u32,
    stands_until: Instant,
}

/// Whether a waiting request's message is to be written now.
#[derive(Debug, PartialEq, Eq)]
pub enum WhenToWrite {
    AlreadySaid,
    NotBefore(Instant),
    Now(LastMessage),
}

/// Keeps an issuer that changes all the time from costing a write for each request and change.
pub fn when_to_write(
    request: &Request,
    message: &str,
    last: Option<LastMessage>,
    now: Instant,
) -> WhenToWrite {
    let message_hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(message);
    let is_said = match request.kind {
        RequestKind::CertManager => {
            Readiness::no(Reason::Pending, message).is_said_by(request.ready.as_deref())
        }
        // Its status cannot say that it waits, so it is told by an Event.
        RequestKind::Kubernetes | RequestKind::Pod(_) => {
            last.is_some_and(|last| last.message_hash == message_hash)
        }
    };
    match last {
        _ if is_said => WhenToWrite::AlreadySaid,
        Some(last) if now < last.stands_until => WhenToWrite::NotBefore(last.stands_until),
        _ => {
            let writes = last.map_or(0, |last| last.writes);
            let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(writes));
            WhenToWrite::Now(LastMessage {
                message_hash,
                writes: writes.saturating_add(1),
                stands_until: now + pause.min(LONGEST_PAUSE),
            })
        }
    }
}

#[cfg(test)]
mod tests;
