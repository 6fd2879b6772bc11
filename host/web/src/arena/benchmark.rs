//! The work that the page times.

use lanefall::Games;
use lanefall::engine::{Backend, Caps};
use lanefall::unstable::page;
use wasm_bindgen::prelude::*;

use super::with_arena;
use crate::{Agent, Setup};

/// Plays as `lanefall eval --games GAMES --max-pieces PIECES` does, and returns the number of placements
/// that were evaluated. The agent must be greedy, and the rules must have only straight drops.
#[wasm_bindgen]
pub fn benchmark(agent: &Agent, setup: &Setup, games: u32, pieces: u32, has_simd: bool) -> f64 {
    let backend = if has_simd { Backend::detect() } else { Backend::SCALAR };
    let games = Games::new(setup.rules, setup.seed, games.into())
        .with_caps(Caps::NONE.with_pieces(pieces.into()));
    let outcomes =
        with_arena(|arena| arena.play(&agent.file.agent().with_backend(backend), &games));
    let played: u64 = outcomes.iter().map(|game| game.pieces).sum();
    played as f64 * page::placements_per_piece(setup.rules)
}
