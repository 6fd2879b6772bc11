//! The settings that `conv` and `neat` both have.

use crate::agent::rules::RuleOptions;
use crate::agent::{Model, NetworkOutput};
use crate::error::{InputError, invalid, message};
use crate::options::{Options, settings, within};
use crate::train::methods::neuro;
use crate::train::settings::{Method, Objective, Settings};

settings! {
    /// The settings of both [`Method::Conv`] and [`Method::Neat`].
    pub struct CellSettings under "Method" {
        /// What the network gives
        pub output: NetworkOutput = NetworkOutput::Buttons,
        /// The most moves that a candidate plays in a generation; early generations play fewer
        pub moves: u64 = 2000 => within(1..=1_000_000_000),
    }
}

/// The output of the starting agent, if the run's method can go on from that agent.
fn starting_output(settings: &Settings) -> Option<NetworkOutput> {
    match (settings.method, settings.starting_evaluator()?.model()?) {
        (Method::Conv, Model::Conv(network)) => Some(network.output),
        (Method::Neat, Model::Neat(network)) => Some(network.output),
        _ => None,
    }
}

pub(in crate::train::methods) fn set_defaults(settings: &mut Settings) {
    // Fitness rewards survival, so validation must not choose by score.
    settings.objective = Objective::Lines;
    match settings.method {
        Method::Neat => (settings.population, settings.cells.moves) = (150, 300),
        _ => settings.population = 48,
    }
}

/// Changes the defaults to suit the output, which a network to start from may decide.
pub(in crate::train::methods) fn adapt_defaults(
    settings: &mut Settings,
    given: &Options,
    stated: &RuleOptions,
) {
    if !given.has("output") {
        settings.cells.output = starting_output(settings).unwrap_or_default();
    }
    // The first three take about the same time. The last goes on gaining for longer.
    settings.generations = Some(match (settings.method, settings.cells.output) {
        (Method::Neat, NetworkOutput::Buttons) => 330,
        (Method::Neat, NetworkOutput::Placements) => 600,
        (_, NetworkOutput::Buttons) => 550,
        (_, NetworkOutput::Placements) => 2000,
    });
    if settings.cells.output == NetworkOutput::Buttons && stated.tap_hz.is_none() {
        settings.rules = settings.rules.with_tap_hz(30).unwrap_or(settings.rules);
    }
}

pub(in crate::train::methods) fn check(settings: &Settings) -> Result<(), InputError> {
    let (method, output) = (settings.method, settings.cells.output);
    if output == NetworkOutput::Buttons {
        neuro::check_buttons(settings, message! { "`{method}` with " [output = output] })?;
    }
    match &settings.from {
        Some(from) if starting_output(settings) != Some(output) => {
            Err(invalid!((from.described()) " is not a `{method}` network with " [output = output]))
        }
        Some(_) | None => Ok(()),
    }
}
