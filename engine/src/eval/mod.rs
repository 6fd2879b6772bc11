//! Evaluation: gives each legal move of a position a value, without looking ahead.
//!
//! ```text
//! position ─► move generation ─► afterstates ─► features ─► model ─► a value for each placement
//! ```
//!
//! An [`Evaluator`] is a model of any kind. [`kinds`] lists them, and has a file for each that says how
//! it evaluates a position. No other module knows which kinds there are.

mod evaluator;
mod explain;
pub(crate) mod kinds;
mod moves;
pub(crate) mod scored;
mod shortlist;

pub use evaluator::Evaluator;
pub(crate) use explain::{Contributions, Explainer};
pub(crate) use kinds::Evaluate;
pub use {
    evaluator::{open, reopen},
    explain::{Contribution, network_value},
};
