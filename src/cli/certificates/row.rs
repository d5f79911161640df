//! What is said of one certificate. The field names are those of `-o json` and `-o csv`.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Serialize;

use super::find::Found;
use crate::authority::directory::Directory;
use crate::authority::inventory::evidence::{Evidence, OwnCas, is_shut_out};
use crate::authority::inventory::outdated::{ExpectedChain, VerifiedChain};
use crate::cli::published::Revoked;
use crate::pki::certificate::Certificate;
use crate::pki::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It has the chain and the trust bundle that its issuer gives now
    #[value(alias = "current")]
    Valid,
    /// Its chain or its ca.crt is not what its issuer gives now
    Outdated,
    /// Its Certificate has a newer one, but it has not expired
    Superseded,
    /// It, or a CA in its chain, is on a CRL
    Revoked,
    /// It or its issuer cannot be read, or its issuer did not give it to this namespace
    Unknown,
    /// Its time is over
    Expired,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub namespace: Option<String>,
    pub certificate: Option<String>,
    pub request: Option<String>,
    pub subject: Option<String>,
    pub names: Vec<String>,
    pub serial: Option<String>,
    pub not_after: Option<String>,
    pub issuer: String,
    #[serde(rename = "signingCA")]
    pub signing_ca: Option<Ca>,
    pub root: Option<Ca>,
    pub state: State,
    /// Why it is in that state, unless it is valid.
    pub reason: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Ca {
    pub subject: String,
    /// As `trustBundle.distrustedKeys` takes it.
    #[serde(rename = "keySHA256")]
    pub key_sha256: String,
}

impl Ca {
    pub fn of(certificate: &Certificate) -> Self {
        Self {
            subject: certificate.subject.to_string(),
            key_sha256: certificate.key.fingerprint().to_string(),
        }
    }
}

fn is_given(found: &Found, issuers: &dyn Directory) -> bool {
    let (Some(issuer), Ok(traced)) = (issuers.issuer(&found.issuer), &found.traced) else {
        return false;
    };
    let namespace = found.namespace.as_deref();
    let evidence = Evidence::of(&traced.leaf, traced.origin().signer, namespace);
    let is_shut_out = namespace.is_some_and(|namespace| is_shut_out(&issuer, namespace, issuers));
    OwnCas::of(&issuer).has_issued(evidence, is_shut_out)
}

fn state(
    found: &Found,
    expected: Option<&ExpectedChain>,
    is_given: bool,
    revoked: &Revoked,
    now: Time,
) -> (State, Option<String>) {
    let traced = match &found.traced {
        Ok(traced) => traced,
        Err(why) => return (State::Unknown, Some(why.clone())),
    };
    let revocation = revoked.cause(traced, &found.issuer);
    let (state, reason) = match expected.map(|expected| expected.why_outdated(&traced.origin())) {
        _ if traced.leaf.has_expired(now) => (State::Expired, None),
        _ if revocation.is_some() => (State::Revoked, revocation),
        _ if found.is_superseded => (State::Superseded, Some("its Certificate has a newer one")),
        None => (
            State::Unknown,
            Some("its issuer was not found, has no CA, or may not be read"),
        ),
        Some(_) if !is_given => (
            State::Unknown,
            Some("its issuer is not known to have given it to this namespace"),
        ),
        Some(Some(why)) => (State::Outdated, Some(why.cause())),
        Some(None) => (State::Valid, None),
    };
    (state, reason.map(str::to_owned))
}

impl Row {
    /// Sorted by namespace and name, and each certificate once.
    pub fn all(
        found: &[Found],
        issuers: &dyn Directory,
        revoked: &Revoked,
        now: Time,
    ) -> Vec<Self> {
        let mut expected_chains = BTreeMap::new();
        let row = |found: &Found| {
            let expected = expected_chains
                .entry(found.issuer.clone())
                .or_insert_with(|| ExpectedChain::of(&*issuers.issuer(&found.issuer)?, issuers));
            let is_given = is_given(found, issuers);
            let state = state(found, expected.as_ref(), is_given, revoked, now);
            Self::new(found, state)
        };
        let mut rows: Vec<_> = found.iter().map(row).collect();
        rows.sort_by(|one, other| one.order().cmp(&other.order()));
        // A restored Certificate finds in its Secret what a request of its earlier self holds too.
        rows.dedup_by(|one, other| {
            one.serial.is_some() && one.serial == other.serial && one.namespace == other.namespace
        });
        rows
    }

    pub fn name(&self) -> Option<&String> {
        self.certificate.as_ref().or(self.request.as_ref())
    }

    fn order(&self) -> impl Ord {
        (
            &self.namespace,
            self.name(),
            &self.not_after,
            &self.serial,
            self.state,
        )
    }

    fn new(found: &Found, (state, reason): (State, Option<String>)) -> Self {
        let traced = found.traced.as_ref().ok();
        let leaf = traced.map(|traced| &traced.leaf);
        Self {
            namespace: found.namespace.clone(),
            certificate: found.certificate.clone(),
            request: found.request.clone(),
            subject: leaf.map(|leaf| leaf.subject.to_string()),
            names: leaf.map(Certificate::alt_name_texts).unwrap_or_default(),
            serial: leaf.map(|leaf| hex::encode(&leaf.serial)),
            not_after: leaf.map(|leaf| leaf.validity.not_after.to_string()),
            issuer: format!("{}/{}", found.issuer.kind.name(), found.issuer.name),
            signing_ca: traced.and_then(|traced| traced.above.first()).map(Ca::of),
            root: traced.and_then(VerifiedChain::root).map(Ca::of),
            state,
            reason,
        }
    }
}
