//! A root's state, as a folder of public files. Only `disk` does I/O.

mod check;
pub mod disk;
pub mod layout;
mod log;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use self::layout::{BUNDLE, CERTIFICATES, CRL, CRLS, Files, LOG, ROOT, SETTINGS, Settings};
use self::log::Line;
use crate::kms::Signature;
use crate::pki::certificate::{self, Certificate};
use crate::pki::crl::{Crl, CrlReason, Edition, Revoked};
use crate::pki::key::{PublicKey, sha256};
use crate::pki::serial::Serial;
use crate::pki::time::Time;

/// A verifier whose clock is behind would refuse a list that starts now.
const CRL_BACKDATE: Duration = Duration::from_mins(5);

/// A CRL with its entries.
#[derive(Clone, Debug)]
pub struct List {
    pub crl: Crl,
    pub revoked: Vec<Revoked>,
}

impl List {
    /// None unless it is a CRL of `root`.
    pub fn of(root: &Certificate, der: &[u8]) -> Option<Self> {
        let (crl, revoked) = Crl::read(der.to_vec()).ok()?;
        crl.is_of(root).then_some(Self { crl, revoked })
    }

    /// Two copies of a folder can each sign a list of one number, so the name has a hash too.
    fn file(&self) -> String {
        let hash = hex::encode(sha256(self.crl.der()));
        format!("{CRLS}/{:06}-{hash:.8}.pem", self.crl.edition.number)
    }

    /// The highest is the one to publish.
    fn rank(&self) -> (u64, usize, Time, &[u8]) {
        let edition = self.crl.edition;
        let entries = self.revoked.len();
        (edition.number, entries, edition.this_update, self.crl.der())
    }
}

pub struct Folder {
    pub settings: Settings,
    pub root: Certificate,
    /// All that the root signed, in the log's order.
    pub certificates: Vec<Certificate>,
    /// Every list that it signed. There is always one.
    lists: Vec<List>,
    log: Vec<String>,
    /// The latest time in the log.
    changed_at: Time,
    /// What is not on disk yet.
    unsaved: Files,
}

impl Folder {
    pub fn new(
        settings: Settings,
        (root, root_signature): (Certificate, Signature),
        (list, list_signature): (List, Signature),
        now: Time,
    ) -> Self {
        let json = serde_json::to_string_pretty(&settings).unwrap_or_default() + "\n";
        let mut folder = Self {
            settings,
            root: root.clone(),
            certificates: Vec::new(),
            lists: Vec::new(),
            log: Vec::new(),
            changed_at: now,
            unsaved: Files::from([(SETTINGS.to_owned(), json.into_bytes())]),
        };
        folder.store_certificate(ROOT.to_owned(), &root, Some(root_signature), now);
        folder.add_list(list, Some(list_signature), now);
        folder
    }

    /// The newest CRL.
    pub fn list(&self) -> &List {
        let later = self.lists[1..].iter();
        later.fold(&self.lists[0], |best, list| {
            std::cmp::max_by_key(best, list, |list| list.rank())
        })
    }

    /// What any of its lists has ever had, each as it was first listed.
    pub fn revoked(&self) -> BTreeMap<Serial, Revoked> {
        let entries = self.lists.iter().rev().flat_map(|list| &list.revoked);
        entries.map(|entry| (entry.serial, *entry)).collect()
    }

    /// False after a merge of two copies, if the newest list lacks what one of them revoked.
    pub fn is_crl_complete(&self) -> bool {
        self.list().revoked.len() >= self.revoked().len() && self.unlisted().is_empty()
    }

    /// The certificates of revoked keys that no list has, since another copy of the folder signed them.
    pub fn unlisted(&self) -> Vec<(&Certificate, CrlReason)> {
        let reason_of = |key| {
            let mut all = self.certificates_of(key).into_iter();
            Some(all.find_map(|one| self.revocation_of(one))?.reason)
        };
        let valid = self.valid(self.changed_at).into_iter();
        valid
            .filter_map(|one| Some((one, reason_of(&one.key)?)))
            .collect()
    }

    pub fn revocation_of(&self, certificate: &Certificate) -> Option<Revoked> {
        let serial = Serial::of(certificate)?;
        let mut entries = self.lists.iter().flat_map(|list| &list.revoked);
        entries.find(|entry| entry.serial == serial).copied()
    }

    pub fn certificates_of(&self, key: &PublicKey) -> Vec<&Certificate> {
        let all = self.certificates.iter();
        all.filter(|one| one.key == *key).collect()
    }

    /// Those that are neither revoked nor expired.
    pub fn valid(&self, now: Time) -> Vec<&Certificate> {
        let is_valid =
            |one: &&Certificate| !one.has_expired(now) && self.revocation_of(one).is_none();
        self.certificates.iter().filter(is_valid).collect()
    }

    /// Whether the root signed it and the folder does not have it, which shows a stale copy.
    pub fn lacks_certificate(&self, certificate: &Certificate) -> bool {
        certificate.key != self.root.key
            && certificate.is_issued_by(&self.root)
            && !self.certificates.contains(certificate)
    }

    pub fn lacks_list(&self, list: &List) -> bool {
        !self.lists.iter().any(|known| known.crl == list.crl)
    }

    /// The number only counts up. One taken from the time would let a stale copy outrank the real list.
    pub fn next_edition(&self, duration: Duration, now: Time) -> Edition {
        let first = first_edition(&self.root, duration, now);
        let editions = self.lists.iter().map(|list| list.crl.edition);
        editions.fold(first, |next, earlier| Edition {
            number: next.number.max(earlier.number.saturating_add(1)),
            // OpenSSL goes by this date, whatever the number.
            this_update: (next.this_update).max(earlier.this_update.plus(Duration::from_secs(1))),
            ..next
        })
    }

    pub fn add_certificate(&mut self, new: Certificate, signature: Option<Signature>, now: Time) {
        let file = format!("{CERTIFICATES}/{}.pem", hex::encode(&new.serial));
        self.store_certificate(file, &new, signature, now);
        self.certificates.push(new);
    }

    pub fn add_list(&mut self, list: List, signature: Option<Signature>, now: Time) {
        let line = Line {
            file: list.file(),
            sha256: hex::encode(sha256(list.crl.der())),
            crl_number: Some(list.crl.edition.number),
            ..Line::default()
        };
        self.store(line, list.crl.to_pem(), signature, now);
        self.lists.push(list);
    }

    fn store_certificate(
        &mut self,
        file: String,
        certificate: &Certificate,
        signature: Option<Signature>,
        now: Time,
    ) {
        let line = Line {
            file,
            sha256: hex::encode(sha256(certificate.der())),
            subject: Some(certificate.subject.to_string()),
            ..Line::default()
        };
        self.store(line, certificate.to_pem(), signature, now);
    }

    fn store(&mut self, mut line: Line, pem: String, signature: Option<Signature>, now: Time) {
        line.time = now.to_string();
        (line.key_arn, line.kms_request_id) = signature.map(|s| (s.key_arn, s.request_id)).unzip();
        self.log
            .push(serde_json::to_string(&line).unwrap_or_default());
        self.changed_at = self.changed_at.max(now);
        self.unsaved.insert(line.file, pem.into_bytes());
    }

    fn bundle(&self) -> Vec<Certificate> {
        let all = std::iter::once(&self.root).chain(self.valid(self.changed_at));
        all.cloned().collect()
    }

    /// The files to write: what was added, and the three that follow from the whole.
    pub fn take_changes(&mut self) -> Files {
        let mut files = std::mem::take(&mut self.unsaved);
        for (name, content) in [
            (CRL, self.list().crl.to_pem()),
            (BUNDLE, certificate::to_pem(&self.bundle())),
            (LOG, self.log.join("\n") + "\n"),
        ] {
            files.insert(name.to_owned(), content.into_bytes());
        }
        files
    }
}

pub fn first_edition(root: &Certificate, duration: Duration, now: Time) -> Edition {
    Edition {
        number: 1,
        this_update: now.minus(CRL_BACKDATE),
        next_update: now.plus(duration).min(root.validity.not_after),
    }
}
