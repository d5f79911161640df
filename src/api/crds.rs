//! The CRDs, as generated from the types, and whether a cluster's copies are older.

use serde_json::Value;

use super::id::Kind;

pub const UPDATE_COMMAND: &str =
    "kms-issuer crds | kubectl apply --server-side --force-conflicts -f -";

/// The checked-in files, which a test holds to the types. Embedding them keeps the schema
/// generator out of the binary.
pub fn yaml(kind: Kind) -> &'static str {
    match kind {
        Kind::Key => include_str!("../../crds/kmskeys.yaml"),
        Kind::ClusterIssuer => include_str!("../../crds/kmsclusterissuers.yaml"),
        Kind::Issuer => include_str!("../../crds/kmsissuers.yaml"),
        Kind::Revocation => include_str!("../../crds/kmsrevocations.yaml"),
    }
}

pub fn name(kind: Kind) -> String {
    format!("{}.{}", kind.plural(), super::GROUP)
}

fn schema(crd: &Value) -> &Value {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let ours = versions.find(|version| version["name"] == super::VERSION);
    ours.map_or(
        &Value::Null,
        |version| &version["schema"]["openAPIV3Schema"],
    )
}

/// How far the cluster's CRDs are behind ours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CrdAge {
    #[default]
    Current,
    /// An earlier release's. All that it could do still works.
    Outdated,
    /// They prune the status that rotations and the safe deletion of keys rest on.
    GoIssuers,
}

/// What an outdated CRD lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingFields {
    pub age: CrdAge,
    /// The paths of the fields that it would prune, with no index for a list.
    pub pruned: Vec<String>,
}

impl MissingFields {
    /// None if `installed` keeps all of our fields.
    pub fn of(kind: Kind, installed: &Value) -> Option<Self> {
        let ours: Value = serde_saphyr::from_str(yaml(kind)).ok()?;
        let pruned = missing(schema(&ours), schema(installed));
        let status = &schema(installed)["properties"]["status"]["properties"];
        let age = match status.get("publicKeySHA256") {
            Some(_) => CrdAge::Outdated,
            None => CrdAge::GoIssuers,
        };
        (!pruned.is_empty()).then_some(Self { age, pruned })
    }

    /// Whether it keeps the field with all that is in it.
    pub fn keeps(&self, field: &str) -> bool {
        let is_within = |inner: &str, outer: &str| {
            let rest = inner.strip_prefix(outer);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let mut pruned = self.pruned.iter();
        !pruned.any(|pruned| is_within(pruned, field) || is_within(field, pruned))
    }
}

fn missing(ours: &Value, installed: &Value) -> Vec<String> {
    if installed["x-kubernetes-preserve-unknown-fields"] == true {
        return Vec::new();
    }
    if let Some(items) = ours.get("items") {
        return missing(items, &installed["items"]);
    }
    let mut paths = Vec::new();
    for (name, field) in ours["properties"].as_object().into_iter().flatten() {
        match installed["properties"].get(name) {
            Some(theirs) => {
                let inner = missing(field, theirs).into_iter();
                paths.extend(inner.map(|rest| format!("{name}.{rest}")));
            }
            None => paths.push(name.clone()),
        }
    }
    paths
}

#[cfg(test)]
pub mod tests;
