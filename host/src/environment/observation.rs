//! What a model sees of a position: a row for each action, and a mask of the legal ones.

use lanefall_engine::unstable::environment::lock;
use lanefall_engine::{Position, Rules, WIDTH};

use super::actions::{Legal, action_count};
use super::array::{Array, zeros};
use super::cells;
use super::measure::Features;
use crate::error::Result;

/// What the row of an action holds. That of an illegal action is all zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observation {
    /// The features of the move, and of the board after it.
    Features(Features),
    /// The board after the move, with 1 for a filled cell and the top row first.
    Board,
    /// The four cells that the piece takes, as `[x, y]` from the bottom left.
    Cells,
}

/// The observations of some positions, one after another.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Features.
    Floats(Array<f32>),
    /// Cells.
    Bytes(Array<u8>),
}

/// The observations of some positions, and their masks.
#[derive(Clone, Debug, PartialEq)]
pub struct Observations {
    /// The observations.
    pub values: Values,
    /// For each position and action, 1 if it is legal. Buttons have no mask, because all are legal.
    pub mask: Option<Array<i8>>,
}

impl Observation {
    /// Observes positions that have these `rules`.
    pub fn of(&self, rules: Rules, positions: &[Position]) -> Result<Observations> {
        let legal: Vec<_> = positions.iter().map(Legal::of).collect();
        self.of_legal(rules, &positions.iter().zip(&legal).collect::<Vec<_>>())
    }

    pub(super) fn of_legal(
        &self,
        rules: Rules,
        items: &[(&Position, &Legal)],
    ) -> Result<Observations> {
        let (count, actions) = (items.len(), action_count(rules));
        let values = match self {
            Self::Features(features) => {
                let mut rows = zeros(vec![count, actions, features.count()])?;
                features.of_actions(items, actions, &mut rows.values);
                Values::Floats(rows)
            }
            Self::Board | Self::Cells => Values::Bytes(self.bytes(rules, items)?),
        };
        Ok(Observations { values, mask: Some(masks(rules, items)?) })
    }

    fn bytes(&self, rules: Rules, items: &[(&Position, &Legal)]) -> Result<Array<u8>> {
        let is_board = *self == Self::Board;
        let [rows, columns] = if is_board { [rules.height().into(), WIDTH] } else { [4, 2] };
        let (actions, size) = (action_count(rules), rows * columns);
        let mut array = zeros(vec![items.len(), actions, rows, columns])?;
        for (&(position, legal), rows) in items.iter().zip(array.values.chunks_mut(actions * size))
        {
            for (action, placement) in legal.iter(position) {
                let row = &mut rows[action * size..][..size];
                match is_board {
                    true => cells::draw(&lock(position, placement).1, row),
                    false => row.copy_from_slice(placement.cells().as_flattened()),
                }
            }
        }
        Ok(array)
    }
}

/// For each position and action, 1 if it is legal.
pub(super) fn masks(rules: Rules, items: &[(&Position, &Legal)]) -> Result<Array<i8>> {
    let mut masks = zeros(vec![items.len(), action_count(rules)])?;
    for ((_, legal), mask) in items.iter().zip(masks.values.chunks_mut(action_count(rules))) {
        legal.mark(rules, mask);
    }
    Ok(masks)
}
