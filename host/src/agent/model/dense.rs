//! The `[dense]` table of an agent file.

use lanefall_engine::Feature;
use lanefall_engine::unstable::learned::{Kind, LEAST_SHIFT, input_number};
use serde::{Deserialize, Serialize};

use super::layer::{Layer, write_layers};
use super::table::{ModelTable, check_unit};
use crate::error::{InputError, invalid};
use crate::names;

/// A network of fully connected layers, which takes the features of a placement and gives its value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DenseTable {
    /// The names of the features that the network takes, in order.
    pub inputs: Vec<String>,
    /// What 1 in the network's integer output is worth.
    pub unit: f64,
    pub layers: Vec<Layer>,
}

impl DenseTable {
    fn named_features(&self) -> Result<Vec<Feature>, InputError> {
        self.inputs.iter().map(|name| names::feature(name)).collect()
    }
}

impl ModelTable for DenseTable {
    fn kind(&self) -> Kind {
        Kind::Dense
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let features = self.named_features()?;
        if !(1..=Feature::ALL.len()).contains(&features.len()) {
            return Err(InputError::invalid(format!(
                "`inputs` must name from 1 to {} features",
                Feature::ALL.len()
            )));
        }
        check_unit(self.unit)?;
        if self.layers.last().is_some_and(|last| last.shift < LEAST_SHIFT) {
            return Err(invalid!("the last layer's `shift` must be at least {LEAST_SHIFT}"));
        }
        let mut bytes = vec![features.len() as u8];
        bytes.extend(features.iter().copied().map(input_number));
        write_layers(&self.layers, features.len(), 1, &mut bytes).map(|()| bytes)
    }

    fn unit(&self) -> f64 {
        self.unit
    }

    fn features(&self, _: &[(Feature, f64)]) -> Vec<Feature> {
        self.named_features().unwrap_or_default()
    }
}
