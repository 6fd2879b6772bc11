//! Where a piece can come to rest.
//!
//! Each search works on masks of many places at once. A mask of heights is laid out as a column of
//! the board is, with the floor at the high bit.

pub(crate) mod nes;
pub(crate) mod pose;
pub(crate) mod srs;

use crate::columns::{Columns, FLOOR};
use crate::shape::{MAX_DROPS, Shape};
use crate::{Piece, Placement, Position, RuleSet, Spin, WIDTH};

/// For each orientation and left edge, a mask of the heights of the piece's lowest row.
pub(crate) type Places = [[u32; WIDTH]; 4];

/// The resting places of one piece. It yields them in tie order: by rotation, from left to right,
/// by spin, and then from the top down.
pub(crate) struct Reach {
    piece: Piece,
    /// For each straight drop's rotation and column, and each [`Spin`], a mask of heights.
    rests: [[u32; 3]; MAX_DROPS],
    /// The first drop that has any left.
    next: usize,
}

impl Reach {
    pub const EMPTY: Self = Self { piece: Piece::I, rests: [[0; _]; _], next: 0 };

    pub fn new(position: &Position, piece: Piece) -> Self {
        let mut reach = Self::EMPTY;
        reach.search(position, piece);
        reach
    }

    /// [`new`](Self::new) in the place of an empty one, which spares the stack a copy.
    pub fn search(&mut self, position: &Position, piece: Piece) {
        self.piece = piece;
        let Position { columns, rules, .. } = position;
        match rules.set() {
            RuleSet::Classic | RuleSet::Marathon => self.rests.fill([!0, 0, 0]),
            RuleSet::Nes => nes::rests(position, piece, self),
            RuleSet::Guideline => srs::rests(columns, piece, self),
        }
        if !rules.has_tucks() {
            for (index, rests) in self.rests[..piece.drop_count()].iter_mut().enumerate() {
                *rests = [rests[0] & FLOOR >> columns.drop(piece, index).y, 0, 0];
            }
        }
    }

    fn add(&mut self, orientation: usize, x: usize, spin: Spin, heights: u32) {
        let shapes = self.piece.geometry().shapes;
        let before = shapes[..self.piece.rotation(orientation)].iter().map(Shape::drops);
        self.rests[before.sum::<usize>() + x][spin as usize] |= heights;
    }
}

impl Iterator for Reach {
    type Item = Placement;

    #[inline]
    fn next(&mut self) -> Option<Placement> {
        while self.next < self.piece.drop_count() {
            let spins = self.rests[self.next].iter_mut().zip([Spin::None, Spin::Mini, Spin::Full]);
            for (heights, spin) in spins {
                if *heights != 0 {
                    let y = (u32::BITS - 1 - heights.trailing_zeros()) as u8;
                    *heights &= *heights - 1;
                    let (rotation, x) = self.piece.geometry().drops[self.next];
                    return Some(Placement { piece: self.piece, rotation, x, y, spin });
                }
            }
            self.next += 1;
        }
        None
    }
}

/// Where a piece overlaps nothing, and is within the 32 rows of a column.
#[inline(never)]
pub(crate) fn room(columns: &Columns, piece: Piece) -> Places {
    let (mut room, shapes) = ([[0; WIDTH]; 4], piece.geometry().shapes);
    for (room, shape) in room.iter_mut().zip(shapes) {
        let room = &mut room[..shape.drops()];
        room.fill(!0 << (shape.height - 1));
        for i in 0..usize::from(shape.width) {
            for row in shape.bottom[i]..shape.top[i] {
                room.iter_mut()
                    .zip(&columns.0[i..])
                    .for_each(|(room, column)| *room &= !(column << row));
            }
        }
    }
    let (distinct, repeats) = room.split_at_mut(shapes.len());
    repeats.iter_mut().zip(distinct.iter().cycle()).for_each(|(repeat, own)| *repeat = *own);
    room
}
