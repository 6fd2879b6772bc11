//! Agent files: TOML that a person can read and edit, and the agents that are built in.
//!
//! ```text
//! text ─parse─► AgentFile ─► OwnedEvaluator ─► Model (a table of the file)
//!      ◄─write─     │              └─► parameter bytes ─► the engine's Evaluator
//!                   └─► image
//! ```

mod builtin;
mod entry;
mod evaluator;
pub(crate) mod features;
mod file;
mod foreign;
mod image;
mod load;
mod model;
pub(crate) mod packed;
mod parse;
pub(crate) mod pieces;
pub(crate) mod play;
mod quantise;
mod replace;
pub(crate) mod rules;
pub(crate) mod sequences;
mod speeds;
mod suggest;
pub(crate) mod thought;
mod typography;
mod write;

pub(crate) use builtin::{ADVICE, Advice, built_in_text};
pub(crate) use evaluator::OwnedEvaluator;
pub use file::AgentFile;
pub(crate) use file::Draft;
pub(crate) use image::{check_storable, image_of};
pub(crate) use load::SIZE_LIMIT;
pub(crate) use model::Model;
pub(crate) use model::buttons::ButtonsTable;
pub(crate) use model::conv::{ConvTable, Filter, MAX_FILTERS};
pub(crate) use model::dense::DenseTable;
pub(crate) use model::graph;
pub(crate) use model::layer::Layer;
pub(crate) use model::neat::NeatTable;
pub(crate) use model::network::NetworkTable;
pub(crate) use model::surface::{SurfaceTable, predictor_names};
pub(crate) use model::versus::{VersusNetworkTable, VersusTable};
pub use model::windows::NetworkOutput;
pub(crate) use model::windows::WINDOW_CELLS;
pub(crate) use quantise::quantise;
pub use suggest::Suggestion;
