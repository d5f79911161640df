//! Keeps a root from being retired under a certificate that no Certificate holds.

use std::time::Duration;

use kube::api::ListParams;

use super::Requests;
use crate::api::certificate::CertificateObject;
use crate::api::id::Id;
use crate::api::request::RequestKind;
use crate::authority::inventory::tracked::{Tracked, is_object_name};
use crate::authority::inventory::{CertificateName, issuer_named};
use crate::authority::request::verdict::{Decision, Requeue};
use crate::authority::request::{Request, Task};
use crate::registry::Hold;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{ApiError, api, call};
use crate::signer::Issued;

/// A reconcile takes milliseconds. After this, the request says what it waits for.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

impl Requests {
    /// Succeeds once the certificate may be published.
    pub(super) async fn hold_root(
        &self,
        request: &Request,
        issued: &Issued,
    ) -> Result<(), Decision> {
        let Task::Sign(approved) = &request.task else {
            return Ok(());
        };
        let hold = Hold {
            issuer: &approved.issuer,
            root: issued.chain().root(),
            not_after: issued.validity.not_after,
        };
        let is_for_certificate = self.is_for_certificate(request, &hold).await;
        let is_for_certificate = is_for_certificate.map_err(|error| {
            let message = format!("its Certificate could not be read ({error}); this is retried");
            Decision::pend(message, Requeue::Retry)
        })?;
        if is_for_certificate {
            return Ok(());
        }
        let _ = tokio::time::timeout(LONGEST_WAIT, self.registry.store_hold(&hold, now())).await;
        let Some(issuer) = self.registry.lacking(&hold, now()).pop() else {
            return Ok(());
        };
        let message = format!(
            "waiting for {issuer} to store how long this certificate needs its root; see that issuer's Ready condition"
        );
        Err(Decision::pend(message, Requeue::Retry))
    }

    /// Anyone can name a Certificate as a request's owner, so the Certificate must be waiting for it.
    async fn is_for_certificate(
        &self,
        request: &Request,
        hold: &Hold<'_>,
    ) -> Result<bool, ApiError> {
        let (RequestKind::CertManager, Some(namespace), Some(made_for)) =
            (request.kind, &request.namespace, &request.made_for)
        else {
            return Ok(false);
        };
        let owner = CertificateName {
            namespace: namespace.as_str().into(),
            name: (*made_for.name).into(),
        };
        let is_waiting = |tracked: &Tracked| tracked.awaits(made_for, hold.issuer);
        if self.registry.inventory().certificate_is(&owner, is_waiting) {
            return Ok(true);
        }
        if self.registry.lacking(hold, now()).is_empty() || !is_object_name(&owner.name) {
            return Ok(false);
        }
        // The watch may be behind, and a needless hold would keep the root for months.
        let found = self.read_certificate(&owner).await?;
        Ok(found.is_some_and(|(object, issuer)| {
            is_waiting(&Tracked::new(&object, issuer, false, now()))
        }))
    }

    /// By a list of one name, which needs no permission beyond the watch's. None if we lack that too.
    async fn read_certificate(
        &self,
        owner: &CertificateName,
    ) -> Result<Option<(CertificateObject, Id)>, ApiError> {
        let api = api::<CertificateObject>(&self.client, &(), Some(&owner.namespace));
        let params = ListParams::default().fields(&format!("metadata.name={}", owner.name));
        let _slot = super::attempt::READS.acquire().await;
        let object = match call(api.list(&params)).await {
            Ok(mut found) => found.items.pop(),
            Err(error) if error.is_outage() => return Err(error),
            Err(_) => None,
        };
        Ok(object.and_then(|object| {
            let issuer = issuer_named(&object.spec.issuer_ref, Some(&owner.namespace))?;
            Some((object, issuer))
        }))
    }
}
