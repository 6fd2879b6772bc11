//! Guideline reach: shifts, soft drops and the kicks of the Super Rotation System, with no hurry.
//!
//! It is a flood fill in which one word holds all the heights of an orientation in a column.

use super::pose::{Pose, corner};
use super::{Places, Reach, room};
use crate::columns::{Columns, FLOOR};
use crate::{Piece, RuleSet, Spin, WIDTH};

const SET: RuleSet = RuleSet::Guideline;

/// The kick that makes any T-spin a full one.
pub(crate) const LAST_KICK: usize = 4;

/// Where a piece appears: in the top row, or else just above it, or else nowhere.
pub(crate) fn spawn(room: &Places, piece: Piece) -> Option<Pose> {
    (19..=20).map(|y| Pose { piece, orientation: 0, x: 4, y }).find(|pose| pose.is_among(room, SET))
}

/// The `nth` way that the pivot may move in a turn between two orientations.
#[inline]
pub(crate) fn kick(piece: Piece, from: usize, to: usize, nth: usize) -> [i8; 2] {
    let offsets: &[[[i8; 2]; 5]; 4] = match piece {
        Piece::O => &[[[0, 0]; 5], [[0, -1]; 5], [[-1, -1]; 5], [[-1, 0]; 5]],
        Piece::I => &[
            [[0, 0], [-1, 0], [2, 0], [-1, 0], [2, 0]],
            [[-1, 0], [0, 0], [0, 0], [0, 1], [0, -2]],
            [[-1, 1], [1, 1], [-2, 1], [1, 0], [-2, 0]],
            [[0, 1], [0, 1], [0, 1], [0, -1], [0, 2]],
        ],
        _ => &[
            [[0, 0]; 5],
            [[0, 0], [1, 0], [1, -1], [0, 2], [1, 2]],
            [[0, 0]; 5],
            [[0, 0], [-1, 0], [-1, -1], [0, 2], [-1, 2]],
        ],
    };
    [0, 1].map(|axis| offsets[from][nth][axis] - offsets[to][nth][axis])
}

/// For a T that has just turned into a place, the heights at which three corners about its pivot
/// are filled, and those at which the two that it points between are.
#[inline(never)]
pub(crate) fn corners(columns: &Columns, orientation: usize, x: usize) -> [u32; 2] {
    let [left, bottom] = corner(SET, Piece::T, orientation).map(i8::unsigned_abs);
    let column = |x: usize| columns.0.get(x).copied().unwrap_or(!0);
    let pivot = x + usize::from(left);
    let [west, east] = [column(pivot.wrapping_sub(1)), column(pivot + 1)];
    let above = |cells: u32| cells << (bottom + 1);
    let below = |cells: u32| if bottom == 0 { cells >> 1 | FLOOR } else { cells };
    let clockwise = [above(west), above(east), below(east), below(west)];
    let [a, b, c, d] = [0, 1, 2, 3].map(|nth| clockwise[(orientation + nth) % 4]);
    [a & b & (c | d) | c & d & (a | b), a & b]
}

struct Flood<'a> {
    room: &'a Places,
    reached: &'a mut Places,
    /// What was reached by a shift or a fall; by one of the first kicks; and by the last kick.
    by: &'a mut [Places; 3],
    /// The orientations and columns that have news, a bit each.
    to_do: u64,
}

impl Flood<'_> {
    /// Gives those of the `heights` that have room.
    #[inline]
    fn enter(&mut self, how: usize, orientation: usize, x: usize, heights: u32) -> u32 {
        let Some(room) = self.room[orientation].get(x) else { return 0 };
        let heights = heights & room;
        self.by[how][orientation][x] |= heights;
        if heights & !self.reached[orientation][x] != 0 {
            self.reached[orientation][x] |= heights;
            self.to_do |= 1 << (16 * orientation + x);
        }
        heights
    }

    fn spread(&mut self, piece: Piece, from: usize, x: usize) {
        // A carry runs down from each reached height as far as there is room.
        let (room, start) = (self.room[from][x], self.reached[from][x]);
        let here = (room.wrapping_add(start) ^ room | start) & room;
        self.reached[from][x] = here;
        self.by[0][from][x] |= here << 1 & room;
        for side in [x.wrapping_sub(1), x + 1] {
            self.enter(0, from, side, here);
        }
        if piece == Piece::O {
            return;
        }
        for to in [(from + 1) % 4, (from + 3) % 4] {
            let (mut unturned, mut nth) = (here, 0);
            while unturned != 0 && nth <= LAST_KICK {
                let (kick, old, new) =
                    (kick(piece, from, to, nth), corner(SET, piece, from), corner(SET, piece, to));
                let [right, up] = [0, 1].map(|axis| kick[axis] + new[axis] - old[axis]);
                let (how, x) = (1 + nth / LAST_KICK, x.wrapping_add_signed(right.into()));
                unturned &= !raise(self.enter(how, to, x, raise(unturned, up)), -up);
                nth += 1;
            }
        }
    }
}

#[inline]
fn raise(heights: u32, rows: i8) -> u32 {
    if rows < 0 { heights << -rows } else { heights >> rows }
}

#[inline(never)]
pub(super) fn rests(columns: &Columns, piece: Piece, reach: &mut Reach) {
    // Borrowed, because building them into a struct would take a microcontroller's stack twice.
    let (room, reached, by) = (&room(columns, piece), &mut [[0; _]; _], &mut [[[0; _]; _]; _]);
    let start = spawn(room, piece).and_then(|pose| pose.placement(SET, Spin::None));
    let Some(start) = start else { return };
    let mut flood = Flood { room, reached, by, to_do: 0 };
    flood.enter(0, 0, start.x.into(), FLOOR >> start.y);
    while flood.to_do != 0 {
        let place = flood.to_do.trailing_zeros() as usize;
        flood.to_do &= flood.to_do - 1;
        flood.spread(piece, place / 16, place % 16);
    }
    for place in 0..4 * WIDTH {
        let (orientation, x) = (place / WIDTH, place % WIDTH);
        let resting = flood.reached[orientation][x] & !(flood.room[orientation][x] >> 1);
        if resting != 0 {
            let [slid, turned, kicked] = flood.by.each_ref().map(|by| by[orientation][x] & resting);
            let [three, front] =
                if piece == Piece::T { corners(columns, orientation, x) } else { [0; 2] };
            reach.add(orientation, x, Spin::None, slid | (turned | kicked) & !three);
            if three != 0 {
                reach.add(orientation, x, Spin::Mini, turned & three & !front);
                reach.add(orientation, x, Spin::Full, (turned & front | kicked) & three);
            }
        }
    }
}
