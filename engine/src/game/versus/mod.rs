//! Versus play: games that send each other garbage.
//!
//! A [`Player`] is a [`Game`](crate::Game) with a clock and a queue of garbage, and a [`Match`] runs two of
//! them against each other. Time is counted in frames, and passes only as pieces are moved and rows are
//! cleared: thinking takes none. One move goes through these steps:
//!
//! ```text
//! the piece      its presses    it locks: its attack    the clear    garbage that    the spawn
//! is chosen ───────────────────► cancels garbage, and ──────────────► is due rises ─────────────►
//!                                the rest is sent        delay                        delay
//! ```
//!
//! An agent sees only a [`Position`](crate::Position), and so learns of garbage once it has risen. A game
//! without an opponent carries none of this state.

mod garbage;
mod matches;
mod player;
mod settings;

pub use garbage::{HoleSource, RandomHoles};
pub use matches::Match;
pub use player::{Player, Totals, presses};
pub use settings::VersusRules;
