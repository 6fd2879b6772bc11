//! Lanefall on a microcontroller, apart from the microcontroller.
//!
//! A board supplies a [`Port`], its [`Vitals`] and a [`Store`], and polls a [`Device`]. Nothing
//! here touches hardware, so all of it is tested on the host.

#![cfg_attr(not(feature = "mock"), no_std)]

mod device;
mod display;
mod link;
#[cfg(feature = "mock")]
pub mod mock;
mod player;
#[cfg(feature = "runtime")]
pub mod runtime;
mod shelf;
mod slots;
mod store;

pub use device::{Device, Event, Vitals};
pub use display::Panel;
pub use link::Port;
pub use slots::{Flash, Slots};
pub use store::{ReadOnly, Store};
