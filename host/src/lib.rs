//! Lanefall on a workstation: agent files, and an arena that plays many games at once.
//!
//! ```
//! use lanefall::engine::{Caps, Rules};
//! use lanefall::{AgentFile, Arena, Games, Summary};
//!
//! let file = AgentFile::open("dt10")?;
//! let games = Games::new(Rules::classic(10)?, 0, 100).with_caps(Caps::NONE.with_pieces(1000));
//! let outcomes = Arena::new(None)?.play(&file.agent(), &games);
//! let summary = Summary::of(&outcomes);
//! assert!(summary.mean_lines > 300.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `unstable` feature exposes internals to Lanefall's own crates. They may change in any
//! release.

mod agent_file;
mod algebra;
mod arena;
mod atomic;
mod bench;
mod cli;
mod cluster;
mod device;
mod error;
mod format;
mod fumen;
mod names;
mod position;
mod random;
mod regression;
mod rules;
mod show;
mod stats;
mod tbp;
mod text;
mod train;

pub use agent_file::AgentFile;
pub use arena::{Arena, Games};
#[doc(hidden)]
pub use cli::{bot::run as run_bot, run as run_command_line};
pub use error::Error;
pub use stats::Summary;

/// The stable items of [`lanefall_engine`].
// One by one, because this crate turns on the engine's `unstable` feature.
pub mod engine {
    pub use lanefall_engine::{
        Agent, Backend, Board, BoardError, Caps, DepthError, Evaluator, Feature, Game, GameId,
        Image, ImageError, Lookahead, Move, Outcome, Piece, Placement, Position, Ranked, RuleSet,
        Rules, RulesError, Search, Spin, Stream, WIDTH, Weights, WeightsError,
    };
}

/// Internals for Lanefall's own crates. **Anything here may change in any release.**
#[cfg(feature = "unstable")]
pub mod unstable {
    pub use crate::bench::PLACEMENTS_PER_PIECE;
    pub use crate::position::Reader as PositionReader;
    pub use crate::regression::csv_file::parse as parse_surfaces;
    pub use crate::train::{Settings, Trainer};
}
