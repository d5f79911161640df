//! The CRLs that the controller has stored, as the subcommands see them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
use kube::api::ListParams;

use crate::api::id::{Id, Kind};
use crate::api::revocation::Revocation;
use crate::authority::ca::crls;
use crate::authority::inventory::outdated::VerifiedChain;
use crate::authority::ledger::Ledger;
use crate::authority::revocation::named::NamedCertificate;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::crl::Crl;
use crate::pki::serial::Serial;
use crate::registry::Registry;
use crate::runtime::kube_api::{ApiError, api, call};

pub struct StoredCrl {
    pub namespace: String,
    pub crl: Crl,
    serials: BTreeSet<Serial>,
    is_genuine: OnceCell<bool>,
}

/// The stored CRLs, by the CA that each claims to be from.
#[derive(Default)]
pub struct Published(BTreeMap<CrlId, Vec<StoredCrl>>);

impl Published {
    /// With no `namespace` it looks in all, since a user need not know the controller's flags.
    pub async fn read(client: &kube::Client, namespace: Option<&str>) -> Result<Self, ApiError> {
        let maps: Api<ConfigMap> = match namespace {
            Some(namespace) => Api::namespaced(client.clone(), namespace),
            None => Api::all(client.clone()),
        };
        let mut published = Self::default();
        for map in call(maps.list(&ListParams::default().labels(Ledger::LABEL))).await? {
            if let Some((id, (crl, revoked))) = Ledger::id_of(&map).zip(Ledger::crl_in(&map)) {
                published.0.entry(id).or_default().push(StoredCrl {
                    namespace: map.metadata.namespace.unwrap_or_default(),
                    crl,
                    serials: revoked.iter().map(|one| one.serial).collect(),
                    is_genuine: OnceCell::new(),
                });
            }
        }
        Ok(published)
    }

    /// Only those that `ca` signed, since anyone can make a ConfigMap of that name in a namespace of their own.
    pub fn of<'a>(&'a self, ca: &'a Certificate) -> impl Iterator<Item = &'a StoredCrl> {
        let all = self.0.get(&CrlId::of(ca)).into_iter().flatten();
        all.filter(|one| *one.is_genuine.get_or_init(|| one.crl.is_signed_by(ca)))
    }
}

/// What is revoked, as far as this user may see.
#[derive(Default)]
pub struct Revoked {
    published: Published,
    /// By KMSRevocations that have taken effect, which a team can see when it cannot see the CRLs.
    recorded: BTreeSet<(Id, Serial)>,
    /// Why some revocations may be missing.
    pub gap: Option<String>,
}

impl Revoked {
    /// `home` is the cluster resource namespace, if the user named it.
    pub async fn read(
        client: &kube::Client,
        namespace: Option<&str>,
        home: Option<&str>,
        issuers: &Registry,
    ) -> Self {
        let mut revoked = Self::default();
        match Published::read(client, home).await {
            Ok(published) => revoked.published = published,
            Err(error) if issuers.any_issuer(crls::has_crls) => {
                revoked.gap = Some(format!(
                    "a certificate shows as revoked only while you can see its KMSRevocation, since the CRLs cannot be read: {error}"
                ));
            }
            Err(_) => {}
        }
        let record = |one: Revocation| {
            let serial = NamedCertificate::read(&one).ok().map(|named| named.serial);
            let serial = serial.filter(|_| one.status.revoked_at.is_some());
            revoked
                .recorded
                .extend(serial.map(|serial| (one.issuer(), serial)));
        };
        // The CRD is optional, and so is the right to list them.
        let _ = super::cluster::for_each(api(client, &Kind::Revocation, namespace), record).await;
        revoked
    }

    /// Why a verifier that checks CRLs refuses this certificate from `issuer`, if it does.
    pub fn cause(&self, traced: &VerifiedChain, issuer: &Id) -> Option<&'static str> {
        let is_listed = |(certificate, ca): (&Certificate, &Certificate)| {
            let mut crls = self.published.of(ca);
            Serial::of(certificate)
                .is_some_and(|serial| crls.any(|crl| crl.serials.contains(&serial)))
        };
        let is_recorded = |serial| self.recorded.contains(&(issuer.clone(), serial));
        let chain = std::iter::once(&traced.leaf).chain(&traced.above);
        let listed_at = chain.zip(&traced.above).position(is_listed);
        if listed_at == Some(0) || Serial::of(&traced.leaf).is_some_and(is_recorded) {
            return Some("its issuer has revoked it");
        }
        listed_at.map(|_| "a CA in its chain is revoked")
    }
}
