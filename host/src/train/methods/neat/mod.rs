//! NEAT, the neuroevolution of augmenting topologies, which grows a network on the raw cells.
//!
//! [`population`] and [`genome`] are the method itself, for any inputs and outputs. This file lets its
//! networks play.

mod genome;
mod population;

use serde::{Deserialize, Serialize};

use super::cells::{CellSettings, Trial};
use super::context::{Context, Stopped};
use super::learner::{GenerationStats, Learner};
use crate::AgentFile;
use crate::agent::{Model, NeatTable, OwnedEvaluator};
use crate::algebra::ranking;
use crate::random::Random;
use crate::train::settings::{Hyperparameter, Settings, SettingsError};
use genome::{Genome, Innovations};
use population::{Parameters, Population};

/// How many of the fittest networks go to validation.
const FINALISTS: usize = 8;

/// Each field is described at the [`Hyperparameter`] of the same name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct NeatSettings {
    node_rate: f64,
    connection_rate: f64,
}

impl Default for NeatSettings {
    fn default() -> Self {
        Self { node_rate: 0.1, connection_rate: 0.3 }
    }
}

impl NeatSettings {
    pub fn set(
        &mut self,
        given: &Hyperparameter,
        cells: &mut CellSettings,
    ) -> Result<(), SettingsError> {
        use Hyperparameter::{ConnectionRate, NodeRate};
        match *given {
            NodeRate(chance) => self.node_rate = given.within(chance, 0.0..=1.0)?,
            ConnectionRate(chance) => self.connection_rate = given.within(chance, 0.0..=1.0)?,
            _ => cells.set(given)?,
        }
        Ok(())
    }

    /// These networks have many times the weights of one for XOR, and so need gentler mutations of them.
    fn parameters(self) -> Parameters {
        let Self { node_rate, connection_rate } = self;
        Parameters { node_rate, connection_rate, step: 0.1, replaced: 0.002, threshold_step: 0.3 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Neat {
    cells: CellSettings,
    #[serde(rename = "own")]
    hyperparameters: NeatSettings,
    population: Population,
    /// The fittest genomes of the latest generation, best first.
    leaders: Vec<Genome>,
    generation: u64,
}

impl Neat {
    pub fn new(
        settings: &Settings,
        cells: CellSettings,
        hyperparameters: NeatSettings,
        random: &mut Random,
    ) -> Self {
        let mut innovations = Innovations::new(NeatTable::INPUTS, NeatTable::outputs(cells.output));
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
        Self { cells, hyperparameters, population, leaders: Vec::new(), generation: 0 }
    }

    /// The evaluator of a genome, or `None` if its outputs could overflow.
    fn evaluator(&self, genome: &Genome) -> Option<OwnedEvaluator> {
        let (hidden, connections) = (genome.hidden.clone(), genome.connections());
        let network = NeatTable { output: self.cells.output, hidden, connections };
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
        let trial = Trial::new(settings, self.cells, self.generation, random);
        let (fitness, stats) =
            trial.run(genomes.len(), |nth| self.evaluator(&genomes[nth]), context)?;
        if stats.best == 0.0 {
            return Err(Stopped::Diverged);
        }
        let leaders = ranking(&fitness).into_iter().take(FINALISTS);
        self.leaders = leaders.map(|nth| genomes[nth].clone()).collect();
        self.population.tell(&fitness, self.hyperparameters.parameters(), random);
        self.generation += 1;
        Ok(stats)
    }

    fn validation_games(&self, settings: &Settings) -> u64 {
        16 * settings.games
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        let evaluators = self.leaders.iter().filter_map(|genome| self.evaluator(genome));
        evaluators.map(|evaluator| settings.agent(evaluator)).collect()
    }
}
