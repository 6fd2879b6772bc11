//! The names of the training methods and of their presets.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::error::{SettingsError, look_up};

/// A way to train.
///
/// ```
/// use lanefall::train::Method;
///
/// assert_eq!("cmaes".parse::<Method>()?, Method::Cmaes);
/// assert_eq!(Method::default().name(), "ga");
/// # Ok::<(), lanefall::train::SettingsError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// A genetic algorithm.
    #[default]
    Ga,
    /// The noisy cross-entropy method.
    Cem,
    /// The covariance matrix adaptation evolution strategy.
    Cmaes,
    /// Particle swarm optimisation.
    Pso,
    /// λ-policy iteration.
    Lpi,
    /// Fitted value iteration, which trains a value network.
    Value,
    /// Deep Q-learning.
    Dqn,
    /// Neuroevolution of a network that presses buttons.
    Neuro,
    /// Evolution of a convolutional network on the raw cells.
    Conv,
    /// NEAT, which evolves the topology of a network on the raw cells as well as its weights.
    Neat,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Ga,
        Self::Cem,
        Self::Cmaes,
        Self::Pso,
        Self::Lpi,
        Self::Value,
        Self::Dqn,
        Self::Neuro,
        Self::Conv,
        Self::Neat,
    ];

    /// The method's name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Ga => "ga",
            Self::Cem => "cem",
            Self::Cmaes => "cmaes",
            Self::Pso => "pso",
            Self::Lpi => "lpi",
            Self::Value => "value",
            Self::Dqn => "dqn",
            Self::Neuro => "neuro",
            Self::Conv => "conv",
            Self::Neat => "neat",
        }
    }

    /// Whether the method compares many candidates in a generation, rather than improving one agent.
    pub(crate) fn has_population(self) -> bool {
        match self {
            Self::Ga | Self::Cem | Self::Cmaes | Self::Pso => true,
            Self::Neuro | Self::Conv | Self::Neat => true,
            Self::Lpi | Self::Value | Self::Dqn => false,
        }
    }

    /// Whether the method trains an evaluator of features for an objective. The others see raw
    /// cells, and have a fitness of their own.
    pub(crate) fn uses_features(self) -> bool {
        match self {
            Self::Ga | Self::Cem | Self::Cmaes | Self::Pso | Self::Lpi => true,
            Self::Value | Self::Dqn => true,
            Self::Neuro | Self::Conv | Self::Neat => false,
        }
    }

    /// Whether the method trains a weighted sum of features, rather than a network.
    pub(crate) fn is_linear(self) -> bool {
        match self {
            Self::Ga | Self::Cem | Self::Cmaes | Self::Pso | Self::Lpi => true,
            Self::Value | Self::Dqn | Self::Neuro | Self::Conv | Self::Neat => false,
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = SettingsError;

    fn from_str(name: &str) -> Result<Self, SettingsError> {
        look_up("method", name, Self::ALL, Self::name)
    }
}

/// A published version of a [`Method`], with its authors' algorithm and settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// The genetic algorithm of Kothur et al. (2015).
    Kothur,
    /// The deep Q-learning of Aprazor/Tetris-Titan-AI.
    Titan,
    /// The neuroevolution of OctavioGalland/tetris-nn.
    Galland,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Kothur, Self::Titan, Self::Galland];

    /// The preset's name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Kothur => "kothur",
            Self::Titan => "titan",
            Self::Galland => "galland",
        }
    }

    /// The method that this preset is a version of.
    pub const fn method(self) -> Method {
        match self {
            Self::Kothur => Method::Ga,
            Self::Titan => Method::Dqn,
            Self::Galland => Method::Neuro,
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Preset {
    type Err = SettingsError;

    fn from_str(name: &str) -> Result<Self, SettingsError> {
        look_up("preset", name, Self::ALL, Self::name)
    }
}

/// A method and its preset, if any. The pair is stored as it is typed, such as `ga --preset kothur`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Algorithm {
    pub method: Method,
    pub preset: Option<Preset>,
}

impl From<Algorithm> for String {
    fn from(Algorithm { method, preset }: Algorithm) -> Self {
        preset.map_or_else(|| method.to_string(), |preset| format!("{method} --preset {preset}"))
    }
}

impl TryFrom<String> for Algorithm {
    type Error = SettingsError;

    fn try_from(text: String) -> Result<Self, SettingsError> {
        Ok(match text.split_once(" --preset ") {
            Some((method, preset)) => {
                Self { method: method.parse()?, preset: Some(preset.parse()?) }
            }
            None => Self { method: text.parse()?, preset: None },
        })
    }
}
