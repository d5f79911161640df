//! Whether pods' requests can be answered at all.

use super::{Change, Registry};
use crate::api::pod_apis::Obstacle;

impl Registry {
    pub fn set_pod_obstacle(&self, obstacle: Option<Obstacle>) {
        if std::mem::replace(&mut *self.pod_obstacle.lock(), obstacle) == obstacle {
            return;
        }
        let issuers = self.known.read().issuers.clone();
        for issuer in issuers.values() {
            if issuer.spec.pod_certificates.is_some() {
                self.announce(&Change::PodRequests(&issuer.id));
            }
        }
    }
}
