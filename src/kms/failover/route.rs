//! Which region a call goes to next. Regions are numbered in order of preference, the key's own as 0.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::kms::error::{Class, KmsError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call {
    LookUp,
    Sign,
}

pub enum Attempt<T> {
    Made(Result<T, KmsError>),
    /// Never for the key's own region.
    NoReplica,
}

/// What lifts a refusal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RefusedUntil {
    AnySuccess,
    /// A dry run counts. Look-ups work on a key that is disabled, or that we may not sign with.
    Signed,
}

pub struct Route {
    count: usize,
    current: AtomicUsize,
    /// The refusals by region and key. An operator who stops a CA must not see an outage start it again.
    refusals: Mutex<HashMap<(usize, String), RefusedUntil>>,
}

impl Route {
    pub fn new(count: usize) -> Self {
        Self {
            count,
            current: AtomicUsize::new(0),
            refusals: Mutex::default(),
        }
    }

    pub fn current(&self) -> usize {
        self.current.load(Relaxed)
    }

    pub fn move_to(&self, region: usize) {
        self.current.store(region, Relaxed);
    }

    pub fn found_usable(&self, region: usize, key: &str) {
        let (mut refusals, key) = (self.refusals.lock(), (region, key.to_owned()));
        if refusals.get(&key) == Some(&RefusedUntil::AnySuccess) {
            refusals.remove(&key);
        }
    }

    /// Starts at the current region, and goes on only past those that are down or have no replica.
    /// Gives the answer that counts, and its region.
    pub async fn send<T, F: Future<Output = Attempt<T>>>(
        &self,
        call: Call,
        key: &str,
        ask: impl Fn(usize) -> F,
    ) -> (usize, Result<T, KmsError>) {
        let (start, mut outage) = (self.start(call, key), None::<(usize, KmsError)>);
        for region in (start..self.count).chain(0..start) {
            let Attempt::Made(answer) = ask(region).await else {
                continue;
            };
            let is_stopped = self.record(region, call, key, answer.as_ref().err());
            match (answer, &mut outage) {
                (Err(mut error), _) if error.class == Class::Unavailable => {
                    if is_stopped {
                        error.add_earlier_refusal();
                    }
                    outage.get_or_insert((region, error));
                    if is_stopped {
                        break;
                    }
                }
                // The region that is down may be back in a moment, so the trouble is still its outage.
                (Err(error), Some((_, first))) if region > 0 => {
                    first.add(&error);
                    break;
                }
                (answer, _) => {
                    // A region can answer look-ups and not signatures, so only these lead back.
                    if region > start && answer.is_ok() || region < start && call == Call::Sign {
                        self.move_to(region);
                    }
                    return (region, answer);
                }
            }
        }
        let nowhere = || KmsError::new(Class::NotFound, "access", key, "no region has it");
        let (region, error) = outage.unwrap_or_else(|| (0, nowhere()));
        (region, Err(error))
    }

    /// The first region to ask. A signature goes back to a region that refused this key, since a
    /// look-up by alias, or a call for another key, may have moved on past it.
    fn start(&self, call: Call, key: &str) -> usize {
        let (refusals, current) = (self.refusals.lock(), self.current());
        let refused = |region: &usize| refusals.contains_key(&(*region, key.to_owned()));
        let stopped = (0..current).find(refused).filter(|_| call == Call::Sign);
        stopped.unwrap_or(current)
    }

    /// Notes a region's answer. Returns whether its last word on the key is a refusal.
    fn record(&self, region: usize, call: Call, key: &str, error: Option<&KmsError>) -> bool {
        let (mut refusals, key) = (self.refusals.lock(), (region, key.to_owned()));
        match (error.map(|error| error.class), call) {
            (Some(Class::Denied | Class::Refused), Call::Sign) => {
                refusals.insert(key.clone(), RefusedUntil::Signed);
            }
            (Some(Class::Denied | Class::Refused), _) => {
                refusals
                    .entry(key.clone())
                    .or_insert(RefusedUntil::AnySuccess);
            }
            (None, Call::LookUp) if refusals.get(&key) == Some(&RefusedUntil::Signed) => {}
            (None, _) => drop(refusals.remove(&key)),
            (Some(_), _) => {}
        }
        refusals.contains_key(&key)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    /// Each step is `s` to sign, `l` to look up or `a` to look up by alias, then what three regions do: `+` works, `.` is
    /// down, `x` is disabled, `d` denies, `t` throttles and `-` has no replica. Gives, for the last
    /// step, the regions asked, the outcome and the region that the next call starts at.
    fn after(steps: &str) -> String {
        let (route, mut last) = (Route::new(3), String::new());
        for step in steps.split(' ').map(str::as_bytes) {
            let asked = Mutex::new(String::new());
            let ask = |region: usize| {
                asked.lock().push_str(&region.to_string());
                let failure = |class| Attempt::Made(Err(KmsError::new(class, "Sign", "key", "")));
                std::future::ready(match step[region + 1] {
                    b'+' => Attempt::Made(Ok(())),
                    b'.' => failure(Class::Unavailable),
                    b'x' => failure(Class::Refused),
                    b'd' => failure(Class::Denied),
                    b't' => failure(Class::Throttled),
                    _ => Attempt::NoReplica,
                })
            };
            let call = if step[0] == b's' {
                Call::Sign
            } else {
                Call::LookUp
            };
            let name = if step[0] == b'a' { "alias" } else { "key" };
            let (_, answer) = route.send(call, name, ask).now_or_never().unwrap();
            let outcome =
                answer.map_or_else(|error| format!("{:?}", error.class), |()| "ok".into());
            last = format!("{} {outcome} {}", asked.lock(), route.current());
        }
        last
    }

    #[test]
    fn calls_move_on_for_an_outage_and_for_nothing_else() {
        for (steps, expected) in [
            ("s+++", "0 ok 0"),
            ("s.++", "01 ok 1"),
            ("l.++ s.++", "1 ok 1"),
            ("s..+", "012 ok 2"),
            ("s.-+", "012 ok 2"),
            ("s...", "012 Unavailable 0"),
            ("s.--", "012 Unavailable 0"),
            ("sx++", "0 Refused 0"),
            ("sd++", "0 Denied 0"),
            ("st++", "0 Throttled 0"),
            // A replica that refuses stops the CA too.
            ("s.x+", "01 Unavailable 0"),
            ("s.++ s.x+", "1 Refused 1"),
            // A refusal outlasts an outage, until the region itself takes it back.
            ("sx++ s.++", "0 Unavailable 0"),
            ("sx++ l+++ s.++", "0 Unavailable 0"),
            ("sx++ s+++ s.++", "01 ok 1"),
            ("lx++ l+++ s.++", "01 ok 1"),
            ("sd++ l+++ s.++", "0 Unavailable 0"),
            ("sd++ a.++ s.++", "0 Unavailable 1"),
            ("sd++ s+++ s.++", "01 ok 1"),
            // The way back, when the replica fails in its turn.
            ("s.++ s+..", "120 ok 0"),
            ("s.++ sx..", "120 Refused 0"),
            ("s.++ l+--", "120 ok 1"),
        ] {
            assert_eq!(after(steps), expected, "{steps}");
        }
    }
}
