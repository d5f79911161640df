//! What `kms-issuer check` says of CRLs and KMSRevocations.

use kube::api::ListParams;

use super::Check;
use crate::api::crds::UPDATE_COMMAND;
use crate::api::id::Kind;
use crate::api::revocation::Revocation;
use crate::api::stored::Issuer;
use crate::authority::ca::crls;
use crate::authority::revocation::{cas, caveats, outside};
use crate::cli::published::Published;
use crate::pki::certificate::Certificate;
use crate::pki::crl::Edition;
use crate::registry::Registry;
use crate::runtime::clock::now;
use crate::runtime::kube_api::{api, call};

impl Check<'_> {
    pub(super) async fn crls(&mut self, issuers: &[Issuer], registry: &Registry) {
        let has_crl = issuers.iter().any(crls::has_crls);
        if has_crl {
            self.stored_crls(issuers, registry).await;
        }
        let (kind, all) = (Kind::Revocation, ListParams::default());
        match call(api::<Revocation>(&self.client, &kind, None).list(&all)).await {
            Ok(list) => list.iter().for_each(|one| self.revocation(one)),
            Err(_) if !has_crl => {}
            Err(error) if error.code() == Some(404) => {
                let fix =
                    format!("nothing can be revoked without their CRD; run: {UPDATE_COMMAND}");
                self.fail(kind.plural(), fix);
            }
            Err(error) => self.fail(kind.plural(), error),
        }
        // Why a peer that checks CRLs may refuse an issuer's certificates.
        for issuer in issuers {
            for caveat in caveats::of(issuer, registry, now()) {
                self.warn(format_args!("CRLs of {}", issuer.id), caveat);
            }
        }
    }

    async fn stored_crls(&mut self, issuers: &[Issuer], registry: &Registry) {
        // Only in the controller's pod is the cluster resource namespace known for certain.
        let home = Some(&*self.settings.cluster_resource_namespace).filter(|_| self.is_in_pod);
        let published = match Published::read(&self.client, home).await {
            Ok(published) => published,
            Err(error) => return self.fail("CRLs", error),
        };
        for issuer in issuers {
            for ca in cas::of(issuer, registry, now()) {
                let what = format!("CRL {} of {}", ca.id, issuer.id);
                let editions = published.of(&ca.certificate).map(|one| &one.crl.edition);
                self.report(what, freshness(editions.max_by_key(|one| one.number)));
            }
            if issuer.spec.crl.is_some() {
                for level in outside::levels(issuer) {
                    self.outside_crl(issuer, &level, &published);
                }
            }
        }
    }

    fn outside_crl(&mut self, issuer: &Issuer, level: &Certificate, published: &Published) {
        let what = format!("CRL of {:?} above {}", level.subject.to_string(), issuer.id);
        let stored = published.of(level).map(|one| &one.crl);
        let latest = stored.reduce(|one, other| if other.is_later_than(one) { other } else { one });
        if let Some(gap) = outside::gap(level, latest, now()) {
            self.fail(what, gap);
        } else if let Some(edition) = latest.map(|crl| crl.edition) {
            let end = edition.next_update;
            if now().until(end) < edition.this_update.until(end) / 4 {
                let text =
                    format!("it ends at {end}; put a new one in externalCA.crls before then");
                self.warn(what, text);
            } else {
                self.ok(what, format!("valid until {end}"));
            }
        }
    }

    fn revocation(&mut self, revocation: &Revocation) {
        let why = match revocation.ready() {
            Some(ready) if ready.is_true() => return,
            Some(ready) => ready.message.as_deref().unwrap_or_default(),
            None => "it has no status; make sure that the controller runs, and read its log",
        };
        self.fail(&revocation.id, why);
    }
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
