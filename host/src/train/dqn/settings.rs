//! The flags of deep Q-learning, and their defaults.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct DqnSettings {
    /// The units of each hidden layer.
    pub layers: Vec<u16>,
    /// The episodes of a generation, and the batches after each.
    pub episodes: u64,
    pub updates: u64,
    pub batch: u64,
    pub replay: u64,
    pub learning_rate: f64,
    pub discount: f64,
    /// The chance of a random move, at first and in the end.
    pub exploration: f64,
    pub final_exploration: f64,
}

impl DqnSettings {
    pub fn published() -> Self {
        Self {
            layers: vec![32, 32],
            episodes: 250,
            updates: 1,
            batch: 256,
            replay: 20_000,
            learning_rate: 1e-3,
            discount: 0.95,
            exploration: 0.1,
            final_exploration: 0.001,
        }
    }

    pub fn usual() -> Self {
        Self {
            episodes: 100,
            updates: 10,
            replay: 100_000,
            final_exploration: 0.05,
            ..Self::published()
        }
    }
}
