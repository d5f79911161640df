//! Serves CRLs and public trust bundles from memory. Every replica watches for itself, so that
//! neither the leader nor KMS is needed.

mod documents;

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use http::{HeaderValue, Method, StatusCode, header};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::runtime::watcher::{self, Event};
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
use crate::runtime::watch::Watch;

pub const PORT: Port = Port {
    name: "public",
    most_connections: 256,
    largest_body: 0,
};
/// How long a cache may hide a revocation.
const LONGEST_CACHING_SECONDS: u64 = 60;

/// What is watched, as a bit each.
const CRLS: u8 = 1;
const ISSUERS: u8 = 2;
const CLUSTER_ISSUERS: u8 = 4;

#[derive(Default)]
pub struct Public {
    documents: Mutex<Documents>,
    loaded: AtomicU8,
}

/// An object's path, and what is served there.
type Reading = Option<(String, Option<Document>)>;

fn read_crl(map: &ConfigMap) -> Reading {
    let path = Ledger::id_of(map)?.path();
    Some((
        path,
        Ledger::crl_in(map).map(|crl| Document::of_crl(&crl.0)),
    ))
}

fn read_bundle(issuer: &Issuer) -> Reading {
    let wanted = issuer.spec.trust_bundle.as_ref();
    let is_public = wanted.is_some_and(|bundle| bundle.public == Some(true));
    let is_served = is_public && !limits::says_it_is_set_aside(issuer);
    let bundle = issuer.status.trust_bundle.as_ref().filter(|_| is_served);
    let namespace = issuer.id.namespace.clone();
    let document = bundle.map(|pem| Document::of_bundle(pem.decode(), namespace));
    Some((format!("/bundle/{}.pem", issuer.id.path()), document))
}

impl Public {
    /// Never ends.
    pub async fn watch(self: Arc<Self>, client: kube::Client, namespace: String) {
        let ledgers = watcher::Config::default().labels(Ledger::LABEL);
        let ledgers = Watch::new(Api::namespaced(client.clone(), &namespace), "CRLs", ledgers);
        let issuers = |kind: Kind| {
            Watch::new(
                api(&client, &kind, None),
                kind.plural(),
                watcher::Config::default(),
            )
        };
        tokio::join!(
            self.follow(CRLS, ledgers, read_crl),
            self.follow(ISSUERS, issuers(Kind::Issuer), read_bundle),
            self.follow(CLUSTER_ISSUERS, issuers(Kind::ClusterIssuer), read_bundle),
        );
    }

    async fn follow<K>(&self, source: u8, mut watch: Watch<K>, read: fn(&K) -> Reading)
    where
        K: Resource + DeserializeOwned + Send + 'static,
    {
        loop {
            let event = watch.next().await;
            let mut documents = self.documents.lock();
            match event {
                Event::Init => documents.begin_list(source),
                Event::InitApply(object) | Event::Apply(object) => {
                    if let Some((path, document)) = read(&object) {
                        documents.set(source, path, document, now());
                    }
                }
                Event::Delete(object) => {
                    if let Some((path, _)) = read(&object) {
                        documents.set(source, path, None, now());
                    }
                }
                Event::InitDone => {
                    documents.end_list(source, now());
                    self.loaded.fetch_or(source, Relaxed);
                }
            }
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.load(Relaxed) == CRLS | ISSUERS | CLUSTER_ISSUERS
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
        let found = self.documents.lock().get(crl.as_deref().unwrap_or(path));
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
