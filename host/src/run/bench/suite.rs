//! The workloads that cover every rule set and every kind of evaluator.

use lanefall_engine::{RuleSet, Rules, Search};

use super::Workload;
use crate::agent::AgentFile;
use crate::error::{Error, Result};
use crate::run::games::Games;

/// The name of the one agent here that is not built in.
const SURFACE: &str = "surface";

/// The agent, rule set and search depth of each workload. Greedy play by a weighted sum under `classic`
/// is missing, because the benchmark's main table measures it.
const SUITE: [(&str, RuleSet, u8); 10] = [
    ("dt20", RuleSet::Marathon, 1),
    ("dt20", RuleSet::Nes, 1),
    ("dt20", RuleSet::Guideline, 1),
    ("kothur", RuleSet::Classic, 2),
    ("guideline", RuleSet::Guideline, 3),
    ("champion", RuleSet::Classic, 1),
    ("nes-microbit2", RuleSet::Nes, 3),
    ("dqn", RuleSet::Marathon, 1),
    (SURFACE, RuleSet::Nes, 1),
    ("neuro", RuleSet::Nes, 1),
];

/// The workloads of the suite. They take their seed and their caps from `games`.
pub(crate) fn suite(games: &Games) -> Result<Vec<Workload>> {
    let workload = |(name, set, depth): (&str, RuleSet, u8)| {
        let file: AgentFile = match name {
            SURFACE => include_str!("surface.toml").parse()?,
            _ => AgentFile::built_in(name)?,
        };
        let search = Search::to_depth(depth).map_err(Error::input)?.with_beam(file.search().beam());
        let games = Games { rules: Rules::new(set), ..games.clone() };
        Workload::new(name.into(), file.with_search(search), games)
    };
    SUITE.into_iter().map(workload).collect()
}
