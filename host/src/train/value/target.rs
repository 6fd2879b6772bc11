//! What the network learns: u, a cost that the agent makes as small as it can.
//!
//! For lines, u is the logarithm of the discounted chance of losing. The logarithm keeps risks apart
//! that are far too small ever to be seen in play. For score, u is the discounted sum of the
//! tetrises that burns and death will cost.

use crate::train::Objective;

const DISCOUNT: f64 = 0.98;
/// Safer than this is all the same.
const LEAST_RISK: f64 = -40.0;
/// About what an NES game has still to score, on average, when it is lost.
const TETRISES_LOST: f64 = 16.0;

/// A good agent hardly ever meets danger, so a piece comes in proportion to exp(β × its u). This is
/// β, from the first game of an explorer to the last.
pub(super) fn bad_luck(objective: Objective) -> (f64, f64) {
    match objective {
        Objective::Lines => (0.7, 0.9),
        Objective::Score => (0.0, 0.6),
    }
}

/// Where u starts, for a network of some height.
pub(super) fn first_guess(objective: Objective, height: u8) -> f32 {
    match objective {
        Objective::Lines => -0.6 * f32::from(height),
        Objective::Score => 3.0,
    }
}

/// The largest error that a step learns from. Boards near death would else drown out the small
/// differences that scoring turns on.
pub(super) fn largest_error(objective: Objective) -> f32 {
    match objective {
        Objective::Lines => f32::MAX,
        Objective::Score => 0.25,
    }
}

/// The u of a piece, from that of its best placement if it has one.
pub(super) fn of_piece(objective: Objective, best: Option<f64>) -> f64 {
    let (least, death) = match objective {
        Objective::Lines => (LEAST_RISK, 0.0),
        Objective::Score => (-TETRISES_LOST, TETRISES_LOST),
    };
    best.map_or(death, |u| u.clamp(least, death))
}

/// The u of a board, from that of each piece. The network sees no pieces, so all count alike.
pub(super) fn of_board(objective: Objective, pieces: [f64; 7]) -> f64 {
    match objective {
        Objective::Lines => libm::log(DISCOUNT * (pieces.map(libm::exp).iter().sum::<f64>() / 7.0)),
        Objective::Score => DISCOUNT * pieces.iter().sum::<f64>() / 7.0,
    }
}
