//! What the inputs measure on a board. Each measure takes one pass over the columns.

use crate::WIDTH;
use crate::features::table::{ColumnTransitions, HoleDepth, Holes, RowsWithHoles};
use crate::features::{BoardFeature, Column};
use crate::simd::Lanes;

/// The joined terms of the features that count holes, from one pass over the columns.
pub(super) struct HoleCounts<L> {
    /// The rows that hold a hole.
    pub rows: L,
    /// The filled cells that are just above an empty one. Each makes a pair of column transitions.
    pub roofs: L,
    pub cells: L,
    pub total_depth: L,
    /// The `hole_depth` of each column.
    pub depths: [L; WIDTH],
}

impl<L: Lanes> HoleCounts<L> {
    #[inline(always)]
    pub fn of(columns: &[Column<L>]) -> Self {
        let zero = columns[0].cells.constant(0);
        let mut all =
            Self { rows: zero, roofs: zero, cells: zero, total_depth: zero, depths: [zero; _] };
        for (&column, depth) in columns.iter().zip(&mut all.depths) {
            // Most columns have no hole. With one lane, it pays to branch on that.
            if L::LANES > 1 || column.holes().any() {
                *depth = HoleDepth::term([column; 3]);
                all.total_depth = all.total_depth + *depth;
                all.rows = all.rows | RowsWithHoles::term([column; 3]);
                all.roofs = all.roofs + ColumnTransitions::term([column; 3]);
                all.cells = all.cells + Holes::term([column; 3]);
            }
        }
        all
    }
}

/// What it takes to uncover the highest row that has a hole. With no hole, every field is 0.
pub(super) struct TopHoles<L> {
    /// The number of that row, from 1 at the bottom.
    pub row: L,
    /// The holes in it, and all its empty cells.
    pub holes: L,
    pub empty: L,
    /// The rows that have a filled cell above one of those holes, and the empty cells in them.
    pub covering_rows: L,
    pub covering_empty: L,
}

impl<L: Lanes> TopHoles<L> {
    #[inline(always)]
    pub fn of(columns: &[Column<L>], rows_with_holes: L) -> Self {
        let zero = rows_with_holes.constant(0);
        let one_unless_zero = |bits: L| !bits.equals(zero) & zero.constant(1);
        // Higher rows have lower bits.
        let top = rows_with_holes & (zero - rows_with_holes);
        let (mut holes, mut empty, mut covering, mut covering_empty) = (zero, zero, zero, zero);
        for column in columns {
            let hole = column.holes() & top;
            holes = holes + one_unless_zero(hole);
            empty = empty + one_unless_zero(top & !column.cells);
            covering = covering | column.cells & hole.saturating_sub(zero.constant(1));
        }
        for column in columns {
            covering_empty = covering_empty + (covering & !column.cells).count_ones();
        }
        let row = (top | (zero - top)).count_ones();
        Self { row, holes, empty, covering_rows: covering.count_ones(), covering_empty }
    }
}

/// The numbers of rows with no hole that lack one cell, two cells and three.
#[inline(always)]
pub(super) fn nearly_full_rows<L: Lanes>(columns: &[Column<L>], rows_with_holes: L) -> [L; 3] {
    // Entry `n` holds the rows that lack more than `n` cells.
    let mut lacking = [rows_with_holes.constant(0); 4];
    for column in columns {
        let ([one, two, three, four], empty) = (lacking, !(column.cells | rows_with_holes));
        lacking = [one | empty, two | one & empty, three | two & empty, four | three & empty];
    }
    let [one, two, three, four] = lacking;
    [(one ^ two).count_ones(), (two ^ three).count_ones(), (three ^ four).count_ones()]
}

/// Which rises in height occur between neighbouring columns, and which of them follow each other.
/// `diversity` and the four `fits` features ask nothing else, so this one pass gives all five.
///
/// Each field is a set of rises. Bits 0 to 4 stand for −2 to 2, and bit 5 for any other rise.
pub(super) struct Surface<L> {
    rises: L,
    /// The rises that come just after an equal one.
    after_equal: L,
    /// The rises that come just after one that is less by 1.
    after_one_less: L,
}

impl<L: Lanes> Surface<L> {
    #[inline(always)]
    pub fn of(columns: &[Column<L>]) -> Self {
        let zero = columns[0].height.constant(0);
        let (mut all, mut previous) =
            (Self { rises: zero, after_equal: zero, after_one_less: zero }, zero);
        for pair in columns.windows(2) {
            let rise = (pair[0].rise_to(pair[1]) + zero.constant(2)).min(zero.constant(5)).bit();
            all.rises = all.rises | rise;
            all.after_equal = all.after_equal | rise & previous;
            all.after_one_less = all.after_one_less | rise & previous << 1;
            previous = rise;
        }
        all
    }

    #[inline(always)]
    pub fn diversity(&self) -> L {
        // The five bits go to the top, where the scalar `count_ones` is fastest.
        (self.rises << (L::BITS - 5)).count_ones()
    }

    /// 18 `fits_o` + 6 `fits_sz` + 3 `fits_t` + `fits_lj`.
    #[inline(always)]
    pub fn fits(&self) -> L {
        let Self { rises, after_equal, after_one_less } = *self;
        let (level, up, down) = (has(rises, 0), has(rises, 1), has(rises, -1));
        let sz = (down | has(after_one_less, 1)) + (up | has(after_one_less, 0));
        let t = up | down | has(after_equal, 0);
        let lj = (level | has(rises, -2)) + (level | has(rises, 2));
        level * level.constant(18) + sz * sz.constant(6) + t * t.constant(3) + lj
    }
}

/// 1 in the lanes where a set of a [`Surface`] holds `rise`, and 0 in the others.
#[inline(always)]
fn has<L: Lanes>(set: L, rise: i32) -> L {
    set >> (rise + 2).cast_unsigned() & set.constant(1)
}
