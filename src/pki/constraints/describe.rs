//! Name constraints as people read them.

use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;

use super::{NameConstraints, ip_range, sides, unknown_to_go};

impl NameConstraints {
    /// The permitted entries and the excluded ones, such as `DNS:example.com`.
    pub fn describe(&self) -> [Vec<String>; 2] {
        let sides = sides(&self.extension).unwrap_or_default();
        sides.map(|side| side.iter().map(describe).collect())
    }
}

fn describe(subtree: &GeneralSubtree) -> String {
    match &subtree.base {
        GeneralName::DnsName(domain) => format!("DNS:{domain}"),
        GeneralName::UniformResourceIdentifier(host) => format!("URI:{host}"),
        GeneralName::Rfc822Name(email) => format!("email:{email}"),
        GeneralName::IpAddress(octets) => match ip_range(octets.as_bytes()) {
            Some(range) => format!("IP:{range}"),
            None => format!("IP:{}", hex::encode(octets.as_bytes())),
        },
        other => unknown_to_go(other).unwrap_or_default().to_owned(),
    }
}
