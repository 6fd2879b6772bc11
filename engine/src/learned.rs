//! The evaluators that are more than a weighted sum of features, and how each is opened.

use crate::dense::{ButtonNetwork, Dense};
use crate::linear::Linear;
use crate::network::{self, Network};
use crate::surface::Surface;
use crate::{Evaluator, ImageError};

/// A kind of evaluator, and its number in an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A weighted sum of features.
    Linear = 1,
    /// A value network, and the weighted sum that shortlists for it.
    Network = 2,
    /// Fully connected layers over features.
    Dense = 4,
    /// A regression on the heights of the columns.
    Surface = 5,
    /// Fully connected layers from the cells to the buttons.
    Buttons = 6,
}

impl Kind {
    pub(crate) fn numbered(number: u16) -> Result<Self, ImageError> {
        let all = [Self::Linear, Self::Network, Self::Dense, Self::Surface, Self::Buttons];
        all.into_iter()
            .find(|&kind| kind as u16 == number)
            .ok_or(ImageError::UnknownEvaluator(number))
    }

    /// Borrows the parameters of an evaluator. [`Evaluator::check`] must pass before it plays.
    #[inline(never)]
    pub(crate) fn read(self, bytes: &[u8]) -> Result<Evaluator<'_>, ImageError> {
        let (linear, learned) = match self {
            Self::Linear => (Linear::from_bytes(bytes)?, None),
            Self::Network => network::read(bytes)
                .map(|(network, filter)| (filter, Some(Learned::Network(network))))?,
            Self::Dense => (Linear::NONE, Some(Learned::Dense(Dense::read(bytes)?))),
            Self::Surface => (Linear::NONE, Some(Learned::Surface(Surface::read(bytes)?))),
            Self::Buttons => (Linear::NONE, Some(Learned::Buttons(ButtonNetwork::read(bytes)?))),
        };
        Ok(Evaluator { linear, learned, parameters: bytes })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Learned<'a> {
    Network(Network<'a>),
    Dense(Dense<'a>),
    Surface(Surface<'a>),
    Buttons(ButtonNetwork<'a>),
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        match self.learned {
            None => Kind::Linear,
            Some(Learned::Network(_)) => Kind::Network,
            Some(Learned::Dense(_)) => Kind::Dense,
            Some(Learned::Surface(_)) => Kind::Surface,
            Some(Learned::Buttons(_)) => Kind::Buttons,
        }
    }

    #[inline]
    pub(crate) fn network(&self) -> Option<&Network<'a>> {
        if let Some(Learned::Network(network)) = &self.learned { Some(network) } else { None }
    }

    /// The checks that read every parameter.
    pub(crate) fn check(&self) -> Result<(), ImageError> {
        let is_safe = match &self.learned {
            None => true,
            Some(Learned::Network(network)) => return network.check_sums(),
            Some(Learned::Surface(surface)) => return surface.check(),
            Some(Learned::Dense(dense)) => dense.is_safe(),
            Some(Learned::Buttons(network)) => network.is_safe(),
        };
        if is_safe { Ok(()) } else { Err(ImageError::Overflow) }
    }
}
