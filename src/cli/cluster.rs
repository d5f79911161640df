//! One look at the cluster, for the subcommands. It needs no controller, and only reads.

use std::fmt::Debug;
use std::sync::Arc;

use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use kube::Api;
use kube::api::{ListParams, PostParams};
use serde::de::DeserializeOwned;

use crate::api::GROUP;
use crate::api::id::{Id, Kind};
use crate::api::reason::Reason;
use crate::api::stored::{Issuer, Stored};
use crate::authority::ca::spec;
use crate::authority::tenancy::lineage;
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

pub async fn user_may(client: &kube::Client, action: ResourceAttributes) -> Result<bool, ApiError> {
    let review = SelfSubjectAccessReview {
        spec: SelfSubjectAccessReviewSpec {
            resource_attributes: Some(action),
            ..SelfSubjectAccessReviewSpec::default()
        },
        ..SelfSubjectAccessReview::default()
    };
    let reviews = Api::all(client.clone());
    let answer = call(reviews.create(&PostParams::default(), &review)).await?;
    Ok(answer.status.is_some_and(|status| status.allowed))
}

/// The namespace to look at, or None for all. With neither `-n` nor `-A`, a team gets its kubeconfig's.
pub async fn scope(client: &kube::Client, named: Option<&str>, wants_all: bool) -> Option<String> {
    if named.is_some() || wants_all {
        return named.map(str::to_owned);
    }
    let listing = ResourceAttributes {
        verb: Some("list".to_owned()),
        group: Some(GROUP.to_owned()),
        resource: Some(Kind::Issuer.plural().to_owned()),
        ..ResourceAttributes::default()
    };
    if user_may(client, listing).await.unwrap_or(true) {
        return None;
    }
    let own = client.default_namespace();
    eprintln!(
        "You may not list every namespace's issuers, so this looks at {own}; -n names another."
    );
    Some(own.to_owned())
}

/// What its Ready condition says. An error unless the object is all that its spec asks for.
pub fn health<Spec, Status>(object: &Stored<Spec, Status>) -> Result<&str, &str> {
    let ready = object.current_ready().ok_or(
        "it has no status for its current spec; make sure that the controller runs, and read its log",
    )?;
    let text = ready.message.as_deref().or(ready.reason.as_deref());
    let text = text.unwrap_or_default();
    let is_well = ready.is_true()
        && !object.is_stalled()
        && [Reason::Issued, Reason::Rotating]
            .iter()
            .any(|reason| ready.has_reason(*reason));
    if is_well { Ok(text) } else { Err(text) }
}

/// The issuer that certified it, or else the one that it asks to.
pub fn parent(issuer: &Issuer) -> Option<Id> {
    let signer = lineage::above(issuer).next();
    signer.or_else(|| spec::parent(issuer))
}
