//! What works now and would stop under this release's defaults, with the command that keeps it working.
//!
//! It reads only specs and stored certificates, so it can run before an upgrade.

mod keys;
mod renewals;

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use serde_json::Value;

use super::Check;
use super::findings::Status;
use crate::api::id::Id;
use crate::api::stored::{Issuer, Key};
use crate::authority::directory::Directory;
use crate::cli::certificates::find::Finder;
use crate::cli::cluster::for_each;
use crate::pki::policy::Labels;
use crate::runtime::clock::now;

/// How grave a line is, what it is about, and what it says.
type Line = (Status, String, String);

/// The command that applies a merge patch. Names come from the API server, and the patch is quoted.
fn patch_command(id: &Id, patch: &Value) -> String {
    let kind = id.kind.name().to_ascii_lowercase();
    let namespace = id.namespace.as_ref();
    let namespace = namespace.map_or(String::new(), |name| format!(" -n {name}"));
    let patch = patch.to_string().replace('\'', r"'\''");
    format!(
        "kubectl{namespace} patch {kind} {} --type=merge -p '{patch}'",
        id.name
    )
}

impl Check<'_> {
    pub(super) async fn defaults(
        &mut self,
        issuers: &[Issuer],
        directory: &dyn Directory,
        keys: &[Key],
        finder: Finder<'_>,
    ) {
        if issuers.is_empty() {
            return;
        }
        let found = finder.finish(&self.client).await;
        let mut labels = BTreeMap::new();
        let keep = |namespace: Namespace| {
            let own = Labels::from(namespace.metadata.labels.unwrap_or_default());
            labels.insert(namespace.metadata.name.unwrap_or_default(), Arc::new(own));
        };
        // Only a policy with a selector needs them, and the line on rights covers that.
        let _ = for_each(Api::all(self.client.clone()), keep).await;
        let mut lines = keys::not_given(issuers, keys);
        lines.extend(keys::certified_elsewhere(issuers, directory, now()));
        lines.extend(renewals::refused(issuers, &found, &labels, now()));
        for (status, what, text) in lines {
            self.findings.add(status, what, text);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::id::Kind;

    #[test]
    fn a_quote_in_a_patch_stays_text_for_the_shell() {
        let id = Id::new(Kind::Issuer, Some("shop"), "ca");
        assert_eq!(
            patch_command(&id, &json!(["O'Brien"])),
            r#"kubectl -n shop patch kmsissuer ca --type=merge -p '["O'\''Brien"]'"#
        );
    }
}
