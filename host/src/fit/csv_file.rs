//! Files of labelled surfaces, however a spreadsheet has saved them.
//!
//! The header is the first row that names any of `col0` to `col9` and `eval` in two of its cells,
//! with a comma, a semicolon or a tab between them, or that names them all with spaces between. It may
//! begin with `#`, as numpy writes it. Rows above it, and other columns, are ignored.

use std::fmt::Write;

use csv::{ReaderBuilder, StringRecord};
use lanefall_engine::WIDTH;

use super::samples::{LABEL_LIMIT, MAX_HEIGHT, Row};
use crate::error::{InputError, invalid};
use crate::{names, text};

/// The header must be within this many lines of the top.
const HEADER_LINES: usize = 100;
/// The most bytes of a line that are searched for the names of columns.
const HEADER_LIMIT: usize = 1 << 16;

const COLUMNS: [&str; WIDTH + 1] =
    ["col0", "col1", "col2", "col3", "col4", "col5", "col6", "col7", "col8", "col9", "eval"];

/// Writes rows as CSV text, with commas and labels to two decimal places.
pub(super) fn write(rows: &[Row]) -> String {
    let mut text = COLUMNS.join(",") + "\n";
    for Row { heights, label } in rows {
        let _ = writeln!(text, "{},{label:.2}", heights.map(|height| height.to_string()).join(","));
    }
    text
}

/// Rounds a label as [`write()`] does.
pub(super) fn as_written(label: f64) -> f64 {
    format!("{label:.2}").parse().unwrap_or(label)
}

/// Reads CSV text whose lines end in LF. Errors call the data `name`.
pub(super) fn parse(text: &str, name: &str) -> Result<Vec<Row>, InputError> {
    let name = text::printable(name);
    let layout = Layout::find(text, &name)?;
    let (mut reader, mut record) = (reader(layout.body, layout.delimiter), StringRecord::new());
    let mut rows = Vec::new();
    while reader
        .read_record(&mut record)
        .map_err(|error| InputError::invalid(format!("{name}: {error}")))?
    {
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let row = layout.check_quotes(&record).and_then(|()| layout.row(&record));
        // numpy writes a footer as comment lines. The space tells those from cells such as `#N/A`.
        let is_comment =
            record[0].starts_with("# ") || layout.delimiter == b' ' && &record[0] == "#";
        if row.is_err() && is_comment && !record.as_slice().contains('\n') {
            continue;
        }
        rows.push(row.map_err(|(column, cause)| {
            // The reader's position is before any blank lines above the row, so those are counted
            // too.
            let start = record.position().map_or(0, |position| position.byte() as usize);
            let before = layout
                .body
                .bytes()
                .enumerate()
                .take_while(|&(at, byte)| at < start || byte == b'\n');
            let line = layout.line + 1 + before.filter(|&(_, byte)| byte == b'\n').count();
            let column = column.map(|column| format!(", column `{column}`")).unwrap_or_default();
            cause.within(format!("{name}, line {line}{column}"))
        })?);
    }
    if rows.is_empty() {
        Err(invalid!("{name}: there are no rows under the header"))
    } else {
        Ok(rows)
    }
}

/// What is wrong with a row, and the name of the column that is at fault, if one is.
type RowError = (Option<&'static str>, InputError);

/// Whether a character around the name of a column is no part of it: a quote, a space or anything
/// invisible.
fn is_padding(c: char) -> bool {
    c == '"' || !(c.is_ascii_graphic() || c.is_alphanumeric())
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

/// What the header says about the rest of the file.
struct Layout<'a> {
    /// The line number of the header, counted from 1.
    line: usize,
    delimiter: u8,
    /// The number of cells in the header.
    width: usize,
    /// The index of each of the [`COLUMNS`] among the cells of a row.
    places: Vec<usize>,
    /// The text after the header.
    body: &'a str,
}

impl<'a> Layout<'a> {
    fn find(mut body: &'a str, name: &str) -> Result<Self, InputError> {
        for line in 1..=HEADER_LINES {
            let header;
            (header, body) = body.split_once('\n').unwrap_or((body, ""));
            let header =
                header.strip_prefix('#').map_or(header, |rest| rest.trim_start_matches(' '));
            // A CSV reader is slow to set up, so only a line that could be the header is parsed.
            let could_be = header.to_lowercase().contains("col");
            for delimiter in
                b",;\t ".iter().copied().filter(|&one| could_be && header.contains(char::from(one)))
            {
                let cells = reader(&header[..header.floor_char_boundary(HEADER_LIMIT)], delimiter)
                    .into_records()
                    .flatten()
                    .next();
                let cells: Vec<_> = cells
                    .iter()
                    .flatten()
                    .map(|cell| names::fold(cell.trim_matches(is_padding)).replace('_', ""))
                    .collect();
                // A title may well have some of the names among its words.
                let enough = if delimiter == b' ' { COLUMNS.len() } else { 2 };
                if cells.iter().filter(|cell| COLUMNS.contains(&cell.as_str())).count() < enough {
                    continue;
                }
                let place = |column| match (
                    cells.iter().position(|cell| cell == column),
                    cells.iter().rposition(|cell| cell == column),
                ) {
                    (Some(first), Some(last)) if first == last => Ok(first),
                    (None, _) => {
                        Err(invalid!("{name}, line {line}: the column `{column}` is missing"))
                    }
                    _ => Err(invalid!("{name}, line {line}: the column `{column}` is there twice")),
                };
                let places = COLUMNS.into_iter().map(place).collect::<Result<_, InputError>>()?;
                return Ok(Self { line, delimiter, width: cells.len(), places, body });
            }
        }
        Err(invalid!(
            "{name}: none of the first {HEADER_LINES} lines is a header with the columns `col0` to `col9` and `eval`"
        ))
    }

    /// Refuses a record in which a stray quote has swallowed other rows. A quoted cell may span lines,
    /// but none of them may look like a row of data.
    fn check_quotes(&self, record: &StringRecord) -> Result<(), RowError> {
        let is_data = |line: &str| {
            let cells = line.split(char::from(self.delimiter));
            cells.filter(|cell| self.number(cell.trim()).is_ok()).count() >= WIDTH
        };
        match record.iter().any(|cell| cell.contains('\n') && cell.lines().any(is_data)) {
            true => Err((
                None,
                invalid!("a quote (\") is not closed on this line, and takes in the rows below it"),
            )),
            false => Ok(()),
        }
    }

    fn row(&self, record: &StringRecord) -> Result<Row, RowError> {
        if record.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
            let (cells, width) = (record.len(), self.width);
            return Err((
                None,
                invalid!(
                    "there are {cells} cells, but the header has {width}; a decimal comma needs quotes"
                ),
            ));
        }
        let number = |column: usize| {
            let cell = record.get(self.places[column]).unwrap_or_default().trim();
            self.number(cell).map_err(|cause| (Some(COLUMNS[column]), cause))
        };
        let mut heights = [0; WIDTH];
        for (x, height) in heights.iter_mut().enumerate() {
            let found = number(x)?;
            if found.fract() != 0.0 || !(0.0..=MAX_HEIGHT.into()).contains(&found) {
                let cause = invalid!(
                    "the height is {found}, but must be a whole number from 0 to {MAX_HEIGHT}"
                );
                return Err((Some(COLUMNS[x]), cause));
            }
            *height = found as u8;
        }
        Ok(Row { heights, label: number(WIDTH)? })
    }

    fn number(&self, cell: &str) -> Result<f64, InputError> {
        let shown = || text::excerpt(cell);
        if cell.is_empty() {
            return Err(invalid!("the number is missing"));
        }
        let plain =
            || cell.trim_matches('"').replace(['\u{2212}', '\u{2013}'], "-").replace(',', ".");
        let number = cell
            .parse()
            .or_else(|_| plain().parse::<f64>())
            .ok()
            .filter(|number| number.abs() < LABEL_LIMIT);
        // In a file with semicolons a comma is a decimal comma. In any other, `1,234` is ambiguous.
        let could_be_thousands = self.delimiter != b';'
            && cell.split_once(',').is_some_and(|(whole, rest)| {
                rest.len() == 3 && !whole.trim_start_matches('-').starts_with('0')
            });
        match number {
            None => Err(invalid!("`" (shown()) "` is not a number")),
            Some(_) if could_be_thousands => {
                Err(invalid!("the comma in `" (shown()) "` could mark thousands or decimals"))
            }
            Some(number) => Ok(number),
        }
    }
}
