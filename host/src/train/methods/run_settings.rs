//! The shared settings of a run together with those of its method.

use lanefall_engine::RuleSet;
use serde::{Deserialize, Serialize};

use super::cells::{self, CellSettings};
use super::conv::ConvSettings;
use super::dqn::{self, DqnSettings};
use super::evolution::{CmaesSettings, KothurGa};
use super::lpi::Lpi;
use super::neat::NeatSettings;
use super::neuro::{self, NeuroSettings};
use super::value::ValueSettings;
use crate::agent::NetworkTable;
use crate::train::settings::{
    Algorithm, Hyperparameter, Method, Objective, Preset, Settings, SettingsError,
};

/// Everything that decides the result of a run, in the form that a run directory stores.
///
/// A method with settings of its own has a field here, which is `None` under every other method.
/// Those fields are not `#[serde(flatten)]`, which would take one that it cannot read for `None`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunSettings {
    #[serde(flatten)]
    pub shared: Settings,
    pub(super) value: Option<ValueSettings>,
    pub(super) cmaes: Option<CmaesSettings>,
    pub(super) dqn: Option<DqnSettings>,
    pub(super) neuro: Option<NeuroSettings>,
    /// What `conv` and `neat` both have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cells: Option<CellSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) conv: Option<ConvSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) neat: Option<NeatSettings>,
}

/// The rule set that a method trains under if the caller names none. It may depend on the hyperparameters
/// that were `given`.
pub(crate) fn default_rule_set(method: Method, given: &[Hyperparameter]) -> RuleSet {
    use Method::*;
    match method {
        Dqn => dqn::RULE_SET,
        Neuro => neuro::RULE_SET,
        Conv | Neat => cells::rule_set(given),
        Ga | Cem | Cmaes | Pso | Lpi | Value => RuleSet::Classic,
    }
}

impl RunSettings {
    /// The defaults of a method under a rule set. Several of them depend on the objective.
    pub fn defaults(algorithm: Algorithm, set: RuleSet, objective: Option<Objective>) -> Self {
        let usual = if algorithm.method == Method::Dqn { dqn::OBJECTIVE } else { Objective::Score };
        let shared = Settings::defaults(algorithm, set, objective.unwrap_or(usual));
        let mut all = Self {
            shared,
            value: None,
            cmaes: None,
            dqn: None,
            neuro: None,
            cells: None,
            conv: None,
            neat: None,
        };
        let shared = &mut all.shared;
        match algorithm.method {
            Method::Ga if algorithm.preset == Some(Preset::Kothur) => {
                KothurGa::set_defaults(shared);
            }
            Method::Ga | Method::Cem | Method::Pso => {}
            Method::Cmaes => all.cmaes = Some(CmaesSettings::set_defaults(shared)),
            Method::Lpi => Lpi::set_defaults(shared),
            Method::Value => all.value = Some(ValueSettings::set_defaults(shared)),
            Method::Dqn => all.dqn = Some(DqnSettings::set_defaults(shared)),
            Method::Neuro => all.neuro = Some(NeuroSettings::set_defaults(shared)),
            Method::Conv => {
                all.cells = Some(CellSettings::set_defaults(shared));
                all.conv = Some(ConvSettings::default());
            }
            Method::Neat => {
                all.cells = Some(CellSettings::set_defaults(shared));
                all.neat = Some(NeatSettings::default());
            }
        }
        all
    }

    /// Changes the defaults that depend on the rules, the population or the starting agent. The
    /// caller's choices of those three must already be in place, and `has_own_rules` says whether
    /// the rules are among them. The hyperparameters that were `given` are set later.
    pub fn adapt_defaults(&mut self, has_own_rules: bool, given: &[Hyperparameter]) {
        if let Some(hyperparameters) = &mut self.value {
            hyperparameters.adapt_defaults(&mut self.shared, has_own_rules, given);
        }
        if let Some(hyperparameters) = &mut self.neuro {
            hyperparameters.adapt_defaults(&mut self.shared);
        } else if let Some(cells) = &mut self.cells {
            cells.adapt_defaults(&mut self.shared, has_own_rules, given);
            self.conv.iter_mut().for_each(|conv| conv.adapt_defaults(&self.shared));
        } else if let Some(start) = self.shared.starting_evaluator()
            && !(self.shared.keep_surface && start.weights.is_empty())
        {
            self.shared.features = start.weights.iter().map(|weight| weight.0).collect();
        }
    }

    /// Sets a hyperparameter, or refuses one that is out of range or belongs to another method.
    pub fn set(&mut self, given: &Hyperparameter) -> Result<(), SettingsError> {
        use Method::*;
        match self.shared.method() {
            Cmaes => self.cmaes.get_or_insert_default().set(given),
            Value => self.value.get_or_insert_default().set(given, &mut self.shared),
            Dqn => self.dqn.get_or_insert_default().set(given),
            Neuro => self.neuro.get_or_insert_default().set(given),
            Conv => {
                self.conv.get_or_insert_default().set(given, self.cells.get_or_insert_default())
            }
            Neat => {
                self.neat.get_or_insert_default().set(given, self.cells.get_or_insert_default())
            }
            Ga | Cem | Pso | Lpi => Err(given.not_for_method()),
        }
    }

    /// The starting agent's value network, if the run can go on from it.
    pub fn suitable_network(&self) -> Option<&NetworkTable> {
        self.value?.suitable_network(&self.shared)
    }

    /// Whether the run trains a network that presses buttons.
    #[cfg(feature = "cli")]
    pub fn presses_buttons(&self) -> bool {
        let output = self.cells.map(|cells| cells.output);
        self.neuro.is_some() || output == Some(crate::agent::NetworkOutput::Buttons)
    }

    /// Refuses settings that need too much memory. A stored run is exempt, so that it still resumes.
    pub fn check_size(&self) -> Result<(), SettingsError> {
        self.dqn.as_ref().map_or(Ok(()), |hyperparameters| hyperparameters.check_size(&self.shared))
    }

    /// Refuses settings that the method cannot train with.
    pub fn check(&self) -> Result<(), SettingsError> {
        use Method::*;
        let shared = &self.shared;
        shared.check_surface()?;
        shared.check_attack()?;
        match shared.method() {
            Ga | Cem | Cmaes | Pso | Lpi => shared.check_starting_weights(),
            Value => ValueSettings::check(shared),
            Dqn => DqnSettings::check(shared),
            Neuro => self.neuro.clone().unwrap_or_default().check(shared),
            Conv | Neat => {
                self.cells.unwrap_or_default().check(shared)?;
                self.conv.map_or(Ok(()), |conv| conv.check(shared))
            }
        }
    }
}
