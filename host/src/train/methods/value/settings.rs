//! The settings of fitted value iteration, with their defaults and ranges.

use lanefall_engine::RuleSet;
use lanefall_engine::unstable::network::{Header, InputSet};
use serde::{Deserialize, Serialize};

use super::continuation;
use crate::agent::{NetworkTable, check_width};
use crate::train::settings::{Hyperparameter, Objective, Settings, SettingsError, features};

/// Each field is described at the [`Hyperparameter`] of the same name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ValueSettings {
    #[serde(default, skip_serializing_if = "is_basic")]
    pub inputs: InputSet,
    pub width: u16,
    pub boards: u64,
    pub margin: f64,
    #[serde(rename = "loss-cost", default, skip_serializing_if = "Option::is_none")]
    pub loss_cost: Option<f64>,
}

fn is_basic(inputs: &InputSet) -> bool {
    *inputs == InputSet::Basic
}

impl Default for ValueSettings {
    fn default() -> Self {
        Self { inputs: InputSet::Basic, width: 64, boards: 500_000, margin: 16.0, loss_cost: None }
    }
}

impl ValueSettings {
    /// Puts the method's defaults into the shared settings, and returns its own.
    pub fn set_defaults(shared: &mut Settings) -> Self {
        shared.features = features::DT.into();
        shared.generations = Some(20);
        match shared.objective {
            Objective::Lines => Self::default(),
            // The shortlist's weights were tuned for survival, and would drop placements that
            // score well, so the margin is wide enough to let every placement through.
            Objective::Score | Objective::Attack => Self { margin: 1e6, ..Self::default() },
        }
    }

    /// Changes the defaults to those that the starting agent's network was trained with, unless what
    /// the caller has `given` rules out going on from that network.
    pub fn adapt_defaults(
        &mut self,
        shared: &mut Settings,
        has_own_rules: bool,
        given: &[Hyperparameter],
    ) {
        shared.add_speed = given.contains(&Hyperparameter::AddSpeed);
        let Some(&NetworkTable { inputs, height, width, margin, .. }) =
            continuation::network_for(shared)
        else {
            return;
        };
        let needs_another = |one: &Hyperparameter| {
            matches!(*one, Hyperparameter::Width(other) if other != u64::from(width))
                || matches!(*one, Hyperparameter::Inputs(other) if other != u64::from(inputs))
                || *one == Hyperparameter::FreshNetwork
        };
        if given.iter().any(needs_another) {
            return;
        }
        if !has_own_rules {
            shared.rules = shared.rules.with_height(height).unwrap_or(shared.rules);
        }
        let adapted =
            Self { inputs: inputs.try_into().unwrap_or_default(), width, margin, ..*self };
        if adapted.suitable_network(shared).is_some() {
            *self = adapted;
        }
    }

    /// The starting agent's network, if a run with these settings can go on from it.
    pub fn suitable_network<'a>(&self, shared: &'a Settings) -> Option<&'a NetworkTable> {
        let shape = (self.inputs.into(), shared.rules.height().min(Header::MAX_HEIGHT), self.width);
        continuation::network_for(shared)
            .filter(|network| (network.inputs, network.height, network.width) == shape)
    }

    pub fn set(
        &mut self,
        given: &Hyperparameter,
        shared: &mut Settings,
    ) -> Result<(), SettingsError> {
        match *given {
            Hyperparameter::Inputs(set) => {
                self.inputs = (given.within(set, 1..=2)? as u8).try_into().unwrap_or_default();
            }
            Hyperparameter::Width(width) => {
                self.width = check_width(width.try_into().unwrap_or(0)).map_err(|cause| {
                    let expected = cause.trim_start_matches("must be ").into();
                    SettingsError::OutOfRange { setting: given.name(), expected }
                })?;
            }
            Hyperparameter::Boards(boards) => self.boards = given.within(boards, 1..=1 << 40)?,
            Hyperparameter::Margin(margin) => self.margin = given.within(margin, 0.0..=1e12)?,
            Hyperparameter::Decay(ref ends) => {
                if !ends.is_sorted_by(|a, b| a < b) {
                    let expected = "in rising order, such as 20,30".into();
                    return Err(SettingsError::OutOfRange { setting: given.name(), expected });
                }
                let generation = |&end| Ok(given.within(end, 1..=u32::MAX.into())? as u32);
                shared.decay = ends.iter().map(generation).collect::<Result<_, SettingsError>>()?;
            }
            Hyperparameter::FreshNetwork => {
                shared.from.iter_mut().for_each(|from| from.keeps_network = false);
            }
            Hyperparameter::AddSpeed => shared.add_speed = true,
            Hyperparameter::LossCost(_) if shared.objective != Objective::Score => {
                let message =
                    "--loss-cost is for --objective score, under rules that have a score".into();
                return Err(SettingsError::NotForMethod { setting: given.name(), message });
            }
            Hyperparameter::LossCost(cost) => {
                self.loss_cost = Some(given.within(cost, 1.0..=32.0)?);
            }
            _ => return Err(given.not_for_method()),
        }
        Ok(())
    }

    /// Refuses shared settings that the method cannot train with.
    pub fn check(shared: &Settings) -> Result<(), SettingsError> {
        if shared.generations.is_none() {
            let cause = "`value` lowers its learning rate over its generations";
            return Err(SettingsError::Conflict(format!("{cause}, so --time needs --generations")));
        }
        if shared.add_speed {
            check_add_speed(shared)?;
        }
        shared.check_starting_weights()
    }
}

fn check_add_speed(shared: &Settings) -> Result<(), SettingsError> {
    let cause = match &shared.from {
        None => "needs --from",
        Some(_) if shared.rules.set() != RuleSet::Nes => "is for the `nes` rules",
        Some(from) => {
            let room = from.agent.check_room_for(shared.speed());
            return room.map_err(|error| {
                SettingsError::Conflict(error.message().spelled(crate::error::Setting::as_flag))
            });
        }
    };
    Err(SettingsError::Conflict(format!("--add-speed {cause}")))
}
