//! Finds our certificates in stored requests and, for a Certificate that has none, in its Secret.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::StreamExt;

use crate::api::certificate::CertificateObject;
use crate::api::id::Id;
use crate::api::pod_certificates::issuer_of_signer;
use crate::api::request::{RequestKind, RequestObject};
use crate::authority::directory::Directory;
use crate::authority::inventory::made_for::OwningCertificate;
use crate::authority::inventory::outdated::VerifiedChain;
use crate::authority::inventory::tracked::is_object_name;
use crate::authority::inventory::{self, CertificateName};
use crate::authority::tenancy::policy::service_account;
use crate::cli::cluster::{cannot_list, for_each};
use crate::cluster::secrets;
use crate::runtime::discovery;
use crate::runtime::kube_api::api;

const SECRETS_AT_ONCE: usize = 8;

/// One certificate from our issuers, and where the cluster holds it.
pub struct Found {
    pub namespace: Option<String>,
    /// The Certificate that it was issued for.
    pub certificate: Option<String>,
    pub request: Option<String>,
    pub issuer: Id,
    /// The account that it was issued to, if that is one of its namespace.
    pub service_account: Option<String>,
    pub is_for_pod: bool,
    /// Its Certificate holds another by now.
    pub is_superseded: bool,
    /// Or why it cannot be read.
    pub traced: Result<VerifiedChain, String>,
}

/// A Certificate that names one of our issuers.
struct Wanted {
    object: CertificateObject,
    issuer: Id,
    has_request: bool,
}

fn trace(
    chain: &str,
    ca: Option<&str>,
    issuer: &Id,
    issuers: &dyn Directory,
) -> Option<VerifiedChain> {
    let decode = |text| STANDARD.decode(text).unwrap_or_default();
    VerifiedChain::read(
        &decode(chain),
        ca.map(decode).as_deref(),
        issuers.issuer(issuer).as_deref(),
    )
}

/// Takes every Certificate first, and then the requests.
pub struct Finder<'a> {
    issuers: &'a dyn Directory,
    certificates: BTreeMap<(Option<String>, Option<String>), Wanted>,
    found: Vec<Found>,
}

impl<'a> Finder<'a> {
    pub fn new(issuers: &'a dyn Directory) -> Self {
        Self {
            issuers,
            certificates: BTreeMap::new(),
            found: Vec::new(),
        }
    }

    pub fn add_certificate(&mut self, object: CertificateObject) {
        let namespace = object.metadata.namespace.clone();
        let name = object.metadata.name.clone();
        if let Some(issuer) = inventory::issuer_named(&object.spec.issuer_ref, namespace.as_deref())
        {
            let wanted = Wanted {
                object,
                issuer,
                has_request: false,
            };
            self.certificates.insert((namespace, name), wanted);
        }
    }

    pub fn add_request(&mut self, request: RequestObject) {
        let found = in_request(request, &mut self.certificates, self.issuers);
        self.found.extend(found);
    }

    /// Reads the Secret of each Certificate that had no request.
    pub async fn finish(mut self, client: &kube::Client) -> Vec<Found> {
        let unseen = self.certificates.values().filter(|wanted| {
            !wanted.has_request && is_object_name(&wanted.object.spec.secret_name)
        });
        let read = |wanted| in_secret(client, wanted, self.issuers);
        let reads = futures::stream::iter(unseen).map(read);
        let in_secrets: Vec<_> = reads.buffered(SECRETS_AT_ONCE).collect().await;
        self.found.extend(in_secrets.into_iter().flatten());
        self.found
    }
}

/// `namespace` is None for all of them.
pub async fn all(
    client: &kube::Client,
    namespace: Option<&str>,
    issuers: &dyn Directory,
) -> Result<Vec<Found>, String> {
    let mut finder = Finder::new(issuers);
    let add = |certificate| finder.add_certificate(certificate);
    for_each(api(client, &(), namespace), add)
        .await
        .map_err(cannot_list("Certificates"))?;

    let pod_apis = discovery::pod_apis(client).await;
    let pod_apis = pod_apis.map_err(cannot_list("the API server's versions"))?;
    let kinds = [
        Some(RequestKind::CertManager),
        namespace.is_none().then_some(RequestKind::Kubernetes),
        pod_apis.requests.map(RequestKind::Pod),
    ];
    for kind in kinds.into_iter().flatten() {
        let add = |request| finder.add_request(request);
        match for_each(api(client, &kind, namespace), add).await {
            // The built-in roles for a namespace's users leave this kind out.
            Err(error) if error.code() == Some(403) && matches!(kind, RequestKind::Pod(_)) => {
                eprintln!("warning: pods' certificates are left out: {error}");
            }
            listed => listed.map_err(cannot_list(&format!("{}s", kind.name())))?,
        }
    }
    Ok(finder.finish(client).await)
}

fn in_request(
    request: RequestObject,
    certificates: &mut BTreeMap<(Option<String>, Option<String>), Wanted>,
    issuers: &dyn Directory,
) -> Option<Found> {
    let (metadata, spec, status) = (request.metadata, request.spec?, request.status?);
    let issuer = inventory::issuer_named(&spec.issuer_ref, metadata.namespace.as_deref())
        .or_else(|| issuer_of_signer(&spec.signer_name)?.ok())?;
    let traced = trace(&status.certificate?, status.ca.as_deref(), &issuer, issuers)?;
    let made_for = OwningCertificate::of(&metadata);
    let certificate = made_for.as_ref().map(|made_for| made_for.name.to_string());
    let mut is_superseded = false;
    if let Some((wanted, made_for)) = certificates
        .get_mut(&(metadata.namespace.clone(), certificate.clone()))
        .zip(made_for)
    {
        let order = made_for.revision_against(&wanted.object);
        wanted.has_request |= order.is_some_and(|order| order.is_eq());
        is_superseded = order.is_none_or(|order| order.is_lt());
    }
    let is_for_pod = !spec.pod_name.is_empty();
    let service_account = match is_for_pod {
        true => Some(spec.service_account_name),
        false => service_account(&spec.username, metadata.namespace.as_deref()),
    };
    Some(Found {
        service_account,
        is_for_pod,
        namespace: metadata.namespace,
        certificate,
        request: metadata.name,
        issuer,
        is_superseded,
        traced: Ok(traced),
    })
}

async fn in_secret(
    client: &kube::Client,
    wanted: &Wanted,
    issuers: &dyn Directory,
) -> Option<Found> {
    let (metadata, secret_name) = (&wanted.object.metadata, &wanted.object.spec.secret_name);
    let place = CertificateName {
        namespace: metadata.namespace.as_deref()?.into(),
        name: metadata.name.as_deref()?.into(),
    };
    let (issuer, traced) = match secrets::get(client, &place.namespace, secret_name).await {
        Ok(secret) => {
            let issuer = inventory::issuer_of_secret(&secret, &place, &wanted.issuer, issuers)?;
            let ca = secret.data.ca.unwrap_or_default();
            let traced = trace(&secret.data.chain?, Some(&ca), &issuer, issuers)?;
            (issuer, Ok(traced))
        }
        Err(error) => (
            wanted.issuer.clone(),
            Err(format!(
                "it has no stored request, and its Secret cannot be read: {error}"
            )),
        ),
    };
    Some(Found {
        namespace: metadata.namespace.clone(),
        certificate: metadata.name.clone(),
        request: None,
        issuer,
        service_account: None,
        is_for_pod: false,
        is_superseded: false,
        traced,
    })
}
