//! An exported agent inside someone else's firmware: no `std`, no allocator, and their own board.

#![no_std]

use lanefall_engine::{Board, Image, Piece, Position};

/// From `lanefall export dt20 --out dt20.bin`.
static AGENT: &[u8] = include_bytes!("dt20.bin");

/// The cells where a piece should go, given the rows from the bottom up, with bit `x` for column `x`.
pub fn best_move(rows: &[u16], piece: Piece) -> Option<[[u8; 2]; 4]> {
    let image = Image::parse(AGENT).ok()?;
    let position = Position::new(image.rules(), &Board::from_rows(rows).ok()?, piece).ok()?;
    Some(image.agent().choose(&position)?.cells())
}

#[test]
fn it_takes_four_lines() {
    assert_eq!(best_move(&[0b01_1111_1111; 4], Piece::I), Some([[9, 0], [9, 1], [9, 2], [9, 3]]));
}
