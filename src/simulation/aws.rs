//! A model of KMS, and an outside CA. Every key is Ed25519 from a fixed seed, so that histories repeat.

use std::sync::LazyLock;

use aws_lc_rs::signature::Ed25519KeyPair;
use rcgen::{
    BasicConstraints, IsCa, KeyIdMethod, KeyPair, PublicKeyData, SigningKey, date_time_ymd,
};

use super::regions::Failover;
use crate::aws::clock::ClockState;
use crate::kms::{self, Class, KmsError, PublicKey};
use crate::pki::key::Fingerprint;
use crate::pki::testing::csr_params;
use crate::pki::unsigned::Unsigned;

pub const KEYS: usize = 6;
pub const OUTSIDE_ROOTS: usize = 3;

/// Those in KMS, then the outside roots', then the outside intermediate's.
static PAIRS: LazyLock<Vec<KeyPair>> = LazyLock::new(|| {
    let pair = |seed: usize| {
        let pair = Ed25519KeyPair::from_seed_unchecked(&[seed as u8; 32]).unwrap();
        KeyPair::try_from(pair.to_pkcs8v1().unwrap().as_ref()).unwrap()
    };
    (0..=KEYS + OUTSIDE_ROOTS).map(pair).collect()
});
static PUBLIC: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| PAIRS.iter().map(KeyPair::subject_public_key_info).collect());
static FINGERPRINTS: LazyLock<Vec<Fingerprint>> =
    LazyLock::new(|| PUBLIC.iter().map(|der| Fingerprint::of(der)).collect());

pub fn arn(key: usize) -> String {
    format!("arn:aws:kms:eu-west-1:111122223333:key/{key}")
}

pub fn fingerprint(key: usize) -> Fingerprint {
    FINGERPRINTS[key]
}

#[derive(Clone)]
pub struct Kms {
    /// The key that `alias/N` names.
    pub aliases: [usize; KEYS],
    pub faults: [Option<Class>; KEYS],
    pub failover: Option<Failover>,
    /// A key that is shown, and does not sign.
    pub disabled: Option<usize>,
    pub clock: ClockState,
}

impl Default for Kms {
    fn default() -> Self {
        Self {
            aliases: std::array::from_fn(|key| key),
            faults: [None; KEYS],
            failover: None,
            disabled: None,
            clock: ClockState::Right,
        }
    }
}

impl Kms {
    pub fn resolve(&self, key_id: &str) -> usize {
        let name = kms::short_name(key_id);
        match name.strip_prefix("alias/") {
            Some(alias) => self.aliases[alias.parse::<usize>().unwrap()],
            None => name.parse().unwrap(),
        }
    }

    fn reach(&self, key_id: &str) -> Result<usize, KmsError> {
        let key = self.resolve(key_id);
        self.faults[key].map_or(Ok(key), |class| {
            Err(KmsError::new(class, "Call", key_id, "a fault"))
        })
    }

    pub fn public_key(&self, key_id: &str) -> Result<PublicKey, KmsError> {
        self.reach(key_id).map(|key| PublicKey {
            arn: arn(key),
            der: PUBLIC[key].clone(),
            spec: "ECC_NIST_EDWARDS25519".to_owned(),
            usage: "SIGN_VERIFY".to_owned(),
            outage: None,
        })
    }

    /// Gives the key, if it would sign.
    pub fn try_signing(&self, key_arn: &str) -> Result<usize, KmsError> {
        let key = self.reach(key_arn)?;
        if self.disabled == Some(key) {
            return Err(KmsError::new(
                Class::Refused,
                "Sign",
                key_arn,
                "it is disabled",
            ));
        }
        Ok(key)
    }

    pub fn sign(&self, key_arn: &str, unsigned: &Unsigned) -> Result<Vec<u8>, KmsError> {
        Ok(PAIRS[self.try_signing(key_arn)?]
            .sign(unsigned.bytes())
            .unwrap())
    }
}

/// A CA certificate with a key identifier that is not the one that we would give.
fn outside_certificate(name: &str, key: usize, (signer_name, signer): (&str, usize)) -> String {
    let params = |name: &str, key: usize| {
        let mut params = csr_params(&[&format!("CN:{name}")]);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_identifier_method = KeyIdMethod::PreSpecified(vec![key as u8; 20]);
        params.use_authority_key_identifier_extension = true;
        (params.not_before, params.not_after) =
            (date_time_ymd(2029, 1, 1), date_time_ymd(2040, 1, 1));
        params
    };
    let issuer = rcgen::Issuer::new(params(signer_name, signer), &PAIRS[signer]);
    params(name, key)
        .signed_by(&PAIRS[key], &issuer)
        .unwrap()
        .pem()
}

pub fn self_signed(name: &str, key: usize) -> String {
    outside_certificate(name, key, (name, key))
}

pub fn outside_root(root: usize) -> String {
    self_signed(&format!("outside {root}"), KEYS + root)
}

/// Through one intermediate that every outside root has cross-signed.
pub fn outside_chain(name: &str, key: usize, root: usize) -> String {
    const MIDDLE: usize = KEYS + OUTSIDE_ROOTS;
    outside_certificate(name, key, ("outside middle", MIDDLE))
        + &outside_certificate(
            "outside middle",
            MIDDLE,
            (&format!("outside {root}"), KEYS + root),
        )
        + &outside_root(root)
}
