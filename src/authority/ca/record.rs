//! How status stores a keyring.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::api::issuer_status::{Base64, CaRecord, IssuerStatus, RetiredRecord, StagedRecord};
use crate::pki::certificate::{self, Certificate};
use crate::pki::chain::Chain;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring, Retired, Staged};

/// Bound what is remembered to a few megabytes at worst.
const MOST_REMEMBERED: usize = 128;
const LONGEST_REMEMBERED: usize = 16 << 10;

thread_local! {
    /// A reconcile plans several times, and siblings all read their parent, so the same fields come again and again.
    static RECENTLY_READ: RefCell<HashMap<Base64, Vec<Certificate>>> = RefCell::default();
}

/// Empty for a field that is missing or holds no certificates.
pub fn certificates(field: &Option<Base64>) -> Vec<Certificate> {
    let Some(text) = field else {
        return Vec::new();
    };
    RECENTLY_READ.with_borrow_mut(|recent| {
        if let Some(known) = recent.get(text) {
            return known.clone();
        }
        let pem = text.decode();
        let parsed = Certificate::parse_all(&pem).unwrap_or_default();
        if recent.len() >= MOST_REMEMBERED {
            recent.clear();
        }
        if pem.len() <= LONGEST_REMEMBERED {
            recent.insert(text.clone(), parsed.clone());
        }
        parsed
    })
}

/// The current CA's record, then the staged one's, with nothing parsed.
pub fn live(status: &IssuerStatus) -> impl Iterator<Item = &CaRecord> {
    std::iter::once(&status.current).chain(status.rotation.iter().map(|staged| &staged.ca))
}

/// Puts the fingerprint of each CA's key beside it. They are for people, and we never read them back.
pub fn show_fingerprints(status: &mut IssuerStatus) {
    let of = |certificate: &Option<Base64>| {
        first(certificate).map(|ca| ca.key.fingerprint().to_string())
    };
    let staged = status.rotation.iter_mut().map(|staged| &mut staged.ca);
    for ca in staged.chain([&mut status.current]) {
        ca.key_sha256 = of(&ca.certificate);
    }
    for ca in &mut status.retired {
        ca.key_sha256 = of(&ca.certificate);
    }
}

fn first(field: &Option<Base64>) -> Option<Certificate> {
    certificates(field).into_iter().next()
}

fn store(certificates: &[Certificate]) -> Option<Base64> {
    Base64::of(&certificate::to_pem(certificates))
}

impl Ca {
    pub fn read(record: &CaRecord) -> Option<Self> {
        Some(Self {
            chain: Chain::new(first(&record.certificate)?, certificates(&record.chain)),
            key_arn: record.key_arn.clone(),
            ancestors: record.ancestors.clone(),
        })
    }

    fn record(&self) -> CaRecord {
        CaRecord {
            certificate: Base64::of(&self.chain.certificate().to_pem()),
            chain: store(self.chain.above()),
            key_arn: self.key_arn.clone(),
            key_sha256: None,
            ancestors: self.ancestors.clone(),
        }
    }
}

impl Keyring {
    pub fn read(status: &IssuerStatus) -> Self {
        let staged = |record: &StagedRecord| {
            Some(Staged {
                ca: Ca::read(&record.ca)?,
                since: Time::parse(&record.staged_at)?,
                signs_at: Time::parse(&record.signs_at)?,
            })
        };
        let retired = |record: &RetiredRecord| {
            Some(Retired {
                certificate: first(&record.certificate)?,
                root: first(&record.root),
                key_arn: record.key_arn.clone(),
                parent: record.parent.clone(),
                signed: record.signed,
                since: record.retired_at.as_deref().and_then(Time::parse),
            })
        };
        Self {
            current: Ca::read(&status.current),
            staged: status.rotation.as_deref().and_then(staged),
            staged_crl_since: (status.rotation.as_ref())
                .and_then(|record| Time::parse(record.crl_published_at.as_ref()?)),
            retired: status.retired.iter().filter_map(retired).collect(),
            spent_sign_after: status.spent_sign_after.as_deref().and_then(Time::parse),
        }
    }

    pub fn write(&self, status: &mut IssuerStatus) {
        let current = self.current.as_ref();
        status.current = current.map(Ca::record).unwrap_or_default();
        status.not_after = current.map(|ca| ca.chain.not_after().to_string());
        status.rotation = self.staged.as_ref().map(|staged| {
            Box::new(StagedRecord {
                ca: staged.ca.record(),
                staged_at: staged.since.to_string(),
                crl_published_at: self.staged_crl_since.map(|time| time.to_string()),
                signs_at: staged.signs_at.to_string(),
            })
        });
        let record = |retired: &Retired| RetiredRecord {
            certificate: Base64::of(&retired.certificate.to_pem()),
            root: store(retired.root.as_slice()),
            key_arn: retired.key_arn.clone(),
            key_sha256: None,
            parent: retired.parent.clone(),
            signed: retired.signed,
            retired_at: retired.since.map(|time| time.to_string()),
        };
        status.retired = self.retired.iter().map(record).collect();
        status.spent_sign_after = self.spent_sign_after.map(|time| time.to_string());
    }
}
