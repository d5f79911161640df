//! An issuer's CAs: what the spec asks for, when they are renewed or replaced, and how they are stored.

pub mod bundle_files;
pub mod certified;
pub mod crls;
pub mod record;
pub mod renewal;
pub mod rotation;
pub mod saved;
pub mod spec;
pub mod trust;
