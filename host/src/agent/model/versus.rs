//! The `[versus]` table of an agent file, and the `[versus.network]` in it.

use std::fmt;

use lanefall_engine::Feature;
use lanefall_engine::unstable::learned::Kind;
use lanefall_engine::unstable::versus::{Term, VersusHeader};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::network::{check_rows, checked_margin};
use super::table::ModelTable;
use crate::error::{InputError, invalid};
use crate::names;

/// The size of the largest quantised weight, as for `[weights]`.
const LARGEST: f64 = 32_760.0;

/// The model of versus play.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct VersusTable {
    /// The weight of each term, by name. One that is left out is zero.
    #[serde(flatten)]
    terms: toml::Table,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<VersusNetworkTable>,
}

// A derived reader would keep the terms in serde's buffer for flattened fields, which adds 2 KB to the web page.
impl<'de> Deserialize<'de> for VersusTable {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for VersusTable {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "network" => self.network = Some(entries.next_value()?),
                _ => _ = self.terms.insert(key, entries.next_value()?),
            }
        }
        Ok(self)
    }
}

/// A value network for versus play. The terms shortlist the placements, and the network values each of those.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VersusNetworkTable {
    /// The number of hidden units.
    pub width: u16,
    /// A placement is shortlisted if its weighted sum of terms is within this much of the best.
    pub margin: f64,
    /// What 1 in the network's integer values is worth, in rows of attack.
    pub unit: f64,
    /// These four are the numbers of a [`VersusHeader`].
    pub bias: i32,
    pub attack: i32,
    pub frame_cost: i32,
    pub danger_cost: i32,
    /// Rows of one number for each hidden unit: the units' floors, their output weights, and then
    /// the table of each input.
    #[serde(with = "crate::agent::packed")]
    pub rows: Vec<i16>,
}

impl VersusNetworkTable {
    /// The network as the bytes that the engine reads, if 1 in the integers of the terms is worth `filter_unit`.
    fn parameters(&self, filter_unit: f64) -> Result<Vec<u8>, InputError> {
        let &Self { width, margin, unit, bias, attack, frame_cost, danger_cost, ref rows } = self;
        let margin = checked_margin(width, margin, unit, filter_unit)?;
        check_rows(rows, VersusHeader::weight_rows(), width, "this width takes")?;
        let most = VersusHeader::MAX_REWARD;
        for (key, value) in
            [("attack", attack), ("frame_cost", frame_cost), ("danger_cost", danger_cost)]
        {
            if !(0..=most).contains(&value) {
                return Err(invalid!("`{key}` must be from 0 to {most}"));
            }
        }
        let mut parameters = Vec::with_capacity(2 * rows.len() + 256);
        VersusHeader { width, margin, bias, attack, frame_cost, danger_cost }
            .write(rows, &mut parameters);
        Ok(parameters)
    }
}

impl VersusTable {
    /// The table of some weights, in the order of [`Term::ALL`].
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        let entries = Term::ALL.iter().zip(weights);
        let terms = entries.map(|(term, weight)| (term.name().into(), weight.into())).collect();
        Self { terms, network: None }
    }

    /// The same terms, with another network or with none.
    pub fn with_network(&self, network: Option<VersusNetworkTable>) -> Self {
        Self { terms: self.terms.clone(), network }
    }

    /// The weight of every term, in the order of [`Term::ALL`].
    pub fn weights(&self) -> Result<Vec<f64>, InputError> {
        let places: Vec<_> = Term::ALL.iter().map(|term| term.name()).zip(0..).collect();
        let mut weights = vec![None; places.len()];
        for (key, value) in &self.terms {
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
        if self.network.is_some() { Kind::VersusNetwork } else { Kind::Versus }
    }

    fn parameters(&self, _: &[(Feature, f64)]) -> Result<Vec<u8>, InputError> {
        let (weights, largest) = (self.weights()?, self.largest());
        if largest == 0.0 {
            return Err(InputError::invalid(lanefall_engine::WeightsError::AllZero.to_string()));
        }
        let quantised = |weight: f64| ((weight / largest * LARGEST).round() as i16).to_le_bytes();
        let network = self.network.as_ref().map(|network| network.parameters(largest / LARGEST));
        let network = network.transpose().map_err(|error| error.within("`network`"))?;
        let mut parameters = network.unwrap_or_default();
        parameters.extend(weights.into_iter().flat_map(quantised));
        Ok(parameters)
    }

    fn unit(&self) -> f64 {
        self.network.as_ref().map_or_else(|| self.largest() / LARGEST, |network| network.unit)
    }

    /// The terms are not features, so these are only the features that come closest to the main ones.
    fn features(&self, _: &[(Feature, f64)]) -> Vec<Feature> {
        vec![Feature::Lines, Feature::TSpinLines, Feature::MaxHeight, Feature::Holes]
    }
}
