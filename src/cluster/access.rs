//! How an issuer reaches KMS.

use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::core::v1::{Secret, ServiceAccount};
use kube::Api;
use kube::api::PostParams;

use crate::api::given;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::problem::Problem;
use crate::aws::error::{Cause, Failure};
use crate::aws::{Identity, StaticCredentials, TokenSource};
use crate::kms::{Access, FailoverRegions};
use crate::runtime::kube_api::{ApiError, call};

/// A token's life, which is the least that Kubernetes allows. A token is used once, at once.
const TOKEN_SECONDS: i64 = 600;
/// Credentials stay in memory. The longest that AWS gives out, session tokens, have a few KiB.
const LONGEST_CREDENTIAL: usize = 16 << 10;

/// The controller's own identity, in the issuer's region.
pub fn of_controller(issuer: &Issuer) -> Access {
    Access {
        region: given(&issuer.spec.region).map(str::to_owned),
        ..Access::default()
    }
}

/// Reads the issuer's Secret, if it names one, by name and past any cache.
pub async fn read(
    client: &kube::Client,
    issuer: &Issuer,
    cluster_resource_namespace: &str,
) -> Result<Result<Access, Problem>, ApiError> {
    let spec = &issuer.spec;
    let (tenant, role) = (issuer.id.namespace.as_deref(), given(&spec.role_arn));
    let namespace = issuer.id.home(cluster_resource_namespace);
    let with_role = |identity: Identity| {
        identity.assuming(role, tenant.map(|tenant| format!("namespace/{tenant}")))
    };
    let (secret, account) = (&spec.credentials_secret_ref, &spec.service_account_ref);
    let identity = match (secret, account, role) {
        (None, None, _) => Ok(with_role(Identity::Controller)),
        (Some(secret), None, _) => {
            let credentials = read_secret(client, namespace, &secret.name).await?;
            credentials.map(Identity::Secret).map(with_role)
        }
        (None, Some(account), Some(role)) => Ok(Identity::Web {
            role_arn: role.to_owned(),
            tokens: tokens_of(client, namespace, &account.name),
        }),
        (_, Some(_), _) => Err(Problem::invalid(
            "serviceAccountRef needs roleArn, and excludes credentialsSecretRef",
        )),
    };
    Ok(identity.map(|identity| Access {
        identity,
        failover: (!spec.failover_regions.is_empty()).then(|| FailoverRegions {
            issuer: issuer.id.to_string(),
            in_order: spec.failover_regions.clone(),
        }),
        ..of_controller(issuer)
    }))
}

fn tokens_of(client: &kube::Client, namespace: &str, name: &str) -> TokenSource {
    let api = Api::<ServiceAccount>::namespaced(client.clone(), namespace);
    let subject = format!("system:serviceaccount:{namespace}:{name}");
    let (path, name) = (format!("{namespace}/{name}"), name.to_owned());
    TokenSource::new(subject, move || {
        let (api, path, name) = (api.clone(), path.clone(), name.clone());
        async move { request_token(&api, &name, &path).await }
    })
}

async fn request_token(
    api: &Api<ServiceAccount>,
    name: &str,
    path: &str,
) -> Result<String, Failure> {
    let request = TokenRequest {
        spec: TokenRequestSpec {
            audiences: vec![TokenSource::AUDIENCE.to_owned()],
            expiration_seconds: Some(TOKEN_SECONDS),
            bound_object_ref: None,
        },
        ..TokenRequest::default()
    };
    let reply = call(api.create_token_request(name, &PostParams::default(), &request)).await;
    let reply = reply.map_err(|error| match error.code() {
        Some(403) => Failure::new(Cause::Refusal, format!(
            "no token may be made for the service account {path}; grant create on serviceaccounts/token for it, by a Role in its namespace"
        )),
        Some(404) => Failure::new(Cause::Refusal, format!("the service account {path} does not exist; create it")),
        // Its text may quote the reply, token and all.
        _ if matches!(error, ApiError::Kube(kube::Error::SerdeError(_))) => {
            Failure::new(Cause::Outage, format!("the token for {path} came in an unreadable reply"))
        }
        _ => Failure::new(Cause::Outage, format!("no token was made for {path}: {error}")),
    })?;
    Ok(reply.status.map(|status| status.token).unwrap_or_default())
}

async fn read_secret(
    client: &kube::Client,
    namespace: &str,
    name: &str,
) -> Result<Result<StaticCredentials, Problem>, ApiError> {
    let found = match call(Api::<Secret>::namespaced(client.clone(), namespace).get(name)).await {
        Ok(secret) => credentials(&secret),
        Err(error) if error.code() == Some(404) => Err("was not found; create it".to_owned()),
        Err(error) if error.code() == Some(403) => Err(format!(
            "may not be read; allow the controller to get it: where the chart has these lists, \
             add {namespace} to rbac.namespaces and {name} to rbac.secretNames"
        )),
        Err(error) => return Err(error),
    };
    Ok(found.map_err(|why| {
        let message = format!("the Secret {namespace}/{name} {why}");
        Problem::new(Reason::CredentialsUnavailable, message)
    }))
}

fn credentials(secret: &Secret) -> Result<StaticCredentials, String> {
    let optional = |key: &str| {
        let value = secret.data.as_ref().and_then(|data| data.get(key));
        // `echo key | base64` leaves a newline.
        let value = value.map(|value| value.0.trim_ascii());
        match value.filter(|value| !value.is_empty()) {
            Some(value) if !value.iter().all(u8::is_ascii_graphic) => Err(format!(
                "has spaces or other odd characters in {key}; set it again"
            )),
            Some(value) if value.len() > LONGEST_CREDENTIAL => Err(format!(
                "has over 16 KiB in {key}, which no AWS credential has; set it again"
            )),
            value => Ok(value.map(|value| String::from_utf8_lossy(value).into_owned())),
        }
    };
    let required = |key: &str| optional(key)?.ok_or_else(|| format!("has no {key}; add it"));
    Ok(StaticCredentials {
        access_key_id: required("AWS_ACCESS_KEY_ID")?,
        secret_access_key: required("AWS_SECRET_ACCESS_KEY")?,
        session_token: optional("AWS_SESSION_TOKEN")?,
    })
}
