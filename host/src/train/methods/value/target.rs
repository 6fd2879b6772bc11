//! The target of the network: the cost of a board, which the agent minimises.
//!
//! When the objective is lines, the cost is the logarithm of the discounted probability of losing.
//! The logarithm tells apart risks that are far too small ever to be seen in play. When it is the
//! score, the cost is the discounted number of tetrises that will be lost to smaller clears and to
//! the end of the game.

use crate::agent::pieces::mean;
use crate::train::settings::Objective;

const DISCOUNT: f64 = 0.98;
/// The lowest cost when the objective is lines. All safer boards count as equally safe.
const LEAST_RISK: f64 = -40.0;
/// The default cost of losing when the objective is the score: about the number of tetrises that a lost NES
/// game had still to make.
pub(super) const TETRISES_LOST: f64 = 16.0;

/// The range of β over the games of an actor. A good agent hardly ever meets danger by chance, so
/// an actor draws each piece in proportion to exp(β × the piece's cost).
pub(super) fn adversity(objective: Objective) -> (f64, f64) {
    match objective {
        Objective::Lines => (0.7, 0.9),
        Objective::Score | Objective::Attack => (0.0, 0.6),
    }
}

/// The cost that an untrained network of some height predicts.
pub(super) fn initial_cost(objective: Objective, height: u8) -> f32 {
    match objective {
        Objective::Lines => -0.6 * f32::from(height),
        Objective::Score => 3.0,
        Objective::Attack => 0.0,
    }
}

/// The δ of the Huber loss, to which errors are clipped. Without it, boards that are nearly lost
/// would drown out the small differences that decide the score.
pub(super) fn huber_delta(objective: Objective) -> f32 {
    match objective {
        Objective::Lines | Objective::Attack => f32::MAX,
        Objective::Score => 0.25,
    }
}

/// The cost of receiving a piece: that of its best placement, or of losing if it has none. `loss_cost` counts
/// only when the objective is the score.
pub(super) fn of_piece(objective: Objective, loss_cost: f64, best: Option<f64>) -> f64 {
    let (least, death) = match objective {
        Objective::Lines => (LEAST_RISK, 0.0),
        Objective::Score | Objective::Attack => (-TETRISES_LOST, loss_cost),
    };
    best.map_or(death, |cost| cost.clamp(least, death))
}

/// The cost of a board, from the cost of each piece. The network does not see which piece comes
/// next, so each counts by how often the rules deal it.
pub(super) fn of_board(objective: Objective, pieces: [f64; 7], frequencies: [f64; 7]) -> f64 {
    match objective {
        Objective::Lines => libm::log(DISCOUNT * mean(pieces.map(libm::exp), frequencies)),
        Objective::Score | Objective::Attack => {
            let sum: f64 = pieces.iter().zip(frequencies).map(|(cost, weight)| cost * weight).sum();
            DISCOUNT * sum / frequencies.iter().sum::<f64>()
        }
    }
}
