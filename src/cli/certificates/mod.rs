//! `kms-issuer certificates`: what our issuers have given out in this cluster, and in what state.

pub(super) mod find;
mod print;
mod row;

use clap::Args;

use self::print::Format;
use self::row::{Row, State};
use super::flags::{self, Flags};
use super::published::Revoked;
use crate::api::id::{Id, Kind};
use crate::authority::directory::Directory;
use crate::authority::inventory;
use crate::runtime::clock::now;
use crate::telemetry::text::one_line;

#[derive(Debug, Args)]
pub struct Options {
    /// Only this namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = flags::namespace)]
    namespace: Option<String>,
    /// Every namespace, and Kubernetes CertificateSigningRequests
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Only this issuer's and its children's: NAME, kmsissuer/NAME or kmsclusterissuer/NAME
    #[arg(long, value_name = "ISSUER", value_parser = IssuerFilter::parse)]
    issuer: Option<IssuerFilter>,
    /// Only these states, separated by commas [default: all but expired]
    #[arg(long, value_name = "STATE", value_delimiter = ',', ignore_case = true)]
    state: Vec<State>,
    /// The format
    #[arg(short, long, default_value = "table", ignore_case = true)]
    output: Format,
}

/// An issuer as users name it. A KMSIssuer matches in any namespace that is listed.
#[derive(Clone, Debug)]
pub struct IssuerFilter {
    kind: Option<Kind>,
    name: String,
}

impl IssuerFilter {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() || text.ends_with('/') {
            return Err("give the issuer's name".to_owned());
        }
        let Some((kind, name)) = text.split_once('/') else {
            return Ok(Self {
                kind: None,
                name: text.to_owned(),
            });
        };
        let spelled = kind.split('.').next().unwrap_or_default();
        let is_it = |kind: &Kind| {
            [kind.name(), kind.plural()]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(spelled))
        };
        let kind = [Kind::Issuer, Kind::ClusterIssuer].into_iter().find(is_it);
        let kind = kind.ok_or("write it as NAME, kmsissuer/NAME or kmsclusterissuer/NAME, and give the namespace with -n")?;
        Ok(Self {
            kind: Some(kind),
            name: name.to_owned(),
        })
    }

    pub fn names(&self, id: &Id) -> bool {
        self.kind.is_none_or(|kind| kind == id.kind) && *id.name == *self.name
    }

    /// The cluster issuer that it names, if it says that it is one.
    pub fn cluster_issuer(&self) -> Option<Id> {
        let kind = self.kind.filter(|kind| *kind == Kind::ClusterIssuer)?;
        Some(Id::new(kind, None, &self.name))
    }

    fn covers(&self, id: &Id, directory: &dyn Directory) -> bool {
        let is_above = |issuer: &_| inventory::above(issuer).any(|above| self.names(&above));
        self.names(id) || directory.issuer(id).is_some_and(|issuer| is_above(&issuer))
    }
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    let client = super::connect(flags).await?;
    let namespace = options
        .namespace
        .as_deref()
        .unwrap_or(client.default_namespace());
    let namespace = Some(namespace).filter(|_| !options.all_namespaces);
    let issuers = super::cluster::issuers(&client, namespace).await?;
    let mut found = find::all(&client, namespace, &issuers).await?;

    if let Some(filter) = &options.issuer {
        found.retain(|one| filter.covers(&one.issuer, &issuers));
        let mut known = [Kind::Issuer, Kind::ClusterIssuer]
            .into_iter()
            .flat_map(|kind| issuers.ids(kind));
        if found.is_empty() && !known.any(|id| filter.names(&id)) {
            return Err(format!(
                "no issuer {:?} was found; check its name, and -n or -A",
                filter.name
            ));
        }
    }
    let home = flags.cluster_resource_namespace.as_deref();
    let revoked = Revoked::read(&client, namespace, home, &issuers).await;
    if let Some(gap) = &revoked.gap {
        eprintln!("Warning: {}", one_line(gap));
    }
    let mut rows = Row::all(&found, &issuers, &revoked, now());
    rows.retain(|row| match options.state.as_slice() {
        [] => row.state != State::Expired,
        states => states.contains(&row.state),
    });
    if rows.is_empty() && options.output == Format::Table {
        let place = namespace.map_or(String::new(), |name| {
            format!(" in the namespace {name}; -A looks in all")
        });
        eprintln!("No certificates were found{place}.");
        return Ok(());
    }
    match print::rows(&rows, options.output, std::io::stdout().lock()) {
        // A closed pipe is the reader's choice.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(format!("cannot print: {error}"))
        }
        _ => Ok(()),
    }
}
