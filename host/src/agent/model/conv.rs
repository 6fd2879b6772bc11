//! The `[conv]` table of an agent file.

use lanefall_engine::Feature;
use lanefall_engine::unstable::learned::{Kind, WINDOWS};
use serde::{Deserialize, Serialize};

use super::table::ModelTable;
use super::windows::{self, CELL_OF_BIT, NetworkOutput, WINDOW_CELLS};
use crate::error::{InputError, invalid};

/// The most filters in a network.
pub(crate) const MAX_FILTERS: usize = 256;

/// A convolutional network: a layer of 3 by 3 filters, and a weighted sum of their activations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConvTable {
    pub output: NetworkOutput,
    /// Each cell of the piece adds this, times the number of its row.
    pub row_weight: i32,
    pub filters: Vec<Filter>,
}

/// A filter's activation is the absolute value of its bias plus its weighted sum of a window, in which a
/// filled cell is 1 and an empty one −1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Filter {
    /// One for each cell of the window, row by row from the top left.
    pub weights: Vec<i16>,
    pub bias: i16,
    /// The weight of the activation in each map.
    pub outputs: Vec<i16>,
}

impl Filter {
    /// The filter's sum for every window.
    fn sums(&self) -> [i32; WINDOWS] {
        let mut sums = [0; WINDOWS];
        sums[0] = i32::from(self.bias) - self.weights.iter().map(|&w| i32::from(w)).sum::<i32>();
        // The windows in which a bit is the highest differ from all earlier ones only in that cell.
        for (bit, cell) in CELL_OF_BIT.into_iter().enumerate() {
            let (empty, filled) = sums.split_at_mut(1 << bit);
            let step = 2 * i32::from(self.weights[cell]);
            filled.iter_mut().zip(empty).for_each(|(filled, empty)| *filled = *empty + step);
        }
        sums
    }

    /// The most that the filter can add to a map, or take from it.
    fn bound(&self) -> u64 {
        let size = |weight: &i16| u64::from(weight.unsigned_abs());
        let activation: u64 = self.weights.iter().chain([&self.bias]).map(size).sum();
        activation * self.outputs.iter().map(size).max().unwrap_or(0)
    }
}

impl ConvTable {
    fn check_shape(&self) -> Result<(), InputError> {
        let (count, output) = (self.filters.len(), self.output);
        if !(1..=MAX_FILTERS).contains(&count) {
            return Err(invalid!(
                "`filters` has {count}, but there must be from 1 to {MAX_FILTERS}"
            ));
        }
        for (nth, Filter { weights, outputs, .. }) in (1..).zip(&self.filters) {
            if weights.len() != WINDOW_CELLS {
                return Err(InputError::invalid(format!(
                    "filter {nth} has {} `weights`, but a window has {WINDOW_CELLS} cells",
                    weights.len()
                )));
            }
            if outputs.len() != output.maps() {
                return Err(InputError::invalid(format!(
                    "filter {nth} has {} `outputs`, but a network for {output} takes {}",
                    outputs.len(),
                    output.maps()
                )));
            }
        }
        Ok(())
    }
}

impl ModelTable for ConvTable {
    fn kind(&self) -> Kind {
        self.output.kind()
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        self.check_shape()?;
        if self.filters.iter().map(Filter::bound).sum::<u64>() > i32::MAX as u64 {
            return Err(windows::too_large());
        }
        let mut maps = vec![vec![0; WINDOWS]; self.output.maps()];
        for filter in &self.filters {
            let activations = filter.sums().map(i32::abs);
            for (map, &weight) in maps.iter_mut().zip(&filter.outputs) {
                for (output, activation) in map.iter_mut().zip(&activations) {
                    *output += i32::from(weight) * activation;
                }
            }
        }
        windows::parameters(self.row_weight, &maps)
    }

    fn unit(&self) -> f64 {
        1.0
    }

    fn features(&self, _: &[(Feature, f64)]) -> Vec<Feature> {
        Vec::new()
    }
}
