//! Policy edits and requests among the other events. After each, whatever can sign is held to the
//! specs as they are stored at that moment: rule 3's names, and rule 4.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::aws;
use super::rules::{Read, chain_of, read_one};
use super::world::{Cluster, World};
use super::{EVENTS_PER_HISTORY, chosen_seeds};
use crate::api::id::{Id, Kind};
use crate::api::issuer_status::Ancestor;
use crate::api::stored::Issuer;
use crate::pki::csr::VerifiedCsr;
use crate::pki::leaf::{Leaf, LeafError};
use crate::pki::policy::{Allowed, Terms};
use crate::pki::testing::{TestKey, csr_params, csr_pem, terms};
use crate::pki::time::Time;
use crate::signer::SigningCa;

const SEEDS: std::ops::Range<u64> = 0..300;
const REQUESTS_PER_SIGNER: usize = 3;
const SHARED_PATTERN: &str = "{namespace}-*";

/// Each must be the only cause of some refusal, or it would hardly be checked.
const CAUSES: [&str; 9] = [
    "childrenOnly",
    "default list",
    "list",
    "denied",
    "subject",
    "allowCA",
    "maxPathLen",
    "nameConstraints",
    "usage",
];

/// Each must be asked of an outside CA, which leaves it out, above some new CA certificate.
const LEFT_OUT: [&str; 2] = ["maxPathLen left out", "nameConstraints left out"];

#[derive(Debug)]
struct Request {
    /// None for a Kubernetes CSR.
    namespace: Option<String>,
    host: &'static str,
    organization: Option<&'static str>,
    is_ca: bool,
    /// Its CSR has an extended usage, and its `usages` have none.
    is_limited: bool,
}

/// The stored spec of one issuer in a chain.
struct Spec {
    is_cluster_wide: bool,
    fields: Value,
}

fn has(list: &Value, text: &str) -> bool {
    list.as_array()
        .is_some_and(|all| all.contains(&json!(text)))
}

fn is_ending(chain: &[Read], now: Time) -> bool {
    let soon = now.plus(Duration::from_secs(5));
    chain.iter().any(|ca| ca.not_after < soon)
}

impl Spec {
    fn policy(&self, field: &str) -> &Value {
        &self.fields["policy"][field]
    }

    fn permitted_domain(&self) -> Option<&str> {
        self.fields["nameConstraints"]["permitted"]["dnsDomains"][0].as_str()
    }

    fn has_list(&self) -> bool {
        !self.policy("allowedDNSNames").is_null()
    }

    /// The one grant in these histories gives `a` the name pay.test and the organization Payments.
    fn grants_to(&self, request: &Request) -> bool {
        !self.policy("grants").is_null() && request.namespace.as_deref() == Some("a")
    }

    fn gives_host(&self, request: &Request) -> bool {
        let list = self.policy("allowedDNSNames");
        (has(list, "*.{namespace}.svc") && request.has_own_host())
            || (has(list, "**.test") && request.host.contains(".test"))
            || (self.grants_to(request) && request.host == "pay.test")
    }

    fn gives_organization(&self, request: &Request) -> bool {
        request.organization.is_none_or(|name| {
            has(self.policy("allowedOrganizations"), name)
                || (self.grants_to(request) && name == "Payments")
        })
    }

    fn allows_ca(&self) -> bool {
        let lists = [
            "allowedDNSNames",
            "deniedDNSNames",
            "allowedOrganizations",
            "grants",
        ];
        let by_default =
            !self.is_cluster_wide && lists.iter().all(|one| self.policy(one).is_null());
        self.policy("allowCA").as_bool().unwrap_or(by_default)
    }
}

/// The issuers above its CA. A team's key that a cluster issuer has certified is bound during the overlap too.
fn bound_by(issuer: &Issuer) -> Vec<&Ancestor> {
    let (current, spec) = (&issuer.status.current, &issuer.spec);
    let is_team = issuer.id.kind == Kind::Issuer && spec.credentials_secret_ref.is_none();
    let staged = issuer.status.rotation.iter().map(|staged| &staged.ca);
    let certified = staged.filter(|ca| {
        let is_shared = ca
            .ancestors
            .iter()
            .any(|one| one.kind == "KMSClusterIssuer");
        is_team && is_shared && ca.key_sha256 == current.key_sha256
    });
    let later = certified.flat_map(|ca| &ca.ancestors);
    let is_new = |one: &&Ancestor| current.ancestors.iter().all(|known| known.name != one.name);
    current
        .ancestors
        .iter()
        .chain(later.filter(is_new))
        .collect()
}

impl Request {
    fn has_own_host(&self) -> bool {
        (self.namespace.as_ref()).is_some_and(|own| self.host == format!("web.{own}.svc"))
    }

    /// Why the manual says that it is refused, worked out with none of the product's matching.
    fn causes(&self, chain: &[Spec]) -> BTreeSet<&'static str> {
        let named = &chain[0];
        let children_only = named.policy("childrenOnly").as_bool();
        let children_only = children_only.unwrap_or(!named.policy("allowedChildren").is_null());
        let mut all = vec![("childrenOnly", children_only), ("usage", self.is_limited)];
        for (level, spec) in chain.iter().enumerate() {
            let limits_subject = spec.has_list() || !spec.policy("allowedOrganizations").is_null();
            let depth = (level + usize::from(self.is_ca)) as u64;
            let is_too_deep = (spec.fields["maxPathLen"].as_u64()).is_some_and(|most| depth > most);
            let domain = spec.permitted_domain();
            all.extend([
                ("list", spec.has_list() && !spec.gives_host(self)),
                ("denied", has(spec.policy("deniedDNSNames"), self.host)),
                ("subject", limits_subject && !spec.gives_organization(self)),
                ("allowCA", self.is_ca && !spec.allows_ca()),
                ("maxPathLen", is_too_deep),
                (
                    "nameConstraints",
                    domain.is_some_and(|end| !self.host.ends_with(end)),
                ),
            ]);
        }
        let shared: Vec<_> = chain.iter().filter(|spec| spec.is_cluster_wide).collect();
        let is_opened = |spec: &&Spec| spec.has_list() || spec.policy("allowAnyName") == true;
        if self.namespace.is_some() && !shared.is_empty() && !shared.iter().any(is_opened) {
            let is_given = self.has_own_host() || shared.iter().any(|spec| spec.gives_host(self));
            let has_subject = shared.iter().any(|spec| spec.gives_organization(self));
            all.extend([("default list", !is_given), ("subject", !has_subject)]);
        }
        let causes = all.into_iter().filter(|cause| cause.1);
        causes.map(|cause| cause.0).collect()
    }

    /// Whether the limits in the CAs' certificates allow it.
    fn fits(&self, chain: &[Read]) -> bool {
        chain.iter().zip(0..).all(|(ca, cas_below)| {
            let mut domains = ca.permitted_domains.iter();
            let has_room = !self.is_ca || ca.path_len.is_none_or(|most| cas_below < most);
            has_room && (domains.len() == 0 || domains.any(|end| self.host.ends_with(end)))
        })
    }

    fn csr(&self, key: &TestKey) -> VerifiedCsr {
        let host = format!("DNS:{}", self.host);
        let organization = self.organization.map(|name| format!("O:{name}"));
        let names: Vec<_> = organization
            .iter()
            .chain([&host])
            .map(String::as_str)
            .collect();
        let mut params = csr_params(&names);
        if self.is_limited {
            params.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
        }
        VerifiedCsr::parse(csr_pem(&params, key).as_bytes()).unwrap()
    }
}

impl World {
    fn edit_policy(&mut self) {
        let ids: Vec<_> = self.cluster.issuers.keys().cloned().collect();
        let Some(id) = self.rng.choice(ids) else {
            return;
        };
        if self.rng.u8(..6) == 0 {
            return self.ask_outside_ca_for_limits(&id);
        }
        let grant = json!({"namespaces": ["a"], "allowedDNSNames": ["pay.test"], "allowedOrganizations": ["Payments"]});
        let (field, value) = self.pick(&[
            ("allowAnyName", json!(true)),
            ("allowedDNSNames", json!(["*.{namespace}.svc"])),
            ("allowedDNSNames", json!(["**.test"])),
            ("deniedDNSNames", json!(["pay.test"])),
            ("allowedOrganizations", json!(["Example"])),
            ("allowedOrganizations", json!([SHARED_PATTERN])),
            ("grants", json!([grant])),
            ("childrenOnly", json!(true)),
            ("childrenOnly", json!(false)),
            ("allowCA", json!(true)),
            (
                "nameConstraints",
                json!({"permitted": {"dnsDomains": ["test"]}}),
            ),
            (
                "nameConstraints",
                json!({"permitted": {"dnsDomains": ["svc"]}}),
            ),
        ]);
        let value = (self.rng.u8(..4) > 0).then_some(value);
        let patch = match field {
            "nameConstraints" => json!({field: value}),
            _ => json!({"policy": {field: value}}),
        };
        let what = self.patch(&id, patch);
        self.story.push(what);
    }

    /// The outside CA of these histories puts no limits into any certificate.
    fn ask_outside_ca_for_limits(&mut self, id: &Id) {
        let spec = &self.cluster.issuers[id].spec;
        let key = self.cluster.kms.resolve(spec.key_id.as_ref().unwrap());
        let chain = aws::outside_chain(spec.common_name.as_ref().unwrap(), key, 0);
        let constraints = json!({"permitted": {"dnsDomains": ["svc"]}});
        let patch = json!({
            "parentRef": null,
            "externalCA": {"chain": chain},
            "rotation": {"overlap": "0s"},
            "maxPathLen": self.pick(&[None, Some(1), Some(2)]),
            "nameConstraints": self.pick(&[None, Some(constraints)]),
            "policy": {"allowCA": true, "childrenOnly": false},
        });
        let what = self.patch(id, patch);
        self.story.push(what);
    }

    fn random_request(&mut self, issuer: &Issuer) -> Request {
        let namespace = issuer.id.namespace.as_deref();
        let namespace = namespace.unwrap_or(self.pick(&["a", "b"]));
        Request {
            namespace: (self.rng.u8(..8) > 0).then(|| namespace.to_owned()),
            host: self.pick(&[
                "web.a.svc",
                "web.a.svc",
                "web.b.svc",
                "pay.test",
                "www.test",
            ]),
            organization: self.pick(&[None, None, None, Some("Example"), Some("Payments")]),
            is_ca: self.rng.u8(..3) == 0,
            is_limited: self.rng.u8(..10) == 0,
        }
    }

    fn check_requests(&mut self, key: &TestKey) {
        for (issuer, signer) in self.signers() {
            let id = &issuer.id;
            let above = bound_by(&issuer).into_iter();
            let above = above.map(|above| self.issuer_above(id, above).unwrap());
            let chain = std::iter::once(&*issuer).chain(above).map(|one| Spec {
                is_cluster_wide: one.id.kind == Kind::ClusterIssuer,
                fields: json!(one.spec),
            });
            let chain: Vec<_> = chain.collect();
            let is_shared = |spec: &Spec| has(spec.policy("allowedOrganizations"), SHARED_PATTERN);
            self.require(!chain.iter().any(is_shared), || {
                format!("rule 3: {id} signs under a pattern that namespaces share")
            });
            for _ in 0..REQUESTS_PER_SIGNER {
                let request = self.random_request(&issuer);
                self.story.push(format!("  {id} is sent {request:?}"));
                self.check_request(&request, request.csr(key), &chain, &signer);
                self.story.pop();
            }
        }
    }

    fn check_request(
        &mut self,
        request: &Request,
        csr: VerifiedCsr,
        chain: &[Spec],
        ca: &SigningCa,
    ) {
        let terms = Terms {
            namespace: request.namespace.clone(),
            is_ca: request.is_ca,
            ..terms(&[])
        };
        let causes = request.causes(chain);
        let allowed = Allowed::by(ca.policies.iter().map(AsRef::as_ref), csr, terms);
        self.require(allowed.is_ok() == causes.is_empty(), || {
            let refusal = allowed.as_ref().err();
            format!(
                "rules 3 and 4: the specs refuse it for {causes:?}, and the signer for {refusal:?}"
            )
        });
        let Ok(allowed) = allowed else {
            return (self.situations).extend(causes.first().filter(|_| causes.len() == 1));
        };
        let unsigned = match Leaf::build(allowed, ca.issuer(), self.now, &[7; 20]) {
            Ok(leaf) => leaf.unsigned,
            // An old CA may be narrower than its spec.
            Err(LeafError::Breached(_)) if !request.fits(&chain_of(ca)) => return,
            Err(LeafError::ChainEnding(_)) if is_ending(&chain_of(ca), self.now) => return,
            Err(error) => return self.require(false, || error.to_string()),
        };
        self.situations.push("signed");
        let signature = self.cluster.kms.sign(&ca.key.arn, &unsigned).ok();
        let Some(signature) = signature.filter(|_| request.is_ca) else {
            return;
        };
        // Its holder signs without us, so certificates must carry every limit.
        let issued = ca
            .chain
            .extended(unsigned.into_certificate(&signature).unwrap());
        for (level, spec) in chain.iter().enumerate() {
            let carriers: Vec<_> = issued.iter().take(level + 2).collect();
            let room = carriers.iter().zip(0u8..).filter_map(|(one, below)| {
                Some(read_one(one.der()).path_len?.saturating_sub(below))
            });
            let most = spec.fields["maxPathLen"].as_u64();
            let is_short = most.is_none_or(|most| {
                (room.min()).is_some_and(|room| u64::from(room) + (level as u64) < most)
            });
            let domain = spec.permitted_domain();
            let is_constrained = domain.is_none_or(|domain| {
                (carriers.iter()).any(|one| read_one(one.der()).permitted_domains == [domain])
            });
            if !spec.fields["externalCA"].is_null() {
                self.situations.extend(most.map(|_| LEFT_OUT[0]));
                self.situations.extend(domain.map(|_| LEFT_OUT[1]));
            }
            self.require(is_short && is_constrained, || {
                format!("rule 4: the new CA escapes the limits of level {level}")
            });
        }
    }
}

#[test]
fn no_history_signs_what_the_stored_specs_refuse() {
    let seeds = chosen_seeds().unwrap_or(SEEDS);
    let (founded, key) = (World::founded(Cluster::default()), TestKey::p256());
    let mut seen = BTreeSet::new();
    for seed in seeds.clone() {
        let mut world = founded.fork(seed);
        for _ in 0..EVENTS_PER_HISTORY {
            if world.rng.bool() {
                world.step();
            } else {
                world.edit_policy();
                world.check_requests(&key);
                world.settle();
            }
            world.check_requests(&key);
        }
        seen.extend(world.situations);
    }
    let wanted = CAUSES.iter().chain(&LEFT_OUT).chain(&["signed"]);
    let missing: Vec<_> = wanted.filter(|cause| !seen.contains(*cause)).collect();
    assert!(
        missing.is_empty() || seeds != SEEDS,
        "no history came to {missing:?}"
    );
}
