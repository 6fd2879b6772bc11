//! The parts of an agent from which the host writes a C header.

use crate::eval::Evaluate;
use crate::features::program::Program;
use crate::features::{LaneAfterstates, walled};
use crate::kernel::DropModel;
use crate::model::value_network::Header;
use crate::model::value_network::inputs::{BOARD_HEIGHT, INPUTS};
use crate::simd::symbolic::Symbol;
use crate::{Agent, Feature, WIDTH};

/// An agent that is a weighted sum, or a value network with the weighted sum that makes its shortlist.
#[expect(missing_debug_implementations, reason = "the kernels' types have none")]
pub struct WeightedSum<'a>(DropModel<'a>);

impl<'a> WeightedSum<'a> {
    /// Returns `None` for an agent of any other kind.
    pub fn of(agent: &'a Agent<'_>) -> Option<Self> {
        agent.evaluator.model.drop_model().map(Self)
    }

    /// The built-in features, with their integer weights.
    pub fn built_in(&self) -> impl Iterator<Item = (Feature, i16)> {
        self.0.linear.terms()
    }

    /// The program of the features that the agent's file defines, and their integer weights.
    pub fn custom(&self) -> Option<(Program<'a>, impl Iterator<Item = i16>)> {
        self.0.custom.map(|custom| (custom.program, custom.weights()))
    }

    /// The header of the value network, and the bytes of its rows.
    pub fn network(&self) -> Option<(Header, &'a [u8])> {
        self.0.network.map(|network| (network.header, network.hidden().row_bytes()))
    }
}

/// The table row that each input of a network selects on a board with these columns.
pub fn symbolic_inputs<'a>(header: &Header, cells: &[Symbol<'a>; WIDTH]) -> [Symbol<'a>; INPUTS] {
    let board = LaneAfterstates::of_boards(walled(cells), BOARD_HEIGHT);
    header.inputs.select_rows(&board, Symbol::Known(header.height.into()))
}
