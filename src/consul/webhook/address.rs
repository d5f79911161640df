//! Gives an address to a container that is to call Consul and has none: its node's agent, or the
//! servers in a pod of consul-k8s 1.x, where no agent runs on the node.

use serde_json::json;

use super::command::host_of;
use super::pod::{Container, EnvVar};

pub const HTTP_ADDR: &str = "CONSUL_HTTP_ADDR";
pub const GRPC_ADDR: &str = "CONSUL_GRPC_ADDR";
const HOST_IP: &str = "HOST_IP";
/// Until Consul's injector has run, a pod does not show its version. This variable lists those that
/// we set meanwhile for the node's agent, to tell them from the owner's when we are called again.
const ASSUMED: &str = "KMS_ISSUER_ASSUMED";

/// The servers, as the containers of consul-k8s 1.x are told of them.
pub struct Servers {
    /// `None` if they are found by a command.
    pub host: Option<String>,
    pub https_port: Option<u16>,
    pub grpc_port: Option<u16>,
    pub server_name: Option<String>,
}

impl Servers {
    pub fn called_by(container: &Container) -> Option<Self> {
        let addresses = &container.env("CONSUL_ADDRESSES")?.value;
        let value = |name| Some(container.env(name)?.value.clone()).filter(|v| !v.is_empty());
        let uses_tls = value("CONSUL_USE_TLS").is_some_and(|value| value != "false");
        let port = |name| value(name).filter(|_| uses_tls)?.parse().ok();
        Some(Self {
            host: host_of(addresses).map(str::to_owned),
            https_port: port("CONSUL_HTTP_PORT"),
            grpc_port: port("CONSUL_GRPC_PORT"),
            server_name: value("CONSUL_TLS_SERVER_NAME"),
        })
    }

    /// Sends the container here unless it has an address of its own. Returns whether it calls them.
    pub fn receive(&self, container: &mut Container) -> bool {
        let Some(host) = &self.host else {
            return false;
        };
        let assumed = container.env(ASSUMED).map(|var| var.value.clone());
        for variable in assumed.iter().flat_map(|list| list.split(',')) {
            match variable {
                HOST_IP => container.remove_env(HOST_IP),
                HTTP_ADDR | GRPC_ADDR => container.set_env(variable, host),
                _ => {}
            }
        }
        if container.env(HTTP_ADDR).is_none() {
            container.set_env(HTTP_ADDR, host);
        }
        container.env(HTTP_ADDR).and_then(|var| host_of(&var.value)) == Some(host.as_str())
    }
}

/// Notes what a container with no address lacks, before it is sent to its node's agent.
pub fn note_assumption(container: &mut Container) {
    if container.env(HTTP_ADDR).is_none() {
        let mut missing = vec![HOST_IP, HTTP_ADDR, GRPC_ADDR];
        missing.retain(|variable| container.env(variable).is_none());
        container.set_env(ASSUMED, &missing.join(","));
    }
}

pub fn forget_assumption(container: &mut Container) {
    container.remove_env(ASSUMED);
}

/// The address of the node's agent. It defines the variable that the address needs.
pub fn of_node(container: &mut Container, port: u16) -> String {
    if container.env(HOST_IP).is_none() {
        // With the defaults written out, since the API server fills them in between two calls.
        let source = json!({"fieldRef": {"apiVersion": "v1", "fieldPath": "status.hostIP"}});
        container.env.push(EnvVar {
            name: HOST_IP.to_owned(),
            value: String::new(),
            rest: [("valueFrom".to_owned(), source)].into_iter().collect(),
        });
    }
    format!("https://$({HOST_IP}):{port}")
}
