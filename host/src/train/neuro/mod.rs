//! Neuroevolution: Gaussian mutation, elitism and truncation selection, of a network that sees the
//! cells and presses buttons.

mod genome;

use lanefall_engine::unstable::Pose;
use lanefall_engine::{Agent, Game, Move, RuleSet, Stream};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::learner::{Learner, Scores};
use super::{Method, Random, Referee, Settings, Stopped};
use crate::agent_file::{ButtonsTable, Judge, Learned};
use crate::{AgentFile, Games};

/// The parents that go to validation.
const FINALISTS: usize = 8;
const GENERATIONS_A_PIECE: u64 = 150;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct NeuroSettings {
    /// The units of each hidden layer.
    pub layers: Vec<u16>,
    /// The standard deviation of the first weights, and of a mutation.
    pub noise: f64,
    /// The share of children that are mutated by patches of cells.
    pub patches: f64,
    /// The share of its weights in which any other child differs from its parent.
    pub mutation_rate: f64,
    /// The best that go on unchanged, and the best that breed.
    pub elite: u64,
    pub parents: u64,
}

impl NeuroSettings {
    pub(super) fn published() -> Self {
        Self {
            layers: vec![32, 16],
            noise: 0.5,
            patches: 0.0,
            mutation_rate: 1.0,
            elite: 3,
            parents: 7,
        }
    }

    pub(super) fn usual() -> Self {
        Self {
            layers: vec![16, 16],
            patches: 0.8,
            mutation_rate: 0.005,
            parents: 10,
            ..Self::published()
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Neuro {
    own: NeuroSettings,
    /// The best of the latest generation, best first.
    survivors: Vec<ButtonsTable>,
    generation: u64,
}

impl Neuro {
    pub fn new(settings: &Settings, own: NeuroSettings) -> Self {
        let start =
            settings.from.as_ref().and_then(|from| settings.judge_of(&from.agent).learned());
        let survivors = if let Some(Learned::Buttons(table)) = start {
            vec![table.clone()]
        } else {
            Vec::new()
        };
        Self { own, survivors, generation: 0 }
    }

    /// The `nth` of the next generation. It is made again if it survives, so that a large
    /// population takes no memory.
    fn candidate(&self, nth: usize, random: &Random) -> ButtonsTable {
        let (random, own) = (&mut random.clone(), &self.own);
        let mut child = match &self.survivors[..] {
            [] => return self.founder(random),
            best if nth < best.len().min(own.elite as usize) => return best[nth].clone(),
            best => best[random.below(best.len().min(own.parents as usize))].clone(),
        };
        match random.uniform() < own.patches {
            true => (0..=random.below(5))
                .for_each(|_| genome::mutate_patch(&mut child, own.noise, random)),
            false => genome::mutate(&mut child, own.noise, own.mutation_rate, random),
        }
        child
    }

    fn founder(&self, random: &mut Random) -> ButtonsTable {
        let mut founder = genome::blank(&self.own.layers);
        genome::mutate(&mut founder, self.own.noise, 1.0, random);
        if self.own.patches > 0.0 {
            founder.layers[0].weights.fill(0);
            (0..20).for_each(|_| genome::mutate_patch(&mut founder, self.own.noise, random));
        }
        founder
    }

    /// The games of the next generation.
    fn games(&self, settings: &Settings) -> Games {
        let count = if settings.rules.has_cycle() { 1 } else { settings.games };
        let mut games = settings
            .games(Stream::Training, self.generation * count..(self.generation + 1) * count);
        // Every game of the fixed cycle is the same. Once its end has been tuned, no change to its
        // start can pay, so it is revealed a piece at a time.
        if settings.rules.has_cycle() && settings.method == Method::Neuro && settings.from.is_none()
        {
            let revealed = 5 + self.generation / GENERATIONS_A_PIECE;
            games.caps =
                games.caps.with_pieces(revealed.min(settings.max_pieces.unwrap_or(u64::MAX)));
        }
        games
    }
}

/// Plays a game out, and gives its fitness: 1 for each row that a piece falls, and more for a clear.
fn play(game: &mut Game, agent: &Agent<'_>, method: Method) -> u64 {
    const SPAWN_ROW: i8 = 19;
    // At the published price, one lucky line outweighs any amount of good stacking.
    let line = if method == Method::GallandNeuro { 1000 } else { 100 };
    let of_move = |played: Move| {
        let fallen = SPAWN_ROW - Pose::of(played.placement(), RuleSet::Nes).y;
        fallen.max(0) as u64 + line * [0, 1, 3, 5, 10][usize::from(played.lines())]
    };
    std::iter::from_fn(|| game.step(agent)).map(of_move).sum()
}

impl Learner for Neuro {
    fn step(
        &mut self,
        settings: &Settings,
        referee: &mut Referee<'_>,
        random: &mut Random,
    ) -> Result<Scores, Stopped> {
        let games = self.games(settings);
        let chances: Vec<_> = (0..settings.population).map(|_| random.fork()).collect();
        let trial = |(nth, random)| {
            referee.check().ok()?;
            // Only a network from elsewhere can be mutated into one that overflows.
            let Ok(judge) = Judge::of(Learned::Buttons(self.candidate(nth, random))) else {
                return Some((f64::MIN, 0));
            };
            let agent = Agent::new(judge.evaluator()).with_backend(referee.backend);
            let (mut fitness, mut pieces) = (0, 0);
            for mut game in (0..games.count()).map(|nth| games.start(nth)) {
                fitness += play(&mut game, &agent, settings.method);
                pieces += game.outcome().pieces;
            }
            Some((fitness as f64 / games.count() as f64, pieces))
        };
        let trials: Option<Vec<_>> =
            referee.arena.install(|| chances.par_iter().enumerate().map(trial).collect());
        let (fitness, pieces): (Vec<f64>, Vec<u64>) =
            trials.ok_or(Stopped::Interrupted)?.into_iter().unzip();

        // Children win ties, so that changes which do nothing yet can add up.
        let mut order: Vec<_> =
            (0..fitness.len()).rev().filter(|&nth| fitness[nth] >= 0.0).collect();
        order.sort_by(|&a, &b| fitness[b].total_cmp(&fitness[a]));
        let best = fitness[*order.first().ok_or(Stopped::Diverged)?];
        let mean = order.iter().map(|&nth| fitness[nth]).sum::<f64>() / order.len() as f64;
        if settings.method == Method::Neuro {
            // Equal fitness means equal play, and copies of the leader would crowd out all others.
            order.dedup_by_key(|nth| fitness[*nth]);
        }
        order.truncate(self.own.elite.max(self.own.parents) as usize);
        self.survivors = order.iter().map(|&nth| self.candidate(nth, &chances[nth])).collect();
        self.generation += 1;
        Ok(Scores { best, mean, games: games.count(), pieces: pieces.iter().sum() })
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        let judges = self
            .survivors
            .iter()
            .filter_map(|table| Judge::of(Learned::Buttons(table.clone())).ok());
        // Under the fixed cycle, luck had no part in their order.
        judges
            .take(if settings.rules.has_cycle() { 1 } else { FINALISTS })
            .map(|judge| settings.agent(judge))
            .collect()
    }
}
