//! The flags of neuroevolution, and their defaults.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct NeuroSettings {
    /// The units of each hidden layer.
    pub layers: Vec<u16>,
    /// The standard deviation of the first weights, and of a mutation.
    pub noise: f64,
    /// The share of children that get a [safe mutation](super::novelty).
    pub safe_mutations: f64,
    /// The share of the rest that are mutated by patches of cells.
    pub patches: f64,
    /// The share of its weights in which any other child differs from its parent.
    pub mutation_rate: f64,
    /// The best that go on unchanged, and the best that breed.
    pub elite: u64,
    pub parents: u64,
}

impl NeuroSettings {
    pub fn published() -> Self {
        Self {
            layers: vec![32, 16],
            noise: 0.5,
            safe_mutations: 0.0,
            patches: 0.0,
            mutation_rate: 1.0,
            elite: 3,
            parents: 7,
        }
    }

    pub fn usual() -> Self {
        Self {
            layers: vec![16, 16],
            patches: 0.8,
            mutation_rate: 0.005,
            parents: 10,
            ..Self::published()
        }
    }

    /// For the fixed cycle, where a parent's fitness owes nothing to luck.
    pub fn for_cycle(population: u64) -> Self {
        let elite = (3 * population).div_ceil(10).min(1000);
        Self { layers: vec![16], safe_mutations: 0.85, elite, parents: elite, ..Self::usual() }
    }
}
