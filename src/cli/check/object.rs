//! Certificates and requests of any kind, as `check` reads them.

use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use serde::Deserialize;
use serde_json::Value;

use crate::api::condition::{self, Condition, READY};
use crate::api::reason::Reason;
use crate::api::request::IssuerRef;
use crate::cli::certificates::find::Finder;
use crate::cli::cluster::for_each;
use crate::pki::time::Time;
use crate::runtime::kube_api::ApiError;

pub const CERT_MANAGER: &str = "cert-manager.io";

/// Hands over each object of a kind, in one namespace or all.
pub async fn each(
    client: &kube::Client,
    [group, version, kind]: [&str; 3],
    namespace: Option<&str>,
    mut visit: impl FnMut(Object),
) -> Result<(), ApiError> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
    let api = match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
        None => Api::all_with(client.clone(), &resource),
    };
    for_each(api, |object| visit(Object::new(object))).await
}

/// What is read of a Certificate or a request of any kind.
pub struct Object {
    pub stored: DynamicObject,
    pub conditions: Vec<Condition>,
}

impl Object {
    fn new(stored: DynamicObject) -> Self {
        let conditions = Vec::deserialize(&stored.data["status"]["conditions"]).unwrap_or_default();
        Self { stored, conditions }
    }

    pub fn add_to(self, finder: &mut Finder<'_>, kind: &str) -> Option<()> {
        let whole = serde_json::to_value(self.stored).ok()?;
        match kind {
            "Certificate" => finder.add_certificate(serde_json::from_value(whole).ok()?),
            _ => finder.add_request(serde_json::from_value(whole).ok()?),
        }
        Some(())
    }

    pub fn namespace(&self) -> &str {
        let namespace = self.stored.metadata.namespace.as_deref();
        namespace.unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.stored.metadata.name.as_deref().unwrap_or_default()
    }

    /// Its namespace, if it has one, and its name.
    pub fn path(&self) -> (Option<String>, String) {
        let namespace = self.stored.metadata.namespace.clone();
        (namespace, self.name().to_owned())
    }

    pub fn created(&self) -> Option<Time> {
        let created = self.stored.metadata.creation_timestamp.as_ref()?;
        Some(Time::from_unix(created.0.as_second()))
    }

    pub fn status(&self, field: &str) -> &Value {
        &self.stored.data["status"][field]
    }

    pub fn issuer_ref(&self) -> IssuerRef {
        IssuerRef::deserialize(&self.stored.data["spec"]["issuerRef"]).unwrap_or_default()
    }

    pub fn annotation(&self, name: &str) -> Option<&String> {
        self.stored.metadata.annotations.as_ref()?.get(name)
    }

    /// The condition's message, if it is true.
    pub fn says(&self, type_: &str) -> Option<&str> {
        let found = condition::find(&self.conditions, type_).filter(|found| found.is_true());
        found.map(message_of)
    }

    pub fn refusal(&self) -> Option<String> {
        let ready = condition::find(&self.conditions, READY);
        let failure = ready
            .filter(|ready| ready.has_reason(Reason::Failed))
            .map(message_of);
        let failure = failure
            .or(self.says("Failed"))
            .or(self.says("InvalidRequest"));
        let denial = self
            .says("Denied")
            .map(|why| format!("an approver denied it: {why}"));
        denial.or(failure.map(|why| format!("it failed: {why}")))
    }
}

pub fn message_of(condition: &Condition) -> &str {
    let message = condition.message.as_deref();
    message.or(condition.reason.as_deref()).unwrap_or_default()
}
