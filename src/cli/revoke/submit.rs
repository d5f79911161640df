//! Creates the KMSRevocation, and waits for the controller's answer.

use std::time::Duration;

use kube::Api;
use kube::api::{ApiResource, DynamicObject, PostParams};
use tokio::time::{sleep, timeout};

use super::manifest::Manifest;
use crate::api::crds::UPDATE_COMMAND;
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::authority::revocation::named::NamedCertificate;
use crate::runtime::kube_api::{ApiError, api, call};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

async fn get(client: &kube::Client, id: &Id) -> Result<Revocation, ApiError> {
    call(api(client, &id.kind, id.namespace.as_deref()).get(&id.name)).await
}

fn delete_command(id: &Id) -> String {
    let namespace = id.namespace.as_deref().unwrap_or_default();
    format!("kubectl -n {namespace} delete kmsrevocation {}", id.name)
}

/// Why a KMSRevocation has no effect.
pub struct Refusal {
    pub message: String,
    /// This user may not create it, and another may.
    pub is_forbidden: bool,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        let is_forbidden = false;
        Self {
            message,
            is_forbidden,
        }
    }
}

/// Takes the second name if the first is that of a KMSRevocation that lacks the certificate, and so perhaps the key.
pub async fn choose_name(client: &kube::Client, manifest: &mut Manifest) {
    let existing = get(client, &manifest.id()).await;
    let has_only_serial = existing.is_ok_and(|found| found.spec.certificate.is_none());
    manifest.has_second_name = has_only_serial && manifest.certificate.is_some();
}

/// One that exists already will do.
pub async fn create(client: &kube::Client, manifest: &Manifest) -> Result<(), String> {
    let posted = post(client, manifest, &PostParams::default()).await;
    posted.map_err(|refusal| refusal.message)
}

/// Has the API server validate it and store nothing. If it exists, the controller has checked it too.
pub async fn try_out(client: &kube::Client, manifest: &Manifest) -> Result<(), Refusal> {
    let params = PostParams {
        dry_run: true,
        ..PostParams::default()
    };
    post(client, manifest, &params).await?;
    let id = manifest.id();
    let existing = get(client, &id).await.ok();
    match existing.as_ref().and_then(Revocation::ready) {
        Some(ready) if !ready.is_true() && !ready.has_reason(Reason::Pending) => {
            Err(refused(&id, ready.message.as_deref()).into())
        }
        _ => Ok(()),
    }
}

fn refused(id: &Id, why: Option<&str>) -> String {
    let (why, command) = (why.unwrap_or_default(), delete_command(id));
    format!("{id} is refused: {why}. It stays until you run: {command}")
}

async fn post(
    client: &kube::Client,
    manifest: &Manifest,
    params: &PostParams,
) -> Result<(), Refusal> {
    let id = manifest.id();
    let resource = ApiResource::erase::<Revocation>(&id.kind);
    let api = Api::<DynamicObject>::namespaced_with(client.clone(), &manifest.namespace, &resource);
    let object = serde_json::from_value(manifest.object()).map_err(|error| error.to_string())?;
    let Err(error) = call(api.create(params, &object)).await else {
        return Ok(());
    };
    let fix = match error.code() {
        Some(409) => {
            let found = get(client, &id).await;
            let found =
                found.map_err(|error| format!("{id} exists, and cannot be read: {error}"))?;
            let serial = NamedCertificate::read(&found).ok().map(|one| one.serial);
            if found.issuer() == manifest.issuer && serial == Some(manifest.serial) {
                return Ok(());
            }
            format!(
                "it names another issuer or serial, so first run: {}",
                delete_command(&id)
            )
        }
        Some(403) => {
            "ask for the chart's role for revokers, or hand over what --dry-run -o yaml prints"
                .to_owned()
        }
        Some(404) => {
            format!("check the namespace, and if the CRD is missing run: {UPDATE_COMMAND}")
        }
        Some(422) => format!("if the CRD is older than this command, run: {UPDATE_COMMAND}"),
        // By name, a second run could revoke the certificate that has replaced this one.
        _ => format!("try again with: {}", manifest.command()),
    };
    Err(Refusal {
        message: format!("{id} cannot be created ({error}); {fix}"),
        is_forbidden: error.code() == Some(403),
    })
}

/// Until the CRL lists it, it is refused, or the time is up.
pub async fn wait(client: &kube::Client, id: &Id, longest: Duration) -> Result<(), String> {
    let mut last = "it has no status, so make sure that the controller runs".to_owned();
    let answer = async {
        loop {
            match get(client, id).await.map(|found| found.ready().cloned()) {
                Ok(Some(ready)) if ready.is_true() => return Ok(()),
                Ok(Some(ready)) if ready.has_reason(Reason::Pending) => {
                    last = ready.message.unwrap_or_default()
                }
                Ok(Some(ready)) => return Err(refused(id, ready.message.as_deref())),
                Ok(None) => {}
                Err(error) if matches!(error.code(), Some(403 | 404)) => {
                    return Err(format!("{id} was created, but cannot be read: {error}"));
                }
                Err(error) => last = error.to_string(),
            }
            sleep(POLL_INTERVAL).await;
        }
    };
    let answer = timeout(longest, answer).await;
    answer.unwrap_or_else(|_| {
        Err(format!(
            "{id} is not published after {longest:?}, and the controller goes on trying: {last}"
        ))
    })
}
