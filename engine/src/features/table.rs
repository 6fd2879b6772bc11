//! Every feature, defined once for all lane types.
//!
//! To add one, append it here and give the oracle in `tests/engine/oracle.rs` its cell-by-cell definition.
//! A feature's position in the table is its number in stored agents, so nothing may move.
//!
//! A board feature reads `Variant = name: FOLD over WINDOWS |columns| term`. [`Fold`] and
//! [`Windows`] list the choices, and [`Column`] has the operations that a term can use. Three clauses are optional:
//! [`covered`](BoardFeature::covered) and [`change`](BoardFeature::change) are shortcuts for speed alone, and
//! `then` [adjusts](BoardFeature::adjust) the total.

use super::declare::features;
use super::fold::{BoardFeature, Cover, Fold, NamedFeature, Visitor, Windows};
use super::{Column, Landing};
use crate::WIDTH;
use crate::simd::Lanes;

features! {
    of_move {
        /// The mean of the lowest and the highest row of the piece.
        LandingHeight = landing_height;
        /// The rows cleared, times the cells of the piece in those rows.
        ErodedCells = eroded_cells;
        /// The rows cleared.
        Lines = lines;
        /// The rows cleared, unless they are four.
        Burns = burns;
        /// 1 if four rows are cleared.
        Tetris = tetris;
        /// The rows cleared by a full T-spin.
        TSpinLines = t_spin_lines;
        /// Under NES rules, how many rows too high the move leaves the stack for an upright I to be
        /// tapped to the left wall at this speed.
        LeftOutOfReach = left_out_of_reach;
        /// As `left_out_of_reach`, to the right wall.
        RightOutOfReach = right_out_of_reach;
    }

    of_board {
        /// Changes between filled and empty along every row, with the walls filled. An empty row
        /// counts 2.
        RowTransitions = row_transitions: Sum over walled
            |left, right| (left.cells ^ right.cells).count_ones(),
            change |landing| landing.row_transitions(),
            // The fold counted 2 for each empty row up to the width of a lane, not of the board.
            then |total, height| total + ((height - height.constant(L::BITS)) << 1);

        /// Changes between filled and empty up every column, with the floor filled and the space
        /// above the board empty.
        ColumnTransitions = column_transitions: Sum over columns
            |column| (column.cells << 1 & !column.cells).count_ones(),
            covered |roofs, cover| roofs + cover.gap.min(roofs.constant(1)),
            // A roof is a filled cell just above an empty one. Each makes two transitions, and each
            // column has one more at its top.
            then |roofs, _height| (roofs << 1) + roofs.parameter("width", WIDTH as u32);

        /// Empty cells with a filled cell somewhere above.
        Holes = holes: Sum over columns
            |column| column.holes().count_ones(),
            covered |holes, cover| holes + cover.gap;

        /// For each well cell, the length of the empty run from it downward. A well cell is empty,
        /// covered or not, with a filled cell or a wall on both sides.
        CumulativeWells = cumulative_wells: Sum over walled
            |left, column, right| column.wells(left, right).run_lengths(!column.cells),
            change |landing| landing.well_depths();

        /// For the highest well cell of each empty run, 1 + 2 + … + d, where d is the length of
        /// the run from that cell downward.
        WellRuns = well_runs: Sum over walled
            |left, column, right| column.flood(column.wells(left, right)).run_triangles(),
            change |landing| landing.well_runs::<Self>();

        /// Filled cells with an empty cell somewhere below.
        HoleDepth = hole_depth: Sum over columns
            |column| column.above_holes().count_ones(),
            covered |depth, cover| depth + (cover.thickness & !(depth | cover.gap).is_zero());

        /// Rows that hold a hole.
        RowsWithHoles = rows_with_holes: Union over columns
            |column| column.holes(),
            change |landing| landing.empty_cells_below();

        /// How many of −2, −1, 0, 1 and 2 occur as `h[x + 1] − h[x]`.
        Diversity = diversity: Union over columns
            |left, right| (left.rise_to(right) + left.height.constant(2)).one_hot(5);

        /// The height of the highest column.
        MaxHeight = max_height: Union over columns
            |column| column.up_to_top();

        /// The sum of the column heights.
        TotalHeight = total_height: Sum over columns
            |column| column.height;

        /// The sum of `abs(h[x + 1] − h[x])`.
        Bumpiness = bumpiness: Sum over columns
            |left, right| left.step_to(right);

        /// As `row_transitions`, without the walls.
        InnerRowTransitions = inner_row_transitions: Sum over columns
            |left, right| (left.cells ^ right.cells).count_ones();

        /// As `column_transitions`, without the floor.
        InnerColumnTransitions = inner_column_transitions: Sum over columns
            |column| (column.cells << 1 ^ column.cells).count_ones();

        /// The number of well cells, covered ones included.
        WellCells = well_cells: Sum over walled
            |left, column, right| column.wells(left, right).count_ones();

        /// 1 if O has a placement that makes no hole. The `fits` features judge by the column
        /// heights alone, and ignore the top of the board.
        FitsO = fits_o: Union over columns
            |a, b| flag(0, a.rises(b, 0));

        /// How many of S and Z have a placement that makes no hole.
        FitsSz = fits_sz: Union over columns
            |a, b, c| flag(0, a.rises(b, -1) | b.rises(c, -1) | a.rises(b, 0) & b.rises(c, 1))
                | flag(1, a.rises(b, 1) | b.rises(c, 1) | a.rises(b, -1) & b.rises(c, 0));

        /// 1 if T has a placement that makes no hole.
        FitsT = fits_t: Union over columns
            |a, b, c| flag(0, is(a.step_to(b), 1) | is(b.step_to(c), 1) | a.rises(b, 0) & b.rises(c, 0));

        /// How many of L and J have a placement that makes no hole.
        FitsLj = fits_lj: Union over columns
            |a, b| flag(0, a.rises(b, 0) | a.rises(b, -2)) | flag(1, a.rises(b, 0) | a.rises(b, 2));

        /// How many of the seven inner differences in height are 1 in size.
        Steps1 = steps_1: Sum over inner
            |left, right| one_if(is(left.step_to(right), 1));

        /// How many of the seven inner differences in height are 2 in size.
        Steps2 = steps_2: Sum over inner
            |left, right| one_if(is(left.step_to(right), 2));

        /// How many of the seven inner differences in height are 3 in size.
        Steps3 = steps_3: Sum over inner
            |left, right| one_if(is(left.step_to(right), 3));

        /// How many of the seven inner differences in height are 4 or more in size.
        Steps4 = steps_4: Sum over inner
            |left, right| one_if(at_least(left.step_to(right), 4));

        /// How many of the two edge columns stand 1 below their neighbour.
        EdgesBelow1 = edges_below_1: Sum over edges
            |left, right| one_if(is(edge_rise(left, right), -1));

        /// How many of the two edge columns stand 2 below their neighbour.
        EdgesBelow2 = edges_below_2: Sum over edges
            |left, right| one_if(is(edge_rise(left, right), -2));

        /// How many of the two edge columns stand 3 or more below their neighbour.
        EdgesBelow3 = edges_below_3: Sum over edges
            |left, right| one_if(!at_least(edge_rise(left, right), -2));

        /// How many of the two edge columns stand 1 above their neighbour.
        EdgesAbove1 = edges_above_1: Sum over edges
            |left, right| one_if(is(edge_rise(left, right), 1));

        /// How many of the two edge columns stand 2 above their neighbour.
        EdgesAbove2 = edges_above_2: Sum over edges
            |left, right| one_if(is(edge_rise(left, right), 2));

        /// How many of the two edge columns stand 3 or more above their neighbour.
        EdgesAbove3 = edges_above_3: Sum over edges
            |left, right| one_if(at_least(edge_rise(left, right), 3));

        /// The filled cells of the right column, where scoring play keeps its well.
        WellBlocks = well_blocks: Sum over edges
            |column| (column.cells & is_rightmost(column)).count_ones();

        /// The rows, up to 4, that lack only a cell of the right column with nothing above it.
        ReadyRows = ready_rows: Union over columns
            |column| unready(column),
            then |unready, _height| (unready.constant(L::BITS) - unready).min(unready.constant(4));

        /// 1 if `ready_rows` is 4.
        TetrisReady = tetris_ready: Union over columns
            |column| unready(column),
            then |unready, _height| one_if(at_least(unready.constant(L::BITS) - unready, 4));

        /// As `bumpiness`, without the right column.
        StackBumpiness = stack_bumpiness: Sum over columns
            |left, right| left.step_to(right) & !is_rightmost(right);

        /// As `well_runs`, with the right column taken for a wall.
        StackWells = stack_wells: Sum over walled
            |left, column, right| {
                let right = Column { cells: right.cells | is_rightmost(right), ..right };
                column.flood(column.wells(left, right) & !is_rightmost(column)).run_triangles()
            };

        /// Rows that hold a filled cell with an empty cell somewhere below.
        CoveringRows = covering_rows: Union over columns
            |column| column.above_holes();

        /// How many of the eight inner columns are higher than both their neighbours.
        Peaks = peaks: Sum over columns
            |a, b, c| one_if(b.height.greater_than(a.height.max(c.height)));

        /// The height of column 0, which is the leftmost.
        Height0 = height_0: Sum over columns
            |column| column.height & is(column.x, 0);

        /// The height of column 1.
        Height1 = height_1: Sum over columns
            |column| column.height & is(column.x, 1);

        /// The height of column 2.
        Height2 = height_2: Sum over columns
            |column| column.height & is(column.x, 2);

        /// The height of column 3.
        Height3 = height_3: Sum over columns
            |column| column.height & is(column.x, 3);

        /// The height of column 4.
        Height4 = height_4: Sum over columns
            |column| column.height & is(column.x, 4);

        /// The height of column 5.
        Height5 = height_5: Sum over columns
            |column| column.height & is(column.x, 5);

        /// The height of column 6.
        Height6 = height_6: Sum over columns
            |column| column.height & is(column.x, 6);

        /// The height of column 7.
        Height7 = height_7: Sum over columns
            |column| column.height & is(column.x, 7);

        /// The height of column 8.
        Height8 = height_8: Sum over columns
            |column| column.height & is(column.x, 8);

        /// The height of column 9.
        Height9 = height_9: Sum over columns
            |column| column.height & is(column.x, 9);
    }
}

/// A word with one bit set in the lanes of `mask`. Each `number` has a different bit, so that a
/// `Union` counts how many different numbers occur.
#[inline(always)]
fn flag<L: Lanes>(number: u32, mask: L) -> L {
    mask & mask.constant(1 << (L::BITS - 1 - number))
}

/// 1 in the lanes of `mask`.
#[inline(always)]
pub(crate) fn one_if<L: Lanes>(mask: L) -> L {
    mask.constant(0) - mask
}

/// The mask of the lanes where `value` is `number`.
#[inline(always)]
pub(super) fn is<L: Lanes>(value: L, number: i32) -> L {
    value.equals(value.constant(number.cast_unsigned()))
}

/// The mask of the lanes where `value` is at least `number`.
#[inline(always)]
pub(crate) fn at_least<L: Lanes>(value: L, number: i32) -> L {
    value.greater_than(value.constant((number - 1).cast_unsigned()))
}

/// For the two columns at one edge of the board: how much higher the outer one is than the inner.
#[inline(always)]
fn edge_rise<L: Lanes>(left: Column<L>, right: Column<L>) -> L {
    let negate = left.x.is_zero();
    (left.rise_to(right) ^ negate) - negate
}

/// The mask of the lanes where this is the rightmost column, which scoring play keeps open for tetrises.
#[inline(always)]
fn is_rightmost<L: Lanes>(column: Column<L>) -> L {
    column.x.equals(column.x.parameter("width", WIDTH as u32) - column.x.constant(1))
}

/// The rows that are not ready for a tetris because of this column: in the right column, the rows up
/// to its top, and in any other column, the rows where it is empty.
#[inline(always)]
fn unready<L: Lanes>(column: Column<L>) -> L {
    column.up_to_top() & is_rightmost(column) | !column.cells & !is_rightmost(column)
}
