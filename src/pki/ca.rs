//! Builds an issuer's own certificate: a root, an intermediate, or a CSR for an outside CA.

use der::asn1::Any;
use der::oid::db::rfc5912::ID_EXTENSION_REQ;
use der::{Encode, Tag};
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, KeyUsages};

use super::asn1::{Attribute, CsrInfo, Extension};
use super::certificate::Certificate;
use super::chain::{Breached, Chain};
use super::constraints::{BadConstraints, NameConstraints};
use super::csr::VerifiedCsr;
use super::key::PublicKey;
use super::name::DistinguishedName;
use super::time::Validity;
use super::unsigned::{Contents, EncodeError, Entropy, Issuer, SigningKey, Unsigned};

/// What a CA may sign, as a spec or a CSR limits it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CaLimits {
    pub path_len: Option<u8>,
    pub name_constraints: Option<NameConstraints>,
}

impl CaLimits {
    pub(super) fn asked_by(csr: &VerifiedCsr) -> Self {
        Self {
            path_len: csr.path_len,
            name_constraints: csr.name_constraints.clone(),
        }
    }

    /// Whether this many levels of CAs may be below `owner`, whose limits these are.
    pub fn permit_depth(&self, owner: &str, cas_below: usize) -> Result<(), Breached> {
        match self.path_len {
            Some(path_len) if usize::from(path_len) < cas_below => Err(Breached::PathLength {
                ca: owner.to_owned(),
                path_len,
            }),
            _ => Ok(()),
        }
    }

    /// Narrows the limits of a new CA under `chain` by what the specs above it ask for and their
    /// certificates lack. Otherwise its key could sign what we may not.
    pub(super) fn under(mut self, specs: &[Self], chain: &Chain) -> Result<Self, BadConstraints> {
        for ((spec, ca), cas_below) in specs.iter().zip(chain.iter()).zip(1..=u8::MAX) {
            if let Some(most) = spec.path_len
                && ca.path_len.is_none_or(|has| has > most)
            {
                let left = most.saturating_sub(cas_below);
                self.path_len = Some(self.path_len.map_or(left, |own| own.min(left)));
            }
            if let Some(outer) = &spec.name_constraints
                && ca.name_constraints != spec.name_constraints
            {
                let own = self.name_constraints.as_ref().unwrap_or(outer);
                self.name_constraints = Some(own.within(outer)?);
            }
        }
        Ok(self)
    }
}

/// What a CA certificate says, apart from its key and dates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaProfile {
    subject: DistinguishedName,
    limits: CaLimits,
    /// None until an earlier certificate fixes it.
    key_identifier: Option<Vec<u8>>,
}

impl CaProfile {
    pub fn new(
        subject: DistinguishedName,
        path_len: Option<u8>,
        name_constraints: Option<NameConstraints>,
    ) -> Self {
        Self {
            subject,
            limits: CaLimits {
                path_len,
                name_constraints,
            },
            key_identifier: None,
        }
    }

    /// The profile that renews `certificate` as it is.
    pub fn of(certificate: &Certificate) -> Self {
        Self::new(
            certificate.subject.clone(),
            certificate.path_len,
            certificate.name_constraints.clone(),
        )
        .succeeding(certificate)
    }

    /// As `CaLimits::under`.
    pub fn under(&self, specs: &[CaLimits], chain: &Chain) -> Result<Self, BadConstraints> {
        Ok(Self {
            limits: self.limits.clone().under(specs, chain)?,
            ..self.clone()
        })
    }

    pub fn subject(&self) -> &DistinguishedName {
        &self.subject
    }

    /// Whether `certificate` is a CA by this name with this key, whatever its limits and dates.
    pub fn names(&self, certificate: &Certificate, key: &PublicKey) -> bool {
        certificate.is_ca
            && certificate.key == *key
            && certificate.subject.reads_like(&self.subject)
    }

    pub fn has_limits_of(&self, certificate: &Certificate) -> bool {
        certificate.path_len == self.limits.path_len
            && certificate.name_constraints == self.limits.name_constraints
    }

    /// Whether it allows all that `certificate` allows.
    pub fn is_as_wide_as(&self, certificate: &Certificate) -> bool {
        let (ours, theirs) = (&self.limits, certificate);
        let is_as_deep = |most| theirs.path_len.is_some_and(|len| len <= most);
        ours.path_len.is_none_or(is_as_deep)
            && (ours.name_constraints.is_none() || ours.name_constraints == theirs.name_constraints)
    }

    /// Takes over the bytes by which verifiers link a leaf to `earlier`.
    pub fn succeeding(&self, earlier: &Certificate) -> Self {
        Self {
            subject: earlier.subject.clone(),
            key_identifier: earlier.key_identifier.clone(),
            ..self.clone()
        }
    }

    pub fn root(&self, key: &SigningKey, validity: Validity) -> Result<Unsigned, EncodeError> {
        self.contents(&key.public, validity)?.self_signed(key)
    }

    pub fn intermediate(
        &self,
        key: &PublicKey,
        validity: Validity,
        parent: Issuer<'_>,
        entropy: &Entropy,
    ) -> Result<Unsigned, EncodeError> {
        self.contents(key, validity)?.issued_by(parent, entropy)
    }

    pub fn csr(&self, key: &SigningKey) -> Result<Unsigned, EncodeError> {
        let request = Attribute {
            id: Any::encode_from(&ID_EXTENSION_REQ)?,
            values: Any::new(Tag::Set, self.extensions(&key.public)?.to_der()?)?,
        };
        let info = CsrInfo {
            version: 0,
            subject: self.subject.to_asn1(),
            public_key: key.public.spki(),
            attributes: Some(vec![request]),
        };
        Unsigned::new(info.to_der()?, key)
    }

    fn contents(&self, key: &PublicKey, validity: Validity) -> der::Result<Contents> {
        Ok(Contents {
            subject: self.subject.clone(),
            key: key.clone(),
            validity,
            extensions: self.extensions(key)?,
        })
    }

    fn extensions(&self, key: &PublicKey) -> der::Result<Vec<Extension>> {
        let usages = KeyUsages::DigitalSignature | KeyUsages::KeyCertSign | KeyUsages::CRLSign;
        let fixed = self.key_identifier.clone();
        let identifier = fixed.unwrap_or_else(|| key.identifier());
        let basic = BasicConstraints {
            ca: true,
            path_len_constraint: self.limits.path_len,
        };
        let mut all = vec![
            Extension::new(&KeyUsage(usages), true)?,
            Extension::new(&basic, true)?,
            Extension::subject_key_identifier(identifier)?,
        ];
        if let Some(constraints) = &self.limits.name_constraints {
            all.push(constraints.to_extension());
        }
        Ok(all)
    }
}
