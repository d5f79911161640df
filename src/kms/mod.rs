//! AWS KMS: its clients, the calls that we make, and what their errors mean.

mod client;
mod clients;
mod error;
mod failover;
mod gate;
mod import;
mod manage;
mod pace;
mod region;

pub use client::Client;
pub use clients::{Access, Clients, FailoverRegions, Settings};
pub use error::{Class, KmsError};
pub use failover::Regions;
pub use gate::FairGate;
pub use manage::{Call, Change, KeyInfo, KeyState, NewKey, ReadCall, Reply};
pub use region::{Key, Message, PublicKey, Signature};

/// The region of a key ARN or an alias ARN.
pub fn region_of(key_id: &str) -> Option<&str> {
    let region = key_id.strip_prefix("arn:")?.split(':').nth(2);
    region.filter(|region| !region.is_empty())
}

/// The same key id or alias, as another region spells it.
pub fn in_region(key_id: &str, region: &str) -> String {
    let mut parts: Vec<_> = key_id.splitn(5, ':').collect();
    if region_of(key_id).is_some() {
        parts[3] = region;
    }
    parts.join(":")
}

/// Whether a key id or key ARN is of a key that can have replicas.
pub fn is_multi_region(key_id: &str) -> bool {
    short_name(key_id).starts_with("mrk-")
}

/// Whether the key, or a replica of it, could be in `region`.
pub fn may_be_in(key_arn: &str, region: &str) -> bool {
    is_multi_region(key_arn) || region_of(key_arn) == Some(region)
}

pub fn is_alias(key_id: &str) -> bool {
    short_name(key_id).starts_with("alias/")
}

/// `alias/NAME` or the bare key id, whichever way `key_id` is spelled.
pub fn short_name(key_id: &str) -> &str {
    let arn = key_id.strip_prefix("arn:");
    let resource = arn.and_then(|arn| arn.splitn(5, ':').nth(4));
    let resource = resource.unwrap_or(key_id);
    resource.strip_prefix("key/").unwrap_or(resource)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_key_id_gives_its_region_and_short_name() {
        for (key_id, region, name) in [
            ("1234abcd", None, "1234abcd"),
            ("alias/a/b", None, "alias/a/b"),
            (
                "arn:aws:kms:eu-west-1:111122223333:key/mrk-12",
                Some("eu-west-1"),
                "mrk-12",
            ),
            (
                "arn:aws-cn:kms:cn-north-1:111122223333:alias/ca",
                Some("cn-north-1"),
                "alias/ca",
            ),
            ("arn:aws:kms", None, "arn:aws:kms"),
        ] {
            assert_eq!(
                (region_of(key_id), short_name(key_id)),
                (region, name),
                "{key_id}"
            );
        }
    }
}
