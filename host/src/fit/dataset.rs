//! A set of labelled surfaces.

use std::path::Path;

use lanefall_engine::WIDTH;

use super::csv_file;
use super::samples::{LABEL_LIMIT, MAX_HEIGHT, Row};
use crate::error::{Error, InputError, InputErrorKind};
use crate::{atomic, text};

/// The largest CSV file that is read, in bytes.
const SIZE_LIMIT: u64 = 256 << 20;

/// One or more labelled surfaces. Each is the heights of the ten columns, from 0 to 20, and a label
/// that is higher for a better board.
///
/// ```
/// use lanefall::fit::Dataset;
///
/// let csv = "col0,col1,col2,col3,col4,col5,col6,col7,col8,col9,eval\n4,4,3,3,2,2,2,1,1,0,12.5";
/// let data = Dataset::parse(csv, "example")?;
/// assert_eq!(data.rows().next(), Some(([4, 4, 3, 3, 2, 2, 2, 1, 1, 0], 12.5)));
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset {
    /// What messages and the provenance of a fitted agent call the data.
    pub(super) name: String,
    pub(super) rows: Vec<Row>,
}

impl Dataset {
    /// Collects pairs of heights and a label. Messages and a fitted agent's provenance call the data
    /// `name`.
    pub fn new(
        rows: impl IntoIterator<Item = ([u8; WIDTH], f64)>,
        name: &str,
    ) -> Result<Self, InputError> {
        let rows: Vec<_> =
            rows.into_iter().map(|(heights, label)| Row { heights, label }).collect();
        let is_valid = |row: &Row| {
            row.label.abs() < LABEL_LIMIT && row.heights.iter().all(|&height| height <= MAX_HEIGHT)
        };
        let message = match rows.iter().position(|row| !is_valid(row)) {
            Some(index) => format!(
                "{name}, index {index}: heights must be from 0 to {MAX_HEIGHT}, and a label within ±{LABEL_LIMIT:e}"
            ),
            None if rows.is_empty() => format!("{name} has no rows"),
            None => return Ok(Self { name: name.into(), rows }),
        };
        Err(InputError::new(InputErrorKind::InvalidValue, message))
    }

    /// Reads a CSV file with the columns `col0` to `col9` and `eval`, in any of the forms that
    /// spreadsheets save.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = path.as_ref();
        Self::from_text(&text::read(path, SIZE_LIMIT)?, &path.display().to_string())
    }

    /// Reads the text of a CSV file. Messages and a fitted agent's provenance call the data `name`.
    pub fn parse(csv: &str, name: &str) -> Result<Self, InputError> {
        Self::from_text(&text::normalise(csv), name)
    }

    fn from_text(csv: &str, name: &str) -> Result<Self, InputError> {
        Ok(Self { name: name.into(), rows: csv_file::parse(csv, name)? })
    }

    /// Writes a CSV file atomically, with labels to two decimal places.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        atomic::write(path.as_ref(), csv_file::write(&self.rows).as_bytes())
    }

    /// The heights and the label of each surface.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = ([u8; WIDTH], f64)> {
        self.rows.iter().map(|row| (row.heights, row.label))
    }
}
