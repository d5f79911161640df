//! A root with a local key, for unit tests.

use rcgen::SigningKey as _;

use super::*;
use crate::pki::chain::Chain;
use crate::pki::crl::CrlReason;
use crate::pki::testing::{TestKey, at, during, profile};
use crate::pki::unsigned::{Issuer, Urls};

pub const YEAR: Duration = Duration::from_hours(8760);

pub fn now() -> Time {
    at("2030-06-01")
}

fn signature() -> Signature {
    Signature {
        bytes: Vec::new(),
        request_id: "request".to_owned(),
        key_arn: "arn".to_owned(),
    }
}

/// Runs commands on copies of a folder.
pub struct Root {
    key: TestKey,
    chain: Chain,
}

impl Root {
    pub fn create() -> (Self, Files) {
        Self::with(TestKey::p256())
    }

    pub fn with(key: TestKey) -> (Self, Files) {
        let chain = key.root(&profile("root"), during("2030-01-01", "2050-01-01"));
        let root = Self { key, chain };
        let settings = Settings {
            format: layout::FORMAT,
            key_arn: "arn".to_owned(),
            signature_algorithm: root.key.signing.algorithm.kms_name().to_owned(),
            crl_duration: "8760h".to_owned(),
            crl_url: None,
            s3_url: None,
        };
        let certificate = root.chain.certificate().clone();
        let list = root.list(first_edition(&certificate, YEAR, now()), Vec::new());
        let (certificate, list) = ((certificate, signature()), (list, signature()));
        (
            root,
            Folder::new(settings, certificate, list, now()).take_changes(),
        )
    }

    fn list(&self, edition: Edition, revoked: Vec<Revoked>) -> List {
        let unsigned = edition.listing(revoked.clone(), self.chain.root(), &self.key.signing);
        let unsigned = unsigned.unwrap();
        let signature = self.key.pair.sign(unsigned.bytes()).unwrap();
        let crl = unsigned.into_crl(&signature).unwrap();
        List { crl, revoked }
    }

    fn change(files: &Files, change: impl FnOnce(&mut Folder)) -> Files {
        let mut folder = Folder::read(files).unwrap();
        change(&mut folder);
        files
            .clone()
            .into_iter()
            .chain(folder.take_changes())
            .collect()
    }

    pub fn sign(&self, files: &Files, serial: u8) -> Files {
        Self::change(files, |folder| self.sign_into(folder, serial))
    }

    /// The certificate expires in 2035.
    pub fn sign_into(&self, folder: &mut Folder, serial: u8) {
        let issuer = Issuer {
            chain: &self.chain,
            key: &self.key.signing,
            urls: &Urls::default(),
            backdate: Duration::ZERO,
        };
        let (key, validity) = (TestKey::p256(), during("2030-01-01", "2035-01-01"));
        let unsigned = profile("child").intermediate(key.public(), validity, issuer, &[serial; 20]);
        let certificate = self.key.certify(unsigned.unwrap());
        folder.add_certificate(certificate, Some(signature()), now());
    }

    pub fn revoke(&self, files: &Files, index: usize) -> Files {
        Self::change(files, |folder| {
            let mut revoked: Vec<_> = folder.revoked().into_values().collect();
            revoked.push(Revoked {
                serial: Serial::of(&folder.certificates[index]).unwrap(),
                date: now(),
                reason: CrlReason::CaCompromise,
            });
            let list = self.list(folder.next_edition(YEAR, now()), revoked);
            folder.add_list(list, Some(signature()), now());
        })
    }
}
