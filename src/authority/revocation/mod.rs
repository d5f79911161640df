//! Revocation: what each CA has revoked, who may add to that, and when a CRL is signed.

mod capacity;
pub mod cas;
pub mod caveats;
pub mod check;
pub mod copies;
pub mod named;
pub mod plan;
mod same_key;
pub mod snapshot;

#[cfg(test)]
mod tests;
