//! Certificates and requests that are stuck or have failed, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use serde::Deserialize;
use serde_json::Value;

use super::accounts::{Account, action};
use super::findings::Status;
use super::{Check, MOST_LINES_PER_NAMESPACE};
use crate::api::GROUP;
use crate::api::condition::{self, Condition, READY};
use crate::api::pod_apis::{CERTIFICATES_GROUP, Version};
use crate::api::pod_certificates::issuer_of_signer;
use crate::api::reason::Reason;
use crate::api::request::{CERTIFICATE_ANNOTATION, IssuerRef, REVISION_ANNOTATION};
use crate::api::stored::Issuer;
use crate::authority::request::issuer_ref::{Issuers, Mistake, mistake};
use crate::cli::certificates::find::Finder;
use crate::cli::cluster::for_each;
use crate::pki::time::{Time, format_duration};
use crate::runtime::clock::now;
use crate::runtime::kube_api::ApiError;

const CERT_MANAGER: &str = "cert-manager.io";
/// A failed request stays until someone deletes it, and must not fail every later check.
const FAILURE_IS_NEWS_FOR: Duration = Duration::from_hours(1);
const NO_ANSWER: &str = "make sure that the controller runs, and read its log";

type Trouble = (Status, String);

/// What is read of a Certificate or a request of any kind.
struct Object {
    stored: DynamicObject,
    conditions: Vec<Condition>,
}

impl Object {
    fn new(stored: DynamicObject) -> Self {
        let conditions = Vec::deserialize(&stored.data["status"]["conditions"]).unwrap_or_default();
        Self { stored, conditions }
    }

    fn add_to(self, finder: &mut Finder<'_>, kind: &str) -> Option<()> {
        let whole = serde_json::to_value(self.stored).ok()?;
        match kind {
            "Certificate" => finder.add_certificate(serde_json::from_value(whole).ok()?),
            _ => finder.add_request(serde_json::from_value(whole).ok()?),
        }
        Some(())
    }

    fn namespace(&self) -> &str {
        let namespace = self.stored.metadata.namespace.as_deref();
        namespace.unwrap_or_default()
    }

    fn name(&self) -> &str {
        self.stored.metadata.name.as_deref().unwrap_or_default()
    }

    fn status(&self, field: &str) -> &Value {
        &self.stored.data["status"][field]
    }

    fn issuer_ref(&self) -> IssuerRef {
        IssuerRef::deserialize(&self.stored.data["spec"]["issuerRef"]).unwrap_or_default()
    }

    fn annotation(&self, name: &str) -> Option<&String> {
        self.stored.metadata.annotations.as_ref()?.get(name)
    }

    /// The condition's message, if it is true.
    fn says(&self, type_: &str) -> Option<&str> {
        let found = condition::find(&self.conditions, type_).filter(|found| found.is_true());
        found.map(message_of)
    }

    fn refusal(&self) -> Option<String> {
        let ready = condition::find(&self.conditions, READY);
        let failure = ready
            .filter(|ready| ready.has_reason(Reason::Failed))
            .map(message_of);
        let failure = failure
            .or(self.says("Failed"))
            .or(self.says("InvalidRequest"));
        let denial = self
            .says("Denied")
            .map(|why| format!("an approver denied it: {why}"));
        denial.or(failure.map(|why| format!("it failed: {why}")))
    }
}

fn message_of(condition: &Condition) -> &str {
    let message = condition.message.as_deref();
    message.or(condition.reason.as_deref()).unwrap_or_default()
}

struct RequestCheck {
    issuers: Issuers,
    needs_approval: bool,
    stuck_after: Duration,
    now: Time,
    /// The revision that each Certificate has reached, by namespace and name.
    revisions: BTreeMap<(String, String), i64>,
}

impl RequestCheck {
    fn mistake(&self, object: &Object, awaits_approval: bool) -> Option<Mistake> {
        let (named, namespace) = (object.issuer_ref(), object.namespace());
        mistake(&named, namespace, &self.issuers, awaits_approval)
    }

    /// Its other troubles show on its request.
    fn certificate(&mut self, object: &Object) -> Option<Trouble> {
        let path = (object.namespace().to_owned(), object.name().to_owned());
        let revision = object.status("revision").as_i64().unwrap_or(0);
        self.revisions.insert(path, revision);
        let mistake = self.mistake(object, self.needs_approval)?;
        if object.says(READY).is_none() {
            return Some((Status::fail_if(mistake.is_certain), mistake.message));
        }
        let text = format!("it cannot be renewed, since {}", mistake.message);
        (object.issuer_ref().group == GROUP).then_some((Status::Warn, text))
    }

    /// None if it belongs to no Certificate.
    fn is_awaited(&self, object: &Object) -> Option<bool> {
        let certificate = object.annotation(CERTIFICATE_ANNOTATION)?;
        let path = (object.namespace().to_owned(), certificate.clone());
        let revision: i64 = object.annotation(REVISION_ANNOTATION)?.parse().ok()?;
        Some(revision > *self.revisions.get(&path)?)
    }

    fn certificate_request(&self, object: &Object) -> Option<Trouble> {
        let is_awaited = self.is_awaited(object);
        if object.says(READY).is_some() || is_awaited == Some(false) {
            return None;
        }
        let awaits_approval = self.needs_approval && object.says("Approved").is_none();
        let (mistake, refusal) = (self.mistake(object, awaits_approval), object.refusal());
        let failed_at = object.status("failureTime").as_str().and_then(Time::parse);
        let is_history = is_awaited.is_none()
            && failed_at.is_some_and(|at| at.until(self.now) > FAILURE_IS_NEWS_FOR);
        if let Some(mistake) = mistake {
            let status = Status::fail_if(mistake.is_certain && !is_history);
            return Some((status, mistake.message));
        }
        if object.issuer_ref().group != GROUP {
            return None;
        }
        Some(match (refusal, condition::find(&object.conditions, READY)) {
            (Some(why), _) => (Status::fail_if(!is_history), why),
            (None, _) if awaits_approval => self.waiting(
                object,
                "approval",
                "make sure that an approver runs and may approve our signers, and under approver-policy that a policy selects it",
            ),
            (None, Some(ready)) => (Status::Fail, format!("it is pending: {}", message_of(ready))),
            (None, None) => self.waiting(object, "an answer", NO_ANSWER),
        })
    }

    fn kubernetes_request(&self, object: &Object) -> Option<Trouble> {
        let issuer = issuer_of_signer(object.stored.data["spec"]["signerName"].as_str()?)?;
        if object.status("certificate").is_string() {
            return None;
        }
        // Kubernetes deletes those that were refused, and people approve the others by hand.
        Some(match (object.refusal(), issuer) {
            (Some(why), _) => (Status::Warn, why),
            (None, Err(why)) => (Status::Fail, why),
            (None, Ok(id)) if !self.issuers.ours.contains(&id) => (
                Status::Fail,
                format!("{id} was not found; check signerName"),
            ),
            (None, Ok(_)) if object.says("Approved").is_none() => {
                let fix = "look at it, then approve it with kubectl certificate approve";
                (Status::Warn, self.waiting(object, "approval", fix).1)
            }
            (None, Ok(_)) => {
                let fix = format!("its Events say why, and if it has none, {NO_ANSWER}");
                self.waiting(object, "an answer", &fix)
            }
        })
    }

    fn pod_request(&self, object: &Object) -> Option<Trouble> {
        let spec = &object.stored.data["spec"];
        let _ours = issuer_of_signer(spec["signerName"].as_str()?)?;
        if object.says("Issued").is_some() {
            return None;
        }
        let pod = spec["podName"].as_str().unwrap_or_default();
        Some(match object.says("Denied").or(object.says("Failed")) {
            Some(why) => (
                Status::Fail,
                format!("it was refused: {why}. Then replace the pod {pod}"),
            ),
            None => {
                let fix =
                    format!("the Events of the pod {pod} say why, and if they do not, {NO_ANSWER}");
                self.waiting(object, "an answer", &fix)
            }
        })
    }

    fn waiting(&self, object: &Object, what: &str, fix: &str) -> Trouble {
        let created = object.stored.metadata.creation_timestamp.as_ref();
        let created = created.and_then(|time| Time::parse(&time.0.to_string()));
        let age = created.unwrap_or(self.now).until(self.now);
        let text = format!("it has waited {} for {what}; {fix}", format_duration(age));
        (Status::fail_if(age >= self.stuck_after), text)
    }
}

/// The troubles of one namespace that have one status.
#[derive(Default)]
struct Lines {
    lines: Vec<(String, String)>,
    /// How many there would be with no limit.
    count: usize,
}

impl Lines {
    fn add(&mut self, kind: &str, object: &Object, text: String) {
        self.count += 1;
        if self.lines.len() < MOST_LINES_PER_NAMESPACE {
            let path = format!("{}/{}", object.namespace(), object.name());
            let what = format!("{kind} {}", path.trim_start_matches('/'));
            self.lines.push((what, text));
        }
    }
}

impl Check<'_> {
    /// It also hands each object to `finder`, so that none is listed twice.
    pub(super) async fn requests(
        &mut self,
        issuers: &[Issuer],
        pod_api: Option<Version>,
        stuck_after: Duration,
        finder: &mut Finder<'_>,
    ) {
        let mut checker = RequestCheck {
            issuers: Issuers {
                ours: issuers.iter().map(|issuer| issuer.id.clone()).collect(),
                cert_managers: self.cert_managers_issuers().await,
            },
            needs_approval: self.settings.needs_approval,
            stuck_after,
            now: now(),
            revisions: BTreeMap::new(),
        };
        let mut troubles: BTreeMap<(String, Status), Lines> = BTreeMap::new();
        let mut is_complete = true;
        let always = [
            (CERT_MANAGER, "v1", "Certificate"),
            (CERT_MANAGER, "v1", "CertificateRequest"),
            (CERTIFICATES_GROUP, "v1", "CertificateSigningRequest"),
        ];
        let of_pods =
            pod_api.map(|version| (CERTIFICATES_GROUP, version.name(), "PodCertificateRequest"));
        for (group, version, kind) in always.into_iter().chain(of_pods) {
            let listed = self.each(group, version, kind, |object| {
                let trouble = match kind {
                    "Certificate" => checker.certificate(&object),
                    "CertificateRequest" => checker.certificate_request(&object),
                    "PodCertificateRequest" => checker.pod_request(&object),
                    _ => checker.kubernetes_request(&object),
                };
                if let Some((status, text)) = trouble {
                    let place = (object.namespace().to_owned(), status);
                    troubles.entry(place).or_default().add(kind, &object, text);
                }
                object.add_to(finder, kind);
            });
            if let Err(error) = listed.await {
                let text = format_args!("{kind}s were not checked: {error}");
                self.warn("requests", text);
                is_complete = false;
            }
        }
        if troubles.is_empty() && is_complete {
            self.ok("requests", "none is stuck or has failed");
        }
        for ((namespace, status), Lines { lines, count }) in troubles {
            let more = count - lines.len();
            for (what, text) in lines {
                self.findings.add(status, what, text);
            }
            if more > 0 {
                let place = if namespace.is_empty() {
                    "the cluster"
                } else {
                    &namespace
                };
                let text = format_args!("{more} more in {place} are not shown");
                self.findings.add(status, "requests", text);
            }
        }
    }

    async fn cert_managers_issuers(&self) -> Option<BTreeSet<(Option<String>, String)>> {
        let listing = action("list", CERT_MANAGER, "issuers");
        if !Account::Own.may(&self.client, listing).await.ok()? {
            return None;
        }
        let mut all = BTreeSet::new();
        for kind in ["Issuer", "ClusterIssuer"] {
            let add = |object: Object| {
                let namespace = object.stored.metadata.namespace.clone();
                all.insert((namespace, object.name().to_owned()));
            };
            self.each(CERT_MANAGER, "v1", kind, add).await.ok()?;
        }
        Some(all)
    }

    async fn each(
        &self,
        group: &str,
        version: &str,
        kind: &str,
        mut visit: impl FnMut(Object),
    ) -> Result<(), ApiError> {
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
        let api = Api::all_with(self.client.clone(), &resource);
        for_each(api, |object| visit(Object::new(object))).await
    }
}
