//! Turns points of the search space into agents, and lets them play.

use std::ops::Range;

use lanefall_engine::{Agent, Backend, Feature, Outcome, Stream, Weights};

use super::Settings;
use super::optimiser::Point;
use crate::Arena;
use crate::arena::Watcher;

/// The games were stopped, so their results depend on timing and must not be used.
#[derive(Debug)]
pub(crate) struct Stopped;

/// Where, and under whose eye, candidates play.
pub(crate) struct Referee<'a> {
    pub arena: &'a mut Arena,
    pub backend: Backend,
    pub watcher: Watcher<'a>,
}

impl Referee<'_> {
    /// Lets each point play the same games.
    pub(super) fn play(
        &mut self,
        settings: &Settings,
        points: &[Point],
        stream: Stream,
        indices: Range<u64>,
    ) -> Result<Vec<Vec<Outcome>>, Stopped> {
        let quantise = |point| Weights::new(&weights(settings, point));
        let weights: Vec<_> = points.iter().flat_map(quantise).collect();
        assert_eq!(weights.len(), points.len(), "`weights` makes every point playable");
        let agent = |weights| Agent::new(Weights::evaluator(weights)).with_search(settings.search);
        let agents: Vec<_> = weights.iter().map(|w| agent(w).with_backend(self.backend)).collect();
        let results = self.arena.contest(&agents, &settings.games(stream, indices), self.watcher);
        if results.stopped { Err(Stopped) } else { Ok(results.outcomes) }
    }
}

/// The weights that a point stands for. One with no direction stands for all ones.
pub(super) fn weights(settings: &Settings, point: &Point) -> Vec<(Feature, f64)> {
    let usable = point.iter().all(|x| x.is_finite()) && point.iter().any(|x| x.is_normal());
    let weights = point.iter().map(|&weight| if usable { weight } else { 1.0 });
    settings.features.iter().copied().zip(weights).collect()
}

/// Lines per death. A candidate that never died counts as having died once, at the very end.
pub(super) fn fitness(outcomes: &[Outcome]) -> f64 {
    let lines: u64 = outcomes.iter().map(|game| game.lines).sum();
    lines as f64 / deaths(outcomes).max(1) as f64
}

pub(super) fn deaths(outcomes: &[Outcome]) -> usize {
    outcomes.iter().filter(|game| game.died).count()
}
