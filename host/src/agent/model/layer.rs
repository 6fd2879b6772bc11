//! The fully connected layers that the `[dense]` and `[buttons]` tables both hold.

use lanefall_engine::unstable::learned::{MAX_LAYERS, MAX_WIDTH, write_layer};
use serde::{Deserialize, Serialize};

use crate::error::{InputError, invalid};

/// One fully connected layer, in integers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layer {
    /// Each output's sum is shifted right by this many bits.
    pub shift: u8,
    /// One bias for each output.
    pub biases: Vec<i32>,
    /// For each input in turn, its weight for each output.
    #[serde(with = "crate::agent::packed")]
    pub weights: Vec<i16>,
}

/// Checks that `layers` lead from `inputs` numbers to `outputs` numbers, and appends them to `out` as
/// the engine reads them.
pub(super) fn write_layers(
    layers: &[Layer],
    mut inputs: usize,
    outputs: usize,
    out: &mut Vec<u8>,
) -> Result<(), InputError> {
    if !(2..=MAX_LAYERS).contains(&layers.len()) {
        return Err(invalid!("there must be from 2 to {MAX_LAYERS} `layers`"));
    }
    for (nth, Layer { shift, biases, weights }) in (1..).zip(layers) {
        let (width, found) = (biases.len(), weights.len());
        if !(1..=MAX_WIDTH).contains(&width) || *shift > 31 {
            return Err(invalid!(
                "layer {nth} must have from 1 to {MAX_WIDTH} `biases`, and a `shift` below 32"
            ));
        }
        if found != inputs * width {
            return Err(InputError::invalid(format!(
                "layer {nth} has {found} `weights`, but {inputs} inputs and {width} outputs take {}",
                inputs * width
            )));
        }
        write_layer(*shift, biases, weights, out);
        inputs = width;
    }
    match inputs == outputs {
        true => Ok(()),
        false => Err(invalid!("the last layer has {inputs} outputs, but must have {outputs}")),
    }
}
