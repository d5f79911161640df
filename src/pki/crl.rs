//! Certificate revocation lists: which CA has which, and their bytes.

use bytes::Bytes;
use der::asn1::{Any, Uint};
use der::oid::db::rfc5280::{ID_CE_DELTA_CRL_INDICATOR, ID_CE_ISSUING_DISTRIBUTION_POINT};
use der::{Decode, Encode, Sequence};
pub use x509_cert::ext::pkix::CrlReason;
use x509_cert::ext::pkix::crl::IssuingDistributionPoint;
use x509_cert::ext::pkix::name::{DistributionPointName, GeneralName};
use x509_cert::ext::pkix::{CrlDistributionPoints, CrlNumber};
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::asn1::{self, AuthorityKeyIdentifier, Extension, Signed};
use super::ca_id::key_identifier;
use super::certificate::Certificate;
use super::key::SignatureAlgorithm;
use super::name::{DistinguishedName, abridge};
use super::pem::{self, PemError};
use super::serial::Serial;
use super::time::Time;
use super::unsigned::{BadSignature, EncodeError, SigningKey, Unsigned};

const CRL_V2: u8 = 1;
const PEM_LABEL: &str = "X509 CRL";
/// The size of an entry with a reason, the longest serial and a date after 2049.
const MOST_BYTES_PER_ENTRY: usize = 56;

impl Certificate {
    /// The URL of its first CRL distribution point.
    pub fn crl_url(&self) -> Option<String> {
        let points = asn1::decode::<CrlDistributionPoints>(&self.extensions()).ok()??;
        match points.0.into_iter().next()?.distribution_point? {
            DistributionPointName::FullName(names) => match names.first()? {
                GeneralName::UniformResourceIdentifier(url) => Some(url.to_string()),
                _ => None,
            },
            DistributionPointName::NameRelativeToCRLIssuer(_) => None,
        }
    }

    pub fn may_sign_crls(&self) -> bool {
        let usage = asn1::decode::<x509_cert::ext::pkix::KeyUsage>(&self.extensions());
        usage.is_ok_and(|usage| usage.is_none_or(|usage| usage.crl_sign()))
    }
}

/// The body of a CRL. x509-cert's type would encode the issuer's name anew.
#[derive(Sequence)]
struct TbsCertList {
    /// Version 1 has neither this nor extensions. `openssl ca` makes one unless it has a `crlnumber`.
    version: Option<u8>,
    algorithm: AlgorithmIdentifierOwned,
    issuer: Any,
    this_update: Any,
    next_update: Any,
    /// RFC 5280 forbids an empty list.
    revoked: Option<Vec<RevokedCertificate>>,
    #[asn1(context_specific = "0", optional = "true")]
    extensions: Option<Vec<Extension>>,
}

impl TbsCertList {
    fn of(der: &[u8]) -> der::Result<Self> {
        Signed::from_der(der)?.body.decode_as()
    }

    fn extensions(&self) -> &[Extension] {
        self.extensions.as_deref().unwrap_or_default()
    }

    /// Whether it may leave out a CA certificate that its issuer has revoked.
    fn is_partial(&self) -> bool {
        let is_narrow = |point: IssuingDistributionPoint| {
            point.only_contains_user_certs
                || point.only_contains_attribute_certs
                || point.indirect_crl
                || point.only_some_reasons.is_some()
        };
        let point = asn1::find_by_id(self.extensions(), ID_CE_ISSUING_DISTRIBUTION_POINT);
        asn1::find_by_id(self.extensions(), ID_CE_DELTA_CRL_INDICATOR).is_some()
            || point.is_some_and(|point| point.decode().map_or(true, is_narrow))
    }
}

/// A `Revoked`, as a CRL encodes it.
#[derive(Sequence)]
pub struct RevokedCertificate {
    serial: Uint,
    date: Any,
    extensions: Option<Vec<Extension>>,
}

/// What a CRL says of one certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revoked {
    pub serial: Serial,
    pub date: Time,
    pub reason: CrlReason,
}

impl Revoked {
    pub fn encode(&self) -> der::Result<RevokedCertificate> {
        let reason = Some(self.reason).filter(|reason| *reason != CrlReason::Unspecified);
        let reason = reason.map(|reason| Extension::new(&reason, false));
        Ok(RevokedCertificate {
            serial: Uint::new(self.serial.bytes())?,
            date: self.date.to_asn1()?,
            extensions: reason.transpose()?.map(|reason| vec![reason]),
        })
    }

    pub fn decode(encoded: &RevokedCertificate) -> der::Result<Self> {
        let extensions = encoded.extensions.as_deref().unwrap_or_default();
        Ok(Self {
            serial: Serial::from_bytes(encoded.serial.as_bytes())
                .ok_or(der::Tag::Integer.value_error())?,
            date: Time::from_asn1(&encoded.date)?,
            reason: asn1::decode(extensions)?.unwrap_or(CrlReason::Unspecified),
        })
    }
}

/// What sets one of a CA's CRLs apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edition {
    pub number: u64,
    pub this_update: Time,
    pub next_update: Time,
}

impl Edition {
    pub fn listing(
        self,
        revoked: impl IntoIterator<Item = Revoked>,
        ca: &Certificate,
        key: &SigningKey,
    ) -> Result<Unsigned, EncodeError> {
        let revoked = revoked.into_iter().map(|one| one.encode());
        let revoked: Vec<_> = revoked.collect::<der::Result<_>>()?;
        let number = CrlNumber(Uint::new(&self.number.to_be_bytes())?);
        let list = TbsCertList {
            version: Some(CRL_V2),
            algorithm: key.algorithm.identifier()?,
            issuer: ca.subject.to_asn1(),
            this_update: self.this_update.to_asn1()?,
            next_update: self.next_update.to_asn1()?,
            revoked: Some(revoked).filter(|list| !list.is_empty()),
            extensions: Some(vec![
                Extension::authority_key_identifier(&key_identifier(ca))?,
                Extension::new(&number, false)?,
            ]),
        };
        Unsigned::new(list.to_der()?, key)
    }
}

/// How many entries are sure to fit, for a key that signs the whole list and not its digest.
pub fn most_entries(ca: &Certificate, key: &SigningKey) -> Option<usize> {
    /// The list's own header, and a longer length for the whole.
    const FRAME: usize = 8;
    let far = Time::from_unix(1 << 32);
    let longest = Edition {
        number: u64::MAX,
        this_update: far,
        next_update: far,
    };
    key.algorithm.most_bytes().map(|most| {
        let empty = longest.listing([], ca, key);
        let used = empty.map_or(most, |empty| empty.bytes().len() + FRAME);
        most.saturating_sub(used) / MOST_BYTES_PER_ENTRY
    })
}

/// A signed CRL, whoever made it. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crl {
    der: Bytes,
    /// Its number is zero if the list has none, and the highest there is if the list's is too long.
    pub edition: Edition,
    /// The CRL number in all 20 octets that RFC 5280 allows.
    whole_number: Option<Serial>,
    /// It is a delta, or is not about every CA certificate and reason.
    pub is_partial: bool,
}

impl Unsigned {
    pub fn into_crl(self, signature: &[u8]) -> Result<Crl, BadSignature> {
        let read = Crl::read(self.verify_and_attach(signature)?);
        read.map(|(crl, _)| crl).map_err(|_| BadSignature)
    }
}

impl Crl {
    /// Parses a CRL, and also gives its entries in the order listed.
    pub fn read(der: Vec<u8>) -> der::Result<(Self, Vec<Revoked>)> {
        let list = TbsCertList::of(&der)?;
        let number = asn1::find::<CrlNumber>(list.extensions());
        let whole: Option<Uint> = number.map(Extension::decode).transpose()?;
        let crl = Self {
            edition: Edition {
                number: number.map_or(0, |number| number.decode().unwrap_or(u64::MAX)),
                this_update: Time::from_asn1(&list.this_update)?,
                next_update: Time::from_asn1(&list.next_update)?,
            },
            whole_number: whole.and_then(|whole| Serial::from_bytes(whole.as_bytes())),
            is_partial: list.is_partial(),
            der: der.into(),
        };
        let revoked = list.revoked.iter().flatten().map(Revoked::decode);
        Ok((crl, revoked.collect::<der::Result<_>>()?))
    }

    /// Compares the CRL numbers, and the dates if the numbers are equal.
    pub fn is_later_than(&self, other: &Self) -> bool {
        let rank = |crl: &Self| (crl.whole_number, crl.edition.this_update);
        rank(self) > rank(other)
    }

    pub fn issuer_name(&self) -> String {
        let list = TbsCertList::of(&self.der);
        let name = list.and_then(|list| DistinguishedName::from_asn1(list.issuer));
        name.map_or(String::new(), |name| abridge(&name.to_string()))
    }

    pub fn is_signed_by(&self, ca: &Certificate) -> bool {
        let Ok(signed) = Signed::from_der(&self.der) else {
            return false;
        };
        let algorithm = SignatureAlgorithm::from_identifier(&signed.algorithm);
        algorithm.is_ok_and(|algorithm| ca.key.has_signed(&signed, algorithm))
    }

    pub fn is_of(&self, ca: &Certificate) -> bool {
        self.signer([ca]).is_some()
    }

    /// The one of `cas` whose CRL it is. A signature alone does not tell, since one key can have two names.
    pub fn signer<'a>(
        &self,
        cas: impl IntoIterator<Item = &'a Certificate>,
    ) -> Option<&'a Certificate> {
        /// Only a list with no key identifier fits several, and each costs a signature check.
        const MOST_TRIED: usize = 4;
        let list = TbsCertList::of(&self.der).ok()?;
        let authority = asn1::decode::<AuthorityKeyIdentifier>(list.extensions()).ok()?;
        let identifier = authority.and_then(|authority| authority.key_identifier);
        let is_named = |ca: &&Certificate| {
            list.issuer == ca.subject.to_asn1()
                && (identifier.as_ref()).is_none_or(|id| id.as_bytes() == key_identifier(ca))
        };
        let mut named = cas.into_iter().filter(is_named).take(MOST_TRIED);
        named.find(|ca| self.is_signed_by(ca))
    }

    pub fn der(&self) -> &Bytes {
        &self.der
    }

    pub fn to_pem(&self) -> String {
        pem::encode(PEM_LABEL, &self.der)
    }

    /// The DER of each list in `text`.
    pub fn split_pem(text: &str) -> Result<Vec<Vec<u8>>, PemError> {
        pem::decode(text.as_bytes(), &[PEM_LABEL])
    }
}

#[cfg(test)]
mod tests {
    use rcgen::SigningKey as _;
    use x509_cert::crl::CertificateList;

    use super::*;
    use crate::pki::ca_id::CrlId;
    use crate::pki::testing::{TestKey, at, during, profile};

    fn edition(year: u32) -> Edition {
        Edition {
            number: 1 << 63,
            this_update: at(&format!("{year}-01-01")),
            next_update: at(&format!("{year}-01-08")),
        }
    }

    fn revoked(serial: &str, reason: CrlReason) -> Revoked {
        Revoked {
            serial: serial.parse().unwrap(),
            date: at("2050-01-01"),
            reason,
        }
    }

    #[test]
    fn a_list_reads_back_and_leaves_out_what_rfc_5280_forbids() {
        let key = TestKey::p256();
        let chain = key.root(&profile("ca"), during("2030-01-01", "2060-01-01"));
        let two = vec![
            revoked("80", CrlReason::Unspecified),
            revoked(&"f".repeat(38), CrlReason::KeyCompromise),
        ];
        for (entries, with_reason) in [(Vec::new(), None), (two, Some(vec![false, true]))] {
            let unsigned = edition(2030)
                .listing(entries.clone(), chain.certificate(), &key.signing)
                .unwrap();
            let signature = key.pair.sign(unsigned.bytes()).unwrap();
            let crl = unsigned.into_crl(&signature).unwrap();
            assert_eq!(crl.edition, edition(2030));
            assert_eq!(Crl::read(crl.der().to_vec()).unwrap().1, entries);

            let theirs = CertificateList::<x509_cert::certificate::Rfc5280>::from_der(crl.der());
            let listed = theirs.unwrap().tbs_cert_list.revoked_certificates;
            let has_reason = listed.map(|all| {
                let all = all.iter();
                all.map(|one| one.crl_entry_extensions.is_some()).collect()
            });
            assert_eq!(has_reason, with_reason);
        }
    }

    #[test]
    fn as_many_entries_as_promised_fit_under_ed25519() {
        let key = TestKey::generate(&rcgen::PKCS_ED25519);
        let chain = key.root(&profile("ca"), during("2030-01-01", "2060-01-01"));
        let most = most_entries(chain.certificate(), &key.signing).unwrap();
        let fits = |count| {
            let entries = vec![revoked(&"f".repeat(40), CrlReason::Superseded); count];
            let unsigned = edition(2050).listing(entries, chain.certificate(), &key.signing);
            unsigned.is_ok()
        };
        assert_eq!((most, fits(most), fits(most + 2)), (70, true, false));
    }

    #[test]
    fn a_renewal_keeps_its_crl_and_another_key_or_name_does_not() {
        let (key, other) = (TestKey::p256(), TestKey::p256());
        let id = |key: &TestKey, name, end| {
            let chain = key.root(&profile(name), during("2030-01-01", end));
            CrlId::of(chain.certificate())
        };
        let first = id(&key, "ca", "2031-01-01");
        assert_eq!(first, id(&key, "ca", "2032-01-01"));
        assert!(
            !first
                .with_same_key_and_name()
                .contains(&id(&other, "ca", "2031-01-01"))
        );
        assert!(
            !first
                .with_same_key_and_name()
                .contains(&id(&key, "other", "2031-01-01"))
        );
        assert_eq!(first.to_string().parse(), Ok(first));
    }
}
