//! How namespaces share what the controller has only so much of.

pub mod budget;
mod quota;

pub use self::quota::{Full, Quota};
