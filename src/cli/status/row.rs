//! What is said of one issuer.

use serde::Serialize;

use crate::api::id::Id;
use crate::api::inventory::CertificateCounts;
use crate::api::stored::Issuer;
use crate::authority::ca::crls::has_crls;
use crate::cli::cluster::{health, parent};
use crate::cli::listing::Listed;
use crate::pki::time::Time;
use crate::signer::Ca;

/// The field names are those of `-o json`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(skip)]
    pub id: Id,
    #[serde(skip)]
    branch: String,
    kind: &'static str,
    namespace: Option<String>,
    name: String,
    parent: Option<String>,
    pub healthy: bool,
    reason: String,
    pub message: String,
    subject: Option<String>,
    #[serde(rename = "keySHA256")]
    key_sha256: Option<String>,
    pub not_after: Option<String>,
    /// When a staged CA starts to sign.
    pub rotates_at: Option<String>,
    #[serde(rename = "hasCRL")]
    has_crl: bool,
    pub crl_next_update: Option<String>,
    certificates: Option<CertificateCounts>,
}

impl Row {
    pub fn new(issuer: &Issuer, branch: String, crl_end: Option<Time>, now: Time) -> Self {
        let (id, status) = (&issuer.id, &issuer.status);
        let ca_end = status.not_after.as_deref().and_then(Time::parse);
        // The condition of a controller that has stopped stays as it was.
        let lapse = [("Expired", "CA", ca_end), ("CRLExpired", "CRL", crl_end)];
        let lapse = lapse.into_iter().find_map(|(reason, what, end)| {
            let end = end.filter(|end| *end < now)?;
            let message = format!(
                "a {what} in its chain ended at {end}; renew it if it is an outside CA's, or else make sure that the controller runs"
            );
            Some((reason, message))
        });
        let reason = issuer
            .current_ready()
            .and_then(|ready| ready.reason.as_deref());
        let reason = reason.unwrap_or("Unknown");
        let (healthy, reason, message) = match (health(issuer), lapse) {
            (Err(message), _) if issuer.was_ready() && issuer.is_stalled() => {
                (false, "Stalled", message.to_owned())
            }
            (Err(message), _) => (false, reason, message.to_owned()),
            (Ok(_), Some((reason, message))) => (false, reason, message),
            (Ok(message), None) => (true, reason, message.to_owned()),
        };
        Self {
            id: id.clone(),
            branch,
            kind: id.kind.name(),
            namespace: id.namespace.as_deref().map(str::to_owned),
            name: id.name.to_string(),
            parent: parent(issuer).map(|id| id.to_string()),
            healthy,
            reason: reason.to_owned(),
            message,
            subject: Ca::read(&status.current).map(|ca| ca.chain.certificate().subject.to_string()),
            key_sha256: status.current.key_sha256.clone(),
            not_after: status.not_after.clone(),
            rotates_at: status.rotation.as_ref().map(|next| next.signs_at.clone()),
            has_crl: has_crls(issuer),
            crl_next_update: crl_end.map(|end| end.to_string()),
            certificates: status.certificates,
        }
    }
}

impl Listed for Row {
    const CSV_HEADER: &[&str] = &[
        "kind",
        "namespace",
        "name",
        "parent",
        "healthy",
        "reason",
        "message",
        "subject",
        "keySHA256",
        "notAfter",
        "rotatesAt",
        "crlNextUpdate",
        "certificates",
    ];
    const TABLE_HEADER: &[&str] = &[
        "ISSUER",
        "HEALTH",
        "EXPIRES",
        "ROTATES",
        "CRL ENDS",
        "CERTIFICATES",
        "SUBJECT",
        "KEY",
    ];
    const ONLY_WIDE: &[&str] = &["SUBJECT", "KEY"];

    fn csv_cells(&self) -> Vec<Option<String>> {
        vec![
            Some(self.kind.to_owned()),
            self.namespace.clone(),
            Some(self.name.clone()),
            self.parent.clone(),
            Some(self.healthy.to_string()),
            Some(self.reason.clone()),
            Some(self.message.clone()),
            self.subject.clone(),
            self.key_sha256.clone(),
            self.not_after.clone(),
            self.rotates_at.clone(),
            self.crl_next_update.clone(),
            self.certificates.map(|counts| counts.total.to_string()),
        ]
    }

    fn table_cells(&self) -> Vec<Option<String>> {
        let day = |time: &Option<String>| time.as_ref().map(|time| format!("{time:.10}"));
        let health = if self.healthy {
            "healthy"
        } else {
            &self.reason
        };
        vec![
            Some(format!("{}{}", self.branch, self.id)),
            Some(health.to_owned()),
            day(&self.not_after),
            day(&self.rotates_at),
            day(&self.crl_next_update).or(self.has_crl.then(|| "unknown".to_owned())),
            self.certificates.map(counts_cell),
            self.subject.clone(),
            self.key_sha256.clone(),
        ]
    }
}

fn counts_cell(counts: CertificateCounts) -> String {
    let troubles = [
        (counts.outdated, "outdated"),
        (counts.untrusted, "untrusted"),
        (counts.unknown, "unknown"),
    ];
    let troubles = troubles.iter().filter(|(count, _)| *count > 0);
    let troubles = troubles.map(|(count, state)| format!(", {count} {state}"));
    format!("{}{}", counts.total, troubles.collect::<String>())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_ca_or_crl_that_has_ended_is_unhealthy_whatever_its_condition_says() {
        let issuer = json!({
            "kind": "KMSClusterIssuer",
            "metadata": {"name": "ca", "generation": 1},
            "status": {
                "notAfter": "2030-01-01T00:00:00Z",
                "conditions": [{"type": "Ready", "status": "True", "reason": "Issued", "observedGeneration": 1}],
            },
        });
        let issuer: Issuer = serde_json::from_value(issuer).unwrap();
        let year = |year: u32| Time::parse(&format!("{year}-06-01T00:00:00Z")).unwrap();
        for (now, crl_end, reason) in [
            (2027, 2028, "Issued"),
            (2029, 2028, "CRLExpired"),
            (2030, 2031, "Expired"),
        ] {
            let row = Row::new(&issuer, String::new(), Some(year(crl_end)), year(now));
            assert_eq!((row.healthy, &*row.reason), (reason == "Issued", reason));
        }
    }
}
