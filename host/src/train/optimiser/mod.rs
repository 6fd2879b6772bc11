//! Optimisers that ask and tell. They know nothing of Tetris, threads or files.

mod ga;
mod kothur;

use serde::{Deserialize, Serialize};

pub(super) use ga::Ga;
pub(super) use kothur::KothurGa;

use super::Random;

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

/// Any optimiser, in a form that serialises.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AnyOptimiser {
    Ga(Ga),
    KothurGa(KothurGa),
}

impl AnyOptimiser {
    pub fn get(&self) -> &dyn Optimiser {
        match self {
            Self::Ga(optimiser) => optimiser,
            Self::KothurGa(optimiser) => optimiser,
        }
    }

    pub fn get_mut(&mut self) -> &mut dyn Optimiser {
        match self {
            Self::Ga(optimiser) => optimiser,
            Self::KothurGa(optimiser) => optimiser,
        }
    }
}

/// The indices from the fittest down; equals keep their order.
pub(super) fn ranking(fitness: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..fitness.len()).collect();
    order.sort_by(|&a, &b| fitness[b].total_cmp(&fitness[a]));
    order
}

/// The point of length 1 in the same direction.
pub(super) fn normalised(mut point: Point) -> Point {
    let length = point.iter().map(|x| x * x).sum::<f64>().sqrt();
    if length > 0.0 {
        point.iter_mut().for_each(|x| *x /= length);
    }
    point
}

/// The mean of one or more points.
pub(super) fn centroid(points: &[impl AsRef<[f64]>]) -> Point {
    let sum = |i| points.iter().map(|point| point.as_ref()[i]).sum::<f64>();
    (0..points[0].as_ref().len()).map(|i| sum(i) / points.len() as f64).collect()
}
