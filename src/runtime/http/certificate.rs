//! A port's own certificate, which is read again when its files change.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::pki::pem;

const RELOAD_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot read {0}: {1}")]
    Read(&'static str, std::io::Error),
    #[error("tls.crt {0}")]
    Chain(#[from] pem::PemError),
    #[error("tls.key is not usable PEM")]
    Key,
    #[error("tls.crt and tls.key do not make a pair: {0}")]
    Pair(#[from] rustls::Error),
}

#[derive(Debug)]
pub struct ServingCertificate {
    directory: PathBuf,
    current: Mutex<Option<Arc<CertifiedKey>>>,
}

impl ServingCertificate {
    pub fn new(directory: PathBuf) -> Self {
        Self {
            directory,
            current: Mutex::default(),
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.current.lock().is_some()
    }

    /// Never ends. Logs a problem once, and not at every look.
    pub(super) async fn follow_files(&self, port: &str) {
        let directory = self.directory.display().to_string();
        let mut last_problem = None;
        loop {
            let outcome = self.reload().map_err(|error| error.to_string());
            match &outcome {
                Ok(true) => tracing::info!(directory, "loaded the {port}'s certificate"),
                Err(error) if last_problem.as_ref() != Some(error) => {
                    tracing::warn!(directory, error, "cannot load the {port}'s certificate yet");
                }
                _ => {}
            }
            last_problem = outcome.err();
            tokio::time::sleep(RELOAD_INTERVAL).await;
        }
    }

    /// Returns whether the certificate is new. After an error, such as a renewal that is half
    /// written, the last good pair goes on serving.
    fn reload(&self) -> Result<bool, Error> {
        let read =
            |file| std::fs::read(self.directory.join(file)).map_err(|e| Error::Read(file, e));
        let chain = pem::decode_beside_keys(&read("tls.crt")?, &["CERTIFICATE"])?;
        let chain: Vec<_> = chain.into_iter().map(CertificateDer::from).collect();
        let mut current = self.current.lock();
        if current.as_ref().is_some_and(|pair| pair.cert == chain) {
            return Ok(false);
        }

        let key = PrivateKeyDer::from_pem_slice(&read("tls.key")?);
        let key = key.map_err(|_| Error::Key)?;
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        *current = Some(Arc::new(CertifiedKey::from_der(chain, key, &provider)?));
        Ok(true)
    }
}

impl ResolvesServerCert for ServingCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.current.lock().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_pair_replaces_the_certificate() {
        let directory = std::env::temp_dir().join(format!("kms-issuer-{}", fastrand::u64(..)));
        std::fs::create_dir(&directory).unwrap();
        let write = |file: &str, pem: String| std::fs::write(directory.join(file), pem).unwrap();
        let pair = || rcgen::generate_simple_self_signed(["webhook".to_owned()]).unwrap();
        let (first, second) = (pair(), pair());
        let serving = ServingCertificate::new(directory.clone());
        let served = || serving.current.lock().clone().unwrap().cert[0].clone();

        assert!(matches!(serving.reload(), Err(Error::Read("tls.crt", _))));
        assert!(!serving.is_loaded());

        write("tls.crt", first.cert.pem());
        write("tls.key", first.signing_key.serialize_pem());
        assert!(serving.reload().unwrap());
        assert!(serving.is_loaded());
        assert!(!serving.reload().unwrap());

        write("tls.crt", String::new());
        assert!(matches!(serving.reload(), Err(Error::Chain(_))));
        write("tls.crt", second.cert.pem());
        assert!(matches!(serving.reload(), Err(Error::Pair(_))));
        assert_eq!(&served(), first.cert.der());

        write("tls.key", second.signing_key.serialize_pem());
        assert!(serving.reload().unwrap());
        assert_eq!(&served(), second.cert.der());
        std::fs::remove_dir_all(directory).unwrap();
    }
}
