//! What an agent file holds, once it has been read.

use lanefall_engine::{Agent, Backend, Feature, RuleSet, Rules, Search};
use lanefall_protocol::{DeviceError, PlaySettings};

use super::evaluator::OwnedEvaluator;
use super::rules::RuleOptions;
use super::speeds::Evaluators;
use crate::error::{InputError, InputErrorKind, Result, message};

/// The newest format of agent files, which is the one that is written. Format 1 could state only the rule set.
pub(super) const FORMAT: i64 = 2;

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
    pub(super) rules: Rules,
    /// Those of the rules that the file states. The others are the defaults of its rule set.
    pub(super) stated_rules: RuleOptions,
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
        let (name, notes, search, provenance, rules, stated_rules) = Default::default();
        let evaluators = Evaluators::new(evaluator, Vec::new());
        Self { name, notes, search, provenance, rules, stated_rules, evaluators }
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

    /// Sets the rules that the agent is made for. Its file then states all of them.
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, stated_rules: RuleOptions::of(rules), ..self }
    }

    /// Makes the agent one for a rule set, with that set's default rules.
    #[must_use]
    pub fn with_rule_set(self, set: RuleSet) -> Self {
        let stated_rules = RuleOptions { rules: Some(set), ..RuleOptions::default() };
        Self { rules: Rules::new(set), stated_rules, ..self }
    }

    pub(crate) fn with_stated_rules(self, stated_rules: RuleOptions) -> Result<Self, InputError> {
        Ok(Self { rules: stated_rules.rules()?, stated_rules, ..self })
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

    /// The rules that the agent was made for.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub(crate) fn stated_rules(&self) -> &RuleOptions {
        &self.stated_rules
    }

    pub(crate) fn play_settings(&self) -> PlaySettings {
        PlaySettings { rules: self.rules, search: self.search }
    }

    /// Refuses rules that the agent cannot play by.
    pub(crate) fn check_rules(&self, rules: Rules) -> Result<(), InputError> {
        check_rules(&self.agent(), rules)
    }

    /// Whether two agents have the same evaluators, whatever their names, notes, rules and searches.
    pub(crate) fn has_evaluators_of(&self, other: &Self) -> bool {
        let bare = |file: &Self| {
            let (name, notes, search, provenance) = Default::default();
            Self { name, notes, search, provenance, ..file.clone() }
                .with_rules(Rules::default())
                .to_string()
        };
        bare(self) == bare(other)
    }

    /// Adds a key to the `[provenance]` table.
    pub(crate) fn record(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.provenance.insert(key.into(), value.into());
    }

    /// The value of a key of the `[provenance]` table, if it is there and has the right type.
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
    let culprit = match rules.set() {
        _ if agent.suits(rules) => return Ok(()),
        RuleSet::Nes => message!([tucks = false]),
        other => message!([rules = other]),
    };
    Err(InputError::new(InputErrorKind::UnsuitableRules, DeviceError::NeedsNes.to_string())
        .within(culprit))
}
