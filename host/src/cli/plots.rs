//! The flags that write a command's results to files as well.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::file_names::{Contents, check_extension};
use crate::atomic;
use crate::error::Result;
use crate::view::chart::Chart;
use crate::view::spreadsheet;

#[derive(Args)]
pub(super) struct PlotFlags {
    /// Also write a plot of the results
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Also write their rows
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

impl PlotFlags {
    /// Whether either file was asked for.
    pub fn are_wanted(&self) -> bool {
        self.svg.is_some() || self.csv.is_some()
    }

    /// Checks, before the work starts, that the files can be written and would replace none of `agents`.
    pub fn check(&self, agents: &[PathBuf]) -> Result<()> {
        atomic::check_outputs(self.svg.iter().chain(&self.csv), agents)?;
        self.svg.iter().try_for_each(|path| check_extension(path, Contents::Svg))?;
        self.csv.iter().try_for_each(|path| check_extension(path, Contents::Csv))
    }

    /// Writes whichever of the two files were asked for.
    pub fn write(
        &self,
        chart: impl FnOnce() -> Chart,
        rows: impl IntoIterator<Item: Serialize>,
    ) -> Result<()> {
        if let Some(path) = &self.svg {
            atomic::write(path, chart().svg()?.as_bytes())?;
        }
        self.csv.as_ref().map_or(Ok(()), |path| atomic::write(path, &spreadsheet::csv(rows)?))
    }
}
