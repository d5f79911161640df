use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::fixtures::{
    CHART_CA, INIT, INJECTOR_CA, INJECTORS, Injector, acl_job, acl_job_1_9, app_pod,
    client_agent_pod_0_43, gateway_1_9, injector_pod_0_49, pod_of, shell,
};
use super::*;
use crate::consul::webhook::admission::patch_for;

const SECRET: (&str, &str) = ("secret", "own");

/// Applies the webhook's patch to the whole pod, as the API server does.
fn try_admit(pod: &Value) -> Result<(Value, Vec<String>), Refusal> {
    let (patch, outcome) = patch_for(serde_json::from_value(pod.clone()).unwrap(), "shop")?;
    let mut pod = pod.clone();
    json_patch::patch(&mut pod, &patch).unwrap();
    Ok((pod, outcome.warnings))
}

fn admit(pod: &Value) -> Value {
    try_admit(pod).unwrap().0
}

fn warnings(pod: &Value) -> String {
    try_admit(pod).unwrap().1.join("\n")
}

fn containers(pod: &Value) -> Vec<Container> {
    let pod: Pod = serde_json::from_value(pod.clone()).unwrap();
    pod.spec.all_containers().cloned().collect()
}

fn container(pod: &Value, name: &str) -> Container {
    containers(pod)
        .into_iter()
        .find(|c| c.name == name)
        .unwrap()
}

fn env(pod: &Value, name: &str, variable: &str) -> Option<String> {
    container(pod, name)
        .env(variable)
        .map(|var| var.value.clone())
}

fn key_holders(pod: &Value) -> Vec<String> {
    let holders = containers(pod)
        .into_iter()
        .filter(|c| c.mounts(CLIENT_VOLUME));
    holders.map(|c| c.name).collect()
}

fn volume(pod: &Value, name: &str) -> Option<Value> {
    let volumes = pod["spec"]["volumes"].as_array()?;
    volumes
        .iter()
        .find(|volume| volume["name"] == name)
        .cloned()
}

#[test]
fn a_pod_that_did_not_opt_in_is_untouched() {
    let pod = Injector::V0_10.inject(app_pod(&[]));
    assert_eq!(try_admit(&pod), Ok((pod, vec![])));
}

#[test]
fn only_containers_that_can_use_the_key_get_it() {
    let (old_envoy, lifecycle) = (
        "consul-connect-envoy-sidecar",
        "consul-connect-lifecycle-sidecar",
    );
    let per_service = [
        "consul-connect-inject-init-web",
        "consul-connect-inject-init-admin",
    ];
    for (injector, holders) in [
        (Injector::V0_6, &[INIT, old_envoy][..]),
        (Injector::V0_10, &[INIT, old_envoy, lifecycle]),
        (
            Injector::V0_24 { tls: true },
            &[INIT, "envoy-sidecar", "consul-sidecar"],
        ),
        (Injector::V0_49 { tls: false }, &[INIT]),
        (Injector::V0_49MultiPort, &per_service),
        (Injector::V1 { tls: true }, &[]),
        (Injector::V1 { tls: false }, &[]),
        (Injector::V2NativeSidecar, &[]),
    ] {
        let pod = admit(&injector.inject(app_pod(&[SECRET])));
        assert_eq!(key_holders(&pod), holders, "{injector:?}");
        assert_eq!(
            pod["spec"]["containers"][0],
            json!({"name": "app", "image": "web"})
        );
    }
}

#[test]
fn a_users_container_with_a_sidecars_name_is_untouched() {
    for (injector, name) in [
        (Injector::V0_10, "envoy-sidecar"),
        (Injector::V0_10, "consul-sidecar"),
        (
            Injector::V0_24 { tls: true },
            "consul-connect-envoy-sidecar",
        ),
        (Injector::V0_49 { tls: true }, "consul-dataplane"),
    ] {
        let own = json!({"name": name, "image": "own"});
        let pod = admit(&injector.inject(pod_of(own.clone(), &[SECRET])));
        assert_eq!(pod["spec"]["containers"][0], own, "{injector:?}");
    }
}

#[test]
fn hard_coded_addresses_move_to_tls() {
    let ports = [SECRET, ("https-port", "443"), ("grpc-port", "8503")];
    let pod = admit(&Injector::V0_10.inject(app_pod(&ports)));
    assert_eq!(
        container(&pod, INIT).command[2],
        "export CONSUL_HTTP_ADDR=\"https://${HOST_IP}:443\"\n\
         export CONSUL_GRPC_ADDR=\"https://${HOST_IP}:8503\"\nconsul services register"
    );
    assert_eq!(
        pod["spec"]["containers"][1]["lifecycle"]["preStop"]["exec"]["command"][2],
        "export CONSUL_HTTP_ADDR=\"https://${HOST_IP}:443\"\nconsul services deregister"
    );
    let lifecycle = json!(container(&pod, "consul-connect-lifecycle-sidecar").env[1..]);
    let expected = json!([
        {"name": "CONSUL_HTTP_ADDR", "value": "https://$(HOST_IP):443"},
        {"name": "CONSUL_GRPC_ADDR", "value": "https://$(HOST_IP):8503"},
        {"name": "CONSUL_CACERT", "value": "/consul/kms-issuer/ca/ca.crt"},
        {"name": "CONSUL_CLIENT_CERT", "value": "/consul/kms-issuer/client/tls.crt"},
        {"name": "CONSUL_CLIENT_KEY", "value": "/consul/kms-issuer/client/tls.key"},
    ]);
    assert_eq!(lifecycle, expected);
}

#[test]
fn an_issuer_supplies_a_secret_that_any_user_can_read() {
    let pod = admit(&Injector::V0_6.inject(app_pod(&[("issuer", "ca")])));
    let source = &volume(&pod, CLIENT_VOLUME).unwrap()["secret"];
    assert!(
        source["secretName"]
            .as_str()
            .unwrap()
            .starts_with("web-consul-")
    );
    assert_eq!(
        source["secretName"],
        pod["metadata"]["labels"][CERTIFICATE_LABEL]
    );
    assert_eq!(source["defaultMode"], 292);
}

#[test]
fn the_ca_is_the_configmap_or_else_the_injectors_or_else_the_secrets() {
    let configmap = [SECRET, ("ca-configmap", "roots")];
    for (annotations, tls, file, source) in [
        (&configmap[..], true, CA_FILE, Some("configMap")),
        (&configmap, false, CA_FILE, Some("configMap")),
        (&[SECRET], true, INJECTOR_CA, None),
        (&[SECRET], false, CA_FILE, Some("secret")),
    ] {
        let row = format!("{annotations:?} tls={tls}");
        let pod = admit(&Injector::V0_24 { tls }.inject(app_pod(annotations)));
        assert_eq!(env(&pod, "envoy-sidecar", CACERT).unwrap(), file, "{row}");
        let script = &container(&pod, INIT).command[2];
        let export = script
            .lines()
            .find(|l| l.starts_with("export CONSUL_CACERT"));
        assert_eq!(export.is_some_and(|l| l.contains(file)), tls, "{row}");
        let found = volume(&pod, CA_VOLUME);
        let kind = ["secret", "configMap"].into_iter();
        let kind = kind
            .into_iter()
            .find(|k| found.as_ref().is_some_and(|v| v[k].is_object()));
        assert_eq!(kind, source, "{row}");
    }
}

#[test]
fn a_named_container_sees_the_injectors_ca_but_not_its_token() {
    let annotations = [SECRET, ("containers", "app")];
    let pod = admit(&Injector::V0_24 { tls: true }.inject(app_pod(&annotations)));
    let expected = json!({
        "name": "consul-connect-inject-data",
        "mountPath": "/consul/kms-issuer/ca/ca.crt",
        "subPath": "consul-ca.pem",
        "readOnly": true,
    });
    assert_eq!(json!(container(&pod, "app").volume_mounts[0]), expected);
}

#[test]
fn without_a_client_certificate_only_the_ca_is_mounted() {
    let pod = admit(&Injector::V0_10.inject(app_pod(&[SECRET, ("client-cert", "false")])));
    assert!(!pod.to_string().contains("tls.key"), "{pod}");
    assert_eq!(env(&pod, INIT, CACERT).unwrap(), CA_FILE);
}

#[test]
fn a_copied_pod_loses_the_key_where_it_is_no_longer_named() {
    let mut pod =
        admit(&Injector::V0_49 { tls: false }.inject(app_pod(&[SECRET, ("containers", "app")])));
    assert_eq!(key_holders(&pod), [INIT, "app"]);
    let annotations = pod["metadata"]["annotations"].as_object_mut().unwrap();
    annotations.retain(|key, _| !key.ends_with("/containers"));
    assert_eq!(key_holders(&admit(&pod)), [INIT]);
}

#[test]
fn a_named_container_keeps_its_host_or_gets_the_nodes() {
    let host_ip = json!({"name": "HOST_IP", "value": "10.0.0.1"});
    let address = |value: &str| json!({"name": HTTP_ADDR, "value": value});
    for (before, expected) in [
        (json!([]), "https://$(HOST_IP):8501"),
        (
            json!([address("http://consul.infra:8500")]),
            "https://consul.infra:8501",
        ),
        (
            json!([address("a:1"), address("$(NODE):8500")]),
            "https://$(NODE):8501",
        ),
        (
            json!([address("unix:///consul.sock"), host_ip]),
            "https://$(HOST_IP):8501",
        ),
    ] {
        let app = json!({"name": "app", "env": before});
        let pod = admit(&pod_of(app, &[SECRET, ("containers", "app")]));
        assert_eq!(env(&pod, "app", HTTP_ADDR).unwrap(), expected, "{before}");
        let position = |name| {
            container(&pod, "app")
                .env
                .iter()
                .position(|v| v.name == name)
        };
        let is_defined_first = position("HOST_IP").is_some_and(|i| Some(i) < position(HTTP_ADDR));
        assert_eq!(is_defined_first, expected.contains("HOST_IP"), "{before}");
    }
}

#[test]
fn fields_that_we_do_not_know_survive() {
    let novel = json!({"name": "X", "valueFrom": {"novelRef": {"key": "x"}}});
    let env = json!([{"name": HTTP_ADDR, "valueFrom": {}}, novel]);
    let app = json!({"name": "app", "novel": 1, "env": env});
    let pod = admit(&pod_of(app, &[SECRET, ("containers", "app")]));
    assert_eq!(pod["spec"]["containers"][0]["novel"], 1);
    assert_eq!(pod["spec"]["containers"][0]["env"][0], novel);
}

#[test]
fn the_dataplane_is_set_through_its_flags() {
    let annotations = [
        SECRET,
        ("ca-configmap", "roots"),
        ("grpc-port", "8503"),
        ("server-name", "s.dc1"),
    ];
    let pod = admit(&Injector::V1 { tls: true }.inject(app_pod(&annotations)));
    assert_eq!(
        container(&pod, "consul-dataplane").args,
        [
            "-grpc-port=8503",
            "-tls-server-name=s.dc1",
            "-ca-certs=/consul/kms-issuer/ca/ca.crt"
        ]
    );
    assert_eq!(env(&pod, INIT, "CONSUL_CACERT_FILE").unwrap(), CA_FILE);
    assert_eq!(env(&pod, INIT, "CONSUL_GRPC_PORT").unwrap(), "8503");
    assert_eq!(env(&pod, INIT, SERVER_NAME).unwrap(), "s.dc1");
}

#[test]
fn the_acl_job_is_set_through_its_flags() {
    let ca = "-consul-ca-cert=/consul/kms-issuer/ca/ca.crt";
    let chart_tls = "-server-address=s -use-https -consul-ca-cert=/ca -server-port=443";
    for (image, flags, expected, has_key) in [
        ("hashicorp/consul-k8s:0.10.1", "-x", "-x".to_owned(), false),
        (
            "hashicorp/consul-k8s:0.12.0",
            "-x",
            format!("{ca} -use-https=true -x"),
            true,
        ),
        (
            "mirror:5000/k8s@sha256:00",
            "-server-address=s",
            format!("{ca} -server-port=8501 -use-https=true -server-address=s"),
            true,
        ),
        (
            "hashicorp/consul-k8s:0.24.0",
            "-server-address s -server-port 8500",
            format!("{ca} -use-https=true -server-address s -server-port=8501"),
            true,
        ),
        (
            "hashicorp/consul-k8s-control-plane:0.43.0",
            chart_tls,
            chart_tls.to_owned(),
            true,
        ),
        (
            "hashicorp/consul-k8s-control-plane:0.44.0",
            chart_tls,
            chart_tls.to_owned(),
            false,
        ),
    ] {
        let pod = admit(&acl_job(image, flags, &[SECRET]));
        let script = container(&pod, "job").command[2].replace("\\\n  ", "");
        assert_eq!(
            script,
            format!("consul-k8s server-acl-init {expected}"),
            "{image}"
        );
        assert_eq!(!key_holders(&pod).is_empty(), has_key, "{image}");
        assert_eq!(admit(&pod), pod, "{image}");
    }
}

#[test]
fn an_acl_job_whose_image_shows_no_version_is_dated_by_its_flags() {
    for image in [
        "hashicorp/consul-k8s-control-plane@sha256:00",
        "mirror/mesh:0.49.8",
    ] {
        for (flags, takes_certificate) in [
            ("-server-address=s", true),
            ("-server-address=s -consul-api-timeout=5s", false),
        ] {
            let job = acl_job(image, flags, &[SECRET]);
            let has_key = key_holders(&admit(&job)) == ["job"];
            let is_warned = warnings(&job).contains("cannot present a client certificate");
            assert_eq!(
                (has_key, is_warned),
                (takes_certificate, !takes_certificate),
                "{image} {flags}"
            );
        }
    }
}

#[test]
fn an_acl_job_without_a_shell_gets_its_flags_as_arguments() {
    let job = json!({"name": "job", "args": ["server-acl-init", "-server-address=s", "-server-port=8500"]});
    let pod = admit(&pod_of(
        job,
        &[SECRET, ("containers", "job"), ("server-name", "s.dc1")],
    ));
    let expected = [
        "server-acl-init",
        "-consul-tls-server-name=s.dc1",
        "-consul-ca-cert=/consul/kms-issuer/ca/ca.crt",
        "-use-https=true",
        "-server-address=s",
        "-server-port=8501",
    ];
    assert_eq!(container(&pod, "job").args, expected);
}

#[test]
fn the_acl_job_of_1_x_is_set_through_its_environment_and_gets_no_key() {
    let job = acl_job_1_9(&[SECRET]);
    assert_eq!(admit(&job), job);
    assert!(warnings(&job).contains("from 1.0 on cannot present a client certificate"));

    let pod = admit(&acl_job_1_9(&[
        SECRET,
        ("ca-configmap", "roots"),
        ("https-port", "443"),
        ("server-name", "server.dc1.consul"),
    ]));
    let name = "server-acl-init-job";
    for (variable, value) in [
        ("CONSUL_CACERT_FILE", CA_FILE),
        ("CONSUL_HTTP_PORT", "443"),
        ("CONSUL_GRPC_PORT", "8502"),
        (SERVER_NAME, "server.dc1.consul"),
    ] {
        assert_eq!(
            env(&pod, name, variable).as_deref(),
            Some(value),
            "{variable}"
        );
    }
    assert_eq!(container(&pod, name).command, container(&job, name).command);
    assert!(key_holders(&pod).is_empty());
}

#[test]
fn a_pod_of_consuls_chart_needs_no_list_of_containers() {
    let before = injector_pod_0_49(&[("issuer", "ca"), ("server-name", "client.dc1.consul")]);
    assert_eq!(warnings(&before), "");

    let pod = admit(&before);
    let names = ["connect-injector-acl-init", "sidecar-injector"];
    assert_eq!(key_holders(&pod), names);
    for name in names {
        for (variable, value) in [
            (HTTP_ADDR, "https://$(HOST_IP):8501"),
            (CACERT, CHART_CA),
            (SERVER_NAME, "client.dc1.consul"),
            ("CONSUL_CLIENT_CERT", CERT_FILE),
            ("CONSUL_CLIENT_KEY", KEY_FILE),
        ] {
            assert_eq!(
                env(&pod, name, variable).as_deref(),
                Some(value),
                "{name} {variable}"
            );
        }
    }
    assert_eq!(admit(&pod), pod);

    let mut other = before;
    other["metadata"]["labels"]["chart"] = json!("shop");
    assert!(key_holders(&admit(&other)).is_empty());
    let one = injector_pod_0_49(&[SECRET, ("containers", names[1])]);
    assert_eq!(key_holders(&admit(&one)), names[1..]);
}

#[test]
fn the_injector_restarts_itself_and_keeps_its_hook() {
    let before = injector_pod_0_49(&[SECRET]);
    let mut pod = admit(&before);
    let (old, new) = (
        container(&before, "sidecar-injector"),
        container(&pod, "sidecar-injector"),
    );
    assert_eq!(new.command[3], "kms-issuer-restart");
    assert_eq!(new.command[4..], old.command);
    assert_eq!(new.lifecycle, old.lifecycle);
    let init = "connect-injector-acl-init";
    assert_eq!(
        container(&pod, init).command,
        container(&before, init).command
    );

    pod["spec"]["restartPolicy"] = json!("Never");
    assert!(warnings(&pod).contains("restartPolicy is not Always"));
    assert_eq!(
        container(&admit(&pod), "sidecar-injector").command,
        old.command
    );
}

#[test]
fn a_gateway_of_1_x_follows_the_configmap() {
    let roots = [("client-cert", "false"), ("ca-configmap", "roots")];
    for command in [
        &["consul-dataplane"][..],
        &["privileged-consul-dataplane"],
        &[],
    ] {
        for named in [&[][..], &[("containers", "gateway-init,gateway")]] {
            let (pod, warnings) =
                try_admit(&gateway_1_9(command, &[&roots, named].concat())).unwrap();
            let gateway = container(&pod, "gateway");
            assert_eq!(gateway.args[2], "-ca-certs=/consul/kms-issuer/ca/ca.crt");
            assert!(
                gateway.mounts(CA_VOLUME) && gateway.env.is_empty(),
                "{gateway:?}"
            );
            assert_eq!(
                env(&pod, "gateway-init", "CONSUL_CACERT_FILE").unwrap(),
                CA_FILE
            );
            assert!(warnings.is_empty(), "{warnings:?}");
        }
    }
}

#[test]
fn a_named_container_of_1_x_calls_the_servers_unless_it_has_an_address() {
    let own = json!([{"name": HTTP_ADDR, "value": "$(NODE):8500"}]);
    for (before, addresses, expected, name) in [
        (
            json!([]),
            "consul.example",
            "https://consul.example:443",
            Some("server.dc1.consul"),
        ),
        (own, "consul.example", "https://$(NODE):8501", None),
        (
            json!([]),
            "exec=discover addrs",
            "https://$(HOST_IP):8501",
            None,
        ),
    ] {
        let app = json!({"name": "app", "env": before});
        let annotations = [("client-cert", "false"), ("containers", "app")];
        let mut pod = Injector::V1 { tls: true }.inject(pod_of(app, &annotations));
        let told = pod["spec"]["initContainers"][0]["env"]
            .as_array_mut()
            .unwrap();
        told.extend([
            json!({"name": "CONSUL_ADDRESSES", "value": addresses}),
            json!({"name": "CONSUL_HTTP_PORT", "value": "443"}),
            json!({"name": SERVER_NAME, "value": "server.dc1.consul"}),
        ]);
        assert_eq!(
            warnings(&pod).contains("is no host"),
            addresses.starts_with("exec")
        );
        let pod = admit(&pod);
        assert_eq!(env(&pod, "app", HTTP_ADDR).unwrap(), expected);
        assert_eq!(env(&pod, "app", SERVER_NAME).as_deref(), name);
        assert!(container(&pod, "app").mounts("consul-connect-inject-data"));
        assert_eq!(admit(&pod), pod);
    }
}

#[test]
fn a_pod_of_1_x_gets_a_certificate_only_for_a_named_container() {
    for (more, has_certificate) in [(&[][..], false), (&[("containers", "app")], true)] {
        let early = admit(&app_pod(&[&[("issuer", "ca")], more].concat()));
        let pod = admit(&Injector::V1 { tls: true }.inject(early));
        let label = &pod["metadata"]["labels"][CERTIFICATE_LABEL];
        assert_eq!(label.is_string(), has_certificate, "{more:?}");
        assert_eq!(volume(&pod, CLIENT_VOLUME).is_some(), has_certificate);
    }
}

#[test]
fn a_client_agents_init_container_still_calls_the_servers() {
    let name = "client-acl-init";
    let pod = admit(&client_agent_pod_0_43(&[SECRET, ("containers", name)]));
    assert_eq!(key_holders(&pod), [name]);
    assert_eq!(
        env(&pod, name, HTTP_ADDR).unwrap(),
        "https://consul-server.consul.svc:8501"
    );
    assert_eq!(env(&pod, name, CACERT).unwrap(), CHART_CA);
}

#[test]
fn what_cannot_be_fixed_gets_a_warning() {
    let running = |script| {
        let app = json!({"name": "app", "command": shell(script)});
        pod_of(app, &[SECRET, ("containers", "app")])
    };
    let mut renamed = Injector::V0_6.inject(app_pod(&[SECRET]));
    renamed["spec"]["initContainers"][0]["name"] = json!("mesh-init");
    for (pod, expected) in [
        (renamed, "cannot fix this layout"),
        (
            pod_of(json!({"name": "app"}), &[SECRET]),
            "found no container",
        ),
        (
            running("consul members -http-addr=a:8500"),
            "sets -http-addr",
        ),
        (
            running("CONSUL_HTTP_ADDR=a:8500 consul members"),
            "sets CONSUL_HTTP_ADDR",
        ),
        (
            Injector::V0_6.inject(app_pod(&[("client-cert", "false")])),
            "has no CA",
        ),
        (
            Injector::V1 { tls: false }.inject(app_pod(&[SECRET])),
            "global.tls.enabled",
        ),
        (
            Injector::V1 { tls: true }.inject(app_pod(&[SECRET])),
            "cannot pass verify_incoming",
        ),
        (
            acl_job("consul-k8s:0.9.5", "", &[SECRET]),
            "no HTTPS before consul-k8s 0.11",
        ),
        (
            acl_job("consul-k8s:0.49.8", "-use-https", &[SECRET]),
            "from consul-k8s 0.44 on",
        ),
        (
            acl_job("consul-k8s:0.13.0", "", &[SECRET, ("https-port", "443")]),
            "https-port is ignored",
        ),
        (
            acl_job(
                "consul-k8s:0.24.0",
                "-server-address=s -server-port $(cat port)",
                &[SECRET],
            ),
            "write it as -server-port=8501",
        ),
    ] {
        assert!(
            warnings(&pod).contains(expected),
            "{expected}: {}",
            warnings(&pod)
        );
    }
}

#[test]
fn what_can_be_fixed_gets_no_warning() {
    assert_eq!(warnings(&app_pod(&[SECRET])), "");
    assert_eq!(warnings(&acl_job("consul-k8s:0.13.0", "", &[SECRET])), "");
    let port = [SECRET, ("https-port", "443")];
    assert_eq!(
        warnings(&acl_job("consul-k8s:0.14.0", "-server-address=s", &port)),
        ""
    );
    for injector in &INJECTORS[..7] {
        assert_eq!(
            warnings(&injector.inject(app_pod(&[SECRET]))),
            "",
            "{injector:?}"
        );
    }
}

#[test]
fn an_unknown_container_is_refused_unless_the_injector_may_yet_add_it() {
    let refusal = try_admit(&app_pod(&[SECRET, ("containers", "ap")])).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "annotation consul.cert-manager.skyscanner.net/containers: \
         the pod has no container \"ap\"; it has app"
    );
    let early = admit(&app_pod(&[SECRET, ("containers", "envoy-sidecar")]));
    assert!(try_admit(&Injector::V0_49 { tls: true }.inject(early.clone())).is_ok());
    assert!(try_admit(&Injector::V0_6.inject(early)).is_err());
}

fn valid_annotations() -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    let source = prop::sample::select(vec![SECRET, ("issuer", "ca"), ("client-cert", "false")]);
    let options = vec![
        ("client-cert", "false"),
        ("ca-configmap", "roots"),
        ("https-port", "443"),
        ("grpc-port", "8503"),
        ("server-name", "client.dc1.consul"),
        ("containers", "app"),
    ];
    (source, prop::sample::subsequence(options, 0..=6))
        .prop_map(|(source, options)| [vec![source], options].concat())
}

/// What a pod does, which does not depend on the order of its volumes, mounts or constants.
fn behaviour(pod: &Value) -> Vec<String> {
    let mut facts: Vec<_> = pod["spec"]["volumes"]
        .as_array()
        .unwrap()
        .iter()
        .map(Value::to_string)
        .collect();
    for c in containers(pod) {
        facts.push(format!(
            "{} {:?} {:?} {:?}",
            c.name, c.command, c.args, c.lifecycle
        ));
        facts.extend(c.env.iter().map(|var| format!("{} {var:?}", c.name)));
        facts.extend(
            c.volume_mounts
                .iter()
                .map(|mount| format!("{} {mount:?}", c.name)),
        );
    }
    facts.sort();
    facts
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(8501),
        failure_persistence: None,
        cases: 400,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_second_run_changes_nothing_in_either_order(
        injector in prop::sample::select(&INJECTORS[..]),
        annotations in valid_annotations(),
    ) {
        let pod = app_pod(&annotations);
        let we_ran_last = admit(&injector.inject(pod.clone()));
        let we_ran_first = admit(&injector.inject(admit(&pod)));
        prop_assert_eq!(&admit(&we_ran_last), &we_ran_last);
        prop_assert_eq!(&admit(&we_ran_first), &we_ran_first);
        prop_assert_eq!(behaviour(&we_ran_first), behaviour(&we_ran_last));
    }

    #[test]
    fn every_mount_has_its_volume_and_every_file_its_mount(
        injector in prop::sample::select(&INJECTORS[..]),
        annotations in valid_annotations(),
    ) {
        let pod = admit(&injector.inject(app_pod(&annotations)));
        for container in containers(&pod) {
            for mount in &container.volume_mounts {
                prop_assert!(volume(&pod, &mount.name).is_some(), "{mount:?}");
            }
            let settings = format!("{:?}{:?}{:?}", container.env, container.command, container.args);
            for directory in [CA_DIRECTORY, CLIENT_DIRECTORY] {
                let mut mounts = container.volume_mounts.iter();
                let is_mounted = mounts.any(|mount| mount.mount_path.starts_with(directory));
                prop_assert_eq!(settings.contains(directory), is_mounted, "{:?}", container);
            }
        }
    }

    #[test]
    fn annotation_text_never_reaches_a_script(
        injector in prop::sample::select(&INJECTORS[..]),
        key in prop::sample::select(vec!["secret", "ca-configmap", "server-name", "https-port", "grpc-port"]),
        tail in prop::collection::vec(prop::sample::select(vec!["a", ".b", "$(X)", "`", "\"", ";", "\n", "é"]), 0..3),
    ) {
        let text = format!("marker{}", tail.concat());
        let annotations = [SECRET, (key, text.as_str())];
        let job = acl_job("consul-k8s:0.24.0", "-server-address=s", &annotations);
        for pod in [injector.inject(app_pod(&annotations)), job] {
            let Ok((pod, _)) = try_admit(&pod) else { continue };
            for container in containers(&pod) {
                let scripts = format!("{:?}{:?}", container.command, container.lifecycle);
                prop_assert!(!scripts.contains("marker"), "{scripts}");
            }
        }
    }
}

const FROM_KUBELET: [(&str, &str); 3] = [
    ("source", "pod-certificate"),
    ("issuer", "mesh"),
    ("issuer-kind", "KMSClusterIssuer"),
];

#[test]
fn a_pod_certificate_takes_the_secrets_place_and_asks_for_no_certificate_object() {
    let with_secret = admit(&Injector::V0_10.inject(app_pod(&FROM_KUBELET[1..])));
    let pod = admit(&Injector::V0_10.inject(app_pod(&FROM_KUBELET)));
    assert_eq!(json!(containers(&pod)), json!(containers(&with_secret)));
    assert_eq!(pod["metadata"]["labels"][CERTIFICATE_LABEL], Value::Null);
    let projected = |name| volume(&pod, name).unwrap()["projected"].clone();
    let certificate = json!({"podCertificate": {
        "signerName": "kmsclusterissuers.cert-manager.skyscanner.net/mesh",
        "keyType": "ECDSAP256", "maxExpirationSeconds": 7_776_000,
        "keyPath": "tls.key", "certificateChainPath": "tls.crt",
    }});
    let bundle = json!({"clusterTrustBundle": {
        "name": "kmsclusterissuers.cert-manager.skyscanner.net:mesh:roots", "path": "ca.crt",
    }});
    assert_eq!(
        projected(CLIENT_VOLUME),
        json!({"defaultMode": 0o444, "sources": [certificate]})
    );
    assert_eq!(
        projected(CA_VOLUME),
        json!({"defaultMode": 0o444, "sources": [bundle]})
    );
    assert_eq!(admit(&pod), pod);
}

#[test]
fn a_pod_needs_only_what_its_containers_mount() {
    let (own_ca, no_key) = (("ca-configmap", "roots"), ("client-cert", "false"));
    let namespaced = ("issuer-kind", "KMSIssuer");
    let with_tls = Injector::V0_24 { tls: true };
    for (injector, more, certificate_and_bundle) in [
        (Injector::V0_10, &[][..], Some((true, true))),
        (Injector::V0_10, &[own_ca], Some((true, false))),
        (Injector::V0_10, &[no_key], Some((false, true))),
        (Injector::V0_10, &[namespaced], None),
        (Injector::V0_10, &[namespaced, own_ca], Some((true, false))),
        (with_tls, &[namespaced], Some((true, false))),
    ] {
        let pod = injector.inject(app_pod(&[&FROM_KUBELET, more].concat()));
        let outcome = patch_for(serde_json::from_value(pod).unwrap(), "shop");
        let needs = outcome.ok().map(|(_, outcome)| outcome.needs.unwrap());
        let found = needs.map(|needs| (needs.certificate, needs.bundle));
        assert_eq!(found, certificate_and_bundle, "{injector:?} {more:?}");
    }
}
