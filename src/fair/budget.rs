//! How the controller's memory is divided among the caches that tenants can fill.
//!
//! With the waiting requests and the summaries of saved keyrings, the caps come to about 200 MiB of
//! the chart's 256. The rest is for the program itself, the cluster's own objects and the work in hand.

use std::sync::OnceLock;

use super::{Full, Quota};

const MIB: usize = 1 << 20;
/// The chart's default, for which the caps below are written.
const USUAL_MEMORY_LIMIT: usize = 256 * MIB;

/// KMSIssuers, with their policies, chains and signers.
pub const ISSUERS: Budget = Budget::new(56, 70);
/// What is kept of KMSIssuers that do not fit. It is given out twice.
pub const ISSUERS_SET_ASIDE: Budget = Budget::new(1, 3);
/// The Certificates and finished requests that are counted.
pub const CERTIFICATES: Budget = Budget::new(32, 40);
pub const REVOCATIONS: Budget = Budget::new(24, 30);
/// The CRLs of KMSIssuers, with their entries.
pub const CRLS: Budget = Budget::new(8, 16);
/// The part of `CRLS` for certificates that the cluster does not hold, which cost nothing to make up.
pub const UNSEEN_IN_CRLS: Budget = Budget::new(4, 8);
/// The trust bundles that the public port serves. They are part of what `ISSUERS` are charged, so
/// this only bounds a replica that has yet to see which issuers were set aside.
pub const PUBLIC_BUNDLES: Budget = Budget::new(16, 24);
pub const NAMESPACE_LABELS: Budget = Budget::new(1, 4);
/// The names of the Certificates of Consul's service accounts.
pub const CONSUL_INDEX: Budget = Budget::new(1, 2);

/// Past these, no further issuer's keyring is saved. Those that are saved may grow to twice as much.
pub const KEYRINGS_SHARE_MIB: usize = 32;
pub const KEYRINGS_CAP_MIB: usize = 64;

static MEMORY_LIMIT: OnceLock<usize> = OnceLock::new();

/// Call it before any cache is made. A larger limit raises every share and cap in proportion.
pub fn set_memory_limit(bytes: usize) {
    MEMORY_LIMIT.get_or_init(|| bytes.max(USUAL_MEMORY_LIMIT));
}

/// For the requests that wait to be signed. They have no share, since the largest namespace gives way.
pub fn waiting_requests() -> usize {
    scaled(20) * MIB
}

/// For the lines that wait for the record's bucket. Past it signing waits, and CRLs and revocations
/// may take twice as much again.
pub fn unrecorded_lines() -> usize {
    scaled(4) * MIB
}

/// It counts what is stored in the cluster, so it does not rise with the memory limit.
pub fn saved_keyrings(times: usize) -> Quota {
    Quota::new(
        times * KEYRINGS_SHARE_MIB * MIB,
        times * KEYRINGS_CAP_MIB * MIB,
    )
}

fn scaled(mib: usize) -> usize {
    let limit = MEMORY_LIMIT.get().unwrap_or(&USUAL_MEMORY_LIMIT);
    mib * (limit / MIB) / (USUAL_MEMORY_LIMIT / MIB)
}

/// One cache's part of the memory.
#[derive(Clone, Copy)]
pub struct Budget {
    share_mib: usize,
    cap_mib: usize,
}

impl Budget {
    const fn new(share_mib: usize, cap_mib: usize) -> Self {
        Self { share_mib, cap_mib }
    }

    /// An empty quota, in bytes.
    pub fn quota(self) -> Quota {
        Quota::new(scaled(self.share_mib) * MIB, scaled(self.cap_mib) * MIB)
    }

    /// For a condition: which limit `things`, such as "KMSIssuers", have reached.
    pub fn describe(self, full: Full, things: &str) -> String {
        match full {
            Full::Share => format!(
                "the {things} in this namespace are at the limit of {} MiB together",
                scaled(self.share_mib)
            ),
            Full::Cap => format!(
                "the {things} of all namespaces are near the limit of {} MiB together, which rises with the controller's memory limit",
                scaled(self.cap_mib)
            ),
        }
    }
}
