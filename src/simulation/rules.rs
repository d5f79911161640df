//! The rules that always hold. They read certificates with x509-cert, and keep their own record of
//! the past, so that they share no reasoning with the planner.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Duration;

use der::{Decode, Encode};
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, BasicConstraints, SubjectKeyIdentifier};

use super::world::{World, key_id};
use super::{aws, forgery};
use crate::api::issuer_status::{Ancestor, Base64, CaRecord, IssuerStatus};
use crate::api::stored::{Id, Issuer, Kind};
use crate::authority::inventory::census::Sight;
use crate::authority::issuer::{Outcome, Progress};
use crate::kms::Class;
use crate::pki::key::Fingerprint;
use crate::pki::time::{Time, parse_duration};
use crate::registry::Availability;
use crate::signer::{KeyRef, Keyring, SigningCa};

/// What a verifier links a certificate to its issuer by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    name: String,
    key_identifier: Vec<u8>,
}

#[derive(Clone, Debug)]
struct Read {
    own: Link,
    issuer: Option<Link>,
    key: Fingerprint,
    path_len: Option<u8>,
    not_after: Time,
}

thread_local! {
    static READ: RefCell<HashMap<Vec<u8>, Rc<[Read]>>> = RefCell::default();
}

fn read_der(der: &[u8]) -> Read {
    let certificate = x509_cert::Certificate::from_der(der).unwrap();
    let tbs = certificate.tbs_certificate();
    let own = tbs
        .get_extension::<SubjectKeyIdentifier>()
        .unwrap()
        .unwrap()
        .1
        .0;
    let authority = tbs.get_extension::<AuthorityKeyIdentifier>().unwrap();
    let link = |name: &x509_cert::name::Name, identifier: der::asn1::OctetString| Link {
        name: name.to_string(),
        key_identifier: identifier.as_bytes().to_vec(),
    };
    Read {
        own: link(tbs.subject(), own),
        issuer: authority
            .map(|(_, authority)| link(tbs.issuer(), authority.key_identifier.unwrap())),
        key: Fingerprint::of(&tbs.subject_public_key_info().to_der().unwrap()),
        path_len: tbs
            .get_extension::<BasicConstraints>()
            .unwrap()
            .unwrap()
            .1
            .path_len_constraint,
        not_after: Time::from_unix(tbs.validity().not_after.to_unix_duration().as_secs() as i64),
    }
}

fn remembered(bytes: &[u8], read: impl FnOnce() -> Rc<[Read]>) -> Rc<[Read]> {
    READ.with_borrow(|known| known.get(bytes).cloned())
        .unwrap_or_else(|| {
            let read = read();
            READ.with_borrow_mut(|known| known.insert(bytes.to_vec(), read.clone()));
            read
        })
}

fn read_one(der: &[u8]) -> Read {
    remembered(der, || Rc::new([read_der(der)]))[0].clone()
}

fn read_pem(text: &[u8]) -> Rc<[Read]> {
    remembered(text, || {
        pem::parse_many(text)
            .unwrap()
            .iter()
            .map(|block| read_one(block.contents()))
            .collect()
    })
}

fn read_field(field: &Option<Base64>) -> Rc<[Read]> {
    let stored = serde_json::to_value(field).unwrap();
    remembered(stored.as_str().unwrap_or_default().as_bytes(), || {
        field
            .as_ref()
            .map_or(Rc::new([]), |text| read_pem(&text.decode()))
    })
}

fn root_of(ca: &CaRecord) -> Option<Read> {
    read_field(&ca.chain)
        .last()
        .or(read_field(&ca.certificate).first())
        .cloned()
}

fn chain_of(signer: &SigningCa) -> Vec<Read> {
    signer
        .chain
        .iter()
        .map(|link| read_one(link.der()))
        .collect()
}

/// As OpenSSL does: under the first root in the bundle that fits and is valid.
fn verifies(chain: &[Read], bundle: &[Read], now: Time) -> bool {
    let Some((root, below)) = chain.split_last() else {
        return false;
    };
    let Some(anchor) = bundle
        .iter()
        .find(|anchor| anchor.own == root.own && anchor.not_after > now)
    else {
        return false;
    };
    let path: Vec<_> = below.iter().chain([anchor]).collect();
    path.windows(2)
        .all(|pair| pair[0].issuer.as_ref() == Some(&pair[1].own))
        && path
            .iter()
            .enumerate()
            .all(|(cas_below, ca)| ca.path_len.is_none_or(|most| cas_below <= most.into()))
}

/// What one issuer's users have been led to rely on.
#[derive(Clone, Default)]
struct Past {
    /// Roots that it has signed under.
    signed: BTreeMap<Link, Read>,
    first_trusted: BTreeMap<Link, Time>,
    current_root: Option<Link>,
}

#[derive(Clone, Default)]
pub struct Promises {
    issuers: BTreeMap<Id, Past>,
    /// Roots that a deleted issuer signed under. Its successor need not keep one, but may return to one that it has kept.
    signed_before_deletion: BTreeSet<(Id, Link)>,
    ever_distrusted: BTreeSet<Fingerprint>,
    /// When each issuer last switched away from each root.
    stepped_down: BTreeMap<(Id, Link), Time>,
    /// Roots that `retireAfter` took out as it should, or that their issuer could not know of.
    retired: BTreeSet<Link>,
    /// A root that is narrowed takes the place of its wider selves, however long they would last.
    narrowed: BTreeMap<Link, Time>,
    /// For each claimant that has looked since its last edit, the key that KMS showed it, if any.
    looks: BTreeMap<Id, Option<usize>>,
    /// A moved alias is followed at the next look, and nothing can be promised of it until then.
    has_alias_moved: bool,
}

impl Promises {
    pub fn note_edit(&mut self, issuer: &Issuer) {
        let keys = issuer
            .spec
            .trust_bundle
            .iter()
            .flat_map(|bundle| bundle.distrusted_keys.iter().flatten());
        self.ever_distrusted
            .extend(keys.map(|key| key.parse::<Fingerprint>().unwrap()));
        self.looks.remove(&issuer.id);
    }

    /// Only a ConfigMap carries an issuer's own past over to the next of its name.
    pub fn note_deletion(&mut self, id: &Id, leaves_config_map: bool) {
        self.looks.remove(id);
        if !leaves_config_map {
            let signed = self.issuers.remove(id).unwrap_or_default().signed;
            self.signed_before_deletion
                .extend(signed.into_keys().map(|root| (id.clone(), root)));
        }
    }

    /// An issuer is applied again with no ConfigMap, while another is deleted. If that was the last
    /// below it, nothing tells it of its old roots, and they leave a child that comes back too.
    pub fn note_forgetting(&mut self, id: &Id) {
        let own = self
            .signed_before_deletion
            .iter()
            .filter(|(of, _)| of == id);
        self.retired.extend(own.map(|(_, root)| root.clone()));
    }

    pub fn note_moved_alias(&mut self) {
        self.has_alias_moved = true;
    }

    pub fn note_look(&mut self, id: &Id, key: usize, fault: Option<Class>) {
        match fault {
            None => drop(self.looks.insert(id.clone(), Some(key))),
            Some(Class::Unavailable) => {}
            Some(_) => drop(self.looks.entry(id.clone()).or_insert(None)),
        }
    }

    fn must_stay(&self, root: &Read, now: Time) -> bool {
        let until = self
            .narrowed
            .get(&root.own)
            .map_or(root.not_after, |end| root.not_after.min(*end));
        now < until
            && !self.ever_distrusted.contains(&root.key)
            && !self.retired.contains(&root.own)
    }
}

impl World {
    pub fn require(&self, holds: bool, broken: impl FnOnce() -> String) {
        assert!(holds, "{}\nafter:\n{}", broken(), self.story.join("\n"));
    }

    /// Those that could sign a certificate now.
    pub fn signers(&self) -> Vec<(std::sync::Arc<Issuer>, std::sync::Arc<SigningCa>)> {
        let signer = |id| match self.controller.offers.find(id, &self.controller.registry) {
            Availability::Ready(signer) => {
                Some(signer).filter(|signer| signer.chain.not_after() > self.now)
            }
            Availability::NotReady(_) | Availability::Undecided => None,
        };
        let all = self.cluster.issuers.iter();
        all.filter_map(|(id, issuer)| Some((issuer.clone(), signer(id)?)))
            .collect()
    }

    /// Rules 1 and 3, which hold between any two steps.
    pub fn check_signers(&mut self) {
        for (issuer, signer) in self.signers() {
            let (id, chain) = (&issuer.id, chain_of(&signer));
            self.check_key_use(id, &signer.key);
            for bundle in [
                read_pem(signer.trust_bundle.as_bytes()),
                read_field(&issuer.status.trust_bundle),
            ] {
                self.require(verifies(&chain, &bundle, self.now), || {
                    format!("rule 1: {id} signs with a chain that its bundle refuses")
                });
            }
            let root = chain.last().unwrap();
            // A frozen bundle cannot follow a renewal, but it never lacks the CA itself.
            let is_published = self.cluster.published(id).all(|bundle| {
                let roots = read_pem(bundle.roots.as_bytes());
                roots.iter().any(|published| published.own == root.own)
                    || forgery::is_still_forged(id, bundle)
            });
            let was_distrusted = self.promises.ever_distrusted.contains(&root.key);
            self.require(is_published || was_distrusted, || {
                format!(
                    "rule 1: {id} signs under a root that its ConfigMap or ClusterTrustBundle lacks"
                )
            });
            let signed = &mut self.promises.issuers.entry(id.clone()).or_default().signed;
            let known = signed.entry(root.own.clone()).or_insert(root.clone());
            known.not_after = known.not_after.max(root.not_after);
        }
    }

    /// Rule 1, across a hierarchy: peers of a child trust the bundle of any issuer above it.
    pub fn check_settled(&self) {
        for (issuer, signer) in self.signers() {
            let chain = chain_of(&signer);
            for above in issuer
                .status
                .current
                .ancestors
                .iter()
                .filter_map(|above| self.ancestor(&issuer.id, above))
            {
                let roots = read_field(&above.status.trust_bundle);
                let root = chain.last().unwrap();
                let is_trusted = roots.iter().any(|trusted| trusted.own == root.own)
                    || !self.promises.must_stay(root, self.now);
                self.require(is_trusted, || {
                    format!(
                        "rule 1: {} signs under a root that {} has lost",
                        issuer.id, above.id
                    )
                });
            }
        }
    }

    fn ancestor(&self, of: &Id, above: &Ancestor) -> Option<&Issuer> {
        let id = Id::new(
            Kind::of_issuer(&above.kind)?,
            of.namespace.as_deref(),
            &above.name,
        );
        self.cluster
            .issuers
            .get(&id)
            .map(AsRef::as_ref)
            .filter(|above| above.status.current.certificate.is_some())
    }

    /// Rule 2, for the roots that `retireAfter` takes out. The ConfigMap loses them even if a crash follows.
    pub fn check_retirement(&mut self, before: &Issuer, outcome: &Outcome, sight: &Sight) {
        let (id, now) = (&before.id, self.now);
        let link = |ca| root_of(ca).map(|root| root.own);
        let current = link(&outcome.status.current);
        if let Some(old) = link(&before.status.current).filter(|old| Some(old) != current.as_ref())
        {
            self.promises.stepped_down.insert((id.clone(), old), now);
        }
        let stay = before
            .spec
            .rotation
            .as_ref()
            .and_then(|rotation| rotation.retire_after.as_deref());
        let Some(stay) = stay
            .filter(|_| current.is_some())
            .map(|text| parse_duration(text).unwrap())
        else {
            return;
        };
        let bundle = read_field(&outcome.status.trust_bundle);
        let signed = self
            .promises
            .issuers
            .get(id)
            .map(|past| past.signed.clone());
        let earlier = read_field(&before.status.trust_bundle);
        for root in signed
            .iter()
            .flat_map(BTreeMap::values)
            .chain(earlier.iter())
        {
            let is_retired = |step: &Progress| *step == Progress::RootRetired { key: root.key };
            let is_own = |status: &IssuerStatus| {
                let keyring = Keyring::read(status);
                let mut own = keyring.roots();
                own.any(|(own, _)| read_one(own.der()).own == root.own)
            };
            // A root that it has retired may stay for a while, as one of a new parent's.
            let is_kept = || {
                bundle.iter().any(|kept| kept.own == root.own)
                    && (is_own(&outcome.status) || !is_own(&before.status))
            };
            if !self.promises.must_stay(root, now)
                || !outcome.progress.iter().any(is_retired)
                || is_kept()
            {
                continue;
            }
            let since = self
                .promises
                .stepped_down
                .get(&(id.clone(), root.own.clone()));
            let has_leaf = self
                .leaves_under(id)
                .any(|leaf| read_one(leaf.root.der()).own == root.own);
            let has_child = self.signers().iter().any(|(below, signer)| {
                let mut ancestors = below.status.current.ancestors.iter();
                ancestors.any(|above| {
                    self.ancestor(&below.id, above)
                        .is_some_and(|above| above.id == *id)
                }) && read_one(signer.chain.root().der()).own == root.own
            });
            for (is_broken, how) in [
                (*sight == Sight::Loading, "before the lists are whole"),
                (
                    since.is_some_and(|since| since.until(now) < stay),
                    "too soon",
                ),
                (has_leaf, "under a certificate"),
                (has_child, "under a child's CA"),
            ] {
                self.require(!is_broken, || {
                    format!("rule 2: {id} retires the root {} {how}", root.own.name)
                });
            }
            self.promises.retired.insert(root.own.clone());
        }
    }

    /// Rule 2, for a status that is about to replace `before`'s.
    pub fn check_outcome(&mut self, before: &Issuer, outcome: &Outcome) {
        let (id, now, status) = (&before.id, self.now, &outcome.status);
        let Some(current) = root_of(&status.current) else {
            return;
        };
        if current.path_len.is_some() {
            let end = self
                .promises
                .narrowed
                .entry(current.own.clone())
                .or_insert(current.not_after);
            *end = current.not_after.min(*end);
        }
        let (bundle, mut past) = (
            read_field(&status.trust_bundle),
            self.promises.issuers.remove(id).unwrap_or_default(),
        );
        let has = |root: &Read| bundle.iter().any(|trusted| trusted.own == root.own);
        for root in past
            .signed
            .values()
            .filter(|root| self.promises.must_stay(root, now))
        {
            self.require(has(root), || {
                format!("rule 2: {id} has lost the root {}", root.own.name)
            });
        }
        let (parent, earlier_parent) = (
            status.current.ancestors.first(),
            before.status.current.ancestors.first(),
        );
        if parent.is_some_and(|parent| self.ancestor(id, parent).is_none()) {
            for root in read_field(&before.status.trust_bundle)
                .iter()
                .filter(|root| self.promises.must_stay(root, now))
            {
                self.require(has(root), || {
                    format!(
                        "rule 2: {id} has lost the root {} with its parent",
                        root.own.name
                    )
                });
            }
        }

        for root in bundle.iter() {
            past.first_trusted.entry(root.own.clone()).or_insert(now);
        }
        let is_switch = past
            .current_root
            .replace(current.own.clone())
            .is_some_and(|earlier| earlier != current.own);
        let rotation = before.spec.rotation.clone().unwrap_or_default();
        let was_asked_for = rotation.overlap.is_some()
            || rotation
                .sign_after
                .is_some_and(|time| Time::parse(&time).unwrap() <= now);
        // A parent does the waiting for its children.
        let follows_parent = parent.is_some()
            && (parent == earlier_parent || before.status.current.certificate.is_none());
        let has_waited = past
            .first_trusted
            .get(&current.own)
            .is_some_and(|since| since.until(now) >= Duration::from_hours(2160));
        let mut earlier = read_field(&before.status.trust_bundle).to_vec().into_iter();
        let returns = earlier.any(|root| root.own == current.own)
            && (self.promises.signed_before_deletion).contains(&(id.clone(), current.own.clone()));
        let is_in_order = !is_switch
            || was_asked_for
            || follows_parent
            || has_waited
            || past.signed.contains_key(&current.own)
            || returns;
        self.require(is_in_order, || {
            format!(
                "rule 2: the root {} of {id} skips its overlap",
                current.own.name
            )
        });
        // It has signed from here on, as far as any later overlap goes.
        past.signed.entry(current.own.clone()).or_insert(Read {
            not_after: now,
            ..current
        });
        self.promises.issuers.insert(id.clone(), past);
    }

    /// Rule 3.
    pub fn check_key_use(&self, by: &Id, key: &KeyRef) {
        let (Some(namespace), fingerprint) = (
            by.namespace.as_deref(),
            aws::fingerprint(self.cluster.kms.resolve(&key.arn)),
        ) else {
            return;
        };
        let status = &self.cluster.issuers[by].status;
        let own = [&status.current]
            .into_iter()
            .chain(status.rotation.iter().map(|staged| &staged.ca));
        let is_established = own
            .flat_map(|ca| read_field(&ca.certificate).to_vec())
            .any(|ca| ca.key == fingerprint);
        // Until a claimant has looked, only a tenant that is new to its key has to wait.
        let holds = |claimant: &Id, key_id: &str| match self.promises.looks.get(claimant) {
            Some(seen) => seen.map(aws::fingerprint) == Some(fingerprint),
            None => {
                !is_established
                    && !self.promises.has_alias_moved
                    && aws::fingerprint(self.cluster.kms.resolve(key_id)) == fingerprint
            }
        };
        if let Some(kms_key) = &self.cluster.key {
            let is_listed = kms_key
                .spec
                .allowed_namespaces
                .iter()
                .flatten()
                .any(|listed| listed == namespace);
            if is_listed && kms_key.status.public_key_sha256 == Some(fingerprint.to_string()) {
                return;
            }
            self.require(
                is_listed || !holds(&key_id(), &kms_key.spec.alias_name),
                || format!("rule 3: {by} signs with the KMSKey's key"),
            );
        }
        for owner in self
            .cluster
            .issuers
            .values()
            .filter(|issuer| issuer.id.kind == Kind::ClusterIssuer)
        {
            let status = &owner.status;
            let staged = status.rotation.iter().map(|staged| &staged.ca.certificate);
            let mut held = staged
                .chain([&status.current.certificate])
                .chain(status.retired.iter().map(|retired| &retired.certificate));
            let is_held = held.any(|ca| read_field(ca).iter().any(|ca| ca.key == fingerprint))
                || holds(&owner.id, owner.spec.key_id.as_ref().unwrap());
            self.require(!is_held, || {
                format!("rule 3: {by} signs with a key of {}", owner.id)
            });
        }
    }
}
