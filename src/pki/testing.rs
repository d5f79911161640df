//! Keys, CSRs and CAs for unit tests.

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use rcgen::{CertificateParams, DnType, KeyPair, PublicKeyData, SanType, SigningKey as _};

use super::ca::CaProfile;
use super::certificate::Certificate;
use super::chain::Chain;
use super::csr::VerifiedCsr;
use super::key::PublicKey;
use super::name::{DistinguishedName, Field};
use super::policy::Terms;
use super::time::{Time, Validity};
use super::unsigned::{Issuer, SigningKey, Unsigned, Urls};
use super::usage::Usages;

pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(5280),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A date, or an RFC 3339 time.
pub fn at(text: &str) -> Time {
    Time::parse(text)
        .or_else(|| Time::parse(&format!("{text}T00:00:00Z")))
        .unwrap()
}

pub fn during(from: &str, to: &str) -> Validity {
    Validity {
        not_before: at(from),
        not_after: at(to),
    }
}

pub fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

pub fn named(common_name: &str) -> DistinguishedName {
    DistinguishedName::build(&[(Field::CommonName, common_name)]).unwrap()
}

pub fn profile(common_name: &str) -> CaProfile {
    CaProfile::new(named(common_name), None, None)
}

pub struct TestKey {
    pub pair: KeyPair,
    pub signing: SigningKey,
}

impl TestKey {
    pub fn p256() -> Self {
        Self::generate(&rcgen::PKCS_ECDSA_P256_SHA256)
    }

    pub fn generate(algorithm: &'static rcgen::SignatureAlgorithm) -> Self {
        let pair = KeyPair::generate_for(algorithm).unwrap();
        let public = PublicKey::from_der(&pair.subject_public_key_info()).unwrap();
        Self {
            signing: SigningKey::new(&public, None).unwrap(),
            pair,
        }
    }

    pub fn public(&self) -> &PublicKey {
        &self.signing.public
    }

    pub fn certify(&self, unsigned: Unsigned) -> Certificate {
        let signature = self.pair.sign(unsigned.bytes()).unwrap();
        unsigned.into_certificate(&signature).unwrap()
    }

    pub fn root(&self, profile: &CaProfile, validity: Validity) -> Chain {
        Chain::new(
            self.certify(profile.root(&self.signing, validity).unwrap()),
            Vec::new(),
        )
    }

    /// `own` is this key's chain.
    pub fn child(
        &self,
        own: &Chain,
        profile: &CaProfile,
        key: &TestKey,
        validity: Validity,
    ) -> Chain {
        let issuer = Issuer {
            chain: own,
            key: &self.signing,
            urls: &Urls::default(),
            backdate: Duration::ZERO,
        };
        own.extended(
            self.certify(
                profile
                    .intermediate(key.public(), validity, issuer, &[7; 20])
                    .unwrap(),
            ),
        )
    }
}

/// Names are written `CN:…`, `O:…`, `OU:…`, `DNS:…`, `URI:…`, `IP:…`, `email:…` or `other:…`.
pub fn csr_params(names: &[&str]) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = rcgen::DistinguishedName::new();
    for name in names {
        let (kind, value) = name.split_once(':').unwrap();
        let text = || value.try_into().unwrap();
        params.subject_alt_names.push(match kind {
            "DNS" => SanType::DnsName(text()),
            "URI" => SanType::URI(text()),
            "email" => SanType::Rfc822Name(text()),
            "IP" => SanType::IpAddress(value.parse().unwrap()),
            "other" => SanType::OtherName((vec![1, 3, 6, 1, 4, 1, 311, 20, 2, 3], value.into())),
            _ => {
                let field = match kind {
                    "CN" => DnType::CommonName,
                    "O" => DnType::OrganizationName,
                    "OU" => DnType::OrganizationalUnitName,
                    _ => DnType::from_oid(&[1, 2, 840, 113549, 1, 9, 1]),
                };
                params.distinguished_name.push(field, value);
                continue;
            }
        });
    }
    params
}

pub fn csr_pem(params: &CertificateParams, key: &TestKey) -> String {
    params.serialize_request(&key.pair).unwrap().pem().unwrap()
}

pub fn csr(names: &[&str]) -> VerifiedCsr {
    VerifiedCsr::parse(csr_pem(&csr_params(names), &TestKey::p256()).as_bytes()).unwrap()
}

pub fn terms(usages: &[&str]) -> Terms {
    Terms {
        namespace: Some("team".into()),
        namespace_labels: None,
        service_account: None,
        is_pod: false,
        duration: Duration::from_hours(24),
        is_ca: false,
        usages: Usages::parse(usages).unwrap(),
    }
}
