//! The certificate that a KMSRevocation names, by its serial or in full.

use crate::api::given;
use crate::api::revocation::Revocation;
use crate::authority::limits;
use crate::authority::problem::Problem;
use crate::pki::certificate::Certificate;
use crate::pki::serial::Serial;

/// Of the CAs that follow the certificate in a KMSRevocation.
pub const LONGEST_CHAIN: usize = 8;
pub const UNLISTABLE: &str =
    "no CRL can list this certificate, whose serial is not positive or has over 20 bytes";

pub struct NamedCertificate {
    pub serial: Serial,
    /// From `spec.certificate`. Its signature has not been checked.
    pub certificate: Option<Certificate>,
    /// The CAs that came with it.
    pub chain: Vec<Certificate>,
}

impl NamedCertificate {
    pub fn read(revocation: &Revocation) -> Result<Self, Problem> {
        limits::why_unread(revocation).map_or(Ok(()), Err)?;
        let Some(pem) = given(&revocation.spec.certificate) else {
            let parsed = given(&revocation.spec.serial_number).unwrap_or("").parse();
            return Ok(Self {
                serial: parsed.map_err(|error| Problem::in_field("serialNumber", error))?,
                certificate: None,
                chain: Vec::new(),
            });
        };
        let invalid = |why: String| Problem::invalid(format!("certificate {why}"));
        let all = Certificate::parse_all(pem.as_bytes());
        let all = all.map_err(|error| invalid(error.to_string()))?;
        let certificate = lowest(&all).map_err(invalid)?;
        let others = all.into_iter().filter(|one| *one != certificate);
        Ok(Self {
            serial: Serial::of(&certificate).ok_or_else(|| Problem::invalid(UNLISTABLE))?,
            chain: others.take(LONGEST_CHAIN).collect(),
            certificate: Some(certificate),
        })
    }
}

/// The one certificate that issued none of the others, in a chain of any order.
pub fn lowest(all: &[Certificate]) -> Result<Certificate, String> {
    let is_signer =
        |ca: &Certificate| ca.is_ca && all.iter().any(|one| one != ca && one.issuer == ca.subject);
    let mut leaves: Vec<_> = all.iter().filter(|one| !is_signer(one)).collect();
    // A ca.crt that was appended may hold other roots.
    if leaves.iter().any(|one| one.issuer != one.subject) {
        leaves.retain(|one| one.issuer != one.subject);
    }
    match leaves[..] {
        [leaf] => Ok(leaf.clone()),
        _ => Err(format!(
            "holds {} certificates that are not one chain; give only the one that you mean",
            all.len()
        )),
    }
}
