//! Points a pod's Consul containers at TLS. Pure: a pod goes in, and a changed pod comes out.
//!
//! Each step sets a final value and never appends, so a second run changes nothing, whether or not
//! Consul's injector ran in between.

use kube::ResourceExt;
use serde_json::{Value, json};

use super::address::{self, GRPC_ADDR, HTTP_ADDR};
use super::command::{exports, host_of};
use super::layout::{Layout, Role, minor_version_before_1};
use super::pod::{Container, EnvVar, Mount, Pod};
use super::pod_certificate::{self, Needs};
use super::restart;
use crate::api::id::Id;
use crate::consul::annotations::{
    DEFAULT_GRPC_PORT, DEFAULT_HTTPS_PORT, Refusal, Settings, Source,
};
use crate::consul::identity::{Account, CERTIFICATE_LABEL, Identity};

// The key and the CA are separate volumes, so that a container can have one without the other.
const CLIENT_VOLUME: &str = "kms-issuer-consul-client";
const CLIENT_DIRECTORY: &str = "/consul/kms-issuer/client";
const CERT_FILE: &str = "/consul/kms-issuer/client/tls.crt";
const KEY_FILE: &str = "/consul/kms-issuer/client/tls.key";
const CA_VOLUME: &str = "kms-issuer-consul-ca";
const CA_DIRECTORY: &str = "/consul/kms-issuer/ca";
const CA_FILE: &str = "/consul/kms-issuer/ca/ca.crt";
/// Consul's containers run as several users and the pod may have no `fsGroup`, so the mounts, not
/// the mode, decide who can read the key. The kubelet narrows a pod certificate's mode only where all
/// containers share a user or an `fsGroup`, and then gives the files to that one.
const FILE_MODE: u32 = 0o444;

const CACERT: &str = "CONSUL_CACERT";
const SERVER_NAME: &str = "CONSUL_TLS_SERVER_NAME";
const ACL_JOB: &str = "server-acl-init";

/// What a changed pod needs from the cluster, and what its owner is told.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The Certificate that the pod needs.
    pub identity: Option<Identity>,
    /// What its projected volumes need, if the kubelet fills them instead.
    pub needs: Option<Needs>,
    pub warnings: Vec<String>,
}

/// What fills the pod's volumes.
enum VolumeSources {
    Secret(String),
    Kubelet(Id),
}

pub fn mutate(pod: &mut Pod, namespace: &str) -> Result<Outcome, Refusal> {
    let Some(settings) = Settings::parse(pod.annotations())? else {
        return Ok(Outcome::default());
    };
    pod.spec.all_containers_mut().for_each(restart::unwrap);
    let layout = Layout::of(pod, &settings.containers)?;
    let (identity, supply) = match &settings.source {
        Some(Source::Issuer(issuer)) => {
            let account = Account::of_pod(namespace, &pod.spec.service_account_name);
            let identity = Identity::new(account, issuer.clone());
            let name = identity.name();
            (Some(identity), Some(VolumeSources::Secret(name)))
        }
        Some(Source::PodCertificate(issuer)) => {
            (None, Some(VolumeSources::Kubelet(issuer.id(namespace))))
        }
        Some(Source::Secret(name)) => (None, Some(VolumeSources::Secret(name.clone()))),
        None => (None, None),
    };

    let mut warnings = Vec::from_iter(layout.warning.clone());
    let restarts_containers = matches!(pod.spec.restart_policy.as_deref(), None | Some("Always"));
    let init_count = pod.spec.init_containers.len();
    for (index, container) in pod.spec.all_containers_mut().enumerate() {
        let target = layout.targets.iter().find(|t| t.0 == container.name);
        let mut edit = Edit {
            container,
            settings: &settings,
            layout: &layout,
            // An init container may start before the injector's CA is written.
            injector_ca_volume: (layout.injector_ca_volume.as_deref())
                .filter(|_| index >= init_count),
            warnings: &mut warnings,
        };
        match target.map(|(_, role)| role) {
            Some(Role::AgentClient) => {
                edit.agent_client();
                if let Err(problem) = restart::wrap(edit.container, restarts_containers) {
                    edit.warn(&problem);
                }
            }
            Some(Role::AclJob) => edit.acl_job(),
            Some(Role::ControlPlane) => edit.control_plane(),
            Some(Role::Dataplane) => edit.dataplane(),
            None => edit.withhold_key(),
        }
    }
    set_volumes(pod, supply.as_ref(), settings.ca_configmap.as_deref());
    let needs = match supply {
        Some(VolumeSources::Kubelet(issuer)) => Some(Needs {
            issuer,
            certificate: pod.spec.mounts(CLIENT_VOLUME),
            bundle: pod.spec.mounts(CA_VOLUME) && settings.ca_configmap.is_none(),
        }),
        Some(VolumeSources::Secret(_)) | None => None,
    };
    needs.as_ref().map_or(Ok(()), Needs::check_kind)?;

    // Its key would pass the servers' check on RPC, so a pod of 1.x gets none that it does not mount.
    let is_unused = !pod.spec.mounts(CLIENT_VOLUME)
        && (settings.ca_configmap.is_some() || !pod.spec.mounts(CA_VOLUME));
    let identity = identity.filter(|_| !(is_unused && layout.servers.is_some()));
    let labels = pod.labels_mut();
    match &identity {
        Some(identity) => labels.insert(CERTIFICATE_LABEL.to_owned(), identity.name()),
        None => labels.remove(CERTIFICATE_LABEL),
    };
    Ok(Outcome {
        identity,
        needs,
        warnings,
    })
}

/// Adds only the volumes that are mounted, since the pod waits for each key that a volume lists.
fn set_volumes(pod: &mut Pod, supply: Option<&VolumeSources>, ca_configmap: Option<&str>) {
    let items = |keys: &[&str]| -> Value {
        let item = |key| json!({"key": key, "path": key});
        keys.iter().map(item).collect()
    };
    let supplied = |volume: &str, keys: &[&str], projection: fn(&Id) -> Value| {
        let (kind, mut source) = match supply? {
            VolumeSources::Secret(name) => {
                ("secret", json!({"secretName": name, "items": items(keys)}))
            }
            VolumeSources::Kubelet(issuer) => {
                ("projected", json!({"sources": [projection(issuer)]}))
            }
        };
        source["defaultMode"] = FILE_MODE.into();
        Some(json!({"name": volume, kind: source}))
    };
    let from_configmap = ca_configmap.map(|name| {
        let source = json!({"name": name, "items": items(&["ca.crt"]), "defaultMode": FILE_MODE});
        json!({"name": CA_VOLUME, "configMap": source})
    });

    let client = supplied(
        CLIENT_VOLUME,
        &["tls.crt", "tls.key"],
        pod_certificate::certificate_source,
    );
    let ca =
        from_configmap.or_else(|| supplied(CA_VOLUME, &["ca.crt"], pod_certificate::bundle_source));
    for (name, volume) in [(CLIENT_VOLUME, client), (CA_VOLUME, ca)] {
        let is_mounted = pod.spec.mounts(name);
        pod.spec.set_volume(name, volume.filter(|_| is_mounted));
    }
}

/// One container, while it is being configured.
struct Edit<'a> {
    container: &'a mut Container,
    settings: &'a Settings,
    layout: &'a Layout,
    injector_ca_volume: Option<&'a str>,
    warnings: &'a mut Vec<String>,
}

impl Edit<'_> {
    fn agent_client(&mut self) {
        self.set_addresses();
        let has_own_ca = self.has_own(CACERT)
            || self.has_own("CONSUL_CAPATH")
            || self.container.words().any(|word| exports(word, CACERT));
        if self.mount_ca(has_own_ca) {
            self.container.set_env(CACERT, CA_FILE);
            let ours = |_: &str| Some(CA_FILE.to_owned());
            if !self.container.rewrite_exports(CACERT, ours) {
                self.warn_of_override(CACERT);
            }
        }
        self.present_certificate();
        self.set_server_name(SERVER_NAME);

        for flag in ["-http-addr", "-grpc-addr"] {
            let mut words = self.container.words_and_hooks_mut();
            let is_set = words.any(|word| word.contains(flag));
            drop(words);
            if is_set {
                self.warn_of_override(flag);
            }
        }
    }

    fn set_addresses(&mut self) {
        let (settings, layout) = (self.settings, self.layout);
        let (mut https_port, mut grpc_port) = (settings.https_port, settings.grpc_port);
        if let Some(servers) = &layout.servers {
            if servers.receive(self.container) {
                https_port = https_port.or(servers.https_port);
                grpc_port = grpc_port.or(servers.grpc_port);
                if let Some(name) = &servers.server_name {
                    self.container.set_env(SERVER_NAME, name);
                }
            } else if self.container.env(HTTP_ADDR).is_none() {
                self.warn(
                    "the pod's CONSUL_ADDRESSES is no host, so it is sent to its node's agent; \
                     give it the servers' address in CONSUL_HTTP_ADDR",
                );
            }
        }
        if layout.is_injected {
            address::forget_assumption(self.container);
        } else {
            address::note_assumption(self.container);
        }
        self.point_at_agent(HTTP_ADDR, https_port.unwrap_or(DEFAULT_HTTPS_PORT));
        self.point_at_agent(GRPC_ADDR, grpc_port.unwrap_or(DEFAULT_GRPC_PORT));
    }

    fn acl_job(&mut self) {
        let version = minor_version_before_1(&self.container.image);
        // `-server-address` and `-server-port` came together, in 0.14.
        let takes_port = self.container.flag("-server-address").is_some();
        let https = self.container.flag("-use-https");
        let is_https = matches!(https, Some("-use-https" | "-use-https=true"));
        if !is_https && !takes_port && !matches!(version, Some(11..)) {
            return self.give_up(
                "server-acl-init has no HTTPS before consul-k8s 0.11, and this one is not \
                 known to be newer; upgrade consul-k8s",
            );
        }

        if !is_https {
            self.set_job_flag("-use-https", "true");
        }
        if takes_port && (!is_https || self.settings.https_port.is_some()) {
            let port = self.settings.https_port_or_default().to_string();
            self.set_job_flag("-server-port", &port);
        } else if self.settings.https_port.is_some() {
            self.warn(
                "server-acl-init takes no port before consul-k8s 0.14, so https-port is ignored; \
                 it calls the servers' container port that is named https",
            );
        }
        let ca_flag = self.container.flag("-consul-ca-cert");
        if self.mount_ca(ca_flag.is_some_and(|flag| !flag.ends_with(CA_FILE))) {
            self.container.set_env(CACERT, CA_FILE);
            self.set_job_flag("-consul-ca-cert", CA_FILE);
        }
        if let Some(name) = self.set_server_name(SERVER_NAME) {
            let in_script = self.container.runs_in_script(ACL_JOB);
            let variable = "\"$CONSUL_TLS_SERVER_NAME\"";
            let value = if in_script { variable } else { &name };
            self.set_job_flag("-consul-tls-server-name", value);
        }
        // This flag came in 0.44, and dates a job whose image is renamed or pinned by digest.
        if matches!(version, Some(44..)) || self.container.flag("-consul-api-timeout").is_some() {
            self.takes_no_certificate("server-acl-init from consul-k8s 0.44 on");
        } else {
            self.present_certificate();
        }
    }

    fn set_job_flag(&mut self, flag: &str, value: &str) {
        if !self.container.set_flag(ACL_JOB, flag, value) {
            self.warn(&format!(
                "kms-issuer cannot fix it: the value of {flag} in its command cannot be \
                 replaced; write it as {flag}={value}"
            ));
        }
    }

    /// These commands call the servers, whose ports the chart knows: only an annotation changes one.
    fn control_plane(&mut self) {
        let uses_tls = self.container.env("CONSUL_USE_TLS");
        if uses_tls.is_none_or(|var| var.value == "false") {
            return self.give_up(TLS_IS_OFF);
        }
        for (variable, port) in [
            ("CONSUL_HTTP_PORT", self.settings.https_port),
            ("CONSUL_GRPC_PORT", self.settings.grpc_port),
        ] {
            if let Some(port) = port {
                self.container.set_env(variable, &port.to_string());
            }
        }
        // The file wins over the PEM, which connect-init still hands on to the dataplane.
        if self.mount_ca(self.has_own("CONSUL_CACERT_FILE") || self.has_own("CONSUL_CACERT_PEM")) {
            self.container.set_env("CONSUL_CACERT_FILE", CA_FILE);
        }
        self.set_server_name(SERVER_NAME);
        self.takes_no_certificate("consul-k8s from 1.0 on");
    }

    fn dataplane(&mut self) {
        if self.container.flag("-tls-disabled").is_some() {
            return self.give_up(TLS_IS_OFF);
        }
        if let Some(port) = self.settings.grpc_port {
            self.container.replace_flag("-grpc-port", &port.to_string());
        }
        let has_own_ca = self.container.flag("-ca-certs").is_some() || self.has_own("DP_CA_CERTS");
        if self.mount_ca(has_own_ca) && !self.container.replace_flag("-ca-certs", CA_FILE) {
            self.container.set_env("DP_CA_CERTS", CA_FILE);
        }
        if let Some(name) = self.set_server_name("DP_TLS_SERVER_NAME") {
            // Only a whole argument is replaced: the name must not end up inside a script.
            let flag = "-tls-server-name=";
            let args = self.container.args.iter_mut();
            for arg in args.filter(|arg| arg.starts_with(flag)) {
                *arg = format!("{flag}{name}");
            }
        }
        // It shares the servers' port with connect-init, so it is never asked for a certificate.
        self.withhold_key();
    }

    /// Moves an address to HTTPS and `port`, in scripts and in the environment, and keeps its host.
    fn point_at_agent(&mut self, variable: &str, port: u16) {
        let secure = |address: &str| Some(format!("https://{}:{port}", host_of(address)?));
        if !self.container.rewrite_exports(variable, secure) {
            self.warn_of_override(variable);
        }

        let secured = |name| self.container.env(name).and_then(|var| secure(&var.value));
        if let Some(address) = secured(variable) {
            return self.container.set_env(variable, &address);
        }
        let address = secured(HTTP_ADDR).unwrap_or_else(|| address::of_node(self.container, port));
        if self.container.env(variable).is_some() {
            self.warn(&format!(
                "no host could be read from its {variable}, which is now {address}"
            ));
        }
        // `$(HOST_IP)` expands only after its definition, so the address goes last.
        self.container.remove_env(variable);
        self.container.set_env(variable, &address);
    }

    /// Mounts the first there is of: the ConfigMap, the container's own CA, the injector's, the
    /// issuer's or Secret's. Returns whether the container must be pointed at [`CA_FILE`].
    fn mount_ca(&mut self, has_own: bool) -> bool {
        let ours = Mount::read_only(CA_VOLUME, CA_DIRECTORY);
        let mount = if self.settings.ca_configmap.is_some() {
            Some(ours)
        } else if has_own {
            return false;
        } else if let Some(volume) = self.injector_ca_volume {
            // That file alone: the injector's volume also holds the ACL token.
            Some(Mount::read_only(volume, CA_FILE).with_sub_path("consul-ca.pem"))
        } else if self.settings.source.is_some() {
            Some(ours)
        } else {
            self.warn("it has no CA for Consul and will use its image's roots; set ca-configmap");
            self.container.env.retain(|var| var.value != CA_FILE);
            None
        };
        let is_mounted = mount.is_some();
        self.container.set_mount(CA_DIRECTORY, mount);
        is_mounted
    }

    fn present_certificate(&mut self) {
        if !self.settings.client_cert {
            return self.withhold_key();
        }
        self.container.set_env("CONSUL_CLIENT_CERT", CERT_FILE);
        self.container.set_env("CONSUL_CLIENT_KEY", KEY_FILE);
        let mount = Mount::read_only(CLIENT_VOLUME, CLIENT_DIRECTORY);
        self.container.set_mount(CLIENT_DIRECTORY, Some(mount));
    }

    /// A pod that was copied from a stored one may still carry the key from other annotations.
    fn withhold_key(&mut self) {
        let container = &mut *self.container;
        container.volume_mounts.retain(|m| m.name != CLIENT_VOLUME);
        let names_our_files = |var: &EnvVar| [CERT_FILE, KEY_FILE].contains(&var.value.as_str());
        container.env.retain(|var| !names_our_files(var));
    }

    fn takes_no_certificate(&mut self, program: &str) {
        self.withhold_key();
        if self.settings.client_cert {
            self.warn(&format!(
                "{program} cannot present a client certificate, so it cannot pass \
                 verify_incoming; have the servers verify clients on RPC only, and set \
                 client-cert to \"false\""
            ));
        }
    }

    fn set_server_name(&mut self, variable: &str) -> Option<String> {
        let name = self.settings.server_name.clone()?;
        self.container.set_env(variable, &name);
        Some(name)
    }

    /// Whether someone else gave the variable a value.
    fn has_own(&self, variable: &str) -> bool {
        let var = self.container.env(variable);
        var.is_some_and(|var| !["", CA_FILE].contains(&&*var.value) || !var.rest.is_empty())
    }

    fn give_up(&mut self, reason: &str) {
        self.withhold_key();
        self.warn(&format!("kms-issuer cannot fix it: {reason}"));
    }

    fn warn_of_override(&mut self, setting: &str) {
        self.warn(&format!(
            "kms-issuer cannot fix it: its command sets {setting}, which beats the environment; \
             remove that, or point it at TLS yourself"
        ));
    }

    fn warn(&mut self, problem: &str) {
        let warning = format!("container {}: {problem}", self.container.name);
        self.warnings.push(warning);
    }
}

const TLS_IS_OFF: &str = "Consul's chart has TLS off; set global.tls.enabled there";

#[cfg(test)]
mod fixtures;
#[cfg(test)]
mod tests;
