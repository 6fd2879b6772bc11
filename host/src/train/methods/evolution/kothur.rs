//! The genetic algorithm of Kothur et al. (2015), as published.

use lanefall_engine::Search;
use serde::{Deserialize, Serialize};

use super::optimiser::{Optimiser, Point, Start};
use crate::algebra::ranking;
use crate::random::Random;
use crate::train::settings::{Settings, features};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KothurGa {
    /// The first individual is the fittest of the previous generation, unchanged.
    population: Vec<Point>,
}

impl KothurGa {
    /// Makes the published settings the defaults.
    pub fn set_defaults(settings: &mut Settings) {
        settings.features = features::KOTHUR.into();
        (settings.generations, settings.population, settings.games) = (Some(25), 10, 10);
        settings.search = Search::to_depth(2).unwrap_or_default();
        settings.max_pieces = None;
    }

    pub fn new(start: &Start, random: &mut Random) -> Self {
        match start.is_warm() {
            true => Self { population: start.scatter(start.population, random) },
            false => Self::uniform(start.centre.len(), start.population, random),
        }
    }

    /// A population whose weights are drawn uniformly from (−5, 5).
    fn uniform(dimensions: usize, size: usize, random: &mut Random) -> Self {
        let mut individual = |_| (0..dimensions).map(|_| random.uniform() * 10.0 - 5.0).collect();
        Self { population: (0..size).map(&mut individual).collect() }
    }

    /// Draws two parents in proportion to their fitness, and crosses them over at one point. Each
    /// weight of the child is then multiplied by its own draw from N(1, 0.3), and all of them by
    /// one draw from N(1, 0.15).
    fn child(&self, fitness: &[f64], random: &mut Random) -> Point {
        let [first, second] = [(); 2].map(|()| &self.population[random.in_proportion(fitness)]);
        let cut = random.below(first.len());
        let scale = 1.0 + 0.15 * random.normal();
        let genes = first[..cut].iter().chain(&second[cut..]);
        genes.map(|gene| gene * (1.0 + 0.3 * random.normal()) * scale).collect()
    }
}

impl Optimiser for KothurGa {
    fn ask(&self) -> Vec<Point> {
        self.population.clone()
    }

    fn tell(&mut self, fitness: &[f64], random: &mut Random) {
        let (best, size) = (ranking(fitness)[0], self.population.len());
        if fitness[best] == 0.0 {
            // Parents cannot be drawn in proportion to a fitness of zero, so the search starts
            // again, as the authors' program does.
            *self = Self::uniform(self.population[0].len(), size, random);
            return;
        }
        let children = (1..size).map(|_| self.child(fitness, random));
        self.population = [self.population[best].clone()].into_iter().chain(children).collect();
    }

    fn recommend(&self) -> Point {
        self.population[0].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_operators_have_the_published_distributions() {
        let size = 30_000;
        let mut ga = KothurGa { population: vec![vec![0.0; 8]; size] };
        (ga.population[5], ga.population[9]) = (vec![1.0; 8], vec![-1.0; 8]);
        let mut fitness = vec![0.0; size];
        (fitness[5], fitness[9]) = (3.0, 1.0);
        ga.tell(&fitness, &mut Random::new(0));
        assert_eq!(ga.recommend(), [1.0; 8]);

        let mean = |of: fn(&Point) -> f64| ga.population.iter().map(of).sum::<f64>() / size as f64;
        let near = |value: f64, expected: f64| assert!((value - expected).abs() < 0.02, "{value}");
        // The two parents are drawn in the ratio of three to one.
        near(mean(|child| child[0]), 0.5);
        // The second moment of N(1, 0.3) × N(1, 0.15).
        near(mean(|child| child[0] * child[0]), 1.09 * 1.0225);
        // Seven of the eight crossover points separate the first weight from the last. Those two
        // then come from independently drawn parents.
        near(mean(|child| child[0] * child[7]), 1.0225 * (1.0 / 8.0 + 7.0 / 8.0 * 0.25));
    }

    #[test]
    fn a_generation_of_zeros_starts_again() {
        let mut random = Random::new(0);
        let mut ga = KothurGa::uniform(8, 10, &mut random);
        let before = ga.ask();
        ga.tell(&[0.0; 10], &mut random);
        assert!(ga.ask().iter().all(|individual| !before.contains(individual)));
        assert!(ga.ask().concat().iter().all(|weight| weight.abs() <= 5.0));
    }
}
