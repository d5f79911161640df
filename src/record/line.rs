//! One line of the record. It is a stored format: add fields, and never change what one means.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::crl::{Crl, Revoked};
use crate::pki::key::PublicKey;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::telemetry::audit;
use crate::telemetry::text::{comma_list, hex_escaped};

/// It rises only for a change that an earlier reader would get wrong.
const VERSION: u32 = 1;

/// What a line is about. Where it has an audit line, the text is that line's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    #[serde(rename = "certificate signed")]
    Certificate,
    #[serde(rename = "CRL signed")]
    Crl,
    /// A CRL that a new leader has found stored, in case its own line was lost.
    #[serde(rename = "CRL found")]
    CrlFound,
    #[serde(rename = "CSR signed")]
    Csr,
    #[serde(rename = "certificate revoked")]
    Revocation,
    /// A call to `Sign` that gave us no signature, though KMS may have made one.
    #[serde(rename = "signature unconfirmed")]
    Unconfirmed,
    /// One that a later release added.
    #[default]
    #[serde(other)]
    Other,
}

/// docs/reference/record.md describes each field.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub version: u32,
    pub timestamp: Timestamp,
    pub message: Event,
    pub cluster: String,
    pub namespace: Option<String>,
    pub serial: Option<String>,
    pub subject: Option<String>,
    pub names: Option<String>,
    pub not_before: Option<String>,
    pub not_after: Option<String>,
    pub is_ca: Option<bool>,
    pub request: Option<String>,
    pub certificate: Option<String>,
    pub pod: Option<String>,
    pub requester: Option<String>,
    pub issuer: Option<String>,
    pub reason: Option<String>,
    pub revocation: Option<String>,
    pub crl: Option<String>,
    pub number: Option<u64>,
    pub next_update: Option<String>,
    pub ca_sha256: Option<String>,
    pub root_sha256: Option<String>,
    pub subject_key_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Link>,
    pub key_arn: Option<String>,
    pub kms_request_id: Option<String>,
    pub signing_key: Option<String>,
    pub pem: Option<String>,
}

/// One CA above a certificate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub subject: String,
    pub key_sha256: String,
    pub serial: String,
    /// The id of the CRL that this CA signs.
    pub crl: String,
}

impl Link {
    fn of(ca: &Certificate) -> Self {
        Self {
            subject: ca.subject.to_string(),
            key_sha256: ca.key.fingerprint().to_string(),
            serial: hex::encode(&ca.serial),
            crl: CrlId::of(ca).to_string(),
        }
    }
}

fn text(value: &str) -> Option<String> {
    Some(value.to_owned())
}

impl Line {
    /// The recorder adds the time and the cluster.
    pub fn new(message: Event, namespace: Option<&str>, issuer: &str) -> Self {
        Self {
            version: VERSION,
            message,
            namespace: namespace.map(str::to_owned),
            issuer: text(issuer),
            ..Self::default()
        }
    }

    /// `chain` is that of the CA that signed, or None for a root that signed itself.
    pub fn of_certificate(
        audit: &audit::Signed<'_>,
        namespace: Option<&str>,
        certificate: &Certificate,
        chain: Option<&Chain>,
    ) -> Self {
        let above = |chain: &Chain| chain.iter().map(Link::of).collect();
        Self {
            serial: text(audit.serial),
            subject: Some(hex_escaped(audit.subject)),
            names: Some(comma_list(audit.names)),
            not_before: text(audit.not_before),
            not_after: text(audit.not_after),
            is_ca: Some(audit.is_ca),
            request: text(audit.request),
            certificate: Some(hex_escaped(audit.certificate)),
            pod: audit.pod.map(str::to_owned),
            requester: text(audit.requester),
            ca_sha256: text(audit.ca_sha256),
            root_sha256: text(audit.root_sha256),
            subject_key_sha256: text(audit.subject_key_sha256),
            chain: chain.map_or_else(|| vec![Link::of(certificate)], above),
            pem: Some(certificate.to_pem()),
            ..Self::new(Event::Certificate, namespace, audit.issuer)
        }
    }

    pub fn of_crl(message: Event, id: CrlId, crl: &Crl) -> Self {
        Self {
            version: VERSION,
            message,
            crl: Some(id.to_string()),
            number: Some(crl.edition.number),
            next_update: Some(crl.edition.next_update.to_string()),
            pem: Some(crl.to_pem()),
            ..Self::default()
        }
    }

    pub fn unconfirmed(key_arn: &str) -> Self {
        Self {
            version: VERSION,
            message: Event::Unconfirmed,
            key_arn: text(key_arn),
            ..Self::default()
        }
    }

    /// Adds all that ties what was signed to one call in CloudTrail.
    pub fn signed(self, key: &PublicKey, key_arn: &str, request_id: &str) -> Self {
        Self {
            signing_key: Some(STANDARD.encode(key.to_der())),
            key_arn: text(key_arn),
            kms_request_id: text(request_id),
            ..self
        }
    }

    /// With its line end.
    pub fn encode(&self) -> Vec<u8> {
        // Texts and numbers always have a JSON form.
        let mut bytes = serde_json::to_vec(self).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }

    /// Each line of an object, or why it cannot be read.
    pub fn decode_all(object: &[u8]) -> impl Iterator<Item = Result<Self, String>> {
        let lines = object.split(|byte| *byte == b'\n').zip(1u64..);
        let lines = lines.filter(|(line, _)| !line.trim_ascii().is_empty());
        lines.map(|(line, number)| Self::decode(line).map_err(|why| format!("line {number} {why}")))
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let line = serde_json::from_slice::<Self>(bytes);
        let version = match &line {
            Ok(line) => line.version,
            Err(_) => serde_json::from_slice(bytes).map_or(VERSION, |it: Versioned| it.version),
        };
        if version > VERSION {
            return Err(format!("has version {version}; upgrade kms-issuer"));
        }
        line.map_err(|error| format!("is not a line of the record ({error})"))
    }

    pub fn time(&self) -> Time {
        Time::from_unix(self.timestamp.as_second())
    }

    pub fn parse_crl(&self) -> Option<(Crl, Vec<Revoked>)> {
        let lists = Crl::split_pem(self.pem.as_ref()?).ok()?;
        let [der] = <[_; 1]>::try_from(lists).ok()?;
        Crl::read(der).ok()
    }

    /// What a line of the kind `Certificate` holds.
    pub fn parse_certificate(&self) -> Result<Certificate, String> {
        let pem = self.pem.as_deref().unwrap_or_default();
        let fault = match Certificate::parse_all(pem.as_bytes()).as_deref() {
            Ok([one]) => return Ok(one.clone()),
            Ok(_) => "holds several certificates".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(format!("the pem of its line of {} {fault}", self.timestamp))
    }
}

/// A certificate in the record.
pub struct Recorded {
    pub certificate: Certificate,
    pub line: Line,
    /// Why it counts as revoked, if the record says that it or a CA above it is.
    pub revoked: Option<String>,
}

/// The reasons of the record's revocations, by CRL and serial number.
#[derive(Default)]
pub struct Revocations(HashMap<(CrlId, Serial), Box<str>>);

fn entry(crl: &str, serial: &str) -> Option<(CrlId, Serial)> {
    Some((crl.parse().ok()?, serial.parse().ok()?))
}

impl Revocations {
    pub fn see(&mut self, line: Line) -> Result<(), String> {
        let crl = line.crl.as_deref().unwrap_or_default();
        let time = line.timestamp;
        let unreadable = || format!("its line of {time} names nothing that is revoked");
        match line.message {
            Event::Revocation => {
                let entry = entry(crl, line.serial.as_deref().unwrap_or_default());
                let reason = line.reason.as_deref().unwrap_or_default();
                self.0.insert(entry.ok_or_else(unreadable)?, reason.into());
            }
            Event::CrlFound => {
                let id = crl.parse().map_err(|_| unreadable())?;
                for revoked in line.parse_crl().ok_or_else(unreadable)?.1 {
                    // As a KMSRevocation spells it.
                    let mut reason = format!("{:?}", revoked.reason).replace("CaC", "CAC");
                    reason[..1].make_ascii_lowercase();
                    self.0.insert((id, revoked.serial), reason.into());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `line` is of the kind `Certificate`.
    pub fn judge(&self, line: Line) -> Result<Recorded, String> {
        let certificate = line.parse_certificate()?;
        Ok(Recorded {
            revoked: self.cause(&certificate, &line.chain),
            certificate,
            line,
        })
    }

    fn cause(&self, certificate: &Certificate, chain: &[Link]) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let reason = |ca: &Link, serial: &str| self.0.get(&entry(&ca.crl, serial)?);
        let own = reason(chain.first()?, &hex::encode(&certificate.serial));
        let of_ca = |pair: &[Link]| {
            let reason = reason(&pair[1], &pair[0].serial)?;
            Some(format!("its CA {} was revoked: {reason}", pair[0].subject))
        };
        own.map(|reason| format!("it was revoked: {reason}"))
            .or_else(|| chain.windows(2).find_map(of_ca))
    }
}

#[cfg(test)]
mod tests;
