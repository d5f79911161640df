use der::Encode;
use proptest::prelude::*;

use super::*;
use crate::pki::testing::{at, during, seeded};

fn lifetime(duration: &str, renew_before: Option<&str>) -> Result<Lifetime, ImpossibleLifetime> {
    Lifetime::new(
        parse_duration(duration).ok(),
        renew_before.map(|text| parse_duration(text).unwrap()),
    )
}

#[test]
fn durations_read_as_go_reads_them() {
    for (text, nanos) in [
        ("0", 0),
        ("-0s", 0),
        ("+5s", 5_000_000_000),
        ("1h30m", 5_400_000_000_000),
        ("1.5h", 5_400_000_000_000),
        (".5s", 500_000_000),
        ("5.s", 5_000_000_000),
        ("1ms1µs1ns", 1_001_001),
        ("26280h0m0s", 94_608_000_000_000_000),
        ("2562047h47m16.854775807s", i64::MAX as u64),
    ] {
        assert_eq!(
            parse_duration(text),
            Ok(Duration::from_nanos(nanos)),
            "{text}"
        );
    }
}

#[test]
fn a_bad_duration_says_what_is_wrong() {
    for (text, words) in [
        ("3600", "no unit"),
        ("1h30", "no unit"),
        ("90d", "no unit for days"),
        ("", "not a Go duration"),
        ("h", "not a Go duration"),
        ("1.2.3s", "not a Go duration"),
        ("1 h", "not a Go duration"),
        ("-1h", "negative"),
        ("2562048h", "longest"),
        ("99999999999999999999999999999999999999999999h", "longest"),
    ] {
        let error = parse_duration(text).unwrap_err().to_string();
        assert!(error.contains(words), "{text}: {error}");
    }
}

#[test]
fn the_root_window_is_the_go_issuers() {
    for (duration, renew_before, wanted) in [
        ("87600h", Some("4380h"), during("2013-08-31", "2023-08-29")),
        (
            "175200h",
            Some("4380h"),
            during("2008-03-02T12:00:00Z", "2028-02-26T12:00:00Z"),
        ),
        ("175200h", None, during("2019-08-30", "2039-08-25")),
        (
            "175200h",
            Some("999999h"),
            during("2019-08-30", "2039-08-25"),
        ),
    ] {
        let window = lifetime(duration, renew_before)
            .unwrap()
            .root_window(at("2022-06-03"));
        assert_eq!(window, wanted, "{duration} {renew_before:?}");
    }
}

#[test]
fn a_root_is_made_only_once_a_slow_clock_has_reached_its_start() {
    let lifetime = lifetime("175200h", None).unwrap();
    let start_at = |now| lifetime.root_window(at(now)).not_before;
    assert!(start_at("2019-08-30T00:00:24Z") < at("2019-08-30"));
    assert_eq!(start_at("2019-08-30T00:00:25Z"), at("2019-08-30"));
    assert_eq!(
        lifetime.next_root_window(at("2019-08-30")),
        at("2019-08-30T00:00:25Z")
    );
}

#[test]
fn a_zero_duration_is_three_years_and_an_equal_renew_before_is_impossible() {
    assert_eq!(
        lifetime("0s", None).unwrap().duration(),
        Duration::from_secs(3 * 365 * 86_400)
    );
    let error = lifetime("1h", Some("60m")).unwrap_err().to_string();
    assert!(
        error.starts_with("duration (1h) must exceed renewBefore (1h)"),
        "{error}"
    );
}

#[test]
fn times_take_the_type_that_rfc_5280_gives_their_year() {
    for (time, der) in [
        ("1949-12-31T23:59:59Z", "\x18\x0f19491231235959Z"),
        ("1950-01-01", "\x17\x0d500101000000Z"),
        ("2049-12-31T23:59:59Z", "\x17\x0d491231235959Z"),
        ("2050-01-01", "\x18\x0f20500101000000Z"),
    ] {
        assert_eq!(
            at(time).to_asn1().unwrap().to_der().unwrap(),
            der.as_bytes(),
            "{time}"
        );
    }
}

#[test]
fn the_date_that_means_never_is_read() {
    let never = Any::new(Tag::GeneralizedTime, *b"99991231235959Z").unwrap();
    assert_eq!(
        Time::from_asn1(&never).unwrap().to_string(),
        "9999-12-31T23:59:59Z"
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_is_a_duration_or_an_error(text in "[-+0-9.hmsnuµd ]{0,40}|\\PC*") {
        match parse_duration(&text) {
            Ok(duration) => prop_assert!(duration.as_nanos() <= i64::MAX as u128),
            Err(error) => prop_assert!(error.to_string().starts_with('"')),
        }
    }

    #[test]
    fn whole_seconds_survive_formatting(seconds in 0..9_000_000_000u64) {
        let duration = Duration::from_secs(seconds);
        prop_assert_eq!(parse_duration(&format_duration(duration)), Ok(duration));
    }

    #[test]
    fn times_survive_encoding(seconds in -9_000_000_000..253_402_300_799i64) {
        prop_assert_eq!(Time::from_asn1(&Time(seconds).to_asn1().unwrap()), Ok(Time(seconds)));
    }

    #[test]
    fn a_new_root_is_valid_now_and_the_same_until_its_window_ends(
        now in 1_600_000_000..4_000_000_000i64,
        millis in prop_oneof![15_001..100_000u64, 15_001..9_000_000_000_000u64],
    ) {
        let (now, lifetime) = (Time(now), Lifetime::new(Some(Duration::from_millis(millis)), None).unwrap());
        let (window, next) = (lifetime.root_window(now), lifetime.next_root_window(now));
        prop_assert!(window.not_before <= now && now < window.not_after && now < next);
        prop_assert!(lifetime.matches(window));
        prop_assert_eq!(lifetime.root_window(Time(next.0 - 1)), window);
        prop_assert!(lifetime.root_window(next).not_after > window.not_after);
        prop_assert!(lifetime.renews_at(window) <= next);
    }
}
