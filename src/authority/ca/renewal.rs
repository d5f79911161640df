//! Whether a CA certificate that we have will do, and what to sign if not.

use std::time::Duration;

use super::spec::DesiredCa;
use crate::api::issuer::ExternalCa;
use crate::api::reason::Reason;
use crate::authority::problem::Problem;
use crate::pki::ca::CaProfile;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::key::PublicKey;
use crate::pki::time::{Lifetime, Time, Validity};
use crate::pki::unsigned::{SigningKey, Unsigned};
use crate::signer::Keyring;

/// Whether a stored certificate will do, or what to make in its place.
#[derive(Debug)]
pub enum Renewal<T> {
    Keep(Certificate),
    Make(T),
}

fn life(validity: Validity) -> Duration {
    validity.not_before.until(validity.not_after)
}

fn root_is_due(root: &Certificate, lifetime: Lifetime, now: Time) -> bool {
    // In the same window we would only make the same root again.
    now >= lifetime.renews_at(root.validity)
        && lifetime.root_window(now).not_after > root.validity.not_after
}

pub fn root(
    desired: &DesiredCa,
    key: &SigningKey,
    keyring: &Keyring,
    additional_roots: &[Certificate],
    now: Time,
) -> Result<Renewal<Unsigned>, Problem> {
    let is_ours = |root: &&Certificate| desired.profile.names(root, &key.public) && root.is_root();
    let stored = keyring.certificates().find(is_ours);
    let will_do = |root: &&Certificate| {
        desired.profile.has_limits_of(root)
            && desired.lifetime.matches(root.validity)
            && !root_is_due(root, desired.lifetime, now)
    };
    if let Some(root) = stored.filter(will_do) {
        return Ok(Renewal::Keep(root.clone()));
    }
    let profile = match stored.or_else(|| additional_roots.iter().find(is_ours)) {
        Some(earlier) => desired.profile.succeeding(earlier),
        None => desired.new_profile()?.clone(),
    };
    let unsigned = profile.root(key, desired.lifetime.root_window(now))?;
    Ok(Renewal::Make(unsigned))
}

/// The renewal, if due, of a root that the spec no longer describes.
pub fn outgoing_root(
    chain: &Chain,
    key: &SigningKey,
    lifetime: Lifetime,
    now: Time,
) -> Option<Unsigned> {
    let root = chain.certificate();
    let is_due = chain.above().is_empty() && root_is_due(root, lifetime, now) && root.is_root();
    if !is_due {
        return None;
    }
    let window = lifetime.root_window(now);
    CaProfile::of(root).root(key, window).ok()
}

/// The spec's lifetime, or if that is unusable the one that `certificate` has.
pub fn lifetime_or_own(from_spec: Option<Lifetime>, certificate: &Certificate) -> Option<Lifetime> {
    from_spec.or_else(|| Lifetime::new(Some(life(certificate.validity)), None).ok())
}

/// The end of the pause after an intermediate was made. Its parent's chain can gain time often, if
/// several CAs in it are short-lived.
fn earliest_renewal(validity: Validity, backdate: Duration) -> Time {
    let backdate = backdate.min(life(validity) / 10);
    let made_by = validity.not_before.plus(backdate);
    made_by.plus(Lifetime::SHORTEST_PERIOD)
}

pub fn intermediate(
    desired: &DesiredCa,
    key: &PublicKey,
    parent: &Chain,
    keyring: &Keyring,
    backdate: Duration,
    now: Time,
) -> Result<Renewal<Validity>, Problem> {
    let profile = desired.new_profile()?;
    let is_namesake = |above: &Certificate| above.subject.reads_like(profile.subject());
    if parent.iter().any(is_namesake) {
        let message = "a CA above this one has the same name; change commonName";
        return Err(Problem::new(Reason::ParentRefused, message));
    }
    parent
        .permit_ca(profile.subject(), &[])
        .map_err(|breach| Problem::new(Reason::ParentRefused, breach))?;

    let limit = parent.not_after();
    if limit <= now {
        let message = format!("the parent's chain expired at {limit}; renew it");
        return Err(Problem::new(Reason::ParentNotReady, message));
    }
    let duration = desired.lifetime.duration();
    let fresh = parent.backdated(now, now.plus(duration).min(limit), backdate);
    let will_do = |stored: &&Certificate| {
        let not_after = stored.validity.not_after;
        let life = life(stored.validity);
        let was_backdated = life > duration && life <= duration + backdate;
        let can_gain_time =
            fresh.not_after > not_after && now >= earliest_renewal(stored.validity, backdate);
        let was_cut = !can_gain_time && life < duration;
        let is_due = now >= desired.lifetime.renews_at(stored.validity) && can_gain_time;
        profile.names(stored, key)
            && profile.has_limits_of(stored)
            && (desired.lifetime.matches(stored.validity) || was_backdated || was_cut)
            && !is_due
            && !stored.has_expired(now)
            && stored.is_issued_by(parent.certificate())
            && parent.has_given_policies_to(stored)
    };
    let kept = keyring.certificates().find(will_do).cloned();
    Ok(kept.map_or(Renewal::Make(fresh), Renewal::Keep))
}

pub fn external(external: &ExternalCa, key: &PublicKey, now: Time) -> Result<Chain, Problem> {
    let text = external.chain.as_deref().unwrap_or_default();
    if text.trim().is_empty() {
        let message = "waiting for externalCA.chain: have the outside CA sign status.csr, then paste the result and its chain there";
        return Err(Problem::new(Reason::AwaitingChain, message));
    }
    let invalid = |message: String| Problem::new(Reason::InvalidChain, message);
    let pasted = Certificate::parse_all(text.as_bytes()).map_err(|error| {
        let fix = match text.contains("X509 CRL-----") {
            true => "move the CRL to externalCA.crls",
            false => "paste whole PEM certificates",
        };
        invalid(format!("externalCA.chain {error}; {fix}"))
    })?;
    Chain::assemble(&pasted, key, now)
        .map_err(|error| invalid(format!("externalCA.chain is not usable: {error}")))
}

/// The next time at which a decision here or in rotation could come out differently.
pub fn next_deadline(
    keyring: &Keyring,
    lifetime: Option<Lifetime>,
    backdate: Duration,
    sign_after: Option<Time>,
    now: Time,
) -> Option<Time> {
    let mut times: Vec<Time> = sign_after.into_iter().collect();
    for ca in keyring.live() {
        times.extend([ca.chain.not_after(), ca.chain.root().validity.not_after]);
        if !ca.ancestors.is_empty() {
            times.push(earliest_renewal(ca.chain.certificate().validity, backdate));
        }
        if let Some(lifetime) = lifetime_or_own(lifetime, ca.chain.certificate()) {
            let renews_at = lifetime.renews_at(ca.chain.certificate().validity);
            times.push(if renews_at > now {
                renews_at
            } else {
                lifetime.next_root_window(now)
            });
        }
    }
    times.extend(keyring.staged.iter().map(|staged| staged.signs_at));
    for retired in &keyring.retired {
        times.push(retired.certificate.validity.not_after);
        times.extend(retired.root.iter().map(|root| root.validity.not_after));
    }
    times.into_iter().filter(|time| *time > now).min()
}

#[cfg(test)]
mod tests;
