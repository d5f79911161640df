//! Generates `docs/reference/api.md` from the CRDs.

use std::fmt::Write;

use serde_json::Value;

use super::crds::tests::{assert_file_is, generate};
use super::id::Kind;

const INTRODUCTION: &str = "# API reference

<!-- Generated from src/api by: UPDATE_GENERATED=1 cargo test api:: -->

All kinds are in `cert-manager.skyscanner.net/v1alpha1`. `kubectl explain kmsissuer.spec` shows the same text.
";

fn type_name(field: &Value) -> String {
    if let Some(choices) = field["enum"].as_array() {
        let choices: Vec<_> = choices
            .iter()
            .map(|choice| format!("`{}`", choice.as_str().unwrap()))
            .collect();
        return choices.join(", ");
    }
    match field["type"].as_str().unwrap() {
        "array" if field["items"]["enum"].is_array() => {
            format!("list of {}", type_name(&field["items"]))
        }
        "array" => format!("list of {}s", type_name(&field["items"])),
        "object" if field.get("additionalProperties").is_some() => "map".to_owned(),
        "string" if field["format"] == "date-time" => "time".to_owned(),
        other => other.to_owned(),
    }
}

fn rows(page: &mut String, prefix: &str, object: &Value) {
    for (name, field) in object["properties"].as_object().into_iter().flatten() {
        let required = object["required"]
            .as_array()
            .is_some_and(|list| list.contains(&name.as_str().into()));
        let required = if required { ", required" } else { "" };
        let default = field["default"]
            .as_str()
            .map(|value| format!(" Default `{value}`."))
            .unwrap_or_default();
        let meaning = field["description"]
            .as_str()
            .unwrap_or_else(|| panic!("{prefix}{name} has no doc comment"));
        writeln!(
            page,
            "| `{prefix}{name}` | {}{required} | {meaning}{default} |",
            type_name(field)
        )
        .unwrap();
        rows(page, &format!("{prefix}{name}."), field);
        rows(page, &format!("{prefix}{name}[]."), &field["items"]);
    }
}

#[test]
fn api_reference_is_what_the_types_generate() {
    let mut page = INTRODUCTION.to_owned();
    for (title, kind) in [
        ("KMSIssuer and KMSClusterIssuer", Kind::Issuer),
        ("KMSKey", Kind::Key),
        ("KMSRevocation", Kind::Revocation),
    ] {
        let crd = generate(kind);
        let parts = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
        write!(page, "\n## {title}\n").unwrap();
        for part in ["spec", "status"] {
            let summary = parts[part]["description"].as_str().unwrap();
            write!(
                page,
                "\n### `{part}`\n\n{summary}\n\n| Field | Type | Meaning |\n|---|---|---|\n"
            )
            .unwrap();
            rows(&mut page, "", &parts[part]);
        }
    }
    assert_file_is("docs/reference/api.md", &page);
}
