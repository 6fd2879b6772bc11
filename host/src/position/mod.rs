//! Reads positions from a stream: as JSON, as fumen or as pictures.

mod json;
mod picture;

use std::io::BufRead;

use lanefall_engine::{Piece, Position, Rules};
use serde_json::{Value, json};

use crate::{fumen, text};
pub(crate) use json::one_piece;
use picture::Line;

/// The most lines of one picture or one JSON value, and the most bytes.
const LINE_LIMIT: u64 = 2000;
const SIZE_LIMIT: usize = 1 << 20;

/// Gives each position as soon as its last line has come. An error names the line.
#[derive(Debug)]
pub struct Reader<R> {
    input: R,
    rules: Rules,
    /// For the positions that name none.
    piece: Option<Piece>,
    /// The lines that have been read, and the one on which the latest position began.
    line: u64,
    start: u64,
    /// What is left of a list of positions.
    listed: std::vec::IntoIter<Value>,
}

impl<R: BufRead> Reader<R> {
    /// Reads positions under some rules.
    pub fn new(input: R, rules: Rules, piece: Option<Piece>) -> Self {
        Self { input, rules, piece, line: 0, start: 0, listed: Vec::new().into_iter() }
    }

    fn read_line(&mut self) -> Result<Option<String>, String> {
        self.line += 1;
        if self.line - self.start >= LINE_LIMIT {
            return Err(format!("a position is over the limit of {LINE_LIMIT} lines"));
        }
        text::read_line(&mut self.input).map_err(|error| error.to_string())?.transpose()
    }

    fn read_value(&mut self) -> Result<Option<Value>, String> {
        loop {
            if let Some(value) = self.listed.next() {
                return Ok(Some(value));
            }
            self.start = self.line + 1;
            let Some(line) = self.read_line()? else { return Ok(None) };
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.starts_with(['{', '[']) {
                match self.read_json(line.into())? {
                    Value::Array(list) => self.listed = list.into_iter(),
                    value => return Ok(Some(value)),
                }
            } else if let Some((_, data)) = percent_encoding::percent_decode_str(line)
                .decode_utf8_lossy()
                .split_once(fumen::MARK)
            {
                return of_fumen(data).map(Some);
            } else if !line.is_empty() {
                return self.read_picture(line.into()).map(Some);
            }
        }
    }

    fn read_json(&mut self, mut text: String) -> Result<Value, String> {
        loop {
            let error = match serde_json::from_str(&text) {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            match if error.is_eof() { self.read_line()? } else { None } {
                Some(more) if text.len() + more.len() > SIZE_LIMIT => {
                    return Err("a position is over the limit of 1 MiB".into());
                }
                Some(more) => text = text + "\n" + more.trim_end(),
                None => {
                    self.line = self.start + error.line().max(1) as u64 - 1;
                    let cause = text::excerpt(
                        error.to_string().split(" at line").next().unwrap_or_default(),
                    );
                    return Err(format!(
                        "this is not a JSON object: {cause} at column {}",
                        error.column()
                    ));
                }
            }
        }
    }

    /// A picture ends with the letter of its piece, a blank line or the input.
    fn read_picture(&mut self, mut line: String) -> Result<Value, String> {
        let mut rows = Vec::new();
        while !line.trim().is_empty() {
            match picture::line(&line)? {
                Line::Row(row) => rows.push(row),
                Line::Border => {}
                Line::Piece(piece) => return Ok(json!({ "rows": rows, "piece": piece })),
            }
            line = self.read_line()?.unwrap_or_default();
        }
        Ok(json!({ "rows": rows }))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Position, String>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.read_value().transpose()? {
            Ok(value) => json::read(value, self.rules, self.piece)
                .map_err(|cause| format!("line {}: {cause}", self.start)),
            Err(cause) => Err(format!("line {}: {cause}", self.line)),
        })
    }
}

/// The piece is a letter after the data, or else that of a quiz, or else that of the page.
fn of_fumen(text: &str) -> Result<Value, String> {
    let (data, letter) = text
        .split_once(char::is_whitespace)
        .map_or((text, None), |(data, letter)| (data, Some(letter)));
    let fumen::Page { rows, piece, comment } = fumen::first_page(data)?;
    // A quiz is `#Q=[held](in hand)preview`, and perhaps a semicolon and more.
    let quiz = comment
        .strip_prefix("#Q=[")
        .map(|quiz| quiz.split([']', '(', ')', ';']).map(str::trim).collect::<Vec<_>>());
    let part = |nth: usize| {
        quiz.as_ref().and_then(|parts| parts.get(nth).copied()).filter(|part| !part.is_empty())
    };
    let piece = letter.or(part(2)).map(String::from).or(piece.map(|piece| piece.to_string()));
    Ok(json!({ "rows": rows, "piece": piece, "hold": part(0), "preview": part(3) }))
}
