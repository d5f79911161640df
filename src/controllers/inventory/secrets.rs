//! Reads, one at a time and by name, the Secrets of Certificates that have no stored request.

use crate::cluster::secrets::get;
use crate::registry::Inventory;

/// Never ends.
pub async fn read(client: &kube::Client, inventory: Inventory<'_>) {
    // Thousands can fail for one reason, and the issuer's condition has their number.
    let mut last_failure = None;
    loop {
        let unread = inventory.next_unread().await;
        let (namespace, name) = (&*unread.certificate.namespace, &*unread.secret);
        let found = get(client, namespace, name).await.inspect_err(|error| {
            if last_failure.replace(error.code()) != Some(error.code()) {
                tracing::warn!(namespace, name, %error, "a Certificate has no stored request, and its Secret cannot be read; it is retried");
            }
        });
        inventory.end_read(&unread, found.ok());
    }
}
