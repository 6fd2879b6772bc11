//! The settings that `conv` and `neat` both have, with their defaults and ranges.

use lanefall_engine::RuleSet;
use serde::{Deserialize, Serialize};

use crate::agent::{Model, NetworkOutput};
use crate::train::methods::neuro;
use crate::train::settings::{Hyperparameter, Method, Objective, Settings, SettingsError};

/// Each field is described at the [`Hyperparameter`] of the same name.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CellSettings {
    pub output: NetworkOutput,
    pub moves: u64,
}

/// The output that the caller asked for, if any.
fn given_output(given: &[Hyperparameter]) -> Option<NetworkOutput> {
    given.iter().rev().find_map(|one| match one {
        Hyperparameter::Output(output) => Some(*output),
        _ => None,
    })
}

/// The rule set to train under if the caller names none.
pub(crate) fn rule_set(given: &[Hyperparameter]) -> RuleSet {
    match given_output(given).unwrap_or_default() {
        NetworkOutput::Buttons => neuro::RULE_SET,
        NetworkOutput::Placements => RuleSet::Classic,
    }
}

/// The output of the starting agent, if the run's method can go on from that agent.
fn starting_output(shared: &Settings) -> Option<NetworkOutput> {
    match (shared.method(), shared.starting_evaluator()?.model()?) {
        (Method::Conv, Model::Conv(network)) => Some(network.output),
        (Method::Neat, Model::Neat(network)) => Some(network.output),
        _ => None,
    }
}

impl CellSettings {
    /// Puts the method's defaults into the shared settings, and returns its own.
    pub fn set_defaults(shared: &mut Settings) -> Self {
        // Fitness rewards survival, so validation must not choose by score.
        shared.objective = Objective::Lines;
        let moves;
        (shared.population, moves) =
            if shared.method() == Method::Neat { (150, 300) } else { (48, 2000) };
        Self { output: NetworkOutput::default(), moves }
    }

    /// Changes the defaults to suit the output, which a network to start from may decide.
    pub fn adapt_defaults(
        &mut self,
        shared: &mut Settings,
        has_own_rules: bool,
        given: &[Hyperparameter],
    ) {
        self.output = given_output(given).or(starting_output(shared)).unwrap_or_default();
        // The first three take about the same time. The last goes on gaining for longer.
        shared.generations = Some(match (shared.method(), self.output) {
            (Method::Neat, NetworkOutput::Buttons) => 330,
            (Method::Neat, NetworkOutput::Placements) => 600,
            (_, NetworkOutput::Buttons) => 550,
            (_, NetworkOutput::Placements) => 2000,
        });
        if self.output == NetworkOutput::Buttons && !has_own_rules {
            shared.rules = shared.rules.with_tap_hz(30).unwrap_or(shared.rules);
        }
    }

    pub fn set(&mut self, given: &Hyperparameter) -> Result<(), SettingsError> {
        match *given {
            Hyperparameter::Output(output) => self.output = output,
            Hyperparameter::Moves(count) => self.moves = given.within(count, 1..=1_000_000_000)?,
            _ => return Err(given.not_for_method()),
        }
        Ok(())
    }

    /// Refuses settings that the method cannot train with.
    pub fn check(&self, shared: &Settings) -> Result<(), SettingsError> {
        if self.output == NetworkOutput::Buttons {
            neuro::check_buttons(shared, &format!("`{} --output buttons`", shared.method()))?;
        }
        match &shared.from {
            Some(from) if starting_output(shared) != Some(self.output) => {
                Err(SettingsError::StartingAgent(format!(
                    "{} of --from is not a `{}` network with --output {}",
                    from.name,
                    shared.method(),
                    self.output
                )))
            }
            Some(_) | None => Ok(()),
        }
    }
}
