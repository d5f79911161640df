//! After a watch breaks, what we know of its kind may be from before a restore of etcd. The watches
//! recover one by one, so requests wait until their issuer's has.

use super::{Availability, Change, Registry};
use crate::api::id::{Id, Kind};
use crate::signer::Signer;

impl Registry {
    /// As `signer`. A KMSIssuer also rests on cluster issuers and on KMSKeys, but a cluster issuer
    /// never waits for the tenants' list.
    pub fn signer_for_requests(&self, id: &Id) -> Availability<Signer> {
        let bears_on_it = |kind: &Kind| id.kind == Kind::Issuer || *kind == id.kind;
        let outdated = self.outdated.lock();
        let reasons = outdated.iter().filter(|(kind, _)| bears_on_it(kind));
        let worst = reasons.map(|(_, why)| why).max().cloned();
        drop(outdated);
        match worst {
            Some(Some(why)) => Availability::NotReady(why),
            Some(None) => Availability::Undecided,
            None => self.signer(id),
        }
    }

    pub(super) fn note_broken_watch(&self, kind: Kind) {
        self.outdated.lock().entry(kind).or_default();
    }

    /// `code` is the HTTP status of the last failure. The replica stays ready, or it would stop
    /// serving CRLs.
    pub(super) fn note_overdue_list(&self, kind: Kind, code: Option<u16>) {
        let cause = match code {
            Some(401 | 403) => {
                "the API server refuses it; give the controller its rights to list and watch them"
            }
            Some(429) => "the API server is throttling it; this is retried",
            _ => {
                "the API server fails or is slow; this is retried, and the controller's log has the error"
            }
        };
        let why = format!(
            "requests wait until the controller has listed {} again, but {cause}",
            kind.plural()
        );
        let before = self.outdated.lock().insert(kind, Some(why.clone()));
        if before.flatten().as_ref() != Some(&why) {
            tracing::warn!("{why}");
            self.wake_requests();
        }
    }

    fn wake_requests(&self) {
        for issuer in self.issuers() {
            self.announce(&Change::Signer(&issuer.id));
        }
        self.announce(&Change::Lists);
    }

    pub(super) fn note_new_list(&self, kind: Kind) {
        if self.outdated.lock().remove(&kind).is_none() {
            return;
        }
        self.wake_requests();
        // A restore may have set an issuer's ConfigMaps back, and left the issuer as it was.
        if kind != Kind::Key {
            self.ids(kind)
                .iter()
                .for_each(|id| self.note_config_map(id));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_told_why_once_a_list_that_bears_on_them_is_overdue() {
        let registry = Registry::default();
        let told = |kind| match registry.signer_for_requests(&Id::new(kind, Some("a"), "ca")) {
            Availability::NotReady(why) => why,
            _ => String::new(),
        };
        registry.note_broken_watch(Kind::Key);
        assert_eq!(told(Kind::Issuer), "");
        registry.note_overdue_list(Kind::Key, Some(403));
        registry.note_broken_watch(Kind::Key);
        registry.note_broken_watch(Kind::Issuer);
        assert!(told(Kind::Issuer).contains("kmskeys again, but the API server refuses"));
        assert!(told(Kind::ClusterIssuer).contains("was not found"));
        registry.note_new_list(Kind::Key);
        registry.note_new_list(Kind::Issuer);
        assert!(told(Kind::Issuer).contains("was not found"));
    }

    #[test]
    fn requests_are_woken_after_a_broken_watch_though_no_issuer_exists() {
        let registry = Registry::default();
        let (wake, wakes) = std::sync::mpsc::channel();
        registry.subscribe(move |_, change| {
            if let Change::Lists = change {
                wake.send(()).unwrap();
            }
        });
        registry.note_broken_watch(Kind::Issuer);
        registry.note_overdue_list(Kind::Issuer, None);
        assert_eq!(wakes.try_iter().count(), 1);
        registry.note_new_list(Kind::Issuer);
        assert_eq!(wakes.try_iter().count(), 1);
    }
}
