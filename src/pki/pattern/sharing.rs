//! Whether a pattern with `{namespace}` lets two namespaces match one name. It does not if the
//! namespace can be read off the name, from one end or the other.

use super::parts::mark;

pub const ADVICE_FOR_PARTS: &str = "keep ** to one side of {namespace}";
pub const ADVICE_FOR_TEXTS: &str = "keep * to one side of {namespace}, and put a character that no name has between it and * or {serviceAccount}, as in {namespace}:*";

/// For a key made of labels and path segments. A URI's host and path each have two ends.
pub(super) fn is_shared_in_parts(key: &[u8]) -> bool {
    let is_at_an_end = |part: &[u8]| {
        let mut marks = (part.iter()).filter(|byte| [mark::NAMESPACE, mark::RUN].contains(byte));
        marks.next() == Some(&mark::NAMESPACE) || marks.next_back() == Some(&mark::NAMESPACE)
    };
    key.contains(&mark::NAMESPACE) && !key.split(|byte| *byte == mark::FIXED).any(is_at_an_end)
}

pub(super) fn is_shared_in_text(key: &[u8]) -> bool {
    key.contains(&mark::NAMESPACE)
        && !reads_namespace(key.iter())
        && !reads_namespace(key.iter().rev())
}

/// Whether the text from this end shows where the first namespace starts and where it stops.
fn reads_namespace<'a>(key: impl Iterator<Item = &'a u8>) -> bool {
    let (mut is_in_account, mut is_in_namespace) = (false, false);
    for byte in key {
        match *byte {
            mark::RUN => return false,
            mark::SERVICE_ACCOUNT if is_in_namespace => return false,
            mark::NAMESPACE if is_in_account => return false,
            mark::SERVICE_ACCOUNT => is_in_account = true,
            mark::NAMESPACE => is_in_namespace = true,
            // Capitals too, since many readers of a subject ignore case.
            b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {}
            _ if is_in_namespace => return true,
            // An account's name may have dots.
            b'.' => {}
            _ => is_in_account = false,
        }
    }
    is_in_namespace
}
