//! The CA to import: read from a Secret or files, and checked before anything is made.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use zeroize::Zeroizing;

use crate::cli::input;
use crate::cluster::secrets;
use crate::pki::certificate::Certificate;
use crate::pki::chain::{Chain, ChainError};
use crate::pki::key::PrivateKey;
use crate::pki::pem;
use crate::pki::time::Time;

const ENCRYPTED: &str = "is encrypted; to decrypt it with no copy on disk, run: \
                         openssl pkey -in FILE | kms-issuer import --key - …";

/// What the user gave. The CA's certificate comes before any other of the same key.
pub struct Source {
    certificates: Vec<Certificate>,
    key: Zeroizing<Vec<u8>>,
}

/// A key that KMS can take, and a chain for it that the controller will accept.
pub struct ExistingCa {
    pub chain: Chain,
    pub key: PrivateKey,
    pub spec: &'static str,
}

impl Source {
    pub async fn of_secret(
        client: &kube::Client,
        namespace: &str,
        name: &str,
    ) -> Result<Self, String> {
        let secret = format!("the Secret {namespace}/{name}");
        let text = secrets::text(client, namespace, name).await;
        let text = text.map_err(|error| format!("{secret} cannot be read: {error}"))?;
        let text = Zeroizing::new(text.ok_or_else(|| {
            format!(
                "{secret} was not found; use the issuer's spec.ca.secretName, and for a ClusterIssuer \
                 give cert-manager's namespace with -n"
            )
        })?);
        let object: Value = serde_json::from_str(&text).unwrap_or_default();
        let field = |key: &str| {
            let bytes = STANDARD.decode(object["data"][key].as_str()?).ok()?;
            Some(Zeroizing::new(bytes)).filter(|bytes| !bytes.trim_ascii().is_empty())
        };
        let (Some(chain), Some(key)) = (field("tls.crt"), field("tls.key")) else {
            return Err(format!(
                "{secret} lacks tls.crt or tls.key; name a CA issuer's Secret, or use --cert and --key"
            ));
        };
        let in_field = |key: &str, why: String| format!("{key} in {secret} {why}");
        let mut all = certificates(&chain).map_err(|why| in_field("tls.crt", why))?;
        if let Some(roots) = field("ca.crt") {
            all.extend(certificates(&roots).map_err(|why| in_field("ca.crt", why))?);
        }
        Ok(Self {
            certificates: all,
            key: key_in(&key).map_err(|why| in_field("tls.key", why))?,
        })
    }

    pub fn of_files(cert: &Path, key: &Path) -> Result<Self, String> {
        // The value is not quoted, since it may be the key itself, as PEM or in base64.
        for (flag, path) in [("--cert", cert), ("--key", key)] {
            if !input::is_stdin(path)
                && let Err(error) = path.metadata()
            {
                return Err(format!(
                    "the file of {flag} cannot be read: {error}; give a file's name, or - for \
                     standard input, and not what the file holds"
                ));
            }
        }
        // Standard input can be read only once.
        if cert == key {
            return input::read(cert, |both| {
                Ok(Self {
                    certificates: certificates(both)?,
                    key: key_in(both)?,
                })
            });
        }
        Ok(Self {
            certificates: input::read(cert, certificates)?,
            key: input::read(key, key_in)?,
        })
    }

    pub fn add_chain(&mut self, file: &Path) -> Result<(), String> {
        self.certificates.extend(input::read(file, certificates)?);
        Ok(())
    }
}

fn certificates(bytes: &[u8]) -> Result<Vec<Certificate>, String> {
    input::certificates(bytes).map_err(|error| error.to_string())
}

/// The DER of the one private key, with any certificates beside it passed over.
fn key_in(bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>, String> {
    if input::is_der(bytes) {
        return Ok(Zeroizing::new(bytes.to_vec()));
    }
    let text = input::text(bytes);
    if text.contains("ENCRYPTED PRIVATE KEY-") || text.contains("4,ENCRYPTED") {
        return Err(ENCRYPTED.to_owned());
    }
    let keys = pem::decode_private_keys(text.as_bytes()).map_err(|error| error.to_string())?;
    match Zeroizing::new(keys).as_slice() {
        [key] => Ok(Zeroizing::new(key.clone())),
        keys => Err(format!(
            "holds {} private keys; keep only the CA's",
            keys.len()
        )),
    }
}

impl ExistingCa {
    pub fn checked(source: Source, now: Time) -> Result<Self, String> {
        let first = (source.certificates.first()).ok_or("no certificate was given")?;
        let Some(key) = PrivateKey::from_der(&source.key) else {
            // The certificate may show that this kind of key is the cause.
            importable_spec(first)?;
            return Err(
                "the private key is damaged, or is not RSA with two primes, P-256, P-384, P-521 or Ed25519; \
                 see what it is with: openssl pkey -in FILE -check -noout -text_pub"
                    .to_owned(),
            );
        };
        let mut all = source.certificates.iter();
        let own = all.find(|one| key.belongs_to(&one.key)).ok_or(
            "the private key does not match the certificate, so nothing was made; give the key that the CA signs with",
        )?;
        let spec = importable_spec(own)?;
        let mut pool = vec![own.clone()];
        for other in source.certificates.iter().filter(|one| one.key != own.key) {
            if !pool.contains(other) {
                pool.push(other.clone());
            }
        }
        let chain = Chain::assemble(&pool, &own.key, now).map_err(|error| {
            let hint = match error {
                ChainError::MissingLink { .. } => ", with --chain FILE",
                _ => "",
            };
            format!("the CA's chain is not usable: {error}{hint}")
        })?;
        // A root's key that was given by mistake would otherwise make an issuer of the root.
        if chain.iter().all(|link| link.key != first.key) {
            return Err(format!(
                "the private key does not match the first certificate, but {:?}; \
                 give the key of the CA that you mean, and put its certificate first",
                own.subject.to_string()
            ));
        }
        Ok(Self { chain, key, spec })
    }
}

fn importable_spec(ca: &Certificate) -> Result<&'static str, String> {
    const WAY_OUT: &str = "make a new key in KMS, and move to it by a rotation";
    let kind = (ca.key.kind()).map_err(|error| format!("the CA has {error}"))?;
    match kind.spec_name() {
        Some(spec) if !kind.is_post_quantum() => Ok(spec),
        Some(spec) => Err(format!(
            "the CA's key is {spec}, and KMS cannot import ML-DSA keys; {WAY_OUT}"
        )),
        None => Err(format!(
            "the CA's key is {kind}, and KMS takes RSA keys of only 2048, 3072 or 4096 bits; {WAY_OUT}"
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::pki::testing::{TestKey, at, during, profile, seeded};

    fn checked(certificates: &[&Certificate], key: &TestKey) -> Result<Chain, String> {
        let source = Source {
            certificates: certificates.iter().copied().cloned().collect(),
            key: key_in(key.pair.serialize_pem().as_bytes())?,
        };
        ExistingCa::checked(source, at("2030-06-01")).map(|ca| ca.chain)
    }

    #[test]
    fn the_certificate_that_was_given_is_kept_though_another_lasts_longer() {
        let key = TestKey::p256();
        let own = key.root(&profile("ca"), during("2030-01-01", "2031-01-01"));
        let longer = key.root(&profile("ca"), during("2030-01-01", "2040-01-01"));
        assert_eq!(checked(&[own.root(), longer.root()], &key), Ok(own));
    }

    #[test]
    fn an_intermediate_needs_its_own_key_and_its_root() {
        let (root_key, key) = (TestKey::p256(), TestKey::p256());
        let life = during("2030-01-01", "2031-01-01");
        let root = root_key.root(&profile("root"), life);
        let chain = root_key.child(&root, &profile("team"), &key, life);
        let (own, root) = (chain.certificate(), root.root());
        assert_eq!(checked(&[root, own, root], &key).as_ref(), Ok(&chain));
        for (certificates, key, cause) in [
            (&[own][..], &key, "--chain FILE"),
            (&[own, root], &root_key, "but \"CN=root\""),
            (
                &[own, root],
                &TestKey::p256(),
                "does not match the certificate",
            ),
        ] {
            let error = checked(certificates, key).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn no_error_quotes_a_damaged_key(start in 0..240usize, cut in 0..40usize, typed in "[ -~\n]{0,3}") {
            let sound = TestKey::p256().pair.serialize_pem();
            let mut text = sound.clone();
            text.replace_range(start..(start + cut).min(sound.len()), &typed);
            let secret = sound.lines().nth(1).unwrap().get(50..).unwrap();
            let errors = [key_in(text.as_bytes()).err(), certificates(text.as_bytes()).err()];
            prop_assert!(errors.iter().flatten().all(|error| !error.contains(secret)));
        }
    }
}
