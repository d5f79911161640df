//! Who may sign with which key, and under whose policies.

pub mod admission;
pub mod distrust;
pub mod key_use;
pub mod lineage;
pub mod placement;
pub mod policy;
