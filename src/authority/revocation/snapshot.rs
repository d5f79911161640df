//! What revocations mean for signing: a revoked CA stops, and a revoked key is not certified again.

use crate::api::reason::Reason;
use crate::authority::ledger::Ledgers;
use crate::authority::problem::Problem;
use crate::pki::ca_id::CrlId;
use crate::pki::chain::Chain;
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::signer::{BarredKeys, Keyring};

/// One certificate of a chain, and the CA that could revoke it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Link {
    signer: CrlId,
    serial: Option<Serial>,
    key: KeyMark,
}

fn links(chain: &Chain) -> impl Iterator<Item = Link> {
    let pairs = chain.iter().zip(chain.above());
    pairs.map(|(certificate, signer)| Link {
        signer: CrlId::of(signer),
        serial: Serial::of(certificate),
        key: KeyMark::of(&certificate.key),
    })
}

impl Link {
    /// By its key too, or a renewal that crossed the revocation would carry on.
    fn is_revoked(&self, ledgers: &Ledgers) -> bool {
        let is_listed = |serial| ledgers.revokes(self.signer, &serial);
        let mut of_signer = ledgers.with_same_key_and_name(self.signer);
        self.serial.is_some_and(is_listed)
            || of_signer.any(|ledger| ledger.barred_keys.contains(&self.key))
    }
}

/// All that it takes to tell whether a chain is revoked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Links(Vec<Link>);

impl Links {
    pub fn of(chain: &Chain) -> Self {
        Self(links(chain).collect())
    }

    pub fn has_revoked(&self, ledgers: &Ledgers) -> bool {
        self.0.iter().any(|link| link.is_revoked(ledgers))
    }
}

/// For a CA whose own key its parent has revoked.
pub fn revoked_key() -> Problem {
    let message = "this CA's certificate is revoked, so it does not sign and its key is not certified again; \
                   set keyId to a new key";
    Problem::new(Reason::Revoked, message)
}

pub fn refuse_revoked(chain: &Chain, ledgers: &Ledgers) -> Result<(), Problem> {
    if ledgers.is_empty() {
        return Ok(());
    }
    let mut all = links(chain).zip(chain.iter()).enumerate();
    match all.find(|(_, (link, _))| link.is_revoked(ledgers)) {
        None => Ok(()),
        Some((0, _)) => Err(revoked_key()),
        Some((_, (_, above))) => Err(Problem::new(
            Reason::ParentNotReady,
            format_args!(
                "the CA {:?}, above this one, is revoked; give it a new key",
                above.subject.to_string()
            ),
        )),
    }
}

/// The ledgers as a signer found them. It stops the moment that they say otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevocationSnapshot {
    own: Vec<CrlId>,
    links: Links,
    pub barred_keys: BarredKeys,
}

fn barred_keys(own: &[CrlId], ledgers: &Ledgers) -> BarredKeys {
    let all = own
        .iter()
        .flat_map(|id| ledgers.with_same_key_and_name(*id));
    BarredKeys::of(all.map(|ledger| &ledger.barred_keys))
}

impl RevocationSnapshot {
    /// It covers CAs that have no ledger yet, since one may come with entries, as after a restore.
    pub fn of(keyring: &Keyring, chain: &Chain, ledgers: &Ledgers) -> Self {
        let own: Vec<_> = keyring.certificates().map(CrlId::of).collect();
        Self {
            barred_keys: barred_keys(&own, ledgers),
            links: Links::of(chain),
            own,
        }
    }

    pub fn still_holds(&self, ledgers: &Ledgers) -> bool {
        self.barred_keys == barred_keys(&self.own, ledgers) && !self.links.has_revoked(ledgers)
    }
}
