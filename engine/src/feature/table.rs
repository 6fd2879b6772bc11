//! Every feature, defined once for all lane types.
//!
//! To add one, append it here and give the oracle in `tests/engine/oracle.rs` its cell-by-cell definition.
//! A feature's place in the table is its number in stored agents, so nothing may move.
//!
//! A board feature reads `Variant = name: FOLD over WINDOWS |columns| term`. [`Fold`] and
//! [`Windows`] list the choices, and [`Column`] the vocabulary. Three clauses are optional:
//! [`covered`](Scan::covered) and [`change`](Scan::change) are shortcuts for speed alone, and
//! `then` [adjusts](Scan::adjust) the total.

use super::declare::features;
use super::scan::{Cover, Fold, Scan, Visitor, Windows};
use super::{Column, Landing};
use crate::WIDTH;
use crate::lanes::Lanes;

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
        /// The same, to the right wall.
        RightOutOfReach = right_out_of_reach;
    }

    of_board {
        /// Changes between filled and empty along every row, with the walls filled. An empty row
        /// counts 2.
        RowTransitions = row_transitions: Sum over walled
            |left, right| (left.cells ^ right.cells).count_ones(),
            change |landing| landing.row_transitions(),
            // The fold saw as many rows as a lane has bits, and those at the top were empty.
            then |total, height| total + ((height - height.constant(L::BITS)) << 1);

        /// Changes between filled and empty up every column, with the floor filled and the space
        /// above the board empty.
        ColumnTransitions = column_transitions: Sum over columns
            |column| (column.cells << 1 & !column.cells).count_ones(),
            covered |roofs, cover| roofs + cover.gap.min(roofs.constant(1)),
            // Each roof over a hole makes two, and each column has one more at its top.
            then |roofs, _height| (roofs << 1) + roofs.constant(WIDTH as u32);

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
            |left, column, right| column.flood(column.wells(left, right)).run_triangles();

        /// Filled cells with an empty cell somewhere below.
        HoleDepth = hole_depth: Sum over columns
            |column| column.overburden().count_ones(),
            covered |depth, cover| depth + (cover.thickness & !(depth | cover.gap).is_zero());

        /// Rows that hold a hole.
        RowsWithHoles = rows_with_holes: Union over columns
            |column| column.holes();

        /// How many of −2, −1, 0, 1 and 2 occur as `h[x + 1] − h[x]`.
        Diversity = diversity: Union over columns
            |left, right| one_of(left.rise_to(right) + left.height.constant(2), 5);

        /// The height of the highest column.
        MaxHeight = max_height: Union over columns
            |column| column.stack();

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

        /// 1 if O has a placement that makes no hole. This and the next three judge by the column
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
            |left, right| one(is(left.step_to(right), 1));

        /// How many of the seven inner differences in height are 2 in size.
        Steps2 = steps_2: Sum over inner
            |left, right| one(is(left.step_to(right), 2));

        /// How many of the seven inner differences in height are 3 in size.
        Steps3 = steps_3: Sum over inner
            |left, right| one(is(left.step_to(right), 3));

        /// How many of the seven inner differences in height are 4 or more in size.
        Steps4 = steps_4: Sum over inner
            |left, right| one(at_least(left.step_to(right), 4));

        /// How many of the two edge columns stand 1 below their neighbour.
        EdgesBelow1 = edges_below_1: Sum over edges
            |left, right| one(is(edge_rise(left, right), -1));

        /// How many of the two edge columns stand 2 below their neighbour.
        EdgesBelow2 = edges_below_2: Sum over edges
            |left, right| one(is(edge_rise(left, right), -2));

        /// How many of the two edge columns stand 3 or more below their neighbour.
        EdgesBelow3 = edges_below_3: Sum over edges
            |left, right| one(!at_least(edge_rise(left, right), -2));

        /// How many of the two edge columns stand 1 above their neighbour.
        EdgesAbove1 = edges_above_1: Sum over edges
            |left, right| one(is(edge_rise(left, right), 1));

        /// How many of the two edge columns stand 2 above their neighbour.
        EdgesAbove2 = edges_above_2: Sum over edges
            |left, right| one(is(edge_rise(left, right), 2));

        /// How many of the two edge columns stand 3 or more above their neighbour.
        EdgesAbove3 = edges_above_3: Sum over edges
            |left, right| one(at_least(edge_rise(left, right), 3));

        /// The filled cells of the right column, where scoring play keeps its well.
        WellBlocks = well_blocks: Sum over edges
            |column| (column.cells & is_well(column)).count_ones();

        /// The rows, up to 4, that lack only a cell of the right column with nothing above it.
        ReadyRows = ready_rows: Union over columns
            |column| unready(column),
            then |unready, _height| (unready.constant(L::BITS) - unready).min(unready.constant(4));

        /// 1 if there are four such rows.
        TetrisReady = tetris_ready: Union over columns
            |column| unready(column),
            then |unready, _height| one(at_least(unready.constant(L::BITS) - unready, 4));

        /// As `bumpiness`, without the right column.
        StackBumpiness = stack_bumpiness: Sum over columns
            |left, right| left.step_to(right) & !is_well(right);

        /// As `well_runs`, with the right column taken for a wall.
        StackWells = stack_wells: Sum over walled
            |left, column, right| {
                let right = Column { cells: right.cells | is_well(right), ..right };
                column.flood(column.wells(left, right) & !is_well(column)).run_triangles()
            };
    }
}

/// Bit `index` of a word if that is below `count`, or else nothing. The bits count from the high
/// end, where one lane finds them soonest.
#[inline(always)]
fn one_of<L: Lanes>(index: L, count: u32) -> L {
    let index = index.min(index.constant(count));
    (index.constant(L::BITS - 1) - index).bit() & index.constant(!0 << (L::BITS - count))
}

/// A different bit for each `number`, in the lanes of `mask`.
#[inline(always)]
fn flag<L: Lanes>(number: u32, mask: L) -> L {
    mask & mask.constant(1 << (L::BITS - 1 - number))
}

/// 1 in the lanes of `mask`.
#[inline(always)]
fn one<L: Lanes>(mask: L) -> L {
    mask.constant(0) - mask
}

#[inline(always)]
fn is<L: Lanes>(value: L, number: i32) -> L {
    value.equals(value.constant(number.cast_unsigned()))
}

#[inline(always)]
fn at_least<L: Lanes>(value: L, number: i32) -> L {
    value.exceeds(value.constant((number - 1).cast_unsigned()))
}

/// How far the one of two columns that is against a wall stands above the other.
#[inline(always)]
fn edge_rise<L: Lanes>(left: Column<L>, right: Column<L>) -> L {
    let negate = left.x.is_zero();
    (left.rise_to(right) ^ negate) - negate
}

/// The mask of the lanes where this is the right column.
#[inline(always)]
fn is_well<L: Lanes>(column: Column<L>) -> L {
    is(column.x, WIDTH as i32 - 1)
}

/// The rows that a column keeps from being ready for a tetris.
#[inline(always)]
fn unready<L: Lanes>(column: Column<L>) -> L {
    column.stack() & is_well(column) | !column.cells & !is_well(column)
}
