//! What an agent file holds, once it has been read.

use lanefall_engine::{Agent, Backend, Feature, Lookahead, RuleSet, Rules, Search};
use lanefall_protocol::DeviceError;

use super::evaluator::OwnedEvaluator;
use super::speeds::Evaluators;
use crate::error::{InputError, InputErrorKind, Result};

/// The newest format of agent files, which is the one that is written.
pub(super) const FORMAT: i64 = 1;

/// The names of the ways to treat an unknown piece, in files and flags.
pub(crate) const LOOKAHEADS: [(&str, Lookahead); 3] =
    [("mean", Lookahead::Mean), ("worst", Lookahead::Worst), ("queue", Lookahead::Queue)];

pub(crate) fn lookahead_name(lookahead: Lookahead) -> &'static str {
    LOOKAHEADS.iter().find(|entry| entry.1 == lookahead).map_or("", |entry| entry.0)
}

/// An agent as it is stored: its weights or its model, how it searches, and where it came from.
///
/// ```
/// use lanefall::AgentFile;
/// use lanefall::engine::Feature;
///
/// let file: AgentFile = "[weights]\nholes = -4\nlanding_height = -1".parse()?;
/// assert_eq!(file.weights()[0], (Feature::Holes, -4.0));
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AgentFile {
    pub(crate) name: Option<String>,
    pub(crate) notes: Option<String>,
    pub(crate) search: Search,
    /// How the agent was made. It is written back as it was read, and never affects play.
    pub(super) provenance: toml::Table,
    pub(crate) rules: RuleSet,
    pub(super) evaluators: Evaluators,
}

impl AgentFile {
    /// A greedy agent for the classic rules, with these weights. They must be finite and not all
    /// zero, and no feature may appear twice.
    pub fn new(weights: &[(Feature, f64)]) -> Result<Self> {
        OwnedEvaluator::new(weights.into()).map(Self::of)
    }

    /// A greedy agent for the classic rules, with this evaluator.
    pub(crate) fn of(evaluator: OwnedEvaluator) -> Self {
        let (name, notes, search, provenance) = Default::default();
        let evaluators = Evaluators::new(evaluator, Vec::new());
        Self { name, notes, search, provenance, rules: RuleSet::Classic, evaluators }
    }

    /// Sets the agent's name, which its image carries too.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets how the agent looks ahead.
    #[must_use]
    pub fn with_search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// Sets the rule set that the agent is meant for.
    #[must_use]
    pub fn with_rule_set(self, rules: RuleSet) -> Self {
        Self { rules, ..self }
    }

    /// The agent's name, if its file gives one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The file's notes for people. Those of a built-in agent say where it came from.
    pub fn notes(&self) -> Option<&str> {
        self.notes.as_deref()
    }

    /// How the agent looks ahead.
    pub fn search(&self) -> Search {
        self.search
    }

    /// The weights, in the order and the units of the file. An agent with a value network uses them
    /// only to shortlist placements for the network, and one with a surface model adds their sum to that
    /// model's value. An agent with any other model has none.
    pub fn weights(&self) -> &[(Feature, f64)] {
        &self.evaluators.usual().weights
    }

    /// The agent, ready to play with the file's search settings.
    pub fn agent(&self) -> Agent<'_> {
        Agent::new(self.evaluators.borrowed()).with_search(self.search)
    }

    /// The rule set that the agent is meant for, with its default settings.
    pub fn rules(&self) -> Rules {
        Rules::new(self.rules)
    }

    /// Refuses rules that the agent cannot play by.
    pub(crate) fn check_rules(&self, rules: Rules) -> Result<()> {
        Ok(check_rules(&self.agent(), rules)?)
    }

    /// Adds a key to the `[provenance]` table.
    pub(crate) fn record(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.provenance.insert(key.into(), value.into());
    }

    /// The value of a key of the `[provenance]` table, if it is there and has the right type.
    #[cfg(feature = "cli")]
    pub(crate) fn recorded<T: serde::de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.provenance.get(key)?.clone().try_into().ok()
    }

    /// The agent of each file, set to run on `backend`.
    pub(crate) fn agents(files: &[Self], backend: Backend) -> Vec<Agent<'_>> {
        files.iter().map(|file| file.agent().with_backend(backend)).collect()
    }
}

/// Refuses rules that `agent` cannot play by, in the words that a board would use.
pub(super) fn check_rules(agent: &Agent<'_>, rules: Rules) -> Result<(), InputError> {
    match agent.suits(rules) {
        true => Ok(()),
        false => {
            Err(InputError::new(InputErrorKind::UnsuitableRules, DeviceError::NeedsNes.to_string()))
        }
    }
}
