//! Evolves the weights of a convolutional network on the raw cells.

mod strategy;

use serde::{Deserialize, Serialize};

use super::cells::Trial;
use super::context::{Context, Stopped};
use super::learner::{GenerationStats, Learner};
use crate::AgentFile;
use crate::agent::{
    ConvTable, Filter, MAX_FILTERS, Model, NetworkOutput, OwnedEvaluator, WINDOW_CELLS,
};
use crate::error::{InputError, invalid};
use crate::options::{settings, within};
use crate::random::Random;
use crate::train::settings::Settings;
use strategy::Strategy;

// The network's integers are the strategy's numbers times these scales, which are chosen so that a step
// of the same size in any of those numbers changes the play about as much.
const WEIGHT_SCALE: f64 = 64.0;
const BIAS_SCALE: f64 = WEIGHT_SCALE / 2.0;
const OUTPUT_SCALE: f64 = 64.0;
const ROW_SCALE: f64 = 4.0 * WEIGHT_SCALE * OUTPUT_SCALE;

/// The standard deviation of a filter's first weights. The weights of the maps start at zero.
const FIRST_WEIGHTS: f64 = 0.4;

settings! {
    /// The settings of [`Method::Conv`](crate::train::Method::Conv), beside its [`CellSettings`](super::CellSettings).
    pub struct ConvSettings under "Method" {
        /// Filters of 3 by 3 cells
        pub filters: usize = 48 => within(1..=MAX_FILTERS),
    }
}

/// Takes the size of the network to start from, if there is one.
pub(super) fn adapt_defaults(settings: &mut Settings) {
    if let Some(start) = starting_network(settings) {
        settings.conv.filters = start.filters.len();
    }
}

/// Refuses a number of filters that differs from that of the network to start from.
pub(super) fn check(settings: &Settings) -> Result<(), InputError> {
    let given = settings.conv.filters;
    match starting_network(settings).map(|start| start.filters.len()) {
        Some(count) if count != given => {
            Err(invalid!([filters] " is {given}, but the network of " [from] " has {count}"))
        }
        Some(_) | None => Ok(()),
    }
}

fn starting_network(settings: &Settings) -> Option<&ConvTable> {
    let Model::Conv(network) = settings.starting_evaluator()?.model()? else { return None };
    Some(network)
}

/// The strategy's point is the weight of a row, and then each filter's weights, bias and outputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Conv {
    strategy: Strategy,
}

impl Conv {
    pub fn new(settings: &Settings, random: &mut Random) -> Self {
        let point = starting_network(settings).map(point_of).unwrap_or_else(|| {
            let mut point = vec![0.0];
            for _ in 0..settings.conv.filters {
                point.extend((0..=WINDOW_CELLS).map(|_| FIRST_WEIGHTS * random.normal()));
                point.extend(vec![0.0; settings.cells.output.maps()]);
            }
            point
        });
        Self { strategy: Strategy::new(point) }
    }

    /// Rounds a point to a network, with all its outputs multiplied by `gain`.
    fn network(output: NetworkOutput, point: &[f64], gain: f64) -> ConvTable {
        let rounded = |numbers: &[f64], scale: f64| {
            numbers.iter().map(|number| (number * scale).round() as i16).collect()
        };
        let filter = |numbers: &[f64]| Filter {
            weights: rounded(&numbers[..WINDOW_CELLS], WEIGHT_SCALE),
            bias: (numbers[WINDOW_CELLS] * BIAS_SCALE).round() as i16,
            outputs: rounded(&numbers[WINDOW_CELLS + 1..], gain * OUTPUT_SCALE),
        };
        ConvTable {
            output,
            row_weight: (point[0] * gain * ROW_SCALE).round() as i32,
            filters: point[1..].chunks(WINDOW_CELLS + 1 + output.maps()).map(filter).collect(),
        }
    }

    /// The evaluator of a point. Scaling all the outputs changes no move, so they are halved until they
    /// cannot overflow.
    fn evaluator(output: NetworkOutput, point: &[f64]) -> OwnedEvaluator {
        std::iter::successors(Some(1.0), |&gain| (gain > 0.0).then_some(gain / 2.0))
            .find_map(|gain| {
                OwnedEvaluator::of(Model::Conv(Self::network(output, point, gain))).ok()
            })
            .expect("outputs of zero cannot overflow")
    }
}

/// The reverse of [`Conv::network`].
fn point_of(network: &ConvTable) -> Vec<f64> {
    let mut point = vec![f64::from(network.row_weight) / ROW_SCALE];
    for Filter { weights, bias, outputs } in &network.filters {
        point.extend(weights.iter().map(|&weight| f64::from(weight) / WEIGHT_SCALE));
        point.push(f64::from(*bias) / BIAS_SCALE);
        point.extend(outputs.iter().map(|&weight| f64::from(weight) / OUTPUT_SCALE));
    }
    point
}

impl Learner for Conv {
    fn step(
        &mut self,
        settings: &Settings,
        context: &mut Context<'_>,
        random: &mut Random,
    ) -> Result<GenerationStats, Stopped> {
        let candidates = self.strategy.ask(settings.population, random);
        let candidate = |nth| {
            Some(Self::evaluator(settings.cells.output, &self.strategy.candidate(&candidates, nth)))
        };
        let trial = Trial::new(settings, self.strategy.generation(), random);
        let (fitness, stats) = trial.run(settings.population, candidate, context)?;
        self.strategy.tell(&candidates, &fitness);
        Ok(stats)
    }

    fn validation_games(&self, settings: &Settings) -> u64 {
        16 * settings.games
    }

    fn finalists(&self, settings: &Settings) -> Vec<AgentFile> {
        vec![settings.agent(Self::evaluator(settings.cells.output, self.strategy.recommend()))]
    }
}
