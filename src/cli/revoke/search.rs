//! Which certificates the user means: the one that is named, and those that the record adds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Options;
use super::found::{FoundCertificate, VisibleObjects, all_cas};
use super::target::{Named, Target};
use crate::cli::flags::Flags;
use crate::cli::history;
use crate::pki::ca_id::CrlId;
use crate::pki::certificate::Certificate;
use crate::pki::key::Fingerprint;
use crate::pki::serial::Serial;
use crate::record::Recorded;
use crate::runtime::clock::now;
use crate::s3::Location;
use crate::telemetry::text::one_line;

const NO_RECORD: &str = "give --record-url to find them";

/// One search of the cluster and the record.
pub struct Search<'a> {
    pub client: &'a kube::Client,
    pub flags: &'a Flags,
    pub options: &'a Options,
    pub visible: Arc<VisibleObjects>,
    /// Empty if there is no record.
    pub record: Vec<Location>,
}

impl Search<'_> {
    /// At least one. The certificate that is in use comes first.
    pub async fn run(&self, target: Target) -> Result<Vec<FoundCertificate>, String> {
        let certificates = match target {
            Target::Serial(serial) => return self.by_serial(serial).await,
            Target::File(certificate) => vec![certificate],
            Target::Key(key) => self.by_key(key).await?,
            Target::Named(Named::Certificate(name)) => self.of_certificate(name).await?,
            Target::Named(named) => vec![self.visible.certificate_of(&named)?],
        };
        self.each_once(certificates)
    }

    fn each_once(
        &self,
        mut certificates: Vec<Certificate>,
    ) -> Result<Vec<FoundCertificate>, String> {
        let mut seen = BTreeSet::new();
        certificates.retain(|one| seen.insert(one.der().to_vec()));
        let found = |one| FoundCertificate::of(one, self.visible.clone());
        certificates.into_iter().map(found).collect()
    }

    /// The record's certificates that are `wanted`, by the cluster that signed them.
    async fn recorded(
        &self,
        is_wanted: impl Fn(&Recorded) -> bool,
    ) -> Result<BTreeMap<String, Vec<Certificate>>, String> {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        let keep = |one: Recorded| {
            if is_wanted(&one) {
                found
                    .entry(one.line.cluster)
                    .or_default()
                    .push(one.certificate);
            }
        };
        if !self.record.is_empty() {
            let read = history::certificates(self.flags, &self.record, keep).await;
            read.map_err(|why| {
                format!("nothing was revoked, since the record cannot be read: {why}. To go on without it, leave out --record-url and unset KMS_ISSUER_RECORD_URL")
            })?;
        }
        Ok(found)
    }

    async fn by_serial(&self, serial: Serial) -> Result<Vec<FoundCertificate>, String> {
        let in_cluster =
            FoundCertificate::by_serial(self.client, serial, self.visible.clone()).await;
        if self.record.is_empty() || !in_cluster.candidates().is_empty() {
            return Ok(vec![in_cluster]);
        }
        let recorded = self.recorded(|one| Serial::of(&one.certificate) == Some(serial));
        let certificates: Vec<_> = recorded.await?.into_values().flatten().collect();
        match certificates.is_empty() {
            false => self.each_once(certificates),
            true if self.options.force => Ok(vec![in_cluster]),
            true => Err(format!(
                "neither the record nor the cluster has a certificate with the serial {serial}; check it, or add --force"
            )),
        }
    }

    async fn by_key(&self, key: Fingerprint) -> Result<Vec<Certificate>, String> {
        let is_wanted = |one: &Certificate| one.key.fingerprint() == key && !one.has_expired(now());
        let recorded = self.recorded(|one| is_wanted(&one.certificate)).await?;
        let mut all = self.visible.all_certificates()?;
        all.retain(is_wanted);
        all.extend(recorded.into_values().flatten());
        match (all.is_empty(), self.record.is_empty()) {
            (true, true) => {
                return Err(format!(
                    "no valid certificate that you can see has the key {key}; check it and -n, and if the cluster no longer holds them, {NO_RECORD}"
                ));
            }
            (true, false) => {
                return Err(format!(
                    "no valid certificate in the record or the cluster has the key {key}; \
                     it is the SHA-256 of the public key in DER, which `kms-issuer history -o json` shows"
                ));
            }
            (false, true) => eprintln!(
                "Warning: certificates of this key that the cluster no longer holds may still be valid; {NO_RECORD}"
            ),
            (false, false) => {}
        }
        Ok(all)
    }

    async fn of_certificate(&self, name: String) -> Result<Vec<Certificate>, String> {
        let current = (self.visible).certificate_of(&Named::Certificate(name.clone()));
        if self.record.is_empty() {
            let current = current?;
            eprintln!(
                "Warning: earlier certificates of this Certificate may still be valid, such as one that leaked before a renewal; {NO_RECORD}"
            );
            return Ok(vec![current]);
        }
        let namespace = &self.visible.namespace;
        let is_its_own = |one: &Recorded| {
            let is_current = current.as_ref() == Ok(&one.certificate);
            (one.line.namespace.as_ref(), one.line.certificate.as_ref())
                == (Some(namespace), Some(&name))
                && (is_current || !one.certificate.has_expired(now()))
        };
        let mut by_cluster = self.recorded(is_its_own).await?;
        let cluster = self.cluster_among(&by_cluster, current.as_ref().ok())?;
        let is_recorded = |one: &Certificate| by_cluster.values().flatten().any(|it| it == one);
        if current.as_ref().is_ok_and(|current| !is_recorded(current)) {
            eprintln!(
                "Warning: the record lacks this Certificate's current certificate, so earlier ones that it lacks too may still be valid; \
                 check that --record-url names all of this cluster's buckets"
            );
        }
        let mut all = Vec::from_iter(current.clone());
        all.extend(self.visible.stored_for(&name));
        let recorded = cluster.and_then(|name| by_cluster.remove(&name));
        all.extend(self.without_made_up(recorded.unwrap_or_default()));
        all.retain(|one| !one.has_expired(now()));
        if !by_cluster.is_empty() {
            eprintln!(
                "Warning: the record also has certificates for {namespace}/{name} from other clusters, which are left alone: {}",
                names_of(&by_cluster)
            );
        }
        // It then says why there is nothing to revoke.
        Ok(if all.is_empty() { vec![current?] } else { all })
    }

    /// Every cluster can add lines, so a line alone must not get another namespace's certificate revoked.
    fn without_made_up(&self, mut recorded: Vec<Certificate>) -> Vec<Certificate> {
        let (namespace, cas) = (&self.visible.namespace, all_cas(&self.visible.issuers));
        recorded.retain(|one| {
            let ca = cas.iter().find(|(_, ca)| one.is_issued_by(ca));
            let (Some((_, ca)), Some(serial)) = (ca, Serial::of(one)) else {
                return true;
            };
            let is_its_own = serial.went_to(namespace, CrlId::of(ca));
            if !is_its_own {
                eprintln!(
                    "Warning: the serial {serial} is left alone, since it was not issued to the namespace {namespace}; \
                     its line in the record is made up, so check who writes to the bucket"
                );
            }
            is_its_own
        });
        recorded
    }

    /// This cluster's name in the record. Another cluster's Certificate of the same name is not the user's.
    fn cluster_among(
        &self,
        by_cluster: &BTreeMap<String, Vec<Certificate>>,
        current: Option<&Certificate>,
    ) -> Result<Option<String>, String> {
        let signed_it = |all: &[Certificate]| current.is_some_and(|current| all.contains(current));
        // Only a copied line makes these several.
        let shown = by_cluster.iter().filter(|(_, all)| signed_it(all));
        let shown: Vec<_> = shown.map(|(name, _)| name).collect();
        match (self.flags.cluster_name.as_ref(), &shown[..]) {
            (Some(given), [first, ..]) if !shown.contains(&given) => Err(format!(
                "the record says that this is the cluster {first}, and not {given}; check --context, or leave out --cluster-name"
            )),
            (Some(name), _) | (None, &[name]) => Ok(Some(name.clone())),
            (None, _) if by_cluster.is_empty() => Ok(None),
            (None, _) => Err(format!(
                "the record has certificates of this Certificate from the clusters {}; give this cluster's name with --cluster-name",
                names_of(by_cluster)
            )),
        }
    }
}

fn names_of(by_cluster: &BTreeMap<String, Vec<Certificate>>) -> String {
    one_line(&Vec::from_iter(by_cluster.keys().cloned()).join(", "))
}
