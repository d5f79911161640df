//! The record in S3: a line for each thing that is signed or revoked, and how it is read back.

pub mod cloudtrail;
mod line;
mod path;
mod queue;
mod reader;
mod recorder;
#[cfg(test)]
pub mod testing;

pub use line::{Event, Line, Link, Recorded, Revocations};
pub use reader::{Period, Reader};
#[cfg(test)]
pub use recorder::Recorder;
pub use recorder::{Progress, Receipt, RecordError, Signing, State, add, admit, current, start};
