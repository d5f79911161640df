//! Certificates and requests that are stuck or have failed, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::accounts::{Account, action};
use super::findings::Status;
use super::object::{CERT_MANAGER, Object, each, message_of};
use super::{Check, MOST_LINES_PER_NAMESPACE};
use crate::api::GROUP;
use crate::api::certificate::ISSUING;
use crate::api::condition::{self, READY};
use crate::api::id::Id;
use crate::api::pod_apis::{CERTIFICATES_GROUP, Version};
use crate::api::pod_certificates::issuer_of_signer;
use crate::api::request::{CERTIFICATE_ANNOTATION, REVISION_ANNOTATION};
use crate::api::stored::Issuer;
use crate::authority::request::issuer_ref::{Issuers, Mistake, mistake};
use crate::cli::certificates::find::Finder;
use crate::pki::time::{Time, format_duration};
use crate::runtime::clock::now;

/// A failed request stays until someone deletes it, and must not fail every later check.
const FAILURE_IS_NEWS_FOR: Duration = Duration::from_hours(1);
const NO_ANSWER: &str = "make sure that the controller runs, and read its log";

pub type Trouble = (Status, String);

pub struct RequestCheck {
    pub issuers: Issuers,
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
    pub fn certificate(&mut self, object: &Object) -> Option<Trouble> {
        let path = (object.namespace().to_owned(), object.name().to_owned());
        let revision = object.status("revision").as_i64().unwrap_or(0);
        self.revisions.insert(path, revision);
        let mistake = self.mistake(object, self.needs_approval)?;
        if object.says(READY).is_none() {
            return Some((Status::fail_if(mistake.is_certain), mistake.message));
        }
        let text = format!("it cannot be renewed, since {}", mistake.message);
        // A renewal that is under way is stuck now, though the last certificate is still valid.
        let is_renewing =
            object.says(ISSUING).is_some() || object.status("lastFailureTime").is_string();
        let status = Status::fail_if(is_renewing && mistake.is_certain);
        (is_renewing || object.issuer_ref().group == GROUP).then_some((status, text))
    }

    /// None if it belongs to no Certificate.
    pub fn is_awaited(&self, object: &Object) -> Option<bool> {
        let certificate = object.annotation(CERTIFICATE_ANNOTATION)?;
        let path = (object.namespace().to_owned(), certificate.clone());
        let revision: i64 = object.annotation(REVISION_ANNOTATION)?.parse().ok()?;
        Some(revision > *self.revisions.get(&path)?)
    }

    pub fn certificate_request(&self, object: &Object) -> Option<Trouble> {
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
            // Its Certificate has the same issuerRef, and is the object to mend.
            if is_awaited.is_some() {
                return None;
            }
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

    pub fn pod_request(&self, object: &Object) -> Option<Trouble> {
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

    pub fn waiting(&self, object: &Object, what: &str, fix: &str) -> Trouble {
        let age = object.created().unwrap_or(self.now).until(self.now);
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
    pub(super) fn request_check(
        &self,
        ours: BTreeSet<Id>,
        cert_managers: Option<BTreeSet<(Option<String>, String)>>,
        stuck_after: Duration,
    ) -> RequestCheck {
        RequestCheck {
            issuers: Issuers {
                ours,
                cert_managers,
            },
            needs_approval: self.settings.needs_approval,
            stuck_after,
            now: now(),
            revisions: BTreeMap::new(),
        }
    }

    /// It also hands each object to `finder`, so that none is listed twice.
    pub(super) async fn requests(
        &mut self,
        issuers: &[Issuer],
        pod_api: Option<Version>,
        stuck_after: Duration,
        finder: &mut Finder<'_>,
    ) {
        let ours = issuers.iter().map(|issuer| issuer.id.clone()).collect();
        let mut checker = self.request_check(ours, self.cert_managers_issuers().await, stuck_after);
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
            let listed = each(&self.client, [group, version, kind], None, |object| {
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
            let add = |object: Object| all.extend([object.path()]);
            each(&self.client, [CERT_MANAGER, "v1", kind], None, add)
                .await
                .ok()?;
        }
        Some(all)
    }
}
