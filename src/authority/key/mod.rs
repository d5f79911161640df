//! Every decision about a KMSKey. The controller calls [`plan`], carries the step out, adds what came
//! of it to the [`Facts`], and plans again, until the step is one that ends the reconcile.
//!
//! Each plan starts from the top, and runs until it needs something that the facts do not hold yet.

mod acquire;
mod claim;
mod facts;
mod maintain;
mod release;
mod replicas;
pub mod spec;

pub use self::claim::{AliasLookup, alias_lookup};
pub use self::facts::{Attempt, Caller, Facts, OtherObjects, Request, Settings};
pub use self::spec::{AliasPlace, holds_alias};
use super::health::{self, Health};
use super::limits;
use super::problem::Problem;
use crate::api::condition::Readiness;
use crate::api::given;
use crate::api::key::{Creation, FINALIZER, KeyStatus};
use crate::api::notice::Notice;
use crate::api::reason::Reason;
use crate::api::stored::Key;
use crate::kms::{self, Call, Change, KeyInfo, KmsError, ReadCall, Reply};
use crate::pki::time::Time;

/// What the controller is to do next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Start those of these calls that are not under way, and plan again when any has ended. There is
    /// at most one for each region, so that a lost region holds up no other.
    Call(Vec<Request>),
    /// Read the object past the cache: keys are made and destroyed on what it says.
    Reread,
    /// Take the alias for this KMSKey, unless another in the cluster has it.
    ReserveAlias,
    AddFinalizer,
    /// Record progress, or the `attempts` that are about to be made.
    Store {
        write: Write,
        attempts: Vec<Attempt>,
    },
    /// Ends the reconcile.
    Finish {
        write: Write,
        readiness: Readiness,
        is_done: bool,
    },
    /// Ends the reconcile, and the object.
    RemoveFinalizer(Vec<Notice>),
    /// Ends the reconcile, and leaves alone what could not be read.
    Report(Problem),
}

/// A status to store, with its Events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub status: KeyStatus,
    /// False for facts about KMS, which must be recorded even if the object was edited meanwhile.
    pub only_if_unchanged: bool,
    /// To send once the status is stored.
    pub notes: Vec<Notice>,
}

pub fn plan(key: &Key, facts: &Facts, other_objects: &dyn OtherObjects, now: Time) -> Step {
    let planner = Planner {
        key,
        facts,
        other_objects,
        now,
    };
    let mut draft = Draft {
        status: key.status.clone(),
        notes: Vec::new(),
    };
    // First, so that nothing else that is wrong can leave the claimed key open.
    let claims = planner.update_claims(&mut draft.status).map(drop);
    let mut finalizers = key.metadata.finalizers.iter().flatten();
    let has_finalizer = finalizers.any(|name| name == FINALIZER);

    let outcome = if let Some(problem) = limits::why_unread(key) {
        match claims {
            Ok(()) => return Step::Report(problem),
            Err(halt) => Err(halt),
        }
    } else if facts.has_outdated_crds {
        claims.and(Err(Problem::outdated_crds("KMSKeys are left alone").into()))
    } else if key.metadata.deletion_timestamp.is_none() {
        match (claims, has_finalizer) {
            (Ok(()), false) => return Step::AddFinalizer,
            (Err(halt), false) => Err(halt),
            (claims, true) => planner.keep(claims, &mut draft),
        }
    } else if has_finalizer {
        match claims.and_then(|()| planner.release(&mut draft)) {
            Ok(()) => return Step::RemoveFinalizer(draft.notes),
            Err(halt) => Err(halt),
        }
    } else {
        let message = "the KMSKey is being deleted, and waits for another controller's finalizer";
        claims.and(Err(Problem::new(Reason::Deleting, message).into()))
    };
    planner.conclude(draft, outcome)
}

/// The status that the facts so far lead to, and the Events that go with it.
struct Draft {
    status: KeyStatus,
    notes: Vec<Notice>,
}

/// Why a plan goes no further.
#[derive(Clone, Debug)]
enum Halt {
    Needs(Need),
    /// KMS has yet to show something that we made.
    Creating(String),
    Kms(KmsError),
    Problem(Problem),
}

/// What a plan needs the controller to do before it can go on.
#[derive(Clone, Debug)]
enum Need {
    Calls(Vec<Request>),
    Reread,
    Alias,
    Store(Vec<Attempt>),
}

type Flow<T> = Result<T, Halt>;

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<KmsError> for Halt {
    fn from(error: KmsError) -> Self {
        Self::Kms(error)
    }
}

impl From<Need> for Halt {
    fn from(need: Need) -> Self {
        Self::Needs(need)
    }
}

impl Halt {
    /// What to tell the user, unless the plan only needs another step.
    fn into_problem(self) -> Result<Problem, Need> {
        match self {
            Self::Needs(need) => Err(need),
            Self::Creating(message) => Ok(Problem::new(Reason::Creating, message)),
            Self::Kms(error) => Ok(error.into()),
            Self::Problem(problem) => Ok(problem),
        }
    }
}

impl Need {
    /// What to do next for two regions at once. Calls can wait, since the next plan names them again.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Store(these), Self::Store(those)) => Self::Store([these, those].concat()),
            (Self::Calls(these), Self::Calls(those)) => Self::Calls([these, those].concat()),
            (store @ Self::Store(_), _) | (_, store @ Self::Store(_)) => store,
            (Self::Calls(_), need) | (need, _) => need,
        }
    }

    /// Fails while any of these needs another step.
    fn of_all<'a>(halts: impl IntoIterator<Item = &'a Halt>) -> Result<(), Self> {
        let needs = halts.into_iter().filter_map(|halt| match halt {
            Halt::Needs(need) => Some(need.clone()),
            Halt::Creating(_) | Halt::Kms(_) | Halt::Problem(_) => None,
        });
        needs.reduce(Self::and).map_or(Ok(()), Err)
    }
}

struct Planner<'a> {
    key: &'a Key,
    facts: &'a Facts,
    other_objects: &'a dyn OtherObjects,
    now: Time,
}

/// The ARN, or the bare id that the Go issuer recorded.
fn recorded_key(status: &KeyStatus) -> Option<&str> {
    given(&status.key_arn).or(given(&status.key_id))
}

impl<'a> Planner<'a> {
    fn conclude(&self, draft: Draft, outcome: Flow<Readiness>) -> Step {
        let mut write = Write {
            status: draft.status,
            only_if_unchanged: !self.facts.is_fresh,
            notes: draft.notes,
        };
        let readiness = match outcome.or_else(|halt| halt.into_problem().map(Readiness::from)) {
            Ok(readiness) => readiness,
            Err(Need::Calls(requests)) => return Step::Call(requests),
            Err(Need::Reread) => return Step::Reread,
            Err(Need::Alias) => return Step::ReserveAlias,
            // A write that changes nothing is not sent, and so would not show that the object is current.
            Err(Need::Store(_)) if !self.facts.is_fresh && write.status == self.key.status => {
                return Step::Reread;
            }
            Err(Need::Store(attempts)) => {
                write.only_if_unchanged |= !attempts.is_empty();
                return Step::Store { write, attempts };
            }
        };
        let metadata = &self.key.metadata;
        if self.key.current_ready().is_none() && metadata.deletion_timestamp.is_none() {
            write.notes.extend(spec::deletion_window(&self.key.spec).1);
        }
        write.status.conditions = Health::of(&readiness).conditions(&readiness, self.key, self.now);
        write.status.observed_generation =
            health::observed_generation(self.key, self.facts.settings.crds);
        // Retrying cannot make a key multi-Region.
        let is_done = [Reason::Issued, Reason::NotMultiRegion].contains(&readiness.reason);
        Step::Finish {
            write,
            readiness,
            is_done,
        }
    }

    fn alias(&self) -> &'a str {
        &self.key.spec.alias_name
    }

    /// The region of the key that this object stands for.
    fn home(&self) -> Option<&'a str> {
        (given(&self.key.status.key_arn).and_then(kms::region_of))
            .or(given(&self.key.spec.region))
            .or(self.facts.settings.default_region.as_deref())
    }

    /// `key_id` is in the key's own region, unless it is an ARN.
    fn request(&self, key_id: &str, call: Call) -> Request {
        Request {
            caller: Caller::Spec,
            region: kms::region_of(key_id).or(self.home()).map(str::to_owned),
            key_id: key_id.to_owned(),
            call,
        }
    }

    fn reply(&self, request: Request) -> Flow<&'a Reply> {
        match self.facts.answer(&request) {
            Some(answer) => Ok(answer.as_ref().map_err(KmsError::clone)?),
            None if matches!(request.call, Call::Change(_)) && !self.facts.is_fresh => {
                Err(Need::Reread.into())
            }
            None => Err(Need::Calls(vec![request]).into()),
        }
    }

    fn ask(&self, key_id: &str, read_call: ReadCall) -> Flow<&'a Reply> {
        self.reply(self.request(key_id, Call::Ask(read_call)))
    }

    fn change(&self, key_id: &str, change: Change) -> Flow<&'a Reply> {
        self.reply(self.request(key_id, Call::Change(change)))
    }

    fn describe(&self, key_id: &str) -> Flow<Option<&'a KeyInfo>> {
        self.ask(key_id, ReadCall::Describe).map(Reply::key)
    }

    /// The key that `alias` names in the region of `key_arn`.
    fn describe_alias_beside(&self, key_arn: &str, alias: &str) -> Flow<Option<&'a KeyInfo>> {
        let key_id = alias.to_owned();
        self.reply(Request {
            key_id,
            ..self.request(key_arn, Call::Ask(ReadCall::Describe))
        })
        .map(Reply::key)
    }

    /// Until when KMS may still hide a key that we asked it to make. This goes by the start of the reconcile,
    /// since only a look that began after the deadline proves that there is no key.
    fn unsettled_until(&self, creation: &Option<Creation>) -> Option<Time> {
        let attempted_at = Time::parse(&creation.as_ref()?.attempted_at)?;
        Some(attempted_at.plus(self.facts.settings.settle_time))
            .filter(|until| self.facts.began <= *until)
    }
}

#[cfg(test)]
mod model;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
