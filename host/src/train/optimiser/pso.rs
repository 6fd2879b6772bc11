//! Particle swarm optimisation, for noisy fitness.
//!
//! A plain swarm remembers each particle's best score for ever, so it is soon drawn to places that
//! were merely lucky. Here each memory plays again in every generation and keeps a running mean,
//! and particles follow one of the leading memories rather than the single best.

use serde::{Deserialize, Serialize};

use super::{Optimiser, Point, Random, Start, ranking};
use crate::algebra::{centroid, unit_length};

/// Clerc and Kennedy's constriction constants.
const INERTIA: f64 = 0.7298;
const PULL: f64 = 1.496_18;
/// The share of the memories that lead.
const LEADERS: f64 = 0.25;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::train) struct Pso {
    particles: Vec<Particle>,
    /// The candidates of a generation: the positions, then as many of the memories as fit.
    population: usize,
    centre: Point,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Particle {
    position: Point,
    velocity: Point,
    memory: Point,
    /// The mean of the memory's scores, and their number.
    score: f64,
    trials: u32,
}

impl Pso {
    pub(super) fn new(start: &Start, random: &mut Random) -> Self {
        let count = start.population.div_ceil(2);
        let (positions, memories) = (start.scatter(count, random), start.scatter(count, random));
        let particle = |(position, memory): (Point, _)| Particle {
            velocity: vec![0.0; position.len()],
            position,
            memory,
            score: 0.0,
            trials: 0,
        };
        let particles = positions.into_iter().zip(memories).map(particle).collect();
        Self { particles, population: start.population, centre: start.centre.clone() }
    }
}

impl Optimiser for Pso {
    fn ask(&self) -> Vec<Point> {
        let positions = self.particles.iter().map(|particle| &particle.position);
        let memories = self.particles.iter().map(|particle| &particle.memory);
        positions.chain(memories).take(self.population).cloned().collect()
    }

    fn tell(&mut self, fitness: &[f64], random: &mut Random) {
        // Logarithms, so that one lucky game does not outweigh many honest ones.
        let scores: Vec<_> = fitness.iter().map(|&fitness| libm::log1p(fitness)).collect();
        let (of_positions, of_memories) = scores.split_at(self.particles.len());
        for (particle, score) in self.particles.iter_mut().zip(of_memories) {
            particle.trials += 1;
            particle.score += (score - particle.score) / f64::from(particle.trials);
        }
        // Before any new memory comes in, whose one score was picked for being high.
        let order = ranking(&self.particles.iter().map(|p| p.score).collect::<Vec<_>>());
        let leaders = order.iter().take((order.len() as f64 * LEADERS).ceil() as usize);
        let leaders: Vec<_> = leaders.map(|&i| self.particles[i].memory.clone()).collect();
        self.centre = centroid(&leaders);

        for (particle, &score) in self.particles.iter_mut().zip(of_positions) {
            let Particle { position, velocity, memory, .. } = particle;
            if score > particle.score {
                (*memory, particle.score, particle.trials) = (position.clone(), score, 0);
            }
            let leader = &leaders[random.below(leaders.len())];
            for (i, x) in position.iter_mut().enumerate() {
                let pull =
                    random.uniform() * (memory[i] - *x) + random.uniform() * (leader[i] - *x);
                velocity[i] = INERTIA * velocity[i] + PULL * pull;
                *x += velocity[i];
            }
            *position = unit_length(std::mem::take(position));
        }
    }

    fn recommend(&self) -> Point {
        self.centre.clone()
    }
}
