//! `lanefall eval`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use indicatif::HumanCount;
use lanefall_engine::Outcome;
use serde::{Serialize, Serializer};

use super::flags::{GameFlags, MAX_GAMES, WorkFlags, within};
use super::format::{counted, number, strength, table};
use super::interrupt;
use super::output::{Output, progress_bar};
use crate::arena::Results;
use crate::error::{Error, Result};
use crate::{AgentFile, Games, Summary};

/// Measure an agent over many games
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall eval dt10 --height 10 --games 1000")]
pub(super) struct Eval {
    /// A built-in agent or an agent file
    agent: PathBuf,

    #[command(flatten)]
    trial: Trial,
}

/// The flags and the work that `eval` and `compare` share.
#[derive(Args)]
pub(super) struct Trial {
    /// Games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = within(1, MAX_GAMES))]
    games: u64,

    #[command(flatten)]
    pub game: GameFlags,

    #[command(flatten)]
    pub work: WorkFlags,
}

impl Trial {
    pub fn games(&self) -> Games {
        self.game.games(self.games)
    }

    /// Lets each agent play the same games, until they end or Ctrl-C is pressed.
    pub fn play(&self, files: &[AgentFile]) -> Result<Results> {
        let mut arena = self.work.arena()?;
        interrupt::catch()?;
        let bar = progress_bar(self.games * files.len() as u64, "games");
        Ok(arena.tournament(files, self.work.backend(), &self.games(), &|progress| {
            if !bar.is_hidden() {
                bar.set_position(progress.finished);
                bar.set_message(counted(progress.pieces, "piece"));
            }
            interrupt::check()
        }))
    }
}

/// The status to end with, once the results have been printed.
pub(super) fn status(results: &Results) -> Result<()> {
    match results.stopped {
        true => Err(Error::failed("interrupted; the games under way count as capped")),
        false => Ok(()),
    }
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Summary,
    simd: &'static str,
    interrupted: bool,
    #[serde(serialize_with = "each_game")]
    results: &'a [Outcome],
}

fn each_game<S: Serializer>(outcomes: &[Outcome], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Game {
        lines: u64,
        pieces: u64,
        score: u64,
        died: bool,
    }
    let game = |&Outcome { lines, pieces, score, died, .. }| Game { lines, pieces, score, died };
    serializer.collect_seq(outcomes.iter().map(game))
}

impl Eval {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let file = self.trial.game.play.open(&self.agent)?;
        let depth = file.search.depth();
        let start = Instant::now();
        let results = self.trial.play(&[file])?;
        let seconds = start.elapsed().as_secs_f64();

        let summary = Summary::of(&results.outcomes[0]);
        let simd = self.trial.work.backend().name();
        let interrupted = results.stopped;
        out.print(&Report { summary, simd, interrupted, results: &results.outcomes[0] }, || {
            let Summary { games, deaths, capped, pieces, .. } = summary;
            let (height, seed) = (self.trial.games().rules.height(), self.trial.games().seed);
            let rows = [
                ("agent", format!("{}, at depth {depth}", self.agent.display())),
                ("games", format!("{} on 10x{height}, seed {seed}", HumanCount(games))),
                ("ended", format!("{} lost, {} capped", HumanCount(deaths), HumanCount(capped))),
                ("mean lines", number(summary.mean_lines)),
                ("median lines", number(summary.median_lines)),
                ("best lines", HumanCount(summary.best_lines).to_string()),
                ("lines per death", strength(&summary)),
                ("pieces", format!("{} in {seconds:.2} s, on {simd}", HumanCount(pieces))),
            ];
            table(2, &rows.map(|(name, value)| [name.into(), value]))
        })?;
        status(&results)
    }
}
