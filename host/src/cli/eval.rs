//! `lanefall eval`

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Once;
use std::time::Instant;

use clap::Args;
use indicatif::HumanCount;
use lanefall_engine::{Outcome, RuleSet};
use serde::{Serialize, Serializer};

use super::arguments::Flags;
use super::output::{self, Output, note, progress_bar};
use super::plots::PlotFlags;
use super::{interrupt, long_games};
use crate::agent::rules::describe;
use crate::error::{Error, Result};
use crate::run::options::EvalOptions;
use crate::text::printable;
use crate::view::chart::Chart;
use crate::view::numbers::{number, score, strength, table};
use crate::{AgentFile, Games, Results, Summary};

/// Measure an agent over many games
#[derive(Args)]
#[command(
    after_help = "Examples:\n  lanefall eval dt10 --height 10 --games 1000\n  lanefall eval champion --time 1m"
)]
pub(super) struct Eval {
    /// A built-in agent or an agent file
    agent: PathBuf,

    #[command(flatten)]
    plots: PlotFlags,

    #[command(flatten)]
    flags: EvalFlags,
}

/// The flags and the work that `eval` and `compare` share.
pub(super) type EvalFlags = Flags<EvalOptions>;

impl EvalFlags {
    /// The games that each of the agents is to play.
    pub fn games(&self, files: &[AgentFile]) -> Result<Games> {
        let games = self.0.games(files)?;
        output::warn(self.warnings(&games, files));
        Ok(games)
    }

    /// Lets each agent play the same games, until they end, the time is up or Ctrl-C is pressed.
    /// Only Ctrl-C marks the results as `stopped`.
    pub fn play(&self, files: &[AgentFile], games: &Games) -> Result<Results> {
        let mut arena = self.work.arena()?;
        interrupt::catch()?;
        let (jobs, advice) = (games.jobs(files.len()), Once::new());
        let bar = progress_bar(self.time.is_none().then_some(jobs), "games");
        let start = Instant::now();
        let results = arena.play_files(files, self.work.backend(), games, &|progress| {
            let so_far = || long_games::so_far(games, files.len(), progress);
            if !bar.is_hidden() {
                bar.set_position(progress.finished);
                bar.set_message(so_far());
            }
            if self.time.is_none() && long_games::are_long(games, jobs, progress, start.elapsed()) {
                let advise = || note(format_args!("note: {}. {}", so_far(), long_games::ADVICE));
                advice.call_once(|| bar.suspend(advise));
            }
            match self.time {
                Some(time) if start.elapsed() >= time => ControlFlow::Break(()),
                _ => interrupt::check(),
            }
        });
        Ok(Results { stopped: results.stopped && interrupt::check().is_break(), ..results })
    }
}

/// Fails if the games were interrupted. Commands call this after they have printed the results.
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

#[derive(Serialize)]
struct GameRow {
    lines: u64,
    pieces: u64,
    score: u64,
    died: bool,
}

fn rows(outcomes: &[Outcome]) -> impl Iterator<Item = GameRow> {
    outcomes.iter().map(|&Outcome { lines, pieces, score, died, .. }| GameRow {
        lines,
        pieces,
        score,
        died,
    })
}

fn each_game<S: Serializer>(outcomes: &[Outcome], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows(outcomes))
}

impl Eval {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let files = [self.flags.game.play.open(&self.agent)?];
        let (games, depth) = (self.flags.games(&files)?, files[0].search().depth());
        self.plots.check(std::slice::from_ref(&self.agent))?;
        let start = Instant::now();
        let results = self.flags.play(&files, &games)?;
        let seconds = start.elapsed().as_secs_f64();

        let (name, outcomes) = (printable(&self.agent.to_string_lossy()), &results.outcomes[0]);
        let summary = Summary::of_games(&games, outcomes);
        self.plots.write(
            || {
                Chart::of_games(
                    format!("{name}, {}", describe(games.rules())),
                    outcomes,
                    ("score", summary.mean_score),
                )
            },
            rows(outcomes),
        )?;
        let simd = self.flags.work.backend().name();
        let interrupted = results.stopped;
        out.print(&Report { summary, simd, interrupted, results: outcomes }, || {
            let Summary { deaths, capped, pieces, .. } = summary;
            let mut rows = vec![
                ("agent", format!("{name}, at depth {depth}")),
                ("rules", describe(games.rules())),
                (
                    "games",
                    match games.are_all_alike() {
                        true => "1, the only one that these pieces make".into(),
                        false => format!("{} of seed {}", HumanCount(summary.games), games.seed),
                    },
                ),
                ("ended", format!("{} lost, {} capped", HumanCount(deaths), HumanCount(capped))),
                ("mean lines", number(summary.mean_lines)),
                ("median lines", number(summary.median_lines)),
                ("best lines", HumanCount(summary.best_lines).to_string()),
            ];
            if summary.estimates_game_length(games.rules()) {
                rows.push(("lines per death", strength(&summary)));
            }
            if games.rules().set() != RuleSet::Classic {
                rows.extend([
                    ("mean score", score(&summary)),
                    ("best score", HumanCount(summary.best_score).to_string()),
                    ("mean level", number(summary.mean_level)),
                    ("tetris rate", format!("{:.1}%", 100.0 * summary.tetris_rate)),
                ]);
            }
            rows.push(("pieces", format!("{} in {seconds:.2} s, on {simd}", HumanCount(pieces))));
            table(
                2,
                &rows.into_iter().map(|(name, value)| [name.into(), value]).collect::<Vec<_>>(),
            )
        })?;
        status(&results)
    }
}
