//! Finds T-slots: places that a T can be spun into.
//!
//! ```text
//!    flat         upright
//!
//!                  ##..        `T` is a cell of the slot
//!    ..#           #...
//!    TTT           #T#.
//!    #T#           #TT.
//!                  #T#.
//! ```
//!
//! Either may be mirrored. Each test is a product of shifted columns, so it tries all heights at once.

use crate::WIDTH;
use crate::simd::Lanes;

/// The first T-slot of each lane's board.
pub(super) struct Slot<L> {
    /// The cells of the T in each column.
    pub cells: [L; WIDTH],
    /// The mask of the lanes where it is flat.
    pub is_flat: L,
    /// The mask of the lanes where it is upright.
    pub is_upright: L,
}

/// The empty cells with nothing above them.
#[inline(always)]
pub(super) fn sky<L: Lanes>(column: L) -> L {
    !(column | (column.constant(0) - column))
}

/// Finds the leftmost upright slot of each board, or else its leftmost flat one.
#[inline(always)]
pub(super) fn find<L: Lanes>(columns: &[L; WIDTH]) -> Slot<L> {
    let zero = columns[0].constant(0);
    let (mut cells, mut is_missing) = ([zero; WIDTH], !zero);
    // In each mask, a bit stands for the row of the T's centre.
    let mut three_tall = [zero; WIDTH];
    let mut any_tall = zero;
    for x in 0..WIDTH {
        let empty = !columns[x];
        three_tall[x] = empty >> 1 & empty & empty << 1 & empty << 2 & columns[x] << 3;
        any_tall = any_tall | three_tall[x];
    }
    if any_tall.any() {
        for turn in 0..2 * (WIDTH - 2) {
            let first = turn / 2;
            // The columns behind the T, of its stem, of its point, and beyond that.
            let [behind, x, point, beyond] = match turn % 2 {
                0 => [first.wrapping_sub(1), first, first + 1, first + 2],
                _ => [first + 3, first + 2, first + 1, first],
            };
            let (back, front) =
                (if behind < WIDTH { columns[behind] } else { !zero }, columns[point]);
            let [a, b, c] = [back << 1, back >> 1, front >> 1];
            let is_entered = (sky(front) & sky(columns[beyond])) << 2 & front << 1 & !front;
            let centre = three_tall[x] & is_entered & (a & b | c & (a | b)) & is_missing;
            is_missing = is_missing & centre.is_zero();
            cells[x] = cells[x] | centre >> 1 | centre | centre << 1;
            cells[point] = cells[point] | centre;
        }
    }
    let is_upright = !is_missing;
    for x in 1..WIDTH - 1 {
        let (left, right) = (columns[x - 1], columns[x + 1]);
        let has_roof = sky(left) & !right & right << 1 | sky(right) & !left & left << 1;
        let centre = (sky(columns[x]) & left & right) >> 1 & has_roof & is_missing;
        is_missing = is_missing & centre.is_zero();
        cells[x - 1] = cells[x - 1] | centre;
        cells[x] = cells[x] | centre | centre << 1;
        cells[x + 1] = cells[x + 1] | centre;
    }
    Slot { cells, is_flat: !(is_missing | is_upright), is_upright }
}

impl<L: Lanes> Slot<L> {
    /// The lines that the slot would clear. Where there are two or more, this plays the T and clears the lines.
    #[inline(always)]
    pub fn play(&self, columns: &mut [L; WIDTH]) -> L {
        let zero = self.is_flat.constant(0);
        let mut full = !zero;
        for x in 0..WIDTH {
            full = full & (columns[x] | self.cells[x]);
        }
        let lines = full.count_ones();
        let is_played = lines.greater_than(zero.constant(1));
        if is_played.any() {
            for x in 0..WIDTH {
                columns[x] = columns[x] | self.cells[x] & is_played;
            }
            crate::features::clear_rows(columns, full & is_played);
        }
        lines
    }
}
