//! Training. A [`Run`] drives a [`Trainer`], which holds one learner: an ask-and-tell optimiser
//! under `evolution`, or a method that learns from the moves themselves.

mod adam;
mod dqn;
mod evolution;
pub(crate) mod features;
mod history;
mod learner;
mod lpi;
mod method;
mod neuro;
mod noise;
mod objective;
mod optimiser;
mod referee;
mod run;
mod run_dir;
mod settings;
mod spelling;
mod stored;
mod trainer;
mod validation;
mod value;

use crate::random::Random;
pub(crate) use dqn::DqnSettings;
pub(crate) use history::History;
pub(crate) use method::Method;
pub(crate) use neuro::NeuroSettings;
pub(crate) use objective::Objective;
use optimiser::CmaesSettings;
pub(crate) use referee::{Referee, Stopped};
pub(crate) use run::{Run, RunEnd};
pub(crate) use run_dir::RunDir;
pub(crate) use settings::Origin;
pub use settings::Settings;
pub(crate) use trainer::Generation;
pub use trainer::Trainer;
pub(crate) use value::ValueSettings;
