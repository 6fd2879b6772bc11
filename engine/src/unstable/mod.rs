//! Internals for Lanefall's own crates. **Anything here may change in any release.**

mod explain;
pub mod learned;
#[cfg(feature = "simd")]
pub mod network;

pub use explain::{Contribution, contributions};

pub use crate::agent::speed;
use crate::columns::Columns;
pub use crate::evaluator::Branch;
use crate::lanes::MAX_LANES;
pub use crate::lookahead::Fork;
use crate::reach::Reach;
pub use crate::reach::pose::Pose;
pub use crate::scoring::points;
pub use crate::tick::{Buttons, Input, Inputs, TickGame, inputs};
use crate::{Agent, Game, Move, Piece, Placement, Position, Rules};

/// The most games that [`step_together`] takes.
pub const LANES: usize = MAX_LANES;

/// A game, and the agent that plays it.
#[derive(Clone, Debug)]
pub struct Seat<'a> {
    /// The agent.
    pub agent: &'a Agent<'a>,
    /// The game.
    pub game: Game,
    /// For the caller to tell its games apart.
    pub number: usize,
}

/// Whether [`step_together`] can play under these rules.
pub const fn suit_batches(rules: Rules) -> bool {
    rules.is_plain() && rules.preview() == 0
}

/// [`Game::step`] for several games at once. Gives the number of pieces placed.
///
/// The agents must be greedy and share a back end. The games must share their piece and
/// rules that [suit batches](suit_batches). None may be over, and no board may have an empty row under a cell.
#[cfg(feature = "simd")]
#[inline]
pub fn step_together<'a>(seats: &mut [impl core::borrow::BorrowMut<Seat<'a>>]) -> u64 {
    let Some(first) = seats.first().map(|seat| seat.borrow()) else { return 0 };
    let (backend, position) = (first.agent.backend, *first.game.position());
    let query = |lane: usize| {
        let seat = seats[lane.min(seats.len() - 1)].borrow();
        let own = seat.game.position();
        debug_assert_eq!((own.rules, own.piece), (position.rules, position.piece));
        debug_assert!(seat.agent.search.depth() == 1 && !seat.game.is_over());
        crate::kernel::Query { columns: &own.columns, evaluator: &seat.agent.evaluator }
    };
    let queries: [_; LANES] = core::array::from_fn(query);
    let queries = &queries[..seats.len()];
    let moved = match queries.iter().all(|query| query.evaluator.has_drop_kernels()) {
        true => backend.play(queries, position.rules.height(), position.piece),
        false => None,
    };

    let mut placed = seats.len() as u64;
    for (lane, seat) in seats.iter_mut().enumerate() {
        let seat = seat.borrow_mut();
        match &moved {
            Some(moved) if moved.unsettled >> lane & 1 == 0 => {
                seat.game.settle(moved.columns[lane], moved.lines[lane]);
            }
            _ => placed -= u64::from(seat.game.step(seat.agent).is_none()),
        }
    }
    placed
}

/// [`Game::step`], with the first level of the lookahead handed to `fork`.
pub fn step_forked(game: &mut Game, agent: &Agent<'_>, fork: Fork<'_>) -> Option<Move> {
    if game.is_over() {
        return None;
    }
    game.advance(agent.choose_with(game.position(), fork))
}

/// Plays one of the placements of a game's position; `None` loses the game.
pub fn play(game: &mut Game, placement: Option<Placement>) -> Option<Move> {
    game.advance(placement)
}

/// Puts a game in a position, to test or time the kernels on it.
pub fn game_at(position: Position) -> Game {
    Game::at(position)
}

/// A feature of the move that was last `played` in a game, and of the board that it left.
pub fn feature_after(game: &Game, played: Move, feature: crate::Feature) -> f64 {
    let position = game.position();
    let steps = crate::kernel::measure(feature, &position.columns, played, position.rules.height());
    f64::from(steps) * feature.step()
}

/// A position on the lowest 32 of any rows, full ones included, under rules that allow that many.
pub fn position_on(rows: &[u16], rules: Rules, piece: Piece) -> Position {
    Position::on(Columns::from_rows(rows), rules, piece)
}

/// Every placement that can be reached, those that lose included.
pub fn resting_places(position: &Position) -> impl Iterator<Item = Placement> {
    position.pieces().flat_map(|piece| Reach::new(position, piece))
}

/// The chance of each piece being the first after the preview.
pub fn odds(position: &Position) -> [f64; 7] {
    let shares = position.odds.shares();
    shares.map(|share| f64::from(share) / f64::from(shares.iter().sum::<u8>()))
}
