//! Service accounts, what they may do, and the Deployments that run as them.

use std::str::FromStr;

use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReviewSpec};
use serde_json::Value;

use crate::cli::cluster;
use crate::runtime::kube_api::{ApiError, call, is_allowed};

#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Account {
    /// Whoever runs this check.
    #[strum(to_string = "this account")]
    Own,
    #[strum(to_string = "{namespace}/{name}")]
    Service { namespace: String, name: String },
}

impl FromStr for Account {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split('/').collect::<Vec<_>>()[..] {
            [namespace, name] if !namespace.is_empty() && !name.is_empty() => {
                Ok(Self::service(namespace, name))
            }
            _ => Err("write it as NAMESPACE/NAME"),
        }
    }
}

/// `resource` is written as in a Role, such as `certificates/status`. It is asked for in all namespaces.
pub fn action(verb: &str, group: &str, resource: &str) -> ResourceAttributes {
    let mut parts = resource.split('/').map(str::to_owned);
    ResourceAttributes {
        verb: Some(verb.to_owned()),
        group: Some(group.to_owned()),
        resource: parts.next(),
        subresource: parts.next(),
        ..ResourceAttributes::default()
    }
}

impl Account {
    pub fn service(namespace: &str, name: &str) -> Self {
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        Self::Service { namespace, name }
    }

    pub async fn may(
        &self,
        client: &kube::Client,
        action: ResourceAttributes,
    ) -> Result<bool, ApiError> {
        let Self::Service { namespace, name } = self else {
            return cluster::user_may(client, action).await;
        };
        let review = SubjectAccessReviewSpec {
            user: Some(format!("system:serviceaccount:{namespace}:{name}")),
            groups: Some(vec![
                "system:authenticated".into(),
                "system:serviceaccounts".into(),
                format!("system:serviceaccounts:{namespace}"),
            ]),
            resource_attributes: Some(action),
            ..SubjectAccessReviewSpec::default()
        };
        is_allowed(client, review).await
    }
}

/// What `check` reads of a Deployment.
pub struct Deployment {
    pub namespace: String,
    pub account: Account,
    /// Of the container `manager`, or else the first.
    pub arguments: Vec<String>,
    pub is_available: bool,
}

impl Deployment {
    /// None if they cannot be listed. It asks first, so that a run in the pod leaves no refusal in the audit log.
    pub async fn labelled(client: &kube::Client, labels: &str) -> Option<Vec<Self>> {
        let listing = action("list", "apps", "deployments");
        if !Account::Own.may(client, listing).await.ok()? {
            return None;
        }
        let labels = labels.replace('=', "%3D");
        let path = format!("/apis/apps/v1/deployments?labelSelector={labels}");
        let request = http::Request::get(path).body(Vec::new()).ok()?;
        let list = call(client.request::<Value>(request)).await.ok()?;
        Some(items(&list["items"]).map(Self::read).collect())
    }

    fn read(deployment: &Value) -> Self {
        let namespace = deployment["metadata"]["namespace"].as_str();
        let namespace = namespace.unwrap_or_default();
        let pod = &deployment["spec"]["template"]["spec"];
        let account = pod["serviceAccountName"].as_str().unwrap_or("default");
        let manager = items(&pod["containers"]).find(|one| one["name"] == "manager");
        let arguments = items(&manager.unwrap_or(&pod["containers"][0])["args"]);
        Self {
            namespace: namespace.to_owned(),
            account: Account::service(namespace, account),
            arguments: Vec::from_iter(arguments.filter_map(Value::as_str).map(str::to_owned)),
            is_available: deployment["status"]["availableReplicas"].as_i64() > Some(0),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
