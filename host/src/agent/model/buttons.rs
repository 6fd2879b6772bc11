//! The `[buttons]` table of an agent file.

use lanefall_engine::Feature;
use lanefall_engine::unstable::learned::{BUTTONS, CELLS, Kind};
use serde::{Deserialize, Serialize};

use super::layer::{Layer, write_layers};
use super::table::ModelTable;
use crate::error::InputError;

/// A network that sees the cells of the board on each frame, and presses buttons.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ButtonsTable {
    pub layers: Vec<Layer>,
}

impl ButtonsTable {
    /// The number of units in each hidden layer.
    pub fn hidden(&self) -> Vec<u16> {
        self.layers.iter().rev().skip(1).rev().map(|layer| layer.biases.len() as u16).collect()
    }
}

impl ModelTable for ButtonsTable {
    fn kind(&self) -> Kind {
        Kind::Buttons
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let mut bytes = Vec::new();
        write_layers(&self.layers, CELLS, BUTTONS.len(), &mut bytes).map(|()| bytes)
    }

    /// This network gives placements no values, so any unit would do.
    fn unit(&self) -> f64 {
        1.0
    }

    fn features(&self, _: &[(Feature, f64)]) -> Vec<Feature> {
        Vec::new()
    }
}
