//! NEAT's population: species, fitness sharing and reproduction. It knows nothing of Tetris.
//!
//! The method and its constants are from Stanley and Miikkulainen, "Evolving Neural Networks through
//! Augmenting Topologies" (2002). As in their article of 2004 on competitive coevolution, distances are not
//! divided by the size of the genome, and the threshold of compatibility may move to keep about ten species.

use serde::{Deserialize, Serialize};

use super::genome::{Genome, Innovations};
use crate::algebra::ranking;
use crate::random::Random;

/// The threshold of compatibility at the start.
const FIRST_THRESHOLD: f64 = 3.0;
const TARGET_SPECIES: usize = 10;

/// A species that has not improved for this many generations has no offspring, unless it has the fittest genome.
const STAGNATION: u32 = 15;

/// The champion of a species with more members than this enters the next generation unchanged.
const CHAMPION_SPECIES: usize = 5;

/// The share of a species that may be parents. The paper gives no figure for this.
const PARENTS: f64 = 0.2;

/// The chances that a child has one parent alone, that its second is of another species, and that its
/// weights are mutated.
const NO_CROSSOVER: f64 = 0.25;
const INTERSPECIES: f64 = 0.001;
const WEIGHT_MUTATION: f64 = 0.8;

/// The parameters that depend on the task.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parameters {
    /// The chance of a new node.
    pub node_rate: f64,
    /// The chance of a new connection.
    pub connection_rate: f64,
    /// The largest step of a weight, and the largest weight of a new connection.
    pub step: f64,
    /// The chance that a weight gets a new value instead of a step.
    pub replaced: f64,
    /// How far the threshold of compatibility moves in a generation, toward [`TARGET_SPECIES`] species.
    pub threshold_step: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Species {
    /// A genome belongs to the first species whose representative is near enough.
    representative: Genome,
    best_fitness: f64,
    /// The generations since `best_fitness` last rose.
    stagnation: u32,
    /// Indices of the population, fittest first. They hold only while a generation is being told.
    #[serde(skip)]
    members: Vec<usize>,
}

impl Species {
    fn parent(&self, random: &mut Random) -> usize {
        self.members[random.below(1 + (PARENTS * self.members.len() as f64) as usize)]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Population {
    genomes: Vec<Genome>,
    species: Vec<Species>,
    innovations: Innovations,
    threshold: f64,
}

impl Population {
    /// Starts from some genomes, whose numbers came from `innovations`.
    pub fn new(genomes: Vec<Genome>, innovations: Innovations) -> Self {
        Self { genomes, species: Vec::new(), innovations, threshold: FIRST_THRESHOLD }
    }

    /// The candidates of this generation.
    pub fn ask(&self) -> &[Genome] {
        &self.genomes
    }

    /// Takes the fitness of each candidate, which is never negative, and makes the next generation.
    pub fn tell(&mut self, fitness: &[f64], parameters: Parameters, random: &mut Random) {
        self.speciate(fitness);
        let (direction, step) =
            (self.species.len().cmp(&TARGET_SPECIES), parameters.threshold_step);
        self.threshold = (self.threshold + step * f64::from(direction as i8)).max(step);
        self.innovations.begin_generation();
        let mut children = Vec::with_capacity(fitness.len());
        for (species, count) in self.offspring_counts(fitness).into_iter().enumerate() {
            let members = &self.species[species].members;
            let keeps_champion = count > 0 && members.len() > CHAMPION_SPECIES;
            children.extend(keeps_champion.then(|| self.genomes[members[0]].clone()));
            for _ in usize::from(keeps_champion)..count {
                let child = self.child(species, fitness, random);
                children.push(self.mutated(child, parameters, random));
            }
        }
        for Species { representative, members, .. } in &mut self.species {
            *representative = self.genomes[members[random.below(members.len())]].clone();
        }
        self.genomes = children;
    }

    /// Sorts the genomes into species, and drops the species that get none.
    fn speciate(&mut self, fitness: &[f64]) {
        self.species.iter_mut().for_each(|species| species.members.clear());
        for nth in ranking(fitness) {
            let genome = &self.genomes[nth];
            let is_near = |one: &&mut Species| one.representative.distance(genome) < self.threshold;
            match self.species.iter_mut().find(is_near) {
                Some(species) => species.members.push(nth),
                None => self.species.push(Species {
                    representative: genome.clone(),
                    best_fitness: 0.0,
                    stagnation: 0,
                    members: vec![nth],
                }),
            }
        }
        self.species.retain(|species| !species.members.is_empty());
        for species in &mut self.species {
            let best = fitness[species.members[0]];
            species.stagnation =
                if best > species.best_fitness { 0 } else { species.stagnation + 1 };
            species.best_fitness = species.best_fitness.max(best);
        }
    }

    /// Explicit fitness sharing: each genome's fitness is divided by the size of its species, and a species has
    /// offspring in proportion to the sum of those.
    fn offspring_counts(&self, fitness: &[f64]) -> Vec<usize> {
        let top = fitness.iter().copied().fold(0.0, f64::max);
        let share = |Species { members, stagnation, .. }: &Species| {
            let mean = members.iter().map(|&nth| fitness[nth]).sum::<f64>() / members.len() as f64;
            let may_breed = *stagnation < STAGNATION || fitness[members[0]] == top;
            if may_breed { mean.max(f64::MIN_POSITIVE) } else { 0.0 }
        };
        let shares: Vec<_> = self.species.iter().map(share).collect();
        // Rounding the running total makes the counts add up to the population.
        let (total, mut running, mut given) = (shares.iter().sum::<f64>(), 0.0, 0);
        let count = |share: f64| {
            running += share;
            let due = (running / total * fitness.len() as f64).round() as usize;
            due - std::mem::replace(&mut given, due)
        };
        shares.into_iter().map(count).collect()
    }

    /// A child of a species, before its mutations.
    fn child(&self, species: usize, fitness: &[f64], random: &mut Random) -> Genome {
        let first = self.species[species].parent(random);
        if random.uniform() < NO_CROSSOVER {
            return self.genomes[first].clone();
        }
        let is_foreign = random.uniform() < INTERSPECIES;
        let species = if is_foreign { random.below(self.species.len()) } else { species };
        let second = self.species[species].parent(random);
        let [fitter, other] =
            if fitness[second] > fitness[first] { [second, first] } else { [first, second] };
        self.genomes[fitter].cross(&self.genomes[other], random)
    }

    fn mutated(
        &mut self,
        mut child: Genome,
        parameters: Parameters,
        random: &mut Random,
    ) -> Genome {
        if random.uniform() < WEIGHT_MUTATION {
            child.mutate_weights(parameters.step, parameters.replaced, random);
        }
        if random.uniform() < parameters.node_rate {
            child.add_node(&mut self.innovations, random);
        }
        if random.uniform() < parameters.connection_rate {
            child.add_connection(parameters.step, &mut self.innovations, random);
        }
        child
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::graph::{Graph, ONE, sigmoid};

    /// The paper's rates and fixed threshold. It does not give the size of a step.
    const PAPER: Parameters = Parameters {
        node_rate: 0.03,
        connection_rate: 0.05,
        step: 2.5,
        replaced: 0.1,
        threshold_step: 0.0,
    };

    /// Runs the paper's experiment, with its population and fitness. Returns the first network that is right in
    /// all four cases, and the number of generations up to it.
    fn solve_xor(seed: u64) -> Option<(Genome, u32)> {
        let inputs = [vec![0, 0, ONE, ONE], vec![0, ONE, 0, ONE], vec![ONE; 4]];
        let errors = |genome: &Genome| -> Vec<f64> {
            let graph =
                Graph { outputs: 1, hidden: &genome.hidden, connections: &genome.connections() };
            let cases = graph.run(&inputs).unwrap().remove(0).into_iter().zip([0, ONE, ONE, 0]);
            cases
                .map(|(sum, right)| f64::from((sigmoid(sum) - right).abs()) / f64::from(ONE))
                .collect()
        };
        let (mut innovations, random) = (Innovations::new(3, 1), &mut Random::new(seed));
        let genomes = (0..150).map(|_| Genome::minimal(&mut innovations, random)).collect();
        let mut population = Population::new(genomes, innovations);
        for generation in 1..=200 {
            let errors: Vec<_> = population.ask().iter().map(errors).collect();
            if let Some(nth) = errors.iter().position(|own| own.iter().all(|&error| error < 0.5)) {
                return Some((population.ask()[nth].clone(), generation));
            }
            let fitness = |own: &Vec<f64>| (4.0 - own.iter().sum::<f64>()).powi(2);
            population.tell(&errors.iter().map(fitness).collect::<Vec<_>>(), PAPER, random);
            assert_eq!(population.ask().len(), 150);
        }
        None
    }

    #[test]
    fn it_solves_xor_on_at_least_95_of_100_seeds() {
        let solved: Vec<_> = (0..100).filter_map(solve_xor).collect();
        let mean = |of: fn(&(Genome, u32)) -> usize| {
            solved.iter().map(of).sum::<usize>() as f64 / solved.len() as f64
        };
        println!(
            "{} solved, in a mean of {:.1} generations, with {:.2} hidden nodes and {:.1} connections",
            solved.len(),
            mean(|one| one.1 as usize),
            mean(|one| one.0.hidden.len()),
            mean(|one| one.0.connections().len()),
        );
        assert!(solved.len() >= 95);
        assert!(solved.iter().all(|one| !one.0.hidden.is_empty()), "XOR needs a hidden node");
    }

    #[test]
    fn species_share_their_fitness_and_stagnant_ones_die_out() {
        let (mut innovations, random) = (Innovations::new(2, 1), &mut Random::new(0));
        let plain = Genome::minimal(&mut innovations, random);
        let mut grown = plain.clone();
        (0..3).for_each(|_| grown.add_node(&mut innovations, random));
        let mut population = Population::new([vec![plain; 9], vec![grown]].concat(), innovations);
        let fitness = [vec![3.0; 9], vec![2.0]].concat();
        // The lone newcomer gets two fifths of the offspring, although nine others are fitter.
        for _ in 0..STAGNATION {
            population.speciate(&fitness);
            assert_eq!(population.offspring_counts(&fitness), [6, 4]);
        }
        population.speciate(&fitness);
        assert_eq!(population.offspring_counts(&fitness), [10, 0]);
    }
}
