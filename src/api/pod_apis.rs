//! Kubernetes' APIs for pod certificates, whose versions differ from one release to the next.

pub const CERTIFICATES_GROUP: &str = "certificates.k8s.io";
pub const REQUESTS: &str = "podcertificaterequests";
pub const BUNDLES: &str = "clustertrustbundles";

pub const NO_REQUESTS: &str = "this cluster does not serve PodCertificateRequests; they need Kubernetes 1.37, or from 1.34 the feature gate PodCertificateRequest and their API in --runtime-config";
pub const NO_BUNDLES: &str = "this cluster does not serve ClusterTrustBundles; they need Kubernetes 1.37, or the feature gates ClusterTrustBundle and ClusterTrustBundleProjection and their API in --runtime-config";

/// A version of the group `certificates.k8s.io`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Version {
    V1,
    V1Beta1,
    V1Alpha1,
}

impl Version {
    pub const NEWEST_FIRST: [Self; 3] = [Self::V1, Self::V1Beta1, Self::V1Alpha1];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The newest version of each that a cluster serves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PodApis {
    pub requests: Option<Version>,
    pub bundles: Option<Version>,
}

/// Why we cannot answer any pod's request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    NotServed,
    Forbidden,
}

impl Obstacle {
    pub fn note(self) -> String {
        let cause = match self {
            Self::NotServed => NO_REQUESTS,
            Self::Forbidden => {
                "the controller may not list and watch podcertificaterequests; allow it that, as the chart does"
            }
        };
        format!("podCertificates has no effect, since {cause}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_have_kubernetes_names() {
        let names = Version::NEWEST_FIRST.map(Version::name);
        assert_eq!(names, ["v1", "v1beta1", "v1alpha1"]);
    }
}
