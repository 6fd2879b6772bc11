//! The model of versus play: a weight for each [`Term`].

use crate::ImageError;
use crate::features::versus::Term;

/// Little-endian `i16` weights, in the order of [`Term::ALL`]. Any terms after the last weigh nothing, so
/// an image stays valid when a release adds terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Versus<'a> {
    weights: &'a [[u8; 2]],
}

impl<'a> Versus<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        match bytes.as_chunks() {
            (weights, []) if weights.len() <= Term::ALL.len() => Ok(Self { weights }),
            (_, []) => Err(ImageError::UnknownFeature(Term::ALL.len() as u8)),
            _ => Err(ImageError::Malformed),
        }
    }

    #[inline(always)]
    pub fn weight(self, term: Term) -> i16 {
        self.weights.get(term as usize).map_or(0, |&bytes| i16::from_le_bytes(bytes))
    }
}
