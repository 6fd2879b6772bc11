//! An evaluator that owns its parameters. The engine's [`Evaluator`] only borrows them.

use std::sync::Arc;

use lanefall_engine::unstable::custom::write_custom;
use lanefall_engine::unstable::learned::{self, Kind};
use lanefall_engine::unstable::network::Header;
use lanefall_engine::unstable::versus::VersusHeader;
use lanefall_engine::{Evaluator, Feature, Weights};

use super::features::{CustomFeatures, FeatureList};
use super::model::network::NetworkTable;
use super::model::{Encoded, Model};
use crate::error::{Error, InputError, Result};

/// One evaluator of an agent file, both as the file spells it and as the engine reads it.
#[derive(Clone, Debug)]
pub(crate) struct OwnedEvaluator {
    /// The `[weights]` of built-in features, in the order and the units of the file. Empty if the model needs none.
    pub weights: Vec<(Feature, f64)>,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Linear(Weights),
    Custom { features: CustomFeatures, weights: Vec<f64>, unit: f64, parameters: Arc<Parameters> },
    Model { model: Arc<Model>, unit: f64, parameters: Arc<Parameters> },
}

/// A model's parameter bytes, placed so that the rows of a value network start on cache lines. No
/// vector load then straddles two lines.
#[derive(Debug)]
pub(super) struct Parameters {
    kind: Kind,
    buffer: Vec<u8>,
    start: usize,
}

impl Parameters {
    /// Copies parameters that the engine has checked, so that the byte at `offset` begins a cache line.
    pub fn new(kind: Kind, parameters: &[u8], offset: usize) -> Self {
        const LINE: usize = 64;
        let mut buffer = Vec::with_capacity(LINE + parameters.len());
        let start = (buffer.as_ptr() as usize + offset).wrapping_neg() % LINE;
        buffer.resize(start, 0);
        buffer.extend(parameters);
        Self { kind, buffer, start }
    }

    pub fn borrowed(&self) -> Evaluator<'_> {
        learned::reopen(self.kind, &self.buffer[self.start..]).expect("the parameters were checked")
    }
}

impl OwnedEvaluator {
    /// A weighted sum of features.
    pub fn new(weights: Vec<(Feature, f64)>) -> Result<Self> {
        Ok(Self { body: Body::Linear(Weights::new(&weights).map_err(Error::input)?), weights })
    }

    /// A weighted sum of some features, of which any may be custom ones. There is a weight for each.
    pub fn weighing(features: &FeatureList, weights: &[f64]) -> Result<Self> {
        let built_in =
            Vec::from_iter(features.built_in.iter().copied().zip(weights.iter().copied()));
        let Some(features) = features.custom() else { return Self::new(built_in) };
        let weights = weights[built_in.len()..].to_vec();
        if let Some((name, _)) = features.names().zip(&weights).find(|one| !one.1.is_finite()) {
            return Err(Error::input(format!("the weight of `{name}` is not a finite number")));
        }
        let sizes = features.intervals().iter().map(|values| values.size());
        let (custom, mut bytes) = (Vec::from_iter(weights.iter().copied().zip(sizes)), Vec::new());
        let unit =
            write_custom(&built_in, &custom, features.bytes(), &mut bytes).map_err(Error::input)?;
        let parameters = Arc::new(Parameters::new(Kind::Custom, &bytes, 0));
        let body = Body::Custom { features: features.clone(), weights, unit, parameters };
        Ok(Self { weights: built_in, body })
    }

    /// The custom features that the evaluator weighs, if there are any.
    pub fn custom(&self) -> Option<&CustomFeatures> {
        match &self.body {
            Body::Custom { features, .. } => Some(features),
            Body::Linear(_) | Body::Model { .. } => None,
        }
    }

    /// All the `[weights]` by name, with those of built-in features first.
    pub fn named_weights(&self) -> Vec<(&str, f64)> {
        let mut all = Vec::from_iter(self.weights.iter().map(|one| (one.0.name(), one.1)));
        if let Body::Custom { features, weights, .. } = &self.body {
            all.extend(features.names().zip(weights.iter().copied()));
        }
        all
    }

    /// An evaluator for a model that needs no weights.
    pub fn of(model: Model) -> Result<Self, InputError> {
        Self::with_model(Vec::new(), model)
    }

    /// Adds a value network, which then values the placements that this evaluator's weights shortlist.
    pub fn with_network(self, table: NetworkTable) -> Result<Self, InputError> {
        Self::with_model(self.weights, Model::Network(table))
    }

    /// The evaluator that makes the shortlist, if this one is a value network.
    pub fn filter(&self) -> Option<Self> {
        match self.model().filter(|model| model.is_value_network())? {
            Model::Versus(table) => Self::of(Model::Versus(table.with_network(None))).ok(),
            _ => Self::new(self.weights.clone()).ok(),
        }
    }

    /// This evaluator's surface model with other weights beside it, or `None` if it has no such model.
    /// The weights may be empty.
    pub fn surface_with(&self, weights: Vec<(Feature, f64)>) -> Option<Result<Self, InputError>> {
        let Body::Model { model, .. } = &self.body else { return None };
        self.has_surface().then(|| Self::with_model(weights, model.clone()))
    }

    /// Whether the model is a regression on the surface.
    pub fn has_surface(&self) -> bool {
        matches!(self.model(), Some(Model::Surface(_)))
    }

    /// Converts a model to parameter bytes, and has the engine check them.
    pub(super) fn with_model(
        weights: Vec<(Feature, f64)>,
        model: impl Into<Arc<Model>>,
    ) -> Result<Self, InputError> {
        let model = model.into();
        let Encoded { kind, unit, parameters } = model.table().encode(&weights)?;
        learned::open(kind, &parameters)
            .map_err(|error| InputError::invalid(model.table().explain(error)))?;
        let first_row = if kind == Kind::VersusNetwork { VersusHeader::SIZE } else { Header::SIZE };
        let parameters = Arc::new(Parameters::new(kind, &parameters, first_row));
        Ok(Self { weights, body: Body::Model { model, unit, parameters } })
    }

    /// The model, or `None` for a plain weighted sum.
    pub fn model(&self) -> Option<&Model> {
        match &self.body {
            Body::Linear(_) | Body::Custom { .. } => None,
            Body::Model { model, .. } => Some(model),
        }
    }

    /// The built-in features that the evaluator's values depend on.
    pub fn features(&self) -> Vec<Feature> {
        match &self.body {
            Body::Linear(_) | Body::Custom { .. } => {
                self.weights.iter().map(|weight| weight.0).collect()
            }
            Body::Model { model, .. } => model.table().features(&self.weights),
        }
    }

    /// The evaluator in the form that the engine plays with.
    pub fn borrowed(&self) -> Evaluator<'_> {
        match &self.body {
            Body::Linear(weights) => weights.evaluator(),
            Body::Custom { parameters, .. } | Body::Model { parameters, .. } => {
                parameters.borrowed()
            }
        }
    }

    /// What 1 in the engine's integer values is worth in the units of the file.
    pub fn unit(&self) -> f64 {
        match &self.body {
            Body::Linear(weights) => weights.unit(),
            Body::Custom { unit, .. } | Body::Model { unit, .. } => *unit,
        }
    }

    /// Converts one of the engine's values to the units of the file.
    pub fn in_file_units(&self, value: f64) -> f64 {
        // The clamp keeps the result finite. Rounding it to twelve digits makes whole weights give
        // whole values.
        let value = (value * self.unit()).clamp(-1e308, 1e308);
        format!("{value:.11e}").parse().unwrap_or(value)
    }
}
