//! What `kms-issuer check` says of CRLs and KMSRevocations.

use std::sync::Arc;

use kube::api::ListParams;

use super::Line;
use crate::api::crds::UPDATE_COMMAND;
use crate::api::id::Kind;
use crate::api::revocation::Revocation;
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::revocation::{cas, caveats};
use crate::cli::published::Published;
use crate::pki::crl::Edition;
use crate::registry::{Registry, Source};
use crate::runtime::clock::now;
use crate::runtime::kube_api::{api, call};

/// `home` is the cluster resource namespace, if it is known for certain.
pub async fn lines(client: &kube::Client, issuers: &[Issuer], home: Option<&str>) -> Vec<Line> {
    let has_crl = issuers.iter().any(crls::has_crls);
    let mut lines = Vec::new();
    if has_crl {
        lines.extend(crls(client, issuers, home).await);
    }
    let (kind, all) = (Kind::Revocation, ListParams::default());
    match call(api::<Revocation>(client, &kind, None).list(&all)).await {
        Ok(list) => lines.extend(list.iter().filter_map(unpublished)),
        Err(_) if !has_crl => {}
        Err(error) if error.code() == Some(404) => {
            let fix = format!("nothing can be revoked without their CRD; run: {UPDATE_COMMAND}");
            lines.push((kind.plural().to_owned(), Err(fix)));
        }
        Err(error) => lines.push((kind.plural().to_owned(), Err(error.to_string()))),
    }
    lines
}

/// What each is about, and why a peer that checks CRLs may refuse its certificates.
pub fn warnings(issuers: &[Issuer]) -> Vec<(String, String)> {
    let registry = registry_of(issuers);
    let mut warnings = Vec::new();
    for issuer in issuers {
        let caveats = caveats::of(issuer, &registry, now()).into_iter();
        warnings.extend(caveats.map(|caveat| (format!("CRLs of {}", issuer.id), caveat)));
    }
    warnings
}

fn registry_of(issuers: &[Issuer]) -> Registry {
    let registry = Registry::default();
    for issuer in issuers {
        registry.set_issuer(&issuer.id, Some(Arc::new(issuer.clone())), Source::Watch);
    }
    registry
}

fn unpublished(revocation: &Revocation) -> Option<Line> {
    let why = match revocation.ready() {
        Some(ready) if ready.is_true() => return None,
        Some(ready) => ready.message.clone().unwrap_or_default(),
        None => "it has no status; make sure that the controller runs, and read its log".to_owned(),
    };
    Some((revocation.id.to_string(), Err(why)))
}

async fn crls(client: &kube::Client, issuers: &[Issuer], home: Option<&str>) -> Vec<Line> {
    let published = match Published::read(client, home).await {
        Ok(published) => published,
        Err(error) => return vec![("CRLs".to_owned(), Err(error.to_string()))],
    };
    let registry = registry_of(issuers);
    let mut lines = Vec::new();
    for issuer in issuers {
        for ca in cas::of(issuer, &registry, now()) {
            let what = format!("CRL {} of {}", ca.id, issuer.id);
            let editions = published.of(&ca.certificate).map(|one| &one.crl.edition);
            lines.push((what, freshness(editions.max_by_key(|one| one.number))));
        }
    }
    lines
}

fn freshness(edition: Option<&Edition>) -> Result<String, String> {
    const FIX: &str = "the issuer's Ready condition says why";
    let edition = edition.ok_or(format!("it does not exist; {FIX}"))?;
    let end = edition.next_update;
    if now().until(end) < edition.this_update.until(end) / 2 {
        return Err(format!(
            "it is not being refreshed, and ends at {end}; {FIX}"
        ));
    }
    Ok(format!("valid until {end}"))
}
