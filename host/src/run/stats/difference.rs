//! Compares two agents on the same games.

use lanefall_engine::Outcome;

use super::{Summary, intervals};
use crate::run::games::Games;

/// How an agent differs from a baseline on the same games, as `lanefall compare` reports it.
///
/// ```
/// use lanefall::engine::Rules;
/// use lanefall::{AgentFile, Arena, Difference, Games};
///
/// let (baseline, other) = (AgentFile::built_in("dellacherie")?, AgentFile::built_in("dt10")?);
/// let games = Games::new(Rules::classic(8)?, 0, 200);
/// let outcomes = Arena::new(None)?.play_many(&[baseline.agent(), other.agent()], &games);
/// let (low, _high) = Difference::between(&outcomes[1], &outcomes[0]).ci95.unwrap();
/// assert!(low > 0.0, "dt10 clears more lines");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The mean over the games of the agent's lines minus the baseline's, or `None` if
    /// [too few games ended](Self::of_games).
    pub mean_lines: Option<f64>,
    /// The 95% confidence interval of that mean, or `None` with fewer than two games or none that differ.
    pub ci95: Option<(f64, f64)>,
    /// The mean over the games of the agent's score minus the baseline's, or `None` if too few games ended.
    pub mean_score: Option<f64>,
    /// The 95% confidence interval of that mean, or `None` with fewer than two games or none that differ.
    pub score_ci95: Option<(f64, f64)>,
    /// The agent's lines per death divided by the baseline's. Unlike the means, this is not biased by
    /// caps. It is `None` if either has no lines per death, or if the baseline cleared no line.
    pub ratio: Option<f64>,
    /// The 95% confidence interval of the ratio, or `None` if the baseline cleared no line or the
    /// rules allow no estimate. It has no upper end if the agent never lost.
    pub ratio_ci95: Option<(f64, Option<f64>)>,
}

impl Difference {
    /// Compares two agents' outcomes of `games`, and leaves out each estimate that would mislead.
    ///
    /// If play was stopped, a game that was cut short shows how fast an agent is rather than how strong.
    /// The means are then of the games before the first such one. If those are under half of all, they
    /// are the short games rather than a fair sample, and there are no means. There is no ratio if
    /// [the rules allow no lines per death](Summary::of_games).
    pub fn of_games(games: &Games, agent: &[Outcome], baseline: &[Outcome]) -> Self {
        let pairs = games.samples(agent).iter().zip(baseline);
        let begun = pairs.len();
        let ended = pairs.take_while(|(a, b)| games.has_ended(a) && games.has_ended(b)).count();
        let fair = if 2 * ended >= begun { ended } else { 0 };
        let summaries = [agent, baseline].map(|outcomes| Summary::of(&outcomes[..begun]));
        let has_ratio = summaries.iter().all(|summary| summary.estimates_game_length(games.rules));
        Self::new(&agent[..fair], &baseline[..fair], has_ratio.then_some(summaries))
    }

    /// Compares two agents' outcomes, which must be of the same games in the same order. If one list
    /// is longer, its extra games are left out.
    ///
    /// The games must have been played to their ends or their caps, with a steady risk of losing. For
    /// any others, use [`of_games`](Self::of_games).
    pub fn between(agent: &[Outcome], baseline: &[Outcome]) -> Self {
        let games = agent.len().min(baseline.len());
        let (agent, baseline) = (&agent[..games], &baseline[..games]);
        Self::new(agent, baseline, Some([agent, baseline].map(Summary::of)))
    }

    /// Takes the means from the outcomes, and the ratio from the agent's and the baseline's summaries.
    fn new(agent: &[Outcome], baseline: &[Outcome], summaries: Option<[Summary; 2]>) -> Self {
        let difference = |of: fn(&Outcome) -> u64| {
            let differences = agent.iter().zip(baseline).map(|(a, b)| of(a) as f64 - of(b) as f64);
            let unseen = intervals::early_loss(agent, of).max(intervals::early_loss(baseline, of));
            let (mean, ci95) = intervals::of_mean(differences, unseen);
            ((!agent.is_empty()).then_some(mean), ci95)
        };
        let (mean_lines, ci95) = difference(|game| game.lines);
        let (mean_score, score_ci95) = difference(|game| game.score);

        let summaries = summaries.filter(|[_, baseline]| baseline.lines > 0);
        let ratio = summaries.and_then(|[agent, baseline]| {
            let exposure = agent.lines as f64 / baseline.lines as f64;
            (agent.deaths > 0 && baseline.deaths > 0)
                .then(|| exposure * baseline.deaths as f64 / agent.deaths as f64)
        });
        let ratio_ci95 = summaries.map(|[agent, baseline]| intervals::of_ratio(&agent, &baseline));
        Self { mean_lines, ci95, mean_score, score_ci95, ratio, ratio_ci95 }
    }
}
