//! Wakes every issuer when our clock goes wrong or is mended.

use std::time::Duration;

use super::triggers::Triggers;
use crate::aws::clock;
use crate::registry::Registry;

/// Nothing tells of a jump of the clock. No signature waits for this: each checks for itself.
const INTERVAL: Duration = Duration::from_secs(1);

/// Never ends.
pub(super) async fn watch(triggers: &Triggers, registry: &Registry) {
    let mut last = Ok(());
    loop {
        tokio::time::sleep(INTERVAL).await;
        clock::report();
        let now = clock::state().check();
        if std::mem::replace(&mut last, now) != now {
            triggers.wake_each(registry, |_| true);
        }
    }
}
