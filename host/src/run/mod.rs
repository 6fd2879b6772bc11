//! Plays many games, on threads or MPI ranks, and sums up their outcomes.
//!
//! Each module uses only those before it: `games` says what to play, `runner` is the trait for
//! something that plays it, `threads` and `cluster` implement that trait, and `arena` is the public
//! face of both. `versus` plays games with garbage. `splitting` measures agents that almost never lose, and
//! `estimate` chooses between that and whole games.

pub(crate) mod arena;
pub(crate) mod cluster;
pub(crate) mod estimate;
pub(crate) mod games;
pub(crate) mod options;
mod runner;
pub(crate) mod splitting;
pub(crate) mod stacks;
pub(crate) mod stats;
mod threads;
pub(crate) mod versus;
