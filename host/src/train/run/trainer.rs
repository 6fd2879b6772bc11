//! The state of a training run, which advances a generation at a time.

use lanefall_engine::Stream;
use serde::{Deserialize, Serialize};

use super::validation::{self, Validated};
use crate::algebra::unit_length;
use crate::error::Message;
use crate::random::Random;
use crate::train::methods::{AnyLearner, Context, GenerationStats, Stopped};
use crate::train::settings::{Objective, Settings};
use crate::{AgentFile, Summary};

/// What one generation of a run measured. It serialises as a line of `train --json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Generation {
    /// The number of the generation. Generation 0 is the starting population.
    pub generation: u32,
    /// The highest fitness of a candidate: its lines per death, or its mean score. `dqn` gives the
    /// highest of the run so far, and `neuro`, `conv` and `neat` have a fitness of their own.
    pub best: f64,
    /// The mean fitness of the candidates. With splitting, it is their geometric mean.
    pub mean: f64,
    /// The number of pieces played in this generation and all before it.
    pub pieces: u64,
    /// The number of games that each candidate played, which is 0 with splitting.
    pub games: u64,
}

/// A measurement of the most promising agent after a generation. Reports draw these, and they have
/// no effect on the result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Milestone {
    /// The number of the generation.
    pub generation: u32,
    /// The agent's fitness on games that are the same for every milestone, and are never used for
    /// selection.
    pub validation: f64,
    /// The agent's weights, scaled to length 1. The list is empty for a network.
    pub weights: Vec<f64>,
}

/// The state of a training run. The result depends on nothing else, so a checkpoint of this is
/// enough to resume.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trainer {
    pub(super) settings: Settings,
    learner: AnyLearner,
    random: Random,
    /// The number of generations that are finished.
    pub(super) generation: u32,
    pieces: u64,
}

impl Trainer {
    /// Starts a run.
    pub(super) fn new(settings: Settings) -> Self {
        let mut random = Random::new(settings.seed);
        let learner = AnyLearner::new(&settings, &mut random);
        Self { settings, learner, random, generation: 0, pieces: 0 }
    }

    /// Plays one generation.
    pub(super) fn step(&mut self, context: &mut Context<'_>) -> Result<Generation, Stopped> {
        let scores = self.learner.get().step(&self.settings, context, &mut self.random)?;
        let GenerationStats { best, mean, games, pieces } = scores;
        self.pieces += pieces;
        self.generation += 1;
        Ok(Generation { generation: self.generation - 1, best, mean, pieces: self.pieces, games })
    }

    /// Starts a run that keeps no checkpoint, for a benchmark.
    pub fn unsaved(training: &crate::train::Training) -> crate::error::Result<Self> {
        training.settings().map(Self::new)
    }

    /// Plays one generation, and returns the number of pieces that it played.
    pub fn play_generation(
        &mut self,
        arena: &mut crate::Arena,
        backend: crate::engine::Backend,
    ) -> u64 {
        let before = self.pieces;
        self.step(&mut Context::new(arena, backend, &|| false))
            .map_or(0, |done| done.pieces - before)
    }

    /// Measures the most promising agent. At least one generation must have been played.
    pub(super) fn milestone(&mut self, context: &mut Context<'_>) -> Result<Milestone, Stopped> {
        let (settings, generation) = (&self.settings, self.generation - 1);
        let guess = &self.learner.get().finalists(settings)[..1];
        let games = settings.fixed_games(Stream::Validation);
        let validation = if settings.splitting {
            let first = games.indices.start;
            context
                .curve_point(&guess[0], settings, Stream::Validation, first)?
                .rough_lines_per_death()
        } else {
            settings.objective.fitness(&context.play(guess, &games)?[0])
        };
        let weights =
            settings.method().is_linear().then(|| unit_length(settings.point_of(&guess[0])));
        Ok(Milestone { generation, validation, weights: weights.unwrap_or_default() })
    }

    /// Chooses the final agent on validation games, and measures it.
    pub(super) fn validate(
        &mut self,
        context: &mut Context<'_>,
    ) -> Result<(AgentFile, Summary), Stopped> {
        let (settings, learner) = (&self.settings, self.learner.get());
        let mut finalists = learner.finalists(settings);
        // The starting agent competes too, so that a run which finds nothing better returns it. A network for versus play is
        // the exception: it trades attack for speed and safety, so the attack in a game does not tell which is better.
        let goes_on = settings.starting_network().is_some() && !settings.trains_versus_network();
        if settings.method().is_linear() {
            finalists.extend(settings.starting_point().map(|start| settings.linear_agent(&start)));
        } else if !settings.method().uses_features() || goes_on {
            finalists
                .extend(settings.starting_evaluator().map(|start| settings.agent(start.clone())));
        }
        let Validated { winner, measured, pieces } = if settings.splitting {
            validation::by_splitting(settings, finalists, self.generation, context)?
        } else {
            validation::by_games(settings, finalists, learner.validation_games(settings), context)?
        };
        let mut file = self.with_provenance(winner);
        let tenths =
            |lines: Option<f64>| lines.map_or(f64::INFINITY, |x| (x * 10.0).round() / 10.0);
        file.record("validation_pieces", count(pieces));
        if settings.splitting {
            file.record("estimator", "splitting");
        } else {
            file.record("measured_games", count(measured.games));
            file.record("measured_deaths", count(measured.deaths));
        }
        if measured.estimates_game_length(settings.rules) {
            file.record("lines_per_death", tenths(measured.lines_per_death));
            file.record("ci95", vec![tenths(Some(measured.ci95.0)), tenths(measured.ci95.1)]);
        } else {
            file.record("mean_lines", tenths(Some(measured.mean_lines)));
        }
        match self.settings.objective {
            Objective::Lines => {}
            Objective::Score => file.record("mean_score", measured.mean_score.round()),
            Objective::Attack => file.record("mean_attack", tenths(Some(measured.mean_score))),
        }
        Ok((file, measured))
    }

    /// The method's warning about its result, if it has one.
    pub(super) fn warning(&mut self) -> Option<Message> {
        self.learner.get().warning()
    }

    /// The most promising agent, marked as interrupted, or `None` before the first generation has
    /// ended.
    pub(super) fn best_so_far(&mut self) -> Option<AgentFile> {
        let guess =
            (self.generation > 0).then(|| self.learner.get().finalists(&self.settings).remove(0));
        let mut file = self.with_provenance(guess?);
        file.record("interrupted", true);
        Some(file)
    }

    /// Records in an agent's file how it was made.
    fn with_provenance(&self, mut file: AgentFile) -> AgentFile {
        file.record("command", self.settings.command(self.generation));
        file.record("generations", self.generation);
        file.record("version", env!("CARGO_PKG_VERSION"));
        file.record("seed", count(self.settings.seed));
        file.record("training_pieces", count(self.pieces));
        file
    }
}

/// TOML's integers are signed, so the largest counts are written as text.
fn count(n: u64) -> toml::Value {
    i64::try_from(n).map_or_else(|_| n.to_string().into(), Into::into)
}
