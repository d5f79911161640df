//! KMSIssuers that sign with a key which the defaults keep from them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Line, patch_command};
use crate::api::id::Id;
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::{crls, spec};
use crate::authority::directory::Directory;
use crate::authority::key_name::KeyName;
use crate::authority::tenancy::key_use::names_of_key;
use crate::authority::tenancy::placement::ClusterAncestors;
use crate::cli::check::findings::Status;
use crate::pki::key::Fingerprint;
use crate::pki::time::Time;
use crate::signer::{Ca, Keyring};

const FLAG: &str =
    "--issuer-ambient-credentials=true (in the chart, --set args.issuerAmbientCredentials=true)";

/// The ARNs of the keys that sign its certificates or CRLs, or are about to. From the status, since
/// anyone can name a key in a spec. But the Go issuer stored none, and signed with the spec's.
fn used_keys(issuer: &Issuer) -> Vec<(String, Fingerprint)> {
    let keyring = Keyring::read(&issuer.status);
    let live = keyring.live().filter_map(|ca| {
        let name = ca.key_arn.as_ref().or(issuer.spec.key_id.as_ref())?;
        Some((name.clone(), ca.fingerprint()))
    });
    live.chain(crls::retired_keys(issuer)).collect()
}

/// These only warn, since the controller may run with the flag. A key that a KMSKey's list or a
/// cluster issuer keeps from the namespace is left out: it does not sign there now either.
pub fn not_given(issuers: &[Issuer], keys: &[Key]) -> Vec<Line> {
    let of_cluster = issuers
        .iter()
        .filter(|issuer| issuer.id.namespace.is_none());
    let held: Vec<_> = of_cluster
        .map(|issuer| Keyring::read(&issuer.status))
        .collect();
    let held = held.iter().flat_map(Keyring::certificates);
    let held: BTreeSet<_> = held.map(|ca| ca.key.fingerprint()).collect();
    let mut lines = Vec::new();
    let mut to_list: BTreeMap<&Id, BTreeSet<&str>> = BTreeMap::new();
    for issuer in issuers {
        let Some(namespace) = issuer.id.namespace.as_deref() else {
            continue;
        };
        if !spec::uses_controllers_credentials(&issuer.spec) {
            continue;
        }
        for (name, fingerprint) in used_keys(issuer) {
            let names = [KeyName::of(&name), KeyName::PublicKey(fingerprint)];
            let is_it = |key: &&Key| names_of_key(key).iter().any(|one| names.contains(one));
            let named: Vec<_> = keys.iter().filter(is_it).collect();
            let has_list = named
                .iter()
                .any(|key| key.spec.allowed_namespaces.is_some());
            if has_list || held.contains(&fingerprint) {
                continue;
            }
            let fix = match named.first() {
                Some(key) => {
                    to_list.entry(&key.id).or_default().insert(namespace);
                    format!("list the namespace in {}", key.id)
                }
                None => {
                    format!("make a KMSKey for its alias with allowedNamespaces: [{namespace}]")
                }
            };
            let text = format!(
                "no KMSKey gives {name} to the namespace {namespace}, so by default its requests wait; {fix}, or run the controller with {FLAG}"
            );
            lines.push((Status::Warn, format!("use of a key by {}", issuer.id), text));
        }
    }
    for (id, namespaces) in to_list {
        let command = patch_command(id, &json!({"spec": {"allowedNamespaces": namespaces}}));
        let text = format!("it lists no namespaces; to keep its issuers signing, run: {command}");
        lines.push((Status::Warn, format!("namespaces of {id}"), text));
    }
    lines
}

/// Those whose key signs only under a cluster issuer that is not above them. No flag allows that.
pub fn certified_elsewhere(issuers: &[Issuer], directory: &dyn Directory, now: Time) -> Vec<Line> {
    let refusal = |issuer: &Issuer| {
        let is_bound =
            issuer.id.namespace.is_some() && spec::uses_controllers_credentials(&issuer.spec);
        let ca = Ca::read(&issuer.status.current).filter(|_| is_bound)?;
        let problem =
            ClusterAncestors::new(ca.fingerprint(), &ca.ancestors, directory, now).err()?;
        let what = format!("use of a key by {}", issuer.id);
        Some((Status::Fail, what, problem.message))
    };
    issuers.iter().filter_map(refusal).collect()
}
