//! Finds the account that the controller runs as, and those of its flags that `check` goes by.

use std::ffi::OsString;

use clap::Parser;

use super::Check;
use super::accounts::{Account, Deployment, action};
use crate::api::GROUP;
use crate::cli::cluster_resource_namespace;
use crate::cli::flags::{Flags, with_two_dashes};
use crate::s3::Location;

const LABELS: &str = "app.kubernetes.io/name=kms-issuer";

/// How to reach AWS is not among these: `check` takes that only from its own process.
#[derive(Clone)]
pub struct Settings {
    pub cluster_resource_namespace: String,
    pub needs_approval: bool,
    pub lease_namespace: Option<String>,
    pub has_consul_webhook: bool,
    pub record_urls: Vec<Location>,
    /// Those to which its rights to Secrets and ConfigMaps are confined. None means all.
    pub data_namespaces: Vec<String>,
}

pub struct Controller {
    pub account: Account,
    pub settings: Settings,
}

impl Settings {
    pub fn of_this_process(flags: &Flags, client: &kube::Client) -> Self {
        Self {
            cluster_resource_namespace: cluster_resource_namespace(flags),
            ..Self::of(flags, client.default_namespace())
        }
    }

    fn of(flags: &Flags, pod_namespace: &str) -> Self {
        let or_pods = |flag: &Option<String>| flag.as_deref().unwrap_or(pod_namespace).to_owned();
        Self {
            cluster_resource_namespace: or_pods(&flags.cluster_resource_namespace),
            needs_approval: flags.enable_approved_check,
            lease_namespace: flags
                .leader_elect
                .then(|| or_pods(&flags.leader_election_namespace)),
            has_consul_webhook: flags.webhook_bind_address.0.is_some(),
            record_urls: flags.record_url.clone(),
            data_namespaces: flags.config_map_namespaces.clone(),
        }
    }

    /// None if its arguments are not this version's. Flags that were given to `check` win.
    fn of_deployment(deployment: &Deployment, own: &Flags) -> Option<Self> {
        let arguments = deployment.arguments.iter().map(OsString::from);
        let line = with_two_dashes(std::iter::once("kms-issuer".into()).chain(arguments));
        let mut flags = Flags::try_parse_from(line).ok()?;
        flags.enable_approved_check &= own.enable_approved_check;
        if let Some(namespace) = &own.cluster_resource_namespace {
            flags.cluster_resource_namespace = Some(namespace.clone());
        }
        Some(Self::of(&flags, &deployment.namespace))
    }
}

impl Check<'_> {
    /// `named` is the account that the user says it runs as.
    pub(super) async fn find_controllers(&mut self, named: Option<&Account>) -> Vec<Controller> {
        match (self.running_controllers().await, named) {
            (found, Some(account)) => {
                let first = found.unwrap_or_default().into_iter().next();
                let settings = first.map_or_else(|| self.settings.clone(), |one| one.settings);
                let account = account.clone();
                vec![Controller { account, settings }]
            }
            (Ok(found), None) => found,
            (Err(why), None) => {
                let fix = "name its account with --controller-service-account";
                let text =
                    format_args!("{why}, so the controller's rights were not checked; {fix}");
                self.warn("rights", text);
                Vec::new()
            }
        }
    }

    async fn running_controllers(&self) -> Result<Vec<Controller>, String> {
        let controller = |account: &Account, settings: Option<Settings>| Controller {
            account: account.clone(),
            settings: settings.unwrap_or_else(|| self.settings.clone()),
        };
        let own = || Ok(vec![controller(&Account::Own, None)]);
        if self.is_in_pod {
            return own();
        }
        let deployments = match Deployment::labelled(&self.client, LABELS).await {
            Some(deployments) => deployments,
            None if self.may_be_controller(&Account::Own).await => return own(),
            None => return Err("Deployments cannot be listed".to_owned()),
        };
        let mut found = Vec::new();
        for deployment in &deployments {
            // Anyone may put our label on a Deployment, so its flags count only with a controller's rights.
            if self.may_be_controller(&deployment.account).await {
                let settings = Settings::of_deployment(deployment, self.flags);
                found.push(controller(&deployment.account, settings));
            }
        }
        match &deployments[..] {
            _ if !found.is_empty() => Ok(found),
            [] => Err(format!("no Deployment has the label {LABELS}")),
            [only] => Ok(vec![controller(&only.account, None)]),
            _ => Err(format!(
                "no Deployment with the label {LABELS} may write our objects' status"
            )),
        }
    }

    async fn may_be_controller(&self, account: &Account) -> bool {
        let writing = action("patch", GROUP, "kmsclusterissuers/status");
        matches!(account.may(&self.client, writing).await, Ok(true))
    }
}
