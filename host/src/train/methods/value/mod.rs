//! Trains a value network by fitted value iteration.
//!
//! The network predicts the cost of a board. It is fitted to a [target] that comes from its own
//! predictions for the best placement of each of the seven pieces there, or for [versus] play from a search. A generation is a series
//! of rounds, and in each round the actors and the learner work at the same time:
//!
//! ```text
//! model ─► quantise ─► actors play ─► boards with targets ─► replay buffer
//!   ▲                                                              │
//!   └─────────────────── steps of Adam ◄───────────────────────────┘
//! ```

mod actor;
mod continuation;
mod model;
mod quantise;
mod settings;
mod target;
mod versus;

use lanefall_engine::unstable::network::Header;
use lanefall_engine::{Agent, Backend, Stream};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::context::{Context, Stopped, total_pieces};
use super::learner::{GenerationStats, Learner};
use crate::AgentFile;
use crate::agent::OwnedEvaluator;
use crate::random::Random;
use crate::run::splitting::Design;
use crate::train::settings::{Objective, Settings};
use actor::{Actor, Sample, collect_samples};
pub(crate) use continuation::StoredLayer;
use model::{Inputs, Model};
pub use settings::ValueSettings;
pub(super) use settings::{adapt_defaults, check, set_defaults};
pub(crate) use settings::{starting_network, unused};

/// The number of actors. Checkpoints and results depend on it, so it is independent of the threads.
const ACTORS: usize = 16;
/// The number of moves that each game makes in a round, after which the actors get the newest
/// network.
const MOVES: usize = 8;
const BOARDS_A_ROUND: usize = ACTORS * actor::GAMES * MOVES;
/// The replay buffer holds the boards of this many of the latest rounds.
const REPLAY_ROUNDS: usize = 8;
/// The number of gradient steps in a round, and of samples in a step. Together they draw four
/// samples for each new board.
const STEPS: usize = 16;
const BATCH: usize = 512;
/// The initial learning rate. It is multiplied by the square of the share of the run that is left.
const LEARNING_RATE: f64 = 0.002;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ValueIteration {
    model: Model,
    actors: Actors,
    generation: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Actors {
    Solo(Vec<Actor>),
    Versus(Vec<versus::Actor>),
}

impl Actors {
    /// Plays one round with a network, and returns each actor's samples.
    fn play(
        &mut self,
        network: &OwnedEvaluator,
        settings: &Settings,
        backend: Backend,
    ) -> Vec<Vec<Sample>> {
        let (agent, unit) = (Agent::new(network.borrowed()).with_backend(backend), network.unit());
        let loss_cost = settings.value.loss_cost.unwrap_or(target::TETRISES_LOST);
        match self {
            Self::Solo(actors) => {
                let groups = actors.par_chunks_mut(actor::group_size(backend)).with_max_len(1);
                let collect =
                    |group| collect_samples(group, &agent, unit, settings, loss_cost, MOVES);
                groups.flat_map_iter(collect).collect()
            }
            Self::Versus(actors) => {
                let teacher = versus::Teacher::new(agent, unit, settings.rules, loss_cost);
                let actors = actors.par_iter_mut().with_max_len(1);
                actors.map(|actor| actor.collect_samples(&teacher, MOVES)).collect()
            }
        }
    }

    /// The number of the latest rounds that the replay buffer holds, and of the gradient steps in a round. The targets
    /// of versus play are noisy and slow to compute, so each is kept longer and used more often.
    fn replay_rounds_and_steps(&self) -> (usize, usize) {
        match self {
            Self::Solo(_) => (REPLAY_ROUNDS, STEPS),
            Self::Versus(_) => (8 * REPLAY_ROUNDS, 2 * STEPS),
        }
    }
}

impl ValueIteration {
    pub fn new(settings: &Settings, random: &mut Random) -> Self {
        let height = settings.rules.height().min(Header::MAX_HEIGHT);
        let is_versus = settings.objective == Objective::Attack;
        let set =
            settings.value.inputs.try_into().expect("the limits allow only the sets that exist");
        let mut model = Model::new(
            if is_versus { Inputs::Versus } else { Inputs::Board(set) },
            height,
            settings.value.width,
            target::initial_cost(settings.objective, height),
            random,
        );
        if let Some(network) = settings.starting_network() {
            continuation::dequantise(network, &mut model);
        }
        let randoms = (0..ACTORS).map(|_| random.fork());
        let actors = match is_versus {
            true => Actors::Versus(randoms.map(versus::Actor::new).collect()),
            false => Actors::Solo(randoms.map(Actor::new).collect()),
        };
        Self { model, actors, generation: 0 }
    }

    /// Plays and learns for one generation, and returns the number of boards. While the actors
    /// collect the boards of one round, the model learns only from earlier rounds, so the result
    /// does not depend on the threads.
    fn learn(
        &mut self,
        settings: &Settings,
        context: &Context<'_>,
        random: &mut Random,
    ) -> Result<u64, Stopped> {
        let Self { model, actors, generation } = self;
        let (shortlist, backend) = (shortlist(settings), context.backend);
        let quantise = |model: &Model| evaluator(model, settings, &shortlist);
        let rounds = settings.value.boards.div_ceil(BOARDS_A_ROUND as u64).max(2);
        let huber_delta = target::huber_delta(settings.objective);
        let (replay_rounds, most_steps) = actors.replay_rounds_and_steps();
        let (mut network, mut replay) = (quantise(model), Vec::<Sample>::new());
        for round in 0..rounds {
            context.check()?;
            let done = f64::from(*generation) + round as f64 / rounds as f64;
            let left =
                1.0 - done / f64::from(settings.value.decay_end(*generation, settings.generations));
            let rate = (LEARNING_RATE * left * left) as f32;
            // There are fewer steps while the replay buffer fills, so that the model does not
            // overfit its first boards.
            let steps = most_steps * (round as usize).min(REPLAY_ROUNDS) / REPLAY_ROUNDS;
            // The next round's network is quantised here too, so that the actors do not wait for it.
            let fit = || {
                for _ in 0..steps {
                    model.fit(&replay, BATCH, rate, huber_delta, backend, random);
                }
                quantise(model)
            };
            let (next, found) = rayon::join(fit, || actors.play(&network, settings, backend));
            network = next;
            for (index, samples) in found.iter().enumerate() {
                let start = (round as usize % replay_rounds * ACTORS + index) * samples.len();
                match replay.get_mut(start..start + samples.len()) {
                    Some(oldest) => oldest.copy_from_slice(samples),
                    None => replay.extend_from_slice(samples),
                }
            }
        }
        Ok(rounds * BOARDS_A_ROUND as u64)
    }
}

/// Quantises a model, and puts it behind the weights that choose its shortlist.
fn evaluator(model: &Model, settings: &Settings, shortlist: &OwnedEvaluator) -> OwnedEvaluator {
    let margin = settings.value.margin.unwrap_or_default();
    let evaluator = match model.inputs {
        Inputs::Board(_) => {
            shortlist.clone().with_network(quantise::network_table(model, margin, settings))
        }
        Inputs::Versus => versus::evaluator(model, margin, shortlist),
    };
    evaluator.expect("quantising leaves room in every sum")
}

/// The weights that choose the shortlist of placements for the network: those of the starting
/// agent, or else of `dt10` or `versus-terms`.
fn shortlist(settings: &Settings) -> OwnedEvaluator {
    if settings.objective == Objective::Attack {
        return versus::shortlist(settings);
    }
    // Looking the agent up by its name would link every built-in agent into the web page.
    let dt10 = include_str!("../../../../agents/dt10.toml");
    let published = || settings.point_of(&dt10.parse().expect("it is built in"));
    settings.linear_evaluator(&settings.starting_point().unwrap_or_else(published))
}

impl Learner for ValueIteration {
    fn step(
        &mut self,
        settings: &Settings,
        context: &mut Context<'_>,
        random: &mut Random,
    ) -> Result<GenerationStats, Stopped> {
        let boards = context.arena.install(|| self.learn(settings, context, random))?;
        if settings.splitting {
            let first = u64::from(self.generation) * Design::CURVE_ENSEMBLES;
            let agent = &self.finalists(settings)[0];
            let tally = context.curve_point(agent, settings, Stream::Training, first)?;
            let (fitness, pieces) = (tally.rough_lines_per_death(), boards + tally.pieces);
            self.generation += 1;
            return Ok(GenerationStats { best: fitness, mean: fitness, games: 0, pieces });
        }
        // These games only measure progress. Nothing is learned from them.
        let first = u64::from(self.generation) * settings.games;
        let games = settings.games(Stream::Training, first..first + settings.games);
        let outcomes = context.play(&self.finalists(settings), &games)?;
        let fitness = settings.objective.fitness(&outcomes[0]);
        self.generation += 1;
        let pieces = boards + total_pieces(&outcomes);
        Ok(GenerationStats { best: fitness, mean: fitness, games: settings.games, pieces })
    }

    fn validation_games(&self, settings: &Settings) -> u64 {
        32 * settings.games
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        vec![settings.agent(evaluator(&self.model, settings, &shortlist(settings)))]
    }
}
