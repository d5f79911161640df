//! What is saved of each issuer's keyring, and which keys are certified under cluster issuers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Change, Registry};
use crate::api::id::{Id, Kind};
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::ca::certified::{self, Certified};
use crate::authority::ca::saved::{SavedKeyring, Summary};
use crate::authority::key_name::KeyName;
use crate::authority::problem::Problem;
use crate::fair::budget::{self, KEYRINGS_CAP_MIB, KEYRINGS_SHARE_MIB};
use crate::fair::{Full, Quota};
use crate::pki::key::Fingerprint;

/// A keyring counts in whole blocks, so a limit on bytes is a limit on their number too.
const BLOCK: usize = 4 << 10;

/// A status shows a certificate at once, and a saved keyring still shows it when the issuer is gone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Status,
    Saved,
}

/// An issuer, where its certificate is shown, and what that certifies.
type Certification = (Id, Origin, Certified);

/// The summaries of saved keyrings, and an index of the keys that are certified.
#[derive(smart_default::SmartDefault)]
pub(super) struct Keyrings {
    pub saved: BTreeMap<Id, Arc<Summary>>,
    /// What the writes that are under way certify.
    being_saved: BTreeMap<Id, Vec<Certified>>,
    /// By key, and by whether they are under a cluster issuer. Each list is in the order of their ends.
    certified: BTreeMap<(Fingerprint, bool), Vec<Certification>>,
    #[default(budget::saved_keyrings(1))]
    room_for_new: Quota,
    #[default(budget::saved_keyrings(2))]
    room_to_grow: Quota,
}

fn in_blocks(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(BLOCK)
}

impl Keyrings {
    pub fn certifications(&self, key: Fingerprint) -> Vec<(Id, Certified)> {
        let list = |is_under| self.certified.get(&(key, is_under)).into_iter().flatten();
        // Thousands of issuers may share a root's key, and this is asked for each signature.
        let all = list(true).chain(list(false).next_back());
        let coming = self.being_saved.iter().flat_map(|(holder, all)| {
            let of_key = all.iter().filter(move |one| one.key == key);
            of_key.map(move |one| (holder, one))
        });
        let all = all.map(|(holder, _, one)| (holder, one)).chain(coming);
        all.map(|(holder, one)| (holder.clone(), one.clone()))
            .collect()
    }
}

impl Registry {
    /// None means that nothing is saved for the issuer.
    pub fn set_saved_keyring(&self, id: &Id, after: Option<Summary>) {
        let (after, namespace) = (after.map(Arc::new), id.namespace.as_deref());
        let cost =
            |summary: &Option<Arc<Summary>>| summary.as_ref().map_or(0, |one| in_blocks(one.bytes));
        let before = {
            let keyrings = &mut *self.keyrings.write();
            let before = keyrings.saved.remove(id);
            keyrings
                .saved
                .extend(after.clone().map(|after| (id.clone(), after)));
            for quota in [&mut keyrings.room_for_new, &mut keyrings.room_to_grow] {
                quota.release(namespace, cost(&before));
                quota.force(namespace, cost(&after));
            }
            before
        };
        let certified =
            |summary: Option<Arc<Summary>>| summary.map_or(Vec::new(), |one| one.certified.clone());
        self.replace_certified(id, Origin::Saved, &certified(before), &certified(after));
    }

    /// Its keys count as certified until `end_saving`. Otherwise another issuer could take one
    /// elsewhere, and sign with it, while the write is on its way.
    pub fn begin_saving(&self, keyring: &SavedKeyring) {
        let being_saved = &mut self.keyrings.write().being_saved;
        being_saved.insert(keyring.issuer.clone(), keyring.certified.clone());
    }

    pub fn end_saving(&self, id: &Id) {
        self.keyrings.write().being_saved.remove(id);
    }

    /// Whether the issuer may save a keyring of this size.
    pub fn check_keyring_room(&self, id: &Id, bytes: usize) -> Result<(), Problem> {
        let keyrings = self.keyrings.read();
        let (quota, held) = match keyrings.saved.get(id) {
            Some(saved) => (&keyrings.room_to_grow, in_blocks(saved.bytes)),
            None => (&keyrings.room_for_new, 0),
        };
        let more = in_blocks(bytes).saturating_sub(held);
        let (whose, limit) = match quota.check(id.namespace.as_deref(), more) {
            Err(Full::Share) if more > 0 => ("this namespace", KEYRINGS_SHARE_MIB),
            Err(Full::Cap) if more > 0 => ("all namespaces", KEYRINGS_CAP_MIB),
            Err(_) | Ok(()) => return Ok(()),
        };
        let message = format!(
            "the saved keyrings of {whose}, those of deleted KMSIssuers included, have reached the limit of {limit} MiB; \
             have an administrator delete some, as docs/how-to/backup.md#saved-keyrings says"
        );
        Err(Problem::new(Reason::LimitExceeded, message))
    }

    pub(super) fn note_certified(&self, id: &Id, before: Option<&Issuer>, after: Option<&Issuer>) {
        let certified = |issuer: Option<&Issuer>| {
            issuer.map_or(Vec::new(), |issuer| {
                certified::in_status(id, &issuer.status)
            })
        };
        self.replace_certified(id, Origin::Status, &certified(before), &certified(after));
    }

    fn replace_certified(&self, id: &Id, from: Origin, before: &[Certified], after: &[Certified]) {
        if before == after {
            return;
        }
        {
            let index = &mut self.keyrings.write().certified;
            let list_of = |one: &Certified| (one.key, one.under.is_some());
            for one in before {
                let mut all = index.remove(&list_of(one)).unwrap_or_default();
                all.retain(|(holder, origin, _)| (holder, *origin) != (id, from));
                index.extend((!all.is_empty()).then_some((list_of(one), all)));
            }
            for one in after {
                let all = index.entry(list_of(one)).or_default();
                let place = all.partition_point(|(.., other)| other.until <= one.until);
                all.reserve_exact(1);
                all.insert(place, (id.clone(), from, one.clone()));
            }
        }
        let gone = before.iter().filter(|one| !after.contains(one));
        let new = after.iter().filter(|one| !before.contains(one));
        for one in gone.chain(new) {
            self.wake_other_holders(id, one);
        }
    }

    /// The other KMSIssuers with that key, unless they are under the same cluster issuer.
    fn wake_other_holders(&self, holder: &Id, certified: &Certified) {
        let Some(under) = certified.under.as_deref() else {
            return;
        };
        for user in self.issuers_with_key(&[KeyName::PublicKey(certified.key)]) {
            let mut above = certified::cluster_issuers(&user.status.current.ancestors);
            let is_under_it = above.any(|name| name == under);
            if user.id.kind == Kind::Issuer && user.id != *holder && !is_under_it {
                self.announce(&Change::Claim(&user.id));
                self.announce(&Change::Signer(&user.id));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pki::testing::at;

    fn id(namespace: &str, name: impl ToString) -> Id {
        Id::new(Kind::Issuer, Some(namespace), &name.to_string())
    }

    /// Saves keyrings of this size until one is refused, and counts them.
    fn flood(registry: &Registry, namespace: &str, bytes: usize) -> usize {
        let summary = Summary {
            digest: [0; 32],
            bytes,
            not_after: at("2030-01-01"),
            certified: Vec::new(),
        };
        let ids = (0..).map(|name| id(namespace, name));
        ids.take_while(|id| registry.check_keyring_room(id, bytes).is_ok())
            .inspect(|id| registry.set_saved_keyring(id, Some(summary.clone())))
            .count()
    }

    #[test]
    fn a_certified_key_takes_no_more_than_is_charged() {
        // A node of the map may be half empty, and each of the two names has an `Arc`'s counts.
        let in_map = 2 * size_of::<((Fingerprint, bool), Vec<Certification>)>();
        let places = 2 * (size_of::<Certification>() + 2 * size_of::<usize>());
        let in_summary = size_of::<Certified>();
        assert!(in_map + places + in_summary <= crate::registry::cost::PER_CERTIFIED_KEY);
    }

    #[test]
    fn floods_are_bounded_in_number_and_bytes_and_leave_room_for_others() {
        let registry = Registry::default();
        assert_eq!(flood(&registry, "many", 10), 8192);
        assert_eq!(flood(&registry, "large", 256 << 10), 76);
        assert_eq!(flood(&registry, "third", 256 << 10), 0);

        let root = Id::new(Kind::ClusterIssuer, None, "root");
        for (id, bytes, fits) in [
            (id("small", "ca"), 2000, true),
            (root, 1 << 20, true),
            (id("many", 7), 200 << 10, true),
            (id("many", "new"), 10, false),
        ] {
            let room = registry.check_keyring_room(&id, bytes);
            assert_eq!(room.is_ok(), fits, "{id}");
        }
        registry.set_saved_keyring(&id("many", 7), None);
        assert!(registry.check_keyring_room(&id("many", "new"), 10).is_ok());
    }
}
