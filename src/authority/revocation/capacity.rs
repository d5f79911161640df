//! How many entries a CRL takes, and whose.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::api::reason::Reason;
use crate::authority::ledger::{Entry, Ledger, Ledgers, Tenant};
use crate::authority::problem::Problem;
use crate::fair::budget::{self, Budget};
use crate::fair::{Full, Quota};
use crate::pki::serial::Serial;

/// What a CRL counts as, beside its entries.
const ENTRIES_PER_CRL: usize = 12;
const BYTES_IN_CRL_PER_ENTRY: usize = 56;
/// In a map whose nodes may be half full, and in the CRL, of which the public port has a copy.
const BYTES_IN_MEMORY_PER_ENTRY: usize =
    2 * size_of::<(Serial, Entry)>() + 2 * BYTES_IN_CRL_PER_ENTRY;
const ENTRIES_PER_SECOND_OF_LIFE: u32 = 32;

/// The room in one CRL.
pub struct CrlCapacity {
    pub limit: usize,
    used: usize,
    by_tenant: BTreeMap<Tenant, usize>,
    /// Tenants' entries for certificates that the cluster has not shown.
    unseen: usize,
}

impl CrlCapacity {
    pub fn new(limit: usize, ledger: Option<&Ledger>) -> Self {
        let mut capacity = Self {
            limit,
            used: 0,
            by_tenant: BTreeMap::new(),
            unseen: 0,
        };
        let entries = ledger.into_iter().flat_map(Ledger::entries);
        entries.for_each(|entry| capacity.take(entry));
        capacity
    }

    pub fn take(&mut self, entry: &Entry) {
        self.used += 1;
        if let Some(tenant) = entry.tenant {
            *self.by_tenant.entry(tenant).or_default() += 1;
            self.unseen += usize::from(entry.is_unseen);
        }
    }

    /// A tenth is for the issuer's own namespace. Another stops once it holds a quarter of what is
    /// free of the rest, so that each leaves room for the next.
    pub fn check(&self, entry: &Entry) -> Result<(), Problem> {
        const WAY_OUT: &str = "it is added once earlier entries have expired";
        let (limit, free) = (self.limit, self.limit.saturating_sub(self.used));
        let held = |tenant| self.by_tenant.get(&tenant).copied().unwrap_or(0);
        let message = match entry.tenant.map(held) {
            _ if free == 0 => format!(
                "the CA's CRL is at its limit of {limit} entries; {WAY_OUT}, or rotate to a new key and name and distrust this key"
            ),
            Some(held) if held * 4 >= free.saturating_sub(limit / 10) => format!(
                "this namespace has used its share of the CA's CRL, with {held} of at most {limit} entries; \
                 {WAY_OUT}, or ask the issuer's owner to revoke the certificate"
            ),
            // These cost nothing to make up, and outlast their namespaces.
            Some(_) if entry.is_unseen && self.unseen >= limit / 2 => format!(
                "this cluster does not hold the certificate, and such entries have used their half of the CA's CRL; \
                 {WAY_OUT}, or ask the issuer's owner to revoke the certificate"
            ),
            _ => return Ok(()),
        };
        Err(Problem::new(Reason::LimitExceeded, message))
    }
}

/// What a namespace's KMSIssuers may still add to their CRLs, which every replica holds in memory.
/// A ledger outlives its issuer, so without this a tenant could fill the cluster by renaming its CA.
pub struct EntryQuota<'a> {
    namespace: Option<&'a str>,
    quota: Quota,
    /// For the entries among those whose certificates the cluster has not shown.
    unseen: Quota,
}

/// What it counts as, in entries.
pub fn size(ledger: &Ledger) -> usize {
    let in_crl = ledger.crl.der().len() / BYTES_IN_CRL_PER_ENTRY;
    let listed = in_crl.max(ledger.listed.len());
    let former = ledger.header.former.as_ref();
    let former = former.map_or(0, |ca| ca.certificate.len() / BYTES_IN_MEMORY_PER_ENTRY);
    ENTRIES_PER_CRL + former + listed + ledger.waiting.len() + ledger.spent_keys.len()
}

impl<'a> EntryQuota<'a> {
    pub fn of(namespace: Option<&'a str>, ledgers: &Ledgers) -> Self {
        let (mut quota, mut unseen) = (budget::CRLS.quota(), budget::UNSEEN_IN_CRLS.quota());
        for ledger in ledgers.all().filter(|_| namespace.is_some()) {
            // Only their sum matters, so all the others count as one.
            let owner = ledger.header.namespace.as_deref();
            let owner = owner.map(|owner| namespace.filter(|own| *own == owner).unwrap_or(""));
            quota.force(owner, size(ledger) * BYTES_IN_MEMORY_PER_ENTRY);
            if owner.is_some() {
                let count = ledger.entries().filter(|entry| entry.is_unseen).count();
                unseen.force(owner, count * BYTES_IN_MEMORY_PER_ENTRY);
            }
        }
        Self {
            namespace,
            quota,
            unseen,
        }
    }

    /// Bounds the bytes and signatures that a namespace's refreshes cost. It moves in steps, since
    /// each change has its CRLs signed again.
    pub fn shortest_lifetime(&self) -> Duration {
        let entries = self.quota.held(self.namespace) / BYTES_IN_MEMORY_PER_ENTRY;
        let step = entries.next_power_of_two() as u64;
        Duration::from_secs(step / u64::from(ENTRIES_PER_SECOND_OF_LIFE))
    }

    pub fn spend_on_crl(&mut self) -> Result<(), Problem> {
        self.spend(ENTRIES_PER_CRL, false)
    }

    pub fn spend(&mut self, entries: usize, are_unseen: bool) -> Result<(), Problem> {
        let bytes = entries * BYTES_IN_MEMORY_PER_ENTRY;
        let all = "CRLs of the KMSIssuers";
        let unseen = "CRL entries for certificates that the cluster does not hold";
        (self.quota.check(self.namespace, bytes))
            .map_err(|full| no_room(budget::CRLS, full, all))?;
        if are_unseen {
            (self.unseen.charge(self.namespace, bytes))
                .map_err(|full| no_room(budget::UNSEEN_IN_CRLS, full, unseen))?;
        }
        self.quota.force(self.namespace, bytes);
        Ok(())
    }
}

fn no_room(budget: Budget, full: Full, things: &str) -> Problem {
    let message = format!(
        "{}; have the cluster's operator delete the ConfigMaps of CAs that are gone",
        budget.describe(full, things)
    );
    Problem::new(Reason::LimitExceeded, message)
}
