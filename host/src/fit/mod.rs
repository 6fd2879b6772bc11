//! Surface regression, as `lanefall dataset` and `lanefall fit` do it.
//!
//! A surface is the ten column heights of a board without holes. A model learns the values that
//! some other evaluator gives to surfaces, and then plays as an agent for the `nes` rules. The idea
//! is that of djava/Tetris-Evaluation-ML.
//!
//! A [`Dataset`] holds labelled surfaces, which come from a CSV file or from a [`DatasetBuilder`].
//! A [`Fitting`] fits a model to them.
//!
//! ```
//! use lanefall::fit::{DatasetBuilder, FitMethod, Fitting};
//! use lanefall::{AgentFile, Arena};
//!
//! let arena = &mut Arena::new(None)?;
//! let data = DatasetBuilder::new(&AgentFile::open("dt20")?).with_surfaces(500).build(arena)?;
//! let fitted = Fitting::new(FitMethod::Ols).fit(&data, arena)?;
//! assert!(fitted.report().test_r2 > 0.0);
//! # Ok::<(), lanefall::Error>(())
//! ```

// The data.
mod csv_file;
mod dataset;
mod dataset_builder;
mod samples;

// The models.
mod boost;
mod label_scale;
mod linear;
mod method;
mod tree;

// Fitting a model to the data.
mod error;
mod fitting;
pub(crate) mod options;
mod report;

pub use dataset::Dataset;
pub use dataset_builder::{DatasetBuilder, DatasetProgress};
pub use error::FitError;
pub use fitting::{Fitted, Fitting};
pub use method::{FitMethod, Hyperparameters};
pub use report::Report;
