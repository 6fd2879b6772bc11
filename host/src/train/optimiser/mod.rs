//! Optimisers that ask and tell. They know nothing of Tetris, threads or files.

mod cem;
mod cmaes;
mod ga;
mod kothur;
mod pso;

use serde::{Deserialize, Serialize};

use super::{Method, Random};
use crate::algebra::unit_length;

pub(crate) use cmaes::CmaesSettings;

/// A point in the search space. Only its direction matters.
pub(super) type Point = Vec<f64>;

pub(super) trait Optimiser {
    /// The candidates of this generation.
    fn ask(&self) -> Vec<Point>;

    /// Takes their fitness, which is noisy and never negative, and makes the next generation.
    fn tell(&mut self, fitness: &[f64], random: &mut Random);

    /// The best guess so far.
    fn recommend(&self) -> Point;
}

/// Where a search begins.
pub(super) struct Start {
    /// Of length 1 for a search near an agent, or all zeros for one from nothing.
    pub centre: Point,
    /// The standard deviation of each weight about it.
    pub spread: f64,
    pub population: usize,
}

impl Start {
    pub fn new(dimensions: usize, near: Option<Point>, population: usize) -> Self {
        // So that the whole step has a length of about 1, or about a fifth near an agent.
        let spread = if near.is_some() { 0.2 } else { 1.0 } / (dimensions as f64).sqrt();
        Self { centre: near.map_or_else(|| vec![0.0; dimensions], unit_length), spread, population }
    }

    fn is_warm(&self) -> bool {
        self.centre.iter().any(|&weight| weight != 0.0)
    }

    /// Random points of length 1.
    fn scatter(&self, count: usize, random: &mut Random) -> Vec<Point> {
        let mut point = || self.centre.iter().map(|x| x + self.spread * random.normal()).collect();
        (0..count).map(|_| unit_length(point())).collect()
    }
}

/// Any optimiser, in a form that serialises.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AnyOptimiser {
    Ga(ga::Ga),
    KothurGa(kothur::KothurGa),
    Cem(cem::Cem),
    Cmaes(cmaes::Cmaes),
    Pso(pso::Pso),
}

impl AnyOptimiser {
    /// Gives `None` for a method that does not ask and tell.
    pub fn new(
        method: Method,
        start: &Start,
        cmaes: Option<CmaesSettings>,
        random: &mut Random,
    ) -> Option<Self> {
        Some(match method {
            Method::Ga => Self::Ga(ga::Ga::new(start, random)),
            Method::KothurGa => Self::KothurGa(kothur::KothurGa::new(start, random)),
            Method::Cem => Self::Cem(cem::Cem::new(start, random)),
            Method::Cmaes => Self::Cmaes(cmaes::Cmaes::new(start, cmaes?, random)),
            Method::Pso => Self::Pso(pso::Pso::new(start, random)),
            _ => return None,
        })
    }

    pub fn get(&mut self) -> &mut dyn Optimiser {
        match self {
            Self::Ga(optimiser) => optimiser,
            Self::KothurGa(optimiser) => optimiser,
            Self::Cem(optimiser) => optimiser,
            Self::Cmaes(optimiser) => optimiser,
            Self::Pso(optimiser) => optimiser,
        }
    }
}

/// The indices from the fittest down; equals keep their order.
pub(super) fn ranking(fitness: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..fitness.len()).collect();
    order.sort_by(|&a, &b| fitness[b].total_cmp(&fitness[a]));
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::dot;

    const PLAIN: Option<CmaesSettings> = Some(CmaesSettings { smoothing: 0.0 });

    /// The best direction is known, the valley is narrow, and luck is as large as in real games.
    #[test]
    fn each_finds_a_hidden_direction_through_noise() {
        let target = unit_length(vec![3.0, -1.0, 0.5, 2.0, -4.0, 1.0]);
        for method in [Method::Ga, Method::Cem, Method::Cmaes, Method::Pso] {
            let random = &mut Random::new(3);
            let mut optimiser =
                AnyOptimiser::new(method, &Start::new(6, None, 60), PLAIN, random).unwrap();
            for _ in 0..60 {
                let fitness = |point: Point| {
                    let errors = unit_length(point).into_iter().zip(&target).map(|(x, t)| x - t);
                    let loss: f64 = errors.zip(1..).map(|(e, i)| f64::from(5 * i) * e * e).sum();
                    libm::exp(0.3 * random.normal() - loss)
                };
                let fitness: Vec<_> = optimiser.get().ask().into_iter().map(fitness).collect();
                optimiser.get().tell(&fitness, random);
            }
            let cosine = dot(&unit_length(optimiser.get().recommend()), &target);
            assert!(cosine > 0.995, "{method:?} reached {cosine}");
        }
    }

    /// A checkpoint cannot hold a number that is not finite.
    #[test]
    fn each_stays_finite_with_nothing_to_go_by() {
        for method in [Method::Ga, Method::KothurGa, Method::Cem, Method::Cmaes, Method::Pso] {
            for (dimensions, size, fitness) in [(1, 2, 0.0), (3, 3, 1.0), (4, 8, 0.0)] {
                let (random, start) = (&mut Random::new(0), Start::new(dimensions, None, size));
                let mut optimiser = AnyOptimiser::new(method, &start, PLAIN, random).unwrap();
                for _ in 0..20_000 {
                    assert_eq!(optimiser.get().ask().len(), size);
                    optimiser.get().tell(&vec![fitness; size], random);
                }
                let stored = serde_json::to_string(&optimiser).unwrap();
                assert!(!stored.contains("null"), "{stored}");
            }
        }
    }
}
