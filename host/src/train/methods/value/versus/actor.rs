//! An actor of versus play collects afterstates, and computes their targets by searching.
//!
//! A beam search asks the network about the afterstates at the end of the queue, where no further piece is known. So the
//! network must predict what such an afterstate is worth before the next queue is seen. One *step* of an actor samples that:
//!
//! ```text
//! afterstate ─► garbage rises ─► a queue is dealt ─► beam search ─► the end of a line is the next afterstate
//!     ▲                                                   │
//!     └──────────── the best line's value is the target ◄─┘
//! ```
//!
//! Most of the noise in such a target is the luck of the garbage. The network's own values tell about how large that luck
//! was, so the actor subtracts it. This *control variate* has a mean of zero, and so adds no bias.

use lanefall_engine::unstable::versus::{
    BeamState, HoleSource, LineEnd, RandomHoles, VersusRules, WORDS_PER_STATE, appraise, chain,
    line_ends, with_bag, with_chain,
};
use lanefall_engine::unstable::{deal, play_unchecked, position_on, possible_pieces};
use lanefall_engine::{Agent, GameId, Lookahead, Piece, PieceSet, Position, Rules, Search, WIDTH};
use serde::{Deserialize, Serialize};

use super::super::actor::{GAMES, Sample};
use super::ROWS_IN_A_COST;
use crate::random::Random;
use crate::run::stacks;
use crate::run::versus::practice::ATTACKS;

/// The pieces that a step deals, which are those that the referee shows.
const QUEUE: usize = 5;

/// The width of an actor's searches.
const BEAM: usize = 10;

/// What the next step is worth beside this one. The network so looks about 60 pieces ahead.
const DISCOUNT: f64 = 0.92;

/// The chance that an attack rises after a move. It makes a third of a row a piece, which is what cancelling leaves of
/// a strong opponent's attack.
const ATTACK_CHANCE: f64 = 0.09;

/// The draws of garbage from which a step estimates the luck of its own draw.
const DRAWS: usize = 8;

/// Where an actor goes on from after a step.
#[derive(Clone, Copy, PartialEq)]
enum Sequel {
    NewGame,
    /// The end of any line in the beam, so that the network also learns about the afterstates that it nearly chose.
    AnyEnd,
    /// The first move of any line. A search asks about such afterstates when it narrows its beam.
    AnyFirstMove,
    BestEnd,
}

/// Each sequel, and its chance.
const SEQUELS: [(Sequel, f64); 4] = [
    (Sequel::NewGame, 0.02),
    (Sequel::AnyEnd, 0.2),
    (Sequel::AnyFirstMove, 0.25),
    (Sequel::BestEnd, 0.53),
];

/// What an actor needs to compute targets.
pub(in super::super) struct Teacher<'a> {
    agent: Agent<'a>,
    /// The cost that −1 in the agent's values stands for.
    unit: f64,
    rules: Rules,
    loss_cost: f64,
}

impl<'a> Teacher<'a> {
    /// `unit` is the rows of attack that 1 in the agent's values stands for.
    pub fn new(agent: Agent<'a>, unit: f64, rules: Rules, loss_cost: f64) -> Self {
        let search = Search::to_depth(Search::MAX_DEPTH).expect("that is the limit");
        let agent = agent.with_search(search.with_lookahead(Lookahead::Queue));
        Self { agent, unit: unit / ROWS_IN_A_COST, rules, loss_cost }
    }

    /// The cost of one of the agent's values. Nothing costs more than losing.
    fn cost(&self, value: i32) -> f64 {
        (-self.unit * f64::from(value)).min(self.loss_cost)
    }

    /// The rows that an afterstate selects, and the cost that the network predicts for it.
    fn appraise(&self, afterstate: &Afterstate) -> Sample {
        let position = afterstate.position(self.rules);
        let (input_rows, value) =
            appraise(&self.agent, &position).expect("the agent has a network");
        Sample { input_rows, target: self.cost(value) as f32 }
    }
}

/// What a move leaves. Pieces are stored as their indices in [`Piece::ALL`].
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Afterstate {
    rows: Vec<u16>,
    held: usize,
    combo: u8,
    back_to_back: bool,
    /// Which pieces are left in the bag.
    bag: [bool; 7],
}

impl Afterstate {
    /// The start of a game, once its first piece is in hold. Its board is empty, or else a stack that others built.
    fn first(random: &mut Random) -> Self {
        let board = stacks::for_game(random.word(), 20, random);
        let held = random.below(Piece::ALL.len());
        let bag = std::array::from_fn(|piece| piece != held);
        Self { rows: board.rows().into(), held, combo: 0, back_to_back: false, bag }
    }

    /// What is left in a position whose current piece has been played, with some pieces in the `bag` in place of its preview.
    fn of(position: &Position, bag: [bool; 7]) -> Self {
        let (combo, back_to_back) = chain(position);
        let held = position.held().map_or(0, |piece| piece as usize);
        Self { rows: position.board().rows().into(), held, combo, back_to_back, bag }
    }

    fn position(&self, rules: Rules) -> Position {
        let bag = PieceSet::new(Piece::ALL.into_iter().filter(|&piece| self.bag[piece as usize]));
        let position =
            position_on(&self.rows, rules, Piece::O).with_held(Some(Piece::ALL[self.held]));
        with_bag(with_chain(position, self.combo, self.back_to_back), bag)
    }

    /// The afterstate with left and right exchanged, and so with S for Z and J for L.
    fn mirrored(&self) -> Self {
        const MIRROR: [usize; 7] = [0, 1, 2, 4, 3, 6, 5];
        let rows = self.rows.iter().map(|row| row.reverse_bits() >> (16 - WIDTH)).collect();
        Self { rows, held: MIRROR[self.held], bag: MIRROR.map(|piece| self.bag[piece]), ..*self }
    }

    /// The afterstate with the garbage that rises while a queue is played.
    fn attacked(&self, random: &mut Random) -> Self {
        let (mut rows, mut holes) = (Vec::new(), RandomHoles::new(GameId::new(random.word(), 0)));
        for _ in 0..QUEUE {
            if random.uniform() < ATTACK_CHANCE {
                for row in 0..ATTACKS[random.below(ATTACKS.len())] {
                    let chance = if row == 0 { 100 } else { VersusRules::BATTLETRIS.messiness };
                    rows.push(stacks::FULL_ROW ^ 1 << holes.next_hole(chance));
                }
            }
        }
        rows.extend(&self.rows);
        Self { rows, ..*self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in super::super) struct Actor {
    afterstates: Vec<Afterstate>,
    random: Random,
}

impl Actor {
    pub fn new(mut random: Random) -> Self {
        Self { afterstates: (0..GAMES).map(|_| Afterstate::first(&mut random)).collect(), random }
    }

    /// Takes some steps in each game. Returns a sample for each afterstate on the way, and one for its mirror image.
    pub fn collect_samples(&mut self, teacher: &Teacher<'_>, steps: usize) -> Vec<Sample> {
        let mut samples = Vec::with_capacity(2 * GAMES * steps);
        for afterstate in &mut self.afterstates {
            for _ in 0..steps {
                let (target, next) = step(teacher, afterstate, &mut self.random);
                let sides = [&*afterstate, &afterstate.mirrored()];
                samples.extend(sides.map(|side| Sample { target, ..teacher.appraise(side) }));
                *afterstate = next;
            }
        }
        samples
    }
}

/// Returns a target for an afterstate, and the afterstate to go on from.
fn step(teacher: &Teacher<'_>, afterstate: &Afterstate, random: &mut Random) -> (f32, Afterstate) {
    let draws: [_; DRAWS] = std::array::from_fn(|_| afterstate.attacked(random));
    let costs = draws.each_ref().map(|draw| f64::from(teacher.appraise(draw).target));
    let bad_luck = costs[0] - costs.iter().sum::<f64>() / DRAWS as f64;

    let mut position = draws[0].position(teacher.rules);
    let first = next_piece(&position, random);
    deal(&mut position, first);
    let bag_after_first = possible_pieces(&position);
    for _ in 1..QUEUE {
        position = position.with_preview([next_piece(&position, random)]);
    }
    let (mut states, mut words) = ([[BeamState::default(); 2]; BEAM], [[0; WORDS_PER_STATE]; BEAM]);
    let ends: Vec<LineEnd> =
        line_ends(&teacher.agent, &position, &mut states, &mut words).collect();
    let cost = ends.first().map_or(teacher.loss_cost, |best| teacher.cost(best.value));
    let target = (DISCOUNT * (cost - bad_luck)) as f32;

    let (sequel, _) = SEQUELS[random.in_proportion(&SEQUELS.map(|(_, chance)| chance))];
    if sequel == Sequel::NewGame || ends.is_empty() {
        return (target, Afterstate::first(random));
    }
    let line = ends[if sequel == Sequel::BestEnd { 0 } else { random.below(ends.len()) }];
    if sequel == Sequel::AnyFirstMove {
        play_unchecked(&mut position, line.first);
        return (target, Afterstate::of(&position, bag_after_first));
    }
    (target, Afterstate::of(&line.afterstate, possible_pieces(&line.afterstate)))
}

/// Draws a piece from a position's bag.
fn next_piece(position: &Position, random: &mut Random) -> Piece {
    Piece::ALL[random.in_proportion(&possible_pieces(position).map(f64::from))]
}
