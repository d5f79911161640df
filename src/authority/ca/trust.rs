//! Ways in which an issuer that signs may be refused by peers that worked before.

use super::saved::created_at;
use super::spec;
use crate::api::stored::Issuer;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::pki::name::abridge;
use crate::pki::time::Time;
use crate::signer::Keyring;

/// For the issuer's condition and for `check`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrustWarning {
    #[error(
        "the new CA's chain has an ML-DSA key and the one before it has none, so a peer without ML-DSA, such as one on \
         OpenSSL before 3.5 or Go before 1.27, refuses every certificate under it; unless all peers have it, \
         set the spec back, and make a second issuer for ML-DSA"
    )]
    PostQuantum,
    #[error(
        "the root {0:?} in trustBundle.additionalRoots has this issuer's key, but its name or key identifier is not that of \
         the root that signs, so peers that trust only it may refuse new certificates; put it in externalCA.chain, \
         with rotation.overlap: 0s until it signs"
    )]
    SameKey(String),
    #[error(
        "this issuer's root has signed from the start, so peers that trust only {0:?} of trustBundle.additionalRoots \
         refuse its certificates; to move from that CA, give every peer status.trustBundle before any Certificate moves, or \
         use kms-issuer import. This note ends once rotation.overlap has passed"
    )]
    NeverStaged(String),
    #[error(
        "the key was imported into KMS, and this issuer made its own root for it, so peers that trust only the key's \
         earlier CA certificate may refuse new certificates; to keep that one, put it in externalCA.chain, with \
         rotation.overlap: 0s until it signs. This note ends once rotation.overlap has passed"
    )]
    ImportedKey,
}

/// The warnings that hold now.
#[derive(Debug, Default)]
pub struct TrustWarnings {
    pub all: Vec<TrustWarning>,
    /// When one of them ends by itself.
    pub deadline: Option<Time>,
}

impl TrustWarnings {
    pub fn of(
        issuer: &Issuer,
        keyring: &Keyring,
        is_imported: impl Fn(Fingerprint) -> bool,
        now: Time,
    ) -> Self {
        let mut warnings = Self::default();
        if moves_to_post_quantum(keyring) {
            warnings.all.push(TrustWarning::PostQuantum);
        }
        let makes_root = issuer.spec.external_ca.is_none() && issuer.spec.parent_ref.is_none();
        let Some(root) = (keyring.current.as_ref())
            .filter(|ca| makes_root && ca.chain.above().is_empty())
            .map(|ca| ca.chain.root())
        else {
            return warnings;
        };
        let others = spec::additional_roots(&issuer.spec).unwrap_or_default();
        // Peers have the root already.
        if others.iter().any(|other| other.is_same_ca(root)) {
            return warnings;
        }
        let name = |other: &Certificate| abridge(&other.subject.to_string());
        if let Some(other) = others.iter().find(|other| other.key == root.key) {
            warnings.all.push(TrustWarning::SameKey(name(other)));
            return warnings;
        }

        // A later root waits out the overlap before it signs. A first one cannot, so it is told of for as long.
        let is_first =
            keyring.staged.is_none() && keyring.certificates().all(|ca| ca.is_same_ca(root));
        let overlap = spec::schedule(&issuer.spec).map(|schedule| schedule.overlap);
        let end = created_at(&issuer.metadata).map(|time| time.plus(overlap.unwrap_or_default()));
        let Some(end) = end.filter(|end| is_first && now < *end) else {
            return warnings;
        };
        let warning = match is_imported(root.key.fingerprint()) {
            true => Some(TrustWarning::ImportedKey),
            false => (others.first()).map(|other| TrustWarning::NeverStaged(name(other))),
        };
        warnings.deadline = warning.as_ref().map(|_| end);
        warnings.all.extend(warning);
        warnings
    }
}

/// Whether the newest chain needs ML-DSA, while one that does not is still in use or trusted.
fn moves_to_post_quantum(keyring: &Keyring) -> bool {
    let is_classical = |ca: &Certificate| !ca.key.kind().is_ok_and(|kind| kind.is_post_quantum());
    let Some((current, newest)) = keyring.current.as_ref().zip(keyring.live().last()) else {
        return false;
    };
    let mut retired = keyring.retired.iter().filter(|retired| retired.signed);
    let was_classical = current.chain.iter().all(is_classical)
        || retired.any(|retired| {
            let root = retired.root.as_ref().unwrap_or(current.chain.root());
            is_classical(&retired.certificate) && is_classical(root)
        });
    was_classical && !newest.chain.iter().all(is_classical)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::{Value, json};

    use super::*;
    use crate::authority::ca::rotation::Schedule;
    use crate::pki::chain::Chain;
    use crate::pki::testing::{TestKey, at, during, profile};
    use crate::signer::Ca;

    fn root(key: &TestKey, name: &str) -> Chain {
        key.root(&profile(name), during("2030-01-01", "2040-01-01"))
    }

    /// Each chain is asked for in turn, with an overlap of this many hours.
    fn keyring(chains: &[&Chain], hours: u64) -> Keyring {
        let mut keyring = Keyring::default();
        let schedule = Schedule {
            overlap: Duration::from_hours(hours),
            sign_after: None,
        };
        for chain in chains {
            let ca = Ca {
                chain: (*chain).clone(),
                key_arn: None,
                ancestors: Vec::new(),
            };
            keyring.adopt(ca, schedule, Duration::ZERO, at("2030-01-01"));
        }
        keyring
    }

    fn warnings(spec: &Value, keyring: &Keyring, is_imported: bool, now: &str) -> TrustWarnings {
        let metadata = json!({"name": "ca", "creationTimestamp": "2030-01-01T00:00:00Z"});
        let object = json!({"kind": "KMSClusterIssuer", "metadata": metadata, "spec": spec});
        let issuer: Issuer = serde_json::from_value(object).unwrap();
        TrustWarnings::of(&issuer, keyring, |_| is_imported, at(now))
    }

    #[test]
    fn only_a_move_from_a_classical_chain_to_ml_dsa_is_warned_of() {
        let ml_dsa = || TestKey::generate(&rcgen::PKCS_ML_DSA_44);
        let (key, life) = (TestKey::p256(), during("2030-01-01", "2035-01-01"));
        let classical = root(&key, "a");
        let (new, newer) = (root(&ml_dsa(), "b"), root(&ml_dsa(), "c"));
        let child = key.child(&classical, &profile("d"), &TestKey::p256(), life);
        let mixed = key.child(&classical, &profile("d"), &ml_dsa(), life);
        for (name, chains, hours, is_warned) in [
            ("staged", &[&classical, &new][..], 1, true),
            ("switched", &[&classical, &new], 0, true),
            ("an intermediate", &[&child, &mixed], 1, true),
            ("from the start", &[&new], 1, false),
            ("between two", &[&new, &newer], 1, false),
            ("called off", &[&classical, &new, &classical], 1, false),
        ] {
            let all = warnings(&json!({}), &keyring(chains, hours), false, "2030-01-01").all;
            assert_eq!(all == [TrustWarning::PostQuantum], is_warned, "{name}");
        }
    }

    #[test]
    fn a_first_root_that_peers_may_lack_is_warned_of_for_one_overlap() {
        use TrustWarning::{ImportedKey, NeverStaged, SameKey};
        let key = TestKey::p256();
        let (own, namesake) = (root(&key, "own"), root(&key, "Own"));
        let old = root(&TestKey::p256(), "old");
        let trusting =
            |chain: &Chain| json!({"trustBundle": {"additionalRoots": chain.root().to_pem()}});
        let (first, rotated) = (keyring(&[&own], 0), keyring(&[&old, &own], 0));
        let (early, late) = ("2030-03-31", "2030-04-01");
        for (spec, keyring, is_imported, now, expected) in [
            (json!({}), &first, false, early, None),
            (
                trusting(&old),
                &first,
                false,
                early,
                Some(NeverStaged("CN=old".into())),
            ),
            (trusting(&old), &first, false, late, None),
            (trusting(&old), &rotated, false, early, None),
            (
                trusting(&namesake),
                &first,
                false,
                late,
                Some(SameKey("CN=Own".into())),
            ),
            (json!({}), &first, true, early, Some(ImportedKey)),
            (trusting(&own), &first, true, early, None),
            (json!({"externalCA": {}}), &first, true, early, None),
        ] {
            let all = warnings(&spec, keyring, is_imported, now).all;
            assert_eq!(all, Vec::from_iter(expected), "{spec} {now}");
        }
        let deadline = warnings(&trusting(&old), &first, false, early).deadline;
        assert_eq!(deadline, Some(at(late)));
    }
}
