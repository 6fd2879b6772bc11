//! The network that presses buttons. On each frame they depend only on the locked cells and on the
//! cells of the falling piece.
//!
//! 1. The windows of the locked cells give two maps. The first also gets the weight of each row.
//! 2. The picture of the falling piece, turned by 0 to 3 quarters, is correlated with the maps: its cells
//!    with the first, and the lowest cell of each of its columns with the second.
//! 3. The results are max-pooled, over the lowest 20 rows of offsets at which no locked cell is in or above
//!    the picture.
//! 4. The pool with the maximum presses its buttons: toward its turn and its column, or else down. Of equal
//!    pools, that with the fewest presses of a turn wins, clockwise before anticlockwise, and then the leftmost.
//!
//! Steps 1 to 3 do not depend on where the piece is, so they run once for each piece.

use super::{Table, bands};
use crate::board::columns::{Columns, height};
use crate::board::shape::Shape;
use crate::game::input::Buttons;
use crate::{ImageError, Piece, Placement, WIDTH};

/// The rows that the bottom of the picture is tried in.
const OFFSETS: usize = 20;

/// The rows that it can then cover.
const ROWS: usize = OFFSETS + 3;

/// One output of the network for each column and row.
type Map = [[i32; ROWS]; WIDTH];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WindowButtons<'a>(Table<'a, 2>);

impl<'a> WindowButtons<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        Table::read(bytes).map(Self)
    }

    pub fn check(&self) -> Result<(), ImageError> {
        self.0.check()
    }

    /// Steps 1 to 3. The loops over rows have fixed lengths, so that the compiler vectorises them.
    #[inline(always)]
    pub fn pool(&self, columns: &Columns, piece: Piece) -> Pools {
        let mut maps: [Map; 2] = [[[0; _]; _]; _];
        for (y, &band) in bands::<ROWS>(columns).iter().enumerate() {
            for x in 0..WIDTH {
                let [first, second] = self.0.at(band, x);
                (maps[0][x][y], maps[1][x][y]) = (first + self.0.row_weight * y as i32, second);
            }
        }
        let mut pools = [Pool { maximum: i32::MIN, x: 0 }; 4];
        for (pool, shape) in pools.iter_mut().zip(piece.geometry().shapes) {
            for x in 0..shape.drops() {
                let maximum = correlate(&maps, columns, shape, x);
                if maximum > pool.maximum {
                    *pool = Pool { maximum, x: x as u8 };
                }
            }
        }
        Pools(pools)
    }
}

/// The highest correlation of a shape with the maps, over the rows, with its left edge in column `x`.
#[inline(always)]
fn correlate([cells, undersides]: &[Map; 2], columns: &Columns, shape: &Shape, x: usize) -> i32 {
    let (mut sums, mut lowest_open) = ([0i32; OFFSETS], 0);
    for i in 0..usize::from(shape.width) {
        let bottom = usize::from(shape.bottom[i]);
        add(&mut sums, &undersides[x + i][bottom..]);
        for y in bottom..shape.top[i].into() {
            add(&mut sums, &cells[x + i][y..]);
        }
        lowest_open = lowest_open.max(i32::from(height(columns.0[x + i])) - bottom as i32);
    }
    let mut maximum = i32::MIN;
    for y in 0..OFFSETS {
        maximum = maximum.max(if y as i32 >= lowest_open { sums[y] } else { i32::MIN });
    }
    maximum
}

#[inline(always)]
fn add(sums: &mut [i32; OFFSETS], outputs: &[i32]) {
    let outputs = &outputs[..OFFSETS];
    for y in 0..OFFSETS {
        // The outputs are far too small to wrap. A check for that would stop the vectorising in tests.
        sums[y] = sums[y].wrapping_add(outputs[y]);
    }
}

/// The highest correlation of one turn of the picture, and the leftmost column that has it.
#[derive(Clone, Copy)]
struct Pool {
    maximum: i32,
    x: u8,
}

/// The pool of each rotation of a piece.
pub(crate) struct Pools([Pool; 4]);

impl Pools {
    /// Step 4: the buttons for a frame on which the piece is at `falling`.
    #[inline]
    pub fn buttons(&self, falling: Placement) -> Buttons {
        let (mut target, mut maximum, mut turn) = (falling, None, Buttons::NONE);
        for (quarters, button) in [
            (0, Buttons::NONE),
            (1, Buttons::CLOCKWISE),
            (3, Buttons::ANTICLOCKWISE),
            (2, Buttons::CLOCKWISE),
        ] {
            let rotation = falling.piece.rotation(usize::from(falling.rotation) + quarters);
            let pool = self.0[rotation % 4];
            if Some(pool.maximum) > maximum {
                target = Placement { rotation: rotation as u8, x: pool.x, ..falling };
                (maximum, turn) = (Some(pool.maximum), button);
            }
        }
        // A turn changes the width, so columns are compared by the middle of the picture.
        let twice_middle = |place: Placement| i32::from(2 * place.x + place.shape().width);
        match twice_middle(target) - twice_middle(falling) {
            ..-1 => turn | Buttons::LEFT,
            2.. => turn | Buttons::RIGHT,
            _ if turn == Buttons::NONE => Buttons::DOWN,
            _ => turn,
        }
    }
}
