//! What we keep of a Certificate, and when it may be triggered.

use std::time::Duration;

use super::leaf::Leaf;
use super::made_for::OwningCertificate;
use super::windows::{WindowState, Windows};
use super::{LONGEST_NAME, stamp};
use crate::api::certificate::{CertificateObject, CertificateStatus, ISSUING};
use crate::api::condition::{self, Condition, READY};
use crate::api::id::Id;
use crate::pki::time::Time;

/// Its request comes by another watch, which may be a little behind.
const WAIT_FOR_REQUEST: Duration = Duration::from_secs(5);
/// Its next status will most likely spare us the read.
const WAIT_FOR_CERT_MANAGER: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_secs(10);
const LONGEST_RETRY: Duration = Duration::from_hours(1);
const LONGEST_REREAD: Duration = Duration::from_mins(5);
/// cert-manager replaces a failed request only if that failed, in whole seconds, before the trigger.
const AFTER_A_FAILURE: Duration = Duration::from_secs(2);
/// An issuance that takes this long while no other ends is waiting for someone, such as an approver.
const PATIENCE: Duration = Duration::from_mins(1);

/// A Certificate that names one of our issuers.
#[derive(Debug)]
pub struct Tracked {
    pub issuer: Id,
    pub secret: Box<str>,
    pub version: Box<str>,
    pub generation: Option<i64>,
    pub uid: u64,
    pub revision: Option<i64>,
    /// Changes when the Secret may hold another certificate.
    pub contents: u64,
    /// The last that we knew it to have.
    pub leaf: Option<Leaf>,
    /// Set while `leaf` may not be what the Secret holds.
    pub pending_read: Option<PendingSecretRead>,
    /// Its next certificate is for the same key.
    pub keeps_key: bool,
    /// None if it may be renewed at any time.
    pub renewal: Option<Box<Renewal>>,
    is_ready: bool,
    issuance: Option<Issuance>,
    failures: Option<Tries>,
    attempt: Option<Attempt>,
    /// The API server has a version that the watch has yet to show.
    is_behind: bool,
}

#[derive(Debug)]
pub struct Renewal {
    pub windows: Windows,
    /// As a scan last worked it out.
    pub state: Option<WindowState>,
}

/// When to read a Certificate's Secret, and how earlier reads went.
#[derive(Clone, Copy, Debug)]
pub struct PendingSecretRead {
    pub read_at: Time,
    pub failed_reads: u32,
    /// It was there before we looked, so the counts that are stored may include it.
    pub was_listed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Issuance {
    seen_at: Time,
    /// cert-manager has made the key, and so is running.
    has_begun: bool,
}

#[derive(Clone, Copy, Debug)]
struct Tries {
    count: u32,
    last: Time,
}

/// Our triggers for one change.
#[derive(Clone, Copy, Debug)]
struct Attempt {
    change: u64,
    tries: Tries,
    reply: Option<Reply>,
}

/// How the API server took a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Accepted,
    /// The Certificate had changed, so this was no try.
    Overtaken,
    Refused,
}

fn back_off(tries: u32) -> Duration {
    let doubled = 2u32.saturating_pow(tries.saturating_sub(1));
    FIRST_RETRY.saturating_mul(doubled).min(LONGEST_RETRY)
}

impl Tries {
    fn of_failures(status: &CertificateStatus) -> Option<Self> {
        let count = status.failed_issuance_attempts.unwrap_or(1);
        Some(Self {
            count: count.try_into().unwrap_or(u32::MAX),
            last: Time::parse(status.last_failure_time.as_deref()?)?,
        })
    }

    fn next(self) -> Time {
        self.last.plus(back_off(self.count))
    }
}

/// It goes into a URL, and cert-manager's webhook may not have checked it.
pub fn is_object_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= LONGEST_NAME
        && name.starts_with(is_plain)
        && name.chars().all(|c| is_plain(c) || "-.".contains(c))
}

impl Tracked {
    pub fn new(object: &CertificateObject, issuer: Id, was_listed: bool, now: Time) -> Self {
        let (metadata, status) = (&object.metadata, &object.status);
        let secret = Some(object.spec.secret_name.as_str()).filter(|name| is_object_name(name));
        let ready = condition::find(&status.conditions, READY);
        let is_ready = ready.is_some_and(Condition::is_true);
        let issuing = condition::find(&status.conditions, ISSUING).filter(|found| found.is_true());
        let was_never_issued =
            ready.is_some() && !is_ready && status.not_after.is_none() && status.revision.is_none();
        let pending_read = PendingSecretRead {
            read_at: match was_listed {
                true => now,
                false if ready.is_none() || issuing.is_some() => now.plus(WAIT_FOR_CERT_MANAGER),
                false => now.plus(WAIT_FOR_REQUEST),
            },
            failed_reads: 0,
            was_listed,
        };
        Self {
            issuer,
            secret: secret.unwrap_or_default().into(),
            version: metadata.resource_version.as_deref().unwrap_or("").into(),
            generation: metadata.generation,
            uid: stamp(metadata.uid.as_deref()),
            revision: status.revision,
            contents: stamp((secret, status.revision, &status.not_after, was_never_issued)),
            leaf: None,
            pending_read: Some(pending_read).filter(|_| secret.is_some() && !was_never_issued),
            keeps_key: object.spec.private_key.is_kept(),
            renewal: Windows::of(&object.spec.renewal).map(|windows| {
                let state = None;
                Box::new(Renewal { windows, state })
            }),
            is_ready,
            issuance: issuing.map(|_| Issuance {
                seen_at: now,
                has_begun: status.next_private_key_secret_name.is_some(),
            }),
            failures: Tries::of_failures(status),
            attempt: None,
            is_behind: false,
        }
    }

    /// What it keeps on the heap, less its certificate's origin.
    pub fn text_bytes(&self) -> usize {
        let of_leaf = self.leaf.iter().filter(|leaf| leaf.issuer != self.issuer);
        let issuers = of_leaf.map(|leaf| &leaf.issuer).chain([&self.issuer]);
        let issuers: usize = issuers.map(|issuer| issuer.name.len()).sum();
        let renewal = self.renewal.as_ref();
        let renewal = renewal.map_or(0, |renewal| size_of::<Renewal>() + renewal.windows.bytes());
        self.secret.len() + self.version.len() + issuers + renewal
    }

    /// Whether cert-manager is issuing it now, and so will put such a request's certificate in its Secret.
    pub fn awaits(&self, request: &OwningCertificate, issuer: &Id) -> bool {
        self.issuance.is_some()
            && self.uid == request.uid
            && self.issuer == *issuer
            && request.revision == Some(self.revision.unwrap_or(0).saturating_add(1))
    }

    /// Whether its `renewal` is known to allow a routine trigger now.
    pub fn may_renew(&self, now: Time) -> bool {
        self.renewal.as_ref().is_none_or(|renewal| {
            (renewal.state).is_some_and(|state| state.is_open && now < state.until)
        })
    }

    /// Keeps what only we know. True if an issuance that we triggered has ended well.
    pub fn succeed(&mut self, earlier: Self) -> bool {
        if self.uid != earlier.uid {
            return false;
        }
        if self.contents == earlier.contents {
            (self.leaf, self.pending_read) = (earlier.leaf, earlier.pending_read);
        } else if self.pending_read.is_some() {
            self.leaf = earlier.leaf;
        }
        if let Some((issuance, earlier)) = self.issuance.as_mut().zip(earlier.issuance) {
            issuance.seen_at = earlier.seen_at;
        }
        if self.renewal.is_some() && self.generation == earlier.generation {
            self.renewal = earlier.renewal.or(self.renewal.take());
        }
        self.attempt = earlier.attempt;
        self.is_behind = earlier.is_behind && self.version == earlier.version;
        self.attempt.is_some() && self.revision > earlier.revision
    }

    pub fn learn(&mut self, leaf: Option<Leaf>) {
        (self.leaf, self.pending_read) = (leaf, None);
    }

    pub fn fail_to_read(&mut self, now: Time) {
        self.leaf = None;
        if let Some(pending_read) = &mut self.pending_read {
            pending_read.failed_reads = pending_read.failed_reads.saturating_add(1);
            pending_read.read_at =
                now.plus(back_off(pending_read.failed_reads).min(LONGEST_REREAD));
        }
    }

    fn attempt_for(&self, change: u64) -> Option<Attempt> {
        self.attempt.filter(|attempt| attempt.change == change)
    }

    /// When an outdated certificate may be triggered for `change`. None while that is not up to us:
    /// a trigger during an issuance is lost, and one that is not Ready is cert-manager's to mend.
    pub fn due_at(&self, change: u64) -> Option<Time> {
        if !self.is_ready
            || self.issuance.is_some()
            || self.pending_read.is_some()
            || self.is_behind
        {
            return None;
        }
        let attempt = self.attempt_for(change);
        let is_another_change = self.attempt.is_some() && attempt.is_none();
        let after_failure = self.failures.map(|failures| {
            if is_another_change {
                failures.last.plus(AFTER_A_FAILURE)
            } else {
                failures.next()
            }
        });
        let after_attempt = attempt.map(|attempt| attempt.tries.next());
        let due = after_failure.max(after_attempt);
        Some(due.unwrap_or(Time::from_unix(0)))
    }

    /// When its issuance will count as stuck. While cert-manager is down, none does.
    pub fn stuck_at(&self, last_progress: Option<Time>) -> Option<Time> {
        let Issuance { seen_at, has_begun } = self.issuance?;
        let overtaken_at = last_progress.filter(|time| *time >= seen_at);
        (has_begun || overtaken_at.is_some())
            .then(|| overtaken_at.unwrap_or(seen_at).plus(PATIENCE))
    }

    /// Whether it can be expected to catch up with `change`, and so is worth waiting for.
    pub fn is_healthy(&self, change: u64, last_progress: Option<Time>, now: Time) -> bool {
        let is_busy = self.issuance.is_some() || self.is_behind || self.pending_read.is_some();
        let accepted = |attempt: Attempt| attempt.reply == Some(Reply::Accepted);
        let was_in_vain = !is_busy && self.attempt_for(change).is_some_and(accepted);
        let is_stuck = self.stuck_at(last_progress).is_some_and(|time| time <= now);
        (self.is_ready || self.issuance.is_some())
            && self.failures.is_none()
            && !is_stuck
            && !was_in_vain
    }

    pub fn was_refused(&self) -> bool {
        self.attempt
            .is_some_and(|attempt| attempt.reply == Some(Reply::Refused))
    }

    pub fn begin_attempt(&mut self, change: u64, now: Time) {
        let earlier = self.attempt_for(change);
        let count = earlier.map_or(0, |attempt| attempt.tries.count);
        self.is_behind = true;
        self.attempt = Some(Attempt {
            change,
            tries: Tries {
                count: count.saturating_add(1),
                last: now,
            },
            // So that the issuer's condition does not flap with each retry.
            reply: self.was_refused().then_some(Reply::Refused),
        });
    }

    pub fn end_attempt(&mut self, reply: Reply) {
        self.is_behind &= reply != Reply::Refused;
        if let Some(attempt) = &mut self.attempt {
            attempt.reply = Some(reply);
            if reply == Reply::Overtaken {
                attempt.tries.count = attempt.tries.count.saturating_sub(1);
                attempt.tries.last = Time::from_unix(0);
            }
        }
    }

    /// It is up to date, or no longer ours to move.
    pub fn forget_attempt(&mut self) {
        self.attempt = None;
    }
}
