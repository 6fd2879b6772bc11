//! Runs the lookahead of one move: on one thread or on all, and only until play is stopped.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use lanefall_engine::unstable::{self, Scored};
use lanefall_engine::{Agent, Game, Move};
use rayon::prelude::*;

/// A function that returns true once play must stop, and from then on.
pub(in crate::run) type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Does what [`Game::step`] does. With `on_all_threads`, the first level of a lookahead is shared among
/// the threads of the current pool. If play must stop, the result is `None` and the game is unchanged.
pub(in crate::run) fn step_unless_stopped(
    game: &mut Game,
    agent: &Agent<'_>,
    on_all_threads: bool,
    should_stop: ShouldStop<'_>,
) -> Option<Move> {
    if game.is_over() {
        return None;
    }
    // At depth 2 the boards after the first move are evaluated a batch at a time, so a thread takes a
    // whole batch of them.
    let chunk = if agent.search().depth() == 2 { agent.backend().lanes().max(8) } else { 1 };
    let executor =
        |placements: &mut [Scored], work: &(dyn Fn(&mut [Scored]) + Sync)| match on_all_threads
            && agent.search().depth() > 1
        {
            true => placements.par_chunks_mut(chunk).for_each(work),
            false => work(placements),
        };
    let choice = unstable::choose_unless_stopped(agent, game.position(), &executor, should_stop);
    if should_stop() { None } else { unstable::advance(game, choice) }
}

/// Makes a [`ShouldStop`] that calls `ask` at most once a millisecond, and remembers a true answer. A
/// search asks far more often than that, and `ask` may take a lock that all threads share.
pub(super) fn rate_limited(ask: impl Fn() -> bool + Sync) -> impl Fn() -> bool + Sync {
    // WebAssembly has no clock, and no other thread to keep waiting.
    let start = (!cfg!(target_family = "wasm")).then(Instant::now);
    let (asked_at, is_stopped) = (AtomicU64::new(0), AtomicBool::new(false));
    move || {
        let is_due = start.is_none_or(|start| {
            let now = start.elapsed().as_millis() as u64;
            asked_at.load(Ordering::Relaxed) < now
                && asked_at.fetch_max(now, Ordering::Relaxed) < now
        });
        if is_due && ask() {
            is_stopped.store(true, Ordering::Relaxed);
        }
        is_stopped.load(Ordering::Relaxed)
    }
}
