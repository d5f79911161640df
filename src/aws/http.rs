//! The connections to AWS: the proxy and the trusted roots that the environment names.

use aws_sdk_sts::config::SharedHttpClient;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext, TrustStore};
use aws_smithy_http_client::{Builder, Connector};
use rustls::pki_types::CertificateDer;

use crate::pki::pem;

const CA_BUNDLE: &str = "AWS_CA_BUNDLE";

pub fn client() -> Result<SharedHttpClient, String> {
    let roots = match std::env::var_os(CA_BUNDLE) {
        None => TrustStore::default(),
        Some(path) => std::fs::read(&path)
            .map_err(|error| format!("cannot be read ({error})"))
            .and_then(|file| roots_in(&file))
            .map_err(|why| {
                let fix = "name a file of PEM certificates, or unset it";
                format!("{CA_BUNDLE} names {path:?}, which {why}; {fix}")
            })?,
    };
    let tls = TlsContext::builder().with_trust_store(roots).build();
    let tls = tls.map_err(|error| format!("cannot set up TLS for AWS: {error}"))?;
    let client = Builder::new().build_with_connector_fn(move |settings, components| {
        let mut connector = Connector::builder().proxy_config(ProxyConfig::from_env());
        connector.set_connector_settings(settings.cloned());
        connector.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector
            .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
            .tls_context(tls.clone())
            .build()
    });
    Ok(client)
}

/// The roots in a CA bundle, which replace the system's as in AWS's own tools. Each is checked,
/// since the SDK would panic on a bad one.
fn roots_in(file: &[u8]) -> Result<TrustStore, String> {
    let roots = pem::decode(file, &["CERTIFICATE"]).map_err(|error| error.to_string())?;
    let mut checked = rustls::RootCertStore::empty();
    let mut text = String::new();
    for (number, root) in (1..).zip(roots) {
        text += &pem::encode("CERTIFICATE", &root);
        if checked.add(CertificateDer::from(root)).is_err() {
            return Err(format!("is damaged at its certificate number {number}"));
        }
    }
    Ok(TrustStore::empty().with_pem_certificate(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_opens_as_people_save_it_or_names_its_fault() {
        let root = rcgen::generate_simple_self_signed([]).unwrap().cert.pem();
        let not_der = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
        for (file, fault) in [
            (format!("# Ours\n\n{root}\nsubject=theirs\n{root}"), None),
            (format!("\u{feff}{}", root.replace('\n', "\r\n")), None),
            (root.replace('\n', " \n    "), None),
            (
                String::new(),
                Some("is not PEM: it has no -----BEGIN CERTIFICATE----- line"),
            ),
            (
                format!("{root}{not_der}"),
                Some("is damaged at its certificate number 2"),
            ),
            (
                root[..100].to_owned(),
                Some("is cut short: the PEM block at line 1 has no -----END line"),
            ),
            (
                format!("{}{root}", root.replace("N CERT", "N TRUSTED CERT")),
                Some(
                    "holds a PEM block of type \"TRUSTED CERTIFICATE\" at line 1, not CERTIFICATE",
                ),
            ),
        ] {
            assert_eq!(roots_in(file.as_bytes()).err().as_deref(), fault, "{file}");
        }
    }
}
