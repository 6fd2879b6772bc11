//! The network of deep Q-learning: features of a placement go in, and its value comes out.
//!
//! ```text
//! bytes
//!     1  the number of inputs
//!        the number of each input's measurement, in a byte
//!        the layers, with one output
//! ```

use super::layers::{Layers, Units};
use crate::features::Measurement;
use crate::simd::Portable;
use crate::{Feature, ImageError};

/// The last layer shifts its sum right by at least this, so that a search can add up several values.
pub const LEAST_SHIFT: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct QNetwork<'a> {
    inputs: &'a [u8],
    pub layers: Layers<'a>,
}

impl<'a> QNetwork<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let (&count, rest) = bytes.split_first().ok_or(ImageError::Malformed)?;
        let (inputs, rest) = rest.split_at_checked(count.into()).ok_or(ImageError::Malformed)?;
        if let Some(&unknown) = inputs.iter().find(|&&one| Measurement::from_number(one).is_none())
        {
            return Err(ImageError::UnknownFeature(unknown));
        }
        let (layers, last) = Layers::read(inputs.len(), 1, rest)?;
        match (1..=Feature::COUNT).contains(&inputs.len()) && last.shift >= LEAST_SHIFT {
            true => Ok(Self { inputs, layers }),
            false => Err(ImageError::Malformed),
        }
    }

    pub fn is_safe(&self) -> bool {
        self.layers.is_safe(i16::MAX)
    }

    #[inline(always)]
    pub fn inputs(&self) -> impl Iterator<Item = Measurement> {
        self.inputs.iter().filter_map(|&number| Measurement::from_number(number))
    }

    /// The network's output for one set of inputs.
    #[inline]
    pub fn value(&self, inputs: impl Iterator<Item = i16>, scratch: &mut [Units; 2]) -> i32 {
        for (unit, input) in scratch[0].iter_mut().zip(inputs) {
            *unit = input;
        }
        // Inputs are taken in pairs, so an odd number of them needs a zero after the last.
        scratch[0][self.inputs.len()] = 0;
        self.layers.outputs(Portable, scratch)[0]
    }
}
