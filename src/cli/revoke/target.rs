//! What the user named: an object, a serial, a file or a key.

use std::str::FromStr;

use super::Options;
use crate::api::id::Kind;
use crate::cli::input;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::pki::serial::Serial;

pub enum Target {
    Named(Named),
    Serial(Serial),
    File(Certificate),
    Key(Fingerprint),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    Certificate(String),
    Request(String),
    /// For its own certificate.
    Issuer(Kind, String),
}

/// With kubectl's spellings of the kind.
impl FromStr for Named {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it as certificate/NAME, certificaterequest/NAME, kmsissuer/NAME or \
                            kmsclusterissuer/NAME, and give the namespace with -n";
        let (kind, name) = text.trim().split_once('/').ok_or(FORM)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(FORM);
        }
        let kind = kind
            .split('.')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let name = name.to_owned();
        match kind.strip_suffix('s').unwrap_or(&kind) {
            "certificate" | "cert" => Ok(Self::Certificate(name)),
            "certificaterequest" | "request" | "cr" => Ok(Self::Request(name)),
            "kmsissuer" => Ok(Self::Issuer(Kind::Issuer, name)),
            "kmsclusterissuer" => Ok(Self::Issuer(Kind::ClusterIssuer, name)),
            _ => Err(FORM),
        }
    }
}

impl Target {
    pub fn of(options: &Options) -> Result<Self, String> {
        match (&options.name, options.serial, &options.file) {
            (Some(named), ..) => Ok(Self::Named(named.clone())),
            (_, Some(serial), _) => Ok(Self::Serial(serial)),
            (.., Some(path)) => input::read(path, leaf_in).map(Self::File),
            (None, None, None) => (options.key_sha256.map(Self::Key)).ok_or_else(|| {
                "name a certificate, or give --serial, --file or --key-sha256".to_owned()
            }),
        }
    }
}

fn leaf_in(bytes: &[u8]) -> Result<Certificate, String> {
    input::lowest(&input::certificates(bytes).map_err(|error| error.to_string())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_named_as_for_kubectl() {
        let web = || "web".to_owned();
        for (text, expected) in [
            ("certificate/web", Some(Named::Certificate(web()))),
            (
                "Certificates.cert-manager.io/web",
                Some(Named::Certificate(web())),
            ),
            (" cert/web\r\n", Some(Named::Certificate(web()))),
            ("cr/web", Some(Named::Request(web()))),
            (
                "KMSClusterIssuer/web",
                Some(Named::Issuer(Kind::ClusterIssuer, web())),
            ),
            ("web", None),
            ("certificate/", None),
            ("secret/web", None),
            ("certificate/shop/web", None),
            ("certificate/web?x", None),
        ] {
            assert_eq!(text.parse().ok(), expected, "{text:?}");
        }
    }

    #[test]
    fn the_leaf_is_found_however_its_file_was_saved() {
        let make = |name: &str, signer: Option<&rcgen::Issuer<'_, rcgen::KeyPair>>| {
            let (mut params, key) = (
                rcgen::CertificateParams::default(),
                rcgen::KeyPair::generate().unwrap(),
            );
            params
                .distinguished_name
                .push(rcgen::DnType::CommonName, name);
            let made = match signer {
                Some(signer) => params.signed_by(&key, signer),
                None => {
                    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
                    params.self_signed(&key)
                }
            };
            (
                made.unwrap(),
                key.serialize_pem(),
                rcgen::Issuer::new(params, key),
            )
        };
        let (root, _, signer) = make("root", None);
        let ((leaf, key, _), other) = (make("leaf", Some(&signer)), make("other", Some(&signer)).0);
        let (der, leaf, root) = (leaf.der().to_vec(), leaf.pem(), root.pem());
        let utf_16 = format!("\u{feff}{leaf}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (row, bytes, expected) in [
            ("DER", der, "CN=leaf"),
            ("UTF-16", utf_16, "CN=leaf"),
            (
                "CRLF",
                format!("\u{feff}{}", leaf.replace('\n', "\r\n")).into(),
                "CN=leaf",
            ),
            (
                "with its key",
                format!("{key}{leaf}{root}").into(),
                "CN=leaf",
            ),
            (
                "upside down",
                format!("0 notes\n{root}{leaf}{}", make("next", None).0.pem()).into(),
                "CN=leaf",
            ),
            (
                "its first dash lost",
                format!("{}{root}", &leaf[1..]).into(),
                "is damaged: the PEM block at line 1",
            ),
            ("a root", root.into(), "CN=root"),
            (
                "two",
                format!("{leaf}{}", other.pem()).into(),
                "holds 2 certificates",
            ),
            ("the key alone", key.into(), "is not PEM"),
            ("empty", Vec::new(), "is not PEM"),
            ("cut", leaf[..200].into(), "is cut short"),
        ] {
            let found = leaf_in(&bytes).map_or_else(|why| why, |leaf| leaf.subject.to_string());
            assert!(found.starts_with(expected), "{row}: {found}");
        }
    }
}
