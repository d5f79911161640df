//! Takes revocations back from the copies, which may be all that is left of a CRL.

use std::collections::BTreeSet;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::runtime::watcher::Event;
use kube::{Api, ResourceExt};

use super::{COPY, CrlCopies};
use crate::api::config_map::{CRL_KEY, owner_of};
use crate::api::id::Kind;
use crate::api::stored::Issuer;
use crate::authority::directory::Directory;
use crate::authority::revocation::namespaces::CopyTargets;
use crate::authority::revocation::{cas, copies};
use crate::pki::ca_id::short_hash;
use crate::runtime::clock::now;
use crate::runtime::kube_api::call;
use crate::runtime::watch::{Watch, WatchOptions};

/// No CRL is renewed meanwhile.
const LONGEST_SEARCH: Duration = Duration::from_secs(30);

impl CrlCopies {
    /// At the start, before any CRL is signed. Later, memory has what the stored ledgers lose.
    pub async fn recover(&self) {
        let registry = &*self.store.registry;
        let ledgers = registry.ledgers();
        let has_lost_one = |issuer: &Issuer| {
            let mut own = cas::of(issuer, registry, now()).into_iter();
            CopyTargets::of(issuer).is_some() && own.any(|ca| ledgers.get(ca.id).is_none())
        };
        let ids = registry.ids(Kind::ClusterIssuer).into_iter();
        let issuers = ids.filter_map(|id| registry.issuer(&id));
        let issuers: Vec<_> = issuers.filter(|issuer| has_lost_one(issuer)).collect();
        let search = async {
            let mut seen = BTreeSet::new();
            for api in self.config_map_apis() {
                let mut list = Watch::new(api, "copies of CRLs", WatchOptions::labelled(COPY));
                while let Ok(event @ (Event::Init | Event::InitApply(_))) = list.try_next().await {
                    if let Event::InitApply(map) = event
                        && let Some(owner) = owner_of(&map.metadata)
                        && let Some(issuer) = issuers.iter().find(|issuer| issuer.id == owner)
                    {
                        let namespace = map.namespace().unwrap_or_default();
                        self.take_in(issuer, &namespace, &map.name_any(), &mut seen)
                            .await;
                    }
                }
            }
        };
        if !issuers.is_empty() {
            let _ = tokio::time::timeout(LONGEST_SEARCH, search).await;
        }
    }

    /// Nothing in it is believed without its signature. `seen` holds a hash of each text so far.
    async fn take_in(
        &self,
        issuer: &Issuer,
        namespace: &str,
        name: &str,
        seen: &mut BTreeSet<[u8; 16]>,
    ) {
        if CopyTargets::of(issuer).is_none_or(|one| one.names.iter().all(|known| known != name)) {
            return;
        }
        let api = Api::<ConfigMap>::namespaced(self.store.client.clone(), namespace);
        let map = call(api.get(name)).await.ok();
        let text = map.and_then(|map| map.data?.remove(CRL_KEY));
        let hash = |text: &String| short_hash(&[issuer.id.name.as_bytes(), text.as_bytes()]);
        if let Some(text) = text.filter(|text| seen.insert(hash(text))) {
            let registry = &*self.store.registry;
            let cas = cas::of_chains(issuer, registry, now());
            for (id, ledger) in
                copies::read(&text, issuer, &cas, &registry.ledgers(), now()).ledgers
            {
                registry.learn_ledger(id, ledger);
            }
        }
    }
}
