//! The training methods. Each has a folder or a file, with its own settings and defaults.
//!
//! To add a method, give it a variant of `Method` and a module that implements `Learner`. The
//! compiler then names every `match` that must learn of it, here and in `run_settings`.

// What the methods share.
mod adam;
mod cells;
mod context;
#[cfg_attr(not(feature = "unstable"), expect(dead_code, reason = "only a replica makes one"))]
pub(super) mod exchange;
mod learner;
mod simd;

// The methods. `evolution` holds `ga`, `cem`, `cmaes` and `pso`.
mod conv;
mod dqn;
mod evolution;
mod lpi;
mod neat;
mod neuro;
mod value;

mod run_settings;

use serde::{Deserialize, Serialize};

use super::settings::{Method, Preset};
use crate::random::Random;
pub(super) use context::{Context, Stopped, total_pieces};
use evolution::{AnyOptimiser, Cem, Cmaes, Evolution, Ga, KothurGa, Pso, Start};
pub(super) use learner::{GenerationStats, Learner};
pub(super) use run_settings::{RunSettings, default_rule_set};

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
    pub fn new(all: &RunSettings, random: &mut Random) -> Self {
        let settings = &all.shared;
        let near = settings.starting_point();
        let dimensions = near.as_ref().map_or(settings.weight_names().len(), Vec::len);
        let start = &Start::new(dimensions, near, settings.population);
        let evolution = |optimiser| Self::Evolution(Evolution::new(settings, start, optimiser));
        match settings.method() {
            Method::Ga if settings.preset() == Some(Preset::Kothur) => {
                evolution(AnyOptimiser::KothurGa(KothurGa::new(start, random)))
            }
            Method::Ga => evolution(AnyOptimiser::Ga(Ga::new(start, random))),
            Method::Cem => evolution(AnyOptimiser::Cem(Cem::new(start, random))),
            Method::Cmaes => {
                let hyperparameters = all.cmaes.unwrap_or_default();
                evolution(AnyOptimiser::Cmaes(Cmaes::new(start, hyperparameters, random)))
            }
            Method::Pso => evolution(AnyOptimiser::Pso(Pso::new(start, random))),
            Method::Lpi => Self::Lpi(lpi::Lpi::new(settings, random)),
            Method::Value => {
                let hyperparameters = all.value.unwrap_or_default();
                Self::Value(Box::new(value::ValueIteration::new(settings, hyperparameters, random)))
            }
            Method::Dqn => {
                let hyperparameters = all.dqn.clone().unwrap_or_default();
                Self::Dqn(Box::new(dqn::Dqn::new(settings, hyperparameters, random)))
            }
            Method::Neuro => {
                Self::Neuro(neuro::Neuro::new(settings, all.neuro.clone().unwrap_or_default()))
            }
            Method::Conv => {
                let (cells, own) = (all.cells.unwrap_or_default(), all.conv.unwrap_or_default());
                Self::Conv(conv::Conv::new(settings, cells, own, random))
            }
            Method::Neat => {
                let (cells, own) = (all.cells.unwrap_or_default(), all.neat.unwrap_or_default());
                Self::Neat(Box::new(neat::Neat::new(settings, cells, own, random)))
            }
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
