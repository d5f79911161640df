//! `kms-issuer check`: what is wrong, and how to fix it. It only reads.

mod accounts;
mod cert_manager;
mod certificates;
mod controller;
mod crls;
mod defaults;
mod findings;
mod keys;
mod namespace;
mod object;
mod openness;
mod pods;
mod record;
mod requests;
mod rights;
mod teams;

use std::fmt::Display;
use std::time::Duration;

use futures::{StreamExt, stream};

use self::accounts::Account;
use self::controller::Settings;
use self::findings::{Findings, Format, Status};
use self::keys::KeyCheck;
use super::certificates::find::Finder;
use super::cluster::{add_issuer, for_each, health, scope};
use super::flags::{self, Flags};
use super::in_pod;
use crate::api::crds::UPDATE_COMMAND;
use crate::api::id::Kind;
use crate::api::stored::{Issuer, Key, Stored};
use crate::cluster::crds;
use crate::pki::time::parse_duration;
use crate::registry::Registry;
use crate::runtime::kube_api::{api, call};
use crate::{aws, kms};

/// Each may wait out `--kms-timeout`.
const ISSUERS_AT_ONCE: usize = 8;
/// So that one namespace cannot bury the others' lines.
const MOST_LINES_PER_NAMESPACE: usize = 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  kms-issuer check
  kms-issuer check -n shop
  kms-issuer check certificate/web -n shop")]
pub struct Options {
    /// Look only at this Certificate and its issuer
    #[arg(value_name = "certificate/NAME", value_parser = namespace::certificate_name)]
    certificate: Option<String>,
    /// Look only at this namespace, which needs no AWS credentials [default: the whole installation, or the kubeconfig's namespace if you may not list all]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = flags::namespace)]
    namespace: Option<String>,
    /// Look at the whole installation, whatever your rights
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "certificate"])]
    all_namespaces: bool,
    /// How to print the findings
    #[arg(
        short,
        long,
        default_value = "text",
        value_name = "FORMAT",
        ignore_case = true
    )]
    output: Format,
    /// How long a request may wait for approval or an answer before it counts as stuck
    #[arg(long, default_value = "1m", value_name = "DURATION", value_parser = |text: &str| parse_duration(text).map_err(|error| error.to_string()))]
    stuck_after: Duration,
    /// The account that cert-manager's approver runs as [default: found from its Deployment]
    #[arg(long, value_name = "NAMESPACE/NAME")]
    cert_manager_service_account: Option<Account>,
    /// The account that the controller runs as [default: found from its Deployment]
    #[arg(long, value_name = "NAMESPACE/NAME")]
    controller_service_account: Option<Account>,
}

/// One run of `check`. Each file of this folder adds the methods for its topic.
struct Check<'a> {
    flags: &'a Flags,
    client: kube::Client,
    /// The controller's, as far as they are known.
    settings: Settings,
    /// It runs in the controller's container, and so with its identities.
    is_in_pod: bool,
    findings: &'a mut Findings,
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    let mut findings = Findings::new(options.output);
    match connect(flags).await {
        Ok((client, version)) => {
            findings.add(Status::Ok, "API server", version);
            let mut check = Check {
                flags,
                settings: Settings::of_this_process(flags, &client),
                client,
                is_in_pod: in_pod::is_beside_controller(),
                findings: &mut findings,
            };
            check.as_asked(options).await;
        }
        Err(error) => findings.add(Status::Fail, "API server", error),
    }
    findings.finish()
}

/// Also gives the API server's version.
async fn connect(flags: &Flags) -> Result<(kube::Client, String), String> {
    let client = super::connect(flags).await?;
    let version = call(client.apiserver_version()).await;
    let version = version.map_err(|error| format!("{error}; check the kubeconfig"))?;
    Ok((client, version.git_version))
}

impl Check<'_> {
    async fn as_asked(&mut self, options: &Options) {
        let only = options.certificate.as_deref();
        let named = options.namespace.as_deref();
        let named = named.or(only.map(|_| self.client.default_namespace()));
        let namespace = scope(
            &self.client,
            named,
            options.all_namespaces || self.is_in_pod,
        )
        .await;
        match namespace {
            Some(namespace) => self.namespace(&namespace, only, options.stuck_after).await,
            None => self.everything(options).await,
        }
    }

    async fn everything(&mut self, options: &Options) {
        self.crds().await;
        let account = options.controller_service_account.as_ref();
        let controllers = self.find_controllers(account).await;
        if let Some(controller) = controllers.first() {
            self.settings = controller.settings.clone();
        }
        let approver = options.cert_manager_service_account.as_ref();
        self.cert_manager(approver).await;

        let mut issuers: Vec<Issuer> = self.list(Kind::ClusterIssuer).await;
        issuers.extend(self.list(Kind::Issuer).await);
        for controller in &controllers {
            self.rights(controller, &issuers).await;
        }
        match super::try_kms_clients(self.flags).await {
            Ok(kms) => {
                self.issuers(&kms, &issuers).await;
                self.record(&kms).await;
            }
            Err(error) => self.fail("AWS", error),
        }
        let directory = Registry::default();
        for issuer in &issuers {
            add_issuer(&directory, issuer.clone());
        }
        self.crls(&issuers, &directory).await;
        let keys: Vec<Key> = self.list(Kind::Key).await;
        self.kms_keys(&keys, &issuers);
        let pod_api = self.pods(&issuers).await;

        let mut finder = Finder::new(&directory);
        self.requests(&issuers, pod_api, options.stuck_after, &mut finder)
            .await;
        self.defaults(&issuers, &directory, &keys, finder).await;
    }

    fn ok(&mut self, what: impl Display, text: impl Display) {
        self.findings.add(Status::Ok, what, text);
    }

    fn warn(&mut self, what: impl Display, text: impl Display) {
        self.findings.add(Status::Warn, what, text);
    }

    fn fail(&mut self, what: impl Display, text: impl Display) {
        self.findings.add(Status::Fail, what, text);
    }

    fn report(&mut self, what: impl Display, outcome: Result<impl Display, impl Display>) {
        match outcome {
            Ok(text) => self.ok(what, text),
            Err(text) => self.fail(what, text),
        }
    }

    async fn crds(&mut self) {
        for kind in Kind::ALL {
            let outcome = match crds::fault(&self.client, kind).await {
                Ok(None) => Ok("current"),
                // The lines on CRLs fail if an issuer needs it.
                Ok(Some(fault)) if !Kind::ESSENTIAL.contains(&kind) => {
                    let text = format_args!("{}; to revoke, run: {UPDATE_COMMAND}", fault.message);
                    self.warn(format_args!("CRD {}", kind.name()), text);
                    continue;
                }
                Ok(Some(fault)) => Err(format!("{}; run: {UPDATE_COMMAND}", fault.message)),
                Err(error) => Err(error.to_string()),
            };
            self.report(format_args!("CRD {}", kind.name()), outcome);
        }
    }

    async fn list<Spec, Status>(&mut self, kind: Kind) -> Vec<Stored<Spec, Status>>
    where
        Stored<Spec, Status>: Clone + std::fmt::Debug + serde::de::DeserializeOwned,
    {
        let mut all = Vec::new();
        let listed = for_each(api(&self.client, &kind, None), |one| all.push(one)).await;
        // If the CRD is missing, its line has said so.
        if let Some(error) = listed.err().filter(|error| error.code() != Some(404)) {
            self.fail(kind.plural(), error);
        }
        all
    }

    async fn issuers(&mut self, kms: &kms::Clients, issuers: &[Issuer]) {
        self.aws_credentials(kms, issuers).await;
        let key_check = KeyCheck {
            client: self.client.clone(),
            kms,
            cluster_resource_namespace: self.settings.cluster_resource_namespace.clone(),
            is_in_pod: self.is_in_pod,
        };
        let checked = stream::iter(issuers).map(|issuer| key_check.keys_of(issuer));
        let mut checked = checked.buffered(ISSUERS_AT_ONCE).zip(stream::iter(issuers));
        while let Some((lines, issuer)) = checked.next().await {
            for (what, outcome) in lines {
                self.report(what, outcome);
            }
            self.condition(issuer);
            self.certificates_of(issuer);
            self.team_credentials(issuer);
            self.openness(issuer, issuers);
        }
        if let Some(fault) = aws::clock::warning() {
            self.fail("clock", fault);
        }
    }

    fn condition<Spec, Status>(&mut self, object: &Stored<Spec, Status>) {
        self.report(&object.id, health(object));
    }
}
