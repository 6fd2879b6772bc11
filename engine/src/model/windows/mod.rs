//! Convolutional networks over the raw cells, in the form of lookup tables.
//!
//! Such a network looks at the board through a *window* of 3 by 3 cells around each cell, with the same
//! weights everywhere. There are only 512 windows, so the host runs the network on all of them once, and
//! the engine looks the results up. It does not know whether they came from filters or from NEAT.
//!
//! ```text
//! 4  the weight of a row: each cell of the piece adds this, times the number of its row
//!    for each window, the output for each of the network's maps, in an i32
//!
//! the bits of a window's number    2 5 8     The walls and the floor count as filled cells.
//!                                  1 4 7
//!                                  0 3 6
//! ```

mod buttons;
mod values;

use crate::board::columns::Columns;
use crate::{ImageError, WIDTH};
pub(crate) use buttons::{Pools, WindowButtons};
pub(crate) use values::WindowValues;

/// The number of different windows.
pub const WINDOWS: usize = 1 << 9;

/// The largest size of an output. The 320 windows of a board then add up to less than 2²⁸ × 5/8.
pub const MAX_OUTPUT: u32 = 1 << 19;

/// The largest size of the weight of a row. The cells of six pieces then add up to less than 2²⁸ / 4.
pub const MAX_ROW_WEIGHT: u32 = 1 << 16;

/// The parameters of a network that has `MAPS` outputs for each window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Table<'a, const MAPS: usize> {
    row_weight: i32,
    outputs: &'a [[[u8; 4]; MAPS]; WINDOWS],
}

impl<'a, const MAPS: usize> Table<'a, MAPS> {
    fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let ([row_weight, outputs @ ..], []) = bytes.as_chunks() else {
            return Err(ImageError::Malformed);
        };
        let (outputs, []) = outputs.as_chunks() else { return Err(ImageError::Malformed) };
        let outputs = outputs.try_into().map_err(|_| ImageError::Malformed)?;
        Ok(Self { row_weight: i32::from_le_bytes(*row_weight), outputs })
    }

    fn check(&self) -> Result<(), ImageError> {
        let fits = |&output| i32::from_le_bytes(output).unsigned_abs() <= MAX_OUTPUT;
        let is_safe = self.row_weight.unsigned_abs() <= MAX_ROW_WEIGHT
            && self.outputs.as_flattened().iter().all(fits);
        if is_safe { Ok(()) } else { Err(ImageError::Overflow) }
    }

    /// The outputs for the window around the cell in column `x` of a band.
    #[inline(always)]
    fn at(&self, band: Band, x: usize) -> [i32; MAPS] {
        self.outputs[(band >> (3 * x)) as usize % WINDOWS].map(i32::from_le_bytes)
    }
}

/// A row of the board and the rows on both sides of it, interleaved: three bits for each column, from
/// the left wall to the right one. Each window of the row is then nine consecutive bits.
type Band = u64;

/// The bottom bit of each wall of a band.
const WALLS: Band = 1 | 1 << (3 * (WIDTH + 1));

/// The bottom bit of every column of a band, and of its walls.
const FULL_ROW: Band = 0o111_111_111_111;

/// The band of a row far above the stack.
const SKY: Band = 0b111 * WALLS;

/// The bands of the lowest `ROWS` rows of a board.
#[inline(always)]
fn bands<const ROWS: usize>(columns: &Columns) -> [Band; ROWS] {
    let row = |y: usize| {
        let cell = |column: u32| Band::from(column.unbounded_shl(y as u32) >> 31);
        columns.0.iter().rev().fold(0, |row, &column| (row | cell(column)) << 3) | WALLS
    };
    let mut bands = [SKY; ROWS];
    let mut band = FULL_ROW << 1 | row(0) << 2;
    for y in 0..ROWS.min(usize::from(columns.max_height()) + 1) {
        band = band >> 1 & (0b011 * FULL_ROW) | row(y + 1) << 2;
        bands[y] = band;
    }
    bands
}
