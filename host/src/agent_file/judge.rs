//! One evaluator of an agent file: `[weights]`, and perhaps a `[network]`.

use lanefall_engine::{Evaluator, Feature, Weights};

use super::network::{Network, NetworkTable};
use crate::error::{Error, Result};

/// Owns what an [`Evaluator`] borrows.
#[derive(Clone, Debug)]
pub(crate) struct Judge {
    /// In the order and the units of the file.
    pub weights: Vec<(Feature, f64)>,
    quantised: Weights,
    pub(super) network: Option<Network>,
}

impl Judge {
    pub fn new(weights: Vec<(Feature, f64)>) -> Result<Self> {
        Ok(Self {
            quantised: Weights::new(&weights).map_err(Error::input)?,
            weights,
            network: None,
        })
    }

    /// Lets a network judge the placements that the weights shortlist.
    pub fn with_network(self, table: NetworkTable) -> Result<Self, String> {
        Ok(Self { network: Some(Network::new(table, &self.quantised)?), ..self })
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        self.network.as_ref().map_or(self.quantised.evaluator(), Network::evaluator)
    }

    /// What 1 in the evaluator's values is worth in the units of the file.
    pub fn unit(&self) -> f64 {
        self.network.as_ref().map_or(self.quantised.unit(), |network| network.table.unit)
    }

    /// Converts one of the evaluator's values to the units of the file.
    pub fn in_file_units(&self, value: f64) -> f64 {
        // To twelve digits, so that whole weights give whole values, and never to infinity.
        let value = (value * self.unit()).clamp(-1e308, 1e308);
        format!("{value:.11e}").parse().unwrap_or(value)
    }
}
