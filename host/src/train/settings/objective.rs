//! What training maximises.

use lanefall_engine::unstable::points;
use lanefall_engine::{Outcome, RuleSet, Spin};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::options::named;

/// What the fitness of an agent measures. A [`Summary`](crate::Summary) of games for attack gives the attack
/// as their score.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Objective {
    /// The lines that the agent clears for each game that it loses
    Lines,
    /// The mean score of a game; under classic rules, that is the lines
    Score,
    /// The mean attack of a guideline game, against garbage and from boards that others built
    Attack,
}

named!(Objective, "objective");

impl Objective {
    /// The objective that applies under a rule set. Under classic rules the score is the lines.
    pub(crate) fn under(self, set: RuleSet) -> Self {
        if set == RuleSet::Classic && self == Self::Score { Self::Lines } else { self }
    }

    /// The fitness of a candidate with these games. For `Lines`, a candidate that lost no game
    /// counts as having lost one.
    pub(crate) fn fitness(self, outcomes: &[Outcome]) -> f64 {
        let total = |of: fn(&Outcome) -> u64| outcomes.iter().map(of).sum::<u64>() as f64;
        match self {
            Self::Lines => total(|game| game.lines) / deaths(outcomes),
            Self::Score | Self::Attack => total(|game| game.score) / outcomes.len() as f64,
        }
    }

    /// Estimates the variance of the logarithm of fitness that is due to the random pieces alone.
    pub(crate) fn noise_variance(self, outcomes: &[Outcome]) -> f64 {
        match self {
            Self::Lines => 1.0 / deaths(outcomes),
            Self::Score | Self::Attack => {
                let (mean, games) = (self.fitness(outcomes), outcomes.len() as f64);
                let deviations =
                    outcomes.iter().map(|game| (game.score as f64 - mean) / (1.0 + mean));
                deviations.map(|d| d * d).sum::<f64>() / games / (games - 1.0).max(1.0)
            }
        }
    }

    /// The reward of a move for the methods that learn from moves, in units of the points of a
    /// tetris. For `Lines` it is 0.
    ///
    /// For `Score`, it is the move's points less what its rows would have earned as parts of
    /// tetrises. Every cell is cleared sooner or later, so this ranks play as the points do, with
    /// far less variance.
    pub(crate) fn reward(self, set: RuleSet, lines: u8, spin: Spin) -> f64 {
        let in_tetrises =
            f64::from(points(set, lines, spin)) / f64::from(points(set, 4, Spin::None));
        if self == Self::Score { in_tetrises - f64::from(lines) / 4.0 } else { 0.0 }
    }
}

/// The number of games that were lost, or 1 if none was.
fn deaths(outcomes: &[Outcome]) -> f64 {
    outcomes.iter().filter(|game| game.died).count().max(1) as f64
}
