//! Looks at what a pod's certificate will need, so that its owner hears of trouble at once.

use std::time::Duration;

use kube::Client;
use tokio::sync::Semaphore;

use super::pod_certificate::Needs;
use crate::api::stored::Issuer;
use crate::consul::annotations::Refusal;
use crate::consul::identity::Identity;
use crate::consul::ownership::{NameError, check_name};
use crate::runtime::discovery;
use crate::runtime::kube_api::{api, call};

/// Well inside the API server's wait for a webhook.
const DEADLINE: Duration = Duration::from_secs(3);
/// Each pod takes three connections to the API server.
static PODS_AT_ONCE: Semaphore = Semaphore::const_new(16);

/// Refuses a pod that would mount someone else's Secret, and warns one that will wait for its own.
pub async fn warning_for(client: &Client, identity: &Identity) -> Result<Option<String>, Refusal> {
    let lookups = async {
        let _turn = PODS_AT_ONCE.acquire().await;
        tokio::join!(
            check_name(client, identity),
            issuer_is_missing(client, identity)
        )
    };
    // The leader checks the name again before it writes, so a slow answer need not stop the pod.
    let Ok((name, is_missing)) = tokio::time::timeout(DEADLINE, Box::pin(lookups)).await else {
        return Ok(None);
    };
    let (kind, issuer) = (identity.issuer.kind.name(), &identity.issuer.name);
    match name {
        Ok(_) => Ok(is_missing
            .then(|| format!("{kind} {issuer} does not exist; the pod will wait until it does"))),
        Err(taken @ NameError::Taken { .. }) => Err(Refusal::new("issuer", taken.to_string())),
        Err(NameError::Api(error)) => Ok(Some(format!(
            "kms-issuer cannot look for this pod's Certificate: {}",
            error.with_fix_for(&identity.account.namespace)
        ))),
    }
}

/// Refuses a pod that would get an empty volume or no answer, and warns one whose issuer is yet to come.
pub async fn warning_for_kubelet(
    client: &Client,
    needs: &Needs,
) -> Result<Option<String>, Refusal> {
    let id = &needs.issuer;
    let issuers = api::<Issuer>(client, &id.kind, id.namespace.as_deref());
    let lookups = async {
        let _turn = PODS_AT_ONCE.acquire().await;
        tokio::join!(discovery::pod_apis(client), call(issuers.get_opt(&id.name)))
    };
    // A request that is not answered yet can still be, and the chart's policy catches an empty volume.
    let Ok((apis, issuer)) = tokio::time::timeout(DEADLINE, Box::pin(lookups)).await else {
        return Ok(None);
    };
    apis.map_or(Ok(()), |apis| needs.check_cluster(apis))?;
    match issuer {
        Ok(Some(issuer)) if issuer.unreadable.is_some() => Ok(None),
        Ok(Some(issuer)) => needs.check_issuer(&issuer).map(|()| None),
        Ok(None) => Ok(Some(format!(
            "{id} does not exist; the pod will wait until it does"
        ))),
        Err(error) => Ok(Some(format!("kms-issuer cannot look at {id}: {error}"))),
    }
}

async fn issuer_is_missing(client: &Client, Identity { account, issuer }: &Identity) -> bool {
    let id = issuer.id(&account.namespace);
    let issuers = api::<Issuer>(client, &id.kind, id.namespace.as_deref());
    matches!(issuers.get_metadata_opt(&id.name).await, Ok(None))
}
