//! A table of models of other kinds, each for the NES speeds from one number of [`RowsPerTap`] up.
//!
//! The parameters are a part for each model, from the slowest speed to the fastest. The first is for speed 0.
//!
//! ```text
//! offset  bytes
//!      0      2  the speed, in hundredths of a row
//!      2      2  the model's kind
//!      4      4  the length of its parameters
//!      8     20  zero
//!     28         its parameters, and then zeros up to a multiple of 64 bytes
//! ```
//!
//! The zeros put the rows of a value network on cache lines, if the table begins on one.

use crate::ImageError;
use crate::rules::gravity::RowsPerTap;

/// The most models in a table.
pub const MAX_SPEEDS: usize = 32;

const LABEL: usize = 28;
const ALIGNMENT: usize = 64;

/// One model of a table.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub speed: RowsPerTap,
    pub kind: u16,
    pub parameters: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BySpeed<'a>(&'a [u8]);

impl<'a> BySpeed<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let (mut rest, mut slower) = (bytes, None);
        for _ in 0..MAX_SPEEDS {
            let speed = next_part(&mut rest).ok_or(ImageError::Malformed)?.speed;
            if !slower.replace(speed).map_or(speed.hundredths == 0, |slower| slower < speed) {
                break;
            }
            if rest.is_empty() {
                return Ok(Self(bytes));
            }
        }
        Err(ImageError::Malformed)
    }

    /// The models, from the slowest speed to the fastest.
    pub fn parts(self) -> impl Iterator<Item = Part<'a>> {
        let mut rest = self.0;
        core::iter::from_fn(move || next_part(&mut rest))
    }
}

/// Reads the part at the front of `rest`, and moves past it.
fn next_part<'a>(rest: &mut &'a [u8]) -> Option<Part<'a>> {
    let (&[slow, fast, low, high, a, b, c, d, ..], after) = rest.split_first_chunk::<LABEL>()?;
    let parameters = after.get(..u32::from_le_bytes([a, b, c, d]) as usize)?;
    *rest = rest.get((LABEL + parameters.len()).next_multiple_of(ALIGNMENT)..)?;
    let speed = RowsPerTap { hundredths: u16::from_le_bytes([slow, fast]) };
    Some(Part { speed, kind: u16::from_le_bytes([low, high]), parameters })
}

/// Appends one part of a table to `out`.
pub(crate) fn write_part(
    speed: RowsPerTap,
    kind: u16,
    parameters: &[u8],
    out: &mut impl Extend<u8>,
) {
    let mut label = [0; LABEL];
    label[..2].copy_from_slice(&speed.hundredths.to_le_bytes());
    label[2..4].copy_from_slice(&kind.to_le_bytes());
    label[4..8].copy_from_slice(&(parameters.len() as u32).to_le_bytes());
    let padding = core::iter::repeat_n(0, (LABEL + parameters.len()).wrapping_neg() % ALIGNMENT);
    out.extend(label.into_iter().chain(parameters.iter().copied()).chain(padding));
}
