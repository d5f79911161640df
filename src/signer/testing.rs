//! A certificate for tests that only carry one around.

use std::sync::Arc;

use super::{Issued, KeyRef, SigningCa};
use crate::pki::testing::{TestKey, at, during, profile};

pub fn issued() -> Issued {
    let key = TestKey::p256();
    let signed_by = SigningCa {
        chain: key.root(&profile("ca"), during("2030-01-01", "2031-01-01")),
        key: KeyRef {
            arn: "arn".to_owned(),
            signing: key.signing,
        },
        urls: Default::default(),
        backdate: Default::default(),
        barred_keys: Default::default(),
        pods: None,
        policies: Vec::new(),
        trust_bundle: "".into(),
    };
    Issued {
        leaf: signed_by.chain.certificate().clone(),
        chain_pem: "signed".to_owned(),
        trust_bundle: "".into(),
        validity: during("2030-01-01", "2030-02-01"),
        adjustments: Vec::new(),
        signed_by: Arc::new(signed_by),
        labels: None,
        receipt: Default::default(),
        fresh_until: at("2030-01-02"),
    }
}
