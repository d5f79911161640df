//! The files in which an issuer's CAs are published, on the public port and in S3.

use std::cmp::Reverse;

use super::spec;
use crate::api::given;
use crate::api::id::Id;
use crate::api::stored::Issuer;
use crate::authority::problem::Problem;
use crate::pki::ca::CaProfile;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::{self, Certificate};
use crate::pki::key::Fingerprint;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::s3::Location;
use crate::signer::Keyring;

/// Of other clusters' intermediates in a stored file. Each costs a check of its signature.
const MOST_STORED: usize = 100;

/// One of a trust bundle's two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BundleFile {
    Roots,
    /// The roots and the intermediates.
    Chain,
}

impl BundleFile {
    pub const ALL: [Self; 2] = [Self::Roots, Self::Chain];

    pub fn path(self, issuer: &Id) -> String {
        match self {
            Self::Roots => format!("bundle/{}.pem", issuer.path()),
            Self::Chain => format!("bundle/{}-chain.pem", issuer.path()),
        }
    }
}

pub fn s3_url(issuer: &Issuer) -> Option<&str> {
    given(&issuer.spec.trust_bundle.as_ref()?.s3_url)
}

/// `trustBundle.s3URL`.
pub fn location(issuer: &Issuer) -> Result<Option<Location>, Problem> {
    let read = |url| spec::s3_location(issuer, "trustBundle.s3URL", url);
    s3_url(issuer).map(read).transpose()
}

/// A CA below one of a bundle's roots.
#[derive(Clone, Debug)]
pub struct Intermediate {
    pub certificate: Certificate,
    /// For itself and each intermediate above it: the CRL that would list it, and its serial.
    pub links: Vec<(CrlId, Serial)>,
}

/// The issuer's own intermediates and those of `stored` that lead to one of its roots, each after
/// the CA that signed it. Of one CA's certificates from one signer, only the latest is kept.
pub fn intermediates(
    keyring: &Keyring,
    stored: &[Certificate],
    distrusted: &[Fingerprint],
    now: Time,
) -> Vec<Intermediate> {
    let live = keyring.live().flat_map(|ca| {
        let upwards: Vec<_> = ca.chain.intermediates().collect();
        upwards.into_iter().rev()
    });
    let is_below_root = |ca: &&Certificate| ca.is_ca && ca.issuer != ca.subject;
    // A root issuer has no intermediates, in this cluster or in another.
    let has_peers = keyring.certificates().any(|ca| is_below_root(&ca));
    let stored = stored.iter().filter(|ca| has_peers && is_below_root(ca));
    let retired = keyring.retired.iter().filter(|ca| ca.signed);
    let retired = retired.map(|ca| &ca.certificate).filter(is_below_root);
    let is_trusted =
        |ca: &&Certificate| !ca.has_expired(now) && !distrusted.contains(&ca.key.fingerprint());
    let roots: Vec<_> = (keyring.roots().map(|root| root.0).filter(is_trusted)).collect();

    let mut kept: Vec<Intermediate> = Vec::new();
    for ca in (live.chain(stored.take(MOST_STORED)).chain(retired)).filter(is_trusted) {
        let of_roots = roots.iter().map(|root| (*root, [].as_slice()));
        let of_kept = (kept.iter()).map(|one| (&one.certificate, one.links.as_slice()));
        let signer = (of_roots.chain(of_kept)).find(|(signer, _)| ca.names_as_issuer(signer));
        let Some((signer, above)) = signer.filter(|(signer, _)| ca.is_issued_by(signer)) else {
            continue;
        };
        let own = Serial::of(ca).map(|serial| (CrlId::of(signer), serial));
        let new = Intermediate {
            certificate: ca.clone(),
            links: own.into_iter().chain(above.iter().copied()).collect(),
        };
        match kept.iter_mut().find(|known| known.is_version_of(&new)) {
            Some(known) if known.age() > new.age() => *known = new,
            Some(_) => {}
            None => kept.push(new),
        }
    }
    kept
}

impl Intermediate {
    fn is_version_of(&self, other: &Self) -> bool {
        let signer = |one: &Self| one.links.first().map(|link| link.0);
        self.certificate.is_same_ca(&other.certificate) && signer(self) == signer(other)
    }

    /// Every cluster must choose the same one, also of two that start together.
    fn age(&self) -> (Reverse<Time>, &[u8]) {
        let certificate = &self.certificate;
        (Reverse(certificate.validity.not_before), certificate.der())
    }
}

/// Whether a stored file may stay as it is. Clusters that share a root each have their own signature on it.
pub fn holds_the_same(text: &str, stored: &[Certificate], wanted: &[Certificate]) -> bool {
    let is_copy = |one: &Certificate, ours: &Certificate| {
        (&one.serial, one.validity) == (&ours.serial, ours.validity)
            && one.is_same_ca(ours)
            && CaProfile::of(one) == CaProfile::of(ours)
            && ours.issuer == ours.subject
    };
    let has = |ours: &Certificate| {
        let copy = || stored.iter().find(|one| is_copy(one, ours));
        stored.contains(ours) || copy().is_some_and(Certificate::is_root)
    };
    stored.len() == wanted.len() && wanted.iter().all(has) && certificate::to_pem(stored) == text
}

/// For `ca/<id>.pem`: each of the issuer's CAs and of the outside CAs above them, with the CAs above it in turn.
pub fn chains(keyring: &Keyring) -> Vec<Vec<Certificate>> {
    let mut chains = Vec::new();
    for ca in keyring.live() {
        let links: Vec<_> = ca.chain.iter().cloned().collect();
        let outside = links.len().saturating_sub(ca.ancestors.len() + 1);
        let starts = std::iter::once(0).chain(links.len() - outside..links.len());
        chains.extend(starts.map(|start| links[start..].to_vec()));
    }
    for retired in &keyring.retired {
        let ca = &retired.certificate;
        let live = keyring.live().flat_map(|live| live.chain.above());
        let known: Vec<_> = live.chain(keyring.roots().map(|root| root.0)).collect();
        let signer = |below: &Certificate| {
            let found = known.iter().find(|above| below.names_as_issuer(above));
            found
                .filter(|_| below.issuer != below.subject)
                .copied()
                .cloned()
        };
        let upwards = std::iter::successors(Some(ca.clone()), signer);
        chains.push(upwards.take(known.len() + 1).collect());
    }
    chains
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::chain::Chain;
    use crate::pki::testing::{TestKey, at, during, profile};
    use crate::signer::Ca;

    fn keyring(chain: &Chain) -> Keyring {
        Keyring {
            current: Some(Ca {
                chain: chain.clone(),
                key_arn: None,
                ancestors: Vec::new(),
            }),
            ..Keyring::default()
        }
    }

    #[test]
    fn of_a_stored_file_only_valid_intermediates_under_our_root_are_kept() {
        let [top, stranger, ours, theirs, stolen] = std::array::from_fn(|_| TestKey::p256());
        let years = during("2030-01-01", "2035-01-01");
        let [root, namesake] = [&top, &stranger].map(|key| key.root(&profile("root"), years));
        let under_root =
            |name, key, from, to| top.child(&root, &profile(name), key, during(from, to));
        let own = under_root("ours", &ours, "2030-01-01", "2033-01-01");
        let peer = under_root("peer", &theirs, "2030-06-01", "2032-01-01");
        let stored = [
            under_root("peer", &theirs, "2030-01-01", "2034-01-01"),
            peer.clone(),
            theirs.child(
                &peer,
                &profile("below"),
                &ours,
                during("2030-07-01", "2032-01-01"),
            ),
            under_root("ended", &theirs, "2030-01-01", "2030-02-01"),
            under_root("distrusted", &stolen, "2030-01-01", "2033-01-01"),
            stranger.child(&namesake, &profile("forged"), &theirs, years),
            namesake.clone(),
        ];
        let stored = stored.map(|chain| chain.certificate().clone());
        let distrusted = [stolen.public().fingerprint()];
        let kept = intermediates(&keyring(&own), &stored, &distrusted, at("2031-01-01"));
        let shown = |one: &Intermediate| format!("{} {}", one.certificate.subject, one.links.len());
        let shown: Vec<_> = kept.iter().map(shown).collect();
        assert_eq!(shown, ["CN=ours 1", "CN=peer 1", "CN=below 2"]);
        assert_eq!(kept[1].certificate, *peer.certificate());
    }

    #[test]
    fn another_clusters_copy_of_the_same_root_may_stay() {
        let key = TestKey::p256();
        let root = |to| {
            key.root(&profile("root"), during("2030-01-01", to))
                .certificate()
                .clone()
        };
        let (ours, copy, longer) = (root("2035-01-01"), root("2035-01-01"), root("2036-01-01"));
        assert_ne!(ours, copy);
        for (stored, padding, expected) in [
            (vec![copy.clone()], "", true),
            (vec![copy.clone()], "\n", false),
            (vec![longer.clone()], "", false),
            (vec![copy, longer], "", false),
            (vec![], "", false),
        ] {
            let text = certificate::to_pem(&stored) + padding;
            let wanted = std::slice::from_ref(&ours);
            assert_eq!(holds_the_same(&text, &stored, wanted), expected, "{text}");
        }
    }
}
