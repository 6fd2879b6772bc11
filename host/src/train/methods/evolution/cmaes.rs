//! The covariance matrix adaptation evolution strategy, with Hansen's default constants.
//!
//! It samples through a Cholesky factor, so it needs no eigenvalues. Only direction matters, so
//! after each generation the mean and the step size are scaled together until the mean has length 1.

use serde::{Deserialize, Serialize};

use super::optimiser::{Optimiser, Point, Start};
use crate::algebra::{Matrix, cholesky, dot, length, ranking};
use crate::options::{self, settings, within};
use crate::random::Random;

/// The smallest and the largest step size. With a smaller one, the noise in fitness would hide
/// every difference between candidates.
const STEP_SIZES: (f64, f64) = (0.01, 1.0);

settings! {
    /// The settings of [`Method::Cmaes`](crate::train::Method::Cmaes).
    pub struct CmaesSettings under "Method" {
        /// How far each generation moves the covariance toward the identity. Without that, noise alone narrows
        /// the covariance until the search stops moving in some directions
        pub smoothing: f64 = 0.05 => within(0.0..=1.0),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cmaes {
    #[serde(with = "options::stored")]
    settings: CmaesSettings,
    mean: Point,
    step: f64,
    /// The mean of this matrix's diagonal is kept at 1, so that `step` alone holds the scale.
    covariance: Matrix,
    step_path: Point,
    covariance_path: Point,
    /// The standard normal vectors behind this generation's candidates.
    samples: Vec<Point>,
}

impl Cmaes {
    pub fn new(start: &Start, settings: CmaesSettings, random: &mut Random) -> Self {
        let n = start.centre.len();
        Self {
            settings,
            mean: start.centre.clone(),
            step: start.spread,
            covariance: (0..n).map(|i| (0..n).map(|j| f64::from(i == j)).collect()).collect(),
            step_path: vec![0.0; n],
            covariance_path: vec![0.0; n],
            samples: (0..start.population).map(|_| random.normals(n)).collect(),
        }
    }

    /// Multiplies each sample by the Cholesky factor of the covariance.
    fn directions(&self) -> Vec<Point> {
        let factor = cholesky(&self.covariance, 1e-9);
        self.samples.iter().map(|z| factor.iter().map(|row| dot(row, z)).collect()).collect()
    }

    /// Normalises the covariance and the mean, applies the smoothing, and bounds the step size.
    fn rescale(&mut self) {
        let n = self.mean.len();
        let variance = (0..n).map(|i| self.covariance[i][i]).sum::<f64>() / n as f64;
        self.covariance.iter_mut().flatten().for_each(|c| *c /= variance);
        for (i, row) in self.covariance.iter_mut().enumerate() {
            row.iter_mut().for_each(|c| *c *= 1.0 - self.settings.smoothing);
            row[i] += self.settings.smoothing;
        }
        self.covariance_path.iter_mut().for_each(|p| *p /= variance.sqrt());
        let length = length(&self.mean).max(f64::MIN_POSITIVE);
        self.mean.iter_mut().for_each(|m| *m /= length);
        self.step = (self.step * variance.sqrt() / length).clamp(STEP_SIZES.0, STEP_SIZES.1);
    }
}

impl Optimiser for Cmaes {
    fn ask(&self) -> Vec<Point> {
        let candidate =
            |y: Point| self.mean.iter().zip(y).map(|(m, y)| m + self.step * y).collect();
        self.directions().into_iter().map(candidate).collect()
    }

    fn tell(&mut self, fitness: &[f64], random: &mut Random) {
        let (dimensions, parents) = (self.mean.len(), fitness.len() / 2);
        let raw: Vec<_> =
            (1..=parents).map(|rank| libm::log((parents as f64 + 0.5) / rank as f64)).collect();
        let total: f64 = raw.iter().sum();
        let weights: Vec<_> = raw.iter().map(|weight| weight / total).collect();
        let (order, directions) = (ranking(fitness), self.directions());
        let recombine = |of: &dyn Fn(usize) -> f64| -> f64 {
            order.iter().zip(&weights).map(|(&k, weight)| weight * of(k)).sum()
        };

        let (n, mu_eff) = (dimensions as f64, 1.0 / dot(&weights, &weights));
        let c_step = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let damping = 1.0 + c_step + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0);
        let c_path = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        let c_one = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let c_mu = (2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0) * (n + 2.0) + mu_eff))
            .min(1.0 - c_one);
        let follow = |path: f64, c: f64, shift: f64| {
            (1.0 - c) * path + (c * (2.0 - c) * mu_eff).sqrt() * shift
        };

        for (i, mean) in self.mean.iter_mut().enumerate() {
            let shift = recombine(&|k| directions[k][i]);
            *mean += self.step * shift;
            self.covariance_path[i] = follow(self.covariance_path[i], c_path, shift);
            self.step_path[i] =
                follow(self.step_path[i], c_step, recombine(&|k| self.samples[k][i]));
        }
        for (i, row) in self.covariance.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                *entry = (1.0 - c_one - c_mu) * *entry
                    + c_one * self.covariance_path[i] * self.covariance_path[j]
                    + c_mu * recombine(&|k| directions[k][i] * directions[k][j]);
            }
        }
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        self.step *=
            libm::exp(c_step / damping * (length(&self.step_path) / expected_length - 1.0));
        self.rescale();
        self.samples.fill_with(|| random.normals(dimensions));
    }

    fn recommend(&self) -> Point {
        self.mean.clone()
    }
}
