//! NEAT, the neuroevolution of augmenting topologies, which grows a network on the raw cells.
//!
//! [`population`] and [`genome`] are the method itself, for any inputs and outputs. This file lets its
//! networks play.

mod genome;
mod population;

use serde::{Deserialize, Serialize};

use super::cells::Trial;
use super::context::{Context, Stopped};
use super::learner::{GenerationStats, Learner};
use crate::AgentFile;
use crate::agent::{Model, NeatTable, OwnedEvaluator};
use crate::algebra::ranking;
use crate::options::{settings, within};
use crate::random::Random;
use crate::train::settings::Settings;
use genome::{Genome, Innovations};
use population::{Parameters, Population};

/// How many of the fittest networks go to validation.
const FINALISTS: usize = 8;

settings! {
    /// The settings of [`Method::Neat`](crate::train::Method::Neat), beside its [`CellSettings`](super::CellSettings).
    pub struct NeatSettings under "Method" {
        /// The chance that a child gets a new node
        pub node_rate: f64 = 0.1 => within(0.0..=1.0),
        /// The chance that a child gets a new connection
        pub connection_rate: f64 = 0.3 => within(0.0..=1.0),
    }
}

impl NeatSettings {
    /// These networks have many times the weights of one for XOR, and so need gentler mutations of them.
    fn parameters(&self) -> Parameters {
        let Self { node_rate, connection_rate } = *self;
        Parameters { node_rate, connection_rate, step: 0.1, replaced: 0.002, threshold_step: 0.3 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Neat {
    population: Population,
    /// The fittest genomes of the latest generation, best first.
    leaders: Vec<Genome>,
    generation: u64,
}

impl Neat {
    pub fn new(settings: &Settings, random: &mut Random) -> Self {
        let mut innovations =
            Innovations::new(NeatTable::INPUTS, NeatTable::outputs(settings.cells.output));
        let genomes = match settings.starting_evaluator().and_then(OwnedEvaluator::model) {
            Some(Model::Neat(start)) => {
                let genome = Genome::of(&start.hidden, &start.connections, &mut innovations);
                vec![genome; settings.population]
            }
            _ => (0..settings.population)
                .map(|_| Genome::minimal(&mut innovations, random))
                .collect(),
        };
        let population = Population::new(genomes, innovations);
        Self { population, leaders: Vec::new(), generation: 0 }
    }

    /// The evaluator of a genome, or `None` if its outputs could overflow.
    fn evaluator(settings: &Settings, genome: &Genome) -> Option<OwnedEvaluator> {
        let (hidden, connections) = (genome.hidden.clone(), genome.connections());
        let network = NeatTable { output: settings.cells.output, hidden, connections };
        OwnedEvaluator::of(Model::Neat(network)).ok()
    }
}

impl Learner for Neat {
    fn step(
        &mut self,
        settings: &Settings,
        context: &mut Context<'_>,
        random: &mut Random,
    ) -> Result<GenerationStats, Stopped> {
        let genomes = self.population.ask();
        let trial = Trial::new(settings, self.generation, random);
        let (fitness, stats) =
            trial.run(genomes.len(), |nth| Self::evaluator(settings, &genomes[nth]), context)?;
        if stats.best == 0.0 {
            return Err(Stopped::Diverged);
        }
        let leaders = ranking(&fitness).into_iter().take(FINALISTS);
        self.leaders = leaders.map(|nth| genomes[nth].clone()).collect();
        self.population.tell(&fitness, settings.neat.parameters(), random);
        self.generation += 1;
        Ok(stats)
    }

    fn validation_games(&self, settings: &Settings) -> u64 {
        16 * settings.games
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        let evaluators = self.leaders.iter().filter_map(|genome| Self::evaluator(settings, genome));
        evaluators.map(|evaluator| settings.agent(evaluator)).collect()
    }
}
