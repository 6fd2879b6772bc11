//! What training makes as large as it can.

use lanefall_engine::unstable::points;
use lanefall_engine::{Outcome, RuleSet, Spin};
use serde::{Deserialize, Serialize};

/// What fitness measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Objective {
    /// Lines per death
    Lines,
    /// The mean score of a game
    Score,
}

impl Objective {
    /// Under classic rules the score is the lines, so there is only one objective.
    pub fn under(self, set: RuleSet) -> Self {
        if set == RuleSet::Classic { Self::Lines } else { self }
    }

    /// Under [`Lines`](Self::Lines), a candidate that never died counts as having died once, at the
    /// very end.
    pub(super) fn fitness(self, outcomes: &[Outcome]) -> f64 {
        let total = |of: fn(&Outcome) -> u64| outcomes.iter().map(of).sum::<u64>() as f64;
        match self {
            Self::Lines => total(|game| game.lines) / deaths(outcomes),
            Self::Score => total(|game| game.score) / outcomes.len() as f64,
        }
    }

    /// About how much luck adds to the variance of the logarithm of fitness.
    pub(super) fn luck(self, outcomes: &[Outcome]) -> f64 {
        match self {
            Self::Lines => 1.0 / deaths(outcomes),
            Self::Score => {
                let (mean, games) = (self.fitness(outcomes), outcomes.len() as f64);
                let deviations =
                    outcomes.iter().map(|game| (game.score as f64 - mean) / (1.0 + mean));
                deviations.map(|d| d * d).sum::<f64>() / games / (games - 1.0).max(1.0)
            }
        }
    }

    /// What a move is worth to the methods that learn from moves, in tetrises.
    ///
    /// For score, that is what it makes less what its rows would have made in tetrises. Every cell
    /// is cleared some day, so this ranks play as the points do, but without their sudden leaps.
    pub(super) fn reward(self, set: RuleSet, lines: u8, spin: Spin) -> f64 {
        let in_tetrises =
            f64::from(points(set, lines, spin)) / f64::from(points(set, 4, Spin::None));
        if self == Self::Score { in_tetrises - f64::from(lines) / 4.0 } else { 0.0 }
    }
}

/// At least one.
fn deaths(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().filter(|game| game.died).count().max(1) as f64
}
