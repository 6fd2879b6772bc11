//! What a network sees of a board. Each input picks one row of a table of its own.
//!
//! | inputs | what picks the row |
//! | --- | --- |
//! | 9 | `h[x + 1] − h[x]`, within ±4 |
//! | 4 | which of four rows hold a hole, from the bottom up |
//! | 6 | the features in [`COUNTS`] |
//! | 1 | the four `fits` features together |
//! | 10 | a column's height, and its `hole_depth` up to 3 |
//!
//! Stored networks depend on all of this. Other inputs need another number in the header.

use crate::feature::MARGIN;
use crate::kernel::Afterstates;
use crate::lanes::{Lanes, MAX_LANES};
use crate::{Feature, WIDTH};

/// The number of inputs.
pub const INPUTS: usize = 9 + 4 + COUNTS.len() + 1 + WIDTH;

/// For each input, the row that it picks in each lane.
pub type Picks = [[u16; MAX_LANES]; INPUTS];

/// The rows of the board that features are measured on, whatever the network's height.
pub(crate) const BOARD_HEIGHT: u8 = 16;

/// A feature, its value on an empty board, the size of its steps as a shift, and its table's size.
const COUNTS: [(Feature, u32, u32, u16); 6] = [
    (Feature::RowTransitions, 2 * BOARD_HEIGHT as u32, 1, 32),
    (Feature::ColumnTransitions, WIDTH as u32, 1, 16),
    (Feature::Holes, 0, 0, 24),
    (Feature::WellRuns, 0, 0, 48),
    (Feature::HoleDepth, 0, 0, 48),
    (Feature::Diversity, 0, 0, 6),
];

/// The `fits` features, and how many values each has.
const FITS: [(Feature, u32); 4] =
    [(Feature::FitsO, 2), (Feature::FitsSz, 3), (Feature::FitsT, 2), (Feature::FitsLj, 3)];

/// The rows of each input's table, for a network of some height.
pub fn table_sizes(height: u8) -> [u16; INPUTS] {
    core::array::from_fn(|input| match input {
        0..9 => 9,
        9..13 => 16,
        13..19 => COUNTS[input - 13].3,
        19 => 36,
        _ => 4 * (u16::from(height) + 1),
    })
}

/// The row that each input picks in each lane, counted from the start of the first table. No stack
/// may be above `heights`, those of the lanes' networks.
#[inline(always)]
pub(crate) fn pick<L: Lanes>(boards: &Afterstates<L>, heights: L) -> [L; INPUTS] {
    let number = |value| heights.constant(value);
    let mut picker = Picker { picks: [heights; INPUTS], count: 0, first: number(0) };
    let columns = &boards.field[MARGIN..][..WIDTH];

    for pair in columns.windows(2) {
        picker.pick(
            (pair[1].height + number(4)).saturating_sub(pair[0].height).min(number(8)),
            number(9),
        );
    }
    let mut holes = number(0);
    for column in columns {
        holes = holes | column.holes();
    }
    for nibble in 1..=4 {
        picker.pick(holes >> (L::BITS - 4 * nibble) & number(15), number(16));
    }
    for &(feature, least, shift, size) in &COUNTS {
        let steps = (boards.feature(feature) - number(least)) >> shift;
        picker.pick(steps.min(number(u32::from(size) - 1)), number(size.into()));
    }
    let mut fits = number(0);
    for &(feature, values) in &FITS {
        fits = fits * number(values) + boards.feature(feature);
    }
    picker.pick(fits, number(36));
    for column in columns {
        let depth = column.overburden().count_ones().min(number(3));
        picker.pick((column.height << 2) + depth, (heights << 2) + number(4));
    }
    picker.picks
}

struct Picker<L> {
    picks: [L; INPUTS],
    count: usize,
    /// Where the next table starts.
    first: L,
}

impl<L: Lanes> Picker<L> {
    #[inline(always)]
    fn pick(&mut self, row: L, table_size: L) {
        self.picks[self.count] = self.first + row;
        (self.count, self.first) = (self.count + 1, self.first + table_size);
    }
}
