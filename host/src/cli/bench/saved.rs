//! Reads the JSON of an earlier `lanefall bench`, and compares a new report with it.

use std::path::Path;

use serde::Deserialize;

use super::report::{BenchReport, Origin, Row};
use crate::cli::output::note;
use crate::error::{Error, InputError, Result, invalid};
use crate::text;

/// The most bytes in a saved result.
const SIZE_LIMIT: u64 = 16 << 20;

/// The names that built-in agents had in reports of format 1, and what a row of each is compared with.
const RENAMED: [(&str, &str); 6] = [
    ("nes", "nes-microbit2"),
    ("nes-v2", "nes"),
    ("heuristic", "the retired heuristic"),
    ("heuristic-v2", "heuristic"),
    ("champion10", "the retired champion10"),
    ("champion10-v2", "champion10"),
];

/// The part of a saved report that a comparison needs. Other fields are skipped, so the report of a
/// later version can be read too.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub(super) struct Saved {
    #[serde(flatten)]
    origin: Origin,
    results: Vec<SavedRow>,
    #[serde(default)]
    suite: Vec<SavedRow>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct SavedRow {
    agent: String,
    simd: String,
    threads: u16,
    /// The first release did not record the settings.
    settings: Option<String>,
    pieces_per_second: f64,
}

impl Saved {
    /// Reads a saved result, and refuses it if it shares no row with the report that is to be measured.
    pub fn open(path: &Path, report: &BenchReport) -> Result<Self> {
        let refuse = |cause: &str| Error::input(format!("{}: {cause}", path.display()));
        let saved = Self::parse(&text::read(path, SIZE_LIMIT)?).map_err(|cause| {
            refuse(&format!("this is not the output of `lanefall bench --json`: {cause}"))
        })?;
        let shares = |saved, rows: &[Row]| rows.iter().any(|row| counterpart(saved, row).is_some());
        if !shares(&saved.results, &report.results) && !shares(&saved.suite, &report.suite) {
            return Err(refuse(
                "no row has the agent, settings, back end and thread count of one that would be measured now",
            ));
        }
        if saved.results.iter().any(|row| row.settings.is_none()) {
            let path = path.display();
            note(format_args!(
                "warning: {path} does not record its rules, so they are taken to be the same"
            ));
        }
        Ok(saved)
    }

    fn parse(json: &str) -> Result<Self, InputError> {
        let mut saved: Self = serde_json::from_str(json).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            let cause = text::in_plain_words(error.to_string().trim_end_matches(&place));
            InputError::invalid(
                text::excerpt(&cause.replace("expected u16", "expected a thread count")) + &place,
            )
        })?;
        if saved.results.iter().chain(&saved.suite).any(|row| row.pieces_per_second < 0.0) {
            return Err(invalid!("`pieces_per_second` is negative"));
        }
        for row in saved.results.iter_mut().chain(&mut saved.suite) {
            let renamed = RENAMED.iter().find(|(old, _)| *old == row.agent);
            if let Some((_, name)) = renamed.filter(|_| saved.origin.format.is_none()) {
                row.agent = name.to_string();
            }
        }
        Ok(saved)
    }

    /// Gives each row of a measured report its ratio to the same row here, if there is one.
    pub fn add_ratios(self, report: &mut BenchReport) {
        for (saved, rows) in
            [(&self.results, &mut report.results), (&self.suite, &mut report.suite)]
        {
            for row in rows {
                let before = counterpart(saved, row).map(|saved| saved.pieces_per_second);
                let ratio = before.map(|before| row.pieces_per_second / before);
                row.ratio = ratio.filter(|ratio| ratio.is_finite());
            }
        }
        report.compared_with = Some(self.origin);
    }
}

/// The saved row that measured the same work as `row`.
fn counterpart<'a>(saved: &'a [SavedRow], row: &Row) -> Option<&'a SavedRow> {
    saved.iter().find(|saved| {
        (&saved.agent, saved.simd.as_str(), saved.threads.into())
            == (&row.agent, row.simd, row.threads)
            && saved.settings.as_ref().is_none_or(|settings| *settings == row.settings)
    })
}
