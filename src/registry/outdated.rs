//! After a watch breaks, what we know of its kind may be from before a restore of etcd. The watches
//! recover one by one, so requests wait until their issuer's has.

use super::{Availability, Change, Registry};
use crate::api::stored::{Id, Kind};
use crate::signer::Signer;

impl Registry {
    /// As `signer`. A KMSIssuer also rests on cluster issuers and on KMSKeys, but a cluster issuer
    /// never waits for the tenants' list.
    pub fn signer_for_requests(&self, id: &Id) -> Availability<Signer> {
        let bears_on_it = |kind: &Kind| id.kind == Kind::Issuer || *kind == id.kind;
        if self.outdated.lock().iter().any(bears_on_it) {
            return Availability::Undecided;
        }
        self.signer(id)
    }

    pub(super) fn note_broken_watch(&self, kind: Kind) {
        self.outdated.lock().insert(kind);
    }

    pub(super) fn note_new_list(&self, kind: Kind) {
        if !self.outdated.lock().remove(&kind) {
            return;
        }
        let issuers = [Kind::ClusterIssuer, Kind::Issuer].map(|kind| self.ids(kind));
        for id in issuers.iter().flatten() {
            self.announce(&Change::Signer(id));
        }
        // A restore may have set an issuer's ConfigMaps back, and left the issuer as it was.
        if kind != Kind::Key {
            self.ids(kind)
                .iter()
                .for_each(|id| self.note_config_map(id));
        }
    }
}
