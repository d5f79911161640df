//! Serves CRLs, their CAs and public trust bundles from memory. Every replica watches for itself, so that
//! neither the leader nor KMS is needed.

mod documents;

use std::sync::Arc;

use http::{HeaderValue, Method, StatusCode, header};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Resource};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use self::documents::{Document, Documents, Published};
use crate::api::id::Kind;
use crate::api::stored::Issuer;
use crate::authority::ca::bundle_files::{self, BundleFile};
use crate::authority::ca::{crls, spec};
use crate::authority::ledger::Ledger;
use crate::authority::limits;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate;
use crate::pki::serial::Serial;
use crate::runtime::clock::{now, time_until};
use crate::runtime::http::{Port, Reply, Request, not_found, reply, text};
use crate::runtime::kube_api::api;
use crate::runtime::watch::{Relist, Seen, Watch, WatchOptions};
use crate::signer::Keyring;

pub const PORT: Port = Port {
    name: "public",
    most_connections: 256,
    largest_body: 0,
};
/// How long a cache may hide a revocation.
const LONGEST_CACHING_SECONDS: u64 = 60;

/// The routes of the public port.
#[derive(Default)]
pub struct Public {
    crls: Mutex<Documents>,
    issuers: Mutex<Documents>,
    cluster_issuers: Mutex<Documents>,
}

fn crl_source(map: &ConfigMap) -> Option<String> {
    Some(Ledger::id_of(map)?.to_string())
}

fn read_crl(map: &ConfigMap) -> Option<Published> {
    let (id, (crl, revoked)) = Ledger::id_of(map).zip(Ledger::crl_in(map))?;
    let mut serials: Vec<_> = revoked.iter().map(|one| one.serial).collect();
    serials.sort();
    let mut der = Document::new(crl.der().clone(), Some(crl.edition));
    der.revoked = serials.into();
    let pem = Document::new(crl.to_pem(), Some(crl.edition));
    Some(Published {
        documents: vec![(id.path(), der), (format!("/crl/{id}.pem"), pem)],
        namespace: None,
    })
}

fn issuer_source(issuer: &Issuer) -> Option<String> {
    Some(issuer.id.path())
}

fn read_issuer(issuer: &Issuer) -> Option<Published> {
    let wanted = issuer.spec.trust_bundle.as_ref();
    let is_public = wanted.is_some_and(|bundle| bundle.public == Some(true));
    let has_crls = crls::has_crls(issuer);
    if !(is_public || has_crls) || limits::says_it_is_set_aside(issuer) {
        return None;
    }
    let (keyring, mut documents) = (Keyring::read(&issuer.status), Vec::new());
    if let Some(roots) = issuer.status.trust_bundle.as_ref().filter(|_| is_public) {
        let roots = Document::new(roots.decode(), None);
        let distrusted: Vec<_> = spec::distrusted_keys(&issuer.spec).collect();
        let intermediates = bundle_files::intermediates(&keyring, &[], &distrusted, now());
        let path = |file: BundleFile| format!("/{}", file.path(&issuer.id));
        documents.push((path(BundleFile::Roots), roots.clone()));
        documents.push((path(BundleFile::Chain), roots.followed_by(intermediates)));
    }
    for chain in bundle_files::chains(&keyring).iter().filter(|_| has_crls) {
        let path = chain.first().map(|ca| format!("/ca/{}.pem", CrlId::of(ca)));
        documents.extend(path.map(|path| (path, Document::new(certificate::to_pem(chain), None))));
    }
    Some(Published {
        documents,
        namespace: issuer.id.namespace.clone(),
    })
}

/// `crl.url` may have a path of its own, which a proxy in front need not strip.
fn without_prefix(path: &str) -> Option<String> {
    let (folders, name) = path.rsplit_once('/')?;
    let (folder, (id, ending)) = (folders.rsplit('/').next()?, name.split_once('.')?);
    Some(format!("/{folder}/{}.{ending}", id.parse::<CrlId>().ok()?))
}

async fn follow<K: Resource + DeserializeOwned + Send + 'static>(
    documents: &Mutex<Documents>,
    mut watch: Watch<K>,
    source_of: fn(&K) -> Option<String>,
    read: fn(&K) -> Option<Published>,
) {
    let mut relist = Relist::new();
    loop {
        let event = watch.next().await;
        let mut documents = documents.lock();
        // Nothing is written from here, so no version is needed.
        match relist.see(event, source_of, || documents.sources(), |_| None) {
            Seen::Nothing => {}
            Seen::Listed(source, object) | Seen::Changed(source, object) => {
                documents.set(source, read(&object), now());
            }
            Seen::Deleted(source, _) => documents.set(source, None, now()),
            Seen::ListEnded(gone) => {
                for source in gone {
                    documents.set(source, None, now());
                }
                documents.is_loaded = true;
            }
        }
    }
}

impl Public {
    /// Never ends.
    pub async fn watch(self: Arc<Self>, client: kube::Client, namespace: String) {
        let config_maps = Api::namespaced(client.clone(), &namespace);
        let ledgers = Watch::new(config_maps, "CRLs", WatchOptions::labelled(Ledger::LABEL));
        let bundles = |documents, kind: Kind| {
            let all = api(&client, &kind, None);
            let watch = Watch::new(all, kind.plural(), WatchOptions::default());
            follow(documents, watch, issuer_source, read_issuer)
        };
        tokio::join!(
            follow(&self.crls, ledgers, crl_source, read_crl),
            bundles(&self.issuers, Kind::Issuer),
            bundles(&self.cluster_issuers, Kind::ClusterIssuer),
        );
    }

    fn all(&self) -> impl Iterator<Item = &Mutex<Documents>> {
        [&self.crls, &self.cluster_issuers, &self.issuers].into_iter()
    }

    fn find(&self, path: &str) -> Option<Document> {
        self.all().find_map(|documents| documents.lock().get(path))
    }

    fn is_revoked(&self, ca: CrlId, serial: &Serial) -> bool {
        let crl = self.crls.lock().get(&ca.path());
        crl.is_some_and(|crl| crl.revoked.binary_search(serial).is_ok())
    }

    pub fn is_loaded(&self) -> bool {
        self.all().all(|documents| documents.lock().is_loaded)
    }

    pub fn route(&self, request: &Request) -> Reply {
        if ![Method::GET, Method::HEAD].contains(request.method()) {
            let mut refusal = text(StatusCode::METHOD_NOT_ALLOWED, "use GET");
            let allowed = HeaderValue::from_static("GET, HEAD");
            refusal.headers_mut().insert(header::ALLOW, allowed);
            return refusal;
        }
        let path = request.uri().path();
        let found = self
            .find(path)
            .or_else(|| self.find(&without_prefix(path)?));
        let found = found.map(|one| one.completed(|ca, serial| self.is_revoked(ca, serial)));
        let mut answer = match &found {
            Some(document) => answer(document, request),
            None if self.is_loaded() => not_found(),
            None => text(StatusCode::SERVICE_UNAVAILABLE, "not loaded yet"),
        };
        // A cached 404 would hide a CA's first CRL.
        let caching = found.map_or("no-store".to_owned(), |document| {
            let left = document
                .crl
                .map(|crl| time_until(crl.next_update).as_secs() / 2);
            let seconds = left.unwrap_or(u64::MAX).min(LONGEST_CACHING_SECONDS);
            format!("public, max-age={seconds}")
        });
        if let Ok(caching) = caching.try_into() {
            answer.headers_mut().insert(header::CACHE_CONTROL, caching);
        }
        answer
    }
}

fn answer(document: &Document, request: &Request) -> Reply {
    let known = request.headers().get_all(header::IF_NONE_MATCH).iter();
    let mut known = known.filter_map(|tags| tags.to_str().ok());
    let content_type = match request.uri().path().ends_with(".crl") {
        true => "application/pkix-crl",
        false => "application/x-pem-file",
    };
    let mut answer = if known.any(|tags| tags.contains(&document.tag)) {
        reply(StatusCode::NOT_MODIFIED, content_type, "")
    } else {
        reply(StatusCode::OK, content_type, document.body.clone())
    };
    if let Ok(tag) = document.tag.as_str().try_into() {
        answer.headers_mut().insert(header::ETAG, tag);
    }
    answer
}
