//! The names of the training methods and of their presets.

use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::options::named;

/// A way to train.
///
/// ```
/// use lanefall::train::Method;
///
/// assert_eq!("cmaes".parse::<Method>()?, Method::Cmaes);
/// assert_eq!(Method::default().name(), "ga");
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// A genetic algorithm, which breeds the weights that played best
    #[default]
    Ga,
    /// The cross-entropy method, which draws new weights near the best ones
    Cem,
    /// CMA-ES, an evolution strategy that learns in which directions to search
    Cmaes,
    /// Particle swarm optimisation, in which weights fly toward the best so far
    Pso,
    /// Lambda-policy iteration: reinforcement learning of the weights
    Lpi,
    /// Reinforcement learning of a neural network of board values; the strongest
    Value,
    /// Deep Q-learning: reinforcement learning of a small neural network
    Dqn,
    /// Evolution of a dense neural network that presses buttons; the weakest
    Neuro,
    /// Evolution of a convolutional neural network that sees only the cells
    Conv,
    /// NEAT, which evolves the shape of such a network as well as its weights
    Neat,
}

named!(Method, "method");

impl Method {
    /// Whether the method searches for the weights of a weighted sum by letting candidates play.
    pub(crate) fn is_optimiser(self) -> bool {
        matches!(self, Self::Ga | Self::Cem | Self::Cmaes | Self::Pso)
    }

    /// Whether the method trains a weighted sum of features, rather than a network.
    pub(crate) fn is_linear(self) -> bool {
        self.is_optimiser() || self == Self::Lpi
    }

    /// Whether the method trains an evaluator of features for an objective. The others see raw
    /// cells, and have a fitness of their own.
    pub(crate) fn uses_features(self) -> bool {
        !matches!(self, Self::Neuro | Self::Conv | Self::Neat)
    }

    /// Whether the method compares many candidates in a generation, rather than improving one agent.
    pub(crate) fn has_population(self) -> bool {
        self.is_optimiser() || !self.uses_features()
    }
}

/// A published version of a [`Method`], with its authors' algorithm and settings.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// The genetic algorithm of Kothur et al. (2015)
    Kothur,
    /// The deep Q-learning of Aprazor/Tetris-Titan-AI
    Titan,
    /// The neuroevolution of OctavioGalland/tetris-nn
    Galland,
}

named!(Preset, "preset");

impl Preset {
    /// The method that this preset is a version of.
    pub const fn method(self) -> Method {
        match self {
            Self::Kothur => Method::Ga,
            Self::Titan => Method::Dqn,
            Self::Galland => Method::Neuro,
        }
    }
}
