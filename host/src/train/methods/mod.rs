//! The training methods. Each has a folder or a file, with its own settings and defaults.
//!
//! To add a method, give it a variant of `Method` and a module that implements `Learner`. The
//! compiler then names every `match` that must learn of it, here and in `dispatch`.

// What the methods share.
mod adam;
mod cells;
mod context;
pub(super) mod exchange;
mod learner;

// The methods. `evolution` holds `ga`, `cem`, `cmaes` and `pso`.
mod conv;
mod dqn;
mod evolution;
mod lpi;
mod neat;
mod neuro;
mod value;

mod dispatch;

use lanefall_engine::unstable::learned::{MAX_LAYERS, MAX_WIDTH};
use serde::{Deserialize, Serialize};

use super::settings::{Method, Settings};
use crate::options::{Limits, only};
use crate::random::Random;
pub use cells::CellSettings;
pub(super) use context::{Context, Stopped, total_pieces};
pub use conv::ConvSettings;
pub use dispatch::MethodSettings;
pub(super) use dispatch::{
    adapt_defaults, check, default_objective, default_rule_set, own_fields, set_defaults,
};
pub(crate) use dispatch::{catalogue, in_words};
pub use dqn::DqnSettings;
pub use evolution::CmaesSettings;
pub use evolution::ga::settings::{Crossover, GaResult, GaSettings, Mutation, Selection};
use evolution::{AnyOptimiser, Cem, Cmaes, Evolution, Ga, Pso, Start};
pub(super) use learner::{GenerationStats, Learner};
pub use neat::NeatSettings;
pub use neuro::NeuroSettings;
pub use value::ValueSettings;
pub(super) use value::{StoredLayer, starting_network, unused as unused_by_value};

/// The sizes of hidden layers that the engine can run.
fn hidden_layers() -> Limits<Vec<u16>> {
    let words = format!("1 to {} numbers from 1 to {MAX_WIDTH}, such as 32,32", MAX_LAYERS - 1);
    only(words, |sizes: &Vec<u16>| {
        (1..MAX_LAYERS).contains(&sizes.len())
            && sizes.iter().all(|&size| (1..=MAX_WIDTH).contains(&size.into()))
    })
}

/// The state of any method, as an enum so that a checkpoint can store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AnyLearner {
    Evolution(Evolution),
    Lpi(lpi::Lpi),
    Value(Box<value::ValueIteration>),
    Dqn(Box<dqn::Dqn>),
    Neuro(neuro::Neuro),
    Conv(conv::Conv),
    Neat(Box<neat::Neat>),
}

impl AnyLearner {
    /// The state of the run's method before its first generation.
    pub fn new(settings: &Settings, random: &mut Random) -> Self {
        let near = settings.starting_point();
        let dimensions = near.as_ref().map_or(settings.weight_names().len(), Vec::len);
        let start = &Start::new(dimensions, near, settings.population);
        let evolution = |optimiser| Self::Evolution(Evolution::new(settings, start, optimiser));
        match settings.method {
            Method::Ga => evolution(AnyOptimiser::Ga(Ga::new(start, settings.ga.clone(), random))),
            Method::Cem => evolution(AnyOptimiser::Cem(Cem::new(start, random))),
            Method::Cmaes => {
                evolution(AnyOptimiser::Cmaes(Cmaes::new(start, settings.cmaes.clone(), random)))
            }
            Method::Pso => evolution(AnyOptimiser::Pso(Pso::new(start, random))),
            Method::Lpi => Self::Lpi(lpi::Lpi::new(settings, random)),
            Method::Value => Self::Value(Box::new(value::ValueIteration::new(settings, random))),
            Method::Dqn => Self::Dqn(Box::new(dqn::Dqn::new(settings, random))),
            Method::Neuro => Self::Neuro(neuro::Neuro::new(settings)),
            Method::Conv => Self::Conv(conv::Conv::new(settings, random)),
            Method::Neat => Self::Neat(Box::new(neat::Neat::new(settings, random))),
        }
    }

    pub fn get(&mut self) -> &mut dyn Learner {
        match self {
            Self::Evolution(learner) => learner,
            Self::Lpi(learner) => learner,
            Self::Value(learner) => learner.as_mut(),
            Self::Dqn(learner) => learner.as_mut(),
            Self::Neuro(learner) => learner,
            Self::Conv(learner) => learner,
            Self::Neat(learner) => learner.as_mut(),
        }
    }
}
