//! The upper bound on the value of a drop.
//!
//! Each row of a piece is one unbroken run of cells, and its *flanks* are the two cells at the ends of
//! that run. The *gaps* are the empty cells between the piece and the tops of the columns under it.
//!
//! ```text
//!   . . < T T T > . . .       T     the piece             x  a filled cell
//!   x w x < T > x x . .       < >   its flanks            w  a well cell
//!   x w x x x g x x x w       g     a gap, as are the two lower flanks
//! ```
//!
//! | feature | what the bound counts, for a drop that clears nothing |
//! | --- | --- |
//! | `landing_height` | its exact value |
//! | `row_transitions` | its exact value, from the flanks |
//! | `holes` | its exact value, since each gap becomes a hole |
//! | `column_transitions` | two more if there is any gap |
//! | `rows_with_holes` | as many more as the gaps must take, if none can be in the row of an old hole |
//! | `hole_depth` | no more than before |
//! | the wells | the wells outside the piece's columns, since filling other cells never shrinks them |
//! | `diversity` | its best value |

use super::board::{WeighedBoard, WeighedColumn};
use crate::Feature;
use crate::board::shape::{SHAPES, Shape, with_constant_shape};
use crate::features::table::{ColumnTransitions, Holes, RowTransitions};
use crate::simd::Scalar;

/// Stands for the bound of a drop that clears rows.
pub(super) const UNBOUNDED: i32 = i32::MAX;

/// The value of a drop that comes to rest above the top of the board.
const LOST: i32 = i32::MIN;

/// Fills the start of `bounds` with the bound of each drop of a shape, from left to right. Returns the
/// highest that is not [`UNBOUNDED`].
#[inline(always)]
pub(super) fn bound_drops(board: &WeighedBoard, shape: &Shape, bounds: &mut [i32]) -> i32 {
    with_constant_shape!(shape, ID => bound_drops_of::<ID>(board, bounds))
}

/// [`bound_drops`] with the shape as a constant, so that the compiler unrolls every loop over its rows
/// and columns.
#[inline(never)]
fn bound_drops_of<const ID: usize>(board: &WeighedBoard, bounds: &mut [i32]) -> i32 {
    let (shape, mut highest) = (const { &SHAPES[ID] }, LOST);
    for (bound, around) in
        bounds.iter_mut().zip(board.columns.windows(usize::from(shape.width) + 2))
    {
        let y = landing_row(shape, around);
        if y > board.height - u32::from(shape.height) {
            *bound = LOST;
        } else if clears_rows(shape, around, y) {
            *bound = UNBOUNDED;
        } else {
            *bound = bound_drop(board, shape, around, y);
            highest = highest.max(*bound);
        }
    }
    highest
}

/// The bound of a shape with its lowest row at `y`. `around` holds the columns under it, and one more on
/// each side.
#[inline(always)]
fn bound_drop(board: &WeighedBoard, shape: &Shape, around: &[WeighedColumn], y: u32) -> i32 {
    let (weights, width, rows) =
        (&board.weights, usize::from(shape.width), u32::from(shape.height));
    // A row with two empty flanks gains two transitions, and each filled flank takes two away.
    let transitions = (Scalar(rows) - filled_flanks(shape, around, y)) << 1;
    let mut gaps = 0;
    for (column, bottom) in around[1..=width].iter().zip(shape.bottom) {
        gaps += y + u32::from(bottom) - column.height;
    }
    board.bound - (around[width].wells_to_left - around[0].wells_to_left)
        + weights.of(Feature::LandingHeight) * (2 * y + rows - 1).cast_signed()
        + weights.of_term::<RowTransitions>(transitions)
        + bound_gaps(board, shape, gaps)
}

/// The most that a number of gaps under a shape can add through the four features that count holes.
#[inline(always)]
pub(super) fn bound_gaps(board: &WeighedBoard, shape: &Shape, gaps: u32) -> i32 {
    if gaps == 0 {
        return 0;
    }
    // The piece rests on at least one of its columns, so a row holds at most one gap under a piece that
    // is two wide, and two under one that is three wide. Four stands for three, to avoid a division.
    let rows = ((gaps - 1) >> shape.width.saturating_sub(2)) + 1;
    board.weights.of_term::<Holes>(Scalar(gaps))
        + board.weights.of_term::<ColumnTransitions>(Scalar(1))
        + board.sure_row_weight * rows.cast_signed()
}

/// The lowest row of a shape once it has landed. `around` starts with the column on its left.
#[inline(always)]
pub(super) fn landing_row(shape: &Shape, around: &[WeighedColumn]) -> u32 {
    let mut y = i32::MIN;
    for (column, &bottom) in around[1..=shape.width.into()].iter().zip(&shape.bottom) {
        y = y.max(column.height.cast_signed() - i32::from(bottom));
    }
    // Some column of a shape has a `bottom` of 0, so this is not negative.
    y.cast_unsigned()
}

/// Whether a shape fills a row. The arguments are as for [`bound_drop`].
#[inline(always)]
fn clears_rows(shape: &Shape, around: &[WeighedColumn], y: u32) -> bool {
    let width = usize::from(shape.width);
    let mut full = beside(shape, around[0].filled_to_left & around[width + 1].filled_to_right, y);
    if full == 0 {
        return false;
    }
    for (column, cells) in around[1..=width].iter().zip(shape.cells) {
        full &= beside(shape, column.cells, y) | u32::from(cells);
    }
    full != 0
}

/// The number of a shape's flanks that are filled. The arguments are as for [`bound_drop`].
#[inline(always)]
fn filled_flanks(shape: &Shape, around: &[WeighedColumn], y: u32) -> Scalar {
    let mut count = 0;
    for row in 0..usize::from(shape.height) {
        let [first, last] = shape.rows[row].map(usize::from);
        for index in [first, last + 2] {
            // A cell above a cell of the piece is empty, since the piece fell through it.
            let own_cells = shape.cells.get(index.wrapping_sub(1)).copied().unwrap_or(0);
            if own_cells >> row == 0 {
                count += beside(shape, around[index].cells, y) >> row & 1;
            }
        }
    }
    Scalar(count)
}

/// The cells of a column that are level with a shape whose lowest row is `y`, laid out as
/// [`Shape::cells`] are.
#[inline(always)]
fn beside(shape: &Shape, cells: u32, y: u32) -> u32 {
    cells << y >> (u32::BITS - u32::from(shape.height))
}
