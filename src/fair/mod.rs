//! How namespaces share what the controller has only so much of.

pub mod budget;
mod queue;
mod quota;

pub use self::queue::FairQueue;
pub use self::quota::{Full, Quota};
