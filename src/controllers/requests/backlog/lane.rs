//! Requests are queued by who asks and who is asked.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use crate::authority::request::{Request, Task};

/// Stands for a text of any length in eight bytes. Its key is secret, so nobody can aim for another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(u64);

impl Tag {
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
    pub issuer: Tag,
    pub namespace: Tag,
}

impl Lane {
    pub const FIRST: Self = Self {
        issuer: Tag::FIRST,
        namespace: Tag::FIRST,
    };
    pub const LAST: Self = Self {
        issuer: Tag::LAST,
        namespace: Tag::LAST,
    };

    pub fn of(request: &Request) -> Self {
        let Task::Sign(approved) = &request.task else {
            let namespace = Tag::of(&request.namespace);
            return Self {
                issuer: namespace,
                namespace,
            };
        };
        Self {
            issuer: Tag::of(&approved.issuer),
            namespace: match request.namespace {
                Some(_) => Tag::of(&request.namespace),
                // A CertificateSigningRequest has none, so its requester stands in.
                None => Tag::of(&approved.requester.username),
            },
        }
    }
}
