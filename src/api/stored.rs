//! Our objects as they are read. Reading never fails, so one bad object cannot stop a watch.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use kube::Resource;
use kube::core::{DynamicResourceScope, ObjectMeta};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::condition::{self, Condition, Conditions, READY, STALLED};
use super::id::{Id, Kind};
use super::issuer::IssuerSpec;
use super::issuer_status::IssuerStatus;
use super::key::{KeySpec, KeyStatus};
use crate::fair::Full;

pub type Issuer = Stored<IssuerSpec, IssuerStatus>;
pub type Key = Stored<KeySpec, KeyStatus>;

/// One of our objects, with only the metadata that we use.
#[derive(Clone, Debug)]
pub struct Stored<Spec, Status> {
    pub id: Id,
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Status,
    /// Read apart from the rest, so that even an unreadable object can say what is wrong.
    pub conditions: Conditions,
    pub observed_generation: Option<i64>,
    /// Why `spec` or `status` holds defaults and not what is stored.
    pub unreadable: Option<String>,
    /// Both hold defaults because this limit leaves no room to keep them.
    pub set_aside: Option<Full>,
    /// About how much memory the whole object takes.
    pub bytes: usize,
    /// Annotations are not kept, but a change to them asks for a fresh look at KMS.
    pub annotations_hash: u64,
    pub spec_hash: u64,
}

/// Tells the specs of one object apart. The generation alone does not: after a restore of etcd, it
/// is counted up again for other edits.
pub type SpecVersion = (Option<i64>, u64);

impl<Spec, Status> Stored<Spec, Status> {
    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn spec_version(&self) -> SpecVersion {
        (self.metadata.generation, self.spec_hash)
    }

    pub fn is_set_aside(&self) -> bool {
        self.set_aside.is_some()
    }

    pub fn ready(&self) -> Option<&Condition> {
        condition::find(&self.conditions, READY)
    }

    pub fn was_ready(&self) -> bool {
        self.ready().is_some_and(Condition::is_true)
    }

    pub fn is_stalled(&self) -> bool {
        condition::find(&self.conditions, STALLED).is_some_and(Condition::is_true)
    }

    /// Whether anything differs that its controller's own writes leave alone.
    pub fn was_edited_since(&self, earlier: &Self) -> bool {
        let is_deleted = |object: &Self| object.metadata.deletion_timestamp.is_some();
        self.uid() != earlier.uid()
            || self.spec_version() != earlier.spec_version()
            || is_deleted(self) != is_deleted(earlier)
            || self.annotations_hash != earlier.annotations_hash
            || self.set_aside != earlier.set_aside
    }

    /// Only what it takes to say why the object is not served.
    pub fn set_aside(&self, full: Full) -> Self
    where
        Spec: Default,
        Status: Default,
    {
        let metadata = ObjectMeta {
            finalizers: None,
            ..self.metadata.clone()
        };
        let conditions = serde_json::json!(self.conditions);
        Self {
            id: self.id.clone(),
            bytes: size_of::<Self>() + metadata_bytes(&metadata) + bytes_of(&conditions),
            metadata,
            spec: Spec::default(),
            status: Status::default(),
            conditions: self.conditions.clone(),
            observed_generation: self.observed_generation,
            unreadable: None,
            set_aside: Some(full),
            annotations_hash: self.annotations_hash,
            spec_hash: self.spec_hash,
        }
    }

    /// `Ready`, if it is about the spec as it is now.
    pub fn current_ready(&self) -> Option<&Condition> {
        self.ready()
            .filter(|ready| ready.observed_generation == self.metadata.generation)
    }
}

/// Of two resource versions of one object. Any that is not a number counts as later.
pub fn is_later_version(new: &Option<String>, known: &Option<String>) -> bool {
    let number = |version: &Option<String>| version.as_ref()?.parse::<u64>().ok();
    let both = number(new).zip(number(known));
    both.is_none_or(|(new, known)| new > known)
}

#[derive(Deserialize)]
struct Unchecked {
    #[serde(default)]
    kind: String,
    metadata: ObjectMeta,
    #[serde(default)]
    spec: Value,
    #[serde(default)]
    status: Value,
}

fn read<T: DeserializeOwned + Default>(
    part: &str,
    value: Value,
    unreadable: &mut Option<String>,
) -> T {
    let read: Result<Option<T>, _> = serde_json::from_value(value);
    read.inspect_err(|error| *unreadable = Some(format!("its {part} cannot be read ({error})")))
        .ok()
        .flatten()
        .unwrap_or_default()
}

/// Text counts by its length, and each list entry by what it costs to hold and to index.
fn bytes_of(value: &Value) -> usize {
    const PER_ENTRY: usize = 96;
    match value {
        Value::String(text) => text.len(),
        Value::Array(entries) => entries
            .iter()
            .map(|entry| PER_ENTRY + bytes_of(entry))
            .sum(),
        Value::Object(fields) => fields.values().map(bytes_of).sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}

/// Of what is kept of it. The name and the namespace are in the `Id` too.
fn metadata_bytes(metadata: &ObjectMeta) -> usize {
    const PER_TEXT: usize = 32;
    let names = [&metadata.name, &metadata.namespace];
    let others = [&metadata.uid, &metadata.generate_name];
    let texts = names.into_iter().chain(names).chain(others).flatten();
    let texts = texts.chain(metadata.finalizers.iter().flatten());
    texts.map(|text| PER_TEXT + text.len()).sum()
}

impl<'de, Spec, Status> Deserialize<'de> for Stored<Spec, Status>
where
    Spec: DeserializeOwned + Default,
    Status: DeserializeOwned + Default,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Unchecked {
            kind,
            mut metadata,
            spec,
            status,
        } = Unchecked::deserialize(deserializer)?;
        let mut annotations = DefaultHasher::new();
        metadata.annotations.take().hash(&mut annotations);
        metadata.managed_fields = None;
        metadata.labels = None;
        metadata.owner_references = None;
        let mut spec_hash = DefaultHasher::new();
        spec.hash(&mut spec_hash);
        let parts = [&spec, &status, &status["conditions"]].map(bytes_of);
        let bytes = size_of::<Self>() + metadata_bytes(&metadata) + parts.iter().sum::<usize>();
        let named = Kind::ALL.into_iter().find(|one| one.name() == kind);
        let kind = named.unwrap_or(Kind::Key);
        let mut unreadable = None;
        let conditions: Conditions = read("status", status["conditions"].clone(), &mut unreadable);
        let observed_generation = status["observedGeneration"].as_i64();
        let status = read("status", status, &mut unreadable);
        let name = metadata.name.as_deref().unwrap_or_default();
        Ok(Self {
            id: Id::new(kind, metadata.namespace.as_deref(), name),
            metadata,
            conditions,
            observed_generation,
            status,
            spec: read("spec", spec, &mut unreadable),
            unreadable,
            set_aside: None,
            bytes,
            annotations_hash: annotations.finish(),
            spec_hash: spec_hash.finish(),
        })
    }
}

impl<Spec, Status> Resource for Stored<Spec, Status> {
    type DynamicType = Kind;
    type Scope = DynamicResourceScope;

    fn kind(kind: &Kind) -> Cow<'_, str> {
        kind.name().into()
    }

    fn group(_: &Kind) -> Cow<'_, str> {
        super::GROUP.into()
    }

    fn version(_: &Kind) -> Cow<'_, str> {
        super::VERSION.into()
    }

    fn plural(kind: &Kind) -> Cow<'_, str> {
        kind.plural().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_that_no_object_could_have_is_quoted() {
        let shown = |name| Id::new(Kind::Issuer, Some("shop"), name).to_string();
        assert_eq!(shown("ca-1.a"), "KMSIssuer shop/ca-1.a");
        assert_eq!(shown("ca is\nready"), r#"KMSIssuer "shop/ca is\nready""#);
    }

    #[test]
    fn an_object_with_no_spec_reads_as_an_empty_one() {
        let key: Key =
            serde_json::from_value(json!({"kind": "KMSKey", "metadata": {"name": "k"}})).unwrap();
        assert_eq!(key.id.to_string(), "KMSKey k");
        assert_eq!((key.spec.alias_name.as_str(), key.unreadable), ("", None));
    }

    #[test]
    fn a_status_is_written_as_it_was_read() {
        for bundle in ["cm9vdA==", "b3RoZXI="] {
            let status = json!({
                "conditions": [{"type": "Ready", "status": "True"}],
                "certificate": "cm9vdA==",
                "trustBundle": bundle,
            });
            let object = json!({"kind": "KMSIssuer", "metadata": {}, "status": status});
            let issuer: Issuer = serde_json::from_value(object).unwrap();
            assert_eq!(json!(issuer.status), status);
        }
    }

    #[test]
    fn a_bad_spec_is_reported_and_keeps_the_status() {
        let issuer: Issuer = serde_json::from_value(json!({
            "kind": "KMSIssuer",
            "metadata": {"name": "ca", "namespace": "team"},
            "spec": {"duration": 5},
            "status": {"keyArn": "arn", "conditions": [{"type": "Ready", "status": "True"}]},
        }))
        .unwrap();
        assert_eq!(issuer.id.to_string(), "KMSIssuer team/ca");
        assert!(
            issuer
                .unreadable
                .as_ref()
                .unwrap()
                .starts_with("its spec cannot be read")
        );
        assert_eq!(issuer.status.current.key_arn.as_deref(), Some("arn"));
        assert!(issuer.ready().unwrap().is_true());
    }
}
