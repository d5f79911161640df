//! Whether an issuer can sign now.

use std::sync::Arc;

pub enum Availability<Signer> {
    Ready(Arc<Signer>),
    NotReady(String),
    /// Something that the signer rests on has changed, and the issuer is about to be reconciled.
    Undecided,
}

impl<Signer> Availability<Signer> {
    pub fn map<Part>(self, part: impl FnOnce(&Signer) -> Arc<Part>) -> Availability<Part> {
        match self {
            Self::Ready(signer) => Availability::Ready(part(&signer)),
            Self::NotReady(why) => Availability::NotReady(why),
            Self::Undecided => Availability::Undecided,
        }
    }
}
