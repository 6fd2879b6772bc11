//! The `[neat]` table of an agent file.

use std::sync::LazyLock;

use lanefall_engine::Feature;
use lanefall_engine::unstable::learned::{Kind, WINDOWS};
use serde::{Deserialize, Serialize};

use super::graph::{Connection, Graph, ONE};
use super::table::ModelTable;
use super::windows::{self, CELL_OF_BIT, NetworkOutput, WINDOW_CELLS};
use crate::error::InputError;

/// A [graph](super::graph) that takes the place of the filters of a convolutional network.
///
/// Its inputs are the cells of a window, 1 if filled and −1 if empty, and then a bias of 1. It has an output
/// for each map, and a last one whose value for the empty window is the weight of a row.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NeatTable {
    pub output: NetworkOutput,
    /// The numbers of the hidden nodes.
    #[serde(default)]
    pub hidden: Vec<u32>,
    pub connections: Vec<Connection>,
}

impl NeatTable {
    pub const INPUTS: usize = WINDOW_CELLS + 1;

    /// The number of output nodes.
    pub const fn outputs(output: NetworkOutput) -> usize {
        output.maps() + 1
    }
}

/// The value of each input for every window.
static INPUT_VALUES: LazyLock<Vec<Vec<i32>>> = LazyLock::new(|| {
    let mut inputs = vec![vec![ONE; WINDOWS]; NeatTable::INPUTS];
    for (bit, cell) in CELL_OF_BIT.into_iter().enumerate() {
        (0..WINDOWS).filter(|window| window >> bit & 1 == 0).for_each(|w| inputs[cell][w] = -ONE);
    }
    inputs
});

impl ModelTable for NeatTable {
    fn kind(&self) -> Kind {
        self.output.kind()
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let Self { output, hidden, connections } = self;
        let outputs =
            Graph { outputs: Self::outputs(*output), hidden, connections }.run(&INPUT_VALUES)?;
        let (maps, row_weights) = outputs.split_at(output.maps());
        windows::parameters(row_weights[0][0], maps)
    }

    fn unit(&self) -> f64 {
        1.0
    }

    fn features(&self, _: &[(Feature, f64)]) -> Vec<Feature> {
        Vec::new()
    }
}
