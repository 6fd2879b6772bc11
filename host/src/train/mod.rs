//! Training: one loop drives every optimiser, and owns the games, the validation and the result.

pub(crate) mod features;
mod noise;
mod optimiser;
mod random;
mod referee;
mod settings;
mod validation;

use lanefall_engine::Stream;
use serde::Serialize;

pub(crate) use random::Random;
pub(crate) use referee::{Referee, Stopped};
pub(crate) use settings::Method;
pub use settings::Settings;

use crate::error::Result;
use crate::{AgentFile, Summary};
use optimiser::{AnyOptimiser, Ga, KothurGa, Point, centroid, normalised, ranking};

/// How many of the latest recommendations are kept for the final choice.
const HISTORY: usize = 16;

/// What a generation did.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Generation {
    /// Counts from 0, which is the random population.
    pub generation: u32,
    /// The best fitness, in lines per death.
    pub best: f64,
    pub mean: f64,
    /// The pieces played in this generation and all before it.
    pub pieces: u64,
    /// The games that each candidate played.
    pub games: u64,
}

/// A training run.
#[derive(Clone, Debug)]
pub struct Trainer {
    settings: Settings,
    optimiser: AnyOptimiser,
    random: Random,
    /// The generations that are finished.
    generation: u32,
    pieces: u64,
    /// The training games that the next generation plays.
    games: std::ops::Range<u64>,
    /// The latest recommendations, oldest first.
    history: Vec<Point>,
    /// The fittest candidate of the latest generation.
    leader: Option<Point>,
}

impl Trainer {
    /// Starts from random weights.
    pub fn new(settings: Settings) -> Self {
        let mut random = Random::new(settings.seed);
        let (dimensions, size) = (settings.features.len(), settings.population);
        let (optimiser, games) = match settings.method {
            Method::Ga => {
                let ga = Ga::new(dimensions, size, &mut random);
                (AnyOptimiser::Ga(ga), noise::first(settings.games))
            }
            Method::KothurGa => {
                let ga = KothurGa::new(dimensions, size, &mut random);
                (AnyOptimiser::KothurGa(ga), settings.games)
            }
        };
        let (generation, pieces, history, leader) = Default::default();
        Self { settings, optimiser, random, generation, pieces, games: 0..games, history, leader }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.generation >= self.settings.generations
    }

    /// Plays one generation. If it is stopped, nothing changes.
    pub(crate) fn step(&mut self, referee: &mut Referee<'_>) -> Result<Generation, Stopped> {
        let mut candidates = self.optimiser.get().ask();
        let games = self.games.clone();
        let outcomes =
            referee.play(&self.settings, &candidates, Stream::Training, games.clone())?;
        let fitness: Vec<_> = outcomes.iter().map(|games| referee::fitness(games)).collect();
        let best = ranking(&fitness)[0];

        self.optimiser.get_mut().tell(&fitness, &mut self.random);
        self.history.push(self.optimiser.get().recommend());
        self.history.drain(..self.history.len().saturating_sub(HISTORY));
        self.leader = Some(candidates.swap_remove(best));
        self.games = games.end..games.end + noise::next(&outcomes, self.settings.games);
        self.pieces += outcomes.iter().flatten().map(|game| game.pieces).sum::<u64>();
        self.generation += 1;
        Ok(Generation {
            generation: self.generation - 1,
            best: fitness[best],
            mean: fitness.iter().sum::<f64>() / fitness.len() as f64,
            pieces: self.pieces,
            games: games.end - games.start,
        })
    }

    /// Plays one generation, and gives the pieces that it took.
    #[cfg(feature = "unstable")]
    pub fn play_generation(
        &mut self,
        arena: &mut crate::Arena,
        backend: crate::engine::Backend,
    ) -> u64 {
        let before = self.pieces;
        let watcher = &|_| std::ops::ControlFlow::Continue(());
        self.step(&mut Referee { arena, backend, watcher }).map_or(0, |done| done.pieces - before)
    }

    /// Chooses the final agent on validation games, and measures it.
    pub(crate) fn validate(&self, referee: &mut Referee<'_>) -> Result<(Point, Summary), Stopped> {
        let mut finalists = vec![self.optimiser.get().recommend()];
        if self.settings.method != Method::KothurGa {
            // Recommendations wander about the optimum, so the mean of several is often better.
            let spans = [4, HISTORY].into_iter().filter(|&span| span <= self.history.len());
            let latest = |span| &self.history[self.history.len() - span..];
            finalists.extend(spans.map(|span| normalised(centroid(latest(span)))));
            finalists.extend(self.leader.clone());
        }
        validation::choose(&self.settings, finalists, referee)
    }

    /// The best guess so far, once there has been a generation to guess from.
    pub(crate) fn best_so_far(&self) -> Option<Point> {
        self.history.last().cloned()
    }

    /// The agent file for a point, with how it was made and how it measured.
    pub(crate) fn agent_file(
        &self,
        point: &Point,
        measured: Option<&Summary>,
    ) -> Result<AgentFile> {
        let mut file = AgentFile::new(referee::weights(&self.settings, point))?;
        file.search = self.settings.search;
        let mut put = |key: &str, value: toml::Value| file.provenance.insert(key.into(), value);
        // TOML's integers are signed.
        let count = |n: u64| i64::try_from(n).map_or_else(|_| n.to_string().into(), Into::into);
        put("command", self.settings.command().into());
        put("version", env!("CARGO_PKG_VERSION").into());
        put("seed", count(self.settings.seed));
        put("height", self.settings.rules.height().into());
        put("generations", self.generation.into());
        put("training_pieces", count(self.pieces));
        if let Some(summary) = measured {
            let tenths = |lines: f64| (lines * 10.0).round() / 10.0;
            let (low, high) = summary.ci95;
            put("validation_games", count(summary.games));
            put("validation_deaths", count(summary.deaths));
            put("lines_per_death", tenths(summary.lines_per_death.unwrap_or(f64::INFINITY)).into());
            put("ci95", vec![tenths(low), tenths(high.unwrap_or(f64::INFINITY))].into());
        }
        Ok(file)
    }
}
