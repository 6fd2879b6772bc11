//! Many games in step, one in each lane.

use core::borrow::BorrowMut;

use crate::kernel::Query;
use crate::lanes::MAX_LANES;
use crate::{Agent, Game, Rules};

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
pub const fn can_step_together(rules: Rules) -> bool {
    rules.is_plain() && rules.preview() == 0
}

/// [`Game::step`] for several games at once. Gives the number of pieces placed.
///
/// The agents must be greedy and share a back end. The games must share their piece, and rules that
/// [allow it](can_step_together). None may be over, and no board may have an empty row under a cell.
#[inline]
pub fn step_together<'a>(seats: &mut [impl BorrowMut<Seat<'a>>]) -> u64 {
    let Some(first) = seats.first().map(|seat| seat.borrow()) else { return 0 };
    let (backend, position) = (first.agent.backend, *first.game.position());
    let query = |lane: usize| {
        let seat = seats[lane.min(seats.len() - 1)].borrow();
        let own = seat.game.position();
        debug_assert_eq!((own.rules, own.piece), (position.rules, position.piece));
        debug_assert!(seat.agent.search.depth() == 1 && !seat.game.is_over());
        Query { columns: &own.columns, evaluator: &seat.agent.evaluator }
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
