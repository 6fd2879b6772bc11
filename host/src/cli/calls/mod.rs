//! The commands as functions, for the Python package.
//!
//! Each takes keywords, and reads them with the parser of the command line. So the names, the defaults,
//! the checks and the results are those of the commands, and a new flag needs no change here.

mod environments;
mod keywords;
mod training;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use clap::Args;
use lanefall_engine::{Outcome, Rules};
use lanefall_protocol::Hardware;

use super::eval::EvalFlags;
use super::flags::PlayFlags;
use super::idle_flags::{self, Player};
use super::rule_flags::RuleArgs;
use super::{file_names, flash};
use crate::device::board_file;
use crate::environment::ShouldStop;
use crate::error::{Error, Result};
use crate::{AgentFile, Summary, atomic};
pub use environments::{button_settings, placement_settings};
use keywords::parse;
pub use keywords::{Keyword, Value, in_keywords};
pub use training::{fitness, start_training};

/// Some rules, changed by the flags that choose rules.
pub fn rules(own: Rules, keywords: &[Keyword]) -> Result<Rules> {
    parse::<RuleArgs>(keywords)?.over(own).map_err(Error::input)
}

/// An agent and its own rules, changed by the flags that choose the rules and the search.
pub fn player(file: &AgentFile, keywords: &[Keyword]) -> Result<(AgentFile, Rules)> {
    apply(&parse(keywords)?, file)
}

fn apply(flags: &PlayFlags, file: &AgentFile) -> Result<(AgentFile, Rules)> {
    let rules = flags.rules(file.rules())?;
    let file = file.clone().with_search(flags.search(file.search()));
    idle_flags::warn_of_search(flags, rules, &[Player::of(&file, rules)]);
    Ok((file, rules))
}

/// What `lanefall eval` measures.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The totals and estimates.
    pub summary: Summary,
    /// The name of the instruction set that played.
    pub simd: &'static str,
    /// The outcome of each game.
    pub outcomes: Vec<Outcome>,
}

/// Does what `lanefall eval` does.
pub fn evaluate(
    file: &AgentFile,
    keywords: &[Keyword],
    should_stop: ShouldStop<'_>,
) -> Result<Evaluation> {
    let flags: EvalFlags = parse(keywords)?;
    let files = [file.clone().with_search(flags.game.play.search(file.search()))];
    let (games, backend, start) = (flags.games(&files)?, flags.work.backend(), Instant::now());
    let mut results = flags.work.arena()?.play_files(&files, backend, &games, &|_| {
        stop_if(should_stop() || flags.time.is_some_and(|time| start.elapsed() >= time))
    });
    let outcomes = results.outcomes.remove(0);
    Ok(Evaluation { summary: Summary::of_games(&games, &outcomes), simd: backend.name(), outcomes })
}

fn stop_if(must_stop: bool) -> ControlFlow<()> {
    if must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

#[derive(Args)]
struct ExportFlags {
    #[arg(long, value_parser = board_file::board)]
    board: Option<Hardware>,

    #[command(flatten)]
    play: PlayFlags,
}

/// Writes the image that `lanefall export` writes or, with the keyword `board`, the file that
/// `lanefall flash --out` writes. An agent without a name is named after the file.
pub fn export(file: &AgentFile, path: &Path, keywords: &[Keyword]) -> Result<()> {
    let ExportFlags { board, play } = parse(keywords)?;
    let (file, rules) = apply(&play, file)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = file.name().unwrap_or(&stem).to_owned();
    let image = file.with_name(name).to_image(rules)?;
    if let Some(board) = board {
        flash::check_board_extension(path, board)?;
        return flash::write_for_board(
            path,
            board,
            &board_file::with_firmware(&image, board)?,
            &[],
        );
    }
    let extension = path.extension().unwrap_or_default();
    if Hardware::ALL
        .iter()
        .any(|&board| extension.eq_ignore_ascii_case(board_file::extension(board)))
    {
        let path = crate::text::path(path);
        return Err(Error::input(format!(
            "{path}: a file for a board needs --board, such as \"pico\""
        )));
    }
    file_names::check_extension(path, file_names::Contents::Image)?;
    atomic::write(path, &image)
}
