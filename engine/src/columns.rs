//! The playfield as the kernels see it: one word a column.
//!
//! A piece changes at most four columns, and which ones does not depend on the board, so sixteen
//! boards can take the same drop in step. With rows, each would change different words.
//!
//! The floor is at the **most** significant bit. Carries then run down a column, as pieces do:
//! `(c - 1) & !c` is the sky above the stack, and one addition floods a well to its bottom. The
//! upper half of a word is also a whole low board, ready for a 16-bit lane.

use crate::{Board, Move, Piece, Placement, Spin, WIDTH};

pub(crate) const FLOOR: u32 = 1 << 31;

/// A [`Board`], transposed. Row `y` is bit `31 - y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Columns(pub [u32; WIDTH]);

impl Columns {
    pub(crate) fn from_rows(rows: &[u16]) -> Self {
        Self(core::array::from_fn(|x| {
            let rows = rows.iter().take(Board::MAX_ROWS).enumerate();
            rows.fold(0, |column, (y, row)| column | ((u32::from(row >> x & 1) * FLOOR) >> y))
        }))
    }

    pub(crate) fn to_board(self) -> Board {
        let row = |y: usize| {
            let columns = self.0.iter().rev();
            columns.fold(0, |row, column| row << 1 | u16::from(column & FLOOR >> y != 0))
        };
        Board { rows: core::array::from_fn(row) }
    }

    /// The height of the highest column.
    #[inline(always)]
    pub(crate) fn stack(&self) -> u8 {
        height(self.0.iter().fold(0, |any, column| any | column))
    }

    /// The highest stack on which every drop that does not lose stays within a 16-bit lane.
    #[inline(always)]
    pub(crate) const fn narrow_stack(board_height: u8) -> u8 {
        if board_height <= 16 { 16 } else { 12 }
    }

    /// Whether the stack is no higher than [`narrow_stack`](Self::narrow_stack).
    #[inline(always)]
    pub(crate) fn fits_narrow(&self, board_height: u8) -> bool {
        self.0.iter().fold(0, |any, column| any | column) << Self::narrow_stack(board_height) == 0
    }

    /// Where straight drop number `index` of `piece` comes to rest.
    #[inline]
    pub(crate) fn drop(&self, piece: Piece, index: usize) -> Placement {
        let (rotation, x) = piece.geometry().drops[index];
        let shape = &piece.geometry().shapes[usize::from(rotation)];
        // Always four columns, to spare a branch. Those past the shape have an unreachable bottom.
        let rest = |i: usize| {
            let column = self.0[(usize::from(x) + i).min(WIDTH - 1)];
            u16::from(height(column)).saturating_sub(shape.bottom[i])
        };
        let y = rest(0).max(rest(1)).max(rest(2)).max(rest(3)) as u8;
        Placement { piece, rotation, x, y, spin: Spin::None }
    }

    /// Adds the piece's cells and clears the rows that they fill.
    #[inline(always)]
    pub(crate) fn lock(&mut self, placement: Placement) -> Move {
        let shape = placement.shape();
        let shift = u32::BITS - u32::from(placement.top());
        let mut columns = self.0;
        for (column, cells) in columns.iter_mut().zip(shape.at(placement.x)) {
            *column |= cells << shift;
        }
        let mut full = columns.iter().fold(!0, |all, column| all & column);
        let eroded_cells = shape.eroded[(full >> shift) as usize % 16];
        let mut lines = 0;
        // The first round is cheaper than a mispredicted branch around it.
        loop {
            // From the top down, so that the full rows still to go stay where they are.
            let row = full & full.wrapping_neg();
            for column in &mut columns {
                *column = (*column & !row) + (*column & row.saturating_sub(1));
            }
            lines += u8::from(row != 0);
            full -= row;
            if full == 0 {
                self.0 = columns;
                return Move { placement, lines, eroded_cells, out_of_reach: [0; 2] };
            }
        }
    }
}

#[inline(always)]
pub(crate) fn height(column: u32) -> u8 {
    (u32::BITS - column.trailing_zeros()) as u8
}
