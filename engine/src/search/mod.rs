//! Choosing a move.
//!
//! An [`Agent`] is an evaluator together with the settings of a [`Search`]. At depth 1 it plays the
//! placement that its evaluator values most. At a greater depth it first runs [`expectimax`], which
//! replaces each placement's value by that of the best play that can follow it, or with
//! `Lookahead::Queue` a [`beam`] search through the known pieces, which [`foresight`] takes further. Under a reaction time, [`reaction`] runs either once for each
//! piece that may come next. [`batch`] chooses for
//! many positions at once, with one in each SIMD lane, and `games` does the same for whole games. `classic_games` is a faster way to do that
//! under plain classic rules.
//!
//! [`Search::beam`] limits both searches. Expectimax follows that many placements of *each* position, and
//! the search through the queue keeps that many positions of a whole ply.

mod agent;
pub(crate) mod batch;
pub(crate) mod beam;
#[cfg(feature = "simd")]
pub(crate) mod classic_games;
pub(crate) mod expectimax;
pub(crate) mod foresight;
pub(crate) mod games;
pub(crate) mod reaction;
mod settings;
#[cfg(feature = "simd")]
pub(crate) mod symbolic;
#[cfg(feature = "simd")]
pub(crate) mod training;
#[cfg(feature = "simd")]
pub(crate) mod versus_training;

pub use agent::{
    Agent, Ranked, buttons_pressed, choose_unless_stopped, contributions, cycles_per_piece,
    foresee, network_headers, plan, queue_width, rank_one, step_with_executor,
};
pub use settings::{DepthError, Lookahead, Search};
