//! Requests are queued by who asks and who is asked.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use crate::authority::request::{Request, Task};

/// Stands for a text of any length in eight bytes. Its key is secret, so nobody can aim for another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameHash(u64);

impl NameHash {
    pub const FIRST: Self = Self(0);
    pub const LAST: Self = Self(u64::MAX);

    pub fn of(value: impl Hash) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(HASHER.hash_one(value))
    }
}

/// One namespace's requests to one issuer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane {
    pub issuer: NameHash,
    pub namespace: NameHash,
}

impl Lane {
    pub const FIRST: Self = Self {
        issuer: NameHash::FIRST,
        namespace: NameHash::FIRST,
    };
    pub const LAST: Self = Self {
        issuer: NameHash::LAST,
        namespace: NameHash::LAST,
    };

    pub fn of(request: &Request) -> Self {
        let Task::Sign(approved) = &request.task else {
            let namespace = NameHash::of(&request.namespace);
            return Self {
                issuer: namespace,
                namespace,
            };
        };
        Self {
            issuer: NameHash::of(&approved.issuer),
            namespace: match request.namespace {
                Some(_) => NameHash::of(&request.namespace),
                // A CertificateSigningRequest has none, so its requester stands in.
                None => NameHash::of(&approved.requester.username),
            },
        }
    }
}
