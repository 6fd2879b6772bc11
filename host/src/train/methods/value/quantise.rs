//! Quantises the floating-point model to the engine's integers.
//!
//! Scaling a hidden unit up and its output weight down by the same factor changes nothing. So each
//! unit gets a scale of its own: the largest at which no sum can overflow and its output weight is
//! exactly a whole number.

use lanefall_engine::unstable::network::{BLOCK, INPUTS, OUTPUT_SHIFT};
use lanefall_engine::{RuleSet, Spin};

use super::model::{Model, relu_floors};
use crate::agent::NetworkTable;
use crate::train::settings::Settings;

/// The largest value of a unit's accumulator, less the most that rounding its rows can add.
const LARGEST_SUM: f32 = (i16::MAX as usize - INPUTS) as f32;
/// The limit on the total of the absolute output weights, which keeps the output sum within an
/// `i32` even with every unit at its largest.
const OUTPUT_WEIGHTS: f32 = 65_000.0;
/// The limit on the integer that a cost of 1 becomes in the output sum. It keeps the bias within
/// its range.
const LARGEST_SCALE: f32 = (1 << 23) as f32;

/// A hidden layer in the engine's integers. The engine maximises, so its values are the negated costs.
pub(super) struct Quantised {
    pub width: u16,
    /// The integer that a cost of −1 becomes.
    pub one: f32,
    pub bias: i32,
    pub rows: Vec<i16>,
}

/// Quantises the hidden layer of a model.
pub(super) fn quantise(model: &Model) -> Quantised {
    let (tables, outputs) = model.layers();
    let (blocks, width) = (model.blocks, model.blocks * BLOCK);
    let outputs: Vec<f32> = outputs.iter().flat_map(|block| block.0).collect();

    let (mut least, mut most) = (vec![0.0; width], vec![0.0; width]);
    let mut rows = tables.chunks(blocks);
    for size in model.inputs.table_sizes(model.height) {
        // The bounds include zero, so that they hold for every partial sum and single entry too.
        let (mut low, mut high) = (vec![[0.0; BLOCK]; blocks], vec![[0.0; BLOCK]; blocks]);
        for row in rows.by_ref().take(size.into()) {
            for ((low, high), block) in low.iter_mut().zip(&mut high).zip(row) {
                *low =
                    std::array::from_fn(|i| if block.0[i] < low[i] { block.0[i] } else { low[i] });
                *high =
                    std::array::from_fn(
                        |i| if block.0[i] > high[i] { block.0[i] } else { high[i] },
                    );
            }
        }
        least.iter_mut().zip(low.as_flattened()).for_each(|(sum, low)| *sum += low);
        most.iter_mut().zip(high.as_flattened()).for_each(|(sum, high)| *sum += high);
    }
    // The most that a unit can add to the cost, divided by the largest value of its accumulator.
    let reach =
        |unit: usize| outputs[unit].abs() * f32::max(-least[unit], most[unit]) / LARGEST_SUM;
    let (total, largest) =
        (0..width).map(reach).fold((0.0, 0.0), |(sum, max), r| (sum + r, r.max(max)));
    let scale =
        ((OUTPUT_WEIGHTS - width as f32) / total).min(32_000.0 / largest).min(LARGEST_SCALE);

    let weight = |unit| (scale * reach(unit)).ceil().max(1.0);
    let unit_scales: Vec<f32> =
        (0..width).map(|unit| scale * outputs[unit].abs() / weight(unit)).collect();
    let mut rows = Vec::with_capacity((tables.len() + 2 * blocks) * BLOCK);
    rows.extend((0..blocks).flat_map(relu_floors).map(|floor| floor as i16));
    rows.extend((0..width).map(|unit| weight(unit).copysign(-outputs[unit]) as i16));
    for (block, scales) in tables.iter().zip(unit_scales.as_chunks::<BLOCK>().0.iter().cycle()) {
        rows.extend(std::array::from_fn::<_, BLOCK, _>(|i| nearest(block.0[i] * scales[i])));
    }
    let one = scale / (1 << OUTPUT_SHIFT) as f32;
    Quantised { width: width as u16, one, bias: (-model.bias * one) as i32, rows }
}

/// The `[network]` table of a model that sees only the board.
pub(super) fn network_table(model: &Model, margin: f64, settings: &Settings) -> NetworkTable {
    let Quantised { width, one, bias, rows } = quantise(model);
    let reward = |lines, spin| {
        (settings.objective.reward(settings.rules.set(), lines, spin) * f64::from(one)) as i32
    };
    NetworkTable {
        inputs: settings.value.inputs,
        height: model.height,
        width,
        margin,
        unit: 1.0 / f64::from(one),
        bias,
        row_cost: (row_cost(model, settings) * one) as i32,
        clears: [1, 2, 3, 4].map(|lines| reward(lines, Spin::None)),
        t_spin: (reward(2, Spin::Full) - reward(2, Spin::None)) / 2,
        rows,
    }
}

/// The cost of each row that drops out of the network's sight. A free row above the stack makes a game about e times as
/// long, or is worth about one tetris.
///
/// Greedy play hides the same rows for every move, but a search compares boards that hide more and fewer. Hiding a row
/// also hides its holes, so at that cost a search on a higher board would pile up the stack on purpose.
fn row_cost(model: &Model, settings: &Settings) -> f32 {
    let is_classic = settings.rules.set() == RuleSet::Classic;
    if is_classic && settings.rules.height() > model.height { 3.0 } else { 1.0 }
}

/// Rounds to the nearest integer by adding 1.5 × 2²³, which leaves that integer in the low bits.
/// Unlike `round`, this vectorises on any processor.
fn nearest(number: f32) -> i16 {
    (number + 12_582_912.0).to_bits() as i16
}
