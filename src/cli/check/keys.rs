//! Whether each issuer's keys and their replicas can sign, and what each KMSKey says of itself.

use super::Check;
use crate::api::given;
use crate::api::reason::Reason;
use crate::api::stored::{Issuer, Key};
use crate::authority::ca::spec;
use crate::authority::problem::Problem;
use crate::authority::tenancy::distrust;
use crate::cluster::access;
use crate::kms::{self, Class};
use crate::signer;

const NAMED: &str = "key";
const SIGNING: &str = "signing key";

/// What a line is about, and what is well or wrong with it.
type Line = (String, Result<String, String>);

/// Asks KMS about an issuer's keys. It signs nothing.
pub struct KeyCheck<'a> {
    pub client: kube::Client,
    pub kms: &'a kms::Clients,
    pub cluster_resource_namespace: String,
    pub is_in_pod: bool,
}

impl KeyCheck<'_> {
    pub async fn keys_of(&self, issuer: &Issuer) -> Vec<Line> {
        let mut lines = Vec::new();
        let failure =
            |role: &str, why: Problem| (format!("{role} of {}", issuer.id), Err(why.message));
        let key_id = match spec::key_id(&issuer.spec) {
            Ok(key_id) => key_id,
            Err(problem) => return vec![failure(NAMED, problem)],
        };
        let algorithm = given(&issuer.spec.signature_algorithm);
        let tried = self.try_key(issuer, NAMED, key_id, algorithm, &mut lines);
        let named = tried.await.unwrap_or_else(|problem| {
            lines.push(failure(NAMED, problem));
            key_id.to_owned()
        });
        // While a change is staged or blocked, it is the key before it that signs.
        if let Some(arn) = given(&issuer.status.current.key_arn).filter(|arn| *arn != named)
            && let Err(problem) = self.try_key(issuer, SIGNING, arn, None, &mut lines).await
        {
            lines.push(failure(SIGNING, problem));
        }
        lines
    }

    /// Gives its ARN, or why it could not even be read.
    async fn try_key(
        &self,
        issuer: &Issuer,
        role: &str,
        key_id: &str,
        algorithm: Option<&str>,
        lines: &mut Vec<Line>,
    ) -> Result<String, Problem> {
        let access = access::read(&self.client, issuer, &self.cluster_resource_namespace).await;
        let access =
            access.map_err(|error| Problem::new(Reason::CredentialsUnavailable, error))??;
        let client = self.kms.client_for(key_id, &access).await?;
        let found = client.public_key(key_id).await?;
        let key = signer::signing_key(&found, algorithm)?.in_kms();
        let is_other_identity = !self.is_in_pod && spec::uses_controllers_credentials(&issuer.spec);
        let outcome = match client.try_signing(&key).await {
            Ok(()) => Ok(format!("{} ({}) can sign", found.arn, found.spec)),
            Err(error) if error.class == Class::Denied && is_other_identity => Err(format!(
                "in a dry run, {error}. That was with your AWS credentials; to try the controller's, run check in its pod"
            )),
            Err(error) => Err(format!("in a dry run, {error}")),
        };
        lines.push((format!("{role} of {}", issuer.id), outcome));
        if let Some(failover) = client.failover() {
            let what = format!("failover of {}", issuer.id);
            let faults = failover.inspect(&key).await;
            if faults.is_empty() {
                let regions = issuer.spec.failover_regions.join(", ");
                let text = format!("{} can sign in {regions}", found.arn);
                lines.push((what.clone(), Ok(text)));
            }
            for fault in faults {
                lines.push((what.clone(), Err(fault.to_string())));
            }
        }
        Ok(found.arn)
    }
}

impl Check<'_> {
    pub(super) async fn aws_credentials(&mut self, kms: &kms::Clients, issuers: &[Issuer]) {
        let is_on_ours = |issuer: &Issuer| spec::uses_controllers_credentials(&issuer.spec);
        if !issuers.is_empty() && !issuers.iter().any(is_on_ours) {
            return;
        }
        let outcome = match kms.find_own_credentials().await {
            Ok(()) if self.is_in_pod => Ok("found"),
            Ok(()) => Ok("found, for this process; the controller's pod may have others"),
            Err(error) => Err(format!(
                "none were found ({error}); set up IRSA or EKS Pod Identity, or the AWS_* variables"
            )),
        };
        self.report("AWS credentials", outcome);
    }

    pub(super) fn kms_keys(&mut self, keys: &[Key], issuers: &[Issuer]) {
        for issuer in issuers {
            self.trust_in(issuer, keys);
        }
        for key in keys {
            if let Some(issuer) = distrust::distruster(key, issuers) {
                self.distrusted_key(key, issuer);
                continue;
            }
            self.condition(key);
            for replica in &key.status.replicas {
                let what = format!("{}, replica in {}", key.id, replica.region);
                let text = replica.message.as_deref();
                let text = text.unwrap_or("it has not been looked at yet");
                if key.spec.replica_regions.contains(&replica.region) {
                    self.report(what, replica.ready.then_some(text).ok_or(text));
                } else {
                    self.warn(what, text);
                }
            }
        }
    }
}
