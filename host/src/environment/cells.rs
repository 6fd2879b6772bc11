//! Boards as arrays with a byte for each cell, and the top row first.

use lanefall_engine::unstable::environment::Columns;
use lanefall_engine::{Board, Piece, Position, Rules, WIDTH};

use crate::error::{Error, Result};

/// Writes the lowest rows of a board to `cells`, as many as it has room for: 1 if filled, and else 0.
pub(super) fn draw(columns: &Columns, cells: &mut [u8]) {
    let mut words = columns.0;
    for row in cells.as_chunks_mut::<WIDTH>().0.iter_mut().rev() {
        for (cell, word) in row.iter_mut().zip(&mut words) {
            *cell = (*word >> 31) as u8;
            *word <<= 1;
        }
    }
}

/// Some boards of one size, and what is known of their pieces. A piece is its index in [`Piece::ALL`].
#[derive(Clone, Copy, Debug)]
pub struct Boards<'a> {
    /// The cells of each board in turn, top row first. Any but 0 is filled.
    pub cells: &'a [u8],
    /// The number of rows of each board.
    pub rows: usize,
    /// The piece to place on each board.
    pub pieces: &'a [i64],
    /// The piece in hold for each board, or −1. It is empty if nothing is held on any.
    pub held: &'a [i64],
    /// The coming pieces of each board in turn, equally many for each.
    pub next_pieces: &'a [i64],
}

impl Boards<'_> {
    /// Some rules with the boards' number of rows as their height, if they can have that height.
    pub fn fitted(&self, rules: Rules) -> Rules {
        u8::try_from(self.rows).ok().and_then(|rows| rules.with_height(rows).ok()).unwrap_or(rules)
    }

    /// The position of each board.
    pub fn positions(&self, rules: Rules) -> Result<Vec<Position>> {
        let count = self.pieces.len();
        let preview = self.next_pieces.len() / count.max(1);
        let has_all = self.rows > 0
            && self.cells.len() == count * self.rows * WIDTH
            && [0, count].contains(&self.held.len())
            && self.next_pieces.len() == count * preview;
        if !has_all {
            return Err(Error::input("each board must have its rows and its pieces"));
        }
        if preview > Rules::MAX_PREVIEW.into() {
            let most = Rules::MAX_PREVIEW;
            return Err(Error::input(format!(
                "next_pieces has {preview} pieces for each board, but the most is {most}"
            )));
        }
        if !rules.has_hold() && self.held.iter().any(|&held| held != -1) {
            return Err(Error::input(
                "held names a piece, but these rules have no hold; add --hold",
            ));
        }
        let position = |(nth, cells): (usize, &[u8])| {
            let named = |error| Error::input(format!("board {nth}: {error}"));
            let current = piece("pieces", self.pieces[nth])?;
            let position = Position::new(rules, &board(cells).map_err(named)?, current);
            let held = self.held.get(nth).filter(|&&held| held != -1);
            let next = self.next_pieces[nth * preview..][..preview].iter();
            let next: Vec<_> =
                next.map(|&next| piece("next_pieces", next)).collect::<Result<_>>()?;
            let held = held.map(|&held| piece("held", held)).transpose()?;
            Ok(position.map_err(named)?.with_held(held).with_preview(next))
        };
        self.cells.chunks(self.rows * WIDTH).enumerate().map(position).collect()
    }
}

fn board(cells: &[u8]) -> Result<Board, lanefall_engine::BoardError> {
    let row = |row: &[u8]| row.iter().rev().fold(0, |bits, &cell| bits << 1 | u16::from(cell != 0));
    Board::from_rows(&cells.rchunks(WIDTH).map(row).collect::<Vec<_>>())
}

fn piece(array: &str, number: i64) -> Result<Piece> {
    let piece = usize::try_from(number).ok().and_then(|index| Piece::ALL.get(index));
    piece.copied().ok_or_else(|| {
        Error::input(format!("{array} holds {number}, but a piece is from 0 to 6, for IOTSZJL"))
    })
}
