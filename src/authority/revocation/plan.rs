//! Plans one issuer's CRLs. Each is signed with that issuer's own access to the key, so that naming
//! a CA is never enough to add to its CRL.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::capacity::{CrlCapacity, EntryQuota};
use super::cas::{self, CrlCa};
use super::check::{
    self, AllowedRevocation, KnownCertificate, LONGEST_BACKDATE, RevocationCheck,
    RevocationDecision, Verdict,
};
use super::same_key::{self, SameKey};
use crate::api::id::{Id, Kind};
use crate::api::reason::Reason;
use crate::api::revocation::Revocation;
use crate::api::stored::Issuer;
use crate::authority::ca::{crls, spec};
use crate::authority::directory::Directory;
use crate::authority::key_name;
use crate::authority::ledger::{
    Entries, Entry, FormerCa, Header, Ledger, Ledgers, MOST_ENTRIES, is_compromise,
};
use crate::authority::problem::Problem;
use crate::authority::settings::Settings;
use crate::authority::tenancy::admission::{self, KeyUse};
use crate::authority::tenancy::placement;
use crate::aws::clock::TOLERANCE;
use crate::kms::Class;
use crate::pki::ca_id::CrlId;
use crate::pki::crl::{self, Crl, Edition};
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::time::Time;
use crate::pki::unsigned::Unsigned;
use crate::signer::{KeyRef, SignError};

/// All that the planner knows beside the issuer and its CAs.
pub struct Facts<'a> {
    pub settings: &'a Settings,
    pub directory: &'a dyn Directory,
    /// Of those that name the issuer, at least the ones that have no lasting verdict.
    pub revocations: &'a [Arc<Revocation>],
    /// The last plan left nothing to do, and only KMSRevocations have changed since.
    pub is_routine: bool,
    pub find: &'a Find<'a>,
}

/// Gives the cluster's certificates with these serials.
type Find<'a> = dyn Fn(&BTreeSet<Serial>) -> Vec<(Serial, KnownCertificate)> + 'a;

/// The CRLs to sign for one issuer, and what becomes of its KMSRevocations.
#[derive(Default)]
pub struct Plan {
    pub cas: Vec<CrlCa>,
    pub drafts: Vec<Draft>,
    /// Why a CA's CRL is not as it should be.
    pub troubles: BTreeMap<CrlId, Problem>,
    /// When a CRL that has no draft is next due.
    pub deadline: Option<Time>,
    decisions: Vec<(Arc<Revocation>, RevocationDecision)>,
}

/// The next CRL of one CA.
pub struct Draft {
    pub ca: CrlCa,
    pub key: KeyRef,
    /// The key's ARN is a tenant's word or the bucket's, so KMS must first show that it is this CA's key.
    pub must_confirm_key: bool,
    /// The ledger that this follows.
    pub before: Option<Arc<Ledger>>,
    /// The KMSRevocations whose entries are new or amended.
    pub revocations: Vec<(Arc<Revocation>, Serial)>,
    most_entries: usize,
    added: Entries,
    added_keys: BTreeSet<KeyMark>,
    header: Header,
    edition: Edition,
    /// The issuer is trusted to add to this ledger without signing first.
    may_record: bool,
}

/// One CA's CRL, while entries are added to it.
struct OpenCrl<'a> {
    ca: &'a CrlCa,
    key: Option<KeyRef>,
    ledger: Option<&'a Arc<Ledger>>,
    capacity: CrlCapacity,
    added: Entries,
    /// To refuse, though no entry has them.
    added_keys: BTreeSet<KeyMark>,
    revocations: Vec<(Arc<Revocation>, Serial)>,
}

impl<'a> OpenCrl<'a> {
    fn new(ca: &'a CrlCa, issuer: &Issuer, ledgers: &'a Ledgers) -> Self {
        let ledger = ledgers.get(ca.id);
        let signing = spec::signing_key(&issuer.spec, &ca.certificate.key);
        let fitting = signing.as_ref();
        let fitting = fitting.and_then(|key| crl::most_entries(&ca.certificate, key));
        let arn = ca.key_arn.clone();
        Self {
            capacity: CrlCapacity::new(fitting.unwrap_or(MOST_ENTRIES), ledger.map(Arc::as_ref)),
            key: signing.map(|signing| KeyRef { arn, signing }),
            added: Entries::new(),
            added_keys: BTreeSet::new(),
            revocations: Vec::new(),
            ledger,
            ca,
        }
    }

    /// True if it is news.
    fn add(&mut self, entry: &Entry, quota: &mut EntryQuota<'_>) -> Result<bool, Problem> {
        let serial = entry.revoked.serial;
        let known = self.added.get(&serial);
        let entry = match known.or_else(|| self.ledger?.entry(&serial)) {
            Some(known) if known.amended_by(entry) == *known => return Ok(false),
            Some(known) => known.amended_by(entry),
            None => {
                self.capacity.check(entry)?;
                quota.spend(1, entry.is_unseen)?;
                self.capacity.take(entry);
                *entry
            }
        };
        self.added.insert(serial, entry);
        Ok(true)
    }

    /// Takes only its key. Another CA's serial may also be one of ours.
    fn add_key(&mut self, entry: &Entry, quota: &mut EntryQuota<'_>) -> Result<(), Problem> {
        let is_known = |key: &KeyMark| {
            self.added_keys.contains(key)
                || self.ledger.is_some_and(|one| one.barred_keys.contains(key))
        };
        if let Some(key) = entry.key.filter(|key| !is_known(key)) {
            self.capacity.check(entry)?;
            quota.spend(1, false)?;
            self.added_keys.insert(key);
        }
        Ok(())
    }

    /// Only the bucket says that the CA was this issuer's, and anyone who writes there can say so.
    fn is_only_named_by_bucket(&self, issuer: &Id) -> bool {
        self.ca.is_from_bucket && !self.ledger.is_some_and(|one| one.is_former_of(issuer))
    }
}

/// An issuer and its CAs, as one reconcile sees them.
pub struct IssuerCas {
    pub id: Id,
    /// None if it does not exist.
    pub issuer: Option<Arc<Issuer>>,
    pub cas: Vec<CrlCa>,
}

impl IssuerCas {
    pub fn of(id: &Id, directory: &dyn Directory, now: Time) -> Self {
        let issuer = directory.issuer(id);
        let cas = (issuer.iter()).flat_map(|issuer| cas::of(issuer, directory, now));
        Self {
            id: id.clone(),
            cas: cas.collect(),
            issuer,
        }
    }
}

/// What the verdicts on an issuer's KMSRevocations take from the issuer. While it stays the same,
/// only time and the cluster's certificates can change a verdict that is not `Pending`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanInputs {
    obstacle: Option<Problem>,
    /// Each with its end, and whether it is staged.
    cas: Vec<(CrlId, Time, bool)>,
    /// How often entries leave its CRLs. None if it has none.
    pub refresh_period: Option<Duration>,
}

impl PlanInputs {
    pub fn of(IssuerCas { id, issuer, cas }: &IssuerCas) -> Self {
        let lifetime = (issuer.as_deref().filter(|_| !cas.is_empty()))
            .map(|issuer| crls::lifetime(issuer).unwrap_or(crls::DEFAULT_LIFETIME));
        Self {
            obstacle: check::obstacle(id, issuer.as_deref(), cas),
            cas: (cas.iter().map(|ca| (ca.id, ca.not_after, ca.is_staged))).collect(),
            refresh_period: lifetime.map(crls::refresh_period),
        }
    }
}

pub fn plan(IssuerCas { id, issuer, cas }: IssuerCas, facts: &Facts<'_>, now: Time) -> Plan {
    let ledgers = facts.directory.ledgers();
    let obstacle = check::obstacle(&id, issuer.as_deref(), &cas);
    let Some(issuer) = issuer.as_deref().filter(|_| obstacle.is_none()) else {
        let refused = obstacle
            .into_iter()
            .map(RevocationDecision::Refused)
            .cycle();
        return Plan {
            decisions: facts.revocations.iter().cloned().zip(refused).collect(),
            ..Plan::default()
        };
    };
    // A slip in the lifetime must not let the CRLs run out. The issuer's condition names it.
    let lifetime = crls::lifetime(issuer).unwrap_or(crls::DEFAULT_LIFETIME);
    let mut quota = EntryQuota::of(id.namespace.as_deref(), &ledgers);
    let lifetime = lifetime.max(quota.shortest_lifetime());
    let check = RevocationCheck {
        issuer,
        home: id.home(&facts.settings.cluster_resource_namespace),
        cas: &cas,
        directory: facts.directory,
        ledgers: &ledgers,
        trusted: OnceCell::new(),
        date: now.minus(LONGEST_BACKDATE.min(lifetime / 10)),
        now,
    };
    let mut plan = Plan::default();
    let mut open_crls: Vec<_> = (cas.iter().map(|ca| OpenCrl::new(ca, issuer, &ledgers))).collect();

    for (revocation, mut decision) in facts.revocations.iter().zip(decisions(&check, facts)) {
        if let RevocationDecision::Allowed(allowed) = &decision
            && let Err(problem) = enter(revocation, allowed, &mut open_crls, &mut quota)
        {
            decision = RevocationDecision::Refused(problem);
        }
        plan.decisions.push((revocation.clone(), decision));
    }
    if !facts.is_routine || open_crls.iter().any(|open| !open.added.is_empty()) {
        list_under_same_name_cas(&id, &mut open_crls, &ledgers, &mut quota, now);
    }

    for open in open_crls {
        let (ca, due) = (open.ca, due_at(&open, issuer, lifetime, now));
        if due > now && open.added.is_empty() && open.added_keys.is_empty() {
            plan.deadline = Some(due.min(plan.deadline.unwrap_or(due)));
            continue;
        }
        match draft(open, &check, facts, lifetime, &mut quota) {
            Ok(draft) => plan.drafts.push(draft),
            Err(problem) => drop(plan.troubles.insert(ca.id, problem)),
        }
    }
    Plan { cas, ..plan }
}

/// One for each of the KMSRevocations.
fn decisions(check: &RevocationCheck<'_>, facts: &Facts<'_>) -> Vec<RevocationDecision> {
    let known = look_up(check, facts);
    let judge = |revocation: &Arc<Revocation>| check.decision(revocation, &known);
    let mut decisions: Vec<_> = facts.revocations.iter().map(judge).collect();
    let revoked_ca = |decision: &RevocationDecision| match decision {
        RevocationDecision::Allowed(allowed) => allowed.ca.clone(),
        RevocationDecision::Leaving
        | RevocationDecision::Expired(_)
        | RevocationDecision::Refused(_) => None,
    };
    let revoked_cas: Vec<_> = decisions.iter().filter_map(revoked_ca).collect();
    let same_key = SameKey::find(&revoked_cas, check, facts.directory);
    let mut done = BTreeSet::new();
    for (revocation, decision) in facts.revocations.iter().zip(&mut decisions) {
        let namespace = revocation.id.namespace.as_deref().unwrap_or_default();
        // Once for each key, or many KMSRevocations of one key would take quadratic time.
        if let RevocationDecision::Allowed(allowed) = decision
            && done.insert((
                allowed.entry.key,
                namespace,
                revocation.spec.reason.name(),
                allowed.ca.is_some(),
            ))
        {
            allowed.same_key = same_key.others(allowed, namespace, check);
        }
    }
    decisions
}

/// The certificates that unfinished revocations name by serial, as far as the cluster has them.
fn look_up(check: &RevocationCheck<'_>, facts: &Facts<'_>) -> BTreeMap<Serial, KnownCertificate> {
    let unfinished = |revocation: &Arc<Revocation>| {
        // A certificate that the cluster did not show at first may turn up later.
        let needs_key = is_compromise(check::code(revocation.spec.reason));
        let is_done = |serial: &Serial| {
            let mut recorded = check.recorded(serial);
            let is_whole = |entry: &Entry| !entry.is_unseen && (entry.key.is_some() || !needs_key);
            revocation.was_ready() && recorded.any(|(_, entry)| is_whole(entry))
        };
        let serial = revocation.spec.serial_number.as_ref()?.parse().ok();
        serial.filter(|one| !is_done(one))
    };
    let serials: BTreeSet<_> = facts.revocations.iter().filter_map(unfinished).collect();
    if serials.is_empty() {
        return BTreeMap::new();
    }
    let is_ours = |known: &KnownCertificate| {
        let mut cas = check.cas.iter();
        cas.any(|ca| ca.id.with_same_key_and_name().contains(&known.signer))
    };
    let found = (facts.find)(&serials).into_iter();
    let mut known: BTreeMap<_, _> = found.filter(|(_, known)| is_ours(known)).collect();
    for certificate in same_key::of_children(check, facts.directory) {
        if let Some(serial) = Serial::of(&certificate).filter(|serial| serials.contains(serial))
            && let Some(signer) = check.signer_of(&certificate)
        {
            let of_child = KnownCertificate {
                signer: signer.id,
                not_after: certificate.validity.not_after,
                key: KeyMark::of(&certificate.key),
                is_of_child: true,
            };
            known.insert(serial, of_child);
        }
    }
    known
}

/// A full CRL does not keep the entry from the others.
fn enter(
    revocation: &Arc<Revocation>,
    allowed: &AllowedRevocation,
    open_crls: &mut [OpenCrl<'_>],
    quota: &mut EntryQuota<'_>,
) -> Result<(), Problem> {
    let keeper = allowed.other_ca.as_ref().map(|other| other.keeper);
    let keeper = open_crls.iter_mut().find(|open| Some(open.ca.id) == keeper);
    let mut outcome = keeper.map_or(Ok(()), |open| open.add_key(&allowed.entry, quota));
    for (signer, entry) in allowed.entries() {
        let Some(open) = open_crls.iter_mut().find(|open| open.ca.id == signer) else {
            continue;
        };
        match open.add(entry, quota) {
            Ok(true) => (open.revocations).push((revocation.clone(), entry.revoked.serial)),
            Ok(false) => {}
            Err(problem) => outcome = Err(problem),
        }
    }
    outcome
}

/// A CRL speaks for its issuer's name, and Java takes either key's. Only this issuer's own CAs
/// count, since anyone can give a CA of their own that name.
fn list_under_same_name_cas(
    issuer: &Id,
    open_crls: &mut [OpenCrl<'_>],
    ledgers: &Ledgers,
    quota: &mut EntryQuota<'_>,
    now: Time,
) {
    for index in 0..open_crls.len() {
        let (ca, own) = (open_crls[index].ca, open_crls[index].ledger);
        let is_other = |ledger: &&Arc<Ledger>| own.is_none_or(|own| !Arc::ptr_eq(own, ledger));
        let mut theirs: Vec<Entry> = Vec::new();
        for open in open_crls
            .iter()
            .filter(|open| !open.is_only_named_by_bucket(issuer))
        {
            let name = &open.ca.certificate.subject;
            if name.reads_like(&ca.certificate.subject) {
                let others = ledgers.with_same_key_and_name(open.ca.id).filter(is_other);
                theirs.extend(others.flat_map(|ledger| ledger.entries()));
                theirs.extend(open.added.values().filter(|_| open.ca.id != ca.id));
            }
        }
        // One that has expired may still bring the true end of an entry that was copied before.
        let is_known =
            |entry: &Entry| own.is_some_and(|own| own.entry(&entry.revoked.serial).is_some());
        theirs.retain(|entry| entry.not_after > now || is_known(entry));
        for entry in &theirs {
            // Without room here, it is still in the CRL of the key that signed.
            let _ = open_crls[index].add(entry, quota);
        }
    }
}

/// Such a date came from a clock that was wrong, and verifiers refuse a list until then.
fn is_in_future(date: Time, now: Time) -> bool {
    date > now.plus(TOLERANCE)
}

/// Of the issuers that share a CA, the one that signed last goes first, and the others step in if it does not.
fn due_at(open: &OpenCrl<'_>, issuer: &Issuer, lifetime: Duration, now: Time) -> Time {
    let has_more_to_list = |ledger: &Ledger| {
        let has_room = ledger.listed.len() < open.capacity.limit;
        (ledger.waiting.keys()).any(|serial| has_room || ledger.listed.contains_key(serial))
    };
    let Some(ledger) = open.ledger.filter(|ledger| !has_more_to_list(ledger)) else {
        return now;
    };
    let is_unusable = is_in_future(ledger.crl.edition.this_update, now) || ledger.is_outranked();
    // A signature settles the doubt.
    if is_unusable || open.is_only_named_by_bucket(&issuer.id) {
        return now;
    }
    let signed_at = Time::from_unix(ledger.header.signed_at);
    let life = signed_at.until(ledger.crl.edition.next_update);
    let period = crls::refresh_period(life.min(lifetime));
    match ledger.header.signed_by == issuer.uid() {
        true if life.as_secs() != lifetime.as_secs() => now,
        true => signed_at.plus(period),
        false => signed_at.plus(period * 2),
    }
}

fn draft(
    open: OpenCrl<'_>,
    check: &RevocationCheck<'_>,
    facts: &Facts<'_>,
    lifetime: Duration,
    quota: &mut EntryQuota<'_>,
) -> Result<Draft, Problem> {
    let (issuer, now) = (check.issuer, check.now);
    let unusable = || Problem::new(Reason::KeyUnusable, "KMS cannot sign with its kind of key");
    let key = open.key.ok_or_else(unusable)?;
    let earlier = open.ledger.map(|ledger| &ledger.header);
    let signed_last = earlier.is_some_and(|header| header.signed_by == issuer.uid());

    let is_named = key_name::resolved_key(issuer) == Some(key.fingerprint());
    let may_use_unclaimed = facts.settings.issuer_ambient_credentials;
    let tenant = KeyUse::new(issuer, &key, is_named, may_use_unclaimed);
    match &tenant {
        Some(wanted) if signed_last => drop(admission::admit(wanted, facts.directory)?),
        Some(wanted) => admission::admit_new(wanted, Some(&key.arn), facts.directory)?,
        None => {}
    }
    if tenant.is_some() {
        placement::may_revoke(&issuer.id, key.fingerprint(), facts.directory, now)?;
    }
    if earlier.is_none() {
        quota.spend_on_crl()?;
    }

    // From the clock, so that it rises even in a cluster that was restored without its ledgers.
    let by_clock = now.unix().unsigned_abs().saturating_mul(1_000_000);
    let last = open.ledger.map(|ledger| ledger.crl.edition);
    let highest = open.ledger.map(|ledger| ledger.highest_number());
    let dates = open.ledger.into_iter().flat_map(|one| one.waiting.values());
    let dates = dates.chain(open.added.values()).map(|one| one.revoked.date);
    let ca_not_after = open.ca.not_after.unix();
    Ok(Draft {
        edition: Edition {
            number: by_clock.max(highest.map_or(0, |number| number.saturating_add(1))),
            this_update: (dates.chain(last.map(|last| last.this_update)))
                .filter(|date| !is_in_future(*date, now))
                .fold(check.date, Time::max),
            next_update: now.plus(lifetime),
        },
        header: Header {
            revision: earlier.map_or(0, |header| header.revision.saturating_add(1)),
            public_key_sha256: key.fingerprint().to_string(),
            number_floor: None,
            is_kept_for_others: false,
            former: former_after(open.ca, &issuer.id, earlier),
            signed_at: now.unix(),
            signed_by: issuer.uid().to_owned(),
            ca_not_after: earlier.map_or(ca_not_after, |one| one.ca_not_after.max(ca_not_after)),
            namespace: match earlier {
                Some(header) => header.namespace.clone(),
                None => issuer.id.namespace.as_deref().map(str::to_owned),
            },
        },
        ca: open.ca.clone(),
        must_confirm_key: tenant.is_some() || open.ca.is_from_bucket,
        may_record: signed_last || issuer.id.kind == Kind::ClusterIssuer,
        before: open.ledger.cloned(),
        revocations: open.revocations,
        added: open.added,
        added_keys: open.added_keys,
        most_entries: open.capacity.limit,
        key,
    })
}

/// What the ledger says of former owners, once `issuer` has signed its CRL.
fn former_after(ca: &CrlCa, issuer: &Id, earlier: Option<&Header>) -> Option<FormerCa> {
    let known = earlier.and_then(|header| header.former.clone());
    if !ca.is_from_bucket {
        return known;
    }
    let mut issuers = known.map(|known| known.issuers).unwrap_or_default();
    issuers.insert(issuer.to_string());
    Some(FormerCa {
        issuers,
        certificate: ca.certificate.to_pem(),
        key_arn: ca.key_arn.clone(),
    })
}

/// Why a CRL was not signed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub problem: Problem,
    /// The key is out of reach for everyone, which says nothing against this issuer.
    pub is_of_the_key: bool,
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self {
            problem,
            is_of_the_key: false,
        }
    }
}

impl From<SignError> for Failure {
    fn from(error: SignError) -> Self {
        let is_down = |class: Class| class.is_transient() || class == Class::Refused;
        Self {
            is_of_the_key: matches!(&error, SignError::Kms(error) if is_down(error.class)),
            problem: error.into(),
        }
    }
}

/// Spent keys get the room in a ledger that its entries leave.
fn forget_oldest(spent_keys: &mut Vec<KeyMark>, entries: usize) {
    let room_left = MOST_ENTRIES.saturating_sub(entries);
    spent_keys.drain(..spent_keys.len().saturating_sub(room_left));
}

impl Draft {
    /// What the next CRL lists, what must wait for room, and the keys of entries that have left.
    fn contents(&self) -> (Entries, Entries, Vec<KeyMark>) {
        let mut waiting = Entries::new();
        let added_keys = self.added_keys.iter().copied();
        let Some(before) = &self.before else {
            return (self.added.clone(), waiting, added_keys.collect());
        };
        let (mut listed, mut spent_keys) = (before.listed.clone(), before.spent_keys.clone());
        // RFC 5280, 3.3: one CRL from after the certificate's end must have carried it.
        let carried_at = before.crl.edition.this_update.min(self.edition.this_update);
        let has_left = |_: &Serial, one: &mut Entry| one.not_after < carried_at;
        spent_keys.extend(listed.extract_if(.., has_left).filter_map(|one| one.1.key));
        spent_keys.extend(added_keys);
        // Two copies that were merged may hold more than the key can sign.
        for (serial, entry) in before.waiting.iter().chain(&self.added) {
            if listed.len() < self.most_entries || listed.contains_key(serial) {
                listed.insert(*serial, *entry);
            } else {
                waiting.insert(*serial, *entry);
            }
        }
        // Java takes a certificate as good until its entry's date.
        for entry in listed.values_mut() {
            entry.revoked.date = entry.revoked.date.min(self.edition.this_update);
        }
        forget_oldest(&mut spent_keys, listed.len() + waiting.len());
        (listed, waiting, spent_keys)
    }

    pub fn unsigned(&self) -> Result<Unsigned, Problem> {
        let revoked = self.contents().0.into_values().map(|entry| entry.revoked);
        let (ca, key) = (&self.ca.certificate, &self.key.signing);
        Ok(self.edition.listing(revoked, ca, key)?)
    }

    pub fn signed(&self, crl: Crl) -> Ledger {
        let (listed, waiting, spent_keys) = self.contents();
        Ledger::new(self.header.clone(), crl, listed, waiting, spent_keys)
    }

    /// The ledger to store meanwhile, so that deleting a KMSRevocation during an outage undoes nothing.
    pub fn unsigned_for(&self, failure: &Failure) -> Option<Ledger> {
        let is_wanted = self.may_record && failure.is_of_the_key && !self.added.is_empty();
        let before = self.before.as_deref().filter(|_| is_wanted)?.clone();
        let mut waiting = before.waiting;
        waiting.extend(&self.added);
        let header = Header {
            revision: self.header.revision,
            ..before.header
        };
        let mut spent_keys = before.spent_keys;
        forget_oldest(&mut spent_keys, before.listed.len() + waiting.len());
        Some(Ledger::new(
            header,
            before.crl,
            before.listed,
            waiting,
            spent_keys,
        ))
    }
}

impl Plan {
    /// Says which CA it is about, and how to be rid of a retired one whose key is gone.
    pub fn note_trouble(&mut self, ca: &CrlCa, problem: &Problem) {
        let key = ca.certificate.key.fingerprint();
        let is_first = self.cas.first().is_some_and(|first| first.id == ca.id);
        let mut problem = problem.clone();
        if !is_first && !ca.is_staged {
            problem.message = format!(
                "a retired CA must sign its CRL until it expires or its key {key} is in trustBundle.distrustedKeys, but {}",
                problem.message
            );
        }
        self.troubles.insert(ca.id, problem);
    }

    /// Once the drafts are carried out: a verdict for each KMSRevocation that has one.
    pub fn verdicts(&self, ledgers: &Ledgers, now: Time) -> impl Iterator<Item = Verdict> {
        self.decisions
            .iter()
            .filter_map(move |(revocation, decision)| {
                Verdict::of(revocation.clone(), decision, ledgers, &self.troubles, now)
            })
    }
}
