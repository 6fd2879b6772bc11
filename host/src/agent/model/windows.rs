//! What the `[conv]` and `[neat]` tables share: each describes a network on a window of 3 by 3 cells,
//! which the engine takes as a table of its outputs for every window.

use lanefall_engine::unstable::learned::{Kind, MAX_OUTPUT, MAX_ROW_WEIGHT, WINDOWS};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::error::{InputError, invalid};
use crate::options::named;

/// The cells of a window.
pub(crate) const WINDOW_CELLS: usize = 9;

/// What a network on the raw cells gives.
///
/// ```
/// use lanefall::train::{CellSettings, Method, NetworkOutput, Training};
///
/// let output = CellSettings { output: NetworkOutput::Placements, ..Default::default() };
/// assert_eq!(Training::new(Method::Conv).with(output).settings()?.rules().height(), 10);
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
#[derive(Display, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum NetworkOutput {
    /// The buttons to press on each frame of an NES game.
    #[default]
    Buttons,
    /// The value of the board after each placement.
    Placements,
}

named!(NetworkOutput, "output");

impl NetworkOutput {
    /// How many numbers the network gives for each window. Over the board, each of them makes a map.
    pub(crate) const fn maps(self) -> usize {
        match self {
            Self::Buttons => 2,
            Self::Placements => 1,
        }
    }

    pub(super) const fn kind(self) -> Kind {
        match self {
            Self::Buttons => Kind::WindowButtons,
            Self::Placements => Kind::WindowValues,
        }
    }
}

impl TryFrom<String> for NetworkOutput {
    type Error = InputError;

    fn try_from(name: String) -> Result<Self, InputError> {
        name.parse()
    }
}

/// Files list the cells of a window as one reads them, from the top left. This gives the place in that
/// list of each bit of a window's number.
pub(super) const CELL_OF_BIT: [usize; WINDOW_CELLS] = [6, 3, 0, 7, 4, 1, 8, 5, 2];

/// The bytes that the engine reads. Each of `maps` has the network's output for every window. The engine
/// gets the sum of the outputs for a window and for its mirror image, so left and right are alike.
pub(super) fn parameters(row_weight: i32, maps: &[Vec<i32>]) -> Result<Vec<u8>, InputError> {
    if row_weight.unsigned_abs() > MAX_ROW_WEIGHT {
        return Err(invalid!(
            "the weight of a row is {row_weight}, which could overflow; it must be within ±{MAX_ROW_WEIGHT}"
        ));
    }
    let mut bytes = Vec::with_capacity(size_of::<i32>() * (1 + WINDOWS * maps.len()));
    bytes.extend(row_weight.to_le_bytes());
    for window in 0..WINDOWS {
        let mirrored = (window & 0o007) << 6 | window & 0o070 | window >> 6;
        for map in maps {
            let output = map[window].saturating_add(map[mirrored]);
            if output.unsigned_abs() > MAX_OUTPUT {
                return Err(too_large());
            }
            bytes.extend(output.to_le_bytes());
        }
    }
    Ok(bytes)
}

/// The message for a network whose output for some window is too large.
pub(super) fn too_large() -> InputError {
    invalid!(
        "the weights could overflow: the outputs for a window and for its mirror image must add up to within ±{MAX_OUTPUT}"
    )
}
