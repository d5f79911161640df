//! Decisions: pure functions from spec, status and time to the next step.

pub mod certified;
pub mod directory;
pub mod distrust;
pub mod health;
pub mod inventory;
pub mod issuer;
pub mod issuer_ref;
pub mod key;
pub mod key_use;
pub mod limits;
pub mod lineage;
pub mod offer;
pub mod policy;
pub mod problem;
pub mod record;
pub mod renewal;
pub mod request;
pub mod revocation;
pub mod rotation;
pub mod saved;
pub mod spec;
pub mod tenancy;
#[cfg(test)]
pub mod testing;
pub mod verdict;
