//! One namespace or one Certificate, with a team's rights. Each mistake gets one line, on the object to mend.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;
use kube::Api;

use super::Check;
use super::findings::Status;
use super::object::{CERT_MANAGER, Object, each};
use super::requests::{RequestCheck, Trouble};
use crate::api::GROUP;
use crate::api::certificate::ISSUING;
use crate::api::condition::{self, READY};
use crate::api::id::{Id, Kind};
use crate::api::pod_apis::CERTIFICATES_GROUP;
use crate::api::reason::Reason;
use crate::api::request::CERTIFICATE_ANNOTATION;
use crate::api::stored::Issuer;
use crate::authority::request::issuer_ref::Names;
use crate::authority::tenancy::{lineage, policy};
use crate::cli::cluster::{for_each, health, parent};
use crate::pki::policy::{Labels, Terms, offer};
use crate::runtime::discovery;
use crate::runtime::kube_api::{ApiError, api, call};

const MOST_NAMED: usize = 5;

/// The name in `certificate/NAME`.
pub fn certificate_name(text: &str) -> Result<String, &'static str> {
    let (kind, name) = text.split_once('/').unwrap_or_default();
    let kind = kind.split('.').next().unwrap_or_default().to_lowercase();
    let is_certificate = ["certificate", "certificates", "cert", "certs"].contains(&&*kind);
    Some(name.to_owned())
        .filter(|name| is_certificate && !name.is_empty() && !name.contains('/'))
        .ok_or("write it as certificate/NAME, and give the namespace with -n")
}

/// What a team can see, and what has been made of it so far.
struct View {
    checker: RequestCheck,
    issuers: BTreeMap<Id, Issuer>,
    /// The kinds of our issuers that the team may not list.
    hidden: Vec<Kind>,
    /// cert-manager's own Issuers, and its ClusterIssuers.
    theirs: [Option<Names>; 2],
    /// The issuers to speak of, each with the objects that wait for it.
    waiting: BTreeMap<Id, Vec<String>>,
}

impl View {
    /// Readies the checker for `object`, and gives the issuer of ours that it names.
    fn turn_to(&mut self, object: &Object) -> Option<Id> {
        let named = object.issuer_ref();
        let known = &mut self.checker.issuers;
        known.cert_managers = self.theirs[usize::from(named.kind == "ClusterIssuer")].clone();
        let kind = Kind::of_issuer(&named.kind).or(named.kind.is_empty().then_some(Kind::Issuer));
        let kind = kind.filter(|_| named.group == GROUP)?;
        let id = Id::new(kind, Some(object.namespace()), &named.name);
        // If it does not exist, the controller says so on the request.
        if self.hidden.contains(&kind) {
            known.ours.insert(id.clone());
        }
        self.waiting.entry(id.clone()).or_default();
        Some(id)
    }

    /// The issuer to mend, if this one cannot sign.
    fn culprit(&self, id: &Id) -> Option<&Issuer> {
        let stopped = |id: &Id| self.issuers.get(id).filter(|issuer| !issuer.was_ready());
        let chain = std::iter::successors(stopped(id), |issuer| {
            let is_parents = issuer.ready()?.has_reason(Reason::ParentNotReady);
            stopped(&parent(issuer).filter(|_| is_parents)?)
        });
        chain.take(self.issuers.len()).last()
    }

    /// None if the request is well, or only waits for an issuer whose own line says why.
    fn request(&mut self, request: &Object, owner: String) -> Option<Trouble> {
        let issuer = self.turn_to(request);
        let trouble = self.checker.certificate_request(request)?;
        let culprit = issuer.and_then(|id| Some(self.culprit(&id)?.id.clone()));
        match culprit.filter(|_| request.refusal().is_none()) {
            Some(id) => self.waiting.entry(id).or_default().push(owner),
            None => return Some(trouble),
        }
        None
    }

    fn certificate(&mut self, object: &Object, requests: &[&Object]) -> Option<Trouble> {
        let is_ours = self.turn_to(object).is_some();
        let is_ready = object.says(READY).is_some();
        if let Some((status, text)) = self.checker.certificate(object) {
            return Some((status.max(Status::fail_if(!is_ready)), text));
        }
        if !is_ours {
            return None;
        }
        let awaited = requests
            .iter()
            .filter(|one| self.checker.is_awaited(one) == Some(true));
        let latest = awaited.max_by_key(|one| one.created());
        if let Some(request) = latest.filter(|one| one.says(READY).is_none()) {
            let (status, text) = self.request(request, format!("Certificate {}", object.name()))?;
            return Some((
                status,
                format!("its request is {}, and {text}", request.name()),
            ));
        }
        if is_ready {
            let end = object.status("notAfter").as_str().unwrap_or("it expires");
            return Some((Status::Ok, format!("valid until {end}")));
        }
        let said = [ISSUING, READY].map(|type_| condition::find(&object.conditions, type_));
        let fix = match said
            .into_iter()
            .flatten()
            .find_map(|one| one.message.as_ref())
        {
            Some(message) => {
                format!("it says {message:?}, and the Certificate's Events may tell more")
            }
            None => "make sure that it runs".to_owned(),
        };
        Some(self.checker.waiting(object, "cert-manager", &fix))
    }

    /// A line for each issuer that was named, or for the one above it that stops it.
    fn issuer_lines(&self) -> Vec<(&Id, Trouble)> {
        let named = self.waiting.keys();
        let named = named.filter_map(|id| self.culprit(id).or(self.issuers.get(id)));
        let named: BTreeMap<_, _> = named.map(|issuer| (&issuer.id, issuer)).collect();
        let line = |issuer: &Issuer| match health(issuer) {
            Ok(text) => (Status::Ok, text.to_owned()),
            Err(text) => {
                let is_teams = issuer.id.namespace.is_some();
                let mut text = text.to_owned();
                if let Some(all) = self.waiting.get(&issuer.id).filter(|all| !all.is_empty()) {
                    let first = all[..all.len().min(MOST_NAMED)].join(", ");
                    text = format!("{text}. Waiting for it ({}): {first}", all.len());
                }
                (Status::fail_if(is_teams || !issuer.was_ready()), text)
            }
        };
        named
            .into_iter()
            .map(|(id, issuer)| (id, line(issuer)))
            .collect()
    }
}

impl Check<'_> {
    /// `only` is the name of a Certificate.
    pub(super) async fn namespace(
        &mut self,
        namespace: &str,
        only: Option<&str>,
        stuck_after: Duration,
    ) {
        let listed = self
            .listed(CERT_MANAGER, "v1", "Certificate", Some(namespace))
            .await;
        let mut certificates = match listed {
            Ok(all) => all,
            Err(error) => {
                return self.fail(
                    "Certificates",
                    format_args!("{error}; check -n, or ask for the role view there"),
                );
            }
        };
        certificates.retain(|one| only.is_none_or(|name| one.name() == name));
        if let Some(name) = only.filter(|_| certificates.is_empty()) {
            let what = format_args!("Certificate {namespace}/{name}");
            return self.fail(what, "it was not found; check its name, and -n");
        }
        let labels = match call(Api::<Namespace>::all(self.client.clone()).get(namespace)).await {
            Err(error) if error.code() == Some(404) => return self.fail("namespace", error),
            found => found
                .ok()
                .map(|own| own.metadata.labels.unwrap_or_default()),
        };
        let requests = self
            .listed(CERT_MANAGER, "v1", "CertificateRequest", Some(namespace))
            .await;
        let requests = requests.unwrap_or_else(|error| {
            self.warn("requests", format_args!("they were not checked: {error}"));
            Vec::new()
        });
        let mut view = self.view(namespace, stuck_after).await;

        let mut by_certificate: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for request in &requests {
            let owner = request
                .annotation(CERTIFICATE_ANNOTATION)
                .map(String::as_str);
            by_certificate.entry(owner).or_default().push(request);
        }
        for object in &certificates {
            let own = by_certificate.remove(&Some(object.name()));
            let mut trouble = view.certificate(object, &own.unwrap_or_default());
            if only.is_some() && object.issuer_ref().group != GROUP {
                let text = "its issuer is none of ours; see kubectl describe";
                trouble.get_or_insert((Status::Warn, text.to_owned()));
            }
            self.tell("Certificate", object, trouble);
        }
        if only.is_none() {
            for request in by_certificate.into_values().flatten() {
                let trouble =
                    view.request(request, format!("CertificateRequest {}", request.name()));
                self.tell("CertificateRequest", request, trouble);
            }
            self.pod_requests(namespace, &view.checker).await;
            for id in view.issuers.keys().filter(|id| id.namespace.is_some()) {
                view.waiting.entry(id.clone()).or_default();
            }
        }
        for (id, (status, text)) in view.issuer_lines() {
            self.findings.add(status, id, text);
        }
        let is_asked_of = |id: &Id| only.is_none() || view.waiting.contains_key(id);
        let terms = Terms::of_namespace(
            Some(namespace),
            labels.map(|own| Arc::new(Labels::from(own))),
        );
        for issuer in view.issuers.values().filter(|one| is_asked_of(&one.id)) {
            let chain = std::iter::once(issuer.id.clone()).chain(lineage::above(issuer));
            let compiled = chain.map(|id| policy::compile(view.issuers.get(&id)?).ok());
            let policies: Vec<_> = compiled.collect::<Option<_>>().unwrap_or_default();
            if let Some(text) = offer(&Vec::from_iter(&policies), &terms) {
                self.ok(format_args!("names from {}", issuer.id), text);
            }
        }
    }

    fn tell(&mut self, kind: &str, object: &Object, trouble: Option<Trouble>) {
        if let Some((status, text)) = trouble {
            let what = format_args!("{kind} {}/{}", object.namespace(), object.name());
            self.findings.add(status, what, text);
        }
    }

    async fn view(&mut self, namespace: &str, stuck_after: Duration) -> View {
        let (mut issuers, mut hidden) = (BTreeMap::new(), Vec::new());
        for (kind, place) in [(Kind::ClusterIssuer, None), (Kind::Issuer, Some(namespace))] {
            let keep = |issuer: Issuer| drop(issuers.insert(issuer.id.clone(), issuer));
            if let Err(error) = for_each(api(&self.client, &kind, place), keep).await {
                self.warn(
                    kind.plural(),
                    format_args!("they were not checked: {error}"),
                );
                hidden.push(kind);
            }
        }
        let names = async |kind, place| {
            let all = self.listed(CERT_MANAGER, "v1", kind, place).await.ok()?;
            Some(all.iter().map(Object::path).collect())
        };
        let ours = issuers.keys().cloned().collect();
        View {
            checker: self.request_check(ours, None, stuck_after),
            theirs: [
                names("Issuer", Some(namespace)).await,
                names("ClusterIssuer", None).await,
            ],
            issuers,
            hidden,
            waiting: BTreeMap::new(),
        }
    }

    /// The built-in roles for a namespace's users leave this kind out, so a refusal is no news.
    async fn pod_requests(&mut self, namespace: &str, checker: &RequestCheck) {
        const KIND: &str = "PodCertificateRequest";
        let apis = discovery::pod_apis(&self.client).await.unwrap_or_default();
        if let Some(version) = apis.requests {
            let listed = self
                .listed(CERTIFICATES_GROUP, version.name(), KIND, Some(namespace))
                .await;
            for request in listed.unwrap_or_default() {
                self.tell(KIND, &request, checker.pod_request(&request));
            }
        }
    }

    async fn listed(
        &self,
        group: &str,
        version: &str,
        kind: &str,
        namespace: Option<&str>,
    ) -> Result<Vec<Object>, ApiError> {
        let mut all = Vec::new();
        each(&self.client, [group, version, kind], namespace, |one| {
            all.push(one)
        })
        .await?;
        Ok(all)
    }
}
