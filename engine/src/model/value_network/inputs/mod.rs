//! What a network sees of a board. Each of the 30 inputs has a table, and selects one row of it.
//!
//! There are two sets of inputs, [`basic`] and [`patterns`]. Stored networks depend on every detail of them,
//! so other inputs need another number in the header.

mod basic;
mod measures;
mod patterns;

use crate::features::table::{RowTransitions, WellRuns};
use crate::features::{LaneAfterstates, Visitor, WALLS};
use crate::simd::{Lanes, MAX_LANES};
use crate::{Feature, ImageError, WIDTH};
use measures::HoleCounts;

/// The number of inputs, in either set.
pub const INPUTS: usize = 30;

/// For each input, the table row that it selects in each lane.
pub type InputRows = [[u16; MAX_LANES]; INPUTS];

/// The height of the board that the features are measured on, whatever the network's height.
pub(crate) const BOARD_HEIGHT: u8 = 16;

/// The number of rows in the table of each input that counts something.
const COUNT_SIZES: [u16; 5] = [32, 16, 24, 48, 48];

/// A set of inputs, and its number in a header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum InputSet {
    /// Each input is about one column, or one count. The tables are small.
    #[default]
    Basic = 1,
    /// Most inputs are about several neighbouring columns. The tables are over seven times as large.
    Patterns = 2,
}

impl InputSet {
    /// The number of rows in each input's table, for a network of some height.
    pub fn table_sizes(self, height: u8) -> [u16; INPUTS] {
        match self {
            Self::Basic => basic::table_sizes(height),
            Self::Patterns => patterns::table_sizes(height),
        }
    }

    /// The row that each input selects in each lane, counted from the start of the first table. `heights`
    /// holds the height of each lane's network, and no stack may be above it.
    #[inline(always)]
    pub(crate) fn select_rows<L: Lanes>(
        self,
        boards: &LaneAfterstates<L>,
        heights: L,
    ) -> [L; INPUTS] {
        let mut list = RowList { rows: [heights; INPUTS], count: 0, first: heights.constant(0) };
        match self {
            Self::Basic => basic::select_rows(boards, heights, &mut list),
            Self::Patterns => patterns::select_rows(boards, heights, &mut list),
        }
        list.rows
    }
}

impl TryFrom<u8> for InputSet {
    type Error = ImageError;

    fn try_from(number: u8) -> Result<Self, ImageError> {
        match number {
            1 => Ok(Self::Basic),
            2 => Ok(Self::Patterns),
            _ => Err(ImageError::UnknownInputs(number)),
        }
    }
}

impl From<InputSet> for u8 {
    fn from(set: InputSet) -> Self {
        set as Self
    }
}

/// The height of column `to` less that of column `from`, held within ±`most`, plus `most`.
#[inline(always)]
fn rise<L: Lanes>(boards: &LaneAfterstates<L>, from: usize, to: usize, most: u32) -> L {
    boards.columns[WALLS + from].rise_within(boards.columns[WALLS + to], most)
}

/// Collects the selected rows, one input after another.
struct RowList<L> {
    rows: [L; INPUTS],
    count: usize,
    /// Where the next table starts.
    first: L,
}

impl<L: Lanes> RowList<L> {
    #[inline(always)]
    fn push(&mut self, row: L, table_size: L) {
        self.rows[self.count] = self.first + row;
        (self.count, self.first) = (self.count + 1, self.first + table_size);
    }

    /// Pushes the nine inputs that both sets have: which of four rows hold a hole, from the bottom up, and
    /// then the counts of [`COUNT_SIZES`]. Returns what it has found out about the holes.
    #[inline(always)]
    fn push_holes_and_counts(&mut self, boards: &LaneAfterstates<L>) -> HoleCounts<L> {
        let holes = HoleCounts::of(&boards.columns[WALLS..][..WIDTH]);
        let number = |value| holes.rows.constant(value);
        for nibble in 1..=4 {
            self.push(holes.rows >> (L::BITS - 4 * nibble) & number(15), number(16));
        }
        // A call saves a microcontroller's flash, but would make a vector kernel write all its columns to memory.
        let mut others = [holes.rows; 2];
        match L::LANES {
            1 => boards.features(&[Feature::RowTransitions, Feature::WellRuns], &mut others),
            _ => others = [boards.visit::<RowTransitions>(), boards.visit::<WellRuns>()],
        }
        let [row_transitions, well_runs] = others;
        // Both kinds of transitions are even, and are counted in pairs from their number on an empty board.
        let counts = [
            (row_transitions >> 1) - number(BOARD_HEIGHT.into()),
            holes.roofs,
            holes.cells,
            well_runs,
            holes.total_depth,
        ];
        for (&count, &size) in counts.iter().zip(&COUNT_SIZES) {
            self.push(count.min(number(u32::from(size) - 1)), number(size.into()));
        }
        holes
    }
}
