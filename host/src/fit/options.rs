//! The settings of a fit, and of a dataset.

use lanefall_engine::unstable::learned::MAX_TREES;

use super::method::{FitMethod, Hyperparameters};
use super::{boost, tree};
use crate::error::{InputError, Message, invalid};
use crate::options::{Group, settings, within};

/// The most leaves in all the trees of a model. An agent with three such models is still within the
/// size limit of an agent file.
const MAX_TOTAL_LEAVES: u64 = 400_000;

settings! {
    /// The settings of a fit. A method refuses the settings of other methods.
    pub struct FitOptions under "Options" {
        /// The level whose speed the model is for
        pub level: Option<u64> = None => within(0..=29),
        /// Picks the surfaces that are held out
        pub seed: Option<u64> = None => within(0..=u64::MAX),
        /// For lasso: the penalty [default: by cross-validation]
        pub alpha: Option<f64> = None => within(0.0..=1e6),
        /// For tree and boost: the most splits above a leaf [default: by cross-validation; boost: 32]
        pub max_depth: Option<u64> = None => within(1..=64),
        /// For tree and boost: the fewest rows in a leaf [default: by cross-validation; boost: 20]
        pub min_leaf: Option<u64> = None => within(1..=u64::from(u32::MAX)),
        /// For boost: how many trees [default: 400]
        pub trees: Option<u64> = None => within(1..=MAX_TREES as u64),
        /// For boost: the most leaves of each tree [default: 63]
        pub leaves: Option<u64> = None => within(2..=tree::MAX_LEAVES),
    }
}

impl FitOptions {
    /// Refuses a setting that is out of range, or that belongs to another method.
    pub fn check(&self, method: FitMethod) -> Result<(), InputError> {
        use FitMethod::{Boost, Lasso, Tree};

        let given = self.options();
        Self::read(&given)?;
        for (name, methods) in [
            ("alpha", &[Lasso][..]),
            ("max_depth", &[Tree, Boost]),
            ("min_leaf", &[Tree, Boost]),
            ("trees", &[Boost]),
            ("leaves", &[Boost]),
        ] {
            if given.has(name) && !methods.contains(&method) {
                let methods = Vec::from_iter(methods.iter().map(|one| one.name())).join("` and `");
                return Err(invalid!((Message::setting(name, None)) " is for `{methods}`"));
            }
        }
        let most = MAX_TOTAL_LEAVES / self.leaves.unwrap_or(boost::LEAVES);
        if self.trees.unwrap_or(boost::TREES) > most {
            return Err(
                invalid!([trees] " must be at most {most}, since " [trees] " times " [leaves]
                " has a limit of {MAX_TOTAL_LEAVES}"),
            );
        }
        Ok(())
    }

    /// The hyperparameters that are given.
    pub(super) fn hyperparameters(&self) -> Hyperparameters {
        let Self { alpha, max_depth, min_leaf, trees, leaves, .. } = *self;
        Hyperparameters { alpha, max_depth, min_leaf, trees, leaves }
    }
}

settings! {
    /// The settings of a dataset, apart from its rules.
    pub struct DatasetOptions under "Options" {
        /// How many different surfaces
        pub surfaces: u64 = 20_000 => within(1..=5_000_000),
    }
}
