//! Files that users name, as they save them: PEM or DER, in UTF-8 or UTF-16.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

pub use crate::authority::revocation::named::lowest;
use crate::pki::certificate::{self, Certificate, CertificateError};
use crate::pki::pem::{self, PemError};

const LARGEST_FILE: u64 = 1 << 20;
const DER_SEQUENCE: u8 = 0x30;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdin")
}

/// An error of `parse` is the rest of a sentence about the file.
pub fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T, String> {
    let parsed = match read_bytes(path) {
        Err(error) => Err(format!("cannot be read: {error}")),
        Ok(bytes) if bytes.len() as u64 > LARGEST_FILE => {
            Err("is above 1 MiB; give one that holds only what is needed".to_owned())
        }
        Ok(bytes) => parse(&bytes),
    };
    parsed.map_err(|why| format!("the file {} {why}", path.display()))
}

fn read_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match is_stdin(path) {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(path)?),
    };
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Goes by a byte order mark, since PowerShell saves UTF-16.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn is_der(bytes: &[u8]) -> bool {
    bytes.first() == Some(&DER_SEQUENCE) && std::str::from_utf8(bytes).is_err()
}

/// The DER of each thing in it. A private key beside them is passed over.
pub fn blocks(bytes: &[u8], labels: &[&'static str]) -> Result<Vec<Vec<u8>>, PemError> {
    match is_der(bytes) {
        true => Ok(vec![bytes.to_vec()]),
        false => pem::decode_beside_keys(text(bytes).as_bytes(), labels),
    }
}

pub fn certificates(bytes: &[u8]) -> Result<Vec<Certificate>, CertificateError> {
    Certificate::decode_all(blocks(bytes, &certificate::LABELS)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_file_is_refused_unparsed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![b' '; 2 << 20]).unwrap();
        let error = read(file.path(), |_| Ok(())).unwrap_err();
        assert!(error.contains("is above 1 MiB"), "{error}");
    }
}
