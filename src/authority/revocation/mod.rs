//! Revocation: what each CA has revoked, who may add to that, and when a CRL is signed.

pub mod bucket;
mod capacity;
pub mod cas;
pub mod caveats;
pub mod check;
pub mod copies;
pub mod file;
pub mod lists;
pub mod named;
pub mod namespaces;
pub mod outside;
pub mod plan;
mod same_key;
pub mod snapshot;

#[cfg(test)]
mod tests;
