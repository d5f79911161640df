//! Revocation: what each CA has revoked, who may add to that, and when a CRL is signed.

mod capacity;
pub mod cas;
pub mod caveats;
pub mod check;
pub mod copies;
pub mod plan;
pub mod snapshot;

/// The `reason` of a KMSRevocation's `Ready` condition, beside those in `problem::reason`.
pub mod reason {
    pub const PENDING: &str = "Pending";
    pub const ISSUER_NOT_FOUND: &str = "IssuerNotFound";
    pub const NO_CRL: &str = "NoCRL";
    pub const NOT_ALLOWED: &str = "NotAllowed";
}

#[cfg(test)]
mod tests;
