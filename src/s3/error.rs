//! Sorts S3's errors by what the caller must do.

use crate::aws::error::{Cause, Failure, Fault};

/// The kind of a failure, which decides whether the call is tried again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A timeout, a lost reply, throttling or a server fault: the call may have taken effect.
    Unavailable,
    /// The object is not as the write's condition says.
    ConditionFailed,
    /// Another write to the object was under way, and ours had no effect.
    Raced,
    NoCredentials,
    Denied,
    /// Any other refusal, such as for a bucket that does not exist.
    Refused,
    /// The object is larger than the reader allows.
    TooLarge,
}

impl Class {
    pub(super) fn of(operation: &str, fault: &Fault, http_status: Option<u16>) -> Self {
        let code = match fault {
            Fault::Refused { code } => code.as_str(),
            _ => "",
        };
        match (http_status, code, fault) {
            (Some(412), ..) => Self::ConditionFailed,
            (Some(409), ..) => Self::Raced,
            (_, "NoSuchKey", _) if operation == "PutObject" => Self::ConditionFailed,
            (_, "RequestTimeTooSkewed" | "BadDigest", _) => Self::Unavailable,
            (_, "InvalidAccessKeyId" | "InvalidToken" | "SignatureDoesNotMatch", _)
            | (.., Fault::NoCredentials) => Self::NoCredentials,
            (Some(403), ..) => Self::Denied,
            (Some(301), ..) | (.., Fault::Malformed | Fault::Refused { .. }) => Self::Refused,
            (.., Fault::Throttled | Fault::Unavailable) => Self::Unavailable,
        }
    }

    pub(super) fn of_session(failure: &Failure) -> Self {
        match failure.cause {
            Cause::Outage => Self::Unavailable,
            Cause::Refusal | Cause::TokenRejected | Cause::NoneFound => Self::NoCredentials,
        }
    }

    /// Whether the same call may pass with nobody's help.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Unavailable | Self::Raced)
    }

    /// Whether someone else wrote the object, so that it must be read again.
    pub fn is_conflict(self) -> bool {
        matches!(self, Self::ConditionFailed | Self::Raced)
    }

    fn advice(self, operation: &str) -> &'static str {
        match (self, operation) {
            (Self::Unavailable, _) => "check that S3 can be reached",
            (Self::ConditionFailed | Self::Raced, _) => "someone else wrote it meanwhile",
            (Self::NoCredentials, _) => "check the AWS credentials and role",
            (Self::Denied, "PutObject") => "allow s3:PutObject in the IAM and bucket policies",
            (Self::Denied, "GetObject") => {
                "allow s3:GetObject and s3:ListBucket in the IAM and bucket policies"
            }
            (Self::Denied, "GetObjectVersion") => {
                "allow s3:GetObjectVersion in the IAM and bucket policies"
            }
            (Self::Denied, "ListObjectVersions") => {
                "allow s3:ListBucketVersions in the IAM and bucket policies"
            }
            (Self::Denied, _) => "allow s3:ListBucket in the IAM and bucket policies",
            (Self::Refused, _) => "check the bucket's name and settings",
            (Self::TooLarge, _) => "check who writes to the bucket",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("S3 {operation} on {url} failed: {detail}; {}", .class.advice(.operation))]
pub struct S3Error {
    pub class: Class,
    operation: &'static str,
    url: String,
    detail: String,
}

impl S3Error {
    pub fn new(class: Class, operation: &'static str, url: &str, detail: &str) -> Self {
        Self {
            class,
            operation,
            // A listed object's name is anyone's text.
            url: url.escape_debug().to_string(),
            detail: detail.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_sorted_by_code_and_status() {
        for (code, status, class) in [
            ("PreconditionFailed", 412, Class::ConditionFailed),
            ("", 412, Class::ConditionFailed),
            ("NoSuchKey", 404, Class::ConditionFailed),
            ("ConditionalRequestConflict", 409, Class::Raced),
            ("SlowDown", 503, Class::Unavailable),
            ("RequestTimeout", 400, Class::Unavailable),
            ("RequestTimeTooSkewed", 403, Class::Unavailable),
            ("AccessDenied", 403, Class::Denied),
            ("", 403, Class::Denied),
            ("InvalidAccessKeyId", 403, Class::NoCredentials),
            ("ExpiredToken", 400, Class::NoCredentials),
            ("NoSuchBucket", 404, Class::Refused),
            ("PermanentRedirect", 301, Class::Refused),
        ] {
            let sorted = Class::of("PutObject", &Fault::of_reply(code, status), Some(status));
            assert_eq!(sorted, class, "{code} {status}");
        }
    }
}
