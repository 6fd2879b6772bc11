//! Cells and pieces: the board, the seven tetrominoes, their shapes and where they come to rest.
//!
//! A board has two forms. Callers see a [`Board`], which has one `u16` for each row. The rest of
//! the engine works on [`Columns`](columns::Columns), which has one `u32` for each column.

mod colour;
pub(crate) mod columns;
mod path;
mod piece;
mod placement;
mod rows;
pub(crate) mod shape;

pub use colour::{Cell, ColourBoard};
pub use path::Path;
pub use piece::Piece;
pub use placement::{Move, Placement, Spin};
pub use rows::{Board, BoardError, WIDTH};

/// The indices of the bits that are set in a bitboard, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
