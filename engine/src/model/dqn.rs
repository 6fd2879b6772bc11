//! The network of deep Q-learning: features of a placement go in, and its value comes out.
//!
//! ```text
//! bytes
//!     1  the number of inputs
//!        the `input_number` of each input's feature, in a byte
//!        the layers, with one output
//! ```

use super::layers::{Layers, Units};
use crate::simd::Portable;
use crate::{Feature, ImageError};

/// The last layer shifts its sum right by at least this, so that a search can add up several values.
pub const LEAST_SHIFT: u8 = 4;

/// The stored number of the height of column 0. Networks took the heights before those were features.
const FIRST_HEIGHT: u8 = 128;

/// The number that a network stores for a feature.
pub fn input_number(feature: Feature) -> u8 {
    let column = Feature::HEIGHTS.iter().position(|&height| height == feature);
    column.map_or(feature as u8, |x| FIRST_HEIGHT + x as u8)
}

/// The feature with this [`input_number`].
#[inline(always)]
fn input(number: u8) -> Option<Feature> {
    match number.checked_sub(FIRST_HEIGHT) {
        Some(x) => Feature::HEIGHTS.get(usize::from(x)).copied(),
        None => Feature::ALL.get(usize::from(number)).copied(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct QNetwork<'a> {
    inputs: &'a [u8],
    pub layers: Layers<'a>,
}

impl<'a> QNetwork<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let (&count, rest) = bytes.split_first().ok_or(ImageError::Malformed)?;
        let (inputs, rest) = rest.split_at_checked(count.into()).ok_or(ImageError::Malformed)?;
        if let Some(&unknown) = inputs.iter().find(|&&one| input(one).is_none()) {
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
    pub fn inputs(&self) -> impl Iterator<Item = Feature> {
        self.inputs.iter().filter_map(|&number| input(number))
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
