//! Choosing a move.
//!
//! An [`Agent`] is an evaluator together with the settings of a [`Search`]. At depth 1 it plays the
//! placement that its evaluator values most. At a greater depth it first runs [`expectimax`], which
//! replaces each placement's value by that of the best play that can follow it, or with
//! `Lookahead::Queue` a [`beam`] search through the known pieces. Under a reaction time, [`reaction`] runs either once for each
//! piece that may come next. [`batch`] chooses for
//! many positions at once, with one in each SIMD lane, and `games` does the same for whole games.

mod agent;
mod batch;
pub(crate) mod beam;
pub(crate) mod expectimax;
#[cfg(feature = "unstable")]
pub(crate) mod games;
pub(crate) mod reaction;
mod settings;
#[cfg(all(feature = "simd", feature = "unstable"))]
pub(crate) mod training;

pub use agent::{Agent, Ranked};
#[cfg(feature = "unstable")]
pub use agent::{
    buttons_pressed, cargo_features, choose_unless_stopped, contributions, cycles_per_piece, plan,
    step_with_executor,
};
#[cfg(feature = "unstable")]
pub use agent::{queue_width, search_queue_in};
pub use settings::{DepthError, Lookahead, Search};
