//! Set 2 of the inputs. A table that is indexed by several columns at once learns what each shape of the
//! surface is worth, where the hidden units of [set 1](super::basic) must piece that together.
//!
//! | inputs | what selects the row |
//! | --- | --- |
//! | 7 | three neighbouring rises `h[x + 1] − h[x]`, each within ±3 |
//! | 4 | which of four rows hold a hole, from the bottom up |
//! | 5 | `row_transitions`, `column_transitions`, `holes`, `well_runs` and `hole_depth` |
//! | 1 | the rows with no hole that lack one cell, two and three, each up to 3 |
//! | 1 | the four `fits` features together |
//! | 1 | of the [highest holes](TopHoles): their row up to 7, and the empty cells of the rows that cover them up to 31 |
//! | 1 | of the same: those covering rows up to 3, the holes up to 3, and the empty cells of their own row up to 7 |
//! | 10 | a column's height, and its rise to each neighbour within ±2; beside a wall, to its one neighbour within ±12 |

use super::measures::{Surface, TopHoles, nearly_full_rows};
use super::{COUNT_SIZES, INPUTS, RowList, rise};
use crate::WIDTH;
use crate::features::{LaneAfterstates, WALLS};
use crate::simd::Lanes;

pub(super) fn table_sizes(height: u8) -> [u16; INPUTS] {
    core::array::from_fn(|input| match input {
        0..7 => 343,
        7..11 => 16,
        11..16 => COUNT_SIZES[input - 11],
        16 => 64,
        17 => 36,
        18 => 256,
        19 => 128,
        _ => 25 * (u16::from(height) + 1),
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

    let (mut first, mut second) = (rise(boards, 0, 1, 3), rise(boards, 1, 2, 3));
    for x in 2..WIDTH - 1 {
        let third = rise(boards, x, x + 1, 3);
        list.push(first * number(49) + second * number(7) + third, number(343));
        (first, second) = (second, third);
    }

    let holes = list.push_holes_and_counts(boards);
    let ([one, two, three], most) = (nearly_full_rows(columns, holes.rows), number(3));
    list.push((one.min(most) << 4) + (two.min(most) << 2) + three.min(most), number(64));
    list.push(Surface::of(columns).fits(), number(36));

    let top = TopHoles::of(columns, holes.rows);
    list.push((top.row.min(number(7)) << 5) + top.covering_empty.min(number(31)), number(256));
    list.push(
        (top.covering_rows.min(most) << 5) + (top.holes.min(most) << 3) + top.empty.min(number(7)),
        number(128),
    );

    for (x, column) in columns.iter().enumerate() {
        let neighbours = match x {
            0 => rise(boards, x, x + 1, 12),
            _ if x == WIDTH - 1 => rise(boards, x, x - 1, 12),
            _ => rise(boards, x, x - 1, 2) * number(5) + rise(boards, x, x + 1, 2),
        };
        list.push(column.height * number(25) + neighbours, heights * number(25) + number(25));
    }
}
