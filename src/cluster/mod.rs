//! Reads of the cluster that the controllers and the commands share.

pub mod access;
