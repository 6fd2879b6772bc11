//! Makes moves, without going deaf while it thinks.

use core::cell::{Cell, RefCell};

use lanefall_engine::unstable::step_forked;
use lanefall_engine::{Agent, Game, Move};

/// A search was given up, and the game is as it was.
#[derive(Debug)]
pub(crate) struct Interrupted;

/// [`Game::step`], except that a lookahead asks `must_stop` before each placement that it tries.
pub(crate) fn step(
    game: &mut Game,
    agent: &Agent<'_>,
    must_stop: &mut dyn FnMut() -> bool,
) -> Result<Option<Move>, Interrupted> {
    let mut next = game.clone();
    let (must_stop, stopped) = (RefCell::new(must_stop), Cell::new(false));
    let played = step_forked(&mut next, agent, &|branches, work| {
        for branch in branches.chunks_mut(1) {
            if must_stop.borrow_mut()() {
                return stopped.set(true);
            }
            work(branch);
        }
    });
    if stopped.get() {
        return Err(Interrupted);
    }
    *game = next;
    Ok(played)
}
