//! The `[surface]` table of an agent file.

use lanefall_engine::unstable::learned::{Kind, MAX_TREES, PREDICTORS, write_weighted_surface};
use lanefall_engine::{Feature, ImageError, WIDTH, Weights};
use serde::{Deserialize, Serialize};

use super::table::{Encoded, ModelTable};
use crate::error::InputError;
use crate::names;

/// A regression on the heights of the columns. Its numbers are in the units of the labels that it was
/// fitted to, after those were normalised. So are those of any `[weights]` beside it, whose weighted sum is
/// added to its value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct SurfaceTable {
    /// Subtracted for each hole.
    pub hole_cost: f64,
    /// Added for clearing 1, 2, 3 and 4 rows.
    pub clears: [f64; 4],
    /// Added to every value.
    pub bias: f64,
    /// The regression trees as the engine reads them: for each, its number of nodes and then the nodes.
    #[serde(with = "crate::agent::packed", skip_serializing_if = "Vec::is_empty")]
    pub trees: Vec<[u8; 4]>,
    /// The linear weight of each [predictor](predictor_names), by name. One that is left out is zero.
    #[serde(skip_serializing_if = "toml::Table::is_empty")]
    pub weights: toml::Table,
}

impl SurfaceTable {
    /// What 1 in the engine's integer values is worth.
    pub const UNIT: f64 = 1.0 / 65_536.0;

    /// Rounds a number to the engine's fixed point. A NaN or a number that is too large saturates, so
    /// that the engine then refuses the model as one that could overflow.
    pub fn quantise(number: f64) -> i32 {
        if number.is_nan() { i32::MAX } else { (number / Self::UNIT).round() as i32 }
    }
}

impl ModelTable for SurfaceTable {
    fn kind(&self) -> Kind {
        Kind::Surface
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let (names, mut weights) = (predictor_names(), [None; PREDICTORS]);
        let places: Vec<_> = names.iter().map(String::as_str).zip(0..).collect();
        for (name, weight) in &self.weights {
            let place: usize = names::look_up("predictor", name, &places)?;
            let number = weight.as_float().or(weight.as_integer().map(|whole| whole as f64));
            let number = number.ok_or_else(|| {
                InputError::invalid(format!("`{}` must be a number", names[place]))
            })?;
            if weights[place].replace(number).is_some() {
                return Err(InputError::invalid(format!("`{}` is given twice", names[place])));
            }
        }
        let numbers = [self.bias, self.hole_cost]
            .into_iter()
            .chain(self.clears)
            .chain(weights.map(Option::unwrap_or_default));
        let words = numbers.map(|number| Self::quantise(number).to_le_bytes());
        Ok(words.chain(self.trees.iter().copied()).flatten().collect())
    }

    fn unit(&self) -> f64 {
        Self::UNIT
    }

    fn encode(&self, weights: &[(Feature, f64)]) -> Result<Encoded, InputError> {
        let alone = self.parameters(&[])?;
        if weights.is_empty() {
            return Ok(Encoded { kind: self.kind(), unit: self.unit(), parameters: alone });
        }
        let weights =
            Weights::new(weights).map_err(|error| InputError::invalid(error.to_string()))?;
        let mut parameters = Vec::new();
        let unit = write_weighted_surface(&alone, self.unit(), &weights, &mut parameters);
        Ok(Encoded { kind: Kind::WeightedSurface, unit, parameters })
    }

    fn features(&self, weights: &[(Feature, f64)]) -> Vec<Feature> {
        let own = [Feature::Lines, Feature::Holes];
        let added = weights.iter().map(|weight| weight.0).filter(|feature| !own.contains(feature));
        own.into_iter().chain(added).collect()
    }

    fn explain(&self, error: ImageError) -> String {
        match error == ImageError::Malformed {
            true => format!("`trees` is damaged, or holds more than {MAX_TREES}"),
            false => error.to_string(),
        }
    }
}

/// The names of the predictors, in the engine's order. For example, `col3` is the height of column 3,
/// and `ptp_2_5` (peak to peak) is the highest minus the lowest of columns 2 to 5.
pub(crate) fn predictor_names() -> Vec<String> {
    let name =
        |reach, x| if reach == 0 { format!("col{x}") } else { format!("ptp_{x}_{}", x + reach) };
    (0..WIDTH).flat_map(|reach| (0..WIDTH - reach).map(move |x| name(reach, x))).collect()
}
