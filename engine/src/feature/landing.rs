//! Shortcuts that read a feature's change off the few cells beside a piece.
//!
//! Each row of a piece is one unbroken run of cells, so it has one flank on either side. Those two
//! cells are the only ones whose neighbours in the row change.

use super::{Column, MARGIN};
use crate::lanes::Lanes;
use crate::shape::Shape;

/// A piece that is more than one column wide, coming to rest on each lane's board.
#[derive(Clone, Copy)]
pub(crate) struct Landing<'a, L> {
    pub shape: &'a Shape,
    /// The board before the move, from [`MARGIN`] columns left of the piece to as many right of it.
    pub around: &'a [Column<L>],
    /// The bit of the piece's highest row.
    pub top_row: L,
}

impl<L: Lanes> Landing<'_, L> {
    /// The bit of a row of the piece, and where in `around` its flanks are.
    #[inline(always)]
    fn row(self, row: u8) -> (L, usize, usize) {
        let [first, last] = self.shape.rows[usize::from(row)];
        (
            self.top_row << row.into(),
            MARGIN + usize::from(first) - 1,
            MARGIN + usize::from(last) + 1,
        )
    }

    /// Against an empty flank a row of the piece makes a transition; against a filled one it
    /// removes one.
    #[inline(always)]
    pub fn row_transitions(self) -> L {
        let mut empty_flanks = self.top_row.constant(0);
        for row in 0..self.shape.height {
            let (bit, left, right) = self.row(row);
            empty_flanks = empty_flanks - (bit & self.around[left].cells).is_zero();
            empty_flanks = empty_flanks - (bit & self.around[right].cells).is_zero();
        }
        (empty_flanks - empty_flanks.constant(self.shape.height.into())) << 1
    }

    /// Flanks can become well cells, and cells at the foot of the piece can have been some. No
    /// other well cell changes: one above the piece would need a neighbour where the piece fell.
    #[inline(always)]
    pub fn well_depths(self) -> L {
        let mut change = self.top_row.constant(0);
        let mut in_foot = true;
        for row in (0..self.shape.height).rev() {
            let (bit, left, right) = self.row(row);
            change = change + self.flank_depth(row, left, bit & self.around[left - 1].cells);
            change = change + self.flank_depth(row, right, bit & self.around[right + 1].cells);
            in_foot &= right - left == 2;
            if in_foot {
                let was_well = bit & self.around[left].cells & self.around[right].cells;
                change = change - depth(self.around[left + 1], was_well);
            }
        }
        change
    }

    /// The empty run down from a flank, in the lanes where `cell` has its bit.
    #[inline(always)]
    fn flank_depth(self, row: u8, column: usize, cell: L) -> L {
        let own_cells = self.shape.cells.get(column.wrapping_sub(MARGIN)).copied().unwrap_or(0);
        match own_cells >> row {
            0 => depth(self.around[column], cell & !self.around[column].cells),
            // The piece itself is the floor, one or two rows down.
            below => !cell.is_zero() & cell.constant(2 - u32::from(below >> 1 & 1)),
        }
    }
}

/// The length of the empty run down from one empty cell, or 0 for no cell.
#[inline(always)]
fn depth<L: Lanes>(column: Column<L>, cell: L) -> L {
    ((column.cells - cell) & !column.cells).count_ones()
}
