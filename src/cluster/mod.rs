//! Reads of the cluster that the controllers and the commands share.

pub mod access;
pub mod bundles;
pub mod crds;
pub mod secrets;
