//! The flags by which commands pick certificates.

use std::time::Duration;

use clap::Args;

use crate::pki::serial::Serial;
use crate::pki::time::parse_duration;

#[derive(Debug, Args)]
pub struct Filters {
    /// Only those with this DNS name, URI, address, common name or Certificate's name; * is any text
    #[arg(long, value_name = "NAME", value_parser = name)]
    pub name: Option<String>,
    /// Only the one with this serial number, in hex
    #[arg(long, value_name = "HEX")]
    pub serial: Option<Serial>,
}

impl Filters {
    /// `names` are written like `DNS:a.test`. `certificate` is the name of its Certificate.
    pub fn keep(
        &self,
        serial: Option<&str>,
        names: &[String],
        subject: Option<&str>,
        certificate: Option<&str>,
    ) -> bool {
        let has_serial = |wanted| serial.is_some_and(|serial| serial.parse() == Ok(wanted));
        let has_name = |wanted: &str| {
            let values = names.iter().filter_map(|name| name.split_once(':'));
            let parts = subject.into_iter().flat_map(|subject| subject.split(','));
            let common_names = parts.filter_map(|part| part.trim().strip_prefix("CN="));
            let all = names.iter().map(String::as_str);
            let all = all.chain(values.map(|(_, value)| value));
            let mut all = all.chain(common_names).chain(certificate);
            all.any(|name| is_match(wanted, &name.to_lowercase()))
        };
        self.serial.is_none_or(has_serial) && self.name.as_deref().is_none_or(has_name)
    }
}

fn name(text: &str) -> Result<String, &'static str> {
    let name = text.trim().trim_end_matches('.').to_lowercase();
    Some(name)
        .filter(|name| !name.is_empty())
        .ok_or("write a name, like web.example.com or '*.example.com'")
}

/// Whoever asks for a host also wants the wildcard certificates that cover it.
fn is_match(wanted: &str, name: &str) -> bool {
    let domain = wanted.split_once('.').map(|(_, domain)| domain);
    let is_covered = domain.is_some() && name.strip_prefix("*.") == domain;
    is_covered || fits(wanted, name.trim_end_matches('.'))
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, last)) = pattern.rsplit_once('*') else {
        return pattern == text;
    };
    let mut parts = head.split('*');
    let rest = text.strip_prefix(parts.next().unwrap_or_default());
    let rest =
        rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.ends_with(last))
}

/// A Go duration, or a number of days such as `30d`.
pub fn span(text: &str) -> Result<Duration, String> {
    let days = text.strip_suffix('d').map(str::parse::<u32>);
    match days {
        Some(Ok(days)) => Ok(Duration::from_hours(24 * u64::from(days))),
        _ => parse_duration(text).map_err(|_| "write it like 30d, 12h or 90m".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_whole_in_any_case_or_by_a_star() {
        let names = ["DNS:Web.shop.test", "DNS:*.cdn.test", "IP:::1"].map(str::to_owned);
        for (wanted, is_kept) in [
            ("web.shop.test", true),
            (" WEB.shop.test. ", true),
            ("DNS:web.shop.test", true),
            ("::1", true),
            ("payments", true),
            ("front", true),
            ("*.shop.test", true),
            ("w*sh*st", true),
            ("a.cdn.test", true),
            ("a.b.cdn.test", false),
            ("cdn.test", false),
            ("shop.test", false),
            ("acme", false),
            ("front*t", false),
        ] {
            let name = Some(name(wanted).unwrap());
            let filters = Filters { name, serial: None };
            let kept = filters.keep(None, &names, Some("CN=Payments,O=acme"), Some("front"));
            assert_eq!(kept, is_kept, "{wanted}");
        }
    }

    #[test]
    fn a_serial_matches_however_it_is_written() {
        let serial = "0A:BC".parse().ok();
        let filters = Filters { name: None, serial };
        let kept = [Some("0abc"), Some("abcd"), None].map(|one| filters.keep(one, &[], None, None));
        assert_eq!(kept, [true, false, false]);
    }

    #[test]
    fn a_span_may_be_in_days() {
        assert_eq!(span("30d"), Ok(Duration::from_hours(720)));
        assert_eq!(span("1h30m"), Ok(Duration::from_mins(90)));
        for text in ["", "d", "30", "-1d", "1.5d", "99999999999d"] {
            assert!(span(text).is_err(), "{text}");
        }
    }
}
