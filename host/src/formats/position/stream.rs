//! Cuts a stream into positions, and converts each of their forms to the JSON form.

use std::io::Read;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::picture::{Line, Picture, is_comment};
use crate::error::{InputError, invalid};
use crate::formats::Result;
use crate::formats::fumen::{self, Fumen};
use crate::text::{self, Lines};

/// The most lines that a picture of a board may have.
const PICTURE_LIMIT: usize = 1000;

/// Some lines that belong together.
pub(super) enum Item {
    /// A position in the JSON form, or a list of them.
    Json(Value),
    Fumen(Box<Fumen>),
    /// The letter of a piece on an empty board, and the picture right under it, which has a letter of
    /// its own.
    LetterAndPicture(Value, Value),
}

pub(super) struct Stream<'a> {
    lines: Lines<'a>,
    /// A line that was read, and turned out to belong to the next item.
    put_back: Option<String>,
    /// Whether a position may leave out its piece.
    has_default_piece: bool,
    /// The number of the line that was read last.
    pub line: u64,
    /// The number of the line on which the latest item began.
    pub start: u64,
}

impl<'a> Stream<'a> {
    pub fn new(input: impl Read + 'a, has_default_piece: bool) -> Self {
        Self { lines: Lines::new(input), put_back: None, has_default_piece, line: 0, start: 0 }
    }

    /// Reads the next item. It never waits for a line that the item does not need.
    pub fn read_item(&mut self) -> Result<Option<Item>> {
        loop {
            self.start = self.line + 1;
            let Some(line) = self.read_line()? else { return Ok(None) };
            let line = line.trim();
            if is_comment(line) {
                continue;
            } else if line.starts_with(['{', '[']) {
                return Ok(Some(Item::Json(self.read_json(line.into())?)));
            } else if let Some(fumen) = fumen::find(line) {
                return Ok(Some(Item::Fumen(fumen?.into())));
            } else if let Some(request) = query_string(line) {
                return Ok(Some(Item::Json(request)));
            }
            return Ok(Some(match Line::parse(line)? {
                Line::Blank | Line::Comment | Line::RowsToClear => continue,
                Line::Piece(letter) => self.read_after_letter(letter)?,
                Line::Board(rows, letter) => Item::Json(self.read_after_board(rows, letter)?),
                Line::Row(_) | Line::Border => Item::Json(self.read_picture(line.into())?),
            }));
        }
    }

    fn read_line(&mut self) -> Result<Option<String>> {
        self.line += 1;
        match self.put_back.take() {
            Some(line) => Ok(Some(line)),
            None => self
                .lines
                .read()
                .map_err(|error| InputError::invalid(error.to_string()))?
                .transpose(),
        }
    }

    /// Reads the next line if `pick` takes something from it, and otherwise leaves it for later.
    fn read_line_if<T>(&mut self, pick: impl Fn(Line, &str) -> Option<T>) -> Result<Option<T>> {
        let Some(line) = self.read_line()? else { return Ok(None) };
        let picked = Line::parse(&line).ok().and_then(|parsed| pick(parsed, &line));
        if picked.is_none() {
            (self.put_back, self.line) = (Some(line), self.line - 1);
        }
        Ok(picked)
    }

    /// Reads JSON whose first line is `text`. It takes more lines until the brackets close, unless the
    /// first line already has an error.
    fn read_json(&mut self, mut text: String) -> Result<Value> {
        let is_unfinished =
            serde_json::from_str::<IgnoredAny>(&text).is_err_and(|error| error.is_eof());
        let mut open = if is_unfinished { brackets(&text) } else { 0 };
        while open > 0
            && let Some(more) = self.read_line()?
        {
            text = text + "\n" + more.trim_end();
            open += brackets(&more);
            if text.len() as u64 > text::LINE_LIMIT {
                return Err(invalid!(
                    "the JSON is over the limit of 1 MiB; give each position a line of its own"
                ));
            }
        }
        serde_json::from_str(&text).map_err(|error| {
            self.line = self.start + error.line().max(1) as u64 - 1;
            let cause =
                text::excerpt(error.to_string().split(" at line").next().unwrap_or_default());
            let column = error.column();
            invalid!("this is not a JSON object: {cause} at column {column}")
        })
    }

    /// Reads a picture whose first line is `line`. It ends at the letter of its piece, at a blank line,
    /// or at the end of the input.
    fn read_picture(&mut self, mut line: String) -> Result<Value> {
        let mut picture = Picture::default();
        for _ in 0..PICTURE_LIMIT {
            match Line::parse(&line)? {
                Line::Blank => return Ok(json!({ "rows": picture.rows() })),
                Line::Piece(letter) => {
                    return Ok(json!({ "rows": picture.rows(), "piece": letter }));
                }
                Line::Comment => {}
                Line::Border => picture.add_border(),
                Line::Row(row) => picture.add_row(row, &line)?,
                Line::RowsToClear | Line::Board(..) => {
                    return Err(invalid!(
                        "this is not a row of the picture above; put a blank line after that"
                    ));
                }
            }
            line = self.read_line()?.unwrap_or_default();
        }
        Err(invalid!("the picture is over the limit of {PICTURE_LIMIT} lines"))
    }

    /// Reads on from a letter with no board above it. It is the piece of a picture that has come right
    /// under it and names none. Otherwise it is a piece on an empty board.
    fn read_after_letter(&mut self, letter: String) -> Result<Item> {
        let alone = json!({ "rows": [], "piece": letter });
        let is_picture = |line, typed: &str| {
            matches!(line, Line::Row(_) | Line::Border).then(|| typed.to_owned())
        };
        let first = if self.lines.has_more() { self.read_line_if(is_picture)? } else { None };
        let Some(first) = first else { return Ok(Item::Json(alone)) };
        let mut picture = self.read_picture(first)?;
        if picture.get("piece").is_some() {
            return Ok(Item::LetterAndPicture(alone, picture));
        }
        picture["piece"] = letter.into();
        Ok(Item::Json(picture))
    }

    /// Reads on from a board that is on one line, whose letter may be on the next.
    fn read_after_board(&mut self, rows: Vec<String>, mut letter: Option<String>) -> Result<Value> {
        if letter.is_none() && (!self.has_default_piece || self.lines.has_more()) {
            letter = self.read_line_if(|line, _| {
                if let Line::Piece(letter) = line { Some(letter) } else { None }
            })?;
        }
        Ok(json!({ "rows": rows, "piece": letter }))
    }
}

/// Converts a request to StackRabbit, such as `…?board=…&currentPiece=L`, to a JSON object.
fn query_string(line: &str) -> Option<Value> {
    let query = line
        .split_once('?')
        .filter(|(address, _)| !address.contains('='))
        .map_or(line, |(_, query)| query);
    let decoded =
        |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let request: Value = pairs.map(|(key, value)| (key, decoded(value))).collect();
    request.get("board").is_some().then_some(request)
}

/// How many more brackets a line of JSON opens than it closes.
fn brackets(line: &str) -> isize {
    let plain = line.replace("\\\\", "").replace("\\\"", "");
    let outside_strings = plain.split('"').step_by(2).flat_map(str::chars);
    outside_strings.map(|c| isize::from("{[".contains(c)) - isize::from("}]".contains(c))).sum()
}
