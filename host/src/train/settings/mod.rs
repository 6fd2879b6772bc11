//! The settings that every method has, and the names of the methods.

mod error;
pub(super) mod features;
mod hyperparameter;
mod method;
mod objective;
pub(super) mod stored;
mod surface;
pub(super) mod versus;

use std::ops::Range;

use lanefall_engine::unstable::RowsPerTap;
use lanefall_engine::{Feature, RuleSet, Rules, Search, Stream};
use serde::{Deserialize, Serialize};

use crate::agent::rules::caps;
use crate::agent::{Model, NetworkTable, OwnedEvaluator};
use crate::{AgentFile, Games};
pub use error::SettingsError;
pub(super) use error::in_range;
pub use features::parse_features;
pub use hyperparameter::Hyperparameter;
pub(super) use hyperparameter::hidden_layers;
pub(super) use method::Algorithm;
pub use method::{Method, Preset};
pub use objective::Objective;

/// The settings of a run that every method has, with the defaults filled in.
///
/// ```
/// use lanefall::train::{Method, Training};
///
/// let settings = Training::new(Method::Cmaes).settings()?;
/// assert_eq!((settings.generations(), settings.population()), (Some(100), 100));
/// # Ok::<(), lanefall::Error>(())
/// ```
// A run directory stores each field under the name of its flag.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    #[serde(rename = "method")]
    pub(crate) algorithm: Algorithm,
    #[serde(with = "stored::features")]
    pub(crate) features: Vec<Feature>,
    pub(crate) generations: Option<u32>,
    pub(crate) population: usize,
    /// The most games that a candidate plays in a generation.
    pub(crate) games: u64,
    #[serde(with = "stored::rules")]
    pub(crate) rules: Rules,
    pub(crate) objective: Objective,
    #[serde(with = "stored::search")]
    pub(crate) search: Search,
    pub(crate) max_pieces: Option<u64>,
    pub(crate) max_lines: Option<u64>,
    pub(crate) seed: u64,
    /// The time limit in seconds, counted over all resumptions of the run.
    #[serde(default, deserialize_with = "stored::seconds")]
    pub(crate) time: Option<f64>,
    pub(crate) from: Option<StartingAgent>,
    /// Whether the weights are added to the surface models of the starting agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) keep_surface: bool,
    /// Whether half of the games start on stacks that the agent did not build.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) other_stacks: bool,
    /// The generations at which the learning rate of `value` reaches zero. After the last of them it
    /// reaches zero at the end of the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) decay: Vec<u32>,
    /// Whether the result joins the starting agent's evaluators, for the run's NES speed and those above it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) add_speed: bool,
}

/// The agent that a run starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StartingAgent {
    /// The path or the built-in name by which the user gave the agent.
    pub name: String,
    #[serde(with = "stored::agent")]
    pub agent: AgentFile,
    /// Whether `value` goes on from the agent's network. It never did in the first release.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_network: bool,
}

impl Settings {
    /// The training method.
    pub fn method(&self) -> Method {
        self.algorithm.method
    }

    /// The published version of the method, if the run uses one.
    pub fn preset(&self) -> Option<Preset> {
        self.algorithm.preset
    }

    /// The number of generations, or `None` if the run goes on until its time is up.
    pub fn generations(&self) -> Option<u32> {
        self.generations
    }

    /// The number of candidates in a generation, which is 1 for a method that improves one agent.
    pub fn population(&self) -> usize {
        self.population
    }

    /// The rules of the training games.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// What the run trains for.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// The name of the starting agent, if it has a value network that the result will not have. A
    /// run takes only the weights of such an agent.
    pub fn dropped_network(&self) -> Option<&str> {
        let has_network = matches!(self.starting_evaluator()?.model(), Some(Model::Network(_)));
        let from = self.from.as_ref()?;
        (has_network && !from.keeps_network).then_some(from.name.as_str())
    }

    /// The value network that the run goes on from, if there is one.
    pub(super) fn starting_network(&self) -> Option<&NetworkTable> {
        let Model::Network(network) = self.starting_evaluator()?.model()? else { return None };
        self.from.as_ref()?.keeps_network.then_some(network)
    }

    /// The generation at which the learning rate will next reach zero, seen from `generation`.
    pub(super) fn decay_end(&self, generation: u32) -> u32 {
        let listed = self.decay.iter().copied().find(|&end| end > generation);
        listed.or(self.generations).unwrap_or(u32::MAX)
    }

    /// Adds the planned end of the run to `decay`, so that the number of generations can change
    /// without changing the learning rate of any that were planned.
    pub(super) fn pin_decay(&mut self) {
        let last = self.decay.last().copied();
        self.decay.extend(self.generations.filter(|&end| Some(end) > last));
    }

    /// The defaults that each method starts from, and changes as it needs.
    pub(super) fn defaults(algorithm: Algorithm, set: RuleSet, objective: Objective) -> Self {
        let objective = objective.under(set);
        let for_score = objective == Objective::Score;
        let more_features = match set {
            _ if !for_score => vec![],
            RuleSet::Nes => [features::SCORING, features::SIDES].concat(),
            RuleSet::Guideline => [features::SCORING, &[Feature::TSpinLines]].concat(),
            _ => features::SCORING.into(),
        };
        let usual = Self {
            algorithm,
            features: [features::DT, &more_features].concat(),
            generations: Some(40),
            population: if algorithm.method.has_population() { 100 } else { 1 },
            games: 32,
            rules: Rules::new(set).with_height(10).unwrap_or(Rules::new(set)),
            objective,
            search: Search::GREEDY,
            max_pieces: (!for_score).then_some(5000),
            // An NES game that starts at level 18 reaches level 29 after 230 lines.
            max_lines: for_score.then_some(230),
            seed: 0,
            time: None,
            from: None,
            keep_surface: false,
            other_stacks: false,
            decay: Vec::new(),
            add_speed: false,
        };
        if objective == Objective::Attack { usual.for_attack() } else { usual }
    }

    /// Refuses a starting agent that has no weight to start from, or cannot play by the rules.
    pub(super) fn check_starting_weights(&self) -> Result<(), SettingsError> {
        let Some(StartingAgent { name, agent, .. }) = &self.from else { return Ok(()) };
        let refusal = match self.point_of(agent).iter().any(|&weight| weight != 0.0) {
            true => agent.check_rules(self.rules).map_err(|error| error.to_string()),
            false => Err(format!("{name} of --from weighs none of the features to train")),
        };
        refusal.map_err(SettingsError::StartingAgent)
    }

    /// Some games of a stream, with the run's rules, caps and seed.
    pub(crate) fn games(&self, stream: Stream, indices: Range<u64>) -> Games {
        let caps = caps(self.max_pieces, self.max_lines);
        let has_garbage = self.objective == Objective::Attack;
        let has_other_stacks = self.other_stacks;
        Games {
            rules: self.rules,
            caps,
            stream,
            seed: self.seed,
            indices,
            has_other_stacks,
            has_garbage,
        }
    }

    /// Games that stay the same throughout a run. Their indices are far above those of any other
    /// games of the stream, so they never overlap.
    pub(super) fn fixed_games(&self, stream: Stream) -> Games {
        const FIRST: u64 = 1 << 61;
        self.games(stream, FIRST..FIRST + self.games)
    }

    /// The starting agent's weight for each of the run's features, if there is such an agent.
    pub(super) fn starting_point(&self) -> Option<Vec<f64>> {
        self.from.as_ref().map(|from| self.point_of(&from.agent))
    }

    /// An agent's weight for each of the run's features, or 0 where it has none. In a run that keeps a
    /// surface model, the [model's coordinate](surface) follows.
    pub(super) fn point_of(&self, agent: &AgentFile) -> Vec<f64> {
        let evaluator = self.evaluator_of(agent);
        if self.trains_terms() {
            return versus::point_of(evaluator);
        }
        let weight = |&feature| {
            evaluator.weights.iter().find(|own| own.0 == feature).map_or(0.0, |own| own.1)
        };
        self.features.iter().map(weight).chain(self.surface_coordinate()).collect()
    }

    /// The evaluator that an agent uses at the first level of the run's games. An NES agent may
    /// have one for each speed.
    fn evaluator_of<'a>(&self, agent: &'a AgentFile) -> &'a OwnedEvaluator {
        agent.first_evaluator(self.rules)
    }

    /// The evaluator of the starting agent that this run trains, if there is such an agent.
    pub(super) fn starting_evaluator(&self) -> Option<&OwnedEvaluator> {
        self.from.as_ref().map(|from| self.evaluator_of(&from.agent))
    }

    /// The evaluator that weighs the run's features by `point`. If the engine refuses the point, as
    /// it does one of all zeros, every weight is 1.
    pub(super) fn linear_evaluator(&self, point: &[f64]) -> OwnedEvaluator {
        if self.trains_terms() {
            return versus::evaluator(point);
        }
        let evaluator = |point: &[f64]| {
            OwnedEvaluator::new(self.features.iter().copied().zip(point.iter().copied()).collect())
        };
        evaluator(point)
            .or_else(|_| evaluator(&vec![1.0; point.len()]))
            .expect("there are features, each once")
    }

    /// The agent that a point stands for.
    pub(super) fn linear_agent(&self, point: &[f64]) -> AgentFile {
        self.surface_agent(point).unwrap_or_else(|| self.agent(self.linear_evaluator(point)))
    }

    /// Wraps an evaluator in an agent with the run's rule set and search. At other NES speeds, the
    /// agent keeps the evaluators of the starting agent.
    pub(super) fn agent(&self, evaluator: OwnedEvaluator) -> AgentFile {
        let mut file = match &self.from {
            Some(from) if self.add_speed => {
                (from.agent.with_evaluator_from(self.speed(), evaluator))
                    .expect("the settings were checked for room")
            }
            Some(from) => {
                from.agent.with_evaluator_at(self.rules, self.rules.first_level().into(), evaluator)
            }
            None => AgentFile::of(evaluator),
        };
        (file.rules, file.search) = (self.rules.set(), self.search);
        file
    }

    /// The NES speed at which the run's games begin.
    pub(super) fn speed(&self) -> RowsPerTap {
        RowsPerTap::at(self.rules, self.rules.first_level().into())
    }
}
