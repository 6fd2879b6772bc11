//! An actor plays games to collect boards for the network to learn from, and computes their
//! targets.

use lanefall_engine::unstable::LANES;
use lanefall_engine::unstable::network::{self, BestTwo, Columns, INPUTS};
use lanefall_engine::{Agent, Backend, WIDTH};
use serde::{Deserialize, Serialize};

use super::target;
use crate::agent::pieces;
use crate::random::Random;
use crate::train::settings::{Objective, Settings};

/// The number of games that an actor plays side by side. Checkpoints and results depend on it, so
/// it is independent of the engine's lane count.
pub(super) const GAMES: usize = 16;

/// The probability of playing the second-best placement, so that the network also sees boards that
/// it would avoid.
const EPSILON: f64 = 0.02;

/// A training example: the table rows that a board's inputs select, and the cost that the network
/// should predict for it. It fills one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Sample {
    pub input_rows: [u16; INPUTS],
    pub target: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Actor {
    boards: [[u32; WIDTH]; GAMES],
    random: Random,
}

impl Actor {
    pub fn new(random: Random) -> Self {
        Self { boards: Default::default(), random }
    }

    /// Makes one move in one game, and returns the target of the board before the move. `replies` holds
    /// the best placements of each piece there, and `unit` is the cost of 1 in their values.
    ///
    /// A piece is drawn in proportion to its frequency under the rules times exp(β × its cost), so worse
    /// pieces come more often. Each game has a β of its own.
    fn advance(
        &mut self,
        game: usize,
        replies: &[BestTwo; 7],
        frequencies: [f64; 7],
        objective: Objective,
        loss_cost: f64,
        unit: f64,
    ) -> f32 {
        let (least, most) = target::adversity(objective);
        let beta = least + (most - least) * game as f64 / (GAMES - 1) as f64;
        let costs = replies.map(|[best, _]| {
            target::of_piece(objective, loss_cost, best.map(|best| -unit * f64::from(best.value)))
        });
        let shares: [f64; 7] =
            std::array::from_fn(|piece| frequencies[piece] * libm::exp(beta * costs[piece]));
        let piece = self.random.in_proportion(&shares);
        let [best, second] = replies[piece];
        let played = second.filter(|_| self.random.uniform() < EPSILON).or(best);
        let board = Columns(self.boards[game]);
        self.boards[game] = played.map_or([0; WIDTH], |played| played.afterstate(board).0);
        target::of_board(objective, costs, frequencies) as f32
    }
}

/// The number of actors whose games together fill the lanes of a back end.
pub(super) fn group_size(backend: Backend) -> usize {
    backend.lanes().div_ceil(GAMES)
}

/// Makes some moves in each game of a group of actors, and returns each actor's samples: one for every
/// board on the way. If the rules are the same to the left and to the right, each board's mirror image
/// is a sample too.
///
/// The engine evaluates the boards of the whole group together. An actor's samples do not depend on
/// which others are in its group.
pub(super) fn collect_samples(
    actors: &mut [Actor],
    agent: &Agent<'_>,
    unit: f64,
    settings: &Settings,
    loss_cost: f64,
    moves: usize,
) -> Vec<Vec<Sample>> {
    let Settings { rules, objective, .. } = *settings;
    let frequencies @ [_, _, _, s, z, j, l] = pieces::frequencies(rules);
    let sides = if rules.set().has_buttons() || s != z || j != l { 1 } else { 2 };
    let mut samples: Vec<_> =
        actors.iter().map(|_| Vec::with_capacity(sides * GAMES * moves)).collect();
    let games = GAMES * actors.len();
    let (mut boards, mut targets) = (vec![Columns::default(); games], vec![0.0; games]);
    let mut replies = vec![[[None; 2]; 7]; games];
    for _ in 0..moves {
        for (index, board) in boards.iter_mut().enumerate() {
            *board = Columns(actors[index / GAMES].boards[index % GAMES]);
        }
        network::best_two(agent, &boards, rules, &mut replies);
        for (index, (target, replies)) in targets.iter_mut().zip(&replies).enumerate() {
            *target = actors[index / GAMES].advance(
                index % GAMES,
                replies,
                frequencies,
                objective,
                loss_cost,
                unit,
            );
        }
        for _ in 0..sides {
            for (first, boards) in (0..).step_by(LANES).zip(boards.chunks(LANES)) {
                let rows = network::input_rows(agent, boards).expect("the agent has a network");
                for (index, &input_rows) in (first..).zip(&rows[..boards.len()]) {
                    samples[index / GAMES].push(Sample { input_rows, target: targets[index] });
                }
            }
            boards.iter_mut().for_each(|Columns(columns)| columns.reverse());
        }
    }
    samples
}

#[cfg(test)]
mod tests {
    use lanefall_engine::{Board, Game, GameId, Piece, Position, Rules, Search};

    use super::*;
    use crate::AgentFile;
    use crate::train::{Method, Training};

    fn columns(board: &Board) -> Columns {
        let cell = |x, y| u32::from(board.is_filled(x, y)) << (31 - y);
        Columns(std::array::from_fn(|x| (0..20).map(|y| cell(x, y)).sum()))
    }

    #[test]
    fn the_best_two_placements_are_the_first_two_that_the_agent_ranks() {
        // With one small weight there are many ties, and on a low board many placements lose.
        let file: AgentFile = "[weights]\nholes = -1".parse().unwrap();
        let rules = Rules::classic(5).unwrap();
        let mut boards = Vec::new();
        for index in 0..20 {
            let mut game = Game::new(rules, GameId::new(0, index));
            while game.step(&file.agent()).is_some() {
                boards.push(game.position().board());
            }
        }
        let all: Vec<_> = boards.iter().map(columns).collect();
        let mut counts = [0; 3];
        for backend in Backend::available() {
            let agent = file.agent().with_search(Search::GREEDY).with_backend(backend);
            let mut replies = vec![[[None; 2]; 7]; all.len()];
            network::best_two(&agent, &all, rules, &mut replies);
            for (board, replies) in boards.iter().zip(replies) {
                for (piece, best) in Piece::ALL.into_iter().zip(replies) {
                    let position = Position::new(rules, board, piece).unwrap();
                    let ranked = agent.rank(&position).take(2).map(|ranked| {
                        (ranked.value, columns(&position.after(ranked.placement).unwrap().1))
                    });
                    let found = best.iter().flatten();
                    let found =
                        found.map(|it| (f64::from(it.value), it.afterstate(columns(board))));
                    let found: Vec<_> = found.collect();
                    assert_eq!(found, ranked.collect::<Vec<_>>(), "{backend}: {position:?}");
                    counts[found.len()] += 1;
                }
            }
        }
        assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
    }

    #[test]
    fn an_actor_finds_the_same_samples_in_any_group_and_on_any_back_end() {
        let file = AgentFile::built_in("mini10").unwrap();
        let unit = file.first_evaluator(Rules::default()).unit();
        let settings = Training::new(Method::Value).settings().unwrap();
        let samples = |backend, group_size| -> Vec<_> {
            let agent = file.agent().with_backend(backend);
            let mut actors = [1, 2, 3].map(|seed| Actor::new(Random::new(seed)));
            let groups = actors.chunks_mut(group_size);
            let found = groups.flat_map(|group| {
                collect_samples(group, &agent, unit, &settings, target::TETRISES_LOST, 12)
            });
            found.flatten().map(|sample| (sample.input_rows, sample.target)).collect()
        };
        let expected = samples(Backend::SCALAR, 1);
        assert_eq!(expected.len(), 3 * GAMES * 12 * 2);
        for backend in Backend::available() {
            assert!(
                (1..=3).all(|group_size| samples(backend, group_size) == expected),
                "{backend}"
            );
        }
    }
}
