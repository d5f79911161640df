//! Moves an issuer from one CA to the next without anyone meeting a root that they do not trust, or
//! a CA whose CRL they do not have.

use std::time::Duration;

use crate::pki::ca::CaProfile;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring, Retired, Staged};

/// When a new root starts to sign, from the spec's `rotation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub overlap: Duration,
    pub sign_after: Option<Time>,
}

/// What happened, for Events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Issued { not_after: Time },
    Inherited { roots: usize },
    Renewed { not_after: Time },
    Staged { key: Fingerprint, signs_at: Time },
    Completed { key: Fingerprint },
    Cancelled { key: Fingerprint },
}

/// Whether `old` would still verify leaves after `new` expires, and allows nothing more.
fn outlasts(old: &Certificate, new: &Certificate) -> bool {
    old.validity.not_after > new.validity.not_after && CaProfile::of(new).is_as_wide_as(old)
}

fn has_same_root(one: &Ca, other: &Ca) -> bool {
    one.chain.root().is_same_ca(other.chain.root())
}

/// Whether both have one CRL of their own, and get the CRLs above it from one parent.
pub fn has_same_crls(one: &Ca, other: &Ca) -> bool {
    CrlId::of(one.chain.certificate()) == CrlId::of(other.chain.certificate())
        && one.ancestors.first() == other.ancestors.first()
}

fn retired(ca: Ca, signed: bool) -> Retired {
    Retired {
        certificate: ca.chain.certificate().clone(),
        root: Some(ca.chain.root().clone()),
        parent: ca.ancestors.first().cloned(),
        key_arn: ca.key_arn,
        signed,
        since: None,
    }
}

impl Keyring {
    /// Whether `ca` has a root that this issuer's users may not trust yet. A parent that changes
    /// its root has done the waiting for its children.
    pub fn must_stage(&self, ca: &Ca) -> bool {
        self.current.as_ref().is_some_and(|current| {
            let follows_parent =
                !ca.ancestors.is_empty() && current.ancestors.first() == ca.ancestors.first();
            !has_same_root(current, ca) && !follows_parent
        })
    }

    /// Takes `ca` as the CA that the spec asks for: now, or when its root has been trusted long
    /// enough and its CRL has been published for `crl_overlap`.
    pub fn adopt(
        &mut self,
        ca: Ca,
        schedule: Schedule,
        crl_overlap: Duration,
        now: Time,
    ) -> Vec<Change> {
        let mut changes = Vec::from_iter(self.call_off_other_than(&ca, schedule));
        let staged = self.staged.take();
        let keeps_crls = (staged.as_ref()).is_some_and(|staged| has_same_crls(&staged.ca, &ca));
        let crl_since = self.staged_crl_since.take().filter(|_| keeps_crls);
        let is_left_over = schedule.sign_after == self.spent_sign_after;
        if self.must_stage(&ca) || !crl_overlap.is_zero() {
            let since = staged.as_ref().map_or(now, |staged| staged.since);
            let chosen = (schedule.sign_after).filter(|time| *time > now || !is_left_over);
            let root_ready = since.plus(self.root_overlap(&ca, schedule, now));
            let crl_ready = crl_since.unwrap_or(since).plus(crl_overlap);
            let signs_at = chosen.unwrap_or(root_ready.max(crl_ready));
            let awaits_crl = chosen.is_none() && crl_since.is_none() && !crl_overlap.is_zero();
            if now < signs_at || awaits_crl {
                if staged.is_none_or(|staged| staged.signs_at != signs_at) {
                    changes.push(Change::Staged {
                        key: ca.fingerprint(),
                        signs_at,
                    });
                }
                self.staged = Some(Staged {
                    ca,
                    since,
                    signs_at,
                });
                self.staged_crl_since = crl_since;
                self.spent_sign_after.take_if(|time| *time > now);
                return changes;
            }
        }
        self.spent_sign_after = schedule
            .sign_after
            .filter(|time| *time <= now || is_left_over);
        changes.extend(self.activate(ca));
        changes
    }

    /// Ends a staged rotation that does not lead to `ca`.
    fn call_off_other_than(&mut self, ca: &Ca, schedule: Schedule) -> Option<Change> {
        let staged = &self.staged.as_ref()?.ca;
        let leads_to_it = if self.must_stage(staged) || self.must_stage(ca) {
            has_same_root(staged, ca)
        } else {
            let certificate = staged.chain.certificate();
            certificate.is_same_ca(ca.chain.certificate())
        };
        let abandoned = self.staged.take_if(|_| !leads_to_it)?;
        Some(self.call_off(abandoned, schedule.sign_after))
    }

    /// An expired root leaves the bundle, so the overlap must start again if it comes back.
    pub fn call_off_expired(&mut self, sign_after: Option<Time>, now: Time) -> Option<Change> {
        let has_expired = |staged: &mut Staged| staged.ca.chain.root().has_expired(now);
        let abandoned = self.staged.take_if(has_expired)?;
        Some(self.call_off(abandoned, sign_after))
    }

    fn call_off(&mut self, abandoned: Staged, sign_after: Option<Time>) -> Change {
        let Staged { ca, signs_at, .. } = abandoned;
        // The time belonged to that rotation. It serves the next only if that is staged before it.
        if sign_after == Some(signs_at) {
            self.spent_sign_after = sign_after;
        }
        let key = ca.fingerprint();
        self.staged_crl_since = None;
        if self.must_stage(&ca) {
            // Its root stays: another cluster may have switched to it already.
            self.retire(ca, false);
        } else if !self.certificates().any(|own| own == ca.chain.certificate()) {
            // It brought no root, and is recorded so that its certificate can still be revoked.
            self.retired.push(Retired {
                root: None,
                ..retired(ca, false)
            });
        }
        Change::Cancelled { key }
    }

    /// How long the root of `ca` must be in the bundle before it signs.
    fn root_overlap(&self, ca: &Ca, schedule: Schedule, now: Time) -> Duration {
        let is_trusted_already = self.retired.iter().any(|retired| {
            let is_its_root =
                |root: &Certificate| root.is_same_ca(ca.chain.root()) && !root.has_expired(now);
            retired.signed && retired.root.as_ref().is_some_and(is_its_root)
        });
        if self.must_stage(ca) && !is_trusted_already {
            schedule.overlap
        } else {
            Duration::ZERO
        }
    }

    /// Makes `ca` the one that signs.
    pub fn activate(&mut self, ca: Ca) -> Option<Change> {
        let (certificate, root) = (ca.chain.certificate().clone(), ca.chain.root().clone());
        let not_after = ca.chain.not_after();
        let Some(old) = self.current.replace(ca) else {
            return Some(Change::Issued { not_after });
        };
        if *old.chain.certificate() == certificate && *old.chain.root() == root {
            return None;
        }
        let is_same_root = old.chain.root().is_same_ca(&root);
        let is_renewal = is_same_root && old.chain.certificate().is_same_ca(&certificate);
        self.retire(old, true);
        // The new root stands in for its older selves, but for the one that outlasts it most.
        let older_selves = self
            .retired
            .iter()
            .filter_map(|retired| retired.root.as_ref());
        let outlasting = older_selves.filter(|old| old.is_same_ca(&root) && outlasts(old, &root));
        let longest = outlasting.max_by_key(|old| old.validity.not_after).cloned();
        let mut is_kept = false;
        for retired in &mut self.retired {
            retired.root.take_if(|old| {
                let stays = !is_kept && Some(&*old) == longest.as_ref();
                is_kept |= stays;
                old.is_same_ca(&root) && !stays
            });
        }
        self.retired.retain(|retired| {
            retired.root.is_some() || !retired.certificate.is_same_ca(&certificate)
        });
        Some(if is_renewal {
            Change::Renewed { not_after }
        } else {
            Change::Completed {
                key: certificate.key.fingerprint(),
            }
        })
    }

    /// One certificate can stand under several roots, if an outside CA is cross-signed.
    fn retire(&mut self, ca: Ca, signed: bool) {
        let mut new = retired(ca, signed);
        let is_known = |known: &Retired| {
            known.certificate == new.certificate && (known.root.is_none() || known.root == new.root)
        };
        match self.retired.iter().position(is_known) {
            Some(index) => {
                new.signed |= self.retired[index].signed && self.retired[index].root.is_some();
                self.retired[index] = new;
            }
            None => self.retired.push(new),
        }
    }

    /// Drops what has expired, and takes distrusted roots out for good.
    pub fn prune(
        &mut self,
        distrusted: &[Fingerprint],
        sign_after: Option<Time>,
        now: Time,
    ) -> Option<Change> {
        let abandoned = self
            .staged
            .take_if(|staged| staged.ca.distrusted_key(distrusted).is_some());
        let change = abandoned.map(|staged| self.call_off(staged, sign_after));
        for retired in &mut self.retired {
            retired.root.take_if(|root| {
                root.has_expired(now) || distrusted.contains(&root.key.fingerprint())
            });
        }
        self.retired
            .retain(|retired| retired.root.is_some() || !retired.certificate.has_expired(now));
        change
    }
}

#[cfg(test)]
mod tests;
