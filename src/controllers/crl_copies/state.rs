//! What is known of each issuer's copies.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{CopyId, Outcome};
use crate::api::id::Id;
use crate::authority::revocation::namespaces::CopyTargets;

const MOST_NAMED: usize = 3;

/// What an issuer's copies are to hold, and where.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    pub targets: Arc<CopyTargets>,
    pub text: Arc<str>,
}

struct IssuerCopies {
    source: Source,
    /// Those that exist or are being looked at, with the resource version that held the CRLs.
    known: BTreeMap<CopyId, Option<String>>,
    failed: BTreeMap<CopyId, String>,
}

#[derive(Default)]
pub struct Copies {
    issuers: BTreeMap<Id, IssuerCopies>,
    pub are_namespaces_forbidden: bool,
}

impl Copies {
    /// Gives the copies whose source has changed.
    pub fn set_sources(&mut self, sources: BTreeMap<Id, Source>) -> Vec<CopyId> {
        let (mut earlier, mut changed) = (std::mem::take(&mut self.issuers), Vec::new());
        for (id, source) in sources {
            let mut copies = earlier.remove(&id).unwrap_or_else(|| IssuerCopies {
                source: source.clone(),
                known: BTreeMap::new(),
                failed: BTreeMap::new(),
            });
            if copies.source != source {
                changed.extend(copies.known.keys().chain(copies.failed.keys()).cloned());
                copies.source = source;
            }
            self.issuers.insert(id, copies);
        }
        changed
    }

    pub fn all_targets(&self) -> Vec<(Id, Arc<CopyTargets>)> {
        let all = self.issuers.iter();
        all.map(|(id, copies)| (id.clone(), copies.source.targets.clone()))
            .collect()
    }

    pub fn known_copy_ids(&self) -> Vec<CopyId> {
        let all = self.issuers.values();
        all.flat_map(|copies| copies.known.keys().cloned())
            .collect()
    }

    pub fn count(&self, issuer: &Id) -> usize {
        (self.issuers.get(issuer)).map_or(0, |copies| copies.known.len())
    }

    /// The outer None is for a copy that does not exist, as far as we know.
    pub fn version(&self, copy: &CopyId) -> Option<Option<&str>> {
        let known = self.issuers.get(&copy.issuer)?.known.get(copy)?;
        Some(known.as_deref())
    }

    /// From now on the copy is woken by a change of its source. None if its issuer has no such ConfigMap any more.
    pub fn begin(&mut self, copy: &CopyId) -> Option<Source> {
        let copies = self.issuers.get_mut(&copy.issuer)?;
        if !copies.source.targets.names.contains(&copy.name) {
            copies.known.remove(copy);
            copies.failed.remove(copy);
            return None;
        }
        copies.known.insert(copy.clone(), None);
        Some(copies.source.clone())
    }

    /// Gives the count of the issuer's failures, and whether those have changed.
    pub fn end(&mut self, copy: &CopyId, outcome: Outcome) -> (usize, bool) {
        let Some(copies) = self.issuers.get_mut(&copy.issuer) else {
            return (0, false);
        };
        let before = copies.failed.remove(copy);
        copies.known.remove(copy);
        match outcome {
            Outcome::NoCopy => {}
            Outcome::Current(version) => drop(copies.known.insert(copy.clone(), version)),
            Outcome::Failed(why) => drop(copies.failed.insert(copy.clone(), why)),
        }
        (
            copies.failed.len(),
            copies.failed.get(copy) != before.as_ref(),
        )
    }

    /// For an issuer's condition: how many copies are not as they should be, and why. None if it wants no copies.
    pub fn trouble(&self, issuer: &Id) -> Option<(usize, Option<String>)> {
        let copies = self.issuers.get(issuer)?;
        let has_selector = copies.source.targets.selector.is_some();
        if has_selector && self.are_namespaces_forbidden {
            let why = "crl.namespaceSelector selects nothing, since the controller may not watch namespaces; \
                       allow it get, list and watch on namespaces, as the chart does";
            return Some((copies.failed.len().max(1), Some(why.to_owned())));
        }
        let count = copies.failed.len();
        let named = copies.failed.iter().take(MOST_NAMED);
        let mut reasons: Vec<_> = named
            .map(|(copy, why)| format!("the {copy} {why}"))
            .collect();
        reasons.extend((count > MOST_NAMED).then(|| format!("{} more failed", count - MOST_NAMED)));
        let note = format!(
            "ca.crl is not in every namespace: {}",
            reasons.join(". Also, ")
        );
        (has_selector || count > 0).then(|| (count, Some(note).filter(|_| count > 0)))
    }
}
