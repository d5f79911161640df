//! What is served, by path.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use crate::fair::{Quota, budget};
use crate::pki::ca_id::short_hash;
use crate::pki::crl::{Crl, Edition};
use crate::pki::time::Time;

/// A document's tag and its place in the map.
const PER_DOCUMENT: usize = 300;

/// A CRL or a trust bundle, ready to be served.
#[derive(Clone)]
pub struct Document {
    pub body: Bytes,
    /// For `ETag`. Every replica gives the same.
    pub tag: String,
    pub crl: Option<Edition>,
    /// Whose room it takes.
    namespace: Option<Arc<str>>,
}

impl Document {
    fn new(body: Bytes, crl: Option<Edition>, namespace: Option<Arc<str>>) -> Self {
        Self {
            tag: format!("\"{}\"", hex::encode(short_hash::<16>(&[&body]))),
            body,
            crl,
            namespace,
        }
    }

    fn bytes(&self, path: &str) -> usize {
        PER_DOCUMENT + path.len() + self.body.len()
    }

    pub fn of_crl(crl: &Crl) -> Self {
        Self::new(crl.der().clone(), Some(crl.edition), None)
    }

    pub fn of_bundle(pem: Vec<u8>, namespace: Option<Arc<str>>) -> Self {
        Self::new(pem.into(), None, namespace)
    }
}

/// The documents that come from one kind of object.
pub struct Documents {
    by_path: BTreeMap<String, Document>,
    quota: Quota,
    pub is_loaded: bool,
}

impl Default for Documents {
    fn default() -> Self {
        Self {
            by_path: BTreeMap::new(),
            quota: budget::PUBLIC_BUNDLES.quota(),
            is_loaded: false,
        }
    }
}

impl Documents {
    pub fn get(&self, path: &str) -> Option<Document> {
        self.by_path.get(path).cloned()
    }

    pub fn paths(&self) -> Vec<String> {
        self.by_path.keys().cloned().collect()
    }

    /// A CRL that is still valid gives way only to a later one, whatever becomes of its ConfigMap.
    pub fn set(&mut self, path: String, new: Option<Document>, now: Time) {
        let known = self.by_path.get(&path).and_then(|known| known.crl);
        let number = new.as_ref().and_then(|new| Some(new.crl?.number));
        if known.is_some_and(|known| known.next_update > now && Some(known.number) > number) {
            return;
        }
        if let Some(document) = self.by_path.remove(&path) {
            let namespace = document.namespace.as_deref();
            self.quota.release(namespace, document.bytes(&path));
        }
        let Some(document) = new else {
            return;
        };
        let namespace = document.namespace.as_deref();
        if self.quota.charge(namespace, document.bytes(&path)).is_err() {
            tracing::warn!(
                path,
                "there is no room for a trust bundle, so it is not served"
            );
            return;
        }
        self.by_path.insert(path, document);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_valid_crl_gives_way_only_to_a_later_one() {
        let mut documents = Documents::default();
        for (number, now, expected) in [
            (Some(5), 0, Some(5)),
            (Some(4), 0, Some(5)),
            (None, 0, Some(5)),
            (Some(6), 0, Some(6)),
            (None, 100, None),
        ] {
            let edition = number.map(|number| Edition {
                number,
                this_update: Time::from_unix(0),
                next_update: Time::from_unix(100),
            });
            let document = edition.map(|crl| Document::new(Bytes::new(), Some(crl), None));
            documents.set("/".to_owned(), document, Time::from_unix(now));
            let served = documents.get("/").and_then(|document| document.crl);
            assert_eq!(
                served.map(|crl| crl.number),
                expected,
                "{number:?} at {now}"
            );
        }
    }
}
