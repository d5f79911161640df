//! Recognises what each generation of Consul's injector put in a pod.

use kube::ResourceExt;

use super::address::{HTTP_ADDR, Servers};
use super::command::exports;
use super::pod::{Container, Mount, Pod};
use crate::consul::annotations::Refusal;

const INIT: &str = "consul-connect-inject-init";
const DATAPLANE: &str = "consul-dataplane";
/// Every generation of the injector mounts its volume here, in each container that it adds.
const SHARED_DIRECTORY: &str = "/consul/connect-inject";
/// Up to consul-k8s 0.25 these call the agent: Envoy's container in its preStop hook, and the other
/// to keep the service registered.
const SIDECARS: [&str; 4] = [
    "consul-connect-envoy-sidecar",
    "envoy-sidecar",
    "consul-connect-lifecycle-sidecar",
    "consul-sidecar",
];

/// How a container reaches Consul, which decides how it is configured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads the variables of the `consul` command, and calls an agent.
    AgentClient,
    /// `server-acl-init` before 1.0, which takes its address from flags alone.
    AclJob,
    /// A consul-k8s 1.x command: it has variables of its own, and calls the servers.
    ControlPlane,
    /// The proxy of consul-k8s 1.x.
    Dataplane,
}

/// Where Consul is in one pod.
pub struct Layout {
    /// The containers to configure, by name.
    pub targets: Vec<(String, Role)>,
    /// The injector's volume, if the init container writes a CA into it.
    pub injector_ca_volume: Option<String>,
    /// Known in a pod of consul-k8s 1.x.
    pub servers: Option<Servers>,
    pub is_injected: bool,
    pub warning: Option<String>,
}

impl Layout {
    pub fn of(pod: &Pod, named: &[String]) -> Result<Self, Refusal> {
        let inits = pod.spec.all_containers();
        let inits: Vec<_> = inits
            .filter(|c| service_suffix(c, INIT).is_some())
            .collect();
        let annotation = |key: &str| pod.annotations().get(key).map(String::as_str);
        let is_injected = annotation("consul.hashicorp.com/connect-inject-status").is_some();
        check_named(pod, named, is_injected)?;

        // The chart's containers vary with its values, so nobody should have to list them.
        let chart = pod.labels().get("chart").map(String::as_str);
        let is_left_to_us = chart == Some("consul-helm") && named.is_empty();
        let has_address =
            |c: &Container| c.env(HTTP_ADDR).is_some() || role_of(c) != Role::AgentClient;
        let is_target = |c: &&Container| {
            named.contains(&c.name) || calls_consul(c, &inits) || (is_left_to_us && has_address(c))
        };
        let targets = pod.spec.all_containers().filter(is_target);
        let targets: Vec<_> = targets.map(|c| (c.name.clone(), role_of(c))).collect();
        let injector_follows = annotation("consul.hashicorp.com/connect-inject") == Some("true");
        let warning = if is_injected && inits.is_empty() && targets.is_empty() {
            Some(format!(
                "Consul injected this pod, but it has no container {INIT}, so kms-issuer cannot \
                 fix this layout; name the containers that call Consul in the containers annotation"
            ))
        } else if targets.is_empty() && !injector_follows {
            let advice = "kms-issuer found no container that calls Consul; unless Consul's \
                          injector runs later, name them in the containers annotation";
            Some(advice.to_owned())
        } else {
            None
        };
        Ok(Self {
            targets,
            injector_ca_volume: inits.first().and_then(|init| ca_volume(init)),
            servers: pod.spec.all_containers().find_map(Servers::called_by),
            is_injected,
            warning,
        })
    }
}

fn check_named(pod: &Pod, named: &[String], is_injected: bool) -> Result<(), Refusal> {
    let present: Vec<_> = pod.spec.all_containers().map(|c| c.name.as_str()).collect();
    // If we run first, we are called again once the injector has added these.
    let may_follow = |name: &str| {
        let mut injected = SIDECARS.iter().chain(&[INIT, DATAPLANE]);
        !is_injected && injected.any(|prefix| name.starts_with(prefix))
    };
    let mut named = named.iter().map(String::as_str);
    if let Some(unknown) = named.find(|name| !present.contains(name) && !may_follow(name)) {
        let present = present.join(", ");
        let problem = format!("the pod has no container {unknown:?}; it has {present}");
        return Err(Refusal::new("containers", problem));
    }
    Ok(())
}

/// Multi-port pods have one init container and one proxy per service, named `<base>-<service>`.
fn service_suffix<'a>(container: &'a Container, base: &str) -> Option<&'a str> {
    let suffix = container.name.strip_prefix(base)?;
    (suffix.is_empty() || suffix.starts_with('-')).then_some(suffix)
}

fn calls_consul(container: &Container, inits: &[&Container]) -> bool {
    inits.iter().any(|init| {
        let is_its_dataplane = service_suffix(container, DATAPLANE) == service_suffix(init, INIT);
        let sidecars_call_agent = !init.words().any(|word| word.contains(" connect-init"));
        let is_its_sidecar = sidecars_call_agent && SIDECARS.contains(&container.name.as_str());
        // A name that this generation does not use is free for one of the user's own containers.
        let is_injected = shared_mount(container).is_some();
        container.name == init.name || (is_injected && (is_its_dataplane || is_its_sidecar))
    })
}

fn shared_mount(container: &Container) -> Option<&Mount> {
    let mut mounts = container.volume_mounts.iter();
    mounts.find(|mount| mount.mount_path == SHARED_DIRECTORY)
}

fn role_of(container: &Container) -> Role {
    let has_servers_env = ["CONSUL_ADDRESSES", "CONSUL_USE_TLS"]
        .iter()
        .any(|name| container.env(name).is_some());
    // The chart's gateways run it under other names, and some through the image's entry point.
    let runs_dataplane =
        container.flag("-addresses").is_some() && container.flag("-grpc-port").is_some();
    if runs_dataplane || service_suffix(container, DATAPLANE).is_some() {
        Role::Dataplane
    } else if has_servers_env {
        Role::ControlPlane
    } else if container.runs("server-acl-init") {
        Role::AclJob
    } else {
        Role::AgentClient
    }
}

fn ca_volume(init: &Container) -> Option<String> {
    let shared = shared_mount(init)?;
    let writes_ca = init.words().any(|script| {
        exports(script, "CONSUL_CACERT") && script.contains("/consul/connect-inject/consul-ca.pem")
    });
    let pem = init.env("CONSUL_CACERT_PEM");
    let has_pem = pem.is_some_and(|var| !var.value.is_empty());
    (writes_ca || has_pem).then(|| shared.name.clone())
}

/// The `N` of an image tagged `consul-k8s:0.N.x` or `consul-k8s-control-plane:0.N.x`.
pub fn minor_version_before_1(image: &str) -> Option<u32> {
    let (name, tag) = image.rsplit('/').next()?.split_once(':')?;
    let minor = tag.trim_start_matches('v').strip_prefix("0.")?;
    let minor = minor.split('.').next()?.parse().ok()?;
    name.starts_with("consul-k8s").then_some(minor)
}
