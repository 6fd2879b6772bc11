//! The regression methods, and their hyperparameters.

use serde::Serialize;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::options::named;

/// A kind of model, and the way to fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[derive(Display, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum FitMethod {
    /// Ordinary least squares, with backward elimination of predictors.
    Ols,
    /// The lasso.
    Lasso,
    /// One regression tree.
    Tree,
    /// Gradient-boosted trees.
    Boost,
}

named!(FitMethod, "method");

/// The hyperparameters of a fitted model, whether they were given, defaults, or chosen by
/// cross-validation. Those that the method does not have are `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hyperparameters {
    /// The lasso's penalty on the absolute values of the weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    /// The most splits between the root of a tree and a leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<u64>,
    /// The fewest rows in a leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_leaf: Option<u64>,
    /// The number of boosted trees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trees: Option<u64>,
    /// The most leaves of each boosted tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaves: Option<u64>,
}
