//! Holds each module to what it may know of. The table is the one in docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex_lite::Regex;

const KUBERNETES: [&str; 2] = ["kube::", "k8s_openapi::"];
const AWS: [&str; 3] = ["aws_sdk_", "aws_config::", "aws_smithy_"];
const ASYNC: [&str; 3] = ["tokio", "async ", ".await"];
const IO: [&str; 6] = [
    "std::fs",
    "std::net::Tcp",
    "SystemTime",
    "Instant::now",
    ".elapsed(",
    "tracing::",
];
const DER: [&str; 2] = ["der::", "x509_cert::"];

/// Each may import only those above it, and none may contain the texts beside it.
const MODULES: [(&str, &[&[&str]]); 16] = [
    ("telemetry", &[&KUBERNETES, &AWS]),
    ("fair", &[&KUBERNETES, &AWS, &ASYNC, &IO]),
    (
        "pki",
        &[&KUBERNETES, &AWS, &ASYNC, &IO, &["crate::telemetry"]],
    ),
    ("api", &[&AWS]),
    (
        "aws",
        &[
            &KUBERNETES,
            &DER,
            &["crate::pki", "crate::api", "aws_sdk_kms"],
        ],
    ),
    ("kms", &[&KUBERNETES, &DER, &["crate::pki", "crate::api"]]),
    (
        "s3",
        &[
            &KUBERNETES,
            &DER,
            &["crate::pki", "crate::api", "crate::kms"],
        ],
    ),
    ("record", &[&KUBERNETES, &AWS, &DER, &["crate::api"]]),
    ("signer", &[&KUBERNETES, &AWS]),
    (
        "authority",
        &[
            &["kube::Client", "kube::Api", "kms::Client"],
            &AWS,
            &ASYNC,
            &IO,
        ],
    ),
    (
        "runtime",
        &[
            &AWS,
            &[
                "crate::authority",
                "crate::signer",
                "api::id",
                "api::stored",
                "api::issuer",
                "api::key",
            ],
        ],
    ),
    ("registry", &[&AWS]),
    ("cluster", &[&AWS]),
    ("controllers", &[&AWS]),
    ("consul", &[&AWS, &DER, &["crate::controllers"]]),
    ("cli", &[]),
];

/// Each source file under `folder`, less its tests and comments.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut all = Vec::new();
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if [
            "tests",
            "testing",
            "simulation",
            "fixtures",
            "reference",
            "model",
        ]
        .contains(&name)
        {
            continue;
        } else if path.is_dir() {
            all.extend(sources(&path));
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<_> = lines
            // Reading PEM takes no knowledge of X.509, and all must read it alike.
            .filter(|line| *line != "use crate::pki::pem;")
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        all.push((path, code.join("\n")));
    }
    all
}

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Whether `code` has `text` where a word begins.
fn mentions(code: &str, text: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    code.match_indices(text)
        .any(|(at, _)| !text.starts_with(is_in_word) || !code[..at].ends_with(is_in_word))
}

/// The first segment of each path that follows `prefix`, also inside braces.
fn imported<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let first_word = |path: &'a str| {
        path.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default()
    };
    let after = code
        .match_indices(prefix)
        .map(|(at, _)| &code[at + prefix.len()..]);
    let paths = after.flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group
            .split(';')
            .next()
            .unwrap_or_default()
            .split(',')
            .collect(),
        None => vec![rest],
    });
    paths.map(first_word).collect()
}

/// What `code`, in the module at `row` and `depth` folders below it, may not have.
fn breaches(row: usize, depth: usize, code: &str) -> Vec<&str> {
    let is_below = |name: &&str| MODULES[row + 1..].iter().any(|(below, _)| below == name);
    let mut names = imported(code, "crate::");
    names.extend(imported(code, &"super::".repeat(depth + 1)));
    names.retain(is_below);
    let forbidden = MODULES[row]
        .1
        .iter()
        .flat_map(|texts| texts.iter().copied());
    names.extend(forbidden.filter(|text| mentions(code, text)));
    names
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let mut found = Vec::new();
    for (row, (module, _)) in MODULES.iter().enumerate() {
        let folder = source_folder().join(module);
        for (path, code) in sources(&folder) {
            let depth = path.strip_prefix(&folder).unwrap().iter().count()
                - usize::from(path.ends_with("mod.rs"));
            found.extend(
                breaches(row, depth, &code)
                    .iter()
                    .map(|what| format!("{}: {what}", path.display())),
            );
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn no_controller_imports_another() {
    let folder = source_folder().join("controllers");
    let name = |path: &Path| {
        path.strip_prefix(&folder)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    };
    let all = sources(&folder);
    let controllers: Vec<_> = all.iter().map(|(path, _)| name(path)).collect();
    for (path, code) in all.iter().filter(|(path, _)| name(path) != "mod.rs") {
        let depth = path.strip_prefix(&folder).unwrap().iter().count()
            - usize::from(path.ends_with("mod.rs"));
        let names = [
            imported(code, "controllers::"),
            imported(code, &"super::".repeat(depth)),
        ]
        .concat();
        let other = names
            .iter()
            .find(|other| **other != name(path) && controllers.iter().any(|known| known == *other));
        assert_eq!(other, None, "{}", path.display());
    }
}

type Module = Vec<String>;

/// Each path from `crate`, `self` or `super` that the code of `module` has, made absolute.
fn paths_in(module: &Module, code: &str) -> Vec<Module> {
    let pattern = Regex::new(r"\b(crate|self|super)((?:::\w+)*)(?:::\{([^;]*)\})?").unwrap();
    let mut all = Vec::new();
    for found in pattern.captures_iter(code) {
        for last in found.get(3).map_or("", |group| group.as_str()).split(',') {
            let mut path = module.clone();
            let text = format!("{}{}::{}", &found[1], &found[2], last.trim());
            for part in text.split("::") {
                match part {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" | "" => {}
                    name => path.push(name.to_owned()),
                }
            }
            all.push(path);
        }
    }
    all
}

/// The modules that are in a circle with others of their folder, or lead into one.
fn in_circles(files: &[(Module, String)]) -> Vec<String> {
    let mut imports: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
    for (module, code) in files {
        for path in paths_in(module, code) {
            let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), path.get(..=shared)) {
                imports
                    .entry(from.to_vec())
                    .or_default()
                    .insert(to.to_vec());
            }
        }
    }
    loop {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, imported| !imported.is_disjoint(&left));
        if imports.len() == left.len() {
            return left.iter().map(|module| module.join("::")).collect();
        }
    }
}

#[test]
fn no_modules_of_one_folder_import_each_other() {
    let module = |path: &Path| {
        let path = path
            .strip_prefix(source_folder())
            .unwrap()
            .with_extension("");
        let parts = path.iter().map(|part| part.to_str().unwrap().to_owned());
        parts.filter(|part| part != "mod").collect()
    };
    let files = sources(&source_folder()).into_iter();
    let files = files.filter(|(path, _)| !path.ends_with("import_order.rs"));
    let files: Vec<_> = files.map(|(path, code)| (module(&path), code)).collect();
    assert_eq!(in_circles(&files), [""; 0]);
}

#[test]
fn a_circle_is_seen_through_subfolders() {
    let file = |path: &str, code: &str| {
        (
            path.split('/').map(str::to_owned).collect(),
            code.to_owned(),
        )
    };
    let mut files = vec![file("a/x/deep", "use crate::a::{y, z};"), file("a/z", "")];
    assert_eq!(in_circles(&files), [""; 0]);
    files.push(file("a/y", "use super::x::Thing;"));
    assert_eq!(in_circles(&files), ["a::x", "a::y"]);
}

#[test]
fn every_module_has_a_row() {
    let folders = source_folder()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for folder in folders.filter(|path| path.is_dir() && !path.ends_with("simulation")) {
        assert!(
            MODULES.iter().any(|(module, _)| folder.ends_with(module)),
            "{}",
            folder.display()
        );
    }
}

#[test]
fn each_way_of_writing_an_import_is_seen() {
    let pki = MODULES.iter().position(|(name, _)| *name == "pki");
    for (code, expected) in [
        ("use crate::kms::Client;", "kms"),
        ("use crate::{pki::time, signer};", "signer"),
        ("let key = super::super::api::given(text);", "api"),
        ("async fn sign() {}", "async "),
    ] {
        assert_eq!(breaches(pki.unwrap(), 1, code), [expected], "{code}");
    }
}
