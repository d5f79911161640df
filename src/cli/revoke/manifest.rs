//! The KMSRevocation that is created or printed.

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::api::id::{Id, Kind};
use crate::api::revocation::{LONGEST_CERTIFICATE, RevocationReason};
use crate::api::{GROUP, VERSION};
use crate::authority::revocation::named::lowest;
use crate::pki::certificate::{self, Certificate};
use crate::pki::serial::Serial;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    Yaml,
    Json,
}

impl Format {
    pub fn text(self, manifests: &[&Manifest]) -> String {
        let all = manifests.iter();
        match (self, manifests) {
            (Self::Yaml, _) => Vec::from_iter(all.map(|one| one.yaml())).join("\n"),
            (Self::Json, [only]) => format!("{:#}", only.object()),
            (Self::Json, _) => {
                let items = Vec::from_iter(all.map(|one| one.object()));
                format!(
                    "{:#}",
                    json!({"apiVersion": "v1", "kind": "List", "items": items})
                )
            }
        }
    }
}

#[derive(Clone)]
pub struct Manifest {
    pub namespace: String,
    pub issuer: Id,
    pub serial: Serial,
    /// Goes in place of the serial, since it tells every cluster the key and the expiry.
    pub certificate: Option<Certificate>,
    /// The intermediates above it, by which a cluster with another CA can check it.
    pub chain: Vec<Certificate>,
    pub reason: RevocationReason,
    /// The usual name belongs to one that has only the serial, and that cannot be edited.
    pub has_second_name: bool,
}

impl Manifest {
    /// The same each time, so that the command can be run again. It has the reason, since the
    /// object cannot be edited and a graver reason may follow.
    pub fn id(&self) -> Id {
        let reason = self.reason.name().to_ascii_lowercase();
        let suffix = if self.has_second_name { "-pem" } else { "" };
        let name = format!("{}-{reason}{suffix}", self.serial);
        Id::new(Kind::Revocation, Some(&self.namespace), &name)
    }

    /// The field that names the certificate, and its value.
    fn subject(&self) -> (&str, String) {
        match &self.certificate {
            Some(leaf) => {
                let all = [std::slice::from_ref(leaf), self.chain.as_slice()].concat();
                let whole = certificate::to_pem(&all);
                // A CA that has taken the name of one above it would not be told from that one.
                let is_usable = whole.len() <= LONGEST_CERTIFICATE
                    && lowest(&all).is_ok_and(|one| one == *leaf);
                ("certificate", if is_usable { whole } else { leaf.to_pem() })
            }
            None => ("serialNumber", self.serial.to_string()),
        }
    }

    pub fn object(&self) -> Value {
        let (field, value) = self.subject();
        json!({
            "apiVersion": format!("{GROUP}/{VERSION}"),
            "kind": Kind::Revocation.name(),
            "metadata": {"name": self.id().name, "namespace": self.namespace},
            "spec": {
                "issuerRef": {"kind": self.issuer.kind.name(), "name": self.issuer.name},
                field: value,
                "reason": self.reason,
            },
        })
    }

    /// The command that makes it, whatever has become of the certificate.
    pub fn command(&self) -> String {
        let (kind, name) = (self.issuer.kind.name(), &self.issuer.name);
        format!(
            "kms-issuer revoke -n {} --serial {} --issuer {}/{name} --reason {}",
            self.namespace,
            self.serial,
            kind.to_ascii_lowercase(),
            self.reason.name()
        )
    }

    fn yaml(&self) -> String {
        let subject = match self.subject() {
            (field, pem) if self.certificate.is_some() => {
                format!(
                    "  {field}: |\n    {}",
                    pem.trim_end().replace('\n', "\n    ")
                )
            }
            (field, serial) => format!("  {field}: \"{serial}\""),
        };
        // Quoted, since a serial such as 12e3 or a namespace such as `no` would not be read as text.
        // The dashes let several be appended to one file.
        let lines = [
            "---".to_owned(),
            format!("apiVersion: {GROUP}/{VERSION}"),
            format!("kind: {}", Kind::Revocation.name()),
            "metadata:".to_owned(),
            format!("  name: {}", self.id().name),
            format!("  namespace: {}", json!(self.namespace)),
            "spec:".to_owned(),
            "  issuerRef:".to_owned(),
            format!("    kind: {}", self.issuer.kind.name()),
            format!("    name: {}", json!(self.issuer.name)),
            subject,
            format!("  reason: {}", self.reason.name()),
        ];
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::testing::{TestKey, during, profile};

    #[test]
    fn the_yaml_is_the_object_even_where_text_looks_like_a_number() {
        let chain = TestKey::p256().root(&profile("ca"), during("2030-01-01", "2031-01-01"));
        for certificate in [None, Some(chain.certificate().clone())] {
            let manifest = Manifest {
                namespace: "no".to_owned(),
                issuer: Id::new(Kind::ClusterIssuer, None, "1.5"),
                serial: "12e3".parse().unwrap(),
                certificate,
                chain: Vec::new(),
                reason: RevocationReason::CaCompromise,
                has_second_name: false,
            };
            let read: Value = serde_saphyr::from_str(&manifest.yaml()).unwrap();
            assert_eq!(read, manifest.object());
            assert_eq!(read["metadata"]["name"], "12e3-cacompromise");
        }
    }
}
