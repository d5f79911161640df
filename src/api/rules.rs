//! CEL rules and patterns that more than one field has.

use kube::core::Rule;

pub const NAME: &str = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";
pub const NAME_OR_EMPTY: &str = "^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$";

/// Lets a value that is already stored stay. The API server's own ratcheting skips status writes
/// before Kubernetes 1.33, which would leave an old object with no condition.
pub fn unless_stored(rule: &str, message: &str) -> Rule {
    Rule::new(format!(
        "({rule}) || (oldSelf.hasValue() && oldSelf.value() == self)"
    ))
    .message(message)
    .optional_old_self(true)
}

const IS_DURATION: &str =
    "self.matches('^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')";

pub fn duration() -> Rule {
    unless_stored(
        IS_DURATION,
        "must be a positive Go duration with a unit, such as 2160h or 1h30m (there is no unit for days)",
    )
}

/// Leaves a malformed value to `duration`, whose message says more.
pub fn at_most_an_hour() -> Rule {
    Rule::new(format!(
        "!{IS_DURATION} || duration(self) <= duration('1h')"
    ))
    .message("must be at most 1h, such as 1m")
}

pub fn region() -> Rule {
    Rule::new("self.matches('^([a-z]+(-[a-z]+)+-[0-9]+)?$')")
        .message("must be an AWS region, such as eu-west-1")
}

pub fn role_arn() -> Rule {
    Rule::new("self.matches('^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)?$')")
        .message("must be a role's ARN, such as arn:aws:iam::111122223333:role/signer")
}

pub fn s3_url() -> Rule {
    Rule::new("self.matches('^([sS]3://[a-z0-9][-a-z0-9.]+[a-z0-9](/.*)?)?$')")
        .message("must be s3://BUCKET/PREFIX, such as s3://example-pki/production")
}
