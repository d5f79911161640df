//! X.509: CSRs, policy, to-be-signed certificates and chains. Pure; the caller passes the time in.

pub mod adjustment;
mod asn1;
pub mod ca;
pub mod ca_id;
pub mod ca_request;
pub mod certificate;
pub mod chain;
pub mod constraints;
pub mod crl;
pub mod csr;
pub mod key;
pub mod leaf;
pub mod name;
mod oid;
pub mod pattern;
pub mod pem;
mod pkcs7;
pub mod policy;
pub mod serial;
pub mod signed;
pub mod syntax;
#[cfg(test)]
pub mod testing;
pub mod time;
pub mod unsigned;
pub mod usage;
