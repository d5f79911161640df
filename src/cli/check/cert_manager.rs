//! Whether cert-manager is installed, and may approve requests for our issuers.

use k8s_openapi::api::authorization::v1::ResourceAttributes;
use kube::api::ListParams;

use super::Check;
use super::accounts::{Account, Deployment, action};
use crate::api::GROUP;
use crate::api::id::Kind;
use crate::api::request::{RequestKind, RequestObject};
use crate::runtime::kube_api::{api, call};

const NAME: &str = "cert-manager";
const LABELS: &str = "app.kubernetes.io/name=cert-manager,app.kubernetes.io/component=controller";

impl Check<'_> {
    /// `approver` is the account that the user says approves requests.
    pub(super) async fn cert_manager(&mut self, approver: Option<&Account>) {
        let requests = api::<RequestObject>(&self.client, &RequestKind::CertManager, None);
        let outcome = match call(requests.list(&ListParams::default().limit(1))).await {
            Ok(_) => Ok("its CRDs are installed"),
            Err(error) if error.code() == Some(404) => {
                Err("its CRDs are not installed; install cert-manager first".to_owned())
            }
            Err(error) => Err(error.to_string()),
        };
        self.report(NAME, outcome);
        let found = self.cert_managers_account().await;
        if self.settings.needs_approval {
            let usual = Account::service(NAME, NAME);
            self.approver(approver.or(found.as_ref()).unwrap_or(&usual))
                .await;
        } else {
            self.ok("approver", "not needed under --enable-approved-check=false");
        }
    }

    async fn cert_managers_account(&mut self) -> Option<Account> {
        let Some(deployments) = Deployment::labelled(&self.client, LABELS).await else {
            let text = "Deployments cannot be listed, so its controller was not looked for";
            self.warn(NAME, text);
            return None;
        };
        let Some(deployment) = deployments.into_iter().next() else {
            let text = "no Deployment of its controller was found; make sure that it runs";
            self.warn(NAME, text);
            return None;
        };
        if deployment.is_available {
            self.ok(NAME, "its controller is running");
        } else {
            let look = format!("kubectl -n {} get pods", deployment.namespace);
            let text = format_args!("its controller has no available pod; see: {look}");
            self.fail(NAME, text);
        }
        Some(deployment.account)
    }

    async fn approver(&mut self, account: &Account) {
        for kind in [Kind::Issuer, Kind::ClusterIssuer] {
            let signer = format!("{}.{GROUP}/*", kind.plural());
            let approving = ResourceAttributes {
                name: Some(signer.clone()),
                ..action("approve", "cert-manager.io", "signers")
            };
            let outcome = match account.may(&self.client, approving).await {
                Ok(true) => Ok(format!("{account} may approve {signer}")),
                Ok(false) => Err(format!(
                    "{account} may not approve {signer}, so requests hang unapproved; bind it a ClusterRole with the verb approve on \
                     signers.cert-manager.io by that name (the chart's certManagerApprovalRBAC), or name your approver with \
                     --cert-manager-service-account"
                )),
                Err(error) => Err(error.to_string()),
            };
            self.report("approver", outcome);
        }
    }
}
