//! Quick access to a position's columns and moves, for environments that take millions of moves a second
//! from outside the engine. Nothing here generates a list of moves to check its arguments.

use crate::board::columns::Columns;
use crate::{Move, Piece, Placement, Position};

/// The locked cells.
#[inline]
pub fn columns(position: &Position) -> &Columns {
    &position.columns
}

/// The piece that using hold would swap in, if it is known and differs from the current piece.
#[inline]
pub fn hold_alternative(position: &Position) -> Option<Piece> {
    position.hold_alternative()
}

/// Where a straight drop comes to rest. `index` numbers the piece's drops in tie order.
#[inline]
pub fn straight_drop(columns: &Columns, piece: Piece, index: usize) -> Placement {
    columns.drop(piece, index)
}

/// Whether the game goes on after a placement that can be reached.
#[inline]
pub fn survives(position: &Position, placement: Placement) -> bool {
    position.survives(placement)
}

/// The move that a legal placement makes, and the cells that it leaves.
#[inline]
pub fn lock(position: &Position, placement: Placement) -> (Move, Columns) {
    position.lock(placement)
}
