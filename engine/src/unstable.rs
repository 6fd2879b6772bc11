//! Internals for Lanefall's own crates. **Anything here may change in any release.**

use crate::kernel::{Best, Query};
use crate::lanes::MAX_LANES;
pub use crate::lookahead::{Branch, Fork};
use crate::{Agent, Game, Move, Placement, Position};

/// The most positions that [`choose_together`] takes.
pub const LANES: usize = MAX_LANES;

/// What [`Agent::choose`] gives for each position, found for all at once.
///
/// The agents must be greedy and share a back end. The positions must share their rules and piece.
#[inline]
pub fn choose_together<'a>(
    seats: impl Iterator<Item = (&'a Agent<'a>, &'a Position)>,
) -> [Option<Placement>; LANES] {
    let mut seats = seats.peekable();
    let Some(&(agent, position)) = seats.peek() else { return [None; LANES] };
    let queries: heapless::Vec<_, LANES> = seats
        .map(|(other_agent, other)| {
            debug_assert_eq!((other.rules, other.piece), (position.rules, position.piece));
            debug_assert_eq!(other_agent.search.depth(), 1);
            Query { columns: &other.columns, evaluator: other_agent.evaluator }
        })
        .collect();
    let mut best = [[Best::NONE; LANES]];
    agent.backend.best(&queries, position.rules.height(), &[position.piece], &mut best);
    best[0].map(Best::choice)
}

/// [`Agent::choose`], with the first level of the lookahead handed to `fork`.
pub fn choose_forked(agent: &Agent<'_>, position: &Position, fork: Fork<'_>) -> Option<Placement> {
    agent.choose_with(position, fork)
}

/// [`Game::step`], for a choice made beforehand for the game's present position.
#[inline]
pub fn advance(game: &mut Game, choice: Option<Placement>) -> Option<Move> {
    game.advance(choice)
}
