//! Serves CRLs and public trust bundles from memory. Every replica watches for itself, so that
//! neither the leader nor KMS is needed.

mod documents;

use std::sync::Arc;

use http::{HeaderValue, Method, StatusCode, header};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Resource};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use self::documents::{Document, Documents};
use crate::api::id::Kind;
use crate::api::stored::Issuer;
use crate::authority::ledger::Ledger;
use crate::authority::limits;
use crate::pki::ca_id::CrlId;
use crate::runtime::clock::{now, time_until};
use crate::runtime::http::{Port, Reply, Request, not_found, reply, text};
use crate::runtime::kube_api::api;
use crate::runtime::watch::{Relist, Seen, Watch, WatchOptions};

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

fn crl_path(map: &ConfigMap) -> Option<String> {
    Some(Ledger::id_of(map)?.path())
}

fn read_crl(map: &ConfigMap) -> Option<Document> {
    Ledger::crl_in(map).map(|crl| Document::of_crl(&crl.0))
}

fn bundle_path(issuer: &Issuer) -> Option<String> {
    Some(format!("/bundle/{}.pem", issuer.id.path()))
}

fn read_bundle(issuer: &Issuer) -> Option<Document> {
    let wanted = issuer.spec.trust_bundle.as_ref();
    let is_public = wanted.is_some_and(|bundle| bundle.public == Some(true));
    let is_served = is_public && !limits::says_it_is_set_aside(issuer);
    let bundle = issuer.status.trust_bundle.as_ref().filter(|_| is_served);
    let namespace = issuer.id.namespace.clone();
    bundle.map(|pem| Document::of_bundle(pem.decode(), namespace))
}

async fn follow<K: Resource + DeserializeOwned + Send + 'static>(
    documents: &Mutex<Documents>,
    mut watch: Watch<K>,
    path_of: fn(&K) -> Option<String>,
    read: fn(&K) -> Option<Document>,
) {
    let mut relist = Relist::new();
    loop {
        let event = watch.next().await;
        let mut documents = documents.lock();
        // Nothing is written from here, so no version is needed.
        match relist.see(event, path_of, || documents.paths(), |_| None) {
            Seen::Nothing => {}
            Seen::Listed(path, object) | Seen::Changed(path, object) => {
                documents.set(path, read(&object), now());
            }
            Seen::Deleted(path, _) => documents.set(path, None, now()),
            Seen::ListEnded(gone) => {
                for path in gone {
                    documents.set(path, None, now());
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
            follow(documents, watch, bundle_path, read_bundle)
        };
        tokio::join!(
            follow(&self.crls, ledgers, crl_path, read_crl),
            bundles(&self.issuers, Kind::Issuer),
            bundles(&self.cluster_issuers, Kind::ClusterIssuer),
        );
    }

    fn all(&self) -> impl Iterator<Item = &Mutex<Documents>> {
        [&self.crls, &self.issuers, &self.cluster_issuers].into_iter()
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
        // `crl.url` may have a path of its own, which a proxy in front need not strip.
        let path = request.uri().path();
        let name = path
            .rsplit_once("/crl/")
            .and_then(|(_, name)| name.strip_suffix(".crl"));
        let crl = name.and_then(|id| id.parse().ok()).map(CrlId::path);
        let path = crl.as_deref().unwrap_or(path);
        let found = self.all().find_map(|documents| documents.lock().get(path));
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
    let content_type = match document.crl {
        Some(_) => "application/pkix-crl",
        None => "application/x-pem-file",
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
