//! What is said of one certificate in the record: what `certificates` says, then where and when it was signed.

use serde::Serialize;

use crate::cli::certificates::row::{self as listed, Ca, State};
use crate::cli::listing::Listed;
use crate::pki::time::Time;
use crate::record::{Link, Recorded};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(flatten)]
    pub listed: listed::Row,
    pub cluster: String,
    signed_at: String,
    #[serde(rename = "keySHA256")]
    pub key_sha256: String,
    requester: Option<String>,
    pod: Option<String>,
}

/// The kind and the name in `Kind namespace/name` or `Kind name`.
fn kind_and_name(object: &str) -> (&str, &str) {
    let (kind, path) = object.split_once(' ').unwrap_or_default();
    (kind, path.split_once('/').map_or(path, |(_, name)| name))
}

impl Row {
    /// What the certificate itself says is taken from it, and not from the line's other fields.
    pub fn new(recorded: Recorded, now: Time) -> Self {
        let (certificate, line) = (recorded.certificate, recorded.line);
        let state = match recorded.revoked {
            _ if certificate.has_expired(now) => State::Expired,
            Some(_) => State::Revoked,
            None => State::Valid,
        };
        let ca = |link: &Link| Ca {
            subject: link.subject.clone(),
            key_sha256: link.key_sha256.clone(),
        };
        let (kind, name) = kind_and_name(line.issuer.as_deref().unwrap_or_default());
        Self {
            signed_at: line.time().to_string(),
            listed: listed::Row {
                namespace: line.namespace,
                certificate: line.certificate.filter(|name| !name.is_empty()),
                request: (line.request.as_deref()).map(|it| kind_and_name(it).1.to_owned()),
                subject: Some(certificate.subject.to_string()),
                names: certificate.alt_name_texts(),
                serial: Some(hex::encode(&certificate.serial)),
                not_after: Some(certificate.validity.not_after.to_string()),
                issuer: format!("{kind}/{name}"),
                signing_ca: line.chain.first().map(ca),
                root: line.chain.last().map(ca),
                state,
                reason: recorded.revoked,
            },
            cluster: line.cluster,
            key_sha256: certificate.key.fingerprint().to_string(),
            requester: line.requester,
            pod: line.pod,
        }
    }
}

/// `N` must be the length of both together.
const fn joined<const N: usize>(
    first: &[&'static str],
    second: &[&'static str],
) -> [&'static str; N] {
    let mut all = [""; N];
    let (start, end) = all.split_at_mut(first.len());
    start.copy_from_slice(first);
    end.copy_from_slice(second);
    all
}

const CSV_END: &[&str] = &["cluster", "signedAt", "keySHA256", "requester", "pod"];
const TABLE_START: &[&str] = &["SIGNED", "CLUSTER"];

impl Listed for Row {
    const CSV_HEADER: &[&str] = &joined::<{ listed::Row::CSV_HEADER.len() + CSV_END.len() }>(
        listed::Row::CSV_HEADER,
        CSV_END,
    );
    const TABLE_HEADER: &[&str] = &joined::<{ TABLE_START.len() + listed::Row::TABLE_HEADER.len() }>(
        TABLE_START,
        listed::Row::TABLE_HEADER,
    );
    const ONLY_WIDE: &[&str] = &["SERIAL", "ISSUER", "SIGNING CA", "ROOT"];

    fn csv_cells(&self) -> Vec<Option<String>> {
        let mut cells = self.listed.csv_cells();
        cells.extend([&self.cluster, &self.signed_at, &self.key_sha256].map(|it| Some(it.clone())));
        cells.extend([self.requester.clone(), self.pod.clone()]);
        cells
    }

    fn table_cells(&self) -> Vec<Option<String>> {
        let mut cells = vec![Some(self.signed_at.clone()), Some(self.cluster.clone())];
        cells.extend(self.listed.table_cells());
        cells
    }
}
