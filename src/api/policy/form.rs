//! What admission takes in a policy's lists.
//!
//! The schema's `pattern` and `maxItems` decide. Unlike CEL they have no cost budget for a long
//! list to exhaust, a status write skips them, and an edit that leaves a stored list alone passes.

use schemars::Schema;
use schemars::transform::Transform;
use serde_json::json;

use crate::api::rules::unless_stored;
use crate::pki::key::KeyKind;
use crate::pki::pattern::sharing::{ADVICE_FOR_PARTS, ADVICE_FOR_TEXTS};
use crate::pki::pattern::{AllowedHosts, DeniedHosts, Emails, IpRanges, List, Texts, Uris};
use crate::pki::policy::MOST_ENTRIES;
use crate::pki::usage::Usages;

const LONGEST_ENTRY: usize = 1024;
/// A refusal by `pattern` quotes only the expression, so CEL adds words for this many entries.
const EXPLAINED_ENTRIES: usize = 16;
/// In grants, it does for this many entries of this many grants.
const EXPLAINED_IN_GRANTS: usize = 4;

const LABEL: &str = r"[-\w]+|\*\*?";
const PLACEHOLDER: &str = r"\{namespace\}|\{serviceAccount\}";
/// A `{namespace}` with no `**` after it.
const AT_THE_RIGHT_END: &str = r"\{namespace\}([^*]\*?)*$";
const OBJECT_NAME: &str = "[a-z0-9]([-a-z0-9.]*[a-z0-9])?";
const NAMESPACE: &str = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";

pub struct Form {
    pub pattern: String,
    /// Completes "each entry must be …".
    words: &'static str,
    /// Matches the well-formed entries that keep namespaces apart.
    pub apart: Option<String>,
    /// How to mend one that does not.
    advice: &'static str,
}

fn host(label: &str) -> String {
    format!(r"(({label})\.)*({label})\.?")
}

fn bound_host() -> String {
    host(&format!("{LABEL}|{PLACEHOLDER}"))
}

impl Form {
    fn new(pattern: &str, words: &'static str) -> Self {
        Self {
            pattern: format!("^({pattern})$"),
            words,
            apart: None,
            advice: "",
        }
    }

    /// Each of `ends` finds a `{namespace}` that can be read off a name from one end.
    fn keeping_apart(self, ends: &[&str], advice: &'static str) -> Self {
        let has_no_namespace = r"^([^{]|\{s)*$";
        Self {
            apart: Some(format!("{has_no_namespace}|{}", ends.join("|"))),
            advice,
            ..self
        }
    }

    /// Each pattern that an entry must match, and what to say of one that does not.
    fn tests(&self) -> impl Iterator<Item = (&String, String)> {
        let form = (&self.pattern, format!("each entry must be {}", self.words));
        let advice = self.advice;
        let shared = format!("an entry lets one namespace match another's names; {advice}");
        std::iter::once(form).chain(self.apart.as_ref().map(|apart| (apart, shared)))
    }

    pub fn allowed_host() -> Self {
        let ends = [r"^(\*?[^*])*\{n", AT_THE_RIGHT_END];
        Self::new(&bound_host(), AllowedHosts::FORM).keeping_apart(&ends, ADVICE_FOR_PARTS)
    }

    pub fn denied_host() -> Self {
        Self::new(&host(LABEL), DeniedHosts::FORM)
    }

    pub fn uri() -> Self {
        // Visible ASCII, less *{}. A segment has none of ?#%\/ either, and is not . or ..
        let literal = "[!-)+-z|~]*";
        let plain = r#"!"$&-)+,\-0->@-\[\]-z|~"#;
        let segment = format!(r"\.*[{plain}][.{plain}]*|\.{{3,}}|\*\*?|{PLACEHOLDER}");
        let host = bound_host();
        let pattern = format!(r"[-+.\w]+:({literal}|//{host}(:\d*)?(/({segment}))*)");
        let ends = [
            r"^[^/]*//([^/]*/)?(\*?[^*])*\{n",
            r"^[^/]*//[^/]*\{namespace\}([^*/]\*?)*/",
            AT_THE_RIGHT_END,
        ];
        Self::new(&pattern, Uris::FORM).keeping_apart(&ends, ADVICE_FOR_PARTS)
    }

    pub fn email() -> Self {
        // Visible ASCII, less *@{}.
        let pattern = format!(r"([!-)+-?A-z|~]+|\*\*?)@{}", host(LABEL));
        Self::new(&pattern, Emails::FORM)
    }

    pub fn text() -> Self {
        let plain = r"[^{}$\x00-\x1f\x7f-\x9f]";
        let pattern = format!(r"(\$*{plain}|{PLACEHOLDER})+\$*|\$+");
        let (namespace, account) = (r"\{namespace\}", r"\{serviceAccount\}");
        let in_namespace = format!("({namespace}|[-a-zA-Z0-9])*");
        let in_account = format!("({account}|[-.a-zA-Z0-9])*");
        let (ends_namespace, ends_account) = ("[^-a-zA-Z0-9*{}]", "[^-.a-zA-Z0-9*{}]");
        let ends = [
            format!(
                "^([^*{{]|{account}{in_account}{ends_account})*{namespace}{in_namespace}({ends_namespace}|$)"
            ),
            format!(
                "(^|{ends_namespace}){in_namespace}{namespace}([^*{{]|{ends_account}{in_account}{account})*$"
            ),
        ];
        Self::new(&pattern, Texts::FORM).keeping_apart(&[&ends[0], &ends[1]], ADVICE_FOR_TEXTS)
    }

    pub fn ip_range() -> Self {
        let octet = r"(25[0-5]|(2[0-4]|1\d|[1-9])?\d)";
        let v4 = format!(r"({octet}\.){{3}}{octet}");
        let group = r"[\da-fA-F]{1,4}";
        let mut v6 = format!("({group}:){{7}}{group}|::((ffff|FFFF):)?{v4}|::|:(:{group}){{1,7}}");
        v6 += &format!("|({group}:){{1,7}}:");
        for before in 1..7 {
            v6 += &format!("|({group}:){{{before}}}(:{group}){{1,{}}}", 7 - before);
        }
        let pattern = format!(r"{v4}(/(3[0-2]|[12]?\d))?|({v6})(/(12[0-8]|(1[01]|[1-9])?\d))?");
        Self::new(&pattern, IpRanges::FORM)
    }

    pub fn namespace() -> Self {
        let words = "the name of a namespace, with no wildcard";
        Self::new(NAMESPACE, words)
    }

    pub fn child() -> Self {
        let words =
            "namespace/name for a KMSIssuer, or the name of a KMSClusterIssuer, with no wildcard";
        Self::new(&format!("({NAMESPACE}/)?{OBJECT_NAME}"), words)
    }
}

/// CEL for whether the first entries of a list match.
fn first_match(list: &str, count: usize, pattern: &str) -> String {
    let indices: Vec<_> = (0..count).collect();
    format!(
        "{indices:?}.all(i, i >= size({list}) || size({list}[i]) > {LONGEST_ENTRY} || {list}[i].matches(r'{pattern}'))"
    )
}

impl Transform for Form {
    fn transform(&mut self, list: &mut Schema) {
        let explanations = self.tests().map(|(pattern, message)| {
            unless_stored(&first_match("self", EXPLAINED_ENTRIES, pattern), &message)
        });
        let explanations: Vec<_> = explanations.collect();
        let mut entry =
            json!({"type": "string", "maxLength": LONGEST_ENTRY, "pattern": self.pattern});
        if let Some(apart) = &self.apart {
            entry["allOf"] = json!([{"pattern": apart}]);
        }
        set_entries(list, entry);
        list.insert("x-kubernetes-validations".into(), json!(explanations));
    }
}

/// The API server multiplies the cost of a rule inside a grant by the most grants that there may
/// be. So the lists' explanations move up, to where they cover the first few grants.
pub fn grants(grants: &mut Schema) {
    let indices: Vec<_> = (0..EXPLAINED_IN_GRANTS).collect();
    let mut rules = vec![json!({
        "rule": "self.all(grant, has(grant.namespaces) || has(grant.namespaceSelector))",
        "message": "each grant needs namespaces or a namespaceSelector",
    })];
    for (field, form) in [
        ("namespaces", Form::namespace()),
        ("allowedDNSNames", Form::allowed_host()),
        ("allowedURIs", Form::uri()),
        ("allowedIPRanges", Form::ip_range()),
        ("allowedEmailAddresses", Form::email()),
        ("allowedCommonNames", Form::text()),
        ("allowedOrganizations", Form::text()),
        ("allowedOrganizationalUnits", Form::text()),
    ] {
        let schema = grants.pointer_mut(&format!("/items/properties/{field}"));
        if let Some(schema) = schema.and_then(serde_json::Value::as_object_mut) {
            schema.remove("x-kubernetes-validations");
        }
        let list = format!("self[g].{field}");
        rules.extend(form.tests().map(|(pattern, message)| {
            let matches = first_match(&list, EXPLAINED_IN_GRANTS, pattern);
            json!({
                "rule": format!("{indices:?}.all(g, g >= size(self) || !has({list}) || {matches})"),
                "message": format!("{field}: {message}"),
            })
        }));
    }
    grants.insert("x-kubernetes-validations".into(), rules.into());
}

fn set_entries(list: &mut Schema, entry: serde_json::Value) {
    list.insert("maxItems".into(), MOST_ENTRIES.into());
    list.insert("items".into(), entry);
}

pub fn usages(list: &mut Schema) {
    let names: Vec<_> = Usages::known_names().collect();
    set_entries(list, json!({"type": "string", "enum": names}));
}

pub fn key_specs(list: &mut Schema) {
    let names = KeyKind::spec_names();
    set_entries(list, json!({"type": "string", "enum": names}));
}
