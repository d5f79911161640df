//! Compares CloudTrail's `Sign` events with the record.
//!
//! Whoever can sign can also add lines, so a line counts only for what its signature proves.

mod compare;
mod files;

pub use compare::{Comparison, Finding, Report, Verdict};
pub use files::Trail;
