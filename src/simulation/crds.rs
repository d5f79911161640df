//! CRDs that an upgrade has left behind, so that the API server prunes the newer fields.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::world::World;
use crate::api::crds::{self, MissingFields};
use crate::api::id::Kind;
use crate::api::stored::Issuer;

/// What both kinds of issuer lack. Nothing, by default.
#[derive(Clone, Default)]
pub struct Crds(Option<MissingFields>);

fn remove(value: &mut Value, path: &str) {
    match (value, path.split_once('.')) {
        (Value::Array(items), _) => items.iter_mut().for_each(|item| remove(item, path)),
        (Value::Object(fields), None) => drop(fields.remove(path)),
        (Value::Object(fields), Some((name, rest))) => {
            if let Some(inner) = fields.get_mut(name) {
                remove(inner, rest);
            }
        }
        _ => {}
    }
}

fn pruned<T: Serialize + DeserializeOwned>(part: &T, prefix: &str, shortfall: &MissingFields) -> T {
    let mut value = json!(part);
    let paths = shortfall.pruned.iter();
    for path in paths.filter_map(|path| path.strip_prefix(prefix)) {
        remove(&mut value, path);
    }
    serde_json::from_value(value).unwrap()
}

impl Crds {
    /// Those of an earlier release, by its folder in `e2e/testdata`.
    pub fn of_format(folder: &str) -> Self {
        let top = env!("CARGO_MANIFEST_DIR");
        let text = std::fs::read_to_string(format!("{top}/e2e/testdata/{folder}/crds.yaml"));
        let all: Vec<Value> = serde_saphyr::from_multiple(&text.unwrap()).unwrap();
        let name = crds::name(Kind::ClusterIssuer);
        let crd = all.iter().find(|crd| crd["metadata"]["name"] == name);
        Self(MissingFields::of(Kind::ClusterIssuer, crd.unwrap()))
    }

    pub fn are_outdated(&self) -> bool {
        self.0.is_some()
    }

    pub fn prune(&self, issuer: &mut Issuer) {
        if let Some(shortfall) = &self.0 {
            issuer.spec = pruned(&issuer.spec, "spec.", shortfall);
            issuer.status = pruned(&issuer.status, "status.", shortfall);
        }
    }
}

impl World {
    pub fn update_crds(&mut self) -> String {
        self.cluster.crds = Crds::default();
        self.show_crds();
        self.situations.push("CrdsUpdated");
        "the CRDs are updated".to_owned()
    }

    pub fn show_crds(&self) {
        let kinds = [Kind::ClusterIssuer, Kind::Issuer].into_iter();
        let outdated = kinds.filter_map(|kind| Some((kind, self.cluster.crds.0.clone()?)));
        self.controller
            .registry
            .set_outdated_crds(outdated.collect());
    }
}
