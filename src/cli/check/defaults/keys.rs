//! KMSIssuers that sign with a key which the defaults keep from them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Line, patch_command};
use crate::api::given;
use crate::api::stored::{Id, Issuer, Key};
use crate::authority::certified::Placement;
use crate::authority::directory::Directory;
use crate::authority::{record, spec};
use crate::kms::short_name;
use crate::pki::time::Time;
use crate::signer::Ca;

const FLAG: &str =
    "--issuer-ambient-credentials=true (in the chart, --set args.issuerAmbientCredentials=true)";

/// One of an issuer's keys. The Go issuer stored no fingerprint.
struct UsedKey<'a> {
    name: &'a str,
    fingerprint: Option<&'a str>,
}

impl UsedKey<'_> {
    fn is(&self, key: &Key) -> bool {
        let name = Some(short_name(self.name));
        name == Some(&key.spec.alias_name)
            || name == given(&key.status.key_id).map(short_name)
            || (self.fingerprint.is_some()
                && self.fingerprint == given(&key.status.public_key_sha256))
    }
}

/// The key in its spec, and the one before it while that still signs.
fn used_keys(issuer: &Issuer) -> Vec<UsedKey<'_>> {
    let fingerprint = given(&issuer.status.public_key_sha256);
    let named = given(&issuer.spec.key_id).map(|name| UsedKey { name, fingerprint });
    let others = record::live(&issuer.status).filter_map(|ca| {
        let name = given(&ca.key_arn)?;
        let own = given(&ca.key_sha256).filter(|own| Some(*own) != fingerprint)?;
        Some(UsedKey {
            name,
            fingerprint: Some(own),
        })
    });
    named.into_iter().chain(others).collect()
}

/// Leaves out an issuer with no CA, and one that a KMSKey's list shuts out: neither signs now.
pub fn not_given(issuers: &[Issuer], keys: &[Key]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut to_list: BTreeMap<&Id, BTreeSet<&str>> = BTreeMap::new();
    for issuer in issuers {
        let Some(namespace) = issuer.id.namespace.as_deref() else {
            continue;
        };
        let has_ca = issuer.status.current.certificate.is_some();
        if !has_ca || !spec::uses_controllers_credentials(&issuer.spec) {
            continue;
        }
        for used in used_keys(issuer) {
            let named: Vec<_> = keys.iter().filter(|key| used.is(key)).collect();
            if named
                .iter()
                .any(|key| key.spec.allowed_namespaces.is_some())
            {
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
            let name = used.name;
            let text = format!(
                "no KMSKey gives {name} to the namespace {namespace}, so by default its requests wait; {fix}, or run the controller with {FLAG}"
            );
            lines.push((format!("use of a key by {}", issuer.id), text));
        }
    }
    for (id, namespaces) in to_list {
        let command = patch_command(id, &json!({"spec": {"allowedNamespaces": namespaces}}));
        let text = format!("it lists no namespaces; to keep its issuers signing, run: {command}");
        lines.push((format!("namespaces of {id}"), text));
    }
    lines
}

/// Those whose key signs only under a cluster issuer that is not above them. No flag allows that.
pub fn certified_elsewhere(issuers: &[Issuer], directory: &dyn Directory, now: Time) -> Vec<Line> {
    let refusal = |issuer: &Issuer| {
        let is_bound =
            issuer.id.namespace.is_some() && spec::uses_controllers_credentials(&issuer.spec);
        let ca = Ca::read(&issuer.status.current).filter(|_| is_bound)?;
        let problem = Placement::new(ca.fingerprint(), &ca.ancestors, directory, now).err()?;
        Some((format!("use of a key by {}", issuer.id), problem.message))
    };
    issuers.iter().filter_map(refusal).collect()
}
