//! Reads a picture of a board: rows of characters, in any of the styles that people type.

use lanefall_engine::WIDTH;

use super::cells::{cell, compressed_board, whole_board};
use crate::error::invalid;
use crate::formats::Result;
use crate::text;

#[derive(Default)]
pub(super) struct Picture {
    /// The rows from the top down, each with whether it was typed with an underscore in it.
    rows: Vec<(String, bool)>,
    has_floor: bool,
}

impl Picture {
    /// Adds a row, which was `typed` so.
    pub fn add_row(&mut self, row: String, typed: &str) -> Result<()> {
        if self.has_floor {
            return Err(invalid!(
                "this row is under the floor of its picture; write `.` for an empty cell"
            ));
        }
        self.rows.push((row, typed.contains('_')));
        Ok(())
    }

    /// Adds a border, which is the floor if there are rows above it.
    pub fn add_border(&mut self) {
        self.has_floor = !self.rows.is_empty();
    }

    /// The rows from the top down, written with `.` and `#`.
    pub fn rows(mut self) -> Vec<String> {
        // If only the last row has underscores, and it is empty, it is a drawing of the floor.
        if let [above @ .., (last, true)] = &self.rows[..]
            && !last.contains('#')
            && above.iter().all(|row| !row.1)
        {
            self.rows.pop();
        }
        self.rows.into_iter().map(|row| row.0).collect()
    }
}

/// A line of a picture.
pub(super) enum Line {
    Blank,
    Comment,
    /// The number of lines to clear, with which a field file of solution-finder begins.
    RowsToClear,
    /// A row of cells, rewritten with `.` and `#`.
    Row(String),
    /// All the rows of a board, and perhaps the letter of the piece after them.
    Board(Vec<String>, Option<String>),
    /// A floor or a lid, such as `+----------+`.
    Border,
    /// The letter of the piece.
    Piece(String),
}

impl Line {
    /// Reads a line, which may end in a comment.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        Self::parse_whole(typed).or_else(|cause| {
            // solution-finder takes all from the first `#` on for a comment.
            let (head, _) =
                typed.split_once('#').filter(|(head, _)| !head.contains('.')).unwrap_or_default();
            if let Ok(line @ (Self::Row(_) | Self::RowsToClear)) = Self::parse_whole(head.trim()) {
                return Ok(line);
            }
            let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or_default();
            match (Self::parse_whole(first), Self::parse_whole(rest.trim())) {
                (Ok(Self::Board(rows, _)), Ok(Self::Piece(letter))) => {
                    Ok(Self::Board(rows, Some(letter)))
                }
                (Ok(line), Ok(Self::Comment)) if first != "#" => Ok(line),
                _ => Err(cause),
            }
        })
    }

    fn parse_whole(typed: &str) -> Result<Self> {
        let capitals = typed.to_uppercase();
        let letter = capitals
            .strip_prefix("PIECE")
            .map(|rest| rest.trim_start_matches([':', '=', ' ', '\t']));
        if typed.is_empty() {
            Ok(Self::Blank)
        } else if is_comment(typed) {
            Ok(Self::Comment)
        } else if letter.is_some()
            || capitals.len() == 1 && capitals.starts_with(char::is_alphabetic)
        {
            Ok(Self::Piece(letter.unwrap_or(&capitals).into()))
        } else if typed.len() <= 2 && typed.bytes().all(|byte| byte.is_ascii_digit()) {
            Ok(Self::RowsToClear)
        } else if typed.chars().all(|c| "+-=".contains(c)) {
            Ok(Self::Border)
        } else if let Some(rows) = compressed_board(typed) {
            Ok(Self::Board(rows?, None))
        } else {
            Self::of_cells(typed)
        }
    }

    fn of_cells(typed: &str) -> Result<Self> {
        // Between walls that are a board's width apart, a space is an empty cell. Elsewhere it is a separator.
        let inside = typed.strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
        let cells = match inside.filter(|inside| inside.chars().count() == WIDTH) {
            Some(inside) => inside.replace(char::is_whitespace, "."),
            None => typed.replace(is_separator, ""),
        };
        let Some(cells) = cells.chars().map(cell).collect::<Option<String>>() else {
            let typed = text::excerpt(typed);
            return Err(invalid!(
                "`{typed}` is not a JSON object, a fumen, or a row of `.` and `#`"
            ));
        };
        match (cells.len(), whole_board(&cells)) {
            (WIDTH, _) => Ok(Self::Row(cells)),
            (_, Some(rows)) => Ok(Self::Board(rows, None)),
            (count, None) => {
                let advice = if typed.starts_with('#') {
                    "; if it is a comment, begin it with `//`"
                } else {
                    ""
                };
                Err(invalid!(
                    "this row of a picture has {count} cells, but a board is {WIDTH} wide{advice}"
                ))
            }
        }
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "|,;".contains(c)
}

/// Whether a line is a comment. `#` is also a filled cell, so a line that begins with it is a comment
/// only if it does not look like a row. A row with a mistake in it must still get its error.
pub(super) fn is_comment(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('#') else { return line.starts_with("//") };
    let is_spaced = rest.is_empty() || rest.starts_with(char::is_whitespace);
    // A whole row after `#` was commented out, if a space or its other way of writing a filled cell sets it apart.
    let row = rest.split_whitespace().next().unwrap_or_default();
    let is_apart =
        is_spaced || !row.contains(['#', '.']) && row.chars().any(|c| cell(c) == Some('#'));
    let length = row.chars().count();
    if is_apart && !row.contains(is_separator) && (length == WIDTH || is_spaced && length > WIDTH) {
        return true;
    }
    let cells: Vec<_> = line.chars().filter(|&c| !is_separator(c)).collect();
    let has_only_cells = cells.iter().all(|&c| cell(c).is_some());
    let plain = cells.iter().filter(|&&c| "#._01Xx".contains(c)).count();
    let is_mostly_plain = cells.len() >= WIDTH / 2 && 2 * plain >= cells.len();
    let begins_a_row = !is_spaced && rest.contains(['#', '.', '_']);
    !(is_mostly_plain || has_only_cells && (begins_a_row || cells.len() == WIDTH))
}
