//! `lanefall eval`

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
use crate::error::{Error, Result, invalid};
use crate::run::estimate::options::{EvalOptions, Plan};
use crate::text::printable;
use crate::view::chart::Chart;
use crate::view::numbers::{estimated_strength, number, score, strength, table};
use crate::{AgentFile, Estimate, Estimator, Games, Summary};

/// Measure an agent's lines per death, by whole games or by splitting
#[derive(Args)]
#[command(
    after_help = "Examples:\n  lanefall eval dt20\n  lanefall eval dt10 --height 10 --games 1000\n  lanefall eval champion --time 5m"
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
    /// Says what to measure, and warns of any flag that does nothing.
    pub fn plan(&self, files: &[AgentFile]) -> Result<Plan> {
        let plan = self.0.plan(files)?;
        output::warn(self.warnings(&plan.games, files));
        Ok(plan)
    }

    /// Measures each agent, until the plan is done, the time is up or Ctrl-C is pressed.
    pub fn measure(&self, files: &[AgentFile], plan: &Plan) -> Result<Vec<Estimate>> {
        interrupt::catch()?;
        let (games, advice, start) = (&plan.games, Once::new(), Instant::now());
        let is_counted = self.time.is_none() && plan.estimation.is_none();
        let jobs = is_counted.then(|| games.jobs(files.len()));
        let bar = progress_bar(jobs, if plan.estimation.is_some() { "pieces" } else { "games" });
        let estimates = self.0.measure(files, plan, |progress, estimates| {
            let so_far = || long_games::so_far(games, files.len(), progress, estimates);
            if !bar.is_hidden() {
                bar.set_position(
                    plan.estimation.as_ref().map_or(progress.finished, |_| progress.pieces),
                );
                bar.set_message(so_far());
            }
            if jobs.is_some_and(|jobs| long_games::are_long(games, jobs, progress, start.elapsed()))
            {
                let advise = || note(format_args!("note: {}. {}", so_far(), long_games::ADVICE));
                advice.call_once(|| bar.suspend(advise));
            }
            interrupt::check()
        })?;
        drop(bar);
        if let Some(shortfall) = plan.shortfall(&estimates).filter(|_| !is_interrupted()) {
            note(format_args!("note: {}", output::with_flags(&shortfall)));
        }
        Ok(estimates)
    }
}

pub(super) fn is_interrupted() -> bool {
    interrupt::check().is_break()
}

/// Fails if the work was interrupted. Commands call this after they have printed the results.
pub(super) fn status(estimates: &[Estimate]) -> Result<()> {
    match estimates[0].estimator {
        _ if !is_interrupted() => Ok(()),
        Estimator::Games => Err(Error::failed("interrupted; the games under way count as capped")),
        Estimator::Splitting => Err(Error::failed("interrupted; that is the estimate so far")),
    }
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    figures: serde_json::Value,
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
    pub fn run(mut self, out: &mut Output) -> Result<()> {
        let files = [self.flags.game.play.open(&self.agent)?];
        if self.plots.are_wanted() {
            if self.flags.splitting == Some(true) || self.flags.danger.is_some() {
                return Err(invalid!("--svg and --csv show whole games, and splitting plays none"));
            }
            self.flags.splitting = Some(false);
        }
        let (plan, depth) = (self.flags.plan(&files)?, files[0].search().depth());
        self.plots.check(std::slice::from_ref(&self.agent))?;
        let start = Instant::now();
        let estimates = self.flags.measure(&files, &plan)?;
        let seconds = start.elapsed().as_secs_f64();

        let (name, estimate) = (printable(&self.agent.to_string_lossy()), &estimates[0]);
        let (games, results) = (&plan.games, &estimate.outcomes);
        let (rules, summary) = (describe(games.rules()), estimate.summary(games));
        let mean = ("score", summary.map_or(0.0, |summary| summary.mean_score));
        let chart = || Chart::of_games(format!("{name}, {rules}"), results, mean);
        self.plots.write(chart, rows(results))?;
        let (simd, interrupted) = (self.flags.work.backend().name(), is_interrupted());
        out.print(&Report { figures: plan.figures(estimate), simd, interrupted, results }, || {
            let mut rows = vec![("agent", format!("{name}, at depth {depth}")), ("rules", rules)];
            rows.extend(match summary {
                Some(summary) => rows_of_games(games, &summary),
                None => rows_of_splitting(games, estimate),
            });
            let pieces = HumanCount(estimate.pieces);
            rows.push(("pieces", format!("{pieces} in {seconds:.2} s, on {simd}")));
            table(2, &Vec::from_iter(rows.into_iter().map(|(name, value)| [name.into(), value])))
        })?;
        status(&estimates)
    }
}

fn rows_of_splitting(games: &Games, estimate: &Estimate) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("estimator", format!("splitting, with seed {}", games.seed)),
        ("lines per death", estimated_strength(estimate)),
    ];
    rows.extend(estimate.doubt.map(|doubt| ("no estimate", doubt.to_string())));
    rows
}

fn rows_of_games(games: &Games, summary: &Summary) -> Vec<(&'static str, String)> {
    let count = match games.are_all_alike() {
        true => "1, the only one that these pieces make".into(),
        false => format!("{} of seed {}", HumanCount(summary.games), games.seed),
    };
    let [lost, capped] = [summary.deaths, summary.capped].map(HumanCount);
    let mut rows = vec![
        ("games", count),
        ("ended", format!("{lost} lost, {capped} capped")),
        ("mean lines", number(summary.mean_lines)),
        ("median lines", number(summary.median_lines)),
        ("best lines", HumanCount(summary.best_lines).to_string()),
    ];
    if summary.estimates_game_length(games.rules()) {
        rows.push(("lines per death", strength(summary)));
    }
    if games.rules().set() != RuleSet::Classic {
        rows.extend([
            ("mean score", score(summary)),
            ("best score", HumanCount(summary.best_score).to_string()),
            ("mean level", number(summary.mean_level)),
            ("tetris rate", format!("{:.1}%", 100.0 * summary.tetris_rate)),
        ]);
    }
    rows
}
