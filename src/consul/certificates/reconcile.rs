//! The reads and writes that keep one account's Certificates and Secrets in step with its pods.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Pod, ServiceAccount};
use kube::api::{DeleteParams, ListParams, ObjectMeta, Patch, Preconditions};
use kube::{Api, Client, Resource, ResourceExt};
use serde::Deserialize;
use serde_json::json;

use crate::consul::annotations::IssuerRef;
use crate::consul::identity::{ACCOUNT_LABEL, Account, CERTIFICATE_LABEL, Identity, set_owner};
use crate::consul::ownership::{NameError, certificates, check_name, secrets};
use crate::runtime::events::{Events, Notice, Subject};
use crate::runtime::kube_api::{ApiError, call};

/// Pods are large, and a page of them is the most that we hold at once.
pub const PAGE_SIZE: u32 = 50;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("pods still need a certificate, but their service account is gone")]
    AccountGone,
    #[error(transparent)]
    Api(#[from] ApiError),
}

/// As much of a pod as says which Certificate it needs.
#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = Pod)]
pub struct LabelledPod {
    metadata: ObjectMeta,
    spec: LabelledPodSpec,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LabelledPodSpec {
    #[serde(default)]
    service_account_name: String,
}

impl LabelledPod {
    pub fn account(&self) -> Account {
        let namespace = self.namespace().unwrap_or_default();
        Account::of_pod(&namespace, &self.spec.service_account_name)
    }

    pub fn certificate_name(&self) -> Option<&String> {
        self.labels().get(CERTIFICATE_LABEL)
    }

    /// `None` once the annotations were edited, since the pod's volumes cannot follow them.
    fn identity(&self) -> Option<Identity> {
        let issuer = IssuerRef::from_annotations(self.annotations()).ok()??;
        let identity = Identity::new(self.account(), issuer);
        (self.certificate_name() == Some(&identity.name())).then_some(identity)
    }
}

/// Makes and mends the Certificates that the account's pods need, and deletes those that they have
/// left for another issuer. An account with no pods keeps what it has, for the next one.
pub async fn reconcile_account(client: &Client, account: &Account) -> Result<(), Error> {
    let ours = ListParams::default().labels(&format!("{ACCOUNT_LABEL}={}", account.label()));
    let stored = call(certificates(client, account).list_metadata(&ours)).await?;
    let mut needed = needed_by_pods(client, account).await?;
    let has_pods = !needed.is_empty();

    let Some(uid) = living_uid(client, account).await? else {
        if has_pods {
            return Err(Error::AccountGone);
        }
        return Ok(());
    };

    for metadata in stored.into_iter().map(|certificate| certificate.metadata) {
        let identity = Identity::of_certificate(&metadata);
        let Some(identity) = identity.filter(|found| found.account == *account) else {
            continue;
        };
        if has_pods && !needed.contains_key(&identity.name()) {
            retire(client, &identity, metadata.uid).await?;
        } else {
            needed.insert(identity.name(), Some(identity));
        }
    }

    // One Certificate's trouble must not hold back the account's others.
    let mut outcome = Ok(());
    for identity in needed.values().flatten() {
        outcome = outcome.and(create_or_restore(client, identity, &uid, has_pods).await);
    }
    outcome
}

async fn needed_by_pods(
    client: &Client,
    account: &Account,
) -> Result<BTreeMap<String, Option<Identity>>, Error> {
    let pods = Api::<LabelledPod>::namespaced(client.clone(), &account.namespace);
    let mut params = ListParams::default()
        .labels(CERTIFICATE_LABEL)
        .fields(&format!("spec.serviceAccountName={}", account.name))
        .limit(PAGE_SIZE);
    let mut needed = BTreeMap::<_, Option<_>>::new();
    loop {
        let page = call(pods.list(&params)).await?;
        for pod in &page.items {
            if let Some(name) = pod.certificate_name() {
                let identity = needed.entry(name.clone()).or_default();
                *identity = identity.take().or_else(|| pod.identity());
            }
        }
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(needed);
        }
    }
}

async fn create_or_restore(
    client: &Client,
    identity: &Identity,
    account_uid: &str,
    may_create: bool,
) -> Result<(), Error> {
    let stored = check_name(client, identity).await?;
    let owner = identity.account.as_owner(account_uid.to_owned());
    let wanted = identity.certificate(&owner, stored.as_ref());
    let (api, name) = (certificates(client, &identity.account), identity.name());
    let namespace = &identity.account.namespace;
    match stored {
        None if may_create => {
            call(api.create(&Default::default(), &wanted)).await?;
            tracing::info!(namespace, name, "created a Consul client Certificate");
        }
        Some(stored) if stored != wanted => {
            call(api.replace(&name, &Default::default(), &wanted)).await?;
            tracing::info!(namespace, name, "restored a Consul client Certificate");
        }
        _ => {}
    }
    Ok(())
}

async fn retire(client: &Client, identity: &Identity, uid: Option<String>) -> Result<(), Error> {
    let only_that_one = DeleteParams::default().preconditions(Preconditions {
        uid,
        resource_version: None,
    });
    let (namespace, name) = (&identity.account.namespace, identity.name());
    let api = certificates(client, &identity.account);
    call(api.delete(&name, &only_that_one)).await?;
    tracing::info!(
        namespace,
        name,
        "deleted a Consul client Certificate that no pod uses"
    );
    Ok(())
}

/// cert-manager leaves a Secret behind when its Certificate goes, so the account must own it too.
pub async fn tie_secret_to_account(
    client: &Client,
    identity: &Identity,
    account_uid: &str,
) -> Result<(), Error> {
    let (api, name) = (secrets(client, &identity.account), identity.name());
    let Some(mut metadata) = call(api.get_metadata_opt(&name)).await?.map(|s| s.metadata) else {
        return Ok(());
    };
    let owner = identity.account.as_owner(account_uid.to_owned());
    if identity.owns_secret(&metadata) && set_owner(&mut metadata, &owner) {
        let patch = Patch::Merge(json!({"metadata": {
            "resourceVersion": metadata.resource_version,
            "ownerReferences": metadata.owner_references,
        }}));
        call(api.patch_metadata(&name, &Default::default(), &patch)).await?;
    }
    Ok(())
}

/// Tells the namespace's users, who cannot read our log, why their pods wait for a Secret.
pub async fn report(client: &Client, events: &Events, account: &Account, problem: &Error) {
    if let Ok(Some(uid)) = living_uid(client, account).await {
        let subject = Subject {
            api_version: "v1",
            kind: "ServiceAccount",
            namespace: Some(&account.namespace),
            name: &account.name,
            uid: &uid,
        };
        let message = match problem {
            Error::Name(NameError::Api(error)) => error.with_fix_for(&account.namespace),
            Error::Name(NameError::Taken { .. }) | Error::AccountGone | Error::Api(_) => {
                problem.to_string()
            }
        };
        let notice = Notice::warning("ConsulCertificateFailed", message);
        events.send(&subject, notice).await;
    }
}

async fn living_uid(client: &Client, account: &Account) -> Result<Option<String>, ApiError> {
    let accounts = Api::<ServiceAccount>::namespaced(client.clone(), &account.namespace);
    let found = call(accounts.get_metadata_opt(&account.name)).await?;
    let living = found.filter(|found| found.metadata.deletion_timestamp.is_none());
    Ok(living.and_then(|found| found.metadata.uid))
}
