//! What an issuer's planner is told of its certificates and its children's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::outdated::CaId;
use crate::api::inventory::CertificateCounts;

/// An issuer's counts, or why there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CountsState {
    /// The lists of requests and Certificates are not whole yet.
    #[default]
    Loading,
    /// We may not list or watch Certificates.
    Forbidden,
    Whole(Counts),
}

/// What the last scan found of one issuer's certificates, its children's included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub counts: CertificateCounts,
    /// The stored counts are to stay for now.
    pub withholds_counts: bool,
    /// How many certificates chain to each root.
    pub roots_in_use: BTreeMap<CaId, u64>,
    /// Those of every issuer's certificates, since several issuers may share a root.
    pub roots_in_cluster: Arc<BTreeSet<CaId>>,
    /// Some Certificate may chain to any root, for all that we know.
    pub has_unknowns: bool,
    /// The staged root, once each Certificate that is worth waiting for has it in its `ca.crt`.
    pub ready_for: Option<CaId>,
    /// The API server refuses our triggers.
    pub is_refused: bool,
    /// Some of its certificates are not counted, since their namespace has no room for more.
    pub lacks_room: bool,
}

impl CountsState {
    pub fn counted(&self) -> Option<&Counts> {
        match self {
            Self::Whole(counted) => Some(counted),
            Self::Loading | Self::Forbidden => None,
        }
    }

    pub fn counts(&self) -> Option<CertificateCounts> {
        let counted = self.counted().filter(|counted| !counted.withholds_counts)?;
        Some(counted.counts)
    }

    /// What may still need the root, to follow "while". None if nothing that is counted does.
    pub fn user_of(&self, root: CaId) -> Option<&'static str> {
        match self {
            Self::Loading => Some("certificates are being counted"),
            Self::Forbidden => Some("Certificates cannot be listed"),
            Self::Whole(counted) if counted.roots_in_cluster.contains(&root) => Some(
                "certificates chain to it, which kms-issuer certificates -A --state outdated lists",
            ),
            Self::Whole(counted) => counted
                .has_unknowns
                .then_some("the root of some Certificates is not known"),
        }
    }

    /// A count from before the root was staged says nothing of it.
    pub fn is_ready_for(&self, root: CaId) -> bool {
        self.counted()
            .is_some_and(|counted| counted.ready_for == Some(root))
    }

    /// Changes when, counts aside, the planner of such an issuer could decide otherwise.
    pub fn stamp(&self, is_rotating: bool, retires_roots: bool) -> u64 {
        let counted = self.counted();
        let ready_for = counted.filter(|_| is_rotating).map(|all| all.ready_for);
        let users = counted.filter(|_| retires_roots);
        let users = users.map(|counted| (counted.has_unknowns, &counted.roots_in_cluster));
        let is_refused = counted.is_some_and(|counted| counted.is_refused);
        let lacks_room = counted.is_some_and(|counted| counted.lacks_room);
        super::stamp((ready_for, users, is_refused, lacks_room))
    }
}
