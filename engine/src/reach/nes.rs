//! NES reach: taps against gravity.
//!
//! The frame alone decides which row a falling piece is in. So all the ways that it can be falling
//! in one frame fit a word, with a bit for each orientation and column, and a few shifts advance
//! them all.

use super::pose::{Pose, corner};
use super::{Reach, room};
use crate::columns::{Columns, FLOOR, height};
use crate::kernel::set_bits;
use crate::{Piece, Position, RuleSet, Spin};

/// Bit 16 × orientation + the pivot's column.
pub(crate) type Poses = u64;

/// The rows that a pivot can be in.
pub(crate) const ROWS: usize = 20;

pub(crate) const fn spawn(piece: Piece) -> Pose {
    Pose { piece, orientation: 2, x: 5, y: ROWS as i8 - 1 }
}

pub(crate) const fn bit(pose: Pose) -> Poses {
    1 << (16 * pose.orientation + pose.x as u8)
}

/// One piece on its way down one board.
pub(crate) struct Fall {
    piece: Piece,
    /// For each row, the poses that overlap nothing.
    pub free: [Poses; ROWS],
    pub frames_per_row: usize,
    pub frames_per_tap: usize,
}

impl Fall {
    #[inline(never)]
    pub fn new(position: &Position, piece: Piece) -> Self {
        // A pose's room changes in few rows, so this transposes the changes and adds them up.
        let mut free = [0; ROWS];
        for (orientation, room) in room(&position.columns, piece).iter().enumerate() {
            let [left, bottom] = corner(RuleSet::Nes, piece, orientation).map(i8::unsigned_abs);
            for (place, heights) in (16 * orientation + usize::from(left)..).zip(room) {
                let rows = heights >> bottom;
                for change in set_bits(((rows ^ rows >> 1) >> (32 - ROWS)).into()) {
                    free[ROWS - 1 - change] |= 1 << place;
                }
            }
        }
        for y in 1..ROWS {
            free[y] ^= free[y - 1];
        }
        let frames_per_row = position.standing.frames_per_row().into();
        Self { piece, free, frames_per_row, frames_per_tap: position.rules.tap_frames.into() }
    }

    /// Where one tap in row `y` takes some poses. It shifts, and then turns.
    #[inline]
    pub fn tap(&self, poses: Poses, y: usize) -> Poses {
        let shifted = (poses << 1 | poses >> 1) & self.free[y];
        let turning = poses | shifted;
        shifted | (turning.rotate_left(16) | turning.rotate_right(16)) & self.free[y]
    }

    /// Runs every frame, and shows `frame` the poses that may tap in it. Gives, for each row, the
    /// poses that lock there.
    #[inline]
    pub fn run(&self, mut frame: impl FnMut(Poses)) -> [Poses; ROWS] {
        // As on the console, a piece may spawn overlapping, and still get away.
        let mut ready = bit(spawn(self.piece));
        // The poses that tapped in each of the last frames.
        let (mut waiting, mut oldest) = ([0; 6], 0);
        let (mut locked, mut falling) = ([0; ROWS], ready);
        for y in (0..ROWS).rev() {
            for _ in 0..self.frames_per_row {
                ready |= waiting[oldest];
                frame(ready);
                waiting[oldest] = self.tap(ready, y);
                falling |= waiting[oldest];
                oldest = if oldest + 1 == self.frames_per_tap { 0 } else { oldest + 1 };
            }
            let below = y.checked_sub(1).map_or(0, |y| self.free[y]);
            locked[y] = falling & self.free[y] & !below;
            (ready, falling, waiting) =
                (ready & below, falling & below, waiting.map(|poses| poses & below));
            if falling == 0 {
                break;
            }
        }
        locked
    }

    #[inline(never)]
    pub(super) fn rests(&self, reach: &mut Reach) {
        for (y, locked) in self.run(|_| {}).into_iter().enumerate() {
            for place in set_bits(locked) {
                let [left, bottom] =
                    corner(RuleSet::Nes, self.piece, place / 16).map(i8::unsigned_abs);
                reach.add(
                    place / 16,
                    place % 16 - usize::from(left),
                    Spin::None,
                    FLOOR >> y << bottom,
                );
            }
        }
    }
}

/// How many rows too high a board is for an upright I to be tapped to the left wall, and to the
/// right one, at the speed of a position.
pub(crate) fn out_of_reach(position: &Position, columns: &Columns) -> [u8; 2] {
    let (per_row, per_tap) = (position.standing.frames_per_row(), position.rules.tap_frames);
    // The lowest row of the I at each tap. It subtracts, since a Cortex-M0 cannot divide.
    let (mut rows, mut row, mut frames) = ([0; 5], ROWS as u8 - 2, 0);
    for slot in &mut rows {
        (*slot, frames) = (row, frames + per_tap);
        while frames >= per_row {
            (frames, row) = (frames - per_row, row.saturating_sub(1));
        }
    }
    // A column must bear it until the next tap, and the last only as it arrives.
    let above = |x: usize, tap: usize| columns.0[x] << rows[tap];
    let left = above(4, 1) | above(3, 2) | above(2, 3) | above(1, 4) | above(0, 4);
    let right = above(6, 1) | above(7, 2) | above(8, 3) | above(9, 3);
    [left, right].map(height)
}

#[inline(never)]
pub(super) fn rests(position: &Position, piece: Piece, reach: &mut Reach) {
    Fall::new(position, piece).rests(reach);
}
