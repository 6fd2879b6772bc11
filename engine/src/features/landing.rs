//! Shortcuts that work out how a drop changes a feature, from the few cells beside the piece.
//!
//! Each row of a piece is one unbroken run of cells. Its *flanks* are the two cells at the ends of
//! that run, and they are the only cells whose left or right neighbour changes:
//!
//! ```text
//! . < # # > .       # the piece
//! < # # > . .       < > the flanks
//! ```

use super::{BoardFeature, Column, WALLS};
use crate::board::shape::Shape;
use crate::simd::Lanes;

/// A piece that is more than one column wide, coming to rest on each lane's board.
#[derive(Clone, Copy)]
pub(crate) struct Landing<'a, L, T> {
    pub shape: &'a Shape,
    /// The board before the move, from [`WALLS`] columns left of the piece to as many right of it.
    pub around: &'a [Column<L>],
    /// Gives the feature's term before the move, for the window that starts at an index of `around`.
    pub term_before: T,
    /// The bit of the piece's highest row.
    pub top_row: L,
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

impl<L: Lanes, T: Fn(usize) -> L + Copy> Landing<'_, L, T> {
    /// For a row of the piece, counted from its top: that row's bit in a column, and the indices in
    /// `around` of the columns of its two flanks.
    #[inline(always)]
    fn row(self, row: u8) -> (L, usize, usize) {
        let [first, last] = self.shape.rows[usize::from(row)];
        (self.top_row << row.into(), WALLS + usize::from(first) - 1, WALLS + usize::from(last) + 1)
    }

    /// The column at an index of `around`, with the piece's cells added. Its height is the old one.
    #[inline(always)]
    fn column_after(self, index: usize) -> Column<L> {
        let own_cells = self.shape.cells.get(index.wrapping_sub(WALLS)).copied().unwrap_or(0);
        let column = self.around[index];
        Column {
            cells: column.cells | (self.top_row * column.cells.constant(own_cells.into())),
            ..column
        }
    }

    /// The rows in which the piece has an empty cell somewhere below it. Those cells are now holes.
    #[inline(always)]
    pub fn empty_cells_below(self) -> L {
        let mut empty = self.top_row.constant(0);
        for i in 0..usize::from(self.shape.width) {
            let first_below =
                self.top_row << (u32::from(self.shape.height) - u32::from(self.shape.bottom[i]));
            empty = empty | (empty.constant(0) - first_below) & !self.around[WALLS + i].cells;
        }
        empty
    }

    /// The change in `well_runs`, which is `F`. It computes the term again only for the columns whose
    /// old well cells can change, which leaves out most of the columns under a flat side of the piece.
    #[inline(always)]
    pub fn well_runs<F: BoardFeature>(self) -> L {
        let width = usize::from(self.shape.width);
        let mut change =
            self.change_of_term::<F>(WALLS - 1) + self.change_of_term::<F>(WALLS + width);
        for_each_index::<L>(
            width,
            #[inline(always)]
            |i| change = change + self.well_runs_under_piece::<F>(i),
        );
        change
    }

    /// The change in the term of `well_runs` for column `i` of the piece.
    #[inline(always)]
    fn well_runs_under_piece<F: BoardFeature>(self, i: usize) -> L {
        let (width, bottom, top) =
            (usize::from(self.shape.width), self.shape.bottom, self.shape.top);
        // The piece's columns on either side. At an edge of the piece, both are the inner one.
        let left = if i == 0 { 1 } else { i - 1 };
        let right = if i + 1 == width { i - 1 } else { i + 1 };
        // Where a neighbour reaches lower, it can make well cells under this column of the piece.
        // Where both stop higher, this column can fill well cells.
        if bottom[left].min(bottom[right]) != bottom[i] {
            return self.change_of_term::<F>(WALLS + i);
        }
        // On top of an edge column there can be a well of one or two cells, between the rest of the
        // piece and the column outside it.
        let mut triangle = self.top_row.constant(0);
        if left == right {
            let outside = self.around[if i == 0 { WALLS - 1 } else { WALLS + width }].cells;
            for depth in 1..top[left].saturating_sub(top[i]) as u32 + 1 {
                let bit =
                    self.top_row << (u32::from(self.shape.height) - u32::from(top[i]) - depth);
                let is_well = !(bit & outside).is_zero();
                triangle = triangle.max(is_well & triangle.constant(depth * (depth + 1) / 2));
            }
        }
        triangle
    }

    /// The change in the term of the window of three columns around an index of `around`.
    #[inline(always)]
    fn change_of_term<F: BoardFeature>(self, middle: usize) -> L {
        let window = [
            self.column_after(middle - 1),
            self.column_after(middle),
            self.column_after(middle + 1),
        ];
        F::term(window) - (self.term_before)(middle - 1)
    }

    /// The change in `row_transitions`. An empty flank adds a transition, and a filled flank removes one.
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

    /// The change in `cumulative_wells`. A flank can become a well cell. Where the bottom of the piece
    /// is one cell wide, it can fill cells that were well cells. No other well cell changes, because
    /// one above the piece would need a filled neighbour that the piece fell through.
    #[inline(always)]
    pub fn well_depths(self) -> L {
        let mut change = self.flank_wells(Side::Left) + self.flank_wells(Side::Right);
        for row in (0..self.shape.height).rev() {
            let (bit, left, right) = self.row(row);
            if right - left != 2 {
                break;
            }
            let was_well = bit & self.around[left].cells & self.around[right].cells;
            change = change - depth(self.around[left + 1], was_well);
        }
        change
    }

    /// The sum of the depths of the flanks on one side that are well cells.
    #[inline(always)]
    fn flank_wells(self, side: Side) -> L {
        let one = self.top_row.constant(1);
        let (mut total, mut depth_below, mut column_below) = (one.constant(0), one, usize::MAX);
        for row in (0..self.shape.height).rev() {
            let (bit, left, right) = self.row(row);
            let (column, beyond) = match side {
                Side::Left => (left, left - 1),
                Side::Right => (right, right + 1),
            };
            let own_cells = self.shape.cells.get(column.wrapping_sub(WALLS)).copied().unwrap_or(0);
            depth_below = match own_cells >> row {
                0 if column == column_below => {
                    (depth_below + one) & (bit & self.around[column].cells).is_zero()
                }
                0 => depth(self.around[column], bit),
                // The piece itself has a cell one or two rows below this flank.
                below => one.constant(2 - u32::from(below >> 1 & 1)),
            };
            column_below = column;
            total = total + (depth_below & !(bit & self.around[beyond].cells).is_zero());
        }
        total
    }
}

/// Calls `body` with each index below `count`, which is at most 4. For vectors the calls are written out.
/// The compiler would not unroll a loop with so long a body, and would then decide at run time what it
/// could have worked out from the shape.
#[inline(always)]
fn for_each_index<L: Lanes>(count: usize, mut body: impl FnMut(usize)) {
    macro_rules! written_out {
        ($($index:literal)*) => {{ $(if $index < count { body($index); })* }};
    }
    if L::LANES == 1 { (0..count).for_each(body) } else { written_out!(0 1 2 3) }
}

/// The number of empty cells from `cell` downward. `cell` is the bit of one cell, or zero for none.
#[inline(always)]
fn depth<L: Lanes>(column: Column<L>, cell: L) -> L {
    ((column.cells - cell) & !column.cells).count_ones()
}
