//! `source: pod-certificate`: the kubelet makes the key, and asks the issuer for the certificate.

use serde_json::{Value, json};

use crate::api::id::{Id, Kind};
use crate::api::pod_apis::{NO_BUNDLES, NO_REQUESTS, PodApis};
use crate::api::pod_certificates::{cluster_trust_bundle_name, signer_name};
use crate::api::stored::Issuer;
use crate::authority::ca::spec;
use crate::authority::request::pod;
use crate::consul::annotations::{PREFIX, Refusal};

/// As long as a Certificate's, since some of Consul's programs must restart to read a new one.
const LONGEST_LIFE_SECONDS: u32 = 90 * 24 * 60 * 60;

/// What a pod's volumes ask of the cluster and of an issuer.
#[derive(Debug, PartialEq, Eq)]
pub struct Needs {
    pub issuer: Id,
    pub certificate: bool,
    pub bundle: bool,
}

pub fn certificate_source(issuer: &Id) -> Value {
    json!({"podCertificate": {
        "signerName": signer_name(issuer),
        "keyType": "ECDSAP256",
        "maxExpirationSeconds": LONGEST_LIFE_SECONDS,
        "keyPath": "tls.key",
        "certificateChainPath": "tls.crt",
    }})
}

pub fn bundle_source(issuer: &Id) -> Value {
    json!({"clusterTrustBundle": {"name": cluster_trust_bundle_name(issuer), "path": "ca.crt"}})
}

fn refuse(problem: String) -> Result<(), Refusal> {
    Err(Refusal::new("source", problem))
}

impl Needs {
    pub fn check_kind(&self) -> Result<(), Refusal> {
        if self.bundle && self.issuer.kind != Kind::ClusterIssuer {
            return refuse(format!(
                "a pod certificate comes with no CA, and only a KMSClusterIssuer has a \
                 ClusterTrustBundle; set {PREFIX}ca-configmap, such as to the \
                 trustBundle.configMapName of {}",
                self.issuer
            ));
        }
        Ok(())
    }

    /// The API server would take the pod, and leave its volume empty.
    pub fn check_cluster(&self, apis: PodApis) -> Result<(), Refusal> {
        if self.certificate && apis.requests.is_none() {
            return refuse(format!(
                "{NO_REQUESTS}. Remove this annotation to use a Secret"
            ));
        }
        if self.bundle && apis.bundles.is_none() {
            return refuse(format!(
                "{NO_BUNDLES}. Set {PREFIX}ca-configmap to use a ConfigMap"
            ));
        }
        Ok(())
    }

    /// The pod would never start.
    pub fn check_issuer(&self, found: &Issuer) -> Result<(), Refusal> {
        let (issuer, spec) = (&self.issuer, &found.spec);
        if self.certificate && spec.pod_certificates.is_none() {
            return refuse(format!(
                "{issuer} signs no pod certificates; set podCertificates: {{}} in its spec"
            ));
        }
        let why_not = pod::why_never_signed(found, Some("ECC_NIST_P256"));
        if let Some(problem) = why_not.filter(|_| self.certificate) {
            return refuse(problem);
        }
        if self.bundle && !spec::has_cluster_trust_bundle(spec) {
            return refuse(format!(
                "{issuer} keeps no ClusterTrustBundle; set trustBundle.clusterTrustBundle: true \
                 in its spec, or set {PREFIX}ca-configmap"
            ));
        }
        Ok(())
    }
}
