//! The names of regions, which become part of the names of hosts.

/// Such as `eu-west-1` or `us-gov-east-1`, and not `s3` or `s3-eu-west-1`, whose hosts are others'.
pub fn is_region(text: &str) -> bool {
    let Some((words, number)) = text.rsplit_once('-') else {
        return false;
    };
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
    let is_number = !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit());
    is_number && words.contains('-') && words.split('-').all(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_regions_name_may_become_part_of_a_host_name() {
        for region in ["eu-west-1", "us-gov-east-1", "eusc-de-east-1"] {
            assert!(is_region(region), "{region}");
        }
        for other in [
            "",
            "s3",
            "s3-eu-west-1",
            "eu-1",
            "eu--1",
            "eu-west-",
            "a.test/eu-west-1",
        ] {
            assert!(!is_region(other), "{other}");
        }
    }
}
