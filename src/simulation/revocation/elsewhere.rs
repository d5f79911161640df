//! A KMSRevocation from git that holds another cluster's certificate of an intermediate's key.

use std::time::Duration;

use serde_json::json;

use super::{Certificate, History, Records};
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::authority::ca::spec;
use crate::authority::directory::Directory;
use crate::authority::revocation::check::Verdict;
use crate::authority::revocation::named::NamedCertificate;
use crate::authority::revocation::plan::Plan;
use crate::pki::ca::CaProfile;
use crate::pki::ca_id::CrlId;
use crate::pki::key::KeyMark;
use crate::pki::serial::Serial;
use crate::pki::unsigned::{Issuer, Urls};
use crate::signer::Keyring;

impl History {
    pub(super) fn revoke_certificate_from_elsewhere(&mut self, id: &Id) {
        let Some(parent) = spec::parent(&self.world.cluster.issuers[id]) else {
            return;
        };
        let Some((child, above)) = self.signer(id).zip(self.signer(&parent)) else {
            return;
        };
        let (own, entropy) = (
            child.chain.certificate(),
            std::array::from_fn(|_| self.world.rng.u8(..)),
        );
        let issuer = Issuer {
            chain: &above.chain,
            key: &above.key.signing,
            urls: &Urls::default(),
            backdate: Duration::ZERO,
        };
        let unsigned = CaProfile::of(own).intermediate(&own.key, own.validity, issuer, &entropy);
        let Ok(unsigned) = unsigned else { return };
        let Ok(signature) = self.world.cluster.kms.sign(&above.key.arn, &unsigned) else {
            return;
        };
        let theirs = unsigned.into_certificate(&signature).unwrap();
        let by = self.pick(&[parent.home("system"), parent.home("system"), "stranger"]);
        if by != "stranger" {
            self.records.revoked_keys.insert(KeyMark::of(&own.key));
        }
        let certificate = Certificate {
            serial: Serial::of(&theirs).unwrap(),
            issuer: parent.clone(),
            signer: CrlId::of(above.chain.certificate()),
            namespace: parent.home("system").to_owned(),
            not_after: theirs.validity.not_after,
        };
        self.revoke_by(certificate, by, json!({"certificate": theirs.to_pem()}));
    }

    pub(super) fn allow_certificates_of_revoked_keys(&mut self) {
        let Records {
            allowed,
            revoked_keys,
            ..
        } = &mut self.records;
        for issuer in self.world.cluster.issuers.values() {
            let keyring = Keyring::read(&issuer.status);
            let all = keyring.certificates();
            let of_keys = all.filter(|ca| revoked_keys.contains(&KeyMark::of(&ca.key)));
            allowed.extend(of_keys.filter_map(Serial::of));
        }
    }

    /// Once such a KMSRevocation is Ready, no child has a certificate of that key that is not revoked, and none signs with one.
    pub(super) fn check_same_key(&mut self, verdict: &Verdict, plan: &Plan) {
        let named = NamedCertificate::read(&verdict.revocation).unwrap();
        let is_published = verdict.readiness.reason == Reason::Revoked;
        let Some(theirs) = named.certificate.filter(|_| is_published) else {
            return;
        };
        let ledgers = self.world.controller.registry.ledgers();
        for child in self.world.cluster.issuers.clone().values() {
            if spec::parent(child) != Some(verdict.revocation.issuer()) {
                continue;
            }
            let (keyring, now) = (Keyring::read(&child.status), self.world.now);
            let of_key = keyring.certificates().filter(|own| own.key == theirs.key);
            for own in of_key.filter(|own| !own.has_expired(now)) {
                let mut signers = plan.cas.iter();
                let Some(signer) = signers.find(|ca| own.is_issued_by(&ca.certificate)) else {
                    continue;
                };
                let is_revoked = ledgers.revokes(signer.id, &Serial::of(own).unwrap());
                let signs =
                    (self.signer(&child.id)).is_some_and(|one| one.chain.certificate() == own);
                self.world.require(is_revoked && !signs, || {
                    format!(
                        "{} goes on with a key that another cluster revoked",
                        child.id
                    )
                });
                self.world.situations.push("SameKeyRevoked");
            }
        }
    }
}
