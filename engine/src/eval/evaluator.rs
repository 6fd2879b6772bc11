//! The public handle on a model of any kind.

use super::kinds::{Kind, Model};
use crate::{ImageError, Weights};

/// Gives each placement a value: a weighted sum of features, a network or a regression. It borrows
/// its parameters, so they can stay in flash.
///
/// [`Weights::evaluator`] makes the first kind. The others come inside an [`Image`](crate::Image).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluator<'a> {
    pub(crate) model: Model<'a>,
    /// The bytes that `model` was read from, as an image holds them.
    pub(crate) parameters: &'a [u8],
}

impl<'a> Evaluator<'a> {
    /// Borrows the parameters of a model. Its [`check`](super::Evaluate::check) must pass before it
    /// evaluates anything.
    #[inline(never)]
    pub(crate) fn read(kind: Kind, parameters: &'a [u8]) -> Result<Self, ImageError> {
        Ok(Self { model: Model::read(kind, parameters)?, parameters })
    }
}

impl Weights {
    /// The evaluator that plays by these weights.
    #[inline]
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { model: Model::Linear(self.linear()), parameters: self.linear().as_bytes() }
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Evaluator<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Evaluator({}, {} bytes)", self.model.kind(), self.parameters.len());
    }
}

/// Checks and borrows the parameters of an evaluator.
pub fn open(kind: Kind, parameters: &[u8]) -> Result<Evaluator<'_>, ImageError> {
    let evaluator = Evaluator::read(kind, parameters)?;
    super::Evaluate::check(&evaluator.model).map(|()| evaluator)
}

/// [`open`] without the checks that read every byte, for bytes that have passed them before.
pub fn reopen(kind: Kind, parameters: &[u8]) -> Result<Evaluator<'_>, ImageError> {
    Evaluator::read(kind, parameters)
}
