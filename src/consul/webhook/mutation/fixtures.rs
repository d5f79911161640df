//! Pods as each generation of Consul's injector and chart shapes them, for the tests.

use serde_json::{Value, json};

use crate::consul::annotations::PREFIX;

pub const INIT: &str = "consul-connect-inject-init";
pub const INJECTOR_CA: &str = "/consul/connect-inject/consul-ca.pem";
pub const CHART_CA: &str = "/consul/tls/ca/tls.crt";

#[derive(Clone, Copy, Debug)]
pub enum Injector {
    V0_6,
    V0_10,
    V0_24 { tls: bool },
    V0_49 { tls: bool },
    V0_49MultiPort,
    V1 { tls: bool },
    V2NativeSidecar,
}

pub const INJECTORS: [Injector; 10] = [
    Injector::V0_6,
    Injector::V0_10,
    Injector::V0_24 { tls: false },
    Injector::V0_24 { tls: true },
    Injector::V0_49 { tls: false },
    Injector::V0_49 { tls: true },
    Injector::V0_49MultiPort,
    Injector::V1 { tls: false },
    Injector::V1 { tls: true },
    Injector::V2NativeSidecar,
];

/// A pod with one container and these annotations of ours.
pub fn pod_of(container: Value, annotations: &[(&str, &str)]) -> Value {
    let mut pod = json!({
        "metadata": {"generateName": "web-", "annotations": {}},
        "spec": {"serviceAccountName": "web", "containers": [container]},
    });
    for (key, value) in annotations {
        pod["metadata"]["annotations"][format!("{PREFIX}{key}")] = json!(value);
    }
    pod
}

pub fn app_pod(annotations: &[(&str, &str)]) -> Value {
    let mut pod = pod_of(json!({"name": "app", "image": "web"}), annotations);
    pod["metadata"]["annotations"]["consul.hashicorp.com/connect-inject"] = json!("true");
    pod
}

pub fn acl_job(image: &str, flags: &str, annotations: &[(&str, &str)]) -> Value {
    let script = format!("consul-k8s server-acl-init \\\n  {flags}");
    let job = json!({"name": "job", "image": image, "command": shell(&script)});
    pod_of(job, &[&[("containers", "job")], annotations].concat())
}

/// A container of Consul's chart, with TLS on, that runs a subcommand of consul-k8s.
fn chart_container(name: &str, version: &str, call: &str, env: &[(&str, &str)]) -> Value {
    let mut container = injected(
        name,
        env,
        shell(&format!("exec consul-k8s-control-plane {call}")),
    );
    container["image"] = json!(format!("hashicorp/consul-k8s-control-plane:{version}"));
    container["volumeMounts"] = json!([{"name": "consul-ca-cert", "mountPath": "/consul/tls/ca"}]);
    container
}

fn chart_pod(container: Value, init: Value, annotations: &[(&str, &str)]) -> Value {
    let mut pod = pod_of(container, annotations);
    pod["metadata"]["labels"] = json!({"app": "consul", "chart": "consul-helm"});
    pod["spec"]["initContainers"] = json!([init, {"name": "copy-consul-bin", "command": ["cp"]}]);
    pod
}

/// The injector's own pod in chart 0.49, with `manageSystemACLs`.
pub fn injector_pod_0_49(annotations: &[(&str, &str)]) -> Value {
    let env = [
        ("CONSUL_CACERT", CHART_CA),
        ("CONSUL_HTTP_ADDR", "https://$(HOST_IP):8501"),
    ];
    let running = |name, subcommand| {
        let call = format!("{subcommand} -consul-api-timeout=5s");
        chart_container(name, "0.49.8", &call, &env)
    };
    let mut injector = running("sidecar-injector", "inject-connect");
    let logout = shell("consul-k8s-control-plane consul-logout");
    injector["lifecycle"] = json!({"preStop": {"exec": {"command": logout}}});
    chart_pod(
        injector,
        running("connect-injector-acl-init", "acl-init"),
        annotations,
    )
}

/// A client agent's pod in chart 0.43, whose init container logs in at the servers.
pub fn client_agent_pod_0_43(annotations: &[(&str, &str)]) -> Value {
    let env = [
        ("CONSUL_CACERT", CHART_CA),
        ("CONSUL_HTTP_ADDR", "https://consul-server.consul.svc:8501"),
    ];
    let init = chart_container("client-acl-init", "0.43.0", "acl-init", &env);
    let mut pod = pod_of(json!({"name": "consul"}), annotations);
    pod["spec"]["initContainers"] = json!([init]);
    pod
}

const SERVERS_1_9: [(&str, &str); 5] = [
    ("CONSUL_ADDRESSES", "consul-server.consul.svc"),
    ("CONSUL_GRPC_PORT", "8502"),
    ("CONSUL_HTTP_PORT", "8501"),
    ("CONSUL_USE_TLS", "true"),
    ("CONSUL_CACERT_FILE", CHART_CA),
];

/// A gateway of chart 1.9. The ingress gateway has no command, and the others name the dataplane.
pub fn gateway_1_9(command: &[&str], annotations: &[(&str, &str)]) -> Value {
    let args = [
        "-addresses=consul-server.consul.svc",
        "-grpc-port=8502",
        &format!("-ca-certs={CHART_CA}"),
    ];
    let gateway = json!({"name": "gateway", "command": command, "args": args});
    let init = chart_container("gateway-init", "1.9.11", "connect-init", &SERVERS_1_9);
    chart_pod(gateway, init, annotations)
}

pub fn acl_job_1_9(annotations: &[(&str, &str)]) -> Value {
    let name = "server-acl-init-job";
    let job = chart_container(
        name,
        "1.9.11",
        "server-acl-init -client=false",
        &SERVERS_1_9,
    );
    pod_of(job, &[&[("containers", name)], annotations].concat())
}

pub fn shell(script: &str) -> Value {
    json!(["/bin/sh", "-ec", script])
}

fn injected(name: &str, env: &[(&str, &str)], command: Value) -> Value {
    let host_ip =
        json!({"name": "HOST_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.hostIP"}}});
    let env = env
        .iter()
        .map(|(name, value)| json!({"name": name, "value": value}));
    json!({
        "name": name,
        "command": command,
        "env": std::iter::once(host_ip).chain(env).collect::<Value>(),
        "volumeMounts": [{"name": "consul-connect-inject-data", "mountPath": "/consul/connect-inject"}],
    })
}

fn init(name: &str, tls: bool, work: &str) -> Value {
    let preamble = if tls {
        format!(
            "export CONSUL_HTTP_ADDR=\"https://${{HOST_IP}}:8501\"\n\
             export CONSUL_GRPC_ADDR=\"https://${{HOST_IP}}:8502\"\n\
             export CONSUL_CACERT={INJECTOR_CA}\ncat <<EOF >{INJECTOR_CA}\nPEM\nEOF"
        )
    } else {
        "export CONSUL_HTTP_ADDR=\"${HOST_IP}:8500\"\nexport CONSUL_GRPC_ADDR=\"${HOST_IP}:8502\""
            .into()
    };
    injected(name, &[], shell(&format!("{preamble}\n{work}")))
}

fn envoy(name: &str, env: &[(&str, &str)], preamble: &str) -> Value {
    let mut envoy = injected(name, env, json!(["envoy"]));
    let script = format!("{preamble}consul services deregister");
    envoy["lifecycle"] = json!({"preStop": {"exec": {"command": shell(&script)}}});
    envoy
}

fn dataplane_pair(tls: bool) -> (Value, Value) {
    let mut env = vec![
        ("CONSUL_ADDRESSES", "consul-server"),
        ("CONSUL_GRPC_PORT", "8502"),
    ];
    let mut dataplane = injected("consul-dataplane", &[], json!([]));
    dataplane["args"] = json!(["-grpc-port=8502", "-tls-disabled"]);
    if tls {
        env.extend([("CONSUL_USE_TLS", "true"), ("CONSUL_CACERT_PEM", "PEM")]);
        let ca = format!("-ca-certs={INJECTOR_CA}");
        dataplane["args"] = json!(["-grpc-port=8502", "-tls-server-name=old", ca]);
    }
    let command = shell("consul-k8s-control-plane connect-init");
    (injected(INIT, &env, command), dataplane)
}

impl Injector {
    /// The init containers and the containers that it adds.
    fn containers(self) -> (Vec<Value>, Vec<Value>) {
        let register = "consul services register";
        let connect_init = "consul-k8s-control-plane connect-init";
        let export = "export CONSUL_HTTP_ADDR=\"${HOST_IP}:8500\"\n";
        let old_envoy = envoy("consul-connect-envoy-sidecar", &[], export);
        let plain = [("CONSUL_HTTP_ADDR", "$(HOST_IP):8500")];
        let secure = [
            ("CONSUL_CACERT", INJECTOR_CA),
            ("CONSUL_HTTP_ADDR", "https://$(HOST_IP):8501"),
        ];
        let quiet = |name| injected(name, &[], json!(["run"]));
        match self {
            Self::V0_6 => (vec![init(INIT, false, register)], vec![old_envoy]),
            Self::V0_10 => {
                let lifecycle = injected(
                    "consul-connect-lifecycle-sidecar",
                    &plain,
                    json!(["consul-k8s", "lifecycle-sidecar"]),
                );
                (
                    vec![init(INIT, false, register)],
                    vec![old_envoy, lifecycle],
                )
            }
            Self::V0_24 { tls } => {
                let env = if tls { &secure[..] } else { &plain };
                let sidecar = injected("consul-sidecar", env, json!(["run"]));
                (
                    vec![init(INIT, tls, register)],
                    vec![envoy("envoy-sidecar", env, ""), sidecar],
                )
            }
            Self::V0_49 { tls } => (
                vec![quiet("copy-consul-bin"), init(INIT, tls, connect_init)],
                vec![quiet("envoy-sidecar"), quiet("consul-sidecar")],
            ),
            Self::V0_49MultiPort => (
                ["web", "admin"]
                    .map(|s| init(&format!("{INIT}-{s}"), false, connect_init))
                    .into(),
                vec![quiet("envoy-sidecar-web"), quiet("envoy-sidecar-admin")],
            ),
            Self::V1 { tls } => {
                let (init, dataplane) = dataplane_pair(tls);
                (vec![init], vec![dataplane])
            }
            Self::V2NativeSidecar => {
                let (init, dataplane) = dataplane_pair(true);
                (vec![init, dataplane], vec![])
            }
        }
    }

    pub fn inject(self, mut pod: Value) -> Value {
        let (inits, sidecars) = self.containers();
        let volume = json!({"name": "consul-connect-inject-data", "emptyDir": {}});
        for (list, added) in [
            ("initContainers", inits),
            ("containers", sidecars),
            ("volumes", vec![volume]),
        ] {
            let old = pod["spec"][list].as_array().cloned().unwrap_or_default();
            pod["spec"][list] = [old, added].concat().into();
        }
        pod["metadata"]["annotations"]["consul.hashicorp.com/connect-inject-status"] =
            json!("injected");
        pod
    }
}
