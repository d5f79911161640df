//! What a chain has that some clients refuse, though Go and OpenSSL verify it.

use der::oid::ObjectIdentifier;
use x509_cert::ext::pkix::KeyUsage;

use super::{Breached, Chain, label};
use crate::pki::asn1;
use crate::pki::certificate::Certificate;
use crate::pki::constraints::IpLimit;
use crate::pki::name::AltName;
use crate::pki::usage::{ANY_PURPOSE, TLS_PURPOSES, purpose_name};

/// The most PEM that the intermediates may take. cert-manager reads 95,000 bytes of a chain, and a
/// leaf with an ML-DSA signature takes 8,000.
const MOST_INTERMEDIATE_BYTES: usize = 87_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Caveat {
    #[error(
        "the CA {ca:?} has anyExtendedKeyUsage without {usage:?}, so OpenSSL refuses that use of \
         certificates under it; have it issued with serverAuth and clientAuth, or with no \
         extended key usage"
    )]
    AnyPurpose { ca: String, usage: &'static str },
    #[error(
        "the CA {ca:?} has name constraints on IP addresses, so Envoy refuses any certificate \
         under it that has an IP address; for Envoy, use DNS names or URIs alone"
    )]
    IpConstraints { ca: String },
    #[error(
        "the CA {ca:?} has no key usage, so strict clients such as Python 3.13 refuse certificates \
         under it; have it issued with keyCertSign and cRLSign"
    )]
    NoKeyUsage { ca: String },
    #[error(
        "the chain's intermediates take {0} bytes of PEM, and cert-manager makes no keystore of a chain above 95,000 \
         bytes with its leaf; use fewer levels, or smaller keys"
    )]
    TooLong(usize),
    /// Only for a child that is too far below such a CA, since a pasted chain is refused.
    #[error("every request fails, since {0}")]
    NoPolicy(Breached),
}

impl Chain {
    /// The caveats for the issuer's condition.
    pub fn caveats(&self) -> Vec<Caveat> {
        let permits_no_address = self.iter().any(|ca| ip_limit(ca) == IpLimit::NoAddress);
        let lacks_key_usage =
            |ca: &&Certificate| asn1::find::<KeyUsage>(&ca.extensions()).is_none();
        let no_key_usage = self.iter().find(lacks_key_usage);
        let bytes = self.intermediates().map(|ca| ca.to_pem().len()).sum();
        let all = [
            self.policies().err().map(Caveat::NoPolicy),
            self.any_purpose(&[]),
            self.ip_constraints().filter(|_| !permits_no_address),
            no_key_usage.map(|ca| Caveat::NoKeyUsage { ca: label(ca) }),
            (bytes > MOST_INTERMEDIATE_BYTES).then_some(Caveat::TooLong(bytes)),
        ];
        all.into_iter().flatten().collect()
    }

    /// The caveats that depend on what a request asks for.
    pub fn caveats_for(
        &self,
        alt_names: &[AltName],
        purposes: &[ObjectIdentifier],
    ) -> impl Iterator<Item = Caveat> + use<> {
        let has_address = alt_names.iter().any(|name| matches!(name, AltName::Ip(_)));
        let of_address = has_address.then(|| self.ip_constraints()).flatten();
        self.any_purpose(purposes).into_iter().chain(of_address)
    }

    /// A certificate with no `purposes` may be meant for either side of TLS.
    fn any_purpose(&self, purposes: &[ObjectIdentifier]) -> Option<Caveat> {
        let is_wanted = |purpose| purposes.is_empty() || purposes.contains(purpose);
        self.iter().find_map(|ca| {
            let listed = (ca.purposes.as_ref()).filter(|listed| listed.contains(&ANY_PURPOSE))?;
            let lacking =
                (TLS_PURPOSES.iter()).find(|one| is_wanted(*one) && !listed.contains(one));
            Some(Caveat::AnyPurpose {
                usage: purpose_name(*lacking?),
                ca: label(ca),
            })
        })
    }

    fn ip_constraints(&self) -> Option<Caveat> {
        let ca = self.iter().find(|ca| ip_limit(ca) != IpLimit::Free)?;
        Some(Caveat::IpConstraints { ca: label(ca) })
    }
}

fn ip_limit(ca: &Certificate) -> IpLimit {
    (ca.name_constraints.as_ref()).map_or(IpLimit::Free, |constraints| constraints.ip_limit())
}
