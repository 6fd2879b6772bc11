//! One column of each lane's board, with the operations that features are defined by.

use crate::WIDTH;
use crate::simd::Lanes;

/// Cells are laid out as in [`Columns`](crate::board::columns::Columns): `<< 1` moves them down a row.
#[derive(Clone, Copy)]
pub(crate) struct Column<L> {
    pub cells: L,
    pub height: L,
    /// Which column it is, from 0 on the left.
    pub x: L,
}

impl<L: Lanes> Column<L> {
    #[inline(always)]
    pub fn new(cells: L, x: L) -> Self {
        Self { cells, height: (cells | (cells.constant(0) - cells)).count_ones(), x }
    }

    /// A wall: a column that is filled in every row. Its `height` and `x` have no meaning.
    #[inline(always)]
    pub fn wall(isa: L::Isa) -> Self {
        Self { cells: L::splat(isa, !0), height: L::splat(isa, 0), x: L::splat(isa, 0) }
    }

    /// The highest filled cell and everything under it.
    #[inline(always)]
    pub fn up_to_top(self) -> L {
        self.cells | (self.cells.constant(0) - self.cells)
    }

    /// Empty cells with a filled cell somewhere above.
    #[inline(always)]
    pub fn holes(self) -> L {
        (self.cells.constant(0) - self.cells) & !self.cells
    }

    /// Filled cells with an empty cell somewhere below.
    #[inline(always)]
    pub fn above_holes(self) -> L {
        let mut above = self.holes();
        // Most columns have no hole. With one lane, it pays to branch on that.
        if L::LANES > 1 || above.any() {
            let mut shift = 1;
            while shift < L::BITS {
                above = above | above >> shift;
                shift *= 2;
            }
        }
        self.cells & above
    }

    /// Empty cells between two filled ones, covered or not.
    #[inline(always)]
    pub fn wells(self, left: Self, right: Self) -> L {
        !self.cells & left.cells & right.cells
    }

    /// The empty cells `from`, and the empty cells below each of them down to the next filled one.
    #[inline(always)]
    pub fn flood(self, from: L) -> L {
        (self.cells - from) & !self.cells | from
    }

    /// How much higher the column `other` is, as a signed number.
    #[inline(always)]
    pub fn rise_to(self, other: Self) -> L {
        other.height - self.height
    }

    /// That rise, held within ±`most`, plus `most`.
    #[inline(always)]
    pub fn rise_within(self, other: Self, most: u32) -> L {
        let to = other.height;
        (to + to.constant(most)).saturating_sub(self.height).min(to.constant(2 * most))
    }

    /// The mask of the lanes where `other` stands exactly `rise` higher.
    #[inline(always)]
    pub fn rises(self, other: Self, rise: i32) -> L {
        self.rise_to(other).equals(self.height.constant(rise.cast_unsigned()))
    }

    /// The absolute difference in height between the two columns.
    #[inline(always)]
    pub fn step_to(self, other: Self) -> L {
        self.height.max(other.height) - self.height.min(other.height)
    }
}

/// Removes the rows `full` in each lane, and returns their number. It is [`Columns::lock`](crate::board::columns::Columns::lock)'s loop.
#[inline(always)]
pub(crate) fn clear_rows<L: Lanes>(cells: &mut [L; WIDTH], mut full: L) -> L {
    let zero = full.constant(0);
    let mut lines = zero;
    loop {
        let row = full & (zero - full);
        let clears = !full.is_zero();
        let above = row + clears;
        for column in &mut *cells {
            *column = *column - row + (*column & above);
        }
        full = full - row;
        lines = lines - clears;
        if !full.any() {
            return lines;
        }
    }
}
