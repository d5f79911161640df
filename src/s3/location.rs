//! A bucket and a prefix in it, written `s3://BUCKET/PREFIX`.

use std::fmt;
use std::str::FromStr;

/// S3 allows a key 1,024 bytes, and our own paths need some of them.
const LONGEST_PREFIX: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    bucket: String,
    /// Empty, or ends with a slash.
    prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LocationError {
    #[error("it does not start with s3://; write it like s3://my-bucket/pki")]
    Scheme,
    #[error(
        "its bucket's name is not valid; one has 3 to 63 lower-case letters, digits, dots and dashes, as in s3://my-bucket/pki"
    )]
    Bucket,
    #[error(
        "its prefix is not valid; use letters, digits and - _ . = @ + with single slashes between the folders, as in s3://my-bucket/pki/prod"
    )]
    Prefix,
    #[error("its prefix is over {LONGEST_PREFIX} bytes long; shorten it")]
    TooLong,
}

impl Location {
    /// The address of the object at `path` below the prefix.
    pub fn url_of(&self, path: &str) -> String {
        format!("s3://{}/{}{path}", self.bucket, self.prefix)
    }

    pub(super) fn bucket(&self) -> &str {
        &self.bucket
    }

    pub(super) fn key_of(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub(super) fn path_of<'a>(&self, key: &'a str) -> &'a str {
        key.strip_prefix(&self.prefix).unwrap_or(key)
    }
}

/// It becomes part of the name of a host that is sent credentials.
fn is_bucket_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_label = |label: &str| {
        !label.is_empty() && label.trim_matches('-') == label && label.chars().all(is_allowed)
    };
    (3..=63).contains(&name.len()) && name.split('.').all(is_label)
}

/// Only what means the same in a key, a URL and an IAM policy.
fn is_folder_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.=@+".contains(c);
    !matches!(name, "" | "." | "..") && name.chars().all(is_allowed)
}

impl FromStr for Location {
    type Err = LocationError;

    fn from_str(text: &str) -> Result<Self, LocationError> {
        let (scheme, rest) = text.trim().split_once("://").ok_or(LocationError::Scheme)?;
        if !scheme.eq_ignore_ascii_case("s3") {
            return Err(LocationError::Scheme);
        }
        let mut parts = rest.trim_end_matches('/').split('/');
        let bucket = parts.next().filter(|name| is_bucket_name(name));
        let bucket = bucket.ok_or(LocationError::Bucket)?.to_owned();
        let mut prefix = String::new();
        for folder in parts {
            if !is_folder_name(folder) {
                return Err(LocationError::Prefix);
            }
            prefix.extend([folder, "/"]);
        }
        if prefix.len() > LONGEST_PREFIX {
            return Err(LocationError::TooLong);
        }
        Ok(Self { bucket, prefix })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.url_of("").trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_address_opens_as_people_type_it_or_names_its_fault() {
        let long = format!("s3://pki/{}", "a".repeat(600));
        for (text, expected) in [
            ("s3://pki", Ok("s3://pki/x")),
            ("s3://pki/", Ok("s3://pki/x")),
            (" S3://my.pki-1/a/B//\r\n", Ok("s3://my.pki-1/a/B/x")),
            ("pki/a", Err(LocationError::Scheme)),
            ("https://pki.s3.amazonaws.com", Err(LocationError::Scheme)),
            ("s3://", Err(LocationError::Bucket)),
            ("s3://PKI", Err(LocationError::Bucket)),
            ("s3://me@pki:443", Err(LocationError::Bucket)),
            ("s3://pki..a", Err(LocationError::Bucket)),
            ("s3://pki//a", Err(LocationError::Prefix)),
            ("s3://pki/a/../b", Err(LocationError::Prefix)),
            ("s3://pki/a/*", Err(LocationError::Prefix)),
            (&long, Err(LocationError::TooLong)),
        ] {
            let url = text.parse().map(|location: Location| location.url_of("x"));
            assert_eq!(url, expected.map(str::to_owned), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_address_reads_back_as_it_is_printed(text in r"s3://[ab.-]{2,5}(/[aB./ é]{0,6})?") {
            if let Ok(location) = text.parse::<Location>() {
                prop_assert_eq!(location.to_string().parse::<Location>(), Ok(location));
            }
        }
    }
}
