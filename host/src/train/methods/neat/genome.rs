//! NEAT's genome, with its mutations, its crossover and its measure of compatibility.
//!
//! The weights are the network's integers from the start, so the network that is selected is exactly the one
//! that plays. No genome has a cycle, even through disabled genes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::agent::graph::{Connection, MAX_CONNECTIONS, MAX_HIDDEN, ONE};
use crate::random::Random;

/// The largest size of a weight.
const MAX_WEIGHT: f64 = 6.0;

/// The chance that a child's gene is disabled, if it is in either parent.
const STAYS_DISABLED: f64 = 0.75;

/// The paper's c₃: what a mean difference of 1 between matching weights adds to the distance of two genomes.
/// A gene that only one of them has adds 1.
const WEIGHT_DISTANCE: f64 = 0.4;

/// How many pairs of nodes a mutation tries before it gives up on adding a connection.
const ATTEMPTS: usize = 20;

/// A connection gene. A checkpoint holds thousands, so it stores each as a plain list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredGene", into = "StoredGene")]
struct Gene {
    innovation: u32,
    connection: Connection,
    is_enabled: bool,
}

type StoredGene = (u32, u32, u32, i16, bool);

impl From<StoredGene> for Gene {
    fn from((innovation, from, to, weight, is_enabled): StoredGene) -> Self {
        Self { innovation, connection: Connection { from, to, weight }, is_enabled }
    }
}

impl From<Gene> for StoredGene {
    fn from(Gene { innovation, connection, is_enabled }: Gene) -> Self {
        (innovation, connection.from, connection.to, connection.weight, is_enabled)
    }
}

/// Hands out the numbers of new nodes, and the innovation numbers that mark where a gene came from.
/// The same mutation gets the same numbers throughout a generation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Innovations {
    inputs: u32,
    outputs: u32,
    next_node: u32,
    next_gene: u32,
    /// This generation's new genes, by their two nodes.
    #[serde(skip)]
    genes: HashMap<(u32, u32), u32>,
    /// This generation's new nodes, by the gene that each has split.
    #[serde(skip)]
    nodes: HashMap<u32, u32>,
}

impl Innovations {
    pub fn new(inputs: usize, outputs: usize) -> Self {
        let (inputs, outputs) = (inputs as u32, outputs as u32);
        let (genes, nodes) = Default::default();
        Self { inputs, outputs, next_node: inputs + outputs, next_gene: 0, genes, nodes }
    }

    /// Forgets the mutations so far.
    pub fn begin_generation(&mut self) {
        self.genes.clear();
        self.nodes.clear();
    }

    fn gene(&mut self, connection: Connection) -> Gene {
        let known = self.genes.entry((connection.from, connection.to));
        let innovation = *known.or_insert_with(|| take_next(&mut self.next_gene));
        Gene { innovation, connection, is_enabled: true }
    }

    fn node(&mut self, split: &Gene) -> u32 {
        *self.nodes.entry(split.innovation).or_insert_with(|| take_next(&mut self.next_node))
    }
}

fn take_next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Genome {
    /// The numbers of the hidden nodes.
    pub hidden: Vec<u32>,
    /// In the order of their innovation numbers.
    genes: Vec<Gene>,
}

/// `weight` plus a uniform step of at most `size`.
fn stepped(weight: i16, size: f64, random: &mut Random) -> i16 {
    let one = f64::from(ONE);
    let moved = f64::from(weight) / one + size * (2.0 * random.uniform() - 1.0);
    (moved.clamp(-MAX_WEIGHT, MAX_WEIGHT) * one).round() as i16
}

impl Genome {
    /// The minimal network: no hidden node, and a random weight from each input to each output.
    pub fn minimal(innovations: &mut Innovations, random: &mut Random) -> Self {
        let Innovations { inputs, outputs, .. } = *innovations;
        let pairs =
            (inputs..inputs + outputs).flat_map(|to| (0..inputs).map(move |from| (from, to)));
        let connection = |(from, to)| Connection { from, to, weight: stepped(0, 1.0, random) };
        Self::of(&[], &pairs.map(connection).collect::<Vec<_>>(), innovations)
    }

    /// The genome of a valid network. Its hidden nodes get new numbers.
    pub fn of(hidden: &[u32], connections: &[Connection], innovations: &mut Innovations) -> Self {
        let numbers: Vec<_> =
            hidden.iter().map(|_| take_next(&mut innovations.next_node)).collect();
        let new =
            |node| hidden.iter().position(|&old| old == node).map_or(node, |nth| numbers[nth]);
        let gene = |old: &Connection| {
            innovations.gene(Connection { from: new(old.from), to: new(old.to), ..*old })
        };
        let mut genes: Vec<_> = connections.iter().map(gene).collect();
        genes.sort_by_key(|gene| gene.innovation);
        Self { hidden: numbers, genes }
    }

    /// The connections of the enabled genes.
    pub fn connections(&self) -> Vec<Connection> {
        self.genes.iter().filter(|gene| gene.is_enabled).map(|gene| gene.connection).collect()
    }

    /// Gives each weight a new value with the probability `replaced`, and otherwise a step of at most `size`.
    /// A new value is within the range of a step, or of a minimal network's weights if that is wider.
    pub fn mutate_weights(&mut self, size: f64, replaced: f64, random: &mut Random) {
        for Gene { connection: Connection { weight, .. }, .. } in &mut self.genes {
            *weight = match random.uniform() < replaced {
                true => stepped(0, size.max(1.0), random),
                false => stepped(*weight, size, random),
            };
        }
    }

    /// Connects two nodes that were not connected, with a random weight of at most `size`, unless that would
    /// make a cycle.
    pub fn add_connection(
        &mut self,
        size: f64,
        innovations: &mut Innovations,
        random: &mut Random,
    ) {
        let Innovations { inputs, outputs, .. } = *innovations;
        let sources: Vec<_> = (0..inputs).chain(self.hidden.iter().copied()).collect();
        let targets: Vec<_> =
            (inputs..inputs + outputs).chain(self.hidden.iter().copied()).collect();
        let is_possible = |&(from, to): &(u32, u32)| {
            self.genes.len() < MAX_CONNECTIONS
                && !self
                    .genes
                    .iter()
                    .any(|gene| (gene.connection.from, gene.connection.to) == (from, to))
                && !self.has_path(to, from)
        };
        let mut pick = |nodes: &[u32]| nodes[random.below(nodes.len())];
        if let Some((from, to)) =
            (0..ATTEMPTS).map(|_| (pick(&sources), pick(&targets))).find(is_possible)
        {
            self.insert(innovations.gene(Connection {
                from,
                to,
                weight: stepped(0, size, random),
            }));
        }
    }

    /// Splits a connection with a new node. The connection into the node has a weight of 1, and that out of
    /// it has the old weight, which changes the network as little as can be.
    pub fn add_node(&mut self, innovations: &mut Innovations, random: &mut Random) {
        let enabled: Vec<_> = (0..self.genes.len()).filter(|&i| self.genes[i].is_enabled).collect();
        let has_room = self.hidden.len() < MAX_HIDDEN && self.genes.len() + 2 <= MAX_CONNECTIONS;
        if enabled.is_empty() || !has_room {
            return;
        }
        let split = &mut self.genes[enabled[random.below(enabled.len())]];
        split.is_enabled = false;
        let (old, node) = (split.connection, innovations.node(split));
        self.hidden.push(node);
        self.insert(innovations.gene(Connection { to: node, weight: ONE as i16, ..old }));
        self.insert(innovations.gene(Connection { from: node, ..old }));
    }

    fn insert(&mut self, gene: Gene) {
        let place = self.genes.partition_point(|other| other.innovation < gene.innovation);
        self.genes.insert(place, gene);
    }

    /// Whether genes lead from `start` to `end`, or the two are the same node.
    fn has_path(&self, start: u32, end: u32) -> bool {
        let (mut reached, mut next) = (vec![start], 0);
        while let Some(&node) = reached.get(next) {
            for Gene { connection, .. } in &self.genes {
                if connection.from == node && !reached.contains(&connection.to) {
                    reached.push(connection.to);
                }
            }
            next += 1;
        }
        reached.contains(&end)
    }

    /// For each gene, the other genome's gene with the same innovation number, if it has one.
    fn matches<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Gene, Option<&'a Gene>)> {
        let mut rest = other.genes.iter().peekable();
        self.genes.iter().map(move |gene| {
            while rest.next_if(|theirs| theirs.innovation < gene.innovation).is_some() {}
            (gene, rest.next_if(|theirs| theirs.innovation == gene.innovation))
        })
    }

    /// A child of this genome and a less fit one. It takes each matching gene from either parent, and the
    /// disjoint and excess genes from this one.
    pub fn cross(&self, other: &Self, random: &mut Random) -> Self {
        let inherit = |(own, theirs): (&Gene, Option<&Gene>)| {
            let theirs = theirs.unwrap_or(own);
            let chosen = *[own, theirs][random.below(2)];
            let is_enabled =
                own.is_enabled && theirs.is_enabled || random.uniform() >= STAYS_DISABLED;
            Gene { is_enabled, ..chosen }
        };
        Self { hidden: self.hidden.clone(), genes: self.matches(other).map(inherit).collect() }
    }

    /// The compatibility distance.
    pub fn distance(&self, other: &Self) -> f64 {
        let (mut matching, mut difference) = (0, 0);
        for (own, theirs) in self.matches(other).filter_map(|(own, theirs)| Some((own, theirs?))) {
            matching += 1;
            difference += u32::from(own.connection.weight.abs_diff(theirs.connection.weight));
        }
        let unmatched = self.genes.len() + other.genes.len() - 2 * matching;
        let mean_difference = f64::from(difference) / f64::from(ONE) / matching.max(1) as f64;
        unmatched as f64 + WEIGHT_DISTANCE * mean_difference
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::graph::Graph;

    fn genome(genes: &[StoredGene]) -> Genome {
        Genome { hidden: Vec::new(), genes: genes.iter().map(|&gene| gene.into()).collect() }
    }

    #[test]
    fn genes_are_matched_by_their_innovation_numbers() {
        let fitter = genome(&[(1, 0, 3, 256, true), (2, 1, 3, 0, true), (6, 4, 3, 9, true)]);
        let other = genome(&[
            (1, 0, 3, -256, true),
            (3, 2, 3, 7, true),
            (6, 4, 3, 9, true),
            (8, 0, 5, 1, true),
        ]);
        // Three genes have no match, and the two that have one differ by 2 and by 0.
        assert_eq!([fitter.distance(&other), other.distance(&fitter)], [3.4; 2]);

        let random = &mut Random::new(0);
        let mut weights: Vec<Vec<_>> = (0..20)
            .map(|_| fitter.cross(&other, random).connections().iter().map(|c| c.weight).collect())
            .collect();
        weights.sort();
        weights.dedup();
        assert_eq!(weights, [[-256, 0, 9], [256, 0, 9]]);
    }

    #[test]
    fn the_same_mutation_gets_the_same_numbers_only_within_a_generation() {
        let (innovations, random) = (&mut Innovations::new(1, 1), &mut Random::new(0));
        let parent = Genome::minimal(innovations, random);
        let mut child = |innovations: &mut Innovations| {
            let mut child = parent.clone();
            child.add_node(innovations, random);
            child
        };
        let (first, twin) = (child(innovations), child(innovations));
        let weight = parent.genes[0].connection.weight;
        let expected = [(0, 0, 1, weight, false), (1, 0, 2, 256, true), (2, 2, 1, weight, true)];
        assert_eq!((&first.genes, &twin), (&genome(&expected).genes, &first));
        innovations.begin_generation();
        assert_eq!(child(innovations).distance(&first), 4.0);
    }

    #[test]
    fn a_genome_stays_a_valid_network_however_far_it_grows() {
        let (innovations, random) = (&mut Innovations::new(3, 2), &mut Random::new(0));
        let mut genome = Genome::minimal(innovations, random);
        for _ in 0..2 * MAX_HIDDEN {
            innovations.begin_generation();
            // Crossover enables some genes again.
            genome = genome.cross(&genome, random);
            genome.add_node(innovations, random);
            genome.add_connection(1.0, innovations, random);
            let graph =
                Graph { outputs: 2, hidden: &genome.hidden, connections: &genome.connections() };
            graph.run(&vec![vec![ONE]; 3]).unwrap();
        }
        assert_eq!(genome.hidden.len(), MAX_HIDDEN);
    }
}
