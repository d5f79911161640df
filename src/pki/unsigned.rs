//! Bytes that wait for KMS's signature, and the only way to attach one: by verifying it.

use der::asn1::{Any, BitString, Ia5String, Int};
use der::oid::db::rfc5280::{ID_AD_CA_ISSUERS, ID_AD_OCSP};
use der::{Decode, Encode};
use x509_cert::ext::pkix::crl::dp::DistributionPoint;
use x509_cert::ext::pkix::name::{DistributionPointName, GeneralName};
use x509_cert::ext::pkix::{AccessDescription, AuthorityInfoAccessSyntax, CrlDistributionPoints};

use super::asn1::{self, Extension, Signed, Tbs, X509_V3};
use super::ca_id::short_hash;
use super::certificate::Certificate;
use super::key::{PublicKey, SignatureAlgorithm};
use super::name::{DistinguishedName, abridge};
use super::time::Validity;
use super::{csr, pem};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodeError {
    #[error(
        "the certificate would take {0} bytes, and KMS signs at most 4096 with an Ed25519 key; \
         ask for fewer names, or use an RSA or ECDSA issuer"
    )]
    TooLarge(usize),
    #[error("the certificate cannot be encoded: {0}")]
    Der(#[from] der::Error),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("KMS returned a signature that the CA's public key does not verify, so it was discarded")]
pub struct BadSignature;

/// A CA's public key and how it signs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SigningKey {
    pub public: PublicKey,
    pub algorithm: SignatureAlgorithm,
}

impl SigningKey {
    /// None if KMS offers no algorithm of this name for the key. With no name, the default.
    pub fn new(public: &PublicKey, kms_name: Option<&str>) -> Option<Self> {
        let offered = public.kind().ok()?.algorithms();
        let algorithm = *offered
            .iter()
            .find(|offered| kms_name.is_none_or(|name| name == offered.kms_name()))?;
        Some(Self {
            public: public.clone(),
            algorithm,
        })
    }
}

/// Where to find a CA's certificate and revocation data. These go into what it issues.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Urls(Vec<Extension>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {url:?} is not an ASCII URL such as http://pki.example.com/ca")]
pub struct BadUrl {
    field: &'static str,
    url: String,
}

impl Urls {
    pub fn new(crl: &[String], ocsp: &[String], issuing: &[String]) -> Result<Self, BadUrl> {
        let point = |name| DistributionPoint {
            distribution_point: Some(DistributionPointName::FullName(vec![name])),
            reasons: None,
            crl_issuer: None,
        };
        let crl = url_names("crlDistributionPoints", crl)?;
        let points: Vec<_> = crl.into_iter().map(point).collect();
        let mut access = Vec::new();
        for (access_method, field, urls) in [
            (ID_AD_OCSP, "ocspServers", ocsp),
            (ID_AD_CA_ISSUERS, "issuingCertificateURLs", issuing),
        ] {
            let describe = |access_location| AccessDescription {
                access_method,
                access_location,
            };
            access.extend(url_names(field, urls)?.into_iter().map(describe));
        }
        let points =
            (!points.is_empty()).then(|| Extension::new(&CrlDistributionPoints(points), false));
        let access =
            (!access.is_empty()).then(|| Extension::new(&AuthorityInfoAccessSyntax(access), false));
        let extensions: der::Result<_> = points.into_iter().chain(access).collect();
        extensions.map(Self).map_err(|error| BadUrl {
            field: "the URL lists",
            url: error.to_string(),
        })
    }
}

fn url_names(field: &'static str, urls: &[String]) -> Result<Vec<GeneralName>, BadUrl> {
    let name = |url: &String| {
        let is_url = url::Url::parse(url).is_ok() && url.bytes().all(|b| b.is_ascii_graphic());
        let name = Ia5String::new(url).ok().filter(|_| is_url);
        let url = abridge(url);
        name.map(GeneralName::UniformResourceIdentifier)
            .ok_or(BadUrl { field, url })
    };
    urls.iter().map(name).collect()
}

/// The CA side of a certificate.
#[derive(Clone, Copy)]
pub struct Issuer<'a> {
    pub chain: &'a super::chain::Chain,
    pub key: &'a SigningKey,
    pub urls: &'a Urls,
    pub backdate: std::time::Duration,
}

/// The subject side of a certificate.
pub(super) struct Contents {
    pub subject: DistinguishedName,
    pub key: PublicKey,
    pub validity: Validity,
    pub extensions: Vec<Extension>,
}

pub type Entropy = [u8; 20];

/// A serial number that is positive, and always has the 20 octets that RFC 5280 allows at most.
fn serial(mut octets: Entropy) -> der::Result<Int> {
    octets[0] = octets[0] & 0x3f | 0x40;
    Int::new(&octets)
}

impl Contents {
    fn into_tbs(
        self,
        issuer: &DistinguishedName,
        key: &SigningKey,
        serial: Int,
    ) -> der::Result<Tbs> {
        Ok(Tbs {
            version: X509_V3,
            serial,
            algorithm: key.algorithm.identifier()?,
            issuer: issuer.to_asn1(),
            validity: asn1::Validity {
                not_before: self.validity.not_before.to_asn1()?,
                not_after: self.validity.not_after.to_asn1()?,
            },
            subject: self.subject.to_asn1(),
            public_key: self.key.spki(),
            issuer_unique_id: None,
            subject_unique_id: None,
            extensions: Some(self.extensions),
        })
    }

    pub fn issued_by(
        mut self,
        issuer: Issuer<'_>,
        entropy: &Entropy,
    ) -> Result<Unsigned, EncodeError> {
        let ca = issuer.chain.certificate();
        if let Some(identifier) = &ca.key_identifier {
            let authority = Extension::authority_key_identifier(identifier)?;
            self.extensions.push(authority);
        }
        self.extensions.extend_from_slice(&issuer.urls.0);
        let policies = issuer.chain.policies();
        self.extensions.extend(policies.ok().flatten());
        let tbs = self.into_tbs(&ca.subject, issuer.key, serial(*entropy)?)?;
        Unsigned::new(tbs.to_der()?, issuer.key)
    }

    /// The serial is a hash of all the rest, so that clusters agree on it.
    pub fn self_signed(self, key: &SigningKey) -> Result<Unsigned, EncodeError> {
        let subject = self.subject.clone();
        let mut tbs = self.into_tbs(&subject, key, Int::new(&[0])?)?;
        tbs.serial = serial(short_hash(&[&tbs.to_der()?]))?;
        Unsigned::new(tbs.to_der()?, key)
    }
}

/// The body of a certificate, CSR or CRL, and the key that is to sign it.
#[derive(Debug)]
pub struct Unsigned {
    bytes: Vec<u8>,
    key: SigningKey,
}

impl Unsigned {
    pub(super) fn new(bytes: Vec<u8>, key: &SigningKey) -> Result<Self, EncodeError> {
        if (key.algorithm.most_bytes()).is_some_and(|most| bytes.len() > most) {
            return Err(EncodeError::TooLarge(bytes.len()));
        }
        Ok(Self {
            bytes,
            key: key.clone(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn verify_and_attach(self, signature: &[u8]) -> Result<Vec<u8>, BadSignature> {
        let SigningKey { public, algorithm } = self.key;
        if !public.verify(algorithm, &self.bytes, signature) {
            return Err(BadSignature);
        }
        let attach = || {
            let signed = Signed {
                body: Any::from_der(&self.bytes)?,
                algorithm: algorithm.identifier()?,
                signature: BitString::from_bytes(signature)?,
            };
            signed.to_der()
        };
        attach().map_err(|_| BadSignature)
    }

    pub fn into_certificate(self, signature: &[u8]) -> Result<Certificate, BadSignature> {
        Certificate::from_der(self.verify_and_attach(signature)?).map_err(|_| BadSignature)
    }

    pub fn into_csr_pem(self, signature: &[u8]) -> Result<String, BadSignature> {
        let der = self.verify_and_attach(signature)?;
        Ok(pem::encode(csr::CSR_LABEL, &der))
    }

    /// Whether the PEM in `text` is already a CSR of these very bytes.
    pub fn is_signed_in(&self, text: &[u8]) -> bool {
        let der = csr::unwrap_pem(text).unwrap_or_default();
        let body = Signed::from_der(&der).and_then(|signed| signed.body.to_der());
        body.is_ok_and(|body| body == self.bytes)
    }
}
