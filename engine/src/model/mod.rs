//! The parameters of each kind of model: their layout in bytes, the checks that they must pass, and
//! the arithmetic that turns inputs into a value.
//!
//! A model borrows its parameters, so they can stay in flash. Nothing here lists placements or
//! chooses among them: [`eval`](crate::eval) does that.

pub(crate) mod buttons;
pub(crate) mod custom;
pub(crate) mod dqn;
mod error;
pub(crate) mod layers;
mod linear;
pub(crate) mod surface;
pub(crate) mod table;
pub(crate) mod value_network;
pub(crate) mod versus;
pub(crate) mod windows;

pub(crate) use buttons::ButtonNetwork;
pub(crate) use custom::Custom;
pub(crate) use dqn::QNetwork;
pub use error::ImageError;
pub(crate) use linear::Linear;
pub use linear::{Weights, WeightsError};
pub(crate) use surface::Surface;
pub(crate) use table::Table;
pub(crate) use value_network::ValueNetwork;
pub(crate) use versus::Versus;
pub(crate) use windows::{WindowButtons, WindowValues};
