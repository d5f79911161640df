//! Reads an issuer's spec into checked values. Each part stands alone, so that a mistake in one
//! stops no more than it must.

use std::time::Duration;

use super::rotation::Schedule;
use crate::api::given;
use crate::api::id::{Id, Kind};
use crate::api::issuer::{self, IssuerSpec};
use crate::api::stored::Issuer;
use crate::authority::problem::Problem;
use crate::pki::ca::{CaLimits, CaProfile};
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::constraints::{NameConstraints, Subtrees};
use crate::pki::key::{Fingerprint, PublicKey};
use crate::pki::name::{DistinguishedName, Field};
use crate::pki::policy::pod::PodProfile;
use crate::pki::time::{DEFAULT_BACKDATE, Lifetime, Time, parse_duration};
use crate::pki::unsigned::{SigningKey, Urls};
use crate::s3::Location;

/// A leaf's default lifetime, after which every Secret's `ca.crt` has the new root.
const DEFAULT_OVERLAP: Duration = Duration::from_hours(2160);

fn list(field: &Option<Vec<String>>) -> &[String] {
    field.as_deref().unwrap_or_default()
}

fn duration(field: &str, text: &Option<String>) -> Result<Option<Duration>, Problem> {
    given(text)
        .map(parse_duration)
        .transpose()
        .map_err(|error| Problem::in_field(field, error))
}

/// Whether it reaches KMS as anything but the controller itself.
pub fn has_own_identity(spec: &IssuerSpec) -> bool {
    !uses_controllers_credentials(spec) || given(&spec.role_arn).is_some()
}

/// Whether it starts from the controller's credentials, also to assume a role.
pub fn uses_controllers_credentials(spec: &IssuerSpec) -> bool {
    spec.credentials_secret_ref.is_none() && spec.service_account_ref.is_none()
}

/// A KMSIssuer must not reach what only the controller may write.
pub fn may_use_s3(issuer: &Issuer) -> bool {
    issuer.id.namespace.is_none() || !uses_controllers_credentials(&issuer.spec)
}

/// The value of an `s3URL`.
pub fn s3_location(issuer: &Issuer, field: &str, url: &str) -> Result<Location, Problem> {
    if !may_use_s3(issuer) {
        return Err(Problem::invalid(format_args!(
            "a KMSIssuer may use {field} only with credentials of its own; set credentialsSecretRef or serviceAccountRef, or remove {field}"
        )));
    }
    url.parse().map_err(|error| Problem::in_field(field, error))
}

pub fn key_id(spec: &IssuerSpec) -> Result<&str, Problem> {
    given(&spec.key_id)
        .ok_or_else(|| Problem::invalid("keyId is missing; set it to a key id, an alias or an ARN"))
}

/// How `key` signs for this issuer. The spec's algorithm may be meant for another key.
pub fn signing_key(spec: &IssuerSpec, key: &PublicKey) -> Option<SigningKey> {
    SigningKey::new(key, given(&spec.signature_algorithm)).or_else(|| SigningKey::new(key, None))
}

/// For what `ca` signs.
pub fn urls(spec: &IssuerSpec, ca: &Certificate) -> Result<Urls, Problem> {
    let ours = crl_url(spec, ca).into_iter();
    let points: Vec<_> = ours.chain(spec.crl_distribution_points.clone()).collect();
    Urls::new(&points, &spec.ocsp_servers, &spec.issuing_certificate_urls).map_err(Problem::invalid)
}

pub fn backdate(spec: &IssuerSpec) -> Result<Duration, Problem> {
    match duration("backdate", &spec.backdate)?.unwrap_or(DEFAULT_BACKDATE) {
        backdate if backdate <= Duration::from_hours(1) => Ok(backdate),
        _ => Err(Problem::invalid(
            "backdate is above 1h; lower it, such as to 1m",
        )),
    }
}

pub fn lifetime(spec: &IssuerSpec) -> Result<Lifetime, Problem> {
    Lifetime::new(
        duration("duration", &spec.duration)?,
        duration("renewBefore", &spec.renew_before)?,
    )
    .map_err(Problem::invalid)
}

pub fn schedule(spec: &IssuerSpec) -> Result<Schedule, Problem> {
    let rotation = spec.rotation.clone().unwrap_or_default();
    let bad_time =
        || Problem::invalid("rotation.signAfter is not a time such as 2030-01-31T12:00:00Z");
    Ok(Schedule {
        overlap: duration("rotation.overlap", &rotation.overlap)?.unwrap_or(DEFAULT_OVERLAP),
        sign_after: given(&rotation.sign_after)
            .map(|text| Time::parse(text).ok_or_else(bad_time))
            .transpose()?,
    })
}

pub fn retire_after(spec: &IssuerSpec) -> Result<Option<Duration>, Problem> {
    let rotation = spec.rotation.as_ref();
    rotation.map_or(Ok(None), |rotation| {
        duration("rotation.retireAfter", &rotation.retire_after)
    })
}

pub fn retires_roots(spec: &IssuerSpec) -> bool {
    retire_after(spec).is_ok_and(|stay| stay.is_some())
}

pub fn parent(issuer: &Issuer) -> Option<Id> {
    let parent = issuer.spec.parent_ref.as_ref()?;
    let kind = given(&parent.kind)
        .and_then(Kind::of_issuer)
        .unwrap_or(issuer.id.kind);
    Some(Id::new(kind, issuer.id.namespace.as_deref(), &parent.name))
}

pub fn config_map_name(spec: &IssuerSpec) -> Option<&str> {
    given(&spec.trust_bundle.as_ref()?.config_map_name)
}

pub fn has_cluster_trust_bundle(spec: &IssuerSpec) -> bool {
    (spec.trust_bundle.as_ref()).is_some_and(|bundle| bundle.cluster_trust_bundle == Some(true))
}

pub fn pod_profile(spec: &IssuerSpec) -> Option<PodProfile> {
    let pods = spec.pod_certificates.as_ref()?;
    let profile = PodProfile::new(given(&pods.trust_domain), &pods.dns_names);
    Some(profile.with_common_name(given(&pods.common_name)))
}

/// Admission has checked their form.
pub fn distrusted_keys(spec: &IssuerSpec) -> impl Iterator<Item = Fingerprint> {
    let bundle = spec.trust_bundle.iter();
    let keys = bundle.flat_map(|bundle| list(&bundle.distrusted_keys));
    keys.filter_map(|text| text.parse().ok())
}

pub fn additional_roots(spec: &IssuerSpec) -> Result<Vec<Certificate>, Problem> {
    let bundle = spec.trust_bundle.as_ref();
    let text = bundle.and_then(|bundle| bundle.additional_roots.as_deref());
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    Certificate::parse_all(text.as_bytes()).map_err(|error| {
        Problem::invalid(format_args!(
            "trustBundle.additionalRoots {error}; paste whole PEM certificates"
        ))
    })
}

/// The CA certificate that the spec asks for.
pub struct DesiredCa {
    pub profile: CaProfile,
    pub lifetime: Lifetime,
    /// Bars only a new name: the Go issuer made roots with empty and overlong ones.
    name_objection: Option<String>,
}

impl DesiredCa {
    pub fn read(spec: &IssuerSpec) -> Result<Self, Problem> {
        let subject = spec.subject.clone().unwrap_or_default();
        let mut fields: Vec<(Field, &str)> = Vec::new();
        for (field, values) in [
            (Field::Country, list(&subject.countries)),
            (Field::Province, list(&subject.provinces)),
            (Field::Locality, list(&subject.localities)),
            (Field::StreetAddress, list(&subject.street_addresses)),
            (Field::PostalCode, list(&subject.postal_codes)),
            (Field::Organization, list(&subject.organizations)),
            (
                Field::OrganizationalUnit,
                list(&subject.organizational_units),
            ),
            (Field::CommonName, spec.common_name.as_slice()),
            (Field::SerialNumber, subject.serial_number.as_slice()),
        ] {
            for value in values.iter().filter(|value| !value.is_empty()) {
                fields.push((field, value));
            }
        }
        let name_objection = if fields.is_empty() {
            Some("the CA has no name; set commonName or subject".to_owned())
        } else {
            let objection = fields
                .iter()
                .find_map(|(field, value)| field.objection(value));
            objection.map(|objection| format!("commonName or subject: {objection}"))
        };
        let name = DistinguishedName::build(&fields)
            .map_err(|error| Problem::in_field("subject", error))?;
        Ok(Self {
            profile: CaProfile::new(name, spec.max_path_len, name_constraints(spec)?),
            lifetime: lifetime(spec)?,
            name_objection,
        })
    }

    /// To renew `certificate` as it is.
    pub fn of(certificate: &Certificate, lifetime: Lifetime) -> Self {
        Self {
            profile: CaProfile::of(certificate),
            lifetime,
            name_objection: None,
        }
    }

    /// Narrowed by the `limits` of the issuers above that `chain` lacks.
    pub fn under(&self, limits: &[CaLimits], chain: &Chain) -> Result<Self, Problem> {
        let profile = self.profile.under(limits, chain);
        Ok(Self {
            profile: profile.map_err(|error| Problem::in_field("nameConstraints", error))?,
            lifetime: self.lifetime,
            name_objection: self.name_objection.clone(),
        })
    }

    /// The profile for a CA that has had no certificate yet.
    pub fn new_profile(&self) -> Result<&CaProfile, Problem> {
        match &self.name_objection {
            Some(objection) => Err(Problem::invalid(objection)),
            None => Ok(&self.profile),
        }
    }
}

pub fn name_constraints(spec: &IssuerSpec) -> Result<Option<NameConstraints>, Problem> {
    fn side(side: &Option<issuer::Subtrees>) -> Subtrees<'_> {
        side.as_ref()
            .map_or_else(Subtrees::default, |side| Subtrees {
                dns_domains: list(&side.dns_domains),
                ip_ranges: list(&side.ip_ranges),
                email_addresses: list(&side.email_addresses),
                uri_domains: list(&side.uri_domains),
            })
    }
    let Some(written) = &spec.name_constraints else {
        return Ok(None);
    };
    NameConstraints::new(
        written.critical.unwrap_or(true),
        &side(&written.permitted),
        &side(&written.excluded),
    )
    .map_err(|error| Problem::in_field("nameConstraints", error))
}

/// The distribution point that an issuer with this spec writes into what `ca` signs.
pub fn crl_url(spec: &IssuerSpec, ca: &Certificate) -> Option<String> {
    let base = given(&spec.crl.as_ref()?.url).filter(|_| ca.may_sign_crls())?;
    Some(base.trim_end_matches('/').to_owned() + &CrlId::of(ca).path())
}
