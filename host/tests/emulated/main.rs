//! The firmware that comes with `lanefall`, in its emulators, driven as a user would drive it.

mod cell_networks;
#[cfg(target_os = "linux")]
mod discovery;
mod display;
mod emulator;
mod every_board;
mod first_release;
mod leds;
mod microbit;
mod pico;
mod registers;
#[expect(dead_code, reason = "these tests need only a part of it")]
#[path = "../cli/support.rs"]
mod support;
