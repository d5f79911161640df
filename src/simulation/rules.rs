//! The rules that always hold. They read certificates with x509-cert, and keep their own record of
//! the past, so that they share no reasoning with the planner.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, NameConstraints, SubjectKeyIdentifier,
};

use super::aws;
use super::roots::Past;
use super::world::{World, key_id};
use crate::api::id::{Id, Kind};
use crate::api::issuer_status::{Ancestor, Base64, CaRecord};
use crate::api::stored::Issuer;
use crate::authority::issuer::Outcome;
use crate::kms::Class;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;
use crate::registry::Availability;
use crate::signer::{KeyRef, SigningCa};

/// What a verifier links a certificate to its issuer by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub name: String,
    key_identifier: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub own: Link,
    issuer: Option<Link>,
    pub key: Fingerprint,
    pub path_len: Option<u8>,
    pub permitted_domains: Vec<String>,
    pub not_after: Time,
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
    let constraints = tbs.get_extension::<NameConstraints>().unwrap();
    let permitted = constraints.and_then(|(_, constraints)| constraints.permitted_subtrees);
    let domains = permitted
        .into_iter()
        .flatten()
        .filter_map(|subtree| match subtree.base {
            GeneralName::DnsName(domain) => Some(domain.to_string()),
            _ => None,
        });
    Read {
        permitted_domains: domains.collect(),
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

pub fn read_one(der: &[u8]) -> Read {
    remembered(der, || Rc::new([read_der(der)]))[0].clone()
}

pub fn read_pem(text: &[u8]) -> Rc<[Read]> {
    remembered(text, || {
        pem::parse_many(text)
            .unwrap()
            .iter()
            .map(|block| read_one(block.contents()))
            .collect()
    })
}

pub fn read_field(field: &Option<Base64>) -> Rc<[Read]> {
    let stored = serde_json::to_value(field).unwrap();
    remembered(stored.as_str().unwrap_or_default().as_bytes(), || {
        field
            .as_ref()
            .map_or(Rc::new([]), |text| read_pem(&text.decode()))
    })
}

pub fn root_of(ca: &CaRecord) -> Option<Read> {
    read_field(&ca.chain)
        .last()
        .or(read_field(&ca.certificate).first())
        .cloned()
}

pub fn chain_of(signer: &SigningCa) -> Vec<Read> {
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

#[derive(Clone, Default)]
pub struct Promises {
    pub issuers: BTreeMap<Id, Past>,
    /// After a crash between an issuer's saved keyring and its status, what the keyring stands for.
    pub only_saved: BTreeMap<Id, Past>,
    /// Until when each key is certified under each cluster issuer.
    certified: BTreeMap<(Fingerprint, String), Time>,
    /// Until when each key has a CA that a KMSIssuer signed with, under no cluster issuer.
    signed_outside: BTreeMap<Fingerprint, Time>,
    /// For each claimant that has looked since its last edit, the key that KMS showed it, if any.
    looks: BTreeMap<Id, Option<usize>>,
    /// Claimants whose alias has moved since their last look. Nothing can be promised of it until the next.
    moved: BTreeSet<Id>,
}

impl Promises {
    pub fn note_edit(&mut self, issuer: &Issuer) {
        self.looks.remove(&issuer.id);
    }

    pub fn note_deletion(&mut self, id: &Id) {
        self.looks.remove(id);
        self.issuers.extend(self.only_saved.remove_entry(id));
    }

    pub fn note_look(&mut self, id: &Id, key: usize, fault: Option<Class>) {
        match fault {
            None => {
                self.looks.insert(id.clone(), Some(key));
                self.moved.remove(id);
            }
            Some(Class::Unavailable) => {}
            Some(_) => drop(self.looks.entry(id.clone()).or_insert(None)),
        }
    }
}

impl World {
    pub fn require(&self, holds: bool, broken: impl FnOnce() -> String) {
        assert!(holds, "{}\nafter:\n{}", broken(), self.story.join("\n"));
    }

    /// Those that could sign a certificate now.
    pub fn signers(&self) -> Vec<(std::sync::Arc<Issuer>, std::sync::Arc<SigningCa>)> {
        let signer = |id| match self.controller.signers.find(id, &self.controller.registry) {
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
            self.check_certified(&issuer, &chain[0]);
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
                let roots = read_pem(bundle.as_bytes());
                roots.iter().any(|published| published.own == root.own)
            });
            let past = self.promises.issuers.entry(id.clone()).or_default();
            past.note_signing(root);
            past.distrusted
                .retain(|out| !is_published || *out != root.own);
            let was_distrusted = past.distrusted.contains(&root.own);
            self.require(is_published || was_distrusted, || {
                format!(
                    "rule 1: {id} signs under a root that its ConfigMap or ClusterTrustBundle lacks"
                )
            });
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
                    || self.promises.issuers[&above.id].is_free_of(&root.own, self.now);
                self.require(is_trusted, || {
                    format!(
                        "rule 1: {} signs under a root that {} has lost",
                        issuer.id, above.id
                    )
                });
            }
        }
    }

    /// Rule 3 excuses a tenant's old key until a claimant has looked, so each must once KMS answers.
    /// Nor may a request be left waiting for a pass that nothing calls for.
    pub fn check_all_have_looked(&self) {
        let (cluster, controller) = (&self.cluster, &self.controller);
        let issuers = cluster.issuers.values();
        let issuers = issuers.filter(|issuer| issuer.id.kind == Kind::ClusterIssuer);
        let issuers = issuers.map(|issuer| (&issuer.id, issuer.spec.key_id.as_ref().unwrap()));
        let keys = cluster
            .key
            .iter()
            .map(|key| (&key.id, &key.spec.alias_name));
        for (id, key_id) in issuers.chain(keys) {
            let key = cluster.kms.resolve(key_id);
            let is_silent = cluster.kms.faults[key] == Some(Class::Unavailable)
                || cluster.kms.failover.is_some_and(|lost| lost.key == key);
            self.require(is_silent || self.promises.looks.contains_key(id), || {
                format!("rule 3: {id} has not asked KMS which key it holds")
            });
        }
        for id in cluster.issuers.keys() {
            let signer = controller.signers.find(id, &controller.registry);
            self.require(!matches!(signer, Availability::Undecided), || {
                format!("{id} needs a pass, and nothing wakes it")
            });
        }
    }

    pub fn issuer_above(&self, of: &Id, above: &Ancestor) -> Option<&Issuer> {
        let kind = Kind::of_issuer(&above.kind)?;
        let id = Id::new(kind, of.namespace.as_deref(), &above.name);
        self.cluster.issuers.get(&id).map(AsRef::as_ref)
    }

    /// None for one that is gone or has no CA.
    pub fn ancestor(&self, of: &Id, above: &Ancestor) -> Option<&Issuer> {
        self.issuer_above(of, above)
            .filter(|above| above.status.current.certificate.is_some())
    }

    pub fn note_moved_alias(&mut self, alias: &str) {
        let issuers = self.cluster.issuers.values();
        let issuers = issuers.filter(|issuer| issuer.spec.key_id.as_deref() == Some(alias));
        let keys = self
            .cluster
            .key
            .iter()
            .filter(|key| key.spec.alias_name == alias);
        let ids = issuers
            .map(|issuer| issuer.id.clone())
            .chain(keys.map(|key| key.id.clone()));
        self.promises.moved.extend(ids);
    }

    /// Whoever can read a status has its certificates for good.
    pub fn note_certified(&mut self, id: &Id, outcome: &Outcome) {
        let status = &outcome.status;
        let staged = status.rotation.iter().map(|staged| &staged.ca);
        for ca in staged.chain([&status.current]) {
            if let Some(above) = ca
                .ancestors
                .iter()
                .find(|above| above.kind == "KMSClusterIssuer")
            {
                let Read { key, not_after, .. } = read_field(&ca.certificate)[0];
                let is_valid = |until: Option<&Time>| until.is_some_and(|until| self.now < *until);
                let is_new = id.kind == Kind::Issuer
                    && self.now < not_after
                    && !is_valid(self.promises.certified.get(&(key, above.name.clone())));
                self.require(
                    !is_new || !is_valid(self.promises.signed_outside.get(&key)),
                    || {
                        format!(
                            "rule 3: {id} has {} certify a key that has signed outside it",
                            above.name
                        )
                    },
                );
                let until = self.promises.certified.entry((key, above.name.clone()));
                let until = until.or_insert(not_after);
                *until = not_after.max(*until);
            }
        }
        if outcome.readiness.message.contains("only under that issuer") {
            self.situations.push("CertifiedElsewhere");
        }
    }

    /// Rule 3, for a key that is certified under a cluster issuer.
    fn check_certified(&mut self, signer: &Issuer, &Read { key, not_after, .. }: &Read) {
        let above = &signer.status.current.ancestors;
        if signer.id.kind == Kind::Issuer && above.iter().all(|above| above.kind == "KMSIssuer") {
            let until = self.promises.signed_outside.entry(key).or_insert(not_after);
            *until = not_after.max(*until);
        }
        for ((certified, name), until) in &self.promises.certified {
            let is_bound = signer.id.kind == Kind::Issuer && *certified == key && self.now < *until;
            let is_under = above
                .iter()
                .any(|above| above.kind == "KMSClusterIssuer" && above.name == *name);
            self.require(!is_bound || is_under, || {
                format!(
                    "rule 3: {} signs outside {name}, which certified its key",
                    signer.id
                )
            });
        }
    }

    /// Rule 3.
    pub fn check_key_use(&self, by: &Id, key: &KeyRef) {
        let (Some(namespace), fingerprint) = (
            by.namespace.as_deref(),
            aws::fingerprint(self.cluster.kms.resolve(&key.arn)),
        ) else {
            return;
        };
        let given = self.cluster.given.get(&self.cluster.kms.resolve(&key.arn));
        if given.is_some_and(|listed| listed.contains(&namespace)) {
            return;
        }
        let status = &self.cluster.issuers[by].status;
        let own = [&status.current]
            .into_iter()
            .chain(status.rotation.iter().map(|staged| &staged.ca));
        let is_established = own
            .flat_map(|ca| read_field(&ca.certificate).to_vec())
            .any(|ca| ca.key == fingerprint);
        // Until a claimant has looked, only a tenant that is new to its key has to wait.
        // `check_all_have_looked` bounds how long that lasts.
        let holds = |claimant: &Id, key_id: &str| match self.promises.looks.get(claimant) {
            Some(seen) => seen.map(aws::fingerprint) == Some(fingerprint),
            None => {
                !is_established
                    && !self.promises.moved.contains(claimant)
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
        self.require(
            self.cluster.has_ambient_credentials && given.is_none(),
            || format!("rule 3: {by} signs with a key that its namespace was not given"),
        );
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
