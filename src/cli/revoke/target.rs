//! What the user named: an object, a serial or a file.

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::Options;
use crate::api::id::Kind;
use crate::pki::certificate::{self, Certificate, CertificateError};
use crate::pki::pem;
use crate::pki::serial::Serial;

const LARGEST_FILE: u64 = 1 << 20;
const DER_SEQUENCE: u8 = 0x30;

pub enum Target {
    Named(Named),
    Serial(Serial),
    File(Certificate),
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
            (.., Some(path)) => {
                let bytes = read(path).map_err(|error| format!("cannot be read: {error}"));
                let leaf = bytes.and_then(|bytes| leaf_in(&bytes));
                leaf.map(Self::File)
                    .map_err(|why| format!("the file {} {why}", path.display()))
            }
            (None, None, None) => Err("name a certificate, or give --serial or --file".to_owned()),
        }
    }
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path)?),
    };
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A leaked file often has the key beside the certificate, and PowerShell saves UTF-16.
fn certificates_in(bytes: &[u8]) -> Result<Vec<Certificate>, CertificateError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let is_der = bytes.first() == Some(&DER_SEQUENCE) && std::str::from_utf8(bytes).is_err();
    Certificate::decode_all(match is_der {
        true => vec![bytes.to_vec()],
        false => pem::decode_beside_keys(text.as_bytes(), &certificate::LABELS)?,
    })
}

/// The one certificate that issued none of the others, in a chain of any order.
fn leaf_in(bytes: &[u8]) -> Result<Certificate, String> {
    if bytes.len() as u64 > LARGEST_FILE {
        return Err("is above 1 MiB; give one that holds only the certificate".to_owned());
    }
    let all = certificates_in(bytes).map_err(|error| error.to_string())?;
    let is_signer = |ca: &Certificate| {
        all.iter()
            .any(|one| one != ca && one.issuer == ca.subject && ca.is_ca)
    };
    let mut leaves: Vec<_> = all.iter().filter(|one| !is_signer(one)).collect();
    // A ca.crt that was appended may hold other roots.
    if leaves.iter().any(|one| !one.is_root()) {
        leaves.retain(|one| !one.is_root());
    }
    match leaves[..] {
        [leaf] => Ok(leaf.clone()),
        _ => Err(format!(
            "holds {} certificates that are not one chain; give one that holds only the certificate to revoke",
            all.len()
        )),
    }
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
            ("huge", vec![b' '; 2 << 20], "is above 1 MiB"),
        ] {
            let found = leaf_in(&bytes).map_or_else(|why| why, |leaf| leaf.subject.to_string());
            assert!(found.starts_with(expected), "{row}: {found}");
        }
    }
}
