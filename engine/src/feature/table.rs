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
    }
}

/// Bit `index` of a word if that is below `count`, or else nothing. The bits count from the high
/// end, where one lane finds them soonest.
#[inline(always)]
fn one_of<L: Lanes>(index: L, count: u32) -> L {
    let index = index.min(index.constant(count));
    (index.constant(L::BITS - 1) - index).bit() & index.constant(!0 << (L::BITS - count))
}
