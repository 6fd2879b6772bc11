//! Play by button presses, one tick at a time, under the rule sets that have buttons.
//!
//! Under NES rules a tick is one frame of the console. Under guideline rules it is one press.

mod buttons;
mod controller;
#[cfg(feature = "unstable")]
mod game;
#[cfg(feature = "unstable")]
mod path;
mod piece_state;
#[cfg(feature = "unstable")]
mod steering;
#[cfg(feature = "unstable")]
pub(crate) mod taps;

pub use buttons::Buttons;
pub(crate) use controller::Controller;
use piece_state::PieceState;
#[cfg(feature = "unstable")]
pub use {
    game::TickGame,
    path::{Input, Inputs, inputs},
    steering::Steering,
};
