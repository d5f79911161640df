//! `kms-issuer certificates`: what our issuers have given out in this cluster, and in what state.

mod cells;
pub(super) mod find;
pub(super) mod row;

use std::time::Duration;

use clap::{Args, ValueEnum};

use self::row::{Row, State};
use super::filters::{Filters, span};
use super::flags::{self, Flags};
use super::listing::{self, Format};
use super::published::Revoked;
use crate::api::id::{Id, Kind};
use crate::authority::directory::Directory;
use crate::authority::inventory;
use crate::pki::time::Time;
use crate::runtime::clock::now;
use crate::telemetry::text::one_line;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer certificates -A --expires-within 30d --sort-by expires
  kms-issuer certificates -n shop --name '*.example.com' -o wide")]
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
    /// Only those that end within this time, such as 30d or 12h
    #[arg(long, value_name = "DURATION", value_parser = span)]
    expires_within: Option<Duration>,
    #[command(flatten)]
    filters: Filters,
    /// The column to sort by
    #[arg(
        long,
        default_value = "namespace",
        value_name = "COLUMN",
        ignore_case = true
    )]
    sort_by: Order,
    /// The format; wide adds the serial and the CAs, and cuts nothing to fit the screen
    #[arg(
        short,
        long,
        default_value = "table",
        value_name = "FORMAT",
        ignore_case = true
    )]
    output: Format,
}

/// The aliases are the fields of `-o json`, as kubectl's `--sort-by` takes them.
#[derive(Clone, Copy, Debug, ValueEnum)]
enum Order {
    #[value(alias = ".namespace")]
    Namespace,
    #[value(aliases = ["name", ".certificate"])]
    Certificate,
    #[value(aliases = ["expiry", "notAfter", ".notAfter"])]
    Expires,
    #[value(alias = ".issuer")]
    Issuer,
    #[value(alias = ".state")]
    State,
}

impl Options {
    fn keeps(&self, row: &Row, now: Time) -> bool {
        let has_state = match self.state.as_slice() {
            [] => row.state != State::Expired,
            states => states.contains(&row.state),
        };
        // One that cannot be read may end at any time.
        let end = row.not_after.as_deref().and_then(Time::parse);
        let ends_within = |span| end.is_none_or(|end| end <= now.plus(span));
        let (serial, subject) = (row.serial.as_deref(), row.subject.as_deref());
        has_state
            && self.expires_within.is_none_or(ends_within)
            && (self.filters).keep(serial, &row.names, subject, row.certificate.as_deref())
    }

    /// Rows that are equal stay in the order of namespace and name.
    fn sort(&self, rows: &mut [Row]) {
        rows.sort_by(|one, other| match self.sort_by {
            Order::Namespace => one.namespace.cmp(&other.namespace),
            Order::Certificate => one.name().cmp(&other.name()),
            Order::Expires => one.not_after.cmp(&other.not_after),
            Order::Issuer => one.issuer.cmp(&other.issuer),
            Order::State => one.state.cmp(&other.state),
        });
    }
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
    rows.retain(|row| options.keeps(row, now()));
    options.sort(&mut rows);
    if rows.is_empty() && options.output.is_table() {
        let place = namespace.map_or(String::new(), |name| {
            format!(" in the namespace {name}; -A looks in all")
        });
        eprintln!("No certificates were found{place}.");
        return Ok(());
    }
    listing::print(&rows, options.output)
}
