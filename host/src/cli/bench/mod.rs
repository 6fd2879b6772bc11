//! `lanefall bench`

mod report;
mod saved;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lanefall_engine::{Backend, Search};
use lanefall_protocol::PlaySettings;

use super::flags::{GameFlags, WorkFlags, duration, within};
use super::idle_flags;
use super::output::{Output, progress_bar};
use super::plots::PlotFlags;
use crate::error::{Error, Result};
use crate::run::bench::{self, Case, Workload};
use crate::{AgentFile, Games};
use report::{BenchReport, Row};
use saved::Saved;

/// The agents of the main table, if none is named.
const DEFAULT_AGENTS: [&str; 3] = ["dellacherie", "dt20", "kothur"];

/// Measure the speed of play, by agent, back end and thread count
///
/// Without agents or flags for the rules or the search, it also measures a suite that covers every rule
/// set and every kind of evaluator.
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall bench dt20 --time 3s")]
pub(super) struct Bench {
    /// The agents to measure [default: dellacherie dt20 kothur, all greedy]
    #[arg(value_name = "AGENT")]
    agents: Vec<PathBuf>,

    /// How long all the runs take together [default: 10s; with the suite, 30s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,

    /// How many times each row is measured, from 1 to 100
    #[arg(long, value_name = "N", default_value = "5", value_parser = repeats)]
    repeats: NonZeroUsize,

    /// Give each speed as a ratio to that in a saved output of `bench --json`
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,

    #[command(flatten)]
    plots: PlotFlags,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

fn repeats(text: &str) -> Result<NonZeroUsize> {
    NonZeroUsize::try_from(within(1, 100)(text)? as usize).map_err(Error::input)
}

impl Bench {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let agents = match self.agents.is_empty() {
            true => DEFAULT_AGENTS.map(PathBuf::from).into(),
            false => self.agents.clone(),
        };
        let workloads = self.workloads(&agents)?;
        let suite = self.suite(&workloads[0].games)?;
        let backends: Vec<_> = self.work.simd.map_or(Backend::available().collect(), |b| vec![b]);
        let thread_counts = bench::thread_counts(self.work.threads());
        let mut cases = cases_of(&workloads, &backends, &thread_counts);
        let main_rows = cases.len();
        cases.extend(cases_of(&suite, &backends[..1], &[NonZeroUsize::MIN]));

        let mut results: Vec<_> = cases.iter().map(|case| Row::new(case, &self.game)).collect();
        let suite_rows = results.split_off(main_rows);
        let mut report = BenchReport::new(backends[0], self.repeats, results, suite_rows);
        self.plots.check(&[&agents, self.compare.as_slice()].concat())?;
        let saved = self.compare.as_deref().map(|path| Saved::open(path, &report)).transpose()?;

        let time = self.time.unwrap_or(Duration::from_secs(if suite.is_empty() { 10 } else { 30 }));
        let bar = progress_bar((cases.len() * self.repeats.get()) as u64, "runs");
        let rates = bench::measure(&cases, self.repeats, time, || bar.inc(1))?;
        drop(bar);
        for ((row, case), rates) in report.rows_mut().zip(&cases).zip(rates) {
            row.record(rates, case.workload.placements_per_piece());
        }
        if let Some(saved) = saved {
            saved.add_ratios(&mut report);
        }
        self.plots.write(|| report.chart(thread_counts.len()), report.spreadsheet_rows())?;
        out.print(&report, || report.text())
    }

    /// The workloads of the main table: each agent, with the game flags applied.
    fn workloads(&self, agents: &[PathBuf]) -> Result<Vec<Workload>> {
        let files = agents.iter().map(|agent| {
            let file = AgentFile::open(agent)?;
            let search = if self.agents.is_empty() { Search::GREEDY } else { file.search() };
            Ok(self.game.play.apply_to(file.with_search(search))?)
        });
        let files = files.collect::<Result<Vec<_>>>()?;
        let games = self.game.games(&files, Games::MAX)?;
        idle_flags::warn(&self.game, games.rules(), &files);
        let named = agents.iter().map(|agent| agent.display().to_string()).zip(files);
        named.map(|(name, file)| Workload::new(name, file, games.clone())).collect()
    }

    /// The workloads of the suite. There are none if agents are named, or if a flag asks for other rules
    /// or another search than one of them has.
    fn suite(&self, games: &Games) -> Result<Vec<Workload>> {
        if !self.agents.is_empty() {
            return Ok(Vec::new());
        }
        let (suite, flags) = (bench::suite(games)?, &self.game.play);
        let is_unchanged = |workload: &Workload| {
            let (rules, search) = (workload.games.rules(), workload.file.search());
            let asked = flags.over(PlaySettings { rules, search });
            asked.is_ok_and(|asked| (asked.rules, asked.search) == (rules, search))
        };
        Ok(if suite.iter().all(is_unchanged) { suite } else { Vec::new() })
    }
}

/// Every combination of a workload, a back end and a thread count. The thread count changes fastest.
fn cases_of<'a>(
    workloads: &'a [Workload],
    backends: &[Backend],
    thread_counts: &[NonZeroUsize],
) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    for workload in workloads {
        for &backend in backends {
            cases.extend(thread_counts.iter().map(|&threads| Case { workload, backend, threads }));
        }
    }
    cases
}
