//! PEM as people paste it: any line endings, indentation, and text between the blocks.
//!
//! PEM libraries pass over a block that they cannot read, and the next certificate is then taken
//! for the first. Here every block is either read or an error.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const LONGEST_LABEL: usize = 40;
const FULL_LINE: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PemError {
    #[error("is not PEM: it has no -----BEGIN {0}----- line")]
    NotPem(&'static str),
    #[error(
        "is damaged: the PEM block at line {0} has no whole -----BEGIN line, which has capitals \
         and five dashes on each side"
    )]
    NoBeginLine(usize),
    #[error("is cut short: the PEM block at line {0} has no -----END line")]
    CutShort(usize),
    #[error("is damaged or cut short: the PEM block at line {0} is not valid base64")]
    NotBase64(usize),
    #[error("holds a PEM block of type {found:?} at line {line}, not {wanted}")]
    WrongLabel {
        found: String,
        line: usize,
        wanted: &'static str,
    },
}

/// One block, as parts of the text that it is in.
struct Block<'a> {
    label: &'a str,
    body: &'a str,
}

/// The contents of every block; at least one. Each must have one of `labels`.
pub fn decode(text: &[u8], labels: &[&'static str]) -> Result<Vec<Vec<u8>>, PemError> {
    decode_unless(text, labels, |_| false)
}

/// As `decode`, for a file that may rightly hold a private key too.
pub fn decode_beside_keys(text: &[u8], labels: &[&'static str]) -> Result<Vec<Vec<u8>>, PemError> {
    decode_unless(text, labels, |label| {
        label.ends_with("PRIVATE KEY") || label == "EC PARAMETERS"
    })
}

/// The private keys, in a file that may rightly hold other things too.
pub fn decode_private_keys(text: &[u8]) -> Result<Vec<Vec<u8>>, PemError> {
    let labels = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"];
    decode_unless(text, &labels, |label| !label.ends_with("PRIVATE KEY"))
}

fn decode_unless(
    text: &[u8],
    labels: &[&'static str],
    is_skipped: fn(&str) -> bool,
) -> Result<Vec<Vec<u8>>, PemError> {
    let wanted = labels.first().copied().unwrap_or_default();
    let text = String::from_utf8_lossy(text);
    let mut contents = Vec::new();
    for Block { label, body } in blocks(&text)? {
        if is_skipped(label) {
            continue;
        }
        if !labels.contains(&label) {
            return Err(PemError::WrongLabel {
                found: label.to_owned(),
                line: line_of(label, &text),
                wanted,
            });
        }
        let decoded = STANDARD.decode(body.split_whitespace().collect::<String>());
        contents.push(decoded.map_err(|_| PemError::NotBase64(line_of(label, &text)))?);
    }
    if contents.is_empty() {
        return Err(PemError::NotPem(wanted));
    }
    Ok(contents)
}

fn blocks(text: &str) -> Result<Vec<Block<'_>>, PemError> {
    let check_outside = |outside| match piece_of_block(outside) {
        Some(piece) => Err(PemError::NoBeginLine(line_of(piece, text))),
        None => Ok(()),
    };
    let mut parts = text.split(BEGIN);
    check_outside(parts.next().unwrap_or_default())?;
    let mut blocks = Vec::new();
    for part in parts {
        let (label, rest) = part
            .split_once("-----")
            .filter(|(label, _)| is_label(label))
            .ok_or_else(|| PemError::NoBeginLine(line_of(part, text)))?;
        let (body, outside) = rest
            .split_once(END)
            .ok_or_else(|| PemError::CutShort(line_of(part, text)))?;
        check_outside(outside)?;
        blocks.push(Block { label, body });
    }
    Ok(blocks)
}

/// A label is quoted in messages, so it must never run on into the body of a private key.
fn is_label(text: &str) -> bool {
    text.len() <= LONGEST_LABEL && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// What a block leaves among the comments when its BEGIN line is damaged: a line of base64, or a
/// boundary. A fingerprint in hex is no such line.
fn piece_of_block(outside: &str) -> Option<&str> {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte);
    let is_body = |word: &str| {
        word.len() >= FULL_LINE
            && word.bytes().all(is_base64)
            && !word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let is_boundary = |word: &str| word.contains("--BEG") || word.contains("--END");
    let mut words = outside.split_whitespace();
    words.find(|word| is_body(word) || is_boundary(word))
}

/// The line on which `part`, a slice of `text`, starts.
fn line_of(part: &str, text: &str) -> usize {
    let offset = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    let before = text.bytes().take(offset);
    1 + before.filter(|byte| *byte == b'\n').count()
}

/// The line on which each block begins.
pub fn first_lines(text: &str) -> impl Iterator<Item = usize> {
    let mut line = 1;
    let before_each = text.split(BEGIN).take(text.matches(BEGIN).count());
    before_each.map(move |before| {
        line += before.matches('\n').count();
        line
    })
}

pub fn count_blocks(text: &[u8]) -> usize {
    String::from_utf8_lossy(text).matches(BEGIN).count()
}

pub fn encode(label: &str, der: &[u8]) -> String {
    let config = ::pem::EncodeConfig::new().set_line_ending(::pem::LineEnding::LF);
    ::pem::encode_config(&::pem::Pem::new(label, der), config)
}

#[cfg(test)]
mod tests;
