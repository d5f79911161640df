//! What users give the commands: a CSR, an issuer, certificates and CRLs.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::api::id::Kind;
use crate::cli::input;
use crate::pki::certificate::{self, Certificate};
use crate::pki::crl::Crl;
use crate::pki::csr::{CSR_LABEL, UncheckedCsr, VerifiedCsr};
use crate::pki::key::PublicKey;
use crate::pki::pem;

/// How the base64 of PEM begins, as `kubectl get -o jsonpath` prints `status.csr`.
const ENCODED_PEM: &str = "LS0tLS1CRUdJTi";

/// Certificates, and the DER of CRLs.
#[derive(Debug, Default)]
pub struct Signed {
    pub certificates: Vec<Certificate>,
    pub crls: Vec<Vec<u8>>,
}

impl Signed {
    pub fn read(paths: &[PathBuf]) -> Result<Self, String> {
        let mut all = Self::default();
        for path in paths {
            let more = input::read(path, Self::parse)?;
            all.certificates.extend(more.certificates);
            all.crls.extend(more.crls);
        }
        Ok(all)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let labels = [&certificate::LABELS[..], &["X509 CRL"]].concat();
        let blocks = input::blocks(bytes, &labels).map_err(|error| error.to_string())?;
        let (crls, others): (Vec<_>, Vec<_>) = blocks.into_iter().partition(|der| is_crl(der));
        let certificates = Certificate::decode_all(others).map_err(|error| error.to_string())?;
        Ok(Self { certificates, crls })
    }
}

fn is_crl(der: &[u8]) -> bool {
    use der::Decode;
    x509_cert::crl::CertificateList::<x509_cert::certificate::Rfc5280>::from_der(der).is_ok()
}

/// The CA that a command is about.
#[derive(Debug)]
pub struct Subject {
    pub form: Form,
    /// What else the file has: an issuer's present chain and CRLs, or a certificate's chain.
    pub beside: Signed,
}

#[derive(Debug)]
pub enum Form {
    Csr(Box<VerifiedCsr>),
    Certificate(Certificate),
}

impl Subject {
    pub fn read(path: &Path) -> Result<Self, String> {
        input::read(path, Self::parse)
    }

    pub fn key(&self) -> &PublicKey {
        match &self.form {
            Form::Csr(csr) => &csr.key,
            Form::Certificate(certificate) => &certificate.key,
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = input::text(bytes);
        let text = text.trim();
        if input::is_der(bytes) {
            return Self::of_certificates(bytes).or_else(|_| Self::of_csr(bytes));
        }
        if text.is_empty() {
            Err(
                "is empty; give a CSR, an issuer as kubectl prints it, or a CA certificate"
                    .to_owned(),
            )
        } else if text.starts_with(ENCODED_PEM) {
            let decoded = STANDARD.decode(text.split_whitespace().collect::<String>());
            Self::parse(&decoded.map_err(|_| "is base64 that is damaged or cut short")?)
        } else if text.contains("apiVersion") {
            Self::of_issuer(text)
        } else if text.contains(&format!("{CSR_LABEL}-----")) {
            Self::of_csr(bytes)
        } else {
            Self::of_certificates(bytes)
        }
    }

    fn of_csr(bytes: &[u8]) -> Result<Self, String> {
        let blocks = input::blocks(bytes, &[CSR_LABEL, "NEW CERTIFICATE REQUEST"]);
        let blocks = blocks.map_err(|error| error.to_string())?;
        let clean: String = blocks
            .iter()
            .map(|der| pem::encode(CSR_LABEL, der))
            .collect();
        let csr = UncheckedCsr::from_pem(clean.as_bytes()).verify();
        Ok(Self {
            form: Form::Csr(Box::new(
                csr.map_err(|error| format!("is refused: {error}"))?,
            )),
            beside: Signed::default(),
        })
    }

    fn of_certificates(bytes: &[u8]) -> Result<Self, String> {
        let certificates = input::certificates(bytes).map_err(|error| error.to_string())?;
        Ok(Self {
            form: Form::Certificate(input::lowest(&certificates)?),
            beside: Signed {
                certificates,
                crls: Vec::new(),
            },
        })
    }

    fn of_issuer(text: &str) -> Result<Self, String> {
        let issuer = one_object(text)?;
        let field = |pointer| {
            issuer
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
        };
        let (kind, name) = (field("/kind"), field("/metadata/name"));
        if kind.is_empty() || Kind::of_issuer(kind).is_none() {
            return Err(format!(
                "is of the kind {kind:?}; give a KMSClusterIssuer or a KMSIssuer"
            ));
        }
        if !issuer["spec"]["externalCA"].is_object() {
            return Err(format!(
                "has the issuer {name:?}, which is not under an outside CA; put `externalCA: {{}}` in its spec"
            ));
        }
        let observed = issuer["status"]["observedGeneration"].as_i64();
        let generation = issuer["metadata"]["generation"].as_i64();
        let is_behind = observed
            .zip(generation)
            .is_some_and(|(seen, latest)| seen < latest);
        let csr = field("/status/csr");
        if csr.is_empty() {
            return Err(format!(
                "has the issuer {name:?} with no status.csr yet; wait for that with `kubectl wait \
                 --for=jsonpath='{{.status.csr}}'`, or see the issuer's Ready condition for the cause"
            ));
        }
        if is_behind {
            eprintln!(
                "Warning: the issuer's status is behind its spec, so its CSR may be of an earlier key or name."
            );
        }
        let csr = STANDARD
            .decode(csr)
            .map_err(|_| "has a status.csr that is damaged or cut short")?;
        let mut subject = Self::of_csr(&csr)?;
        // A damaged chain must not stand in the way of the patch that replaces it.
        let chain = Certificate::parse_all(field("/spec/externalCA/chain").as_bytes());
        subject.beside = Signed {
            certificates: chain.unwrap_or_default(),
            crls: Crl::split_pem(field("/spec/externalCA/crls")).unwrap_or_default(),
        };
        Ok(subject)
    }
}

/// kubectl prints a list when it is given no name.
fn one_object(text: &str) -> Result<Value, String> {
    let parsed = serde_json::from_str(text).or_else(|_| serde_saphyr::from_str(text));
    let value: Value = parsed.map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().next().unwrap_or_default();
        format!("is not one whole object in YAML or JSON ({cause})")
    })?;
    match value["items"].as_array().map(Vec::as_slice) {
        None => Ok(value),
        Some([only]) => Ok(only.clone()),
        Some(all) => Err(format!(
            "lists {} objects; name one issuer to kubectl",
            all.len()
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::pki::testing::{TestKey, csr_params, csr_pem, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_issuer_that_is_cut_short_gives_its_key_or_an_error(place: prop::sample::Index) {
            let key = TestKey::p256();
            let csr = STANDARD.encode(csr_pem(&csr_params(&["CN:ca"]), &key));
            let whole = format!(
                "apiVersion: v1\nkind: KMSIssuer\nspec:\n  externalCA: {{}}\nstatus:\n  csr: {csr}\n"
            );
            prop_assert_eq!(Subject::parse(whole.as_bytes()).unwrap().key().clone(), key.public().clone());
            if let Ok(subject) = Subject::parse(&whole.as_bytes()[..place.index(whole.len())]) {
                prop_assert_eq!(subject.key(), key.public());
            }
        }
    }
}
