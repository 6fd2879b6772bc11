//! An evolution strategy with mirrored sampling, fitness shaping by rank, and momentum.
//!
//! The candidates come in pairs, on opposite sides of the mean. The mean moves toward the better of each
//! pair, by how far apart their ranks are. The cost of a generation grows only in proportion to the number
//! of weights, so this suits the hundreds of a network, which are too many for a covariance matrix.
//!
//! No schedule depends on the length of the run, so a run that is extended equals a longer one.

use serde::{Deserialize, Serialize};

use crate::algebra::{ranking, unit_length};
use crate::random::Random;

/// The standard deviation of a candidate's weights about the mean.
const NOISE: f64 = 0.1;

/// The first learning rate, and the number of generations after which it has halved.
const LEARNING_RATE: (f64, f64) = (0.1, 300.0);

/// The share of the last step that the next one keeps.
const MOMENTUM: f64 = 0.5;

/// How far each step pulls every weight toward zero, in units of the learning rate. Without this L1 penalty,
/// the weights that matter little would wander off and drown the others.
const SHRINKAGE: f64 = 0.03;

/// The recommendation is a moving average of the mean. Its span is the age of the run divided by this.
const AVERAGING: f64 = 6.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Strategy {
    mean: Vec<f64>,
    velocity: Vec<f64>,
    average: Vec<f64>,
    generation: u64,
}

/// The candidates of one generation. Each pair is kept as a random generator, so that a large population
/// takes little memory, and the threads that play share the drawing.
pub(super) struct Candidates {
    pairs: Vec<Random>,
}

impl Candidates {
    /// The direction from the mean to the first candidate of a pair.
    fn direction(&self, pair: usize) -> impl Iterator<Item = f64> + use<> {
        // Uniform numbers with a variance of 1 serve as well as normal ones, and are much cheaper.
        let mut random = self.pairs[pair].clone();
        std::iter::repeat_with(move || 12f64.sqrt() * (random.uniform() - 0.5))
    }
}

impl Strategy {
    pub fn new(mean: Vec<f64>) -> Self {
        Self { velocity: vec![0.0; mean.len()], average: mean.clone(), mean, generation: 0 }
    }

    /// The number of generations that have been told.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Draws a generation. If `population` is odd, the last candidate has no partner.
    pub fn ask(&self, population: usize, random: &mut Random) -> Candidates {
        Candidates { pairs: (0..population.div_ceil(2)).map(|_| random.fork()).collect() }
    }

    /// The weights of the `nth` of some candidates.
    pub fn candidate(&self, candidates: &Candidates, nth: usize) -> Vec<f64> {
        let scale = if nth.is_multiple_of(2) { NOISE } else { -NOISE };
        self.mean.iter().zip(candidates.direction(nth / 2)).map(|(m, d)| m + scale * d).collect()
    }

    /// Takes the fitness of each candidate, and moves the mean.
    pub fn tell(&mut self, candidates: &Candidates, fitness: &[f64]) {
        let mut advantages = vec![0.0; candidates.pairs.len()];
        for (rank, nth) in ranking(fitness).into_iter().enumerate() {
            let above_median = (fitness.len() - 1) as f64 / 2.0 - rank as f64;
            advantages[nth / 2] += if nth.is_multiple_of(2) { above_median } else { -above_median };
        }
        self.velocity.iter_mut().for_each(|speed| *speed *= MOMENTUM);
        for (pair, advantage) in unit_length(advantages).into_iter().enumerate() {
            for (speed, direction) in self.velocity.iter_mut().zip(candidates.direction(pair)) {
                *speed += (1.0 - MOMENTUM) * advantage * direction;
            }
        }
        let age = self.generation as f64;
        let rate = LEARNING_RATE.0 / (1.0 + age / LEARNING_RATE.1);
        for ((mean, average), speed) in
            self.mean.iter_mut().zip(&mut self.average).zip(&self.velocity)
        {
            let moved = *mean + rate * speed;
            *mean = (moved.abs() - rate * SHRINKAGE).max(0.0).copysign(moved);
            *average += (*mean - *average) * AVERAGING / (age + AVERAGING);
        }
        self.generation += 1;
    }

    /// The best estimate of the optimum. Averaging takes out much of the noise in the mean.
    pub fn recommend(&self) -> &[f64] {
        &self.average
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_top_of_a_noisy_hill_in_a_hundred_dimensions() {
        for population in [20, 21] {
            let random = &mut Random::new(1);
            let top = random.normals(100);
            let distance = |point: &[f64]| -> f64 {
                point.iter().zip(&top).map(|(x, top)| (x - top) * (x - top)).sum()
            };
            let mut strategy = Strategy::new(vec![0.0; top.len()]);
            for _ in 0..400 {
                let candidates = strategy.ask(population, random);
                let fitness =
                    |nth| 0.2 * random.normal() - distance(&strategy.candidate(&candidates, nth));
                let fitness: Vec<_> = (0..population).map(fitness).collect();
                strategy.tell(&candidates, &fitness);
            }
            let (before, after) = (distance(&[0.0; 100]), distance(strategy.recommend()));
            assert!(after < before / 100.0, "from {before} to {after}");
        }
    }
}
