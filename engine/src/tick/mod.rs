//! The game a tick at a time, driven by buttons, under the rules that have them.

mod buttons;
mod falling;
mod flight;
#[cfg(feature = "unstable")]
mod game;
#[cfg(feature = "unstable")]
mod path;

pub use buttons::Buttons;
use falling::Falling;
pub(crate) use flight::Flight;
#[cfg(feature = "unstable")]
pub use {
    game::TickGame,
    path::{Input, Inputs, inputs},
};
