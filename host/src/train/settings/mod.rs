//! The settings that every method has, and the names of the methods.

mod method;
mod objective;
mod splitting;
pub(super) mod stored;
mod surface;
mod template;
pub(super) mod versus;

use std::ops::Range;
use std::time::Duration;

use lanefall_engine::unstable::RowsPerTap;
use lanefall_engine::{Feature, RuleSet, Rules, Search, Stream};
use serde::{Deserialize, Serialize};

use super::methods::{
    self, CellSettings, CmaesSettings, ConvSettings, DqnSettings, GaSettings, NeatSettings,
    NeuroSettings, ValueSettings,
};
use crate::agent::features::FeatureList;
pub(super) use crate::agent::features::sets as features;
use crate::agent::rules::caps;
use crate::agent::{Model, OwnedEvaluator};
use crate::error::{InputError, Message, invalid, message};
use crate::options::{Limits, settings, within};
use crate::{AgentFile, Games, text};
pub use method::{Method, Preset};
pub use objective::Objective;
pub(crate) use template::Template;

settings! {
    /// Everything that decides the result of a run, with the defaults filled in.
    ///
    /// ```
    /// use lanefall::train::{Method, Training};
    ///
    /// let settings = Training::new(Method::Cmaes).settings()?;
    /// assert_eq!((settings.generations(), settings.population()), (Some(100), 64));
    /// # Ok::<(), lanefall::Error>(())
    /// ```
    pub struct Settings under "Training" {
        /// How to train
        pub(crate) method: Method = Method::Ga,
        /// Start from the settings of a published run; those that are given still win
        pub(crate) preset: Option<Preset> = None,
        /// Features and sets of them (dt, bcts, dellacherie, kothur, dqn, surface, scoring, sides, all), with
        /// commas between, among them any that the file of `from` defines; or `terms`, for the terms of versus play
        pub(crate) features: FeatureList = features::DT.into(),
        /// What to train for
        pub(crate) objective: Objective = Objective::Lines,
        /// Generations to play; with a time limit alone, as many as fit
        pub(crate) generations: Option<u32> = Some(40) => within(1..=u32::MAX).or_none(),
        /// Candidates in a generation
        pub(crate) population: usize = 100 => within(2..=100_000),
        /// The most games that a candidate plays in a generation
        pub(crate) games: u64 = 32 => within(1..=Games::MAX),
        /// Measure lines per death by splitting rather than by whole games. Giving games, a cap or, except for
        /// `value`, a height of 12 or less turns this off
        pub(crate) splitting: bool = false,
        /// With splitting, rank the candidates on a board of at most this many rows, which is quicker
        pub(crate) fitness_height: u8 = 13 => within(Rules::HEIGHTS),
        /// Stop training after this long in all, such as 90s or 8h, and then validate
        pub(crate) time: Option<Duration> = None => Limits::any().or_none(),
        /// Keep the surface models of the starting agent, and tune weights that are added to them. This
        /// is the default if it has any
        pub(crate) keep_surface: bool = false,
        /// Start half of the games on stacks that the agent did not build
        pub(crate) other_stacks: bool = false,
    }
    holds {
        // `GameOptions` declares these five.
        pub(crate) rules: Rules,
        pub(crate) search: Search,
        pub(crate) seed: u64,
        pub(crate) max_pieces: Option<u64>,
        pub(crate) max_lines: Option<u64>,
        pub(crate) from: Option<StartingAgent>,
        pub(crate) template: Option<Template>,
        // Only the settings of the run's method are read, written or used.
        pub(super) ga: GaSettings,
        pub(super) cmaes: CmaesSettings,
        pub(super) value: ValueSettings,
        pub(super) dqn: DqnSettings,
        pub(super) neuro: NeuroSettings,
        pub(super) cells: CellSettings,
        pub(super) conv: ConvSettings,
        pub(super) neat: NeatSettings,
    }
}

/// The agent that a run starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StartingAgent {
    /// The path or the built-in name by which the user gave the agent.
    pub name: String,
    #[serde(with = "stored::agent")]
    pub agent: AgentFile,
}

impl StartingAgent {
    /// What messages call the agent.
    pub fn described(&self) -> Message {
        message!((text::printable(&self.name)) " of " [from])
    }
}

impl Settings {
    /// The training method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The published version of the method, if the run uses one.
    pub fn preset(&self) -> Option<Preset> {
        self.preset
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
        let has_network = self.starting_evaluator()?.model().is_some_and(Model::is_value_network);
        let from = self.from.as_ref()?;
        (has_network && self.starting_network().is_none()).then_some(from.name.as_str())
    }

    /// The value network that the run goes on from, if there is one.
    pub(super) fn starting_network(&self) -> Option<methods::StoredLayer<'_>> {
        methods::starting_network(self).filter(|_| self.method == Method::Value)
    }

    /// Sets the defaults that depend on the rule set and the objective. Each method changes them as it needs.
    pub(super) fn with_usual_defaults(self) -> Self {
        let set = self.rules.set();
        let objective = self.objective.under(set);
        let for_score = objective == Objective::Score;
        let more_features = match set {
            _ if !for_score => vec![],
            RuleSet::Nes => [features::SCORING, features::SIDES].concat(),
            RuleSet::Guideline => [features::SCORING, &[Feature::TSpinLines]].concat(),
            _ => features::SCORING.into(),
        };
        let usual = Self {
            method: self.method,
            preset: self.preset,
            from: self.from,
            template: self.template,
            features: [features::DT, &more_features].concat().into(),
            rules: self.rules.with_height(10).unwrap_or(self.rules),
            objective,
            max_pieces: (!for_score).then_some(5000),
            // An NES game that starts at level 18 reaches level 29 after 230 lines.
            max_lines: for_score.then_some(230),
            ..Self::default()
        };
        let usual =
            if usual.method.has_population() { usual } else { Self { population: 1, ..usual } };
        if objective == Objective::Attack { usual.for_attack() } else { usual }
    }

    /// Refuses a starting agent that has no weight to start from, or cannot play by the rules.
    pub(super) fn check_starting_weights(&self) -> Result<(), InputError> {
        match &self.from {
            Some(from) if self.point_of(&from.agent).iter().all(|&weight| weight == 0.0) => {
                Err(invalid!((from.described()) " weighs none of the features to train"))
            }
            Some(from) => from.agent.check_rules(self.rules),
            None => Ok(()),
        }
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
        let weights = evaluator.named_weights();
        let weight = |name| weights.iter().find(|own| own.0 == name).map_or(0.0, |own| own.1);
        self.features.names().map(weight).chain(self.surface_coordinate()).collect()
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
        let evaluator = |point: &[f64]| OwnedEvaluator::weighing(&self.features, point);
        evaluator(point)
            .or_else(|_| evaluator(&vec![1.0; point.len()]))
            .expect("there are features, each once")
    }

    /// The agent that a point stands for.
    pub(crate) fn linear_agent(&self, point: &[f64]) -> AgentFile {
        self.surface_agent(point).unwrap_or_else(|| self.agent(self.linear_evaluator(point)))
    }

    /// Wraps an evaluator in an agent with the run's rules and search. At other NES speeds, the
    /// agent keeps the evaluators of the starting agent.
    pub(super) fn agent(&self, evaluator: OwnedEvaluator) -> AgentFile {
        let file = match &self.from {
            Some(from) if self.value.add_speed => {
                from.agent.with_evaluator_from(self.speed(), evaluator)
            }
            Some(from) => {
                from.agent.with_evaluator_at(self.rules, self.rules.first_level().into(), evaluator)
            }
            // The result may replace the file of the definitions, so it keeps even those that it does not weigh.
            None => AgentFile::of(evaluator).with_definitions(self.definitions()),
        };
        file.with_rules(self.rules).with_search(self.search)
    }

    /// The NES speed at which the run's games begin.
    pub(super) fn speed(&self) -> RowsPerTap {
        RowsPerTap::at(self.rules, self.rules.first_level().into())
    }
}
