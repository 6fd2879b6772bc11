//! The settings of deep Q-learning.

use crate::error::{InputError, invalid};
use crate::options::{settings, within};
use crate::train::methods::hidden_layers;
use crate::train::settings::{Preset, Settings, features};

/// The limit on the moves in the replay buffer times the features of a move. That many take 160 MB,
/// and every checkpoint holds them all.
const MAX_REPLAY_INPUTS: u64 = 40_000_000;

settings! {
    /// The settings of [`Method::Dqn`](crate::train::Method::Dqn).
    pub struct DqnSettings under "Method" {
        /// Units of each hidden layer, with commas between
        pub layers: Vec<u16> = vec![32, 32] => hidden_layers(),
        /// Games to learn from in a generation
        pub episodes: u64 = 100 => within(1..=1 << 20),
        /// Batches to learn after each episode
        pub updates: u64 = 10 => within(1..=10_000),
        /// Moves in a batch
        pub batch: u64 = 256 => within(1..=1 << 16),
        /// Moves in the replay buffer, which batches are drawn from
        pub replay: u64 = 100_000 => within(1..=10_000_000),
        /// Adam's learning rate
        pub learning_rate: f64 = 1e-3 => within(1e-9..=1e9),
        /// The discount factor of future rewards
        pub discount: f64 = 0.95 => within(0.0..=0.999),
        /// Epsilon, the chance of a random move, in the first episode
        pub exploration: f64 = 0.1 => within(0.0..=1.0),
        /// Epsilon from episode 1500 on
        pub final_exploration: f64 = 0.05 => within(0.0..=1.0),
    }
}

pub(in crate::train::methods) fn set_defaults(settings: &mut Settings) {
    (settings.features, settings.generations) = (features::DQN.into(), Some(16));
    if settings.preset == Some(Preset::Titan) {
        settings.generations = Some(8);
        settings.dqn = DqnSettings {
            episodes: 250,
            updates: 1,
            replay: 20_000,
            final_exploration: 0.001,
            ..DqnSettings::default()
        };
    }
}

pub(in crate::train::methods) fn check(settings: &Settings) -> Result<(), InputError> {
    let (count, limit) = (settings.features.len() as u64, MAX_REPLAY_INPUTS / 1_000_000);
    if settings.dqn.replay * count > MAX_REPLAY_INPUTS {
        return Err(
            invalid!([replay] " times the {count} " [features] " is over the limit of {limit} million"),
        );
    }
    match settings.from {
        Some(_) => Err(
            invalid!("`dqn` cannot start " [from] " an agent, which has no replay; " [resume] " a run instead"),
        ),
        None => Ok(()),
    }
}
