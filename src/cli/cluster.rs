//! One look at the cluster, for the subcommands. It needs no controller, and only reads.

use std::fmt::Debug;
use std::sync::Arc;

use kube::Api;
use kube::api::ListParams;
use serde::de::DeserializeOwned;

use crate::api::id::Kind;
use crate::api::stored::Issuer;
use crate::registry::{Registry, Source};
use crate::runtime::kube_api::{ApiError, api, call};

const PAGE_SIZE: u32 = 250;

/// Hands over each object, a page at a time.
pub async fn for_each<K>(api: Api<K>, mut visit: impl FnMut(K)) -> Result<(), ApiError>
where
    K: Clone + Debug + DeserializeOwned,
{
    let mut params = ListParams::default().limit(PAGE_SIZE);
    loop {
        let page = call(api.list(&params)).await?;
        page.items.into_iter().for_each(&mut visit);
        match page.metadata.continue_.filter(|token| !token.is_empty()) {
            Some(token) => params = params.continue_token(&token),
            None => return Ok(()),
        }
    }
}

pub fn cannot_list(what: &str) -> impl FnOnce(ApiError) -> String {
    move |error| format!("{what} cannot be listed: {error}")
}

pub fn add_issuer(registry: &Registry, issuer: Issuer) {
    let id = issuer.id.clone();
    registry.set_issuer(&id, Some(Arc::new(issuer)), Source::FreshList);
}

/// The cluster issuers, and the KMSIssuers of one namespace or all. A team may see no cluster issuers, and then gets none.
pub async fn issuers(client: &kube::Client, namespace: Option<&str>) -> Result<Registry, String> {
    let registry = Registry::default();
    for (kind, namespace) in [(Kind::ClusterIssuer, None), (Kind::Issuer, namespace)] {
        let add = |issuer| add_issuer(&registry, issuer);
        match for_each(api(client, &kind, namespace), add).await {
            Err(error)
                if kind == Kind::ClusterIssuer && matches!(error.code(), Some(403 | 404)) => {}
            listed => listed.map_err(cannot_list(kind.plural()))?,
        }
    }
    Ok(registry)
}
