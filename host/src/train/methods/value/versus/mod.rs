//! What is particular to training a value network for versus play: its settings, its rewards and its [actors](actor).

mod actor;

use super::continuation::StoredLayer;
use super::model::Model;
use super::quantise::{Quantised, quantise};
use crate::AgentFile;
use crate::agent::{self, OwnedEvaluator, VersusNetworkTable, VersusTable};
use crate::error::{InputError, invalid};
use crate::options::Options;
use crate::train::settings::Settings;
pub(super) use actor::{Actor, Teacher};

/// The rows of attack in a cost of 1 to the model in training, which are those of a tetris.
const ROWS_IN_A_COST: f64 = 4.0;

/// The rows of attack that a frame costs. A strong player sends about 0.03, and garbage comes by the clock as well.
const FRAME_COST: f64 = 0.04;

/// The rows of attack that a move costs for leaving a stack one row into danger.
const DANGER_COST: f64 = 0.005;

pub(super) fn set_defaults(settings: &mut Settings) {
    settings.search = settings.search.with_beam(160.try_into().ok());
    (settings.games, settings.value.margin) = (4, Some(6.0));
}

/// Changes the defaults to those that the starting agent's network was trained with, unless another is asked for.
pub(super) fn adapt_defaults(settings: &mut Settings, given: &Options) {
    let Some(&VersusNetworkTable { width, margin, .. }) = starting_network(settings) else {
        return;
    };
    if !settings.value.fresh_network && (!given.has("width") || settings.value.width == width) {
        (settings.value.width, settings.value.margin) = (width, Some(margin));
    }
}

pub(super) fn check(settings: &Settings) -> Result<(), InputError> {
    if settings.rules.piece_set().is_some() || agent::pieces::are_fixed(settings.rules) {
        return Err(invalid!(
            "a network for attack learns from a 7-bag, and so cannot train with " [piece_set] " or " [pieces]
        ));
    }
    match &settings.from {
        Some(from) if starting_table(settings).is_none() => Err(invalid!(
            (from.described()) " has no `[versus]` table, whose terms make the shortlist of a network for attack"
        )),
        Some(from) => from.agent.check_rules(settings.rules),
        None => Ok(()),
    }
}

fn table_of(evaluator: &OwnedEvaluator) -> Option<&VersusTable> {
    let agent::Model::Versus(table) = evaluator.model()? else { return None };
    Some(table)
}

fn starting_table(settings: &Settings) -> Option<&VersusTable> {
    table_of(settings.starting_evaluator()?)
}

fn starting_network(settings: &Settings) -> Option<&VersusNetworkTable> {
    starting_table(settings)?.network.as_ref()
}

/// The hidden layer of the starting agent's network, if it has one that training can go on from.
pub(super) fn starting_layer(settings: &Settings) -> Option<StoredLayer<'_>> {
    let &VersusNetworkTable { width, unit, bias, ref rows, .. } = starting_network(settings)?;
    Some(StoredLayer { width, unit: unit / ROWS_IN_A_COST, bias, rows })
        .filter(StoredLayer::is_trainable)
}

/// An evaluator with the terms of the starting agent, or else of `versus-terms`.
pub(super) fn shortlist(settings: &Settings) -> OwnedEvaluator {
    settings.starting_evaluator().cloned().unwrap_or_else(|| {
        let file: AgentFile = include_str!("../../../../../agents/versus-terms.toml")
            .parse()
            .expect("it is built in");
        file.first_evaluator(settings.rules).clone()
    })
}

/// Quantises a model, and puts it behind the terms of the `shortlist`.
pub(super) fn evaluator(
    model: &Model,
    margin: f64,
    shortlist: &OwnedEvaluator,
) -> Result<OwnedEvaluator, InputError> {
    let Quantised { width, one, bias, rows } = quantise(model);
    let unit = ROWS_IN_A_COST / f64::from(one);
    let [attack, frame_cost, danger_cost] =
        [1.0, FRAME_COST, DANGER_COST].map(|rows| (rows / unit).round() as i32);
    let network =
        VersusNetworkTable { width, margin, unit, bias, attack, frame_cost, danger_cost, rows };
    let terms = table_of(shortlist).expect("the settings were checked");
    OwnedEvaluator::of(agent::Model::Versus(terms.with_network(Some(network))))
}
