//! The hidden layer of a value network, whatever its inputs are. [The module above](super) has a picture.

use core::ops::Range;

use super::inputs::{INPUTS, InputRows};
use crate::ImageError;
use crate::simd::MAX_LANES;

/// The hidden units come in blocks of this many.
pub const BLOCK: usize = 16;

/// The output sum is shifted right by this, so that a search can add up several values.
pub const OUTPUT_SHIFT: u32 = 5;

/// The table rows that are added up before they join the accumulator.
const ROWS_AT_A_TIME: usize = if MAX_LANES == 1 { 1 } else { 5 };
const _: () = assert!(INPUTS.is_multiple_of(ROWS_AT_A_TIME));

/// A little-endian `i16` at any alignment.
pub(crate) type Entry = [u8; 2];

/// The most hidden units.
pub const MAX_WIDTH: u16 = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct HiddenLayer<'a> {
    /// The number of hidden units, a multiple of [`BLOCK`].
    pub width: u16,
    /// Added to every value.
    pub bias: i32,
    /// Rows of an entry for each unit: the floors, the output weights, then each input's table.
    pub rows: &'a [Entry],
}

/// Whether a hidden layer may have this many units.
pub const fn is_width(width: u16) -> bool {
    width > 0 && width <= MAX_WIDTH && (width as usize).is_multiple_of(BLOCK)
}

/// The number of rows of a hidden layer whose inputs have tables of these sizes.
pub fn row_count(table_sizes: &[u16; INPUTS]) -> usize {
    2 + table_sizes.iter().map(|&size| usize::from(size)).sum::<usize>()
}

/// Splits the rows of a hidden layer from the bytes that follow them.
pub(crate) fn split_rows(
    bytes: &[u8],
    count: usize,
    width: u16,
) -> Result<(&[Entry], &[u8]), ImageError> {
    let length = count * usize::from(width) * size_of::<Entry>();
    let (rows, rest) = bytes.split_at_checked(length).ok_or(ImageError::Malformed)?;
    Ok((rows.as_chunks().0, rest))
}

impl<'a> HiddenLayer<'a> {
    /// Refuses parameters with which any choice of rows could overflow a sum.
    #[inline(never)]
    pub fn check_sums(&self, table_sizes: &[u16; INPUTS]) -> Result<(), ImageError> {
        let (blocks, per_row) = (self.rows.as_chunks::<BLOCK>().0, usize::from(self.width) / BLOCK);
        let mut output = 0i64;
        for block in 0..per_row {
            let row = |nth: usize| blocks[nth * per_row + block].map(i16::from_le_bytes);
            let (mut least, mut most, mut first) = ([0; BLOCK], [0; BLOCK], 2);
            for size in table_sizes.iter().map(|&size| usize::from(size)) {
                let (mut low, mut high) = ([i16::MAX; BLOCK], [i16::MIN; BLOCK]);
                for entries in (first..first + size).map(row) {
                    for i in 0..BLOCK {
                        (low[i], high[i]) = (low[i].min(entries[i]), high[i].max(entries[i]));
                    }
                }
                for i in 0..BLOCK {
                    (least[i], most[i]) =
                        (least[i] + i32::from(low[i]), most[i] + i32::from(high[i]));
                }
                first += size;
            }
            for (i, (floor, weight)) in row(0).into_iter().zip(row(1)).enumerate() {
                // The accumulator wraps, so only its final value has to fit, not each partial sum.
                let (Ok(least), Ok(most)) = (i16::try_from(least[i]), i16::try_from(most[i]))
                else {
                    return Err(ImageError::Overflow);
                };
                let active = least.max(floor).unsigned_abs().max(most.max(floor).unsigned_abs());
                output += i64::from(u32::from(weight.unsigned_abs()) * u32::from(active));
            }
        }
        i32::try_from(output).map(drop).map_err(|_| ImageError::Overflow)
    }

    /// Adds the value of the board in each of some lanes to its entry of `values`, given the table rows that the inputs
    /// of all lanes select.
    #[inline(always)]
    pub fn add_values(&self, input_rows: &InputRows, lanes: Range<usize>, values: &mut [i32]) {
        // This sums as many units at a time as fit in registers. For the usual widths that is a whole
        // row, and the compiler then knows the distance between rows.
        match usize::from(self.width) {
            width if MAX_LANES == 1 => self.add::<BLOCK>(input_rows, lanes, width / BLOCK, values),
            32 => self.add::<32>(input_rows, lanes, 1, values),
            48 => self.add::<48>(input_rows, lanes, 1, values),
            64 => self.add::<64>(input_rows, lanes, 1, values),
            width if width % 64 == 0 => self.add::<64>(input_rows, lanes, width / 64, values),
            width => self.add::<BLOCK>(input_rows, lanes, width / BLOCK, values),
        }
    }

    /// The value of a board whose dot product with the output weights is `sum`.
    #[inline(always)]
    pub fn value_of_sum(&self, sum: i32) -> i32 {
        (sum >> OUTPUT_SHIFT) + self.bias
    }

    /// The bytes of all rows: the floors, the output weights, then each input's table.
    #[inline(always)]
    pub fn row_bytes(&self) -> &'a [u8] {
        self.rows.as_flattened()
    }

    /// Does that `N` units at a time, of which a row has `per_row` blocks. The compiler turns the inner loops
    /// into vectors.
    #[inline(always)]
    fn add<const N: usize>(
        &self,
        input_rows: &InputRows,
        lanes: Range<usize>,
        per_row: usize,
        values: &mut [i32],
    ) {
        let (blocks, mut sums) = (self.rows.as_chunks::<N>().0, [0i32; MAX_LANES]);
        let lanes = lanes.start..lanes.end.min(MAX_LANES);
        for block in 0..per_row {
            let tables = &blocks[2 * per_row + block..];
            let floors = blocks[block].map(i16::from_le_bytes);
            let weights = blocks[per_row + block].map(i16::from_le_bytes);
            for lane in lanes.clone() {
                let mut accumulator = [0i16; N];
                // Several rows are added up apart, so that most additions need not wait for the one before.
                for inputs in input_rows.as_chunks::<ROWS_AT_A_TIME>().0 {
                    let mut part = [0i16; N];
                    for input in inputs {
                        let row = &tables[usize::from(input[lane]) * per_row];
                        for i in 0..N {
                            part[i] = part[i].wrapping_add(i16::from_le_bytes(row[i]));
                        }
                    }
                    for i in 0..N {
                        accumulator[i] = accumulator[i].wrapping_add(part[i]);
                    }
                }
                let mut sum = sums[lane];
                for i in 0..N {
                    let active = accumulator[i].max(floors[i]);
                    sum = sum.wrapping_add(i32::from(active) * i32::from(weights[i]));
                }
                sums[lane] = sum;
            }
        }
        for lane in lanes {
            values[lane] += self.value_of_sum(sums[lane]);
        }
    }
}
