//! Set 1 of the inputs.
//!
//! | inputs | what selects the row |
//! | --- | --- |
//! | 9 | `h[x + 1] − h[x]`, within ±4 |
//! | 4 | which of four rows hold a hole, from the bottom up |
//! | 6 | `row_transitions`, `column_transitions`, `holes`, `well_runs`, `hole_depth` and `diversity` |
//! | 1 | the four `fits` features together |
//! | 10 | a column's height, and its `hole_depth` up to 3 |

use super::measures::Surface;
use super::{COUNT_SIZES, INPUTS, RowList, rise};
use crate::WIDTH;
use crate::features::{LaneAfterstates, WALLS};
use crate::simd::Lanes;

pub(super) fn table_sizes(height: u8) -> [u16; INPUTS] {
    core::array::from_fn(|input| match input {
        0..9 => 9,
        9..13 => 16,
        13..18 => COUNT_SIZES[input - 13],
        18 => 6,
        19 => 36,
        _ => 4 * (u16::from(height) + 1),
    })
}

#[inline(always)]
pub(super) fn select_rows<L: Lanes>(
    boards: &LaneAfterstates<L>,
    heights: L,
    list: &mut RowList<L>,
) {
    let number = |value| heights.constant(value);
    let columns = &boards.columns[WALLS..][..WIDTH];
    for x in 0..WIDTH - 1 {
        list.push(rise(boards, x, x + 1, 4), number(9));
    }
    let holes = list.push_holes_and_counts(boards);
    let surface = Surface::of(columns);
    list.push(surface.diversity(), number(6));
    list.push(surface.fits(), number(36));
    for (column, &depth) in columns.iter().zip(&holes.depths) {
        list.push((column.height << 2) + depth.min(number(3)), (heights << 2) + number(4));
    }
}
