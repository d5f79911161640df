//! Reads a pod's annotations into checked settings.

use std::collections::BTreeMap;

use crate::api::id::{Id, Kind};

pub const PREFIX: &str = "consul.cert-manager.skyscanner.net/";

const KNOWN: [&str; 10] = [
    "issuer",
    "issuer-kind",
    "source",
    "secret",
    "client-cert",
    "ca-configmap",
    "https-port",
    "grpc-port",
    "server-name",
    "containers",
];
pub const DEFAULT_HTTPS_PORT: u16 = 8501;
pub const DEFAULT_GRPC_PORT: u16 = 8502;

/// Why a pod is refused: the annotation at fault, and what is wrong with it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("annotation {PREFIX}{annotation}: {problem}")]
pub struct Refusal {
    annotation: String,
    problem: String,
}

impl Refusal {
    pub fn new(annotation: &str, problem: impl Into<String>) -> Self {
        Self {
            annotation: annotation.to_owned(),
            problem: problem.into(),
        }
    }
}

/// The issuer that a pod's annotations name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IssuerRef {
    pub kind: Kind,
    pub name: String,
}

impl IssuerRef {
    /// Reads `issuer` and `issuer-kind` alone.
    pub fn from_annotations(all: &BTreeMap<String, String>) -> Result<Option<Self>, Refusal> {
        Annotations(all).issuer()
    }

    /// For a pod in `namespace`.
    pub fn id(&self, namespace: &str) -> Id {
        Id::new(self.kind, Some(namespace), &self.name)
    }
}

/// Where the pod's certificate comes from.
#[derive(Debug, PartialEq, Eq)]
pub enum Source {
    Issuer(IssuerRef),
    PodCertificate(IssuerRef),
    Secret(String),
}

/// What a pod's annotations ask for.
#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// Always set when `client_cert` is.
    pub source: Option<Source>,
    pub client_cert: bool,
    pub ca_configmap: Option<String>,
    pub https_port: Option<u16>,
    pub grpc_port: Option<u16>,
    pub server_name: Option<String>,
    pub containers: Vec<String>,
}

impl Settings {
    /// `None` means that the pod did not opt in.
    pub fn parse(all: &BTreeMap<String, String>) -> Result<Option<Self>, Refusal> {
        let ours: Vec<_> = all.keys().filter_map(|k| k.strip_prefix(PREFIX)).collect();
        if ours.is_empty() {
            return Ok(None);
        }
        if let Some(unknown) = ours.iter().find(|key| !KNOWN.contains(key)) {
            let known = KNOWN.join(", ");
            let problem = format!("no such annotation; the known ones are {known}");
            return Err(Refusal::new(unknown, problem));
        }

        let annotations = Annotations(all);
        let settings = Self {
            source: annotations.source()?,
            client_cert: annotations.client_cert()?,
            ca_configmap: annotations.object_name("ca-configmap")?,
            https_port: annotations.port("https-port")?,
            grpc_port: annotations.port("grpc-port")?,
            server_name: annotations.server_name()?,
            containers: annotations.containers()?,
        };
        settings.check_consistency()?;
        Ok(Some(settings))
    }

    fn check_consistency(&self) -> Result<(), Refusal> {
        let port = self.https_port_or_default();
        if port == self.grpc_port.unwrap_or(DEFAULT_GRPC_PORT) {
            return Err(Refusal::new(
                "https-port",
                format!("{PREFIX}grpc-port is {port} too; an agent serves them on two ports"),
            ));
        }
        if self.client_cert && self.source.is_none() {
            return Err(Refusal::new(
                "issuer",
                format!(
                    "missing, so the pod has no client certificate; set it or {PREFIX}secret, \
                     or set {PREFIX}client-cert to \"false\""
                ),
            ));
        }
        Ok(())
    }

    pub fn https_port_or_default(&self) -> u16 {
        self.https_port.unwrap_or(DEFAULT_HTTPS_PORT)
    }
}

struct Annotations<'a>(&'a BTreeMap<String, String>);

impl Annotations<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(&format!("{PREFIX}{key}")).map(|v| v.trim())
    }

    /// Parses the annotation if it is there, and refuses a value that is not `expected`.
    fn read<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Refusal> {
        let Some(value) = self.get(key) else {
            return Ok(None);
        };
        parse(value).map(Some).ok_or_else(|| {
            let shown: String = value.chars().take(80).collect();
            Refusal::new(key, format!("{shown:?} is not {expected}"))
        })
    }

    fn issuer(&self) -> Result<Option<IssuerRef>, Refusal> {
        let expected = "KMSIssuer or KMSClusterIssuer";
        let kind = self.read("issuer-kind", expected, Kind::of_issuer)?;
        match (self.object_name("issuer")?, kind) {
            (Some(name), kind) => Ok(Some(IssuerRef {
                kind: kind.unwrap_or(Kind::Issuer),
                name,
            })),
            (None, Some(_)) => Err(Refusal::new(
                "issuer-kind",
                format!("it has no effect without {PREFIX}issuer; set that, or remove this"),
            )),
            (None, None) => Ok(None),
        }
    }

    fn source(&self) -> Result<Option<Source>, Refusal> {
        let is_from_kubelet = self.read("source", "\"pod-certificate\"", |value| {
            (value == "pod-certificate").then_some(())
        })?;
        match (self.issuer()?, self.object_name("secret")?) {
            (Some(issuer), None) if is_from_kubelet.is_some() => {
                Ok(Some(Source::PodCertificate(issuer)))
            }
            (_, _) if is_from_kubelet.is_some() => Err(Refusal::new(
                "source",
                format!("it needs {PREFIX}issuer to sign the certificate, and no {PREFIX}secret"),
            )),
            (Some(_), Some(_)) => Err(Refusal::new(
                "secret",
                format!("{PREFIX}issuer supplies a Secret too; keep one of the two"),
            )),
            (Some(issuer), None) => Ok(Some(Source::Issuer(issuer))),
            (None, secret) => Ok(secret.map(Source::Secret)),
        }
    }

    fn client_cert(&self) -> Result<bool, Refusal> {
        let wanted = self.read("client-cert", "\"true\" or \"false\"", |v| v.parse().ok())?;
        Ok(wanted.unwrap_or(true))
    }

    fn object_name(&self, key: &str) -> Result<Option<String>, Refusal> {
        let expected = "an object's name (lower-case letters, digits, '-' and '.'; no namespace)";
        self.read(key, expected, |v| is_dns_name(v).then(|| v.to_owned()))
    }

    fn port(&self, key: &str) -> Result<Option<u16>, Refusal> {
        self.read(key, "a port from 1 to 65535", |value| {
            value.parse().ok().filter(|port| *port != 0)
        })
    }

    fn server_name(&self) -> Result<Option<String>, Refusal> {
        let expected = "a host name, such as client.dc1.consul";
        self.read("server-name", expected, |value| {
            // A Consul datacenter's name may hold capitals and underscores.
            is_dns_name(&value.to_ascii_lowercase().replace('_', "-")).then(|| value.to_owned())
        })
    }

    fn containers(&self) -> Result<Vec<String>, Refusal> {
        let names = self.read("containers", "a list of container names", |value| {
            let names = value.split(',').map(str::trim);
            names
                .map(|n| is_dns_name(n).then(|| n.to_owned()))
                .collect()
        })?;
        Ok(names.unwrap_or_default())
    }
}

/// Kubernetes' rule for the names of most objects.
pub fn is_dns_name(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    let is_label = |label: &str| {
        !label.is_empty()
            && !label.starts_with('-')
            && !label.ends_with('-')
            && label.bytes().all(is_allowed)
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(pairs: &[(&str, &str)]) -> Result<Option<Settings>, Refusal> {
        let pairs = pairs.iter();
        let pairs = pairs.map(|(key, value)| (format!("{PREFIX}{key}"), value.to_string()));
        Settings::parse(&pairs.collect())
    }

    #[test]
    fn other_annotations_do_not_opt_in() {
        let all = [("consul.hashicorp.com/connect-inject".into(), "true".into())];
        assert_eq!(Settings::parse(&all.into()), Ok(None));
    }

    #[test]
    fn every_annotation_is_read() {
        let parsed = parse(&[
            ("issuer", "mesh.ca"),
            ("issuer-kind", "KMSClusterIssuer"),
            ("client-cert", "false"),
            ("ca-configmap", "roots"),
            ("https-port", "443"),
            ("grpc-port", " 8503\n"),
            ("server-name", "client.EU_1.consul"),
            ("containers", "job, app"),
        ]);
        let expected = Settings {
            source: Some(Source::Issuer(IssuerRef {
                kind: Kind::ClusterIssuer,
                name: "mesh.ca".into(),
            })),
            client_cert: false,
            ca_configmap: Some("roots".into()),
            https_port: Some(443),
            grpc_port: Some(8503),
            server_name: Some("client.EU_1.consul".into()),
            containers: vec!["job".into(), "app".into()],
        };
        assert_eq!(parsed, Ok(Some(expected)));
    }

    #[test]
    fn a_bad_value_is_refused_by_the_name_of_its_annotation() {
        for (key, value, problem) in [
            ("https-port", "0", "\"0\" is not a port"),
            ("https-port", "65536", "not a port"),
            ("https-port", "8501; id", "not a port"),
            ("https-port", "8502", "grpc-port is 8502 too"),
            ("grpc-port", "-1", "not a port"),
            ("grpc-port", "", "not a port"),
            ("issuer", "", "not an object's name"),
            ("issuer", "other/ca", "no namespace"),
            ("issuer-kind", "Issuer", "KMSIssuer or KMSClusterIssuer"),
            ("secret", "own", "keep one of the two"),
            ("source", "kubelet", "is not \"pod-certificate\""),
            ("client-cert", "no", "\"true\" or \"false\""),
            ("ca-configmap", "Roots", "not an object's name"),
            ("server-name", "$(POD_IP)", "not a host name"),
            ("server-name", "a\"; id; \"", "not a host name"),
            ("containers", "app,,job", "not a list"),
            ("isuer", "ca", "no such annotation"),
        ] {
            let refusal = parse(&[("issuer", "ca"), (key, value)]).unwrap_err();
            assert_eq!(refusal.annotation, key, "{key}={value}");
            assert!(refusal.problem.contains(problem), "{key}: {refusal}");
        }
    }

    #[test]
    fn an_annotation_that_needs_another_is_refused() {
        for (pairs, at_fault) in [
            (&[("https-port", "443")][..], "issuer"),
            (&[("client-cert", "true")], "issuer"),
            (&[("source", "pod-certificate")], "source"),
            (&[("source", "pod-certificate"), ("secret", "s")], "source"),
            (
                &[("secret", "s"), ("issuer-kind", "KMSIssuer")],
                "issuer-kind",
            ),
        ] {
            assert_eq!(parse(pairs).unwrap_err().annotation, at_fault, "{pairs:?}");
        }
    }
}
