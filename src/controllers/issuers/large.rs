//! A reconcile holds several copies of its issuer and of its parent's bundle, so only a few of large
//! KMSIssuers run at once.

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::api::id::{Id, Kind};
use crate::authority::ca::spec;
use crate::authority::directory::Directory;

const LARGE_BYTES: usize = 16 << 10;
const MOST_AT_ONCE: usize = 4;

pub struct LargeIssuers(Semaphore);

impl Default for LargeIssuers {
    fn default() -> Self {
        Self(Semaphore::new(MOST_AT_ONCE))
    }
}

impl LargeIssuers {
    /// Other issuers do not wait, and get None.
    pub async fn await_turn(
        &self,
        id: &Id,
        directory: &(impl Directory + Sync),
    ) -> Option<SemaphorePermit<'_>> {
        if id.kind != Kind::Issuer || !is_large(id, directory) {
            return None;
        }
        self.0.acquire().await.ok()
    }
}

/// One that is set aside counts, since the reply to a write holds all of it.
fn is_large(id: &Id, directory: &impl Directory) -> bool {
    let Some(issuer) = directory.issuer(id) else {
        return false;
    };
    let parent = spec::parent(&issuer).and_then(|parent| directory.issuer(&parent));
    let bundle = parent.and_then(|parent| parent.status.trust_bundle.clone());
    let inherited = bundle.map_or(0, |bundle| bundle.decode().len());
    issuer.is_set_aside() || issuer.bytes + inherited > LARGE_BYTES
}
