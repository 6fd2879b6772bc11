//! Random numbers that are the same on every platform.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

/// A seeded random number generator. Its distributions are implemented here with `libm`, so neither
/// the platform's maths library nor a dependency's choice of algorithm can change a trained agent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Seeds a new generator from this one, for work that runs on another thread.
    pub fn fork(&mut self) -> Self {
        Self::new(self.0.next_u64())
    }

    /// Seeds a new generator from this one and a key. Each key gives a different one.
    pub fn keyed(mut self, key: u64) -> Self {
        Self::new(self.0.next_u64() ^ key)
    }

    /// Draws 64 bits.
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Draws a number uniformly from [0, 1).
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Draws an integer uniformly from `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// Draws an index of `shares`, with a probability in proportion to its entry.
    pub fn in_proportion(&mut self, shares: &[f64]) -> usize {
        let mut ticket = self.uniform() * shares.iter().sum::<f64>();
        let wins = |share: &f64| {
            ticket -= share;
            ticket < 0.0
        };
        shares.iter().position(wins).unwrap_or(0)
    }

    /// Draws from the standard normal distribution, by the Box–Muller transform.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    pub fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.normal()).collect()
    }
}
