//! What is served, by path.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;

use crate::authority::ca::bundle_files::Intermediate;
use crate::fair::{Quota, budget};
use crate::pki::ca_id::{CrlId, short_hash};
use crate::pki::crl::Edition;
use crate::pki::serial::Serial;
use crate::pki::time::Time;

/// A document's tag and its places in the maps.
const PER_DOCUMENT: usize = 400;

/// Its text, and the links of an [`Intermediate`].
type IntermediatePem = (String, Vec<(CrlId, Serial)>);

/// A CRL, a trust bundle or a CA's chain, ready to be served.
#[derive(Clone)]
pub struct Document {
    pub body: Bytes,
    /// For `ETag`. Every replica gives the same.
    pub tag: String,
    pub crl: Option<Edition>,
    /// The serials that a CRL lists, sorted.
    pub revoked: Arc<[Serial]>,
    /// These follow `body` for as long as no CRL lists them.
    intermediates: Arc<[IntermediatePem]>,
}

impl Document {
    pub fn new(body: impl Into<Bytes>, crl: Option<Edition>) -> Self {
        let body = body.into();
        Self {
            tag: format!("\"{}\"", hex::encode(short_hash::<16>(&[&body]))),
            body,
            crl,
            revoked: Arc::default(),
            intermediates: Arc::default(),
        }
    }

    pub fn followed_by(self, intermediates: Vec<Intermediate>) -> Self {
        let as_pem = |one: Intermediate| (one.certificate.to_pem(), one.links);
        Self {
            intermediates: intermediates.into_iter().map(as_pem).collect(),
            ..self
        }
    }

    /// With its intermediates in its body.
    pub fn completed(self, is_revoked: impl Fn(CrlId, &Serial) -> bool) -> Self {
        if self.intermediates.is_empty() {
            return self;
        }
        let mut body = self.body.to_vec();
        for (pem, links) in self.intermediates.iter() {
            if !links.iter().any(|(ca, serial)| is_revoked(*ca, serial)) {
                body.extend(pem.as_bytes());
            }
        }
        Self::new(body, None)
    }

    fn bytes(&self, path: &str, source: &str) -> usize {
        let intermediates = self.intermediates.iter();
        let intermediates = intermediates.map(|(pem, links)| pem.len() + size_of_val(&**links));
        PER_DOCUMENT
            + 2 * path.len()
            + source.len()
            + self.body.len()
            + intermediates.sum::<usize>()
    }
}

/// The documents of one object, by path.
pub struct Published {
    pub documents: Vec<(String, Document)>,
    /// Whose room they take.
    pub namespace: Option<Arc<str>>,
}

impl Published {
    fn bytes(&self, source: &str) -> usize {
        let all = self.documents.iter();
        all.map(|(path, document)| document.bytes(path, source))
            .sum()
    }

    fn crl(&self) -> Option<Edition> {
        self.documents.first()?.1.crl
    }
}

/// The documents that come from one kind of object.
#[derive(smart_default::SmartDefault)]
pub struct Documents {
    /// By the object's name.
    by_source: BTreeMap<String, Published>,
    /// Several objects may have one path, as issuers that share a CA do.
    sources_by_path: BTreeMap<String, BTreeSet<String>>,
    #[default(budget::PUBLIC_BUNDLES.quota())]
    quota: Quota,
    pub is_loaded: bool,
}

impl Documents {
    /// The last source counts, so the roots of an issuer `a-chain` come before the chain of `a`.
    pub fn get(&self, path: &str) -> Option<Document> {
        let source = self.sources_by_path.get(path)?.last()?;
        let mut all = self.by_source.get(source)?.documents.iter();
        all.find(|one| one.0 == path).map(|one| one.1.clone())
    }

    pub fn sources(&self) -> Vec<String> {
        self.by_source.keys().cloned().collect()
    }

    /// A CRL that is still valid gives way only to a later one, whatever becomes of its ConfigMap.
    pub fn set(&mut self, source: String, new: Option<Published>, now: Time) {
        let known = self.by_source.get(&source).and_then(Published::crl);
        let number = new.as_ref().and_then(|new| Some(new.crl()?.number));
        if known.is_some_and(|known| known.next_update > now && Some(known.number) > number) {
            return;
        }
        self.remove(&source);
        let Some(new) = new.filter(|new| !new.documents.is_empty()) else {
            return;
        };
        let namespace = new.namespace.as_deref();
        if self.quota.charge(namespace, new.bytes(&source)).is_err() {
            tracing::warn!(
                issuer = source,
                "there is no room for an issuer's trust bundle and CAs, so they are not served"
            );
            return;
        }
        for (path, _) in &new.documents {
            let sources = self.sources_by_path.entry(path.clone()).or_default();
            sources.insert(source.clone());
        }
        self.by_source.insert(source, new);
    }

    fn remove(&mut self, source: &str) {
        let Some(old) = self.by_source.remove(source) else {
            return;
        };
        self.quota
            .release(old.namespace.as_deref(), old.bytes(source));
        for (path, _) in old.documents {
            let mut sources = self.sources_by_path.remove(&path).unwrap_or_default();
            sources.remove(source);
            if !sources.is_empty() {
                self.sources_by_path.insert(path, sources);
            }
        }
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
            let published = edition.map(|crl| Published {
                documents: vec![("/".to_owned(), Document::new("", Some(crl)))],
                namespace: None,
            });
            documents.set("crl".to_owned(), published, Time::from_unix(now));
            let served = documents.get("/").and_then(|document| document.crl);
            assert_eq!(
                served.map(|crl| crl.number),
                expected,
                "{number:?} at {now}"
            );
        }
    }
}
