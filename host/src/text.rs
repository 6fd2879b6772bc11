//! Text from outside: the one place where bytes become text, and how such text is shown safely.
//!
//! Input may be UTF-8, or UTF-16 with a byte order mark, and its lines may end in LF, CRLF or CR.
//! Parsers see none of that: they are handed UTF-8 whose lines end in LF. Bytes that are not text
//! become U+FFFD, which is harmless in a comment, and elsewhere gives an error with a line number.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{InputError, InputErrorKind};

/// Converts a stream of bytes to UTF-8.
fn decode(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(bytes)
}

/// Gives `text` with every line ending in LF, and with no byte order mark or Markdown fence. This is for
/// text that a caller has decoded; [`read`] and `Lines` do it themselves.
pub(crate) fn normalise(text: &str) -> String {
    // A program that writes CRLF to a Windows text stream ends its lines with two CRs and an LF.
    let lines = text.trim_start_matches('\u{feff}').split_inclusive('\n').flat_map(|line| {
        line.strip_suffix('\n').map_or([line, ""], |line| [line.trim_end_matches('\r'), "\n"])
    });
    let mut text = lines.collect::<String>().replace('\r', "\n");
    // Text that was copied from a manual or a chat may begin and end with a fence. Its lines are left blank.
    let last = text.trim_end().rfind('\n').map_or(0, |end| end + 1);
    let first = (text.len() - text.trim_start().len()).min(last);
    for start in [last, first] {
        let line = text[start..].lines().next().unwrap_or_default();
        if line
            .strip_prefix("```")
            .is_some_and(|language| language.chars().all(char::is_alphabetic))
        {
            text.drain(start..start + line.len());
        }
    }
    text
}

/// Reads a whole text file, and refuses one of more than `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String, InputError> {
    let bytes = read_decoded(path, limit + 1)?;
    check_size(path, bytes.len() as u64, limit)?;
    Ok(normalise(&String::from_utf8_lossy(&bytes)))
}

/// Reads the first `count` bytes of a text file.
pub(crate) fn read_start(path: &Path, count: usize) -> Result<String, InputError> {
    Ok(normalise(&String::from_utf8_lossy(&read_decoded(path, count as u64)?)))
}

fn read_decoded(path: &Path, count: u64) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| decode(file).take(count).read_to_end(&mut bytes))
        .map_err(|error| InputError::reading(&self::path(path), &error))?;
    Ok(bytes)
}

/// Refuses a file of more than `limit` bytes.
pub(crate) fn check_size(path: &Path, bytes: u64, limit: u64) -> Result<(), InputError> {
    if bytes > limit {
        let (path, limit) = (self::path(path), limit >> 20);
        let message = format!("{path}: the file is over the limit of {limit} MiB");
        return Err(InputError::new(InputErrorKind::TooLarge, message));
    }
    Ok(())
}

pub(crate) use stream::{LINE_LIMIT, Lines};

/// Text that arrives a line at a time, as on standard input.
mod stream {
    use std::cell::Cell;
    use std::collections::VecDeque;
    use std::io::{self, BufRead, BufReader, Read};
    use std::rc::Rc;

    use crate::error::{InputError, InputErrorKind};

    /// The most bytes in one line of a stream.
    pub(crate) const LINE_LIMIT: u64 = 1 << 20;

    /// Reads the lines of a stream, and never waits for input beyond the next LF.
    pub(crate) struct Lines<'a> {
        input: BufReader<Box<dyn Read + 'a>>,
        /// Lines that have been read but not yet returned. One read holds several if they end in CR.
        pending: VecDeque<String>,
        /// Whether bytes have arrived that the decoder has not taken yet.
        has_undecoded: Rc<Cell<bool>>,
    }

    /// The bytes under the decoder, which takes only a few at first to look for a byte order mark.
    struct Source<R> {
        bytes: BufReader<R>,
        has_more: Rc<Cell<bool>>,
    }

    impl<R: Read> Read for Source<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let count = self.bytes.read(buffer)?;
            self.has_more.set(!self.bytes.buffer().is_empty());
            Ok(count)
        }
    }

    impl<'a> Lines<'a> {
        pub fn new(bytes: impl Read + 'a) -> Self {
            let has_undecoded = Rc::new(Cell::new(false));
            let bytes = BufReader::with_capacity(LINE_LIMIT as usize, bytes);
            let decoded = super::decode(Source { bytes, has_more: has_undecoded.clone() });
            Self {
                input: BufReader::new(Box::new(decoded)),
                pending: VecDeque::new(),
                has_undecoded,
            }
        }

        /// Whether the next line has begun to arrive. If not, its writer may be waiting for an answer.
        pub fn has_more(&self) -> bool {
            !self.pending.is_empty() || !self.input.buffer().is_empty() || self.has_undecoded.get()
        }

        /// The next line without its ending, or `None` at the end of the stream. A line that is too
        /// long is skipped, and gives the inner error.
        pub fn read(&mut self) -> io::Result<Option<Result<String, InputError>>> {
            if self.pending.is_empty() {
                let mut line = Vec::new();
                let length = (&mut self.input).take(LINE_LIMIT + 1).read_until(b'\n', &mut line)?;
                if length as u64 > LINE_LIMIT {
                    if !line.ends_with(b"\n") {
                        // The line may never end, so only so much is skipped. Any rest of it counts
                        // as another line.
                        (&mut self.input).take(64 * LINE_LIMIT).skip_until(b'\n')?;
                    }
                    return Ok(Some(Err(InputError::new(
                        InputErrorKind::TooLarge,
                        "the line is over the limit of 1 MiB",
                    ))));
                }
                // Each line is normalised alone, so files that are joined by `cat` may each begin
                // with a byte order mark.
                let text = super::normalise(&String::from_utf8_lossy(&line));
                self.pending.extend(text.lines().map(String::from));
            }
            Ok(self.pending.pop_front().map(Ok))
        }
    }
}

/// Whether a character is safe to show. The others are control characters, which can command a
/// terminal; those that break or reorder the text around them; and the two that XML forbids.
pub(crate) fn is_printable(c: char) -> bool {
    let is_layout = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    !(c.is_control() || is_layout || matches!(c, '\u{fffe}' | '\u{ffff}'))
}

/// Writes each character that `keep` refuses as an escape, such as `\u{1b}`.
fn escape(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if keep(c) { escaped.push(c) } else { escaped.extend(c.escape_default()) }
    }
    escaped
}

/// Escapes every character that is not [printable](is_printable), so that text from outside stays
/// text in a terminal, a plot or a page.
pub(crate) fn printable(text: &str) -> String {
    escape(text, is_printable)
}

/// Like [`printable`], but keeps line feeds and tabs. All that the commands print for people passes
/// through this.
pub(crate) fn printable_lines(text: &str) -> String {
    escape(text, |c| is_printable(c) || matches!(c, '\n' | '\t'))
}

/// A path, made [`printable`], to name in a message.
pub(crate) fn path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Quotes text for a POSIX shell, unless it needs no quotes.
pub(crate) fn shell_word(text: &str) -> String {
    match text.chars().all(|c| c.is_alphanumeric() || "_-.,/".contains(c)) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// The first 60 characters of some text, made [`printable`], to quote in a message.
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
        .replace("expected i8", "expected a small whole number")
        .replace("expected a sequence", "expected a list")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_becomes_one_line_feed() {
        assert_eq!(normalise("\u{feff}a\r\nb\rc\r\r\nd\r\re\n\nf\r"), "a\nb\nc\nd\n\ne\n\nf\n");
    }

    #[test]
    fn only_the_fences_around_a_text_are_removed() {
        assert_eq!(normalise("\n```toml\r\na\n```\nb\n```\n"), "\n\na\n```\nb\n\n");
        assert_eq!(["```", " \n", "", "\n```"].map(normalise), ["", " \n", "", "\n"]);
    }

    #[test]
    fn a_stream_may_be_several_files_joined() {
        let mut lines = Lines::new("\u{feff}a\r\n\r\n\u{feff}b\rc".as_bytes());
        let all: Vec<_> = std::iter::from_fn(|| lines.read().unwrap()).flatten().collect();
        assert_eq!(all, ["a", "", "b", "c"]);
    }
}
