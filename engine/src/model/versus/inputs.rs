//! What the network of versus play sees. Each of the 30 inputs has a table, and selects one row of it. Stored networks
//! depend on every detail.
//!
//! | inputs | what selects the row |
//! | --- | --- |
//! | 8 | two neighbouring rises `h[x + 1] − h[x]`, each within ±4 |
//! | 10 | a column's height up to 19, and whether its highest hole lies under 1 cell, 2 or 3, or more, if it has one |
//! | 9 | two counts, as listed in [`PAIRS`] |
//! | 1 | the combo from 1 to 8, and the back-to-back |
//! | 1 | the piece in hold |
//! | 1 | the pairs of pieces until a T is likely to come, and until an I is, each up to 5 |
//!
//! The columns are those that the [terms](Term) of the surface see, with their T-slots played.

use crate::WIDTH;
use crate::features::Column;
use crate::features::table::{at_least, one_if};
use crate::features::versus::{Outlook, Term};
use crate::model::value_network::inputs::{INPUTS, InputRows};
use crate::simd::Lanes;

/// The value of each term in each lane, and then each [`Count`].
pub(crate) type Counts<L> = [L; Count::Cells as usize + 1];

/// The counts that are not terms.
#[derive(Clone, Copy)]
enum Count {
    /// 0 for no T-slot, 1 to 3 for a flat one of 0 to 2 lines, and 4 to 7 for an upright one of 0 to 3.
    Slot = Term::ALL.len() as isize,
    /// 0 for no second slot, or else its lines plus 1.
    SecondSlot,
    /// 1 to 4 for a well with a ready row that is 0 to 3 columns from a wall, and 0 for any other.
    Well,
    /// The ready rows, up to 8.
    Ready,
    /// The filled cells that are just above an empty one. In garbage, they count the changes of its hole.
    Roofs,
    /// Half the row transitions.
    Gaps,
    /// A quarter of the depth of the holes.
    Depth,
    /// Half the filled cells.
    Cells,
}

/// The inputs that join two counts: the index of each in [`Counts`], and the number of its values that are told apart.
const PAIRS: [[(u8, u8); 2]; 9] = [
    [(Term::MaxHeight as u8, 22), (Term::MiddleAbove12 as u8, 8)],
    [(Term::Holes as u8, 16), (Term::Overhangs as u8, 4)],
    [(Term::RowsWithHoles as u8, 14), (Count::Roofs as u8, 10)],
    [(Term::TopHoleDepth as u8, 10), (Count::Depth as u8, 10)],
    [(Count::Gaps as u8, 32), (Term::Notch as u8, 2)],
    [(Count::Ready as u8, 9), (Count::Well as u8, 5)],
    [(Count::Slot as u8, 8), (Count::SecondSlot as u8, 4)],
    [(Term::Parity as u8, 5), (Term::Pits as u8, 4)],
    [(Count::Cells as u8, 21), (Term::MaxHeight as u8, 6)],
];

const RISES: u16 = 9;
const HEIGHTS: u16 = 20;
const COVERS: u16 = 4;
const COMBOS: u8 = 8;
const WAITS: u8 = 6;

/// The first input that is about a column, about a pair of counts, and about the [`Outlook`].
const FIRST_COLUMN: usize = WIDTH - 2;
const FIRST_PAIR: usize = FIRST_COLUMN + WIDTH;
const FIRST_OUTLOOK: usize = FIRST_PAIR + PAIRS.len();

/// The number of rows in each input's table.
pub const TABLE_SIZES: [u16; INPUTS] = {
    let (mut sizes, mut input) = ([0; _], 0);
    while input < INPUTS {
        sizes[input] = match input {
            ..FIRST_COLUMN => RISES * RISES,
            FIRST_COLUMN..FIRST_PAIR => HEIGHTS * COVERS,
            FIRST_PAIR..FIRST_OUTLOOK => {
                let [(_, first), (_, second)] = PAIRS[input - FIRST_PAIR];
                first as u16 * second as u16
            }
            _ => [2 * COMBOS, 8, WAITS * WAITS][input - FIRST_OUTLOOK] as u16,
        };
        input += 1;
    }
    sizes
};

/// The first row of each input's table, counted from the start of the first table.
const FIRST_ROWS: [u16; INPUTS] = {
    let (mut firsts, mut input) = ([0; _], 1);
    while input < INPUTS {
        firsts[input] = firsts[input - 1] + TABLE_SIZES[input - 1];
        input += 1;
    }
    firsts
};

/// Selects the rows of the inputs that are about the board in each lane, and puts them into `rows` from `first_lane` on.
/// `counts` holds the terms of those boards.
#[inline(always)]
pub(crate) fn select_board_rows<L: Lanes>(
    columns: &[Column<L>; WIDTH],
    counts: &mut Counts<L>,
    first_lane: usize,
    rows: &mut InputRows,
) {
    let zero = columns[0].cells.constant(0);
    let mut selected = [zero; FIRST_OUTLOOK];
    let (mut roofs, mut cells, mut previous) = (zero, zero, zero);
    for (x, column) in columns.iter().enumerate() {
        let holes = column.holes();
        // Higher rows have lower bits.
        let cover =
            (column.cells & (holes & (zero - holes)).saturating_sub(zero.constant(1))).count_ones();
        let cover = cover.min(zero.constant(2)) + one_if(at_least(cover, 4));
        let height = column.height.min(zero.constant(u32::from(HEIGHTS) - 1));
        selected[FIRST_COLUMN + x] = height * zero.constant(COVERS.into()) + cover;
        roofs = roofs + (column.cells << 1 & holes).count_ones();
        cells = cells + column.cells.count_ones();
        if x > 0 {
            let rise = columns[x - 1].rise_within(*column, u32::from(RISES / 2));
            if x > 1 {
                selected[x - 2] = previous * zero.constant(RISES.into()) + rise;
            }
            previous = rise;
        }
    }

    counts[Count::Slot as usize] = rank_among(counts, Term::FlatSlot0, Term::UprightSlot3);
    counts[Count::SecondSlot as usize] =
        counts[Term::SecondSlot as usize] + counts[Term::SecondSlotLines as usize];
    counts[Count::Well as usize] = rank_among(counts, Term::WellAtWall, Term::WellThreeIn);
    counts[Count::Ready as usize] =
        counts[Term::ReadyRows as usize] + counts[Term::MoreReadyRows as usize];
    counts[Count::Roofs as usize] = roofs;
    counts[Count::Gaps as usize] = counts[Term::RowTransitions as usize] >> 1;
    counts[Count::Depth as usize] = counts[Term::HoleDepth as usize] >> 2;
    counts[Count::Cells as usize] = cells >> 1;
    for (selected, pair) in selected[FIRST_PAIR..].iter_mut().zip(&PAIRS) {
        for &(index, values) in pair {
            let count = counts[usize::from(index)].min(zero.constant(u32::from(values) - 1));
            *selected = *selected * zero.constant(values.into()) + count;
        }
    }

    for ((rows, &selected), &first) in rows.iter_mut().zip(&selected).zip(&FIRST_ROWS) {
        let selected = selected + zero.constant(first.into());
        for (lane, row) in rows[first_lane..][..L::LANES].iter_mut().enumerate() {
            *row = selected.get(lane) as u16;
        }
    }
}

/// Which of the terms from `first` to `last` is 1, counted from 1, or 0 if none is.
#[inline(always)]
fn rank_among<L: Lanes>(counts: &Counts<L>, first: Term, last: Term) -> L {
    let mut rank = counts[0].constant(0);
    for (nth, &count) in (1..).zip(&counts[first as usize..=last as usize]) {
        rank = rank + count * count.constant(nth);
    }
    rank
}

/// Selects the other rows for one lane.
#[inline]
pub(crate) fn select_outlook_rows(outlook: Outlook, lane: usize, rows: &mut InputRows) {
    let Outlook { combo, back_to_back, held, until_t, until_i } = outlook;
    let wait = |pieces: u8| (pieces / 2).min(WAITS - 1);
    // A combo of 1 counts as none. It is worth little, and a search would put off a clear for ever to end with one.
    let selected = [
        2 * (combo.clamp(1, COMBOS) - 1) + u8::from(back_to_back),
        held.map_or(7, |piece| piece as u8),
        WAITS * wait(until_t) + wait(until_i),
    ];
    for (input, row) in (FIRST_OUTLOOK..).zip(selected) {
        rows[input][lane] = FIRST_ROWS[input] + u16::from(row);
    }
}
