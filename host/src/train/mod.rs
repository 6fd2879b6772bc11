//! Training. A [`Run`] drives a [`Trainer`], which holds one learner: an ask-and-tell optimiser
//! under `evolution`, or a method that learns from the moves themselves.

mod evolution;
pub(crate) mod features;
mod learner;
mod lpi;
mod noise;
mod objective;
mod optimiser;
mod random;
mod referee;
mod run;
mod run_dir;
mod settings;
mod stored;
mod trainer;
mod validation;
mod value;
mod vector;

pub(crate) use objective::Objective;
pub(crate) use random::Random;
pub(crate) use referee::{Referee, Stopped};
pub(crate) use run::{Ending, Run};
pub(crate) use run_dir::RunDir;
pub use settings::Settings;
pub(crate) use settings::{Method, NetworkSettings, Origin};
pub(crate) use trainer::Generation;
pub use trainer::Trainer;
