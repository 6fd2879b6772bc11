//! Particle swarm optimisation, for noisy fitness.
//!
//! A plain swarm keeps each particle's best score for ever, so it is soon drawn to positions that
//! were merely lucky. Here each personal best plays again in every generation and keeps a running
//! mean of its scores. A particle follows one of the leading personal bests, rather than the single
//! best.

use serde::{Deserialize, Serialize};

use super::optimiser::{Optimiser, Point, Start};
use crate::algebra::{centroid, ranking, unit_length};
use crate::random::Random;

/// Clerc and Kennedy's constriction constants.
const INERTIA: f64 = 0.7298;
const ACCELERATION: f64 = 1.496_18;
/// The share of the personal bests that other particles follow.
const LEADERS: f64 = 0.25;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pso {
    particles: Vec<Particle>,
    /// The number of candidates in a generation. They are the particles' positions, and then as
    /// many personal bests as fit.
    population: usize,
    centre: Point,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Particle {
    position: Point,
    velocity: Point,
    /// The best position that the particle has visited.
    personal_best: Point,
    /// The mean score of the personal best, and the number of scores in that mean.
    score: f64,
    trials: u32,
}

impl Pso {
    pub fn new(start: &Start, random: &mut Random) -> Self {
        let count = start.population.div_ceil(2);
        let (positions, personal_bests) =
            (start.scatter(count, random), start.scatter(count, random));
        let particle = |(position, personal_best): (Point, _)| Particle {
            velocity: vec![0.0; position.len()],
            position,
            personal_best,
            score: 0.0,
            trials: 0,
        };
        let particles = positions.into_iter().zip(personal_bests).map(particle).collect();
        Self { particles, population: start.population, centre: start.centre.clone() }
    }
}

impl Optimiser for Pso {
    fn ask(&self) -> Vec<Point> {
        let positions = self.particles.iter().map(|particle| &particle.position);
        let personal_bests = self.particles.iter().map(|particle| &particle.personal_best);
        positions.chain(personal_bests).take(self.population).cloned().collect()
    }

    fn tell(&mut self, fitness: &[f64], random: &mut Random) {
        // A score is the logarithm of fitness, so that one lucky game does not outweigh many
        // ordinary ones.
        let scores: Vec<_> = fitness.iter().map(|&fitness| libm::log1p(fitness)).collect();
        let (of_positions, of_personal_bests) = scores.split_at(self.particles.len());
        for (particle, score) in self.particles.iter_mut().zip(of_personal_bests) {
            particle.trials += 1;
            particle.score += (score - particle.score) / f64::from(particle.trials);
        }
        // The leaders are chosen before any personal best is replaced, because a new one has only
        // one score, which was selected for being high.
        let order = ranking(&self.particles.iter().map(|p| p.score).collect::<Vec<_>>());
        let leaders = order.iter().take((order.len() as f64 * LEADERS).ceil() as usize);
        let leaders: Vec<_> = leaders.map(|&i| self.particles[i].personal_best.clone()).collect();
        self.centre = centroid(&leaders);

        for (particle, &score) in self.particles.iter_mut().zip(of_positions) {
            let Particle { position, velocity, personal_best, .. } = particle;
            if score > particle.score {
                (*personal_best, particle.score, particle.trials) = (position.clone(), score, 0);
            }
            let leader = &leaders[random.below(leaders.len())];
            for (i, x) in position.iter_mut().enumerate() {
                let pull = random.uniform() * (personal_best[i] - *x)
                    + random.uniform() * (leader[i] - *x);
                velocity[i] = INERTIA * velocity[i] + ACCELERATION * pull;
                *x += velocity[i];
            }
            *position = unit_length(std::mem::take(position));
        }
    }

    fn recommend(&self) -> Point {
        self.centre.clone()
    }
}
