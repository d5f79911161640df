//! What an issuer keeps under `crl.s3URL`, and whose lists it takes from there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::cas::{self, CrlCa};
use super::outside;
use super::snapshot::Links;
use crate::api::given;
use crate::api::stored::Issuer;
use crate::authority::ca::{crls, record, spec};
use crate::authority::directory::Directory;
use crate::authority::ledger::Ledgers;
use crate::authority::problem::Problem;
use crate::authority::tenancy::lineage;
use crate::pki::ca_id::{CrlId, short_hash};
use crate::pki::certificate::Certificate;
use crate::pki::chain::Chain;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;
use crate::s3::Location;
use crate::signer::Keyring;

/// Two clusters that revoke at once need two readings to agree, and have a minute for it.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const LONGEST_CHAIN: usize = 16;
const MOST_FORMER: usize = 16;
/// It must fit a ConfigMap beside the fullest CRL. One with ML-DSA has 8 KiB.
const LONGEST_FORMER: usize = 32 << 10;

/// One of the objects that the bucket has for a CA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    Der,
    Pem,
    Chain,
    /// The CAs that it replaced, with their keys.
    Former,
}

impl Object {
    fn affixes(self) -> (&'static str, &'static str) {
        match self {
            Self::Der => ("crl/", ".crl"),
            Self::Pem => ("crl/", ".pem"),
            Self::Chain => ("ca/", ".pem"),
            Self::Former => ("former/", ".json"),
        }
    }

    pub fn folder(self) -> &'static str {
        self.affixes().0
    }

    pub fn path(self, id: CrlId) -> String {
        let (folder, ending) = self.affixes();
        format!("{folder}{id}{ending}")
    }

    pub fn at(path: &str) -> Option<(CrlId, Self)> {
        [Self::Der, Self::Pem, Self::Chain]
            .into_iter()
            .find_map(|object| {
                let (folder, ending) = object.affixes();
                let id = path.strip_prefix(folder)?.strip_suffix(ending)?;
                Some((id.parse().ok()?, object))
            })
    }
}

/// A place where the issuer's CRLs are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CrlLocation {
    pub location: Location,
    /// The spec names it. At any other, only what is there already is renewed.
    pub is_named: bool,
    /// The lists of other CAs are taken from it.
    pub is_followed: bool,
}

pub fn url(issuer: &Issuer) -> Option<&str> {
    given(&issuer.spec.crl.as_ref()?.s3_url)
}

/// The one in the spec.
pub fn location(issuer: &Issuer) -> Result<Option<Location>, Problem> {
    let read = |url| spec::s3_location(issuer, "crl.s3URL", url);
    url(issuer).map(read).transpose()
}

/// The spec's, then those that it named before, the latest first.
pub fn places(issuer: &Issuer) -> Vec<CrlLocation> {
    let named = location(issuer).ok().flatten();
    let recorded = issuer.status.crl.iter().flat_map(|crl| &crl.s3_urls).rev();
    let recorded = (recorded.take(crls::MOST_BUCKETS)).filter_map(|url| url.parse().ok());
    let former = recorded.filter(|one| spec::may_use_s3(issuer) && Some(one) != named.as_ref());
    // Neither the removal of `crl` nor a slip in the address lets other clusters' lists run out.
    let follows_one = issuer.spec.crl.is_none() || url(issuer).is_some();
    let all = named.clone().into_iter().chain(former).enumerate();
    all.map(|(index, location)| CrlLocation {
        is_named: Some(&location) == named.as_ref(),
        is_followed: index == 0 && follows_one,
        location,
    })
    .collect()
}

/// Short-lived lists must be read as often as they are renewed.
pub fn pause(issuer: &Issuer) -> Duration {
    let lifetime = crls::lifetime(issuer).unwrap_or(crls::DEFAULT_LIFETIME);
    crls::refresh_period(lifetime).min(LONGEST_PAUSE)
}

/// For `status.crl.url`.
pub fn address(issuer: &Issuer, ca: &Certificate) -> String {
    let id = CrlId::of(ca);
    let in_bucket = || Some(location(issuer).ok()??.url_of(&Object::Der.path(id)));
    let url = spec::crl_url(&issuer.spec, ca).or_else(in_bucket);
    url.unwrap_or_else(|| id.path())
}

/// A CA whose list is read or written.
#[derive(Clone)]
pub struct ListedCa {
    pub id: CrlId,
    pub certificate: Certificate,
    /// None for an outside CA, or another cluster's.
    pub renewed: Option<CrlCa>,
}

impl ListedCa {
    pub fn other(certificate: Certificate) -> Self {
        Self {
            id: CrlId::of(&certificate),
            certificate,
            renewed: None,
        }
    }
}

impl From<CrlCa> for ListedCa {
    fn from(ca: CrlCa) -> Self {
        Self {
            id: ca.id,
            certificate: ca.certificate.clone(),
            renewed: Some(ca),
        }
    }
}

/// How a chain in the bucket leads to one of the issuer's roots.
pub struct PathToRoot {
    links: Links,
    not_after: Time,
    /// The start of its youngest certificate.
    pub since: Time,
    /// The CA's own. None for a KMSIssuer, whose tenant could fill the memory with them.
    pub certificate: Option<Certificate>,
}

impl PathToRoot {
    /// Nobody needs the list of a CA that has expired or is revoked.
    pub fn holds(&self, ledgers: &Ledgers, now: Time) -> bool {
        self.not_after > now && !self.links.has_revoked(ledgers)
    }
}

/// The ARN of each CA's key by the CA's id, as `former/<id>.json` has them. It only says where to
/// look: the CA must have signed a list, and KMS must show that the key is the CA's.
pub type FormerKeys = BTreeMap<String, String>;

/// An issuer's CAs and roots at one moment.
pub struct IssuerView<'a> {
    pub issuer: &'a Issuer,
    pub now: Time,
    /// Its own come last, so that what those above it revoked is known before it can sign.
    pub members: Vec<ListedCa>,
    own: Vec<CrlCa>,
    keyring: Keyring,
    /// Its roots, and the CAs between them and itself.
    anchors: Vec<Certificate>,
    distrusted: Vec<Fingerprint>,
}

impl<'a> IssuerView<'a> {
    pub fn of(issuer: &'a Issuer, directory: &dyn Directory, now: Time) -> Self {
        let renewed = cas::of_chains(issuer, directory, now);
        let outside = outside::levels(issuer).into_iter().map(ListedCa::other);
        let outside = outside.filter(|one| renewed.iter().all(|ca| ca.id != one.id));
        let members = outside.chain(renewed.iter().rev().cloned().map(ListedCa::from));
        let keyring = Keyring::read(&issuer.status);
        let above = keyring.live().flat_map(|ca| ca.chain.above()).cloned();
        let roots = record::certificates(&issuer.status.trust_bundle);
        Self {
            members: members.collect(),
            own: cas::of(issuer, directory, now),
            anchors: above.chain(roots).collect(),
            distrusted: lineage::distrusted_keys(issuer, directory),
            keyring,
            issuer,
            now,
        }
    }

    /// Changes when the bucket must be looked at anew.
    pub fn digest(&self) -> [u8; 16] {
        let members = self.members.iter().map(|member| member.certificate.der());
        let distrusted: String = self.distrusted.iter().map(ToString::to_string).collect();
        let parts = members.chain(self.anchors.iter().map(Certificate::der));
        short_hash(&Vec::from_iter(parts.chain([distrusted.as_bytes()])))
    }

    /// How many CAs of the bucket are looked at. Every replica holds their lists in memory.
    pub fn most_cas(&self) -> usize {
        match self.issuer.id.namespace {
            Some(_) => 64,
            None => 1024,
        }
    }

    /// What `ca/<id>.pem` is to hold, as far as we know the CAs above.
    pub fn chain_of(&self, ca: &Certificate) -> Vec<Certificate> {
        let members = || self.members.iter().map(|member| &member.certificate);
        let signer = |below: &Certificate| {
            let mut known = self.anchors.iter().chain(members());
            let found = known.find(|above| below.is_issued_by(above));
            found.filter(|_| !below.is_root()).cloned()
        };
        let chain = std::iter::successors(Some(ca.clone()), signer);
        chain.take(LONGEST_CHAIN).collect()
    }

    /// None unless each of `stored` is a CA that the next one signed, up to one that the issuer trusts.
    pub fn trust(&self, stored: &[Certificate]) -> Option<PathToRoot> {
        let first = stored.first()?;
        let mut next = stored.iter().skip(1).take(LONGEST_CHAIN);
        let (mut top, mut above) = (first, Vec::new());
        while !self.anchors.iter().any(|anchor| anchor.is_same_ca(top)) {
            if !top.is_ca || self.distrusted.contains(&top.key.fingerprint()) {
                return None;
            }
            let mut signers = self.anchors.iter().chain(next.next());
            top = signers.find(|signer| top.is_issued_by(signer))?;
            above.push(top.clone());
        }
        let starts = stored.iter().map(|ca| ca.validity.not_before);
        Some(PathToRoot {
            links: Links::of(&Chain::new(first.clone(), above)),
            not_after: first.validity.not_after,
            since: starts.filter(|start| *start <= self.now).max()?,
            certificate: self.issuer.id.namespace.is_none().then(|| first.clone()),
        })
    }

    /// The CAs that sign now or next. A rebuilt cluster has one of them again, and looks there.
    pub fn live(&self) -> Vec<CrlId> {
        let live = self.keyring.live();
        live.map(|ca| CrlId::of(ca.chain.certificate())).collect()
    }

    /// Those of `keys` that the issuer knows nothing of.
    pub fn forgotten(&self, keys: &FormerKeys) -> Vec<(CrlId, String)> {
        let known = self.keyring.certificates().map(CrlId::of);
        let known: BTreeSet<_> = known.chain(self.members.iter().map(|one| one.id)).collect();
        let all = keys.iter();
        let all = all.filter_map(|(id, arn)| Some((id.parse().ok()?, arn.clone())));
        let unknown = all.filter(|(id, _)| !known.contains(id));
        unknown.take(MOST_FORMER).collect()
    }

    /// None if its CRL needs no renewing.
    pub fn former(&self, ca: &Certificate, key_arn: String) -> Option<CrlCa> {
        let is_over = ca.has_expired(self.now) || self.distrusted.contains(&ca.key.fingerprint());
        (!is_over && ca.der().len() <= LONGEST_FORMER).then(|| CrlCa {
            is_from_bucket: true,
            ..CrlCa::new(ca, key_arn, self.issuer.id.namespace.clone())
        })
    }

    /// The former CAs that the issuer has signed for since it found them in the bucket.
    pub fn remembered(&self, ledgers: &Ledgers) -> Vec<CrlCa> {
        let ours = ledgers.ids().zip(ledgers.all());
        let ours = ours.filter(|(_, ledger)| ledger.is_former_of(&self.issuer.id));
        let keys = ours.filter_map(|(id, ledger)| {
            Some((
                id.to_string(),
                ledger.header.former.as_ref()?.key_arn.clone(),
            ))
        });
        let read = |(id, key_arn): (CrlId, String)| {
            let pem = &ledgers.get(id)?.header.former.as_ref()?.certificate;
            let stored = Certificate::parse_all(pem.as_bytes()).ok()?;
            self.former(stored.first()?, key_arn)
        };
        let forgotten = self.forgotten(&keys.collect());
        forgotten.into_iter().filter_map(read).collect()
    }

    /// What `former/<id>.json` is to hold.
    pub fn former_keys(&self, id: CrlId, former: &[CrlCa]) -> FormerKeys {
        let all = self.own.iter().chain(former);
        let others = all.filter(|ca| ca.id != id && !ca.is_staged);
        others
            .map(|ca| (ca.id.to_string(), ca.key_arn.clone()))
            .collect()
    }
}
