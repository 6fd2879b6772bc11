//! The value network: one hidden layer that is a sum of table rows, as in a chess engine's NNUE.
//!
//! Each of a board's [inputs](inputs) picks one row. The rows add up in `i16`, each unit is raised
//! to its floor, and a dot product in `i32` gives the value. A linear evaluator goes first, and the
//! network sees only the [shortlist](shortlist) of placements that come within a margin of its best.
//!
//! ```text
//! offset  bytes
//!      0      1  the set of inputs: 1
//!      1      1  height, from 4 to 16
//!      2      2  width, a multiple of 16
//!      4      4  margin
//!      8      4  bias
//!     12      4  row cost
//!     16     16  the reward for clearing one, two, three and four rows
//!     32      4  the reward for each row of a T-spin
//!     36         rows of `width` × i16: the floors, the output weights, then each input's table
//!                then the linear evaluator, to the end
//! ```

mod header;
pub(crate) mod inputs;
mod shortlist;

pub use header::Header;
pub(crate) use shortlist::{choose_drop, revalue};

use crate::ImageError;
use crate::lanes::Lanes;
use crate::linear::Linear;
use inputs::{Picks, table_sizes};

/// The hidden units come in blocks of this many.
pub const BLOCK: usize = 16;

/// The output sum is shifted right by this, which leaves room for the lookahead to add values up.
pub const OUTPUT_SHIFT: u32 = 5;

/// A little-endian `i16` at any alignment.
type Entry = [u8; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Network<'a> {
    pub header: Header,
    rows: &'a [Entry],
}

/// Borrows a network, and the weights that shortlist for it.
pub(crate) fn read(bytes: &[u8]) -> Result<(Network<'_>, Linear<'_>), ImageError> {
    let (header, rest) = bytes.split_first_chunk().ok_or(ImageError::Malformed)?;
    let header = Header::from_bytes(header)?;
    let length = header.rows() * usize::from(header.width) * size_of::<Entry>();
    let (rows, linear) = rest.split_at_checked(length).ok_or(ImageError::Malformed)?;
    Ok((Network { header, rows: rows.as_chunks().0 }, Linear::from_bytes(linear)?))
}

impl Network<'_> {
    /// Refuses parameters with which any choice of rows could overflow a sum.
    pub fn check_sums(&self) -> Result<(), ImageError> {
        let width = usize::from(self.header.width);
        let mut output = 0i64;
        for unit in 0..width {
            let mut entries =
                self.rows[unit..].iter().step_by(width).map(|&e| i32::from(i16::from_le_bytes(e)));
            let (floor, weight) = (entries.next().unwrap_or(0), entries.next().unwrap_or(0));
            let (mut least, mut most) = (0, 0);
            for size in table_sizes(self.header.height) {
                let table = entries.by_ref().take(size.into());
                let (low, high) =
                    table.fold((i32::MAX, i32::MIN), |(low, high), e| (e.min(low), e.max(high)));
                (least, most) = (least + low, most + high);
            }
            // Sums wrap, so only the last of them has to fit.
            if i16::try_from(least).is_err() || i16::try_from(most).is_err() {
                return Err(ImageError::Overflow);
            }
            output += i64::from(weight.abs() * least.max(floor).abs().max(most.max(floor).abs()));
        }
        i32::try_from(output).map(drop).map_err(|_| ImageError::Overflow)
    }

    /// The value of the board in a lane, from the `picks` of all lanes.
    #[inline(always)]
    pub fn value<L: Lanes>(&self, picks: &Picks, lane: usize) -> i32 {
        // As many units at a time as stay in registers.
        let sum = match self.header.width % 64 {
            0 if L::LANES > 1 => self.output::<64>(picks, lane),
            _ => self.output::<BLOCK>(picks, lane),
        };
        (sum >> OUTPUT_SHIFT) + self.header.bias
    }

    /// The output sum, `N` units at a time. The compiler turns the inner loops into vectors.
    #[inline(always)]
    fn output<const N: usize>(&self, picks: &Picks, lane: usize) -> i32 {
        let (blocks, per_row) = (self.rows.as_chunks::<N>().0, usize::from(self.header.width) / N);
        let mut sum = 0i32;
        for block in 0..per_row {
            let tables = &blocks[2 * per_row + block..];
            let mut hidden = [0i16; N];
            for input in picks {
                let row = &tables[usize::from(input[lane]) * per_row];
                for i in 0..N {
                    hidden[i] = hidden[i].wrapping_add(i16::from_le_bytes(row[i]));
                }
            }
            let (floors, weights) = (&blocks[block], &blocks[per_row + block]);
            for i in 0..N {
                let active = hidden[i].max(i16::from_le_bytes(floors[i]));
                sum =
                    sum.wrapping_add(i32::from(active) * i32::from(i16::from_le_bytes(weights[i])));
            }
        }
        sum
    }
}
