//! Text from outside: reading it in any common encoding, and showing it safely.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

/// The most bytes in a line of a stream.
pub(crate) const LINE_LIMIT: u64 = 1 << 20;

/// Reads UTF-8, or UTF-16 with a byte order mark, as UTF-8 without one.
pub(crate) fn decode(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(bytes)
}

/// Reads a whole text file of at most `limit` bytes. Bytes that are not text become U+FFFD, which
/// is harmless in a comment and an error with a line number elsewhere.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let failed =
        |error: io::Error| Error::input(format!("cannot read {}: {error}", path.display()));
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(failed)?;
    decode(file).take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit {
        let (path, limit) = (path.display(), limit >> 20);
        return Err(Error::input(format!("{path}: the file is over the limit of {limit} MiB")));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Escapes control characters, so that text from a file cannot command the terminal.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| match c.is_control() {
        true => c.escape_default().collect(),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// The start of some text, fit to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// Rewrites a message from serde without the names of Rust's types.
pub(crate) fn in_plain_words(message: &str) -> String {
    message
        .replace("expected f64", "expected a number")
        .replace("expected i64", "expected a whole number")
        .replace("expected u8", "expected a small whole number")
        .replace("expected a sequence", "expected a list")
}

/// The next line of a stream, if it has one. One that is too long is the inner error, and is skipped.
pub(crate) fn read_line(input: &mut impl BufRead) -> io::Result<Option<Result<String, String>>> {
    let mut line = Vec::new();
    let length = input.take(LINE_LIMIT + 1).read_until(b'\n', &mut line)?;
    if length as u64 <= LINE_LIMIT {
        return Ok((length > 0).then(|| Ok(String::from_utf8_lossy(&line).into_owned())));
    }
    if !line.ends_with(b"\n") {
        // Not to its end, which may never come. What is left is then another line that is too long.
        input.take(64 * LINE_LIMIT).skip_until(b'\n')?;
    }
    Ok(Some(Err("the line is over the limit of 1 MiB".into())))
}
