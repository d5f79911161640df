//! An issuer's `podCertificates`, and the names by which pods ask for it and for its roots.

use kube::KubeSchema;
use serde::{Deserialize, Serialize};

use super::GROUP;
use super::id::{Id, Kind};

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct PodCertificates {
    /// Each certificate names `spiffe://<trustDomain>/ns/<namespace>/sa/<account>`. Default `cluster.local`.
    #[schemars(length(max = 253))]
    #[x_kube(validation = Rule::new("self.matches('^([a-z0-9_][-a-z0-9_]{0,62}([.][a-z0-9_][-a-z0-9_]{0,62})*)?$')")
        .message("must be a name in lower case with no scheme, port or path, such as example.org"))]
    pub trust_domain: Option<String>,
    /// DNS names for each certificate, which then also has `server auth`. A whole label may be `{namespace}` or `{serviceAccount}`, as in `{serviceAccount}.{namespace}.svc`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32), inner(length(max = 253)))]
    #[x_kube(validation = Rule::new(r"self.all(name, name.matches(r'^([*][.])?((\w[-\w]{0,62}|[{]namespace[}]|[{]serviceAccount[}])([.]|$))+$'))")
        .message("each entry must be a DNS name, in which a whole label may be {namespace} or {serviceAccount}"))]
    pub dns_names: Vec<String>,
    /// A common name for each certificate, which IAM Roles Anywhere needs. It is written like one of `dnsNames`, as in `{serviceAccount}.{namespace}`, and may come to at most 64 characters. Default: an empty subject.
    #[schemars(length(max = 128))]
    #[x_kube(validation = Rule::new(r"self.matches(r'^((\w[-\w]{0,62}|[{]namespace[}]|[{]serviceAccount[}])([.]|$))*$')")
        .message("must be labels with dots between them, of which a whole one may be {namespace} or {serviceAccount}"))]
    pub common_name: Option<String>,
}

/// What a pod's volume, or a Kubernetes CSR, calls this issuer.
pub fn signer_name(issuer: &Id) -> String {
    let path = issuer.path().replace('/', ".");
    format!("{}.{GROUP}/{path}", issuer.kind.plural())
}

/// Kubernetes lets only those who may attest for a signer use a name that starts like this.
pub fn cluster_trust_bundle_name(issuer: &Id) -> String {
    format!("{}:roots", signer_name(issuer).replace('/', ":"))
}

/// None if the signer is not ours.
pub fn issuer_of_signer(signer_name: &str) -> Option<Result<Id, String>> {
    let (resource, path) = signer_name.split_once('/')?;
    let plural = resource.strip_suffix(GROUP)?.strip_suffix('.')?;
    let issuer = if plural == Kind::ClusterIssuer.plural() {
        Ok(Id::new(Kind::ClusterIssuer, None, path))
    } else if plural == Kind::Issuer.plural() {
        let id = path
            .split_once('.')
            .map(|(namespace, name)| Id::new(Kind::Issuer, Some(namespace), name));
        id.ok_or_else(|| {
            format!("signerName has no namespace; write it as {resource}/<namespace>.<name>")
        })
    } else {
        return None;
    };
    Some(issuer)
}
