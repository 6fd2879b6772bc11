//! The regression methods, and their hyperparameters.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::error::InputError;
use crate::names;

/// A kind of model, and the way to fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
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

impl FitMethod {
    /// Every method.
    pub const ALL: &[Self] = &[Self::Ols, Self::Lasso, Self::Tree, Self::Boost];

    /// The method's name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ols => "ols",
            Self::Lasso => "lasso",
            Self::Tree => "tree",
            Self::Boost => "boost",
        }
    }
}

impl fmt::Display for FitMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for FitMethod {
    type Err = InputError;

    fn from_str(name: &str) -> Result<Self, InputError> {
        let table: Vec<_> = Self::ALL.iter().map(|&method| (method.name(), method)).collect();
        names::look_up("method", name, &table)
    }
}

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
