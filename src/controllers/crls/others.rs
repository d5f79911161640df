//! Takes in and stores the lists that others signed, from `externalCA.crls` and from the bucket.

use super::Crls;
use super::buckets::Buckets;
use crate::api::id::Id;
use crate::api::reason::Reason;
use crate::api::stored::Issuer;
use crate::authority::health;
use crate::authority::problem::Problem;
use crate::authority::revocation::bucket;
use crate::authority::revocation::outside::{self, ExternalCrls};
use crate::pki::ca_id::CrlId;
use crate::runtime::clock::now;
use crate::runtime::kube_api::ApiError;

impl Crls {
    /// Gives the worst reason, if some list is not stored.
    pub(super) async fn take_lists(
        &self,
        id: &Id,
        issuer: Option<&Issuer>,
        buckets: &mut Buckets,
        is_routine: bool,
    ) -> Result<Option<Problem>, ApiError> {
        let registry = &*self.store.registry;
        let (mut problems, mut ids) = (Vec::new(), Vec::new());
        if !is_routine {
            let external = issuer.filter(|issuer| issuer.spec.external_ca.is_some());
            let outside = external.into_iter().flat_map(outside::cas);
            let outside: Vec<_> = outside.map(|ca| CrlId::of(&ca)).collect();
            ids.extend(&outside);
            registry.change_crl_report(id, |report| report.outside = outside);
            problems.extend(external.and_then(|issuer| self.take_external(issuer)));
        }

        let found = buckets.pull(self, issuer).await;
        let follows = |issuer| bucket::places(issuer).iter().any(|place| place.is_followed);
        if found.is_some() || !issuer.is_some_and(follows) {
            // What the status has of a bucket that is no longer followed must not stand in for it.
            let recorded = issuer.and_then(|issuer| issuer.status.crl.as_ref());
            let is_recorded = recorded.is_some_and(|crl| !crl.other_cas.is_empty());
            let others = found.or_else(|| is_recorded.then(Vec::new));
            let (certificates, mut is_news) = (buckets.certificates(), false);
            registry.change_crl_report(id, |report| {
                is_news = report.other_certificates != certificates || report.others != others;
                (report.others, report.other_certificates) = (others, certificates);
            });
            // A KMSRevocation may hold a certificate from one of them.
            if is_news {
                self.revocations.ask_for_review(id);
            }
        }
        for id in ids.into_iter().chain(buckets.ids()) {
            problems.extend(self.ledger_store.save(id).await?.err());
        }
        Ok(health::worst(problems))
    }

    /// The issuer's own condition names the lists that are not genuine.
    fn take_external(&self, issuer: &Issuer) -> Option<Problem> {
        let mut first = None;
        for list in ExternalCrls::of(issuer, now()).lists {
            if let Err(why) = self.store.registry.take_crl(&list, issuer, None, now()) {
                let name = list.ca.subject.to_string();
                let message = format!("the CRL of {name:?} in externalCA.crls {why}");
                first.get_or_insert(Problem::new(Reason::LimitExceeded, message));
            }
        }
        first
    }
}
