//! Neuroevolution: Gaussian mutation, elitism and truncation selection, of a network that sees the
//! cells and presses buttons.

mod fitness;
mod genome;
mod safe_mutation;
mod settings;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lanefall_engine::{Board, Stream};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::context::{Context, Stopped};
use super::learner::{GenerationStats, Learner};
use crate::agent::{ButtonsTable, Model, OwnedEvaluator};
use crate::random::Random;
use crate::train::settings::{Preset, Settings};
use crate::{AgentFile, Games};
use fitness::Evaluation;
use safe_mutation::SafeDirections;
pub use settings::NeuroSettings;
use settings::starting_network;
pub(super) use settings::{adapt_defaults, check, check_buttons, set_defaults};

/// How many of the fittest survivors go to validation.
const FINALISTS: usize = 8;
/// Under the fixed cycle, the games get one piece longer after this many generations.
const GENERATIONS_A_PIECE: u64 = 100;

/// The evaluation and the safe directions of each survivor.
type Replayed = (Vec<Option<Evaluation>>, Vec<Arc<SafeDirections>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Neuro {
    /// The fittest networks of the latest generation, best first.
    survivors: Vec<ButtonsTable>,
    generation: u64,
    /// A cache of the safe directions of each survivor's game, by the boards of that game. Most
    /// survivors last for many generations.
    #[serde(skip)]
    directions: HashMap<Vec<Board>, Arc<SafeDirections>>,
}

impl Neuro {
    pub fn new(settings: &Settings) -> Self {
        let survivors = starting_network(settings).into_iter().cloned().collect();
        Self { survivors, generation: 0, directions: HashMap::new() }
    }

    /// Lets the survivors play again, and returns the evaluation and the safe directions of each.
    fn replay_survivors(
        &mut self,
        games: &Games,
        preset: Option<Preset>,
        context: &Context<'_>,
    ) -> Result<Replayed, Stopped> {
        let replay = |genome: &ButtonsTable| {
            let mut boards = Vec::new();
            let evaluation = Evaluation::of(genome.clone(), games, preset, context, |position| {
                boards.push(position.board());
            })?;
            let known = self.directions.get(&boards).cloned();
            let directions = known.unwrap_or_else(|| SafeDirections::of(&boards).into());
            Ok(((evaluation, directions.clone()), (boards, directions)))
        };
        let (by_survivor, by_boards) =
            self.survivors.par_iter().map(replay).collect::<Result<(Replayed, _), _>>()?;
        self.directions = by_boards;
        Ok(by_survivor)
    }

    /// Makes the `nth` candidate of the next generation from its own random generator. A candidate
    /// that survives is made a second time, so that the population is never held in memory.
    fn candidate(
        &self,
        settings: &NeuroSettings,
        nth: usize,
        directions: &[Arc<SafeDirections>],
        random: &Random,
    ) -> ButtonsTable {
        let random = &mut random.clone();
        let parent = match self.survivors.len() {
            0 => return random_genome(settings, random),
            _ if nth < self.elite(settings) => return self.survivors[nth].clone(),
            count => random.below(count.min(settings.parents as usize)),
        };
        let mut child = self.survivors[parent].clone();
        if settings.safe_mutations > 0.0 && random.uniform() < settings.safe_mutations {
            genome::mutate_safely(&mut child, &directions[parent], settings.noise, random);
        } else if random.uniform() < settings.patches {
            (0..=random.below(5))
                .for_each(|_| genome::mutate_patch(&mut child, settings.noise, random));
        } else {
            genome::mutate(&mut child, settings.noise, settings.mutation_rate, random);
        }
        child
    }

    /// How many survivors enter the next generation unchanged.
    fn elite(&self, settings: &NeuroSettings) -> usize {
        self.survivors.len().min(settings.elite as usize)
    }

    /// The games of the next generation.
    fn games(&self, settings: &Settings) -> Games {
        let count = if settings.rules.has_cycle() { 1 } else { settings.games };
        let mut games = settings
            .games(Stream::Training, self.generation * count..(self.generation + 1) * count);
        // Under the fixed cycle every game is the same. Once the end of that game has been tuned,
        // no change to its start can raise the fitness, so the game starts short and grows by a
        // piece at a time.
        if settings.rules.has_cycle() && settings.preset().is_none() && settings.from.is_none() {
            let revealed = 5 + self.generation / GENERATIONS_A_PIECE;
            games.caps =
                games.caps.with_pieces(revealed.min(settings.max_pieces.unwrap_or(u64::MAX)));
        }
        games
    }
}

fn random_genome(settings: &NeuroSettings, random: &mut Random) -> ButtonsTable {
    let mut random_genome = genome::blank(&settings.layers);
    genome::mutate(&mut random_genome, settings.noise, 1.0, random);
    if settings.patches > 0.0 {
        random_genome.layers[0].weights.fill(0);
        (0..20).for_each(|_| {
            genome::mutate_patch(&mut random_genome, settings.noise, random);
        });
    }
    random_genome
}

impl Learner for Neuro {
    fn step(
        &mut self,
        settings: &Settings,
        context: &mut Context<'_>,
        random: &mut Random,
    ) -> Result<GenerationStats, Stopped> {
        let (games, preset) = (self.games(settings), settings.preset());
        let (mut evaluations, directions) = match settings.neuro.safe_mutations > 0.0 {
            true => context.arena.install(|| self.replay_survivors(&games, preset, context))?,
            false => Default::default(),
        };
        evaluations.truncate(self.elite(&settings.neuro));
        let generators: Vec<_> = (0..settings.population).map(|_| random.fork()).collect();
        let candidate =
            |nth: usize| self.candidate(&settings.neuro, nth, &directions, &generators[nth]);
        context.offer(settings.population, |nth| {
            Some(settings.agent(OwnedEvaluator::of(Model::Buttons(candidate(nth))).ok()?))
        })?;
        let evaluation = |nth| Evaluation::of(candidate(nth), &games, preset, context, |_| {});
        evaluations.extend(context.map(evaluations.len()..settings.population, evaluation)?);

        // Children win ties against the elite, so that neutral mutations can accumulate.
        let evaluations = evaluations.into_iter().enumerate().rev();
        let mut ranked: Vec<_> =
            evaluations.filter_map(|(nth, evaluation)| Some((nth, evaluation?))).collect();
        ranked.sort_by(|a, b| b.1.fitness.total_cmp(&a.1.fitness));
        let best = ranked.first().ok_or(Stopped::Diverged)?.1.fitness;
        let mean = ranked.iter().map(|one| one.1.fitness).sum::<f64>() / ranked.len() as f64;
        let pieces = ranked.iter().map(|one| one.1.pieces).sum();
        // Duplicates are dropped, since copies of the fittest network would crowd out all the
        // others.
        if settings.preset().is_none() {
            match settings.rules.has_cycle() {
                true => {
                    let mut seen = HashSet::new();
                    ranked.retain(|one| seen.insert(one.1.last_rows.clone()));
                }
                false => ranked.dedup_by_key(|one| one.1.fitness),
            }
        }
        let kept = ranked.iter().take(settings.neuro.elite.max(settings.neuro.parents) as usize);
        self.survivors = kept
            .map(|&(nth, _)| self.candidate(&settings.neuro, nth, &directions, &generators[nth]))
            .collect();
        self.generation += 1;
        Ok(GenerationStats { best, mean, games: games.count(), pieces })
    }

    fn validation_games(&self, settings: &Settings) -> u64 {
        settings.games * if settings.rules.has_cycle() { 1 } else { 256 }
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        let evaluators = self
            .survivors
            .iter()
            .filter_map(|table| OwnedEvaluator::of(Model::Buttons(table.clone())).ok());
        // Under the fixed cycle fitness has no noise, so the first survivor is certainly the best.
        evaluators
            .take(if settings.rules.has_cycle() { 1 } else { FINALISTS })
            .map(|evaluator| settings.agent(evaluator))
            .collect()
    }
}
