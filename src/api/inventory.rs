//! The parts of an issuer that are about the certificates it has issued.

use kube::KubeSchema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, KubeSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reissue {
    /// How many Certificates to trigger in a minute, at most. Default 600.
    #[schemars(with = "Option<i32>", range(min = 1, max = 2_147_483_647))]
    pub per_minute: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct CertificateCounts {
    /// The current certificate of each Certificate and those in other stored requests, unless expired.
    #[serde(default)]
    #[schemars(with = "i64")]
    pub total: u64,
    /// Those that are revoked, or whose chain or `ca.crt` is not what their issuer gives now.
    #[serde(default)]
    #[schemars(with = "i64")]
    pub outdated: u64,
    /// The outdated ones whose root has left the bundle, or whose chain has a distrusted key.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(with = "i64")]
    pub untrusted: u64,
    /// Certificates that have no stored request and whose Secret cannot be read. They are in no other count.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(with = "i64")]
    pub unknown: u64,
    /// The outdated ones that `reissue` leaves for now, because of their Certificate's `spec.renewal`.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(with = "i64")]
    pub deferred: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RootHolds {
    /// One entry for each root that such a certificate may still chain to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roots: Vec<RootHold>,
    /// When a CA from a release that stored no holds was first seen. One certificate is assumed to have been signed then.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date-time"))]
    pub upgraded_at: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct RootHold {
    /// Stands for the root's key and name, as in the URL of its CRL.
    pub id: String,
    /// No earlier than the end of the last such certificate.
    #[schemars(extend("format" = "date-time"))]
    pub until: String,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl std::ops::AddAssign for CertificateCounts {
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.outdated += other.outdated;
        self.untrusted += other.untrusted;
        self.unknown += other.unknown;
        self.deferred += other.deferred;
    }
}
