//! Gives an ask-and-tell optimiser's candidates their fitness.

use std::ops::Range;

use lanefall_engine::Stream;
use serde::{Deserialize, Serialize};

use super::learner::{Learner, Scores};
use super::optimiser::{AnyOptimiser, Point, Start, ranking};
use super::{Method, Random, Referee, Settings, Stopped, noise, referee};
use crate::AgentFile;
use crate::algebra::{centroid, unit_length};

/// How many of the latest recommendations are kept for the final choice.
const HISTORY: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Evolution {
    optimiser: AnyOptimiser,
    /// The training games that the next generation plays.
    games: Range<u64>,
    /// The latest recommendations, newest first.
    history: Vec<Point>,
    /// The fittest candidate of the latest generation.
    leader: Point,
}

impl Evolution {
    /// Gives `None` for a method that does not ask and tell.
    pub fn new(settings: &Settings, random: &mut Random) -> Option<Self> {
        let start =
            Start::new(settings.features.len(), settings.starting_point(), settings.population);
        let optimiser = AnyOptimiser::new(settings.method, &start, settings.cmaes, random)?;
        let games = match settings.method {
            Method::KothurGa => settings.games,
            _ => noise::first(settings.games),
        };
        Some(Self { optimiser, games: 0..games, history: Vec::new(), leader: start.centre })
    }
}

impl Learner for Evolution {
    fn step(
        &mut self,
        settings: &Settings,
        referee: &mut Referee<'_>,
        random: &mut Random,
    ) -> Result<Scores, Stopped> {
        let optimiser = self.optimiser.get();
        let mut candidates = optimiser.ask();
        let agents: Vec<_> = candidates.iter().map(|point| settings.linear_agent(point)).collect();
        let games = settings.games(Stream::Training, self.games.clone());
        let outcomes = referee.play(&agents, &games)?;
        let fitness: Vec<_> =
            outcomes.iter().map(|games| settings.objective.fitness(games)).collect();
        let best = ranking(&fitness)[0];

        optimiser.tell(&fitness, random);
        self.history.insert(0, optimiser.recommend());
        self.history.truncate(HISTORY);
        self.leader = candidates.swap_remove(best);
        self.games = self.games.end
            ..self.games.end + noise::next(settings.objective, &outcomes, settings.games);
        Ok(Scores {
            best: fitness[best],
            mean: fitness.iter().sum::<f64>() / fitness.len() as f64,
            games: games.count(),
            pieces: referee::pieces(&outcomes),
        })
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        let mut points = vec![self.history[0].clone()];
        if settings.method != Method::KothurGa {
            // Recommendations wander about the optimum, so the mean of several is often better.
            let spans = [4, HISTORY].into_iter().filter_map(|span| self.history.get(..span));
            points.extend(spans.map(|latest| unit_length(centroid(latest))));
            points.push(self.leader.clone());
        }
        points.iter().map(|point| settings.linear_agent(point)).collect()
    }
}
