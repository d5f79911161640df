//! The parts of a pod that the mutation edits.
//!
//! The patch is the difference between two of these views, so it never touches another field. List
//! entries that may move carry their other fields in `rest`. Each edit can be repeated.

use k8s_openapi::api::core::v1;
use kube::Resource;
use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

type Rest = Map<String, Value>;

#[derive(Clone, Debug, Default, Deserialize, Serialize, Resource)]
#[resource(inherit = "v1::Pod")]
#[serde(default)]
pub struct Pod {
    #[serde(serialize_with = "labels_alone")]
    pub metadata: ObjectMeta,
    pub spec: Spec,
}

fn labels_alone<S: Serializer>(metadata: &ObjectMeta, serializer: S) -> Result<S::Ok, S::Error> {
    let labels = metadata.labels.as_ref().filter(|labels| !labels.is_empty());
    serializer.collect_map(labels.map(|labels| ("labels", labels)))
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    #[serde(skip_serializing)]
    pub service_account_name: String,
    #[serde(skip_serializing)]
    pub restart_policy: Option<String>,
    pub init_containers: Vec<Container>,
    pub containers: Vec<Container>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volumes: Vec<Value>,
}

impl Spec {
    pub fn all_containers(&self) -> impl Iterator<Item = &Container> {
        self.init_containers.iter().chain(&self.containers)
    }

    pub fn all_containers_mut(&mut self) -> impl Iterator<Item = &mut Container> {
        self.init_containers.iter_mut().chain(&mut self.containers)
    }

    pub fn mounts(&self, volume: &str) -> bool {
        self.all_containers()
            .any(|container| container.mounts(volume))
    }

    /// Sets the volume of this name, or removes it.
    pub fn set_volume(&mut self, name: &str, volume: Option<Value>) {
        put(&mut self.volumes, |old| old["name"] == name, volume);
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    #[serde(skip_serializing)]
    pub image: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<EnvVar>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volume_mounts: Vec<Mount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Value>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct EnvVar {
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    #[serde(flatten)]
    pub rest: Rest,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mount {
    pub name: String,
    pub mount_path: String,
    #[serde(flatten)]
    pub rest: Rest,
}

impl Mount {
    pub fn read_only(volume: &str, path: &str) -> Self {
        Self {
            name: volume.to_owned(),
            mount_path: path.to_owned(),
            rest: Rest::from_iter([("readOnly".to_owned(), true.into())]),
        }
    }

    pub fn with_sub_path(mut self, file: &str) -> Self {
        self.rest.insert("subPath".to_owned(), file.into());
        self
    }
}

impl Container {
    /// The image without its registry, tag or digest.
    pub fn image_name(&self) -> &str {
        let last = self.image.rsplit('/').next().unwrap_or_default();
        last.split([':', '@']).next().unwrap_or_default()
    }

    /// The definition that takes effect: the last.
    pub fn env(&self, name: &str) -> Option<&EnvVar> {
        self.env.iter().rfind(|var| var.name == name)
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        let var = EnvVar {
            name: name.to_owned(),
            value: value.to_owned(),
            rest: Rest::new(),
        };
        put(&mut self.env, |old| old.name == name, Some(var));
    }

    pub fn remove_env(&mut self, name: &str) {
        self.env.retain(|var| var.name != name);
    }

    pub fn mounts(&self, volume: &str) -> bool {
        self.volume_mounts.iter().any(|mount| mount.name == volume)
    }

    /// Sets the mount at or below `directory`, or removes it.
    pub fn set_mount(&mut self, directory: &str, mount: Option<Mount>) {
        let is_there = |old: &Mount| std::path::Path::new(&old.mount_path).starts_with(directory);
        put(&mut self.volume_mounts, is_there, mount);
    }

    /// The command and its arguments. A shell script is one word.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.command.iter().chain(&self.args)
    }

    /// As `words`, followed by the words of the lifecycle hooks.
    pub fn words_and_hooks_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let hooks = self.lifecycle.iter_mut().filter_map(Value::as_object_mut);
        let hook_words = hooks
            .flat_map(Rest::values_mut)
            .filter_map(|hook| hook.pointer_mut("/exec/command")?.as_array_mut())
            .flatten()
            .filter_map(|word| match word {
                Value::String(word) => Some(word),
                _ => None,
            });
        let words = self.command.iter_mut().chain(&mut self.args);
        words.chain(hook_words)
    }
}

/// Leaves `new` as the only match: where the last match was, or else at the end.
fn put<T>(list: &mut Vec<T>, matches: impl Fn(&T) -> bool, new: Option<T>) {
    let after = list.iter().rev().position(&matches).unwrap_or(0);
    list.retain(|old| !matches(old));
    if let Some(new) = new {
        list.insert(list.len() - after, new);
    }
}
