//! The KMSKey and the issuer that go on with an imported CA's own certificate.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::source::ExistingCa;
use crate::api::id::Kind;
use crate::api::{GROUP, VERSION};
use crate::pki::certificate::Certificate;
use crate::pki::name::Field;

pub const LONGEST_NAME: usize = 253;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    Yaml,
    Json,
}

pub struct Manifests<'a> {
    pub ca: &'a ExistingCa,
    pub alias: &'a str,
    pub region: Option<&'a str>,
    /// The issuer's. With none, it is named as the KMSKey is.
    pub name: Option<&'a str>,
    /// None for a KMSClusterIssuer.
    pub namespace: Option<&'a str>,
}

impl Manifests<'_> {
    pub fn text(&self, format: Format) -> Result<String, String> {
        let objects = [self.key(), self.issuer()];
        if matches!(format, Format::Json) {
            let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
            return Ok(format!("{list:#}\n"));
        }
        let document = |object| match serde_saphyr::to_string(object) {
            Ok(yaml) => Ok(format!("---\n{yaml}")),
            Err(error) => Err(format!("cannot print the objects ({error}); use -o json")),
        };
        objects.iter().map(document).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut all = Vec::new();
        if self.namespace.is_none() {
            all.push(
                "the issuer has policy.allowAnyName: true, so that no Certificate stops. Any namespace can get any name from it; \
                 list the names that each needs in its policy, and then remove that field"
                    .to_owned(),
            );
            all.push("a Certificate with isCA: true also needs policy.allowCA: true".to_owned());
        }
        all.extend(self.ca.chain.caveats().iter().map(ToString::to_string));
        all.push(format!(
            "kms-issuer does not renew this CA, which ends at {}",
            self.ca.chain.not_after()
        ));
        all.push(
            "KMS never gives the key back, and keeps an imported one less durably than its own. \
             Keep one copy offline, and delete the others once every Certificate has moved"
                .to_owned(),
        );
        all
    }

    /// From the alias, since KMSKeys have no namespace and many Secrets are called `ca`.
    fn key_name(&self) -> String {
        let alias = self.alias.strip_prefix("alias/").unwrap_or(self.alias);
        // The prefix that the manual's IAM policy covers says nothing in a name.
        let alias = alias.strip_prefix("kms-issuer/").unwrap_or(alias);
        let words: Vec<_> = (alias.split(['/', '_', '-']))
            .filter(|word| !word.is_empty())
            .collect();
        if words.is_empty() {
            return "imported".to_owned();
        }
        words.join("-").to_ascii_lowercase()
    }

    fn key(&self) -> Value {
        let spec = json!({
            "aliasName": self.alias,
            "region": self.region,
            "customerMasterKeySpec": self.ca.spec,
            "allowedNamespaces": self.namespace.as_slice(),
        });
        object(Kind::Key, &self.key_name(), None, spec)
    }

    fn issuer(&self) -> Value {
        let name = self.name.map_or_else(|| self.key_name(), str::to_owned);
        let certificate = self.ca.chain.certificate();
        let subject = subject(certificate);
        let mut common_name = usable(certificate, Field::CommonName).pop();
        if common_name.is_none() && subject.is_none() {
            common_name = Some("Imported CA".to_owned());
        }
        let chain: String = self.ca.chain.iter().map(Certificate::to_pem).collect();
        let mut spec = json!({
            "keyId": self.alias,
            "region": self.region,
            "commonName": common_name,
            "subject": subject,
            "maxPathLen": certificate.path_len,
            "externalCA": {"chain": chain},
        });
        if self.namespace.is_some() {
            return object(Kind::Issuer, &name, self.namespace, spec);
        }
        spec["policy"] = json!({"allowAnyName": true});
        object(Kind::ClusterIssuer, &name, None, spec)
    }
}

fn object(kind: Kind, name: &str, namespace: Option<&str>, spec: Value) -> Value {
    json!({
        "apiVersion": format!("{GROUP}/{VERSION}"),
        "kind": kind.name(),
        "metadata": without_nulls(json!({"name": name, "namespace": namespace})),
        "spec": without_nulls(spec),
    })
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The values that a spec can have. They are only for the CSR by which the CA is renewed.
fn usable(certificate: &Certificate, field: Field) -> Vec<String> {
    let is_usable = |value: &String| !value.is_empty() && field.objection(value).is_none();
    certificate.subject.field(field).filter(is_usable).collect()
}

fn subject(certificate: &Certificate) -> Option<Value> {
    let list = |field| Some(usable(certificate, field)).filter(|values| !values.is_empty());
    let subject = without_nulls(json!({
        "countries": list(Field::Country),
        "provinces": list(Field::Province),
        "localities": list(Field::Locality),
        "streetAddresses": list(Field::StreetAddress),
        "postalCodes": list(Field::PostalCode),
        "organizations": list(Field::Organization),
        "organizationalUnits": list(Field::OrganizationalUnit),
        "serialNumber": usable(certificate, Field::SerialNumber).pop(),
    }));
    Some(subject).filter(|subject| *subject != json!({}))
}
