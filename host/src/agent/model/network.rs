//! The `[network]` table of an agent file.

use lanefall_engine::unstable::learned::Kind;
use lanefall_engine::unstable::network::{self, Header, InputSet};
use lanefall_engine::{Feature, Weights};
use serde::{Deserialize, Serialize};

use super::table::{ModelTable, check_unit};
use crate::error::{InputError, invalid};

/// A value network. The `[weights]` beside it shortlist the placements, and the network values the
/// board that each of those leaves.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NetworkTable {
    /// The number of the network's [`InputSet`].
    pub inputs: u8,
    /// How many rows of the board the network sees.
    pub height: u8,
    /// The number of hidden units.
    pub width: u16,
    /// A placement is shortlisted if its weighted sum is within this much of the best.
    pub margin: f64,
    /// What 1 in the network's integer values is worth, on the scale that it was trained to predict.
    pub unit: f64,
    /// Added to every value.
    pub bias: i32,
    /// Subtracted for each row of the stack that the network cannot see.
    pub row_cost: i32,
    /// Added for clearing 1, 2, 3 and 4 rows.
    #[serde(default)]
    pub clears: [i32; 4],
    /// Added for each row that a T-spin clears.
    #[serde(default)]
    pub t_spin: i32,
    /// Rows of one number for each hidden unit: the units' floors, their output weights, and then
    /// the table of each input.
    #[serde(with = "crate::agent::packed")]
    pub rows: Vec<i16>,
}

impl ModelTable for NetworkTable {
    fn kind(&self) -> Kind {
        Kind::Network
    }

    fn parameters(&self, weights: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let filter =
            Weights::new(weights).map_err(|error| InputError::invalid(error.to_string()))?;
        let &Self { inputs, height, width, margin, unit, bias, row_cost, clears, t_spin, ref rows } =
            self;
        let inputs = InputSet::try_from(inputs)
            .map_err(|error| InputError::invalid(format!("{error}; upgrade Lanefall")))?;
        if !(4..=Header::MAX_HEIGHT).contains(&height) {
            return Err(InputError::invalid(format!(
                "`height` must be from 4 to {}",
                Header::MAX_HEIGHT
            )));
        }
        let margin = checked_margin(width, margin, unit, filter.unit())?;
        let header = Header { inputs, height, width, margin, bias, row_cost, clears, t_spin };
        check_rows(
            rows,
            header.weight_rows(),
            width,
            "these inputs, this height and this width take",
        )?;
        let mut parameters = Vec::with_capacity(2 * rows.len() + 128);
        header.write(rows, &filter, &mut parameters);
        Ok(parameters)
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn features(&self, weights: &[(Feature, f64)]) -> Vec<Feature> {
        weights.iter().map(|weight| weight.0).collect()
    }
}

/// Checks the keys that every value network has, and returns the margin in the integers of a filter with some unit.
pub(super) fn checked_margin(
    width: u16,
    margin: f64,
    unit: f64,
    filter_unit: f64,
) -> Result<i32, InputError> {
    if !network::is_width(width) {
        let (block, most) = (network::BLOCK, network::MAX_WIDTH);
        return Err(invalid!("`width` must be a multiple of {block}, up to {most}"));
    }
    if !(0.0..).contains(&margin) {
        return Err(invalid!("`margin` must be zero or more"));
    }
    check_unit(unit)?;
    Ok((margin / filter_unit).round().min(Header::MAX_MARGIN.into()) as i32)
}

/// Checks that `rows` are `count` rows of some width. `reason` says what decides their size.
pub(super) fn check_rows(
    rows: &[i16],
    count: usize,
    width: u16,
    reason: &str,
) -> Result<(), InputError> {
    let (found, expected) = (rows.len(), count * usize::from(width));
    match found == expected {
        true => Ok(()),
        false => Err(invalid!("`rows` holds {found} numbers, but {reason} {expected}")),
    }
}
