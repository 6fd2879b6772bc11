//! One board, with a different drop in each lane. This is the kernel for a game on its own.

use super::afterstates::Afterstates;
use super::weights::LaneWeights;
use super::{Query, Values, fatal_where};
use crate::lanes::{Lanes, MAX_LANES, Sums};
use crate::shape::MAX_DROPS;
use crate::{Piece, WIDTH};

/// One number for each drop, padded to whole vectors.
type PerDrop = [u16; MAX_DROPS.next_multiple_of(MAX_LANES)];

/// The drops of a piece, laid out to be loaded as vectors.
#[derive(Clone, Copy)]
struct Table {
    /// The piece's cells in each column of the board.
    cells: [PerDrop; WIDTH],
    /// The piece's lowest row in each column; out of reach where it has no cell.
    bottom: [PerDrop; WIDTH],
    height: PerDrop,
}

static TABLES: [Table; 7] = {
    let blank = Table { cells: [[0; _]; _], bottom: [[u16::MAX; _]; _], height: [1; _] };
    let mut tables = [blank; 7];
    let mut piece = 0;
    while piece < tables.len() {
        let (table, geometry) = (&mut tables[piece], Piece::ALL[piece].geometry());
        let mut index = 0;
        while index < geometry.drops().len() {
            let (rotation, x) = geometry.drops()[index];
            let shape = geometry.shape(rotation);
            table.height[index] = shape.height as u16;
            let mut i = 0;
            while i < shape.width as usize {
                table.cells[x as usize + i][index] = shape.cells[i] as u16;
                table.bottom[x as usize + i][index] = shape.bottom[i] as u16;
                i += 1;
            }
            index += 1;
        }
        piece += 1;
    }
    tables
};

/// The value of every drop of `piece` on a board that is not too high for a lane.
#[inline(always)]
pub(super) fn values<L: Lanes>(isa: L::Isa, query: Query<'_>, height: u8, piece: Piece) -> Values {
    let table = &TABLES[piece as usize];
    let zero = L::splat(isa, 0);
    let mut weights = LaneWeights::zero(isa);
    weights.fill(query.evaluator);
    let mut parent = [zero; WIDTH];
    for (cells, column) in parent.iter_mut().zip(query.columns.0) {
        *cells = L::splat(isa, column >> (u32::BITS - L::BITS));
    }
    let mut values = [0; _];
    for first in (0..piece.drop_count()).step_by(L::LANES) {
        let mut y = zero;
        for (column, bottom) in query.columns.0.iter().zip(&table.bottom) {
            let column_height = L::splat(isa, u32::BITS - column.trailing_zeros());
            y = y.max(column_height.saturating_sub(L::load(isa, &bottom[first..])));
        }
        let top = y + L::load(isa, &table.height[first..]);
        let top_row = (y.constant(L::BITS) - top).bit();

        let mut added = [zero; WIDTH];
        for (added, cells) in added.iter_mut().zip(&table.cells) {
            *added = top_row * L::load(isa, &cells[first..]);
        }
        let mut sums = fatal_where(top.exceeds(y.constant(height.into())));
        Afterstates::lock(parent, &added, y, top, height).add_values(&weights, &mut sums);
        for (lane, value) in values[first..].iter_mut().take(L::LANES).enumerate() {
            *value = sums.get(lane);
        }
    }
    values
}
