//! Whether the issuers that sign for pods, or keep a ClusterTrustBundle, can do so.

use std::time::Duration;

use super::Check;
use super::openness::lineage;
use crate::api::given;
use crate::api::id::Kind;
use crate::api::pod_apis::{NO_BUNDLES, NO_REQUESTS, PodApis, Version};
use crate::api::pod_certificates::{cluster_trust_bundle_name, signer_name};
use crate::api::stored::Issuer;
use crate::authority::ca::{record, spec};
use crate::authority::request::pod;
use crate::cluster::bundles;
use crate::pki::certificate::Certificate;
use crate::pki::policy::pod::SHORTEST_LIFE;
use crate::pki::time::{format_duration, parse_duration};
use crate::runtime::discovery;
use crate::runtime::kube_api::call;

/// Kubernetes' limit on `maxExpirationSeconds`.
const LONGEST_LIFE: Duration = Duration::from_hours(91 * 24);

fn longest_life(issuer: &Issuer) -> Duration {
    let limit = (issuer.spec.policy.as_ref()).and_then(|policy| given(&policy.max_duration));
    let limit = limit.and_then(|text| parse_duration(text).ok());
    limit.map_or(LONGEST_LIFE, |limit| limit.min(LONGEST_LIFE))
}

impl Check<'_> {
    /// Gives the version in which pods' requests are served.
    pub(super) async fn pods(&mut self, issuers: &[Issuer]) -> Option<Version> {
        let PodApis { requests, bundles } = match discovery::pod_apis(&self.client).await {
            Ok(apis) => apis,
            Err(error) => {
                self.warn(
                    "pod certificates",
                    format_args!("they were not checked: {error}"),
                );
                return None;
            }
        };
        for issuer in issuers {
            if issuer.spec.pod_certificates.is_some() {
                self.pod_certificates(issuer, issuers, requests);
            }
            if issuer.id.kind == Kind::ClusterIssuer {
                self.cluster_bundle(issuer, bundles).await;
            }
        }
        requests
    }

    fn pod_certificates(&mut self, issuer: &Issuer, all: &[Issuer], served: Option<Version>) {
        let what = format!("pod certificates of {}", issuer.id);
        let Some(version) = served else {
            return self.fail(what, NO_REQUESTS);
        };
        if let Some(why) = pod::why_never_signed(issuer, None) {
            return self.fail(what, why);
        }
        let life = lineage(issuer, all).map(longest_life).min();
        let life = life.unwrap_or(LONGEST_LIFE);
        let longest = format_duration(life);
        if life < SHORTEST_LIFE {
            let text = format!(
                "the policy.maxDuration of an issuer above it is {longest}, and Kubernetes takes none under 1h; raise it"
            );
            return self.fail(what, text);
        }
        let signer = signer_name(&issuer.id);
        self.ok(
            &what,
            format_args!("pods ask {signer}, in {}", version.name()),
        );
    }

    async fn cluster_bundle(&mut self, issuer: &Issuer, served: Option<Version>) {
        let what = format!("ClusterTrustBundle of {}", issuer.id);
        let is_kept = spec::has_cluster_trust_bundle(&issuer.spec);
        let name = cluster_trust_bundle_name(&issuer.id);
        let found = match served {
            Some(version) => call(bundles::api(&self.client, version).get_opt(&name)).await,
            None if is_kept => return self.fail(what, NO_BUNDLES),
            None => return,
        };
        match (found, is_kept) {
            (Ok(Some(bundle)), true) => {
                let pem = bundle.data["spec"]["trustBundle"].as_str().unwrap_or_default();
                let mut roots = record::certificates(&issuer.status.trust_bundle);
                roots.retain(|root| root.is_ca);
                if Certificate::parse_all(pem.as_bytes()).is_ok_and(|held| held == roots) {
                    self.ok(what, format_args!("{name} holds its roots"));
                } else {
                    self.fail(what, format_args!("{name} differs from status.trustBundle; see the issuer's condition"));
                }
            }
            (Ok(None), true) => self.fail(what, format_args!("{name} does not exist; see the issuer's condition")),
            (Ok(Some(_)), false) => self.warn(
                what,
                format_args!("{name} is no longer kept up to date; delete it, or set trustBundle.clusterTrustBundle: true"),
            ),
            (Err(error), true) => self.warn(what, format_args!("it was not checked: {error}")),
            (Ok(None) | Err(_), false) => {}
        }
    }
}
