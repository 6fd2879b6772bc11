//! The `[versus]` table of an agent file.

use lanefall_engine::Feature;
use lanefall_engine::unstable::learned::Kind;
use lanefall_engine::unstable::versus::Term;
use serde::{Deserialize, Serialize};

use super::table::ModelTable;
use crate::error::{InputError, invalid};
use crate::names;

/// The size of the largest quantised weight, as for `[weights]`.
const LARGEST: f64 = 32_760.0;

/// The weight of each term of versus play, by name. One that is left out is zero.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct VersusTable(toml::Table);

impl VersusTable {
    /// The table of some weights, in the order of [`Term::ALL`].
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let entries = Term::ALL.iter().zip(weights);
        Self(entries.map(|(term, weight)| (term.name().into(), weight.into())).collect())
    }

    /// The weight of every term, in the order of [`Term::ALL`].
    pub fn weights(&self) -> Result<Vec<f64>, InputError> {
        let places: Vec<_> = Term::ALL.iter().map(|term| term.name()).zip(0..).collect();
        let mut weights = vec![None; places.len()];
        for (key, value) in &self.0 {
            let place: usize = names::look_up("term", key, &places)
                .map_err(|error| error.within(format!("`{}`", crate::text::excerpt(key))))?;
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let number = number.filter(|number| number.is_finite());
            let number = number
                .ok_or_else(|| InputError::invalid(format!("`{key}` must be a finite number")))?;
            if weights[place].replace(number).is_some() {
                return Err(invalid!("`{key}` is given twice"));
            }
        }
        Ok(weights.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn largest(&self) -> f64 {
        self.weights().unwrap_or_default().into_iter().map(f64::abs).fold(0.0, f64::max)
    }
}

impl ModelTable for VersusTable {
    fn kind(&self) -> Kind {
        Kind::Versus
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let (weights, largest) = (self.weights()?, self.largest());
        if largest == 0.0 {
            return Err(InputError::invalid(lanefall_engine::WeightsError::AllZero.to_string()));
        }
        let quantised = |weight: f64| ((weight / largest * LARGEST).round() as i16).to_le_bytes();
        Ok(weights.into_iter().flat_map(quantised).collect())
    }

    fn unit(&self) -> f64 {
        self.largest() / LARGEST
    }

    /// The terms are not features, so these are only the features that come closest to the main ones.
    fn features(&self, _: &[(Feature, f64)]) -> Vec<Feature> {
        vec![Feature::Lines, Feature::TSpinLines, Feature::MaxHeight, Feature::Holes]
    }
}
