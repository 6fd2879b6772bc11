//! Decides how many games a candidate plays.
//!
//! While candidates differ by much more than their luck does, a few games rank them. As they
//! improve and converge, luck takes over, and they need more.

use lanefall_engine::Outcome;

use super::Objective;

/// The games of the first generation.
pub(super) fn first(most: u64) -> u64 {
    most.min(4)
}

/// The games of the next generation, from each candidate's games in this one.
pub(super) fn next(objective: Objective, outcomes: &[Vec<Outcome>], most: u64) -> u64 {
    let count = outcomes.len() as f64;
    let logs: Vec<_> =
        outcomes.iter().map(|games| libm::log(1.0 + objective.fitness(games))).collect();
    let mean = logs.iter().sum::<f64>() / count;
    let observed = logs.iter().map(|log| (log - mean) * (log - mean)).sum::<f64>() / count;
    let luck = outcomes.iter().map(|games| objective.luck(games)).sum::<f64>() / count;
    let games = outcomes[0].len() as u64;
    if observed < 2.0 * luck { most.min(games + games.div_ceil(8)) } else { games }
}
