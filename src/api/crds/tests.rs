//! Generates the CRDs from the types. `UPDATE_GENERATED=1 cargo test api::` rewrites the files.

use kube::CustomResourceExt;
use serde_json::json;

use super::*;
use crate::api::issuer::KMSIssuer;
use crate::api::key::KMSKey;
use crate::api::revocation::KMSRevocation;

pub fn generate(kind: Kind) -> Value {
    let crd = match kind {
        Kind::Key => KMSKey::crd(),
        Kind::ClusterIssuer | Kind::Issuer => KMSIssuer::crd(),
        Kind::Revocation => KMSRevocation::crd(),
    };
    let mut crd = serde_json::to_value(crd).unwrap();
    crd["metadata"]["name"] = name(kind).into();
    crd["spec"]["names"] = json!({
        "kind": kind.name(),
        "plural": kind.plural(),
        "singular": kind.name().to_lowercase(),
        "categories": ["cert-manager"],
    });
    let root = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    // The Go issuer stored objects with no spec, and their finalizers must still come off.
    root.as_object_mut()
        .unwrap()
        .retain(|key, _| key != "required" && key != "title");
    root["x-kubernetes-validations"] = json!([{
        "rule": "has(self.spec) || (oldSelf.hasValue() && !has(oldSelf.value().spec))",
        "optionalOldSelf": true,
        "message": "spec is required",
    }]);
    // kstatus takes an object with no status for healthy.
    root["properties"]["status"]["default"] = json!({"observedGeneration": -1});
    if kind == Kind::ClusterIssuer {
        root["description"] =
            "A certificate authority for the whole cluster, whose key stays in AWS KMS.".into();
        root["properties"]["spec"]["properties"]["parentRef"]["properties"]["kind"]["enum"] =
            json!([kind.name()]);
        crd["spec"]["scope"] = "Cluster".into();
    }
    if kind == Kind::Issuer {
        let spec =
            &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        spec["properties"]["trustBundle"]["properties"]["clusterTrustBundle"]["x-kubernetes-validations"] = json!([{
            "rule": "!self",
            "message": "only a KMSClusterIssuer has a ClusterTrustBundle; use trustBundle.configMapName",
        }]);
        spec["properties"]["crl"]["x-kubernetes-validations"] = json!([{
            "rule": "!has(self.namespaceSelector)",
            "message": "only a KMSClusterIssuer has crl.namespaceSelector; a KMSIssuer keeps its ConfigMap in its own namespace",
        }]);
    }
    drop_nullable(&mut crd);
    crd
}

/// The API server then drops a `null` and applies defaults, as it did for the Go issuer.
fn drop_nullable(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.remove("nullable");
            fields.values_mut().for_each(drop_nullable);
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_nullable);
        }
        _ => {}
    }
}

pub fn assert_file_is(path: &str, wanted: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, wanted).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap();
    assert!(
        found == wanted,
        "{path:?} is out of date; run the tests again with UPDATE_GENERATED=1"
    );
}

#[test]
fn checked_in_crds_are_what_the_types_generate() {
    for kind in Kind::ALL {
        let yaml = serde_saphyr::to_string(&generate(kind)).unwrap();
        let text = format!(
            "---\n# Generated from src/api by: UPDATE_GENERATED=1 cargo test api::\n{yaml}"
        );
        // The chart has a copy, since Helm warns of a link.
        for folder in ["crds", "deploy/chart/files/crds"] {
            assert_file_is(&format!("{folder}/{}.yaml", kind.plural()), &text);
        }
    }
}

#[test]
fn an_older_crd_is_named_by_a_field_that_it_would_prune() {
    let mut installed = generate(Kind::Issuer);
    assert_eq!(MissingFields::of(Kind::Issuer, &installed), None);
    let condition = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/conditions/items/properties";
    installed
        .pointer_mut(condition)
        .unwrap()
        .as_object_mut()
        .unwrap()
        .remove("observedGeneration");
    let shortfall = MissingFields::of(Kind::Issuer, &installed).unwrap();
    assert_eq!(shortfall.pruned, ["status.conditions.observedGeneration"]);
    for (field, is_kept) in [
        ("status.conditions", false),
        ("status.conditions.observedGeneration.inner", false),
        ("status.conditions.observed", true),
        ("status.rootHolds", true),
    ] {
        assert_eq!(shortfall.keeps(field), is_kept, "{field}");
    }
}
