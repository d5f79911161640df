//! What every AWS service needs: identities and their sessions, connections, the time, and errors.

pub mod clock;
pub mod error;
mod http;
mod identity;
mod in_use;
mod region;
pub mod sdk;
pub mod session;

pub use identity::{Identity, StaticCredentials, TokenSource};
pub use in_use::InUse;
pub use region::is_region;
