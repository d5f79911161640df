//! Decides which `Sign` events the record's lines explain. No I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use super::files::{Sign, Trail};
use crate::kms;
use crate::pki::ca_id::short_hash;
use crate::pki::csr::CSR_LABEL;
use crate::pki::key::{Fingerprint, PublicKey};
use crate::pki::pem;
use crate::pki::signed::{self, SignatureId};
use crate::pki::time::Time;
use crate::record::line::{Event, Line};
use crate::record::path;
use crate::record::reader::Period;

/// How far a line's time may be from CloudTrail's: a call's timeout, and the clocks' tolerance.
const SAME_TIME: Duration = Duration::from_mins(3);
/// How long before its signing a certificate or a CRL may start. `backdate` is an hour at most.
const LONGEST_BACKDATE: Duration = Duration::from_mins(70);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Unexplained,
    /// A controller says that it made such a call and got no signature, which nothing can prove.
    Unconfirmed,
}

/// A `Sign` that no signed thing explains.
pub struct Finding {
    pub request_id: Box<str>,
    pub sign: Sign,
    pub verdict: Verdict,
    pub reason: &'static str,
}

pub struct Report {
    /// In the order of time.
    pub findings: Vec<Finding>,
    pub explained: usize,
    /// The ARNs of the keys that were looked at.
    pub keys: Vec<String>,
    /// How many lines from the time of the log files have no event in them.
    pub not_in_trail: usize,
}

/// What the record says of one key and its replicas.
#[derive(Default)]
struct Key {
    arn: String,
    /// The public keys that verify some line. Only one can be the key's.
    public_keys: BTreeSet<Fingerprint>,
    /// The times of calls that gave no signature.
    unconfirmed: Vec<Time>,
}

/// A line that verifies, and fits the event whose request id it has.
struct Proof {
    signature: SignatureId,
    public_key: Fingerprint,
}

#[derive(Default)]
pub struct Comparison {
    trail: Trail,
    /// By key id, which a key shares with its replicas.
    keys: BTreeMap<String, Key>,
    /// This and `faults` are by request id.
    proofs: HashMap<Box<str>, Vec<Proof>>,
    faults: HashMap<Box<str>, &'static str>,
    /// The signatures of lines whose request id has no event here. They are spent on other calls.
    spent: HashSet<SignatureId>,
    /// Hashes of the request ids of those lines, where their time is within the files'.
    not_in_trail: HashSet<[u8; 16]>,
}

/// What a line's own signature proves, and when the signed thing starts if that says when it was signed.
fn verify(line: &Line) -> Option<(Proof, Option<Time>)> {
    let key = PublicKey::from_der(&STANDARD.decode(line.signing_key.as_ref()?).ok()?).ok()?;
    // A certificate must not pass as anything that `history` leaves out.
    let (der, start) = match line.message {
        Event::Certificate => {
            let certificate = line.parse_certificate().ok()?;
            // Clusters date a root alike, whenever each signs it.
            let start = (certificate.key != key).then_some(certificate.validity.not_before);
            (certificate.der().to_vec(), start)
        }
        Event::Crl => {
            let (crl, _) = line.parse_crl()?;
            (crl.der().to_vec(), Some(crl.edition.this_update))
        }
        Event::Csr => {
            let text = line.pem.as_ref()?.as_bytes();
            let der = pem::decode(text, &[CSR_LABEL]).ok()?.pop()?;
            (signed::is_csr(&der).then_some(der)?, None)
        }
        Event::CrlFound | Event::Revocation | Event::Unconfirmed | Event::Other => return None,
    };
    let proof = Proof {
        signature: signed::verify(&der, &key)?,
        public_key: key.fingerprint(),
    };
    Some((proof, start))
}

fn is_near(one: Time, other: Time) -> bool {
    one.until(other).max(other.until(one)) <= SAME_TIME
}

impl Comparison {
    pub fn new(trail: Trail) -> Self {
        Self {
            trail,
            ..Self::default()
        }
    }

    /// It must be given the whole record, or an old line could be copied to explain a new call.
    /// `stored_at` is the path of the line's object.
    pub fn see(&mut self, line: &Line, stored_at: &str) {
        let Some(arn) = &line.key_arn else {
            return;
        };
        let key = self.keys.entry(kms::short_name(arn).to_owned());
        let key = key.or_insert_with(|| Key {
            arn: arn.clone(),
            ..Key::default()
        });
        if line.message == Event::Unconfirmed {
            return key.unconfirmed.push(line.time());
        }
        let id = line.kms_request_id.as_deref().unwrap_or_default();
        let verified = verify(line);
        let public_key = verified.as_ref().map(|(proof, _)| proof.public_key);
        key.public_keys.extend(public_key);
        let fault = match (self.trail.signs.get(id), verified) {
            (None, None) => return,
            (None, Some((proof, _))) => {
                self.spent.insert(proof.signature);
                let is_within = |(first, last)| (first..=last).contains(&line.time());
                if self.trail.span.is_some_and(is_within) {
                    self.not_in_trail.insert(short_hash(&[id.as_bytes()]));
                }
                return;
            }
            (Some(_), None) => "its line has no signature that verifies",
            (Some(sign), _) if *sign.key_arn != **arn => "its line is of another key",
            (Some(sign), _) if !is_near(sign.time, line.time()) => "its line is of another time",
            // `history --since` would not read it.
            _ if !stored_at.starts_with(&path::day(line.timestamp)) => {
                "its line is stored under another day"
            }
            (Some(sign), Some((_, Some(start)))) if start.until(sign.time) > LONGEST_BACKDATE => {
                "its line holds something that was signed earlier"
            }
            (Some(_), Some((proof, _))) => {
                return self.proofs.entry(id.into()).or_default().push(proof);
            }
        };
        self.faults.insert(id.into(), fault);
    }

    /// The ARNs for which lines give several public keys. Only KMS can say which is right.
    pub fn disputed_keys(&self) -> Vec<String> {
        let disputed = self.keys.values().filter(|key| key.public_keys.len() > 1);
        disputed.map(|key| key.arn.clone()).collect()
    }

    pub fn settle(&mut self, arn: &str, public_key: Fingerprint) {
        if let Some(key) = self.keys.get_mut(kms::short_name(arn)) {
            key.public_keys = BTreeSet::from([public_key]);
        }
    }

    /// Events outside `period` use up their lines, and are not reported.
    pub fn finish(mut self, period: Period) -> Report {
        let mut signs = Vec::from_iter(std::mem::take(&mut self.trail.signs));
        signs.sort_by(|(id, sign), (other_id, other)| (sign.time, id).cmp(&(other.time, other_id)));
        let (mut findings, mut explained) = (Vec::new(), 0);
        for (request_id, sign) in signs {
            if !self.keys.contains_key(kms::short_name(&sign.key_arn)) {
                continue;
            }
            let outcome = self.explain(&request_id, &sign);
            match outcome {
                _ if !period.contains(sign.time) => {}
                Ok(()) => explained += 1,
                Err((verdict, reason)) => findings.push(Finding {
                    request_id,
                    sign,
                    verdict,
                    reason,
                }),
            }
        }
        Report {
            findings,
            explained,
            keys: self.keys.into_values().map(|key| key.arn).collect(),
            not_in_trail: self.not_in_trail.len(),
        }
    }

    fn explain(&mut self, id: &str, sign: &Sign) -> Result<(), (Verdict, &'static str)> {
        let mut fault = self.faults.get(id).copied();
        let key = self.keys.entry(kms::short_name(&sign.key_arn).to_owned());
        let key = key.or_default();
        for proof in self.proofs.get(id).into_iter().flatten() {
            fault = Some(match key.public_keys.contains(&proof.public_key) {
                false => "its line was signed by another key",
                true if key.public_keys.len() > 1 => "the record gives its key several public keys",
                true if self.spent.insert(proof.signature) => return Ok(()),
                true => "its line repeats a signature that another Sign made",
            });
        }
        if let Some(fault) = fault {
            return Err((Verdict::Unexplained, fault));
        }
        let lost = (key.unconfirmed.iter()).position(|time| is_near(*time, sign.time));
        Err(match lost.map(|index| key.unconfirmed.remove(index)) {
            Some(_) => (Verdict::Unconfirmed, "a controller's call got no signature"),
            None => (Verdict::Unexplained, "the record has no line for it"),
        })
    }
}

#[cfg(test)]
mod tests;
