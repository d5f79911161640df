//! Has cert-manager issue outdated Certificates again, as `cmctl renew` does. The inventory says whose
//! turn it is. Only the Certificate's status is written: cert-manager writes the Secret.

use futures::StreamExt;
use futures::stream;
use serde_json::json;

use crate::api::certificate::{CertificateObject, ISSUING};
use crate::api::condition::Condition;
use crate::authority::inventory::tracked::Reply;
use crate::registry::{Inventory, Trigger};
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, api};
use crate::runtime::lifecycle::Lifecycle;
use crate::runtime::status;

const MOST_AT_ONCE: usize = 16;

/// Runs until shutdown or the loss of the Lease, then finishes what is in flight.
pub async fn run(client: &kube::Client, inventory: Inventory<'_>, lifecycle: &Lifecycle) {
    let turns = stream::unfold((), |()| async {
        let next = lifecycle
            .shutdown
            .run_until_cancelled(inventory.next_trigger());
        Some((next.await?, ())).filter(|_| lifecycle.leadership.is_held())
    });
    let trigger = |trigger: Trigger| async move {
        let reply = report(&trigger, write(client, &trigger).await);
        inventory.end_trigger(&trigger, reply);
    };
    turns.for_each_concurrent(MOST_AT_ONCE, trigger).await;
}

/// Refused if the Certificate has changed at all, so a stale view cannot have it issued twice.
async fn write(client: &kube::Client, trigger: &Trigger) -> Result<(), ApiError> {
    let issuing = Condition {
        type_: ISSUING.to_owned(),
        status: "True".to_owned(),
        reason: Some("Outdated".to_owned()),
        message: Some(format!(
            "{} has this certificate issued again, since {}",
            trigger.issuer,
            trigger.why.cause()
        )),
        last_transition_time: Some(now().to_string()),
        observed_generation: trigger.generation,
    };
    let certificates = api::<CertificateObject>(client, &(), Some(&trigger.certificate.namespace));
    let fields = json!({"conditions": [issuing]});
    status::apply(
        certificates,
        &(),
        &trigger.certificate.name,
        &trigger.version,
        fields,
    )
    .await
}

fn report(trigger: &Trigger, written: Result<(), ApiError>) -> Reply {
    let (namespace, name) = (&*trigger.certificate.namespace, &*trigger.certificate.name);
    match written {
        Ok(()) => {
            let cause = trigger.why.cause();
            tracing::info!(namespace, name, cause, "a Certificate is issued again");
            Reply::Accepted
        }
        Err(error) if error.is_overtaken() => Reply::Overtaken,
        Err(error) => {
            tracing::warn!(namespace, name, %error, "a Certificate could not be triggered; it is retried");
            Reply::Refused
        }
    }
}
