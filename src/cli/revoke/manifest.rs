//! The KMSRevocation that is created or printed.

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::api::id::{Id, Kind};
use crate::api::revocation::RevocationReason;
use crate::api::{GROUP, VERSION};
use crate::pki::serial::Serial;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    Yaml,
    Json,
}

pub struct Manifest {
    pub namespace: String,
    pub issuer: Id,
    pub serial: Serial,
    pub reason: RevocationReason,
}

impl Manifest {
    /// The same each time, so that the command can be run again. It has the reason, since the
    /// object cannot be edited and a graver reason may follow.
    pub fn id(&self) -> Id {
        let reason = self.reason.name().to_ascii_lowercase();
        let name = format!("{}-{reason}", self.serial);
        Id::new(Kind::Revocation, Some(&self.namespace), &name)
    }

    pub fn object(&self) -> Value {
        json!({
            "apiVersion": format!("{GROUP}/{VERSION}"),
            "kind": Kind::Revocation.name(),
            "metadata": {"name": self.id().name, "namespace": self.namespace},
            "spec": {
                "issuerRef": {"kind": self.issuer.kind.name(), "name": self.issuer.name},
                "serialNumber": self.serial.to_string(),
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

    pub fn text(&self, format: Format) -> String {
        if matches!(format, Format::Json) {
            return format!("{:#}", self.object());
        }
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
            format!("  serialNumber: \"{}\"", self.serial),
            format!("  reason: {}", self.reason.name()),
        ];
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_yaml_is_the_object_even_where_text_looks_like_a_number() {
        let manifest = Manifest {
            namespace: "no".to_owned(),
            issuer: Id::new(Kind::ClusterIssuer, None, "1.5"),
            serial: "12e3".parse().unwrap(),
            reason: RevocationReason::CaCompromise,
        };
        let read: Value = serde_saphyr::from_str(&manifest.text(Format::Yaml)).unwrap();
        assert_eq!(read, manifest.object());
        assert_eq!(read["metadata"]["name"], "12e3-cacompromise");
    }
}
