//! Decisions: pure functions from spec, status and time to the next step.

pub mod ca;
pub mod claim;
pub mod directory;
pub mod health;
pub mod inventory;
pub mod issuer;
pub mod key;
pub mod key_name;
pub mod ledger;
pub mod limits;
pub mod problem;
pub mod request;
pub mod revocation;
pub mod settings;
pub mod tenancy;
#[cfg(test)]
pub mod testing;
