//! Quantises fully connected layers from floating point to the engine's integers.

use lanefall_engine::unstable::learned::LEAST_SHIFT;

use super::{DenseTable, Layer};

/// The limit on the total of a unit's absolute weights. Together with the limit on its bias, it
/// keeps the unit's sum within an `i32`.
const WEIGHTS: f32 = 48_000.0;
const LARGEST_BIAS: f32 = (1 << 28) as f32;

/// Quantises a network that takes the steps of the named `inputs`, multiplied by their `scales`.
///
/// Each of the `floats` is a layer: its number of inputs, and for each unit its bias and then its
/// weights. `ranges` holds the largest size of each layer's outputs on some samples, and an activation
/// may be `headroom` times larger than that before it saturates.
pub(crate) fn quantise<'a>(
    floats: impl Iterator<Item = (usize, &'a [f32])>,
    inputs: Vec<String>,
    scales: &[f32],
    ranges: &[f32],
    headroom: f32,
) -> DenseTable {
    // The real value that 1 stands for in each integer input of the current layer.
    let mut units = scales.to_vec();
    let mut layers = Vec::new();
    for (nth, ((inputs, weights), range)) in (1..).zip(floats.zip(ranges)) {
        let rows = weights.chunks(1 + inputs);
        let room = |row: &[f32]| {
            let sizes = row[1..].iter().zip(&units).map(|(weight, unit)| (weight * unit).abs());
            let (total, largest) =
                sizes.fold((0.0, 0.0), |(sum, max), size| (sum + size, size.max(max)));
            (WEIGHTS / total).min(32_000.0 / largest).min(LARGEST_BIAS / row[0].abs())
        };
        // The gain is the ratio of the integer sums to the real ones. This is the largest gain that
        // cannot overflow.
        let most = rows.clone().map(room).fold(1e12, f32::min);
        let wanted = f32::from(i16::MAX) / (headroom * range).max(1e-3);
        let (shift, gain) = match (0..31).rfind(|&shift| wanted * (1u32 << shift) as f32 <= most) {
            _ if nth == ranges.len() => (LEAST_SHIFT, most),
            Some(shift) => (shift, wanted * (1u32 << shift) as f32),
            None => (0, most),
        };
        let weight = |input: usize| {
            let scale = gain * units[input];
            rows.clone().map(move |row| (row[1 + input] * scale).round() as i16)
        };
        // Adding half of the shift's divisor to the bias makes the shift round to the nearest.
        let biases = rows
            .clone()
            .map(|row| (row[0] * gain).round() as i32 + (1 << shift >> 1).min(1 << 26))
            .collect();
        layers.push(Layer { shift, biases, weights: (0..inputs).flat_map(weight).collect() });
        units = vec![(1u32 << shift) as f32 / gain; rows.len()];
    }
    DenseTable { inputs, unit: units[0].into(), layers }
}
