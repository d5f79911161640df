//! One folder for each job. Each is given only what it uses, and none imports another.

pub mod crds;
pub mod crl_copies;
pub mod crls;
pub mod inventory;
pub mod issuers;
pub mod keys;
pub mod public;
pub mod requests;
