//! Trains agents, by any of the methods of `lanefall train`.
//!
//! A [`Training`] describes a run. Whatever it leaves unsaid takes the method's default, so it gives
//! the same agent as the command line does with the same settings.
//!
//! ```
//! use lanefall::Arena;
//! use lanefall::engine::Rules;
//! use lanefall::train::{Method, Training};
//!
//! let training = Training::new(Method::Cem)
//!     .with_rules(Rules::classic(6)?)
//!     .with_population(20)
//!     .with_generations(5);
//! let trained = training.run(&mut Arena::new(None)?)?;
//! assert_eq!(trained.agent().weights().len(), 9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To follow a run's progress or to stop it early, call [`Training::start`] and use the [`Run`].

// Each of these modules uses only those listed before it.
//
//   settings   the settings that all methods share, and the names of the methods
//   methods    each method, with its own settings and defaults, behind the trait `Learner`
//   run        the one loop that drives a learner; checkpoints, validation and run directories
//   builder    `Training`, which lays the caller's choices over the defaults and starts a run
mod builder;
mod methods;
pub(crate) mod run;
mod settings;

pub use crate::agent::NetworkOutput;
pub use builder::Training;
pub use run::{Generation, Run, RunDirError, TrainError, Trained};
pub use settings::{
    Hyperparameter, Method, Objective, Preset, Settings, SettingsError, parse_features,
};
