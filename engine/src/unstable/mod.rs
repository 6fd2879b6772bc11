//! Internals for Lanefall's own crates. **Anything here may change in any release.**

#[cfg(feature = "simd")]
pub mod network;

use crate::lanes::MAX_LANES;
pub use crate::lookahead::{Branch, Fork};
use crate::{Agent, Game, Move};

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

/// [`Game::step`] for several games at once. Gives the number of pieces placed.
///
/// The agents must be greedy and share a back end. The games must share their rules and piece,
/// none may be over, and no board may have an empty row under a cell.
#[cfg(feature = "simd")]
#[inline]
pub fn step_together<'a>(seats: &mut [impl core::borrow::BorrowMut<Seat<'a>>]) -> u64 {
    let Some(first) = seats.first().map(|seat| seat.borrow()) else { return 0 };
    let (backend, position) = (first.agent.backend, *first.game.position());
    if seats.iter().any(|seat| seat.borrow().agent.evaluator.network.is_some()) {
        let each = seats.iter().map(|seat| seat.borrow());
        let each: heapless::Vec<_, LANES> =
            each.map(|seat| (&seat.game.position().columns, &seat.agent.evaluator)).collect();
        let choices =
            crate::network::choose(backend, &each, position.rules.height(), position.piece);
        drop(each);
        let played = seats
            .iter_mut()
            .zip(choices)
            .filter_map(|(seat, choice)| seat.borrow_mut().game.advance(choice));
        return played.count() as u64;
    }
    let query = |lane: usize| {
        let seat = seats[lane.min(seats.len() - 1)].borrow();
        let own = seat.game.position();
        debug_assert_eq!((own.rules, own.piece), (position.rules, position.piece));
        debug_assert!(seat.agent.search.depth() == 1 && !seat.game.is_over());
        crate::kernel::Query { columns: &own.columns, linear: seat.agent.evaluator.linear }
    };
    let queries: [_; LANES] = core::array::from_fn(query);
    let moved = backend.play(&queries[..seats.len()], position.rules.height(), position.piece);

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

/// Puts a game in a position, to test or time the kernels on it.
pub fn game_at(position: crate::Position) -> Game {
    Game::at(position)
}

/// A feature of the move that was last `played` in a game, and of the board that it left.
pub fn feature_after(game: &Game, played: Move, feature: crate::Feature) -> f64 {
    let position = game.position();
    let steps = crate::kernel::measure(feature, &position.columns, played, position.rules.height());
    f64::from(steps) * feature.step()
}
