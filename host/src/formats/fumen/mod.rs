//! Fumen: the text in which players share boards and games.
//!
//! A fumen is a list of pages, written as numbers in base 64 with the lowest digit first. A page
//! has three parts. Its field is run-length encoded, as the change of each cell's colour from the
//! page before. Its action is one number, for a piece, where that piece is, and some flags. A
//! comment may follow. Versions 110 and 115 differ only in the height of the field.

mod pages;
mod quiz;
mod read;
mod write;

use lanefall_engine::Piece;

pub(crate) use pages::{Clear, Page};
pub(crate) use read::{Fumen, PageChoice, find};
pub(crate) use write::link;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The rows of a field in version 115. One more, of garbage, lies under them.
const ROWS: usize = 23;

/// The code for a cell whose colour has not changed. Any other code is this plus the change.
const UNCHANGED: usize = 8;

/// The pieces, in the order of fumen's numbers for their colours, which count from 1.
const PIECES: [Piece; 7] = [Piece::I, Piece::L, Piece::O, Piece::Z, Piece::T, Piece::J, Piece::S];

/// Fumen's number for each SRS orientation. The same table gives the orientation of each number.
const ROTATIONS: [u8; 4] = [2, 1, 0, 3];

/// The flags of an action. It is a piece (of 8), a rotation (of 4), a cell, and then these bits.
mod flag {
    pub const RAISES_GARBAGE: usize = 1;
    pub const MIRRORS: usize = 2;
    pub const USUAL_COLOURS: usize = 4;
    pub const HAS_COMMENT: usize = 8;
    pub const DOES_NOT_LOCK: usize = 16;
}

/// How far fumen's pivot of a piece lies to the right of and above that of SRS.
fn pivot_offset(piece: Piece, orientation: u8) -> (i8, i8) {
    match (piece, orientation) {
        (Piece::O | Piece::S | Piece::Z, 0) | (Piece::I, 3) => (0, 1),
        (Piece::S, 1) => (1, 0),
        (Piece::O | Piece::I, 2) | (Piece::Z, 3) => (-1, 0),
        (Piece::O, 3) => (-1, 1),
        _ => (0, 0),
    }
}
