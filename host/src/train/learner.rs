//! What the training loop asks of a method.

use serde::{Deserialize, Serialize};

use super::dqn::Dqn;
use super::evolution::Evolution;
use super::lpi::Lpi;
use super::neuro::Neuro;
use super::value::ValueIteration;
use super::{Random, Referee, Settings, Stopped};
use crate::AgentFile;

/// What a generation measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scores {
    /// The best and the mean fitness.
    pub best: f64,
    pub mean: f64,
    /// The games that each candidate played.
    pub games: u64,
    pub pieces: u64,
}

pub(super) trait Learner {
    /// Plays a generation and learns from it. If it is stopped, what [`finalists`](Self::finalists)
    /// gives is still a fair answer, but nothing else of the state may be kept.
    fn step(
        &mut self,
        settings: &Settings,
        referee: &mut Referee<'_>,
        random: &mut Random,
    ) -> Result<Scores, Stopped>;

    /// The agents to choose the result from, the best guess first. Only after a step.
    fn finalists(&self, settings: &Settings) -> Vec<AgentFile>;

    /// What a user must be told of those agents.
    fn caveat(&self) -> Option<String> {
        None
    }
}

/// Any learner, in a form that serialises.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AnyLearner {
    Evolution(Evolution),
    Lpi(Lpi),
    Value(Box<ValueIteration>),
    Dqn(Box<Dqn>),
    Neuro(Neuro),
}

impl AnyLearner {
    pub fn new(settings: &Settings, random: &mut Random) -> Self {
        if let Some(own) = settings.value {
            return Self::Value(Box::new(ValueIteration::new(settings, own, random)));
        }
        if let Some(own) = &settings.dqn {
            return Self::Dqn(Box::new(Dqn::new(settings, own.clone(), random)));
        }
        if let Some(own) = &settings.neuro {
            return Self::Neuro(Neuro::new(settings, own.clone()));
        }
        Evolution::new(settings, random)
            .map_or_else(|| Self::Lpi(Lpi::new(settings, random)), Self::Evolution)
    }

    pub fn get(&mut self) -> &mut dyn Learner {
        match self {
            Self::Evolution(learner) => learner,
            Self::Lpi(learner) => learner,
            Self::Value(learner) => learner.as_mut(),
            Self::Dqn(learner) => learner.as_mut(),
            Self::Neuro(learner) => learner,
        }
    }
}
