//! Goes on from the value network of a starting agent.

use lanefall_engine::unstable::network::{BLOCK, OUTPUT_SHIFT};

use super::model::{Block, Model, relu_floors};
use crate::agent::{self, NetworkTable};
use crate::train::settings::{Objective, Settings};

/// The hidden layer of a network in an agent file.
#[derive(Clone, Copy)]
pub(crate) struct StoredLayer<'a> {
    pub width: u16,
    /// The cost, as the model in training counts it, that −1 in the network's integers stands for.
    pub unit: f64,
    pub bias: i32,
    pub rows: &'a [i16],
}

impl<'a> StoredLayer<'a> {
    pub(super) fn of(network: &'a NetworkTable) -> Self {
        Self { width: network.width, unit: network.unit, bias: network.bias, rows: &network.rows }
    }

    /// Whether the layer has the activations that training uses.
    pub(super) fn is_trainable(&self) -> bool {
        let floors = (0..usize::from(self.width) / BLOCK).flat_map(relu_floors);
        floors.zip(self.rows).all(|(floor, &stored)| floor as i16 == stored)
    }
}

/// The starting agent's network, if it predicts what the run trains for: it is for the same rule set,
/// objective and NES level, and has the activations that training uses. Networks by speed are meant to grow
/// from one another, so among those any level will do.
pub(super) fn network_for(settings: &Settings) -> Option<&NetworkTable> {
    let (agent, evaluator) = (&settings.from.as_ref()?.agent, settings.starting_evaluator()?);
    let agent::Model::Network(network) = evaluator.model()? else { return None };
    let (set, level) = (settings.rules.set(), u32::from(settings.rules.first_level()));
    let is_borrowed =
        !settings.value.add_speed && agent.borrows_evaluator_at(settings.rules, level);
    let plays_for_score = network.clears != [0; 4];
    let is_suitable = agent.rules().set() == set
        && !is_borrowed
        && plays_for_score == (settings.objective == Objective::Score)
        && StoredLayer::of(network).is_trainable();
    is_suitable.then_some(network)
}

/// Gives a model of the network's inputs, height and width the weights with which it predicts the same.
///
/// Quantising scaled each hidden unit up and its output weight down by a factor that is not stored.
/// Adam's steps are the same size for all weights, so the factor chosen here makes a unit's output
/// weight as large as its typical table entry, as it is in a new model.
pub(super) fn dequantise(network: StoredLayer<'_>, model: &mut Model) {
    let width = usize::from(network.width);
    let (outputs, tables) = network.rows[width..].split_at(width);
    // The engine maximises, so its values are the negated costs.
    let cost_per_sum = -network.unit / f64::from(1 << OUTPUT_SHIFT);
    let (scales, outputs): (Vec<f64>, Vec<f64>) = (0..width)
        .map(|unit| {
            let squares =
                tables[unit..].iter().step_by(width).map(|&e| f64::from(e) * f64::from(e));
            let typical = (squares.sum::<f64>() / (tables.len() / width) as f64).sqrt().max(1.0);
            let output = f64::from(outputs[unit]) * cost_per_sum;
            let scale = (typical / output.abs().max(cost_per_sum.abs())).sqrt();
            (scale, output * scale)
        })
        .unzip();
    let entries = tables.iter().zip(scales.iter().cycle()).map(|(&e, scale)| f64::from(e) / scale);
    let weights: Vec<f32> = entries.chain(outputs).map(|weight| weight as f32).collect();
    model.weights = weights.as_chunks().0.iter().copied().map(Block).collect();
    model.bias = (-f64::from(network.bias) * network.unit) as f32;
}

#[cfg(test)]
mod tests {
    use lanefall_engine::{Game, GameId, Rules};

    use super::*;
    use crate::AgentFile;
    use crate::train::methods::value::model::Inputs;
    use crate::train::methods::value::quantise::network_table;
    use crate::train::{Method, Training};

    #[test]
    fn a_network_keeps_its_values_through_floating_point() {
        let original = AgentFile::built_in("mini10").unwrap();
        let training = Training::new(Method::Value).starting_from(original.clone(), "mini10");
        let settings = training.settings().unwrap();
        let network = network_for(&settings).unwrap();
        let random = &mut crate::random::Random::new(0);
        let mut model = Model::new(
            Inputs::Board(Default::default()),
            network.height,
            network.width,
            0.0,
            random,
        );
        dequantise(StoredLayer::of(network), &mut model);
        let table = network_table(&model, network.margin, &settings);
        let units = [network.unit, table.unit];
        let copy = settings.agent(super::super::shortlist(&settings).with_network(table).unwrap());

        let mut game = Game::new(Rules::classic(10).unwrap(), GameId::new(0, 0));
        for _ in 0..200 {
            let best = |file: &AgentFile| file.agent().rank(game.position()).next().unwrap().value;
            let (expected, value) = (best(&original) * units[0], best(&copy) * units[1]);
            assert!((value - expected).abs() < 0.02, "{value} is not {expected}");
            game.step(&original.agent());
        }
    }
}
