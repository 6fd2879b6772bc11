//! `lanefall compare`

use std::path::PathBuf;

use clap::Args;
use lanefall_engine::RuleSet;
use serde::Serialize;

use super::eval::{EvalFlags, is_interrupted, status};
use super::output::Output;
use crate::agent::rules::describe;
use crate::error::Result;
use crate::view::numbers::{counted, estimate, estimated_strength, number, strength, table};
use crate::{Difference, Estimate, Estimator, Summary};

/// Measure several agents alike, and compare each with the first
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall compare dellacherie dt10 --height 10 --games 1000")]
pub(super) struct Compare {
    /// Built-in agents or agent files
    #[arg(value_name = "AGENT", required = true, num_args = 2..)]
    agents: Vec<PathBuf>,

    #[command(flatten)]
    flags: EvalFlags,
}

#[derive(Serialize)]
struct Report {
    games: usize,
    agents: Vec<Named<serde_json::Value>>,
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
        let files = self.agents.iter().map(|agent| self.flags.game.play.open(agent));
        let files = files.collect::<Result<Vec<_>>>()?;
        let plan = self.flags.plan(&files)?;
        let estimates = self.flags.measure(&files, &plan)?;
        let each = || self.agents.iter().map(|agent| agent.display().to_string()).zip(&estimates);
        let (games, baseline) = (&plan.games, &estimates[0]);
        let same_games = estimates.iter().map(|own| {
            own.summary(games).filter(|_| own.outcomes.len() == baseline.outcomes.len())
        });
        let summaries: Option<Vec<_>> = same_games.collect();
        let difference = |own: &Estimate| match summaries {
            Some(_) => Difference::of_games(games, &own.outcomes, &baseline.outcomes),
            None => own.difference_from(baseline),
        };
        let report = Report {
            games: baseline.outcomes.len(),
            agents: each()
                .map(|(agent, own)| Named { agent, figures: plan.figures(own) })
                .collect(),
            baseline: self.agents[0].display().to_string(),
            differences: (each().skip(1))
                .map(|(agent, own)| Named { agent, figures: difference(own) })
                .collect(),
            simd: self.flags.work.backend().name(),
            interrupted: is_interrupted(),
        };
        out.text(format_args!("Rules: {}\n", describe(games.rules())))?;
        out.print(&report, || match &summaries {
            Some(summaries) => report.of_games(summaries, games.rules().set() != RuleSet::Classic),
            None => report.of_estimates(&estimates),
        })?;
        status(&estimates)
    }
}

const RATIO: &str = "ratio of lines per death";

impl Report {
    /// Formats the report as two tables. They show mean scores if `by_score`, and otherwise mean lines.
    fn of_games(&self, summaries: &[Summary], by_score: bool) -> String {
        let games = counted(self.games as u64, "game");
        let mean = if by_score { "mean score" } else { "mean lines" };
        let mut agents = vec![[&games, "capped", mean, "lines per death"].map(String::from)];
        agents.extend(self.agents.iter().zip(summaries).map(|(Named { agent, .. }, figures)| {
            let mean = number(if by_score { figures.mean_score } else { figures.mean_lines });
            [agent.clone(), number(figures.capped as f64), mean, strength(figures)]
        }));

        let against = format!("against {}", self.baseline);
        let mut differences = vec![[against, format!("difference in {mean}"), RATIO.into()]];
        differences.extend(self.differences.iter().map(|Named { agent, figures }| {
            let (mean, ci95) = match by_score {
                true => (figures.mean_score, figures.score_ci95),
                false => (figures.mean_lines, figures.ci95),
            };
            let mean = estimate(mean, ci95.map(|(low, high)| (low, Some(high))));
            [agent.clone(), mean, estimate(figures.ratio, figures.ratio_ci95)]
        }));
        format!("{}\n\n{}", table(1, &agents), table(1, &differences))
    }

    /// Formats the report as two tables, for agents that did not play the same games.
    fn of_estimates(&self, estimates: &[Estimate]) -> String {
        let mut agents = vec![["agent", "estimator", "lines per death"].map(String::from)];
        agents.extend(self.agents.iter().zip(estimates).map(|(Named { agent, .. }, own)| {
            let estimator = match (own.estimator, own.doubt) {
                (_, Some(doubt)) => format!("none: {doubt}"),
                (Estimator::Splitting, None) => "splitting".into(),
                (Estimator::Games, None) => counted(own.outcomes.len() as u64, "game"),
            };
            [agent.clone(), estimator, estimated_strength(own)]
        }));
        let mut ratios = vec![[format!("against {}", self.baseline), RATIO.into()]];
        ratios.extend(self.differences.iter().map(|Named { agent, figures }| {
            [agent.clone(), estimate(figures.ratio, figures.ratio_ci95)]
        }));
        format!("{}\n\n{}", table(2, &agents), table(1, &ratios))
    }
}
