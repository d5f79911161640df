//! Whether the controller has the Kubernetes rights of each feature that is in use.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::authorization::v1::ResourceAttributes;

use self::Feature::{
    Bundles, ClusterBundles, Consul, ConsulOwners, Counts, CrdCheck, Credentials, CrlCopies,
    CrlMaps, Crls, Events, Keyrings, KubernetesRequests, LeaderElection, OldKeyrings, Pods,
    Reissue, Selector, Signing, Tokens,
};
use self::Scope::{Cluster, Named, Namespace, Object};
use super::Check;
use super::accounts::{Account, action};
use super::controller::{Controller, Settings};
use super::findings::Status;
use crate::api::stored::Issuer;
use crate::api::{GROUP, given};
use crate::authority::ca::spec;
use crate::authority::tenancy::policy;
use crate::runtime::kube_api::ApiError;
use crate::runtime::lease::LEASE_NAME;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
enum Feature {
    #[strum(to_string = "signing")]
    Signing,
    #[strum(to_string = "saving keyrings")]
    Keyrings,
    #[strum(to_string = "the keyrings of deleted issuers")]
    OldKeyrings,
    #[strum(to_string = "CertificateSigningRequests")]
    KubernetesRequests,
    #[strum(to_string = "Events")]
    Events,
    #[strum(to_string = "noticing outdated CRDs")]
    CrdCheck,
    #[strum(to_string = "leader election")]
    LeaderElection,
    #[strum(to_string = "counting certificates")]
    Counts,
    #[strum(to_string = "reissue")]
    Reissue,
    #[strum(to_string = "policy.namespaceSelector")]
    Selector,
    #[strum(to_string = "credentialsSecretRef")]
    Credentials,
    #[strum(to_string = "serviceAccountRef")]
    Tokens,
    #[strum(to_string = "trustBundle.configMapName")]
    Bundles,
    #[strum(to_string = "trustBundle.clusterTrustBundle")]
    ClusterBundles,
    #[strum(to_string = "podCertificates")]
    Pods,
    #[strum(to_string = "CRLs")]
    Crls,
    #[strum(to_string = "crl.configMapName")]
    CrlMaps,
    #[strum(to_string = "crl.namespaceSelector")]
    CrlCopies,
    #[strum(to_string = "the Consul webhook")]
    Consul,
    #[strum(to_string = "deleting Consul's keys with their account on OpenShift")]
    ConsulOwners,
}

/// Where a right is needed. `Namespace` and `Object` are those of each [`Use`].
#[derive(Clone, Copy)]
enum Scope {
    Cluster,
    Named(&'static str),
    Namespace,
    Object,
}

const CERT_MANAGER: &str = "cert-manager.io";
const CERTIFICATES: &str = "certificates.k8s.io";
const ISSUER_SIGNERS: Scope = Named("kmsissuers.cert-manager.skyscanner.net/*");
const CLUSTER_SIGNERS: Scope = Named("kmsclusterissuers.cert-manager.skyscanner.net/*");

/// The feature, and then the verbs, resource and API group of a rule in a Role.
#[rustfmt::skip]
const RIGHTS: &[(Feature, &str, &str, &str, Scope)] = &[
    (Signing, "get list watch", "kmsissuers", GROUP, Cluster),
    (Signing, "get list watch", "kmsclusterissuers", GROUP, Cluster),
    (Signing, "get list watch patch", "kmskeys", GROUP, Cluster),
    (Signing, "patch", "kmsissuers/status", GROUP, Cluster),
    (Signing, "patch", "kmsclusterissuers/status", GROUP, Cluster),
    (Signing, "patch", "kmskeys/status", GROUP, Cluster),
    (Signing, "list watch", "certificaterequests", CERT_MANAGER, Cluster),
    (Signing, "patch", "certificaterequests/status", CERT_MANAGER, Cluster),
    (Keyrings, "get list watch create patch", "configmaps", "", Namespace),
    (OldKeyrings, "delete", "configmaps", "", Namespace),
    (OldKeyrings, "get", "namespaces", "", Cluster),
    (KubernetesRequests, "list watch", "certificatesigningrequests", CERTIFICATES, Cluster),
    (KubernetesRequests, "patch", "certificatesigningrequests/status", CERTIFICATES, Cluster),
    (KubernetesRequests, "sign", "signers", CERTIFICATES, ISSUER_SIGNERS),
    (KubernetesRequests, "sign", "signers", CERTIFICATES, CLUSTER_SIGNERS),
    (KubernetesRequests, "create", "subjectaccessreviews", "authorization.k8s.io", Cluster),
    (Events, "create", "events", "", Cluster),
    (CrdCheck, "get", "customresourcedefinitions", "apiextensions.k8s.io", Named("kmsissuers.cert-manager.skyscanner.net")),
    (LeaderElection, "create", "leases", "coordination.k8s.io", Namespace),
    (LeaderElection, "get update", "leases", "coordination.k8s.io", Object),
    (Counts, "list watch", "certificates", CERT_MANAGER, Cluster),
    (Reissue, "patch", "certificates/status", CERT_MANAGER, Cluster),
    (Selector, "get list watch", "namespaces", "", Cluster),
    (Credentials, "get", "secrets", "", Object),
    (Tokens, "create", "serviceaccounts/token", "", Object),
    (Bundles, "list watch create", "configmaps", "", Namespace),
    (Bundles, "get patch", "configmaps", "", Object),
    (ClusterBundles, "get list watch create patch delete", "clustertrustbundles", CERTIFICATES, Cluster),
    (ClusterBundles, "attest", "signers", CERTIFICATES, CLUSTER_SIGNERS),
    (Pods, "list watch", "podcertificaterequests", CERTIFICATES, Cluster),
    (Pods, "patch", "podcertificaterequests/status", CERTIFICATES, Cluster),
    (Pods, "sign", "signers", CERTIFICATES, ISSUER_SIGNERS),
    (Pods, "sign", "signers", CERTIFICATES, CLUSTER_SIGNERS),
    (Crls, "list watch", "kmsrevocations", GROUP, Cluster),
    (Crls, "patch", "kmsrevocations/status", GROUP, Cluster),
    (Crls, "get list watch create patch", "configmaps", "", Namespace),
    (CrlMaps, "list watch create", "configmaps", "", Namespace),
    (CrlMaps, "get patch", "configmaps", "", Object),
    (CrlCopies, "get list watch", "namespaces", "", Cluster),
    (CrlCopies, "get list watch create patch", "configmaps", "", Namespace),
    (Consul, "list watch", "pods", "", Cluster),
    (Consul, "get", "serviceaccounts", "", Cluster),
    (Consul, "get patch", "secrets", "", Namespace),
    (Consul, "get list watch create update delete", "certificates", CERT_MANAGER, Cluster),
    (ConsulOwners, "delete", "secrets", "", Namespace),
];

/// A feature that is in use, and the object that it is used on, if any.
struct Use<'a> {
    feature: Feature,
    namespace: &'a str,
    name: &'a str,
    /// False if signing, and all that a spec asks for, works without it.
    is_needed: bool,
}

fn uses<'a>(issuers: &'a [Issuer], settings: &'a Settings) -> Vec<Use<'a>> {
    let on = |feature, namespace: &'a str, name: &'a str| Use {
        feature,
        namespace,
        name,
        is_needed: true,
    };
    let everywhere = |feature| on(feature, "", "");
    let optional = |feature| Use {
        is_needed: false,
        ..everywhere(feature)
    };
    let mut all = Vec::from([Signing, Counts, Reissue].map(everywhere));
    all.extend([KubernetesRequests, Events, CrdCheck].map(optional));
    let home = &*settings.cluster_resource_namespace;
    let old_keyrings = Use {
        namespace: home,
        ..optional(OldKeyrings)
    };
    all.extend([on(Keyrings, home, ""), old_keyrings]);
    let data_namespaces = || {
        let listed = settings.data_namespaces.iter().map(String::as_str);
        listed.chain(settings.data_namespaces.is_empty().then_some(""))
    };
    if settings.has_consul_webhook {
        for namespace in data_namespaces() {
            let owners = Use {
                namespace,
                ..optional(ConsulOwners)
            };
            all.extend([on(Consul, namespace, ""), owners]);
        }
    }
    let lease = settings.lease_namespace.as_deref();
    all.extend(lease.map(|namespace| on(LeaderElection, namespace, LEASE_NAME)));
    for issuer in issuers {
        let spec = &issuer.spec;
        let namespace = issuer.id.home(home);
        if spec::has_cluster_trust_bundle(spec) {
            all.push(everywhere(ClusterBundles));
        }
        if spec.pod_certificates.is_some() {
            all.push(everywhere(Pods));
        }
        if policy::has_selector(issuer) {
            all.push(everywhere(Selector));
        }
        if let Some(secret) = &spec.credentials_secret_ref {
            all.push(on(Credentials, namespace, &secret.name));
        }
        if let Some(account) = &spec.service_account_ref {
            all.push(on(Tokens, namespace, &account.name));
        }
        all.extend(spec::config_map_name(spec).map(|name| on(Bundles, namespace, name)));
        if let Some(crl) = &spec.crl {
            all.push(on(Crls, home, ""));
            all.extend(given(&crl.config_map_name).map(|name| on(CrlMaps, namespace, name)));
            if crl.namespace_selector.is_some() {
                all.extend(data_namespaces().map(|namespace| on(CrlCopies, namespace, "")));
            }
        }
    }
    all
}

/// One row of the table, in one place. An empty namespace or name means all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Need<'a> {
    feature: Feature,
    resource: &'static str,
    group: &'static str,
    namespace: &'a str,
    name: &'a str,
    verbs: &'static str,
}

fn needs<'a>(uses: &[Use<'a>]) -> BTreeMap<Need<'a>, bool> {
    let mut all = BTreeMap::new();
    for used in uses {
        for &(feature, verbs, resource, group, scope) in
            RIGHTS.iter().filter(|row| row.0 == used.feature)
        {
            let (namespace, name) = match scope {
                Cluster => ("", ""),
                Named(name) => ("", name),
                Namespace => (used.namespace, ""),
                Object => (used.namespace, used.name),
            };
            let need = Need {
                feature,
                resource,
                group,
                namespace,
                name,
                verbs,
            };
            *all.entry(need).or_default() |= used.is_needed;
        }
    }
    all
}

impl Need<'_> {
    fn complaint(&self, account: &Account, lacking: &[&str]) -> String {
        let verbs = match lacking {
            [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
            _ => lacking.concat(),
        };
        let (resource, group) = (self.resource, self.group);
        let (namespace, name) = (self.namespace, self.name);
        let mut what = match group {
            "" => resource.to_owned(),
            _ if resource.contains('/') => format!("{resource} in {group}"),
            _ => format!("{resource}.{group}"),
        };
        for (words, value) in [(" named ", name), (" in the namespace ", namespace)] {
            if !value.is_empty() {
                what = [&what, words, value].concat();
            }
        }
        let fix = match self.feature {
            _ if namespace.is_empty() => "upgrade the chart, or add that to its ClusterRole",
            Tokens | LeaderElection => "grant that by a Role there",
            Credentials => {
                "see the chart's rbac.namespaces and rbac.secretNames, or grant that by a Role there"
            }
            _ => "add the namespace to the chart's rbac.namespaces, or grant that by a Role there",
        };
        format!("{account} lacks {verbs} on {what}; {fix}")
    }
}

/// Remembers what an account may do everywhere, which answers for thousands of issuers at once.
struct AccessCache<'a> {
    client: kube::Client,
    account: &'a Account,
    everywhere: BTreeMap<[&'static str; 3], bool>,
}

impl AccessCache<'_> {
    async fn lacking(&mut self, need: &Need<'_>) -> Result<Vec<&'static str>, ApiError> {
        let mut lacking = Vec::new();
        for verb in need.verbs.split(' ') {
            let key = [verb, need.group, need.resource];
            let wide = action(verb, need.group, need.resource);
            let may_everywhere = match self.everywhere.get(&key) {
                Some(known) => *known,
                None => self.account.may(&self.client, wide.clone()).await?,
            };
            self.everywhere.insert(key, may_everywhere);
            let narrow = ResourceAttributes {
                namespace: Some(need.namespace.to_owned()),
                name: Some(need.name.to_owned()),
                ..wide
            };
            if !may_everywhere && !self.account.may(&self.client, narrow).await? {
                lacking.push(verb);
            }
        }
        Ok(lacking)
    }
}

impl Check<'_> {
    pub(super) async fn rights(&mut self, controller: &Controller, issuers: &[Issuer]) {
        let Controller { account, settings } = controller;
        let mut access = AccessCache {
            client: self.client.clone(),
            account,
            everywhere: BTreeMap::new(),
        };
        let needs = needs(&uses(issuers, settings));
        let mut granted: BTreeSet<_> = needs.keys().map(|need| need.feature).collect();
        for (need, is_needed) in needs {
            let lacking = match access.lacking(&need).await {
                Ok(lacking) => lacking,
                Err(error) => {
                    let text = format_args!("those of {account} were not checked: {error}");
                    return self.warn("rights", text);
                }
            };
            if !lacking.is_empty() {
                granted.remove(&need.feature);
                let what = format_args!("rights for {}", need.feature);
                let text = need.complaint(account, &lacking);
                self.findings.add(Status::fail_if(is_needed), what, text);
            }
        }
        if !granted.is_empty() {
            let names: Vec<_> = granted.iter().map(Feature::to_string).collect();
            self.ok(
                "rights",
                format_args!("{account} has those for {}", names.join(", ")),
            );
        }
    }
}
