//! The numbers in front of a network's rows. [The module above](super) has their layout.

use super::hidden;
use super::inputs::{INPUTS, InputSet};
use crate::{ImageError, Spin};

/// The numbers in front of a network's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// What the network sees of a board.
    pub inputs: InputSet,
    /// The rows of a board that the network sees.
    pub height: u8,
    /// The hidden units.
    pub width: u16,
    /// How far below the filter's best value a placement may be, and still be on the shortlist.
    pub margin: i32,
    /// Added to every value.
    pub bias: i32,
    /// A stack that is too high for the network is shown to it without its bottom rows. This is
    /// subtracted from the value for each row that is cropped.
    pub row_cost: i32,
    /// Added to the value of a move that clears one, two, three or four rows. A network that plays
    /// for lines has none.
    pub clears: [i32; 4],
    /// Added for each row cleared, if the move is a full T-spin.
    pub t_spin: i32,
}

impl Header {
    /// The size of a stored header, in bytes.
    pub const SIZE: usize = 36;

    /// The greatest height: a board then fits a 16-bit lane.
    pub const MAX_HEIGHT: u8 = 16;
    /// The greatest margin.
    pub const MAX_MARGIN: i32 = 1 << 27;

    /// The number of rows of weights that follow the header: the floors, the output weights and the
    /// tables of all inputs.
    pub fn weight_rows(&self) -> usize {
        hidden::row_count(&self.table_sizes())
    }

    /// The number of rows in each input's table.
    pub(crate) fn table_sizes(&self) -> [u16; INPUTS] {
        self.inputs.table_sizes(self.height)
    }

    /// The shortlist rule: the lowest weighted sum that a placement may have and still be evaluated by
    /// the network, if the `best` placement has this one.
    #[inline]
    pub(crate) fn shortlist_threshold(&self, best: i32) -> i32 {
        best - self.margin
    }

    /// What to add to the network's value for a board: the reward of the move that left it, less the
    /// cost of its cropped rows.
    #[inline]
    pub(crate) fn move_value(&self, lines: u8, spin: Spin, cropped_rows: u8) -> i32 {
        let lines = lines.min(4);
        let spun = if spin == Spin::Full { i32::from(lines) * self.t_spin } else { 0 };
        let reward = lines.checked_sub(1).map_or(0, |nth| self.clears[usize::from(nth)] + spun);
        reward - i32::from(cropped_rows) * self.row_cost
    }

    /// The height that the network must be able to see after any move on a stack of `stack` rows, on a
    /// board of `height` rows.
    ///
    /// Rows at the bottom are cropped until that height, and the new stack, fit the network. A network
    /// that plays for lines cares about the top of the board, so it crops the same rows for every move:
    /// enough to see as high as a piece can reach. A network that plays for score also cares about the
    /// floor, so it crops only what each move forces it to.
    #[inline]
    pub(crate) fn height_to_keep_visible(&self, stack: u8, height: u8) -> u8 {
        if self.plays_for_lines() { (stack + 4).min(height) } else { 0 }
    }

    /// Whether the network has no reward for clearing rows.
    #[inline]
    pub fn plays_for_lines(&self) -> bool {
        self.clears == [0; 4]
    }

    pub(super) fn from_bytes(bytes: &[u8; Self::SIZE]) -> Result<Self, ImageError> {
        let &[set, height, low, high, ..] = bytes;
        let number = |index: usize| i32::from_le_bytes(bytes.as_chunks().0[index]);
        let width = u16::from_le_bytes([low, high]);
        let header = Self {
            inputs: set.try_into()?,
            height,
            width,
            margin: number(1),
            bias: number(2),
            row_cost: number(3),
            clears: [4, 5, 6, 7].map(number),
            t_spin: number(8),
        };
        let is_sound = (4..=Self::MAX_HEIGHT).contains(&height)
            && hidden::is_width(width)
            && (0..=Self::MAX_MARGIN).contains(&header.margin);
        // These limits keep every value within ±2²⁸, which is the range of a linear evaluator.
        let is_small = header.bias.unsigned_abs() <= 1 << 24
            && (3..9).all(|index| number(index).unsigned_abs() <= 1 << 21);
        match (is_sound, is_small) {
            (true, true) => Ok(header),
            (true, false) => Err(ImageError::Overflow),
            (false, _) => Err(ImageError::Malformed),
        }
    }

    /// Appends the parameters of a network to `out`: this header, the `rows` and the `filter`.
    pub fn write(&self, rows: &[i16], filter: &crate::Weights, out: &mut impl Extend<u8>) {
        out.extend([self.inputs.into(), self.height].into_iter().chain(self.width.to_le_bytes()));
        let numbers = [self.margin, self.bias, self.row_cost]
            .into_iter()
            .chain(self.clears)
            .chain([self.t_spin]);
        out.extend(numbers.flat_map(i32::to_le_bytes));
        out.extend(rows.iter().flat_map(|entry| entry.to_le_bytes()));
        out.extend(filter.linear().as_bytes().iter().copied());
    }
}
