//! A reconcile holds several copies of its issuer and of its parent's bundle, so only a few of large
//! KMSIssuers run at once.

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::api::id::{Id, Kind};
use crate::authority::ca::spec;
use crate::authority::directory::Directory;
use crate::registry::Registry;

const LARGE_BYTES: usize = 16 << 10;
static TURNS: Semaphore = Semaphore::const_new(4);

/// Other issuers do not wait, and get None.
pub async fn await_turn(id: &Id, registry: &Registry) -> Option<SemaphorePermit<'static>> {
    if id.kind != Kind::Issuer || !is_large(id, registry) {
        return None;
    }
    TURNS.acquire().await.ok()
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
