//! The exact value of a drop.
//!
//! For a drop that clears nothing, it is the drop's [bound](super::bound) with each estimate replaced by
//! the truth. That needs only the columns under the piece and beside it.

use super::board::WeighedBoard;
use super::bound::{UNBOUNDED, bound_gaps, landing_row};
use super::weights::plain;
use crate::board::columns::Columns;
use crate::board::shape::Shape;
use crate::features::BoardFeature;
use crate::features::table::RowsWithHoles;
use crate::simd::{Lanes, Scalar};
use crate::{Piece, Placement, Spin, WIDTH};

/// The value of the drop of `piece` with this index, which does not lose, given its `bound`. `parent` is
/// the same board as `board`, and is as before on return.
#[inline(never)]
pub(super) fn value(
    board: &Columns,
    parent: &mut WeighedBoard,
    piece: Piece,
    index: usize,
    bound: i32,
) -> i32 {
    let (rotation, x) = piece.geometry().drops[index];
    let shape = &piece.geometry().shapes[usize::from(rotation)];
    let y = landing_row(shape, &parent.columns[x.into()..]);
    if bound != UNBOUNDED {
        return bound + correction(parent, shape, x.into(), y);
    }
    let (mut columns, mut after) = (*board, WeighedBoard::new(&parent.weights, parent.height));
    let played = columns.lock(Placement { piece, rotation, x, y: y as u8, spin: Spin::None });
    after.weigh(&columns);
    after.weights.of_move(played) + after.bound + after.diversity_correction()
}

/// What to add to the bound of a shape with its left edge at `x` and its lowest row at `y`.
#[inline(always)]
fn correction(board: &mut WeighedBoard, shape: &Shape, x: usize, y: u32) -> i32 {
    let (width, shift) = (usize::from(shape.width), u32::BITS - y - u32::from(shape.height));
    let (own, mut saved) = (x + 1..x + 1 + width, [(0, 0); 4]);
    let (mut correction, mut gaps, mut rows_with_holes) = (0, 0, Scalar(0));
    // Putting the piece on the board and taking it off again is cheaper than copying the board.
    for (i, (column, saved)) in board.columns[own.clone()].iter_mut().zip(&mut saved).enumerate() {
        *saved = (column.cells, column.height);
        let cells = column.cells | u32::from(shape.cells[i]) << shift;
        if plain(cells).holes().any() {
            correction += board.weights.of_holes(cells) - board.weights.of_holes(column.cells);
            gaps += y + u32::from(shape.bottom[i]) - column.height;
            rows_with_holes = rows_with_holes | RowsWithHoles::term([plain(cells); 3]);
        }
        (column.cells, column.height) = (cells, y + u32::from(shape.top[i]));
    }
    if gaps > 0 {
        let new_rows = rows_with_holes & !Scalar(board.rows_with_holes);
        correction +=
            board.weights.of_term::<RowsWithHoles>(new_rows) - bound_gaps(board, shape, gaps);
    }
    correction += board.diversity_correction();

    // The wells are weighed again in the piece's columns and in the one on each side. The bound still
    // counts the old wells of the two side columns.
    let (first, last) = (x.max(1), own.end.min(WIDTH));
    for [left, middle, right] in board.columns[first - 1..last + 2].array_windows() {
        correction += board.weights.of_wells([left.cells, middle.cells, right.cells]);
    }
    let wells_to = |index: usize| board.columns[index].wells_to_left;
    correction -= wells_to(x) - wells_to(first - 1) + wells_to(last) - wells_to(x + width);

    for (column, saved) in board.columns[own].iter_mut().zip(saved) {
        (column.cells, column.height) = saved;
    }
    correction
}
