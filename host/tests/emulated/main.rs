//! The real firmware in its emulators, driven as a user would drive it.

mod display;
mod emulator;
mod microbit;
mod pico;
#[expect(dead_code, reason = "these tests need only a part of it")]
#[path = "../cli/support.rs"]
mod support;
