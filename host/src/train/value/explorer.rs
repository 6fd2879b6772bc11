//! Finds boards to learn from, and works out their targets.
//!
//! A good agent hardly ever meets danger, so these games have bad luck on purpose: the riskier a
//! piece is, the likelier it is to come.

use lanefall_engine::unstable::LANES;
use lanefall_engine::unstable::network::{self, BestTwo, Columns, INPUTS};
use lanefall_engine::{Agent, Piece, WIDTH};
use serde::{Deserialize, Serialize};

use crate::train::Random;

/// The games of one explorer, which move in step.
pub(super) const GAMES: usize = LANES;

const DISCOUNT: f64 = 0.98;
/// Safer than this is all the same.
const LEAST_RISK: f64 = -40.0;
/// The power of its risk that a piece comes in proportion to, from the first game to the last.
const BAD_LUCK: (f64, f64) = (0.7, 0.9);
/// How often the second best placement is played, so that the network sees what it turns down.
const CURIOSITY: f64 = 0.02;

/// A board, as the rows that its inputs pick, and the u that it should have.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub rows: [u16; INPUTS],
    pub target: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Explorer {
    boards: [[u32; WIDTH]; GAMES],
    random: Random,
}

impl Explorer {
    pub fn new(random: Random) -> Self {
        Self { boards: Default::default(), random }
    }

    /// Makes some moves in each game. Gives every board that it passed, and its mirror image.
    pub fn explore(
        &mut self,
        agent: &Agent<'_>,
        unit: f64,
        height: u8,
        moves: usize,
    ) -> Vec<Sample> {
        let mut samples = Vec::with_capacity(2 * GAMES * moves);
        for _ in 0..moves {
            let boards = self.boards.map(Columns);
            let replies = Piece::ALL.map(|piece| network::best_two(agent, &boards, height, piece));
            let targets: [f32; GAMES] = std::array::from_fn(|game| {
                let bias =
                    BAD_LUCK.0 + (BAD_LUCK.1 - BAD_LUCK.0) * game as f64 / (GAMES - 1) as f64;
                self.advance(game, replies.each_ref().map(|replies| &replies[game]), unit, bias)
            });
            let mirrored = boards.map(|Columns(mut columns)| {
                columns.reverse();
                Columns(columns)
            });
            for rows in [boards, mirrored].iter().filter_map(|boards| network::rows(agent, boards))
            {
                samples.extend(
                    rows.into_iter().zip(targets).map(|(rows, target)| Sample { rows, target }),
                );
            }
        }
        samples
    }

    /// Moves in one game, and gives the target of the board that it was on. A piece comes in
    /// proportion to its risk to the power of `bias`.
    fn advance(&mut self, game: usize, replies: [&BestTwo; 7], unit: f64, bias: f64) -> f32 {
        let risks = replies.map(|[best, _]| {
            best.map_or(0.0, |(value, _)| (-unit * f64::from(value)).clamp(LEAST_RISK, 0.0))
        });
        let chance = risks.iter().map(|&risk| libm::exp(risk)).sum::<f64>() / 7.0;

        let piece = self.random.in_proportion(&risks.map(|risk| libm::exp(bias * risk)));
        let [best, second] = replies[piece];
        let played = second.filter(|_| self.random.uniform() < CURIOSITY).or(*best);
        self.boards[game] = played.map_or([0; WIDTH], |(_, board)| board.0);
        libm::log(DISCOUNT * chance) as f32
    }
}
