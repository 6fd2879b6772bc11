//! A regression on the surface, plus a weighted sum of features.
//!
//! The regression sees only the heights of the columns, so the weights supply all that it misses, such
//! as how deep the holes are buried.
//!
//! ```text
//! offset  bytes
//!      0      4  the share of the weighted sum in the value, out of 2³⁰
//!      4      4  the length of the surface model
//!      8         the surface model, and then the weighted sum
//! ```

use super::{Linear, Surface};
use crate::ImageError;

/// The shares of the two parts add up to this.
const WHOLE: u32 = 1 << 30;

/// The value is a weighted mean of the two parts' integer values, and so stays within their common
/// range. The shares make up for the different units of those integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WeightedSurface<'a> {
    pub surface: Surface<'a>,
    pub linear: Linear<'a>,
    linear_share: u32,
}

impl<'a> WeightedSurface<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let (share, rest) = bytes.split_first_chunk().ok_or(ImageError::Malformed)?;
        let (length, rest) = rest.split_first_chunk().ok_or(ImageError::Malformed)?;
        let (linear_share, length) = (u32::from_le_bytes(*share), u32::from_le_bytes(*length));
        let (surface, linear) = (rest.split_at_checked(length as usize))
            .filter(|_| linear_share <= WHOLE)
            .ok_or(ImageError::Malformed)?;
        Ok(Self { surface: Surface::read(surface)?, linear: Linear::read(linear)?, linear_share })
    }

    /// Joins a value of the surface model and one of the weighted sum. It rounds down.
    #[inline(never)]
    pub fn join(&self, of_surface: i32, of_linear: i32) -> i32 {
        let shifted = i64::from(of_linear - of_surface) * i64::from(self.linear_share);
        of_surface + (shifted >> WHOLE.ilog2()) as i32
    }

    /// The shares of the surface model and of the weighted sum, which add up to 1.
    pub fn shares(&self) -> [f64; 2] {
        [WHOLE - self.linear_share, self.linear_share]
            .map(|share| f64::from(share) / f64::from(WHOLE))
    }
}

/// Writes the parameters of the sum of a surface model and some weights, and returns what 1 in its
/// values is worth. `surface_unit` is that of the surface model, in the units of the weights.
pub fn write_weighted_surface(
    surface: &[u8],
    surface_unit: f64,
    weights: &crate::Weights,
    out: &mut impl Extend<u8>,
) -> f64 {
    let unit = surface_unit + weights.unit();
    let share = libm::round(weights.unit() / unit * f64::from(WHOLE)) as u32;
    out.extend([share, surface.len() as u32].into_iter().flat_map(u32::to_le_bytes));
    out.extend(surface.iter().chain(weights.linear().as_bytes()).copied());
    unit
}
