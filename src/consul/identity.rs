//! The Certificate that a service account gets from an issuer: its name, contents and marks of
//! ownership.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use serde_json::json;

use super::annotations::{IssuerRef, PREFIX, is_dns_name};
use crate::api::GROUP;
use crate::api::certificate::CertificateObject;
use crate::pki::key::sha256;

/// On pods: the name of the Certificate that the pod needs.
pub const CERTIFICATE_LABEL: &str = "consul.cert-manager.skyscanner.net/certificate";
/// On Certificates and Secrets: a digest of the account's name, which may be too long for a label.
pub const ACCOUNT_LABEL: &str = "consul.cert-manager.skyscanner.net/account";
const ACCOUNT_ANNOTATION: &str = "consul.cert-manager.skyscanner.net/service-account";

/// An administrator may need these to fit an issuer's `maxDuration`, or a long-lived pod.
const TUNABLE_FIELDS: [&str; 5] = [
    "duration",
    "renewBefore",
    "renewBeforePercentage",
    "renewal",
    "revisionHistoryLimit",
];
/// With `-consul-` and a digest, a name then fits the 63 characters of a label's value.
const MAX_ACCOUNT_CHARACTERS: usize = 43;

pub fn certificate_resource() -> ApiResource {
    ApiResource::erase::<CertificateObject>(&())
}

/// A service account.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    pub namespace: String,
    pub name: String,
}

impl Account {
    pub fn of_pod(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: if name.is_empty() { "default" } else { name }.to_owned(),
        }
    }

    pub fn label(&self) -> String {
        short_digest(&self.name)
    }

    pub fn as_owner(&self, uid: String) -> OwnerReference {
        OwnerReference {
            api_version: "v1".to_owned(),
            kind: "ServiceAccount".to_owned(),
            name: self.name.clone(),
            uid,
            ..OwnerReference::default()
        }
    }
}

/// The issuer is part of the identity, so that a pod which names another issuer never changes the
/// certificate under its neighbours.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub account: Account,
    pub issuer: IssuerRef,
}

impl Identity {
    pub fn new(account: Account, issuer: IssuerRef) -> Self {
        Self { account, issuer }
    }

    /// The identity that a Certificate stands for, if we made it.
    pub fn of_certificate(metadata: &ObjectMeta) -> Option<Self> {
        let annotations = metadata.annotations.as_ref()?;
        let name = annotations.get(ACCOUNT_ANNOTATION);
        let name = name.filter(|name| is_dns_name(name))?;
        let account = Account::of_pod(metadata.namespace.as_ref()?, name);
        let identity = Self::new(account, IssuerRef::from_annotations(annotations).ok()??);
        (metadata.name == Some(identity.name())).then_some(identity)
    }

    /// The name of both the Certificate and its Secret.
    pub fn name(&self) -> String {
        let Self { account, issuer } = self;
        let readable: String = account.name.chars().take(MAX_ACCOUNT_CHARACTERS).collect();
        let whole = [&account.name, issuer.kind.name(), &issuer.name].join("/");
        let readable = readable.trim_end_matches(['.', '-']);
        format!("{readable}-consul-{}", short_digest(&whole))
    }

    pub fn owns_certificate(&self, metadata: &ObjectMeta) -> bool {
        Self::of_certificate(metadata).as_ref() == Some(self)
    }

    /// cert-manager writes both marks together with the Secret's data.
    pub fn owns_secret(&self, metadata: &ObjectMeta) -> bool {
        let has = |map: &Option<BTreeMap<String, String>>, key: &str, value: String| {
            map.as_ref().and_then(|map| map.get(key)) == Some(&value)
        };
        let certificate_name = "cert-manager.io/certificate-name";
        has(&metadata.labels, ACCOUNT_LABEL, self.account.label())
            && has(&metadata.annotations, certificate_name, self.name())
    }

    /// The Certificate as it should be: `stored`, if there is one, with what we own put right.
    pub fn certificate(
        &self,
        owner: &OwnerReference,
        stored: Option<&DynamicObject>,
    ) -> DynamicObject {
        let Self { account, issuer } = self;
        let labels = BTreeMap::from([
            (ACCOUNT_LABEL.to_owned(), account.label()),
            ("app.kubernetes.io/managed-by".into(), "kms-issuer".into()),
        ]);
        // No DNS name or common name: an account could be called server.dc1.consul.
        let uri = format!(
            "spiffe://cluster.local/ns/{}/sa/{}",
            account.namespace, account.name
        );
        let mut spec = json!({
            "secretName": self.name(),
            "secretTemplate": {"labels": labels},
            "uris": [uri],
            "usages": ["client auth"],
            "privateKey": {"algorithm": "ECDSA", "size": 256, "rotationPolicy": "Always"},
            "issuerRef": {"group": GROUP, "kind": issuer.kind.name(), "name": issuer.name},
        });

        let mut certificate = stored.cloned().unwrap_or_else(|| {
            DynamicObject::new(&self.name(), &certificate_resource()).within(&account.namespace)
        });
        for field in TUNABLE_FIELDS {
            if let Some(value) = certificate.data["spec"].get(field) {
                spec[field] = value.clone();
            }
        }
        certificate.data["spec"] = spec;

        let metadata = &mut certificate.metadata;
        metadata.labels.get_or_insert_default().extend(labels);
        metadata.annotations.get_or_insert_default().extend([
            (ACCOUNT_ANNOTATION.to_owned(), account.name.clone()),
            (format!("{PREFIX}issuer"), issuer.name.clone()),
            (format!("{PREFIX}issuer-kind"), issuer.kind.name().into()),
        ]);
        set_owner(metadata, owner);
        certificate
    }
}

/// Makes `owner` the only owning account, and returns whether that changed anything.
pub fn set_owner(metadata: &mut ObjectMeta, owner: &OwnerReference) -> bool {
    let owners = metadata.owner_references.get_or_insert_default();
    if owners.contains(owner) {
        return false;
    }
    owners.retain(|other| other.kind != owner.kind);
    owners.push(owner.clone());
    true
}

fn short_digest(text: &str) -> String {
    hex::encode(&sha256(text.as_bytes())[..6])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::id::Kind::{self, ClusterIssuer, Issuer};

    fn identity(account: &str, kind: Kind, issuer: &str) -> Identity {
        let name = issuer.to_owned();
        Identity::new(Account::of_pod("shop", account), IssuerRef { kind, name })
    }

    fn certificate(identity: &Identity, stored: Option<&DynamicObject>) -> DynamicObject {
        identity.certificate(&identity.account.as_owner("uid-1".into()), stored)
    }

    /// Running pods mount these names, so a release must never change them.
    #[test]
    fn names_are_stable() {
        assert_eq!(
            identity("web", Issuer, "ca").name(),
            "web-consul-bceea3d65581"
        );
    }

    #[test]
    fn names_are_valid_and_differ_for_each_account_and_issuer() {
        let long = "a".repeat(252);
        let identities = [
            identity("web", Issuer, "ca"),
            identity("web", ClusterIssuer, "ca"),
            identity("web", Issuer, "ca2"),
            identity(&format!("{long}1"), Issuer, "ca"),
            identity(&format!("{long}2"), Issuer, "ca"),
            identity(&format!("{}.b", &long[..42]), Issuer, "ca"),
        ];
        let names: std::collections::BTreeSet<_> = identities.iter().map(Identity::name).collect();
        assert_eq!(names.len(), identities.len());
        for name in names {
            assert!(is_dns_name(&name) && name.len() <= 63, "{name}");
        }
    }

    #[test]
    fn an_account_named_like_a_consul_server_gets_only_its_uri() {
        let made = certificate(&identity("server.dc1.consul", Issuer, "ca"), None);
        let spec = &made.data["spec"];
        let uri = "spiffe://cluster.local/ns/shop/sa/server.dc1.consul";
        assert_eq!(spec["uris"], json!([uri]));
        assert_eq!(spec["usages"], json!(["client auth"]));
        assert!(spec["dnsNames"].is_null() && spec["commonName"].is_null());
    }

    #[test]
    fn an_edit_is_undone_unless_it_tunes_the_lifetime() {
        let web = identity("web", Issuer, "ca");
        let mut expected = certificate(&web, None);
        expected.data["spec"]["duration"] = json!("24h");
        let mut edited = expected.clone();
        edited.data["spec"]["dnsNames"] = json!(["server.dc1.consul"]);
        edited.metadata.owner_references = Some(vec![web.account.as_owner("uid-0".into())]);
        assert_eq!(certificate(&web, Some(&edited)), expected);
    }

    #[test]
    fn only_our_marks_under_our_name_make_a_certificate_ours() {
        let web = identity("web", ClusterIssuer, "ca");
        let made = certificate(&web, None).metadata;
        assert!(web.owns_certificate(&made));
        assert!(!identity("api", ClusterIssuer, "ca").owns_certificate(&made));

        let (mut copied, mut unmarked) = (made.clone(), made);
        copied.name = Some("copy".into());
        unmarked.annotations = None;
        assert!(!web.owns_certificate(&copied));
        assert!(!web.owns_certificate(&unmarked));
    }
}
