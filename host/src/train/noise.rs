//! Decides how many games a candidate plays.
//!
//! The logarithm of lines per death has a variance of about 1 / deaths. While candidates differ by
//! much more than that, a few games rank them. As they improve and converge, luck takes over, and
//! they need more.

use lanefall_engine::Outcome;

use super::referee::{deaths, fitness};

/// The games of the first generation.
pub(super) fn first(most: u64) -> u64 {
    most.min(4)
}

/// The games of the next generation, from each candidate's games in this one.
pub(super) fn next(outcomes: &[Vec<Outcome>], most: u64) -> u64 {
    let count = outcomes.len() as f64;
    let logs: Vec<_> = outcomes.iter().map(|games| libm::log(1.0 + fitness(games))).collect();
    let mean = logs.iter().sum::<f64>() / count;
    let observed = logs.iter().map(|log| (log - mean) * (log - mean)).sum::<f64>() / count;
    let luck = outcomes.iter().map(|games| 1.0 / deaths(games).max(1) as f64).sum::<f64>() / count;
    let games = outcomes[0].len() as u64;
    if observed < 2.0 * luck { most.min(games + games.div_ceil(8)) } else { games }
}
