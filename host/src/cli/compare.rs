//! `lanefall compare`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::eval::{Trial, status};
use super::format::{counted, interval, number, strength, table};
use super::output::Output;
use crate::Summary;
use crate::error::Result;
use crate::stats::Difference;

/// Play several agents on the same games, and compare each with the first
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall compare dellacherie dt10 --height 10 --games 1000")]
pub(super) struct Compare {
    /// Built-in agents or agent files
    #[arg(value_name = "AGENT", required = true, num_args = 2..)]
    agents: Vec<PathBuf>,

    #[command(flatten)]
    trial: Trial,
}

#[derive(Serialize)]
struct Report {
    games: u64,
    agents: Vec<Named<Summary>>,
    baseline: String,
    differences: Vec<Named<Difference>>,
    simd: &'static str,
    interrupted: bool,
}

#[derive(Serialize)]
struct Named<T> {
    agent: String,
    #[serde(flatten)]
    figures: T,
}

impl Compare {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let files = self.agents.iter().map(|agent| self.trial.game.play.open(agent));
        let results = self.trial.play(&files.collect::<Result<Vec<_>>>()?)?;
        let names = || self.agents.iter().map(|agent| agent.display().to_string());
        let each = || names().zip(&results.outcomes);
        let baseline = &results.outcomes[0];
        let report = Report {
            games: baseline.len() as u64,
            agents: each().map(|(agent, own)| Named { agent, figures: Summary::of(own) }).collect(),
            baseline: self.agents[0].display().to_string(),
            differences: (each().skip(1))
                .map(|(agent, own)| Named { agent, figures: Difference::between(own, baseline) })
                .collect(),
            simd: self.trial.work.backend().name(),
            interrupted: results.stopped,
        };
        out.print(&report, || report.text())?;
        status(&results)
    }
}

impl Report {
    fn text(&self) -> String {
        let games = counted(self.games, "game");
        let mut agents =
            vec![[&games, "capped", "mean lines", "lines per death"].map(String::from)];
        agents.extend(self.agents.iter().map(|Named { agent, figures }| {
            let capped = number(figures.capped as f64);
            [agent.clone(), capped, number(figures.mean_lines), strength(figures)]
        }));

        let against = format!("against {}", self.baseline);
        let heading = [&against, "difference in mean lines", "ratio of lines per death"];
        let mut differences = vec![heading.map(String::from)];
        differences.extend(self.differences.iter().map(|Named { agent, figures }| {
            let with = |estimate: Option<f64>, ci95: Option<_>| {
                let ci95 = ci95.map(|ci95| format!(" (95%: {})", interval(ci95)));
                estimate.map_or_else(|| "unknown".into(), number) + &ci95.unwrap_or_default()
            };
            let ci95 = figures.ci95.map(|(low, high)| (low, Some(high)));
            let ratio = with(figures.ratio, figures.ratio_ci95);
            [agent.clone(), with(Some(figures.mean_lines), ci95), ratio]
        }));
        format!("{}\n\n{}", table(1, &agents), table(1, &differences))
    }
}
