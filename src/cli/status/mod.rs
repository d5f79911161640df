//! `kms-issuer status`: whether each CA is healthy, and what ends next.

mod row;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use clap::Args;

use self::row::Row;
use super::cluster::{self, parent};
use super::flags::{self, Flags};
use super::listing::{self, Format};
use super::published::Published;
use crate::api::id::{Id, Kind};
use crate::api::stored::Issuer;
use crate::authority::directory::Directory;
use crate::authority::revocation::{cas, outside};
use crate::pki::time::Time;
use crate::runtime::clock::now;
use crate::telemetry::text::one_line;

/// The exit code when the cluster cannot be read, so that 1 always means an unhealthy CA.
const UNKNOWN: i32 = 2;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  kms-issuer status
  kms-issuer status -n shop -o json")]
pub struct Options {
    /// Only this namespace's KMSIssuers, and the KMSClusterIssuers [default: all, or the kubeconfig's if you may not list all]
    #[arg(short, long, value_name = "NAMESPACE", value_parser = flags::namespace)]
    namespace: Option<String>,
    /// Every namespace, and fail if that is not allowed
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// The format; wide adds each CA's subject and key
    #[arg(
        short,
        long,
        default_value = "table",
        value_name = "FORMAT",
        ignore_case = true
    )]
    output: Format,
}

pub async fn run(flags: &Flags, options: &Options) -> Result<(), String> {
    let rows = read(flags, options).await.unwrap_or_else(|error| {
        eprintln!("kms-issuer: {error}");
        std::process::exit(UNKNOWN)
    });
    if rows.is_empty() && options.output.is_table() {
        eprintln!("No issuers were found.");
        return Ok(());
    }
    listing::print(&rows, options.output)?;
    if options.output.is_table() {
        listing::to_stdout(|output| write!(output, "{}", summary(&rows, now())))?;
    }
    match rows.iter().filter(|row| !row.healthy).count() {
        0 => Ok(()),
        1 => Err("1 CA is unhealthy; kms-issuer check may tell more".to_owned()),
        count => Err(format!(
            "{count} CAs are unhealthy; kms-issuer check may tell more"
        )),
    }
}

async fn read(flags: &Flags, options: &Options) -> Result<Vec<Row>, String> {
    let client = super::connect(flags).await?;
    let namespace = cluster::scope(
        &client,
        options.namespace.as_deref(),
        options.all_namespaces,
    )
    .await;
    let issuers = cluster::issuers(&client, namespace.as_deref()).await?;
    // A team may not read them, and an issuer's condition tells of one that is not renewed.
    let published = Published::read(&client, flags.cluster_resource_namespace.as_deref()).await;
    let published = published.unwrap_or_default();
    let all = [Kind::ClusterIssuer, Kind::Issuer].into_iter();
    let all = all.flat_map(|kind| issuers.ids(kind));
    let all: Vec<_> = all.filter_map(|id| issuers.issuer(&id)).collect();
    let parents = all.iter().map(|one| (one.id.clone(), parent(one)));
    let row = |(id, branch): (Id, String)| {
        let issuer = issuers.issuer(&id)?;
        let crl_end = crl_end(&issuer, &issuers, &published);
        Some(Row::new(&issuer, branch, crl_end, now()))
    };
    Ok(tree(&parents.collect())
        .into_iter()
        .filter_map(row)
        .collect())
}

/// When the first CRL ends of its own CAs, and of the outside ones above them.
fn crl_end(issuer: &Issuer, directory: &dyn Directory, published: &Published) -> Option<Time> {
    let pasted = outside::ExternalCrls::of(issuer, now()).lists;
    let own = cas::of(issuer, directory, now()).into_iter();
    let all = own.map(|ca| ca.certificate).chain(outside::levels(issuer));
    let ends = all.filter_map(|ca| {
        let pasted = pasted.iter().filter(|list| list.ca.is_same_ca(&ca));
        let stored = published.of(&ca).map(|one| &one.crl);
        let lists = stored.chain(pasted.map(|list| &list.crl));
        let latest = lists.max_by_key(|crl| crl.edition.number)?;
        Some(latest.edition.next_update)
    });
    ends.min()
}

/// Each issuer after its parent, with the lines that lead to it. Those in a cycle come last.
fn tree(parents: &BTreeMap<Id, Option<Id>>) -> Vec<(Id, String)> {
    let mut children: BTreeMap<Option<&Id>, Vec<&Id>> = BTreeMap::new();
    for (id, parent) in parents {
        let parent = parent.as_ref().filter(|id| parents.contains_key(id));
        children.entry(parent).or_default().push(id);
    }
    let tops = children.remove(&None).into_iter().flatten();
    let (mut lines, mut seen) = (Vec::new(), BTreeSet::new());
    for top in tops.chain(parents.keys()) {
        let mut next = vec![(top, String::new())];
        while let Some((id, branch)) = next.pop() {
            if !seen.insert(id) {
                continue;
            }
            let indent = branch.replace("├─", "│ ").replace("└─", "  ");
            let below = children.remove(&Some(id)).into_iter().flatten();
            for (from_last, child) in below.rev().enumerate() {
                let fork = if from_last == 0 { "└─" } else { "├─" };
                next.push((child, format!("{indent}{fork} ")));
            }
            lines.push((id.clone(), branch));
        }
    }
    lines
}

/// Why each unhealthy CA is so, and what ends or changes next.
fn summary(rows: &[Row], now: Time) -> String {
    let mut text = "\n".to_owned();
    for row in rows.iter().filter(|row| !row.healthy) {
        let _ = writeln!(text, "{}: {}", row.id, one_line(&row.message));
    }
    type Date = fn(&Row) -> &Option<String>;
    let dates: [(&str, Date); 3] = [
        ("Next rotation", |row| &row.rotates_at),
        ("Next CRL to end", |row| &row.crl_next_update),
        ("Next CA to end", |row| &row.not_after),
    ];
    for (what, date) in dates {
        let all = rows.iter();
        let all = all.filter_map(|row| Some((Time::parse(date(row).as_deref()?)?, &row.id)));
        if let Some((time, id)) = all.filter(|(time, _)| *time >= now).min() {
            let _ = writeln!(text, "{what}: {id}, in {}, at {time}", roughly(now, time));
        }
    }
    text
}

fn roughly(from: Time, to: Time) -> String {
    match from.until(to).as_secs() / 60 {
        minutes @ ..120 => format!("{minutes}m"),
        minutes @ ..2880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_issuer_is_drawn_once_below_its_parent() {
        let id = |name: &str| Id::new(Kind::ClusterIssuer, None, name);
        let parents = [
            ("root", None),
            ("a", Some("root")),
            ("a1", Some("a")),
            ("b", Some("root")),
            ("b1", Some("b")),
            ("orphan", Some("absent")),
            ("x", Some("y")),
            ("y", Some("x")),
        ];
        let parents = parents.map(|(name, parent)| (id(name), parent.map(id)));
        let lines = tree(&parents.into()).into_iter();
        let lines: Vec<_> = lines.map(|(id, branch)| branch + &id.name).collect();
        let expected = [
            "orphan",
            "root",
            "├─ a",
            "│  └─ a1",
            "└─ b",
            "   └─ b1",
            "x",
            "└─ y",
        ];
        assert_eq!(lines, expected);
    }
}
