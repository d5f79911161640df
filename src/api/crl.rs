//! An issuer's `crl`.

use kube::KubeSchema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::policy::selector::Selector;
use super::rules;

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[x_kube(validation = Rule::new("!has(self.namespaceSelector) || (has(self.configMapName) && self.configMapName != '')")
    .message("namespaceSelector needs configMapName, the ConfigMap to keep in those namespaces"))]
#[serde(rename_all = "camelCase")]
pub struct CrlSpec {
    /// The base URL at which verifiers reach the controller's `--public-bind-address`, such as `http://pki.example.com`. Each certificate then names its CRL under it. Prefer `http`: a CRL is signed, and checking `https` may need that very CRL.
    #[schemars(length(max = 512))]
    #[x_kube(validation = Rule::new("self.matches('^(https?://[-A-Za-z0-9._~:\\\\[\\\\]]+(/[-A-Za-z0-9._~%/]*)?)?$')")
        .message("must be a base URL such as http://pki.example.com, with no query"))]
    pub url: Option<String>,
    /// A ConfigMap to keep every CRL of the issuer's chains in, as PEM under `ca.crl`, in the issuer's namespace or the cluster resource namespace. It may be the trust bundle's.
    #[schemars(length(max = 253), regex(pattern = rules::NAME_OR_EMPTY))]
    pub config_map_name: Option<String>,
    /// Also keeps the ConfigMap `configMapName` in the namespaces with these labels, where pods can mount it. `{}` selects all. Only for a KMSClusterIssuer.
    pub namespace_selector: Option<Selector>,
    /// `s3://BUCKET/PREFIX`. Keeps each CRL there at `crl/<id>.crl` and `crl/<id>.pem`, and each CA's chain at `ca/<id>.pem`. Clusters with the same value share their revocations. A KMSIssuer needs credentials of its own for it.
    #[serde(rename = "s3URL")]
    #[schemars(length(max = 512))]
    #[x_kube(validation = rules::s3_url())]
    pub s3_url: Option<String>,
    /// How long a CRL is valid. It is signed anew after a seventh of that, and the rest is the longest outage that verifiers survive. Default 168h; at least 10s.
    #[schemars(length(max = 64))]
    #[x_kube(validation = rules::duration())]
    #[x_kube(validation = Rule::new("!self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') || duration(self) >= duration('10s')")
        .message("must be at least 10s"))]
    pub lifetime: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CrlStatus {
    /// The address of the signing CA's CRL: under `spec.crl.url`, or else under `spec.crl.s3URL`, or else its path on `--public-bind-address`.
    pub url: Option<String>,
    /// Each value that `spec.crl.s3URL` has had, the latest last. The CRLs at an earlier one are renewed for as long as they exist there.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "s3URLs")]
    pub s3_urls: Vec<String>,
    /// The ids of the other CAs whose CRLs were found under `spec.crl.s3URL`, and go into `ca.crl`.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "otherCAs")]
    pub other_cas: Vec<String>,
    /// Each ConfigMap that `spec.crl.configMapName` has named, the latest last. Its `ca.crl` is renewed for as long as that key exists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub config_map_names: Vec<String>,
    /// The last `spec.crl.lifetime`.
    pub lifetime: Option<String>,
    /// Once `spec.crl` is removed, the time by which every certificate that was signed under it has expired.
    #[schemars(extend("format" = "date-time"))]
    pub renewed_until: Option<String>,
}
