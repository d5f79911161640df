//! Amazon S3: addresses, the calls that we make, and what their errors mean.

mod client;
mod error;
mod listing;
mod location;
mod retry;

pub use client::{Client, Condition, Fetched, Object, Upload};
pub use error::{Class, S3Error};
pub use listing::Listed;
pub use location::Location;
pub use retry::retrying;
