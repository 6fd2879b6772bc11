//! The characters that stand for cells, and boards as other programs write them in JSON.

use lanefall_engine::WIDTH;
use serde_json::Value;

use crate::error::{InputError, invalid};
use crate::formats::Result;
use crate::text;

const EMPTY: &str = "._0·□";
/// The digits and the letters of the pieces are colours.
const FILLED: &str = "#X*@123456789█■GIOTSZJL";

const NES_ROWS: usize = 20;

/// The fewest cells in a board that is written as one line. A shorter line is taken for one row.
const WHOLE_BOARD: usize = NES_ROWS * WIDTH;

/// Rewrites a cell as `.` or `#`. Returns `None` for a character that is no cell.
pub(super) fn cell(typed: char) -> Option<char> {
    let capital = typed.to_ascii_uppercase();
    EMPTY.contains(capital).then_some('.').or(FILLED.contains(capital).then_some('#'))
}

/// Cuts the `cells` of a whole board, as StackRabbit writes them, into rows. Returns `None` if they
/// are not 20 or more whole rows.
pub(super) fn whole_board(cells: &str) -> Option<Vec<String>> {
    let cells: Vec<_> = cells.chars().collect();
    (cells.len() >= WHOLE_BOARD && cells.len().is_multiple_of(WIDTH))
        .then(|| cells.chunks(WIDTH).map(String::from_iter).collect())
}

/// Reads a board in StackRabbit's compressed form, such as `15,ya,4`. That is a number of empty rows, then two
/// letters for each row, and then a number of rows that lack only their last cell. Returns `None` for any other text.
pub(super) fn compressed_board(text: &str) -> Option<Result<Vec<String>>> {
    /// A letter stands for five cells: the bits of its index here, from the highest.
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEF";

    let [empty, letters, ready] = text.trim().splitn(4, ',').collect::<Vec<_>>()[..] else {
        return None;
    };
    let [empty, ready] = [empty.parse::<u8>().ok()?, ready.parse().ok()?].map(usize::from);
    let five_cells = |letter| Some(row_of_text(&format!("{:05b}", LETTERS.find(letter)?)));
    let halves: Vec<_> = letters.chars().map(five_cells).collect::<Option<_>>()?;
    if 2 * (empty + ready) + halves.len() != 2 * NES_ROWS {
        let text = text::excerpt(text);
        return Some(Err(invalid!(
            "`{text}` has the form of StackRabbit's compressed boards, but not their {NES_ROWS} rows"
        )));
    }
    let ready = std::iter::repeat_n("#########.".into(), ready);
    Some(Ok(halves.chunks(2).map(<[_]>::concat).chain(ready).collect()))
}

/// Whether a cell in a list is filled, or `None` if the value is no cell.
pub(in crate::formats) fn is_filled(value: &Value) -> Option<bool> {
    match value {
        Value::Null => Some(false),
        Value::Bool(is_filled) => Some(*is_filled),
        Value::Number(colour) => colour.as_f64().filter(|&n| n >= 0.0).map(|n| n > 0.0),
        Value::String(text) if text.trim().is_empty() => Some(false),
        Value::String(text) => text.parse().ok().and_then(cell).map(|cell| cell == '#'),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// Reads a board as rows of `.` and `#`. It may be a list of rows, one string, or one list of all
/// the cells. A character that is no cell is kept, for the board to refuse with its row.
pub(super) fn rows(board: &Value) -> Result<Vec<String>> {
    let rows = match board {
        Value::String(text) => match compressed_board(text) {
            Some(rows) => return rows,
            None => text.split_whitespace().map(row_of_text).collect(),
        },
        Value::Array(cells) if cells.len() >= WHOLE_BOARD && cells[0].is_number() => {
            vec![row(board)?]
        }
        Value::Array(rows) => rows.iter().map(row).collect::<Result<Vec<_>, _>>()?,
        _ => return Err(invalid!("it must be a list of rows")),
    };
    Ok(if let [all] = &rows[..] { whole_board(all).unwrap_or(rows) } else { rows })
}

fn row_of_text(text: &str) -> String {
    text.chars().map(|typed| cell(typed).unwrap_or(typed)).collect()
}

fn row(value: &Value) -> Result<String> {
    let refuse = |value: &Value, what| {
        InputError::invalid(format!("`{}` is not {what}", text::excerpt(&value.to_string())))
    };
    let listed_cell = |value: &Value| match is_filled(value) {
        Some(is_filled) => Ok(if is_filled { '#' } else { '.' }),
        None => Err(refuse(value, "a cell")),
    };
    match value {
        Value::String(text) => Ok(row_of_text(text)),
        Value::Array(cells) => cells.iter().map(listed_cell).collect(),
        _ => Err(refuse(value, "a row, which is a string or a list of cells")),
    }
}
