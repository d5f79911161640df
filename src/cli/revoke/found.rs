//! The certificate to revoke, and what the cluster shows of it.

use std::sync::Arc;

use super::Options;
use super::target::Named;
use crate::api::id::Id;
use crate::authority::directory::Directory;
use crate::authority::inventory::outdated::VerifiedChain;
use crate::authority::revocation::named::UNLISTABLE;
use crate::cli::certificates::find::{self, Found};
use crate::cli::cluster;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::serial::Serial;
use crate::registry::Registry;
use crate::signer::Keyring;

pub struct FoundCertificate {
    pub serial: Serial,
    /// None if only the serial is known.
    pub certificate: Option<Certificate>,
    pub visible: Arc<VisibleObjects>,
    /// The issuers' own certificates that have this serial, in any namespace that the user may read.
    cas: Vec<Certificate>,
}

/// What the user may see of the cluster.
pub struct VisibleObjects {
    /// The user's: from `-n`, or the kubeconfig.
    pub namespace: String,
    /// None for all namespaces.
    pub scope: Option<String>,
    pub issuers: Registry,
    /// Or why they cannot be listed, which a serial or a file can do without.
    pub certificates: Result<Vec<Found>, String>,
}

/// Each CA of each issuer.
pub fn all_cas(issuers: &Registry) -> Vec<(Id, Certificate)> {
    let mut all = Vec::new();
    for issuer in issuers.issuers() {
        let keyring = Keyring::read(&issuer.status);
        let cas = keyring.certificates();
        all.extend(cas.map(|ca| (issuer.id.clone(), ca.clone())));
    }
    all
}

fn cas_with(serial: Serial, issuers: &Registry) -> Vec<Certificate> {
    let cas = all_cas(issuers).into_iter().map(|(_, ca)| ca);
    cas.filter(|ca| Serial::of(ca) == Some(serial)).collect()
}

impl VisibleObjects {
    pub async fn for_user(client: &kube::Client, options: &Options) -> Result<Self, String> {
        let namespace = options.namespace.as_deref();
        let namespace = namespace.unwrap_or(client.default_namespace());
        let own = Self::read(client, namespace, Some(namespace));
        if options.namespace.is_some() || options.name.is_some() {
            return own.await;
        }
        match Self::read(client, namespace, None).await {
            Err(_) if !options.all_namespaces => own.await,
            everywhere => everywhere,
        }
    }

    async fn read(
        client: &kube::Client,
        namespace: &str,
        scope: Option<&str>,
    ) -> Result<Self, String> {
        let issuers = cluster::issuers(client, scope).await?;
        Ok(Self {
            certificates: find::all(client, scope, &issuers).await,
            namespace: namespace.to_owned(),
            scope: scope.map(str::to_owned),
            issuers,
        })
    }

    pub fn readable(&self) -> impl Iterator<Item = (&Found, &VerifiedChain)> {
        let all = self.certificates.iter().flatten();
        all.filter_map(|found| Some((found, found.traced.as_ref().ok()?)))
    }

    /// Those that an issuer of ours has signed or signs with.
    pub fn all_certificates(&self) -> Result<Vec<Certificate>, String> {
        self.certificates.as_ref()?;
        let signed = self
            .readable()
            .filter(|(_, traced)| !traced.above.is_empty());
        let leaves = signed.map(|(_, traced)| traced.leaf.clone());
        let cas = all_cas(&self.issuers).into_iter().map(|(_, ca)| ca);
        Ok(leaves.chain(cas).collect())
    }

    /// Those of a Certificate in the user's namespace, also in its earlier requests.
    pub fn stored_for(&self, name: &str) -> Vec<Certificate> {
        let its_own =
            (self.readable()).filter(|(found, _)| found.certificate.as_deref() == Some(name));
        its_own.map(|(_, traced)| traced.leaf.clone()).collect()
    }

    pub fn certificate_of(&self, named: &Named) -> Result<Certificate, String> {
        match named {
            Named::Certificate(name) => self.held_by("Certificate", name, |found| {
                found.certificate.as_ref().filter(|_| !found.is_superseded)
            }),
            Named::Request(name) => {
                self.held_by("CertificateRequest", name, |found| found.request.as_ref())
            }
            Named::Issuer(kind, name) => {
                let id = Id::new(*kind, Some(&self.namespace), name);
                let issuer = self.issuers.issuer(&id);
                let issuer =
                    issuer.ok_or_else(|| format!("{id} was not found; check its name, and -n"))?;
                let current = Keyring::read(&issuer.status).current;
                let current = current.ok_or_else(|| format!("{id} has no certificate yet"))?;
                Ok(current.chain.certificate().clone())
            }
        }
    }

    fn held_by(
        &self,
        kind: &str,
        name: &str,
        name_of: fn(&Found) -> Option<&String>,
    ) -> Result<Certificate, String> {
        let namespace = &self.namespace;
        let all = self.certificates.as_ref()?.iter();
        let its_own = all.filter(|found| name_of(found).is_some_and(|found| found == name));
        // In the middle of a renewal there are two, and the one that is in use is the older.
        let start = |found: &&Found| {
            found
                .traced
                .as_ref()
                .ok()
                .map(|one| one.leaf.validity.not_before)
        };
        match its_own.min_by_key(start).map(|found| &found.traced) {
            Some(Ok(traced)) => Ok(traced.leaf.clone()),
            Some(Err(why)) => Err(format!(
                "the {kind} {namespace}/{name} cannot be read, since {why}; use --file or --serial"
            )),
            None => Err(format!(
                "the {kind} {namespace}/{name} was not found, or holds no certificate from a KMSIssuer or KMSClusterIssuer; \
                 `kms-issuer certificates -A` lists those that do"
            )),
        }
    }
}

impl FoundCertificate {
    pub fn of(certificate: Certificate, visible: Arc<VisibleObjects>) -> Result<Self, String> {
        let serial = Serial::of(&certificate).ok_or(UNLISTABLE)?;
        Ok(Self {
            cas: cas_with(serial, &visible.issuers),
            certificate: Some(certificate),
            serial,
            visible,
        })
    }

    pub async fn by_serial(
        client: &kube::Client,
        serial: Serial,
        visible: Arc<VisibleObjects>,
    ) -> Self {
        // A cluster issuer's child may be in any namespace, and its serial looks like any other.
        let everywhere = match &visible.scope {
            Some(_) => cluster::issuers(client, None).await.ok(),
            None => None,
        };
        Self {
            cas: cas_with(serial, everywhere.as_ref().unwrap_or(&visible.issuers)),
            certificate: None,
            serial,
            visible,
        }
    }

    /// Where the cluster holds it. By serial alone these may be several certificates, of several CAs.
    pub fn copies(&self) -> impl Iterator<Item = (&Found, &VerifiedChain)> {
        self.visible
            .readable()
            .filter(|(_, traced)| match &self.certificate {
                Some(certificate) => traced.leaf == *certificate,
                None => Serial::of(&traced.leaf) == Some(self.serial),
            })
    }

    /// The certificates that it may be, CAs too. Anyone can store one with this serial, so only a signature tells.
    pub fn candidates(&self) -> Vec<&Certificate> {
        if let Some(certificate) = &self.certificate {
            return vec![certificate];
        }
        let stored = self.visible.readable();
        let stored = stored.flat_map(|(_, traced)| traced.above.iter().chain([&traced.leaf]));
        let stored = stored.filter(|one| Serial::of(one) == Some(self.serial));
        self.cas.iter().chain(stored).collect()
    }

    /// Whether an issuer's status has it.
    pub fn is_of_an_issuer(&self) -> bool {
        !self.cas.is_empty()
    }

    /// The namespace that `ca` issued it to, if its serial says so of any that comes to mind.
    pub fn recipient(&self, ca: &Certificate) -> Option<&str> {
        let others = self
            .visible
            .readable()
            .filter_map(|(found, _)| found.namespace.as_deref());
        let (mut all, ca) = (
            std::iter::once(&*self.visible.namespace).chain(others),
            CrlId::of(ca),
        );
        all.find(|namespace| self.serial.went_to(namespace, ca))
    }
}
