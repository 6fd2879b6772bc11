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

pub(crate) mod inputs;
mod shortlist;

pub(crate) use shortlist::revalue;

use crate::lanes::Lanes;
use crate::linear::Linear;
use crate::{ImageError, Spin};
use inputs::{Picks, table_sizes};

/// The hidden units come in blocks of this many.
pub const BLOCK: usize = 16;

/// The output sum is shifted right by this, which leaves room for the lookahead to add values up.
pub const OUTPUT_SHIFT: u32 = 5;

const INPUT_SET: u8 = 1;

/// The numbers in front of a network's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The rows of a board that the network sees.
    pub height: u8,
    /// The hidden units.
    pub width: u16,
    /// How far below the linear evaluator's best a placement may be, and still be shortlisted.
    pub margin: i32,
    /// Added to every value.
    pub bias: i32,
    /// Taken from a value for each row at the bottom that a high stack pushes out of sight.
    pub row_cost: i32,
    /// Added to the value of a move that clears one, two, three or four rows. A network that plays
    /// for lines has none.
    pub clears: [i32; 4],
    /// Added for each of those rows, if the move is a full T-spin.
    pub t_spin: i32,
}

impl Header {
    /// The bytes that it takes.
    pub const SIZE: usize = 36;

    /// The greatest height: a board then fits a 16-bit lane.
    pub const MAX_HEIGHT: u8 = 16;
    /// The greatest width.
    pub const MAX_WIDTH: u16 = 1024;
    /// The greatest margin.
    pub const MAX_MARGIN: i32 = 1 << 27;

    /// The rows that follow the header.
    pub fn rows(&self) -> usize {
        2 + table_sizes(self.height).iter().map(|&size| usize::from(size)).sum::<usize>()
    }

    /// What to add to the value of a board: the reward of the move that left it, less the cost of
    /// its `unseen` rows.
    #[inline]
    pub(crate) fn extra(&self, lines: u8, spin: Spin, unseen: u8) -> i32 {
        let lines = lines.min(4);
        let spun = if spin == Spin::Full { i32::from(lines) * self.t_spin } else { 0 };
        let reward = lines.checked_sub(1).map_or(0, |nth| self.clears[usize::from(nth)] + spun);
        reward - i32::from(unseen) * self.row_cost
    }

    /// The height that must stay in sight after any move on a `stack`, on a board of some `height`.
    ///
    /// A stack that is too high for the network loses rows from the bottom. For lines, the top of the
    /// board is what matters, so all the moves of a piece lose the same rows: enough to see as high as
    /// it can reach. For score, the floor matters too, so no more go than must.
    #[inline]
    pub(crate) fn kept_in_sight(&self, stack: u8, height: u8) -> u8 {
        if self.clears == [0; 4] { (stack + 4).min(height) } else { 0 }
    }

    fn from_bytes(bytes: &[u8; Self::SIZE]) -> Result<Self, ImageError> {
        let &[set, height, low, high, ..] = bytes;
        let number = |index: usize| i32::from_le_bytes(bytes.as_chunks().0[index]);
        let width = u16::from_le_bytes([low, high]);
        let header = Self {
            height,
            width,
            margin: number(1),
            bias: number(2),
            row_cost: number(3),
            clears: [4, 5, 6, 7].map(number),
            t_spin: number(8),
        };
        let is_sound = (4..=Self::MAX_HEIGHT).contains(&height)
            && (1..=Self::MAX_WIDTH).contains(&width)
            && usize::from(width) % BLOCK == 0
            && (0..=Self::MAX_MARGIN).contains(&header.margin);
        // With these, every value stays within ±2²⁸, as those of a linear evaluator do.
        let is_small = header.bias.unsigned_abs() <= 1 << 24
            && (3..9).all(|index| number(index).unsigned_abs() <= 1 << 21);
        match (set, is_sound, is_small) {
            (INPUT_SET, true, true) => Ok(header),
            (INPUT_SET, true, false) => Err(ImageError::Overflow),
            (INPUT_SET, false, _) => Err(ImageError::Malformed),
            _ => Err(ImageError::UnknownInputs(set)),
        }
    }

    /// Appends the parameters of a network to `out`: this header, the `rows` and the `filter`.
    #[cfg(feature = "unstable")]
    pub fn write(&self, rows: &[i16], filter: crate::Evaluator<'_>, out: &mut impl Extend<u8>) {
        out.extend([INPUT_SET, self.height].into_iter().chain(self.width.to_le_bytes()));
        let numbers = [self.margin, self.bias, self.row_cost]
            .into_iter()
            .chain(self.clears)
            .chain([self.t_spin]);
        out.extend(numbers.flat_map(i32::to_le_bytes));
        out.extend(rows.iter().flat_map(|entry| entry.to_le_bytes()));
        out.extend(filter.parameters.iter().copied());
    }
}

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

    /// The value of the board in a lane, from the `rows` that the inputs pick in each lane.
    #[inline(always)]
    pub fn value<L: Lanes>(&self, rows: &Picks, lane: usize) -> i32 {
        // As many units at a time as stay in registers.
        let sum = match self.header.width % 64 {
            0 if L::LANES > 1 => self.output::<64>(rows, lane),
            _ => self.output::<BLOCK>(rows, lane),
        };
        (sum >> OUTPUT_SHIFT) + self.header.bias
    }

    /// The output sum, `N` units at a time. The compiler turns the inner loops into vectors.
    #[inline(always)]
    fn output<const N: usize>(&self, rows: &Picks, lane: usize) -> i32 {
        let (blocks, per_row) = (self.rows.as_chunks::<N>().0, usize::from(self.header.width) / N);
        let mut sum = 0i32;
        for block in 0..per_row {
            let tables = &blocks[2 * per_row + block..];
            let mut hidden = [0i16; N];
            for picks in rows {
                let row = &tables[usize::from(picks[lane]) * per_row];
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
