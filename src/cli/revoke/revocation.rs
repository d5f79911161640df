//! One certificate's KMSRevocation, from the checks before it to the CRL that lists it.

use std::collections::BTreeMap;

use super::found::FoundCertificate;
use super::manifest::Manifest;
use super::signer::{self, Signer};
use super::{Options, subject, submit};
use crate::api::id::Id;
use crate::api::revocation::LONGEST_CERTIFICATE;
use crate::authority::ledger::is_compromise;
use crate::authority::revocation::check::code;
use crate::cli::flags::Flags;
use crate::cli::published::Published;
use crate::pki::certificate::Certificate;
use crate::runtime::clock::now;
use crate::telemetry::text::one_line;

/// For each issuer, the namespace in which a KMSRevocation may name any of its serials, if the user can learn it.
pub type IssuerNamespaces = BTreeMap<Id, Option<String>>;

/// A revocation that has passed the command's own checks.
pub struct Revocation<'a> {
    pub to_revoke: &'a FoundCertificate,
    /// What is created.
    pub manifest: Manifest,
    /// What is printed.
    pub for_git: Manifest,
    pub home: Option<String>,
    signer: Signer,
}

impl<'a> Revocation<'a> {
    pub async fn prepare(
        client: &kube::Client,
        flags: &Flags,
        options: &Options,
        to_revoke: &'a FoundCertificate,
        homes: &mut IssuerNamespaces,
    ) -> Result<Self, String> {
        if let Some(certificate) = &to_revoke.certificate {
            subject::refuse_root(certificate)?;
        }
        let signer = signer::find(to_revoke, options.issuer.as_ref())?;
        let certificate = signer.certificate(to_revoke);
        if let Some(certificate) = certificate {
            subject::check(certificate, options, now())?;
        }
        if !homes.contains_key(&signer.id) {
            homes.insert(signer.id.clone(), home(client, &signer, flags).await);
        }
        let home = homes.get(&signer.id).cloned().flatten();
        let whole = certificate.filter(|one| is_given_whole(one, to_revoke, &signer, options));
        let mut manifest = Manifest {
            namespace: namespace_for(to_revoke, &signer, home.as_deref(), options),
            issuer: signer.id.clone(),
            serial: to_revoke.serial,
            certificate: whole.cloned(),
            chain: signer.intermediates(to_revoke),
            reason: options.reason,
            has_second_name: false,
        };
        let mut for_git = for_git(&manifest, home.as_deref(), options);
        submit::choose_name(client, &mut manifest).await;
        if options.output.is_some() {
            submit::choose_name(client, &mut for_git).await;
            if options.dry_run.is_some() {
                manifest = for_git.clone();
            }
        }
        Ok(Self {
            to_revoke,
            manifest,
            for_git,
            home,
            signer,
        })
    }

    pub fn describe(&self) -> String {
        let certificate = self.signer.certificate(self.to_revoke);
        let mut text = subject::describe(certificate, self.manifest.serial);
        if self.manifest.certificate.iter().any(|one| one.is_ca) {
            text +=
                "\nEach other certificate that this cluster has of that key is revoked with it.";
        }
        text
    }

    pub async fn submit(&self, client: &kube::Client, options: &Options) -> Result<(), String> {
        let manifest = &self.manifest;
        if options.dry_run.is_none() {
            return submit::create(client, manifest).await;
        }
        (self.signer).check_namespace(self.to_revoke, &manifest.namespace, self.home.as_deref())?;
        match submit::try_out(client, manifest).await {
            // Whoever applies the printed object has rights of their own.
            Err(refusal) if refusal.is_forbidden && options.output.is_some() => {
                eprintln!("Warning: {}", one_line(&refusal.message));
                Ok(())
            }
            tried => tried.map_err(|refusal| refusal.message),
        }
    }

    /// Gives the line that says what was done.
    pub async fn finish(&self, client: &kube::Client, options: &Options) -> Result<String, String> {
        let Manifest { serial, issuer, .. } = &self.manifest;
        let id = self.manifest.id();
        let mut outcome = if options.dry_run.is_some() {
            format!("{id} would revoke the serial {serial} at {issuer} (dry run).")
        } else {
            eprintln!("Waiting for {id}.");
            submit::wait(client, &id, options.timeout).await?;
            format!("Revoked: the CRL of {issuer} lists the serial {serial}.")
        };
        if self.signer.certificate(self.to_revoke).is_none() {
            outcome += " No certificate that you can see has this serial, so check that it is the right one.";
        }
        Ok(outcome)
    }
}

/// Whether the KMSRevocation holds the certificate, and not only its serial.
fn is_given_whole(
    certificate: &Certificate,
    to_revoke: &FoundCertificate,
    signer: &Signer,
    options: &Options,
) -> bool {
    // Anyone can store a certificate with some serial, so only its CA's signature tells.
    let is_genuine = to_revoke.certificate.is_some() || signer.ca.is_some();
    // The serial of a certificate from before a CA's renewal does not stand for its key.
    let is_earlier_ca =
        certificate.is_ca && options.serial.is_some() && !to_revoke.is_of_an_issuer();
    let spares_key = is_earlier_ca && !is_compromise(code(options.reason));
    is_genuine && !spares_key && certificate.to_pem().len() <= LONGEST_CERTIFICATE
}

/// In the issuer's own namespace, which every cluster has, unless the user chose another.
fn for_git(manifest: &Manifest, home: Option<&str>, options: &Options) -> Manifest {
    let is_chosen = options.namespace.is_some() && options.name.is_none();
    let namespace = home.filter(|_| !is_chosen).unwrap_or(&manifest.namespace);
    Manifest {
        namespace: namespace.to_owned(),
        ..manifest.clone()
    }
}

async fn home(client: &kube::Client, signer: &Signer, flags: &Flags) -> Option<String> {
    let named = signer.id.namespace.as_deref();
    if let Some(namespace) = named.or(flags.cluster_resource_namespace.as_deref()) {
        return Some(namespace.to_owned());
    }
    // The CA's CRL is stored in the cluster resource namespace.
    let published = Published::read(client, None).await.ok()?;
    let stored: Vec<_> = published.of(signer.ca.as_ref()?).collect();
    match stored[..] {
        [only] => Some(only.namespace.clone()),
        _ => None,
    }
}

/// Where a KMSRevocation has the right to name this serial. If that is not known, the controller's refusal says.
fn namespace_for(
    to_revoke: &FoundCertificate,
    signer: &Signer,
    home: Option<&str>,
    options: &Options,
) -> String {
    let asked_for = options
        .namespace
        .as_deref()
        .filter(|_| options.name.is_none());
    let known = signer.id.namespace.as_deref().or(asked_for);
    let known = known.or_else(|| to_revoke.recipient(signer.ca.as_ref()?));
    known
        .or(home)
        .unwrap_or(&to_revoke.visible.namespace)
        .to_owned()
}
