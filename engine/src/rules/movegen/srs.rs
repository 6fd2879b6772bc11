//! Move generation under guideline rules: shifts, soft drops, and the turns of the Super Rotation
//! System (SRS), with no time limit.
//!
//! The search is a flood fill. One word holds all the heights of one orientation in one column, and
//! each step gathers every way into one word, for all its heights at once:
//!
//! ```text
//!                  a turn from either side, by the first of its five kicks that fits
//!                    │
//!                    ▼
//! a shift ──► [orientation, x] ◄── a shift
//!                    │
//!                    ▼
//!                  soft drop: one addition carries every height down as far as the piece fits
//! ```
//!
//! When a word gains a height, the words that it can lead to go on a work list, unless they have
//! nothing left to gain. When that list is empty, the reached heights with a collision just below
//! them are the moves.
//!
//! Above a low stack the piece can move and turn freely, so the fill starts with every open place
//! reached. It then visits only the words that have a covered place, and most boards have none.
//! Above a high stack, it starts from the one place where the piece appears.
//!
//! Last, each resting T with three filled corners is asked how it can be entered, because a turn into
//! such a place counts as a T-spin. Under all-spin, any other piece but the O is a spin where it is
//! [immobile].

use super::pose::{Pose, corner};
use super::{MoveList, PlaceMasks, fall};
use crate::board::columns::{Columns, FLOOR};
use crate::{Piece, RuleSet, Rules, Spin, WIDTH};

const SET: RuleSet = RuleSet::Guideline;

/// The kick that makes any T-spin a full one.
pub(crate) const LAST_KICK: usize = 4;

/// The highest stack above which every piece can take every orientation and column where it appears.
const LOW_STACK: u8 = 17;

/// Where a piece appears: in the top row, or else just above it, or else nowhere.
pub(crate) fn spawn(fits: &PlaceMasks, piece: Piece) -> Option<Pose> {
    (19..=20).map(|y| Pose { piece, orientation: 0, x: 4, y }).find(|pose| pose.is_among(fits, SET))
}

/// Kick number `nth` of a turn between two orientations: how far the pivot moves right and up.
#[inline]
pub(crate) const fn kick(piece: Piece, from: usize, to: usize, nth: usize) -> [i8; 2] {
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
    if (from + 2) % 4 == to {
        // A half turn has one kick, which stands for all four. It goes toward the side that the piece faced.
        let [right, up] = if nth == 0 { [0, 0] } else { [[0, 1], [1, 0], [0, -1], [-1, 0]][from] };
        let (from, to) = (offsets[from][0], offsets[to][0]);
        return [from[0] - to[0] + right, from[1] - to[1] + up];
    }
    let (from, to) = (offsets[from][nth], offsets[to][nth]);
    [from[0] - to[0], from[1] - to[1]]
}

/// The five kicks of one turn, as moves of the bottom left corner of the piece's bounding box.
type Kicks = [[i8; 2]; LAST_KICK + 1];

/// The quarter turns from an orientation to each that can turn into it. The last is for half turns.
const SOURCES: [usize; 3] = [1, 3, 2];

static I_KICKS: [[Kicks; SOURCES.len()]; 4] = kicks_into(Piece::I);
static OTHER_KICKS: [[Kicks; SOURCES.len()]; 4] = kicks_into(Piece::T);

/// For each orientation, the kicks of the turns into it from each of its [`SOURCES`].
const fn kicks_into(piece: Piece) -> [[Kicks; SOURCES.len()]; 4] {
    let (mut table, mut entry) = ([[[[0; 2]; _]; _]; 4], 0);
    while entry < 4 * SOURCES.len() * (LAST_KICK + 1) {
        let (to, side, nth) = (entry % 4, entry / 4 % SOURCES.len(), entry / 4 / SOURCES.len());
        let from = (to + SOURCES[side]) % 4;
        let ([right, up], old, new) =
            (kick(piece, from, to, nth), corner(SET, piece, from), corner(SET, piece, to));
        table[to][side][nth] = [right + new[0] - old[0], up + new[1] - old[1]];
        entry += 1;
    }
    table
}

/// The corner test for T-spins, for a T with its left edge at `x`. Returns two masks of heights:
/// where at least three of the four cells diagonal to its pivot are filled, and where the two of
/// the corners on the side that it points to are filled.
#[inline]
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

/// The heights at which a piece that has its left edge at `x` cannot move left, right or up.
#[inline]
pub(crate) fn immobile(fits: &[u32; WIDTH], x: usize) -> u32 {
    !(heights_at(fits, x, -1) | heights_at(fits, x, 1) | fits[x] << 1)
}

/// Whether a piece counts as a spin wherever it is [`immobile`].
#[inline]
pub(crate) fn spins_if_immobile(rules: Rules, piece: Piece) -> bool {
    rules.has_all_spin() && !matches!(piece, Piece::T | Piece::O)
}

/// A set of words of a [`PlaceMasks`], with bit `16 × orientation + x` for each.
type Words = u64;

/// The words that one move can lead to from word 0. Rotating this set gives the set for any other word.
/// A shift moves the left edge by one column, and a turn moves it by up to three.
const NEIGHBOURS: Words = {
    let (shifted, turned) = (0b101u64.rotate_right(1), 0b111_1111u64.rotate_right(3));
    shifted | turned.rotate_left(16) | turned.rotate_right(16)
};

/// The words that a half turn can lead to, likewise. It moves the left edge by up to two columns.
const OPPOSITES: Words = 0b1_1111u64.rotate_right(2).rotate_left(32);

/// The flood fill for one piece on one board.
struct Flood<'a> {
    piece: Piece,
    fits: &'a PlaceMasks,
    reached: PlaceMasks,
    rules: Rules,
}

impl Flood<'_> {
    /// Marks as reached all the places that the piece can get to from a reached place.
    #[inline]
    fn fill(&mut self) {
        let mut unfinished: Words = 0;
        for (orientation, (fits, reached)) in self.fits.iter().zip(&self.reached).enumerate() {
            let differ = (0..WIDTH).fold(0, |set, x| set | u32::from(fits[x] != reached[x]) << x);
            unfinished |= Words::from(differ) << (16 * orientation);
        }
        let neighbours = NEIGHBOURS | if self.rules.has_half_turns() { OPPOSITES } else { 0 };
        let mut to_do = unfinished;
        while to_do != 0 {
            let word = to_do.trailing_zeros();
            to_do &= to_do - 1;
            let (orientation, x) = (word as usize / 16, word as usize % 16);
            let fits = self.fits[orientation][x];
            let wanted = fits & !self.reached[orientation][x];
            let [turned, kicked] = self.turned_into(orientation, x, wanted);
            let entered = self.slid_into(orientation, x) & wanted | turned | kicked;
            if entered != 0 {
                self.reached[orientation][x] |= fall(entered, fits);
                if self.reached[orientation][x] == fits {
                    unfinished &= !(1 << word);
                }
                to_do |= neighbours.rotate_left(word) & unfinished;
            }
        }
    }

    /// The heights of one word that are a shift or a soft drop away from a reached place. The piece may
    /// not fit at all of them.
    #[inline]
    fn slid_into(&self, orientation: usize, x: usize) -> u32 {
        let reached = &self.reached[orientation];
        heights_at(reached, x, -1) | heights_at(reached, x, 1) | reached[x] << 1
    }

    /// Which of the `wanted` heights of one word a turn from a reached place ends at: with one of the
    /// first four kicks, and with the last. The piece must fit at all the wanted heights.
    #[inline(never)]
    fn turned_into(&self, to: usize, x: usize, wanted: u32) -> [u32; 2] {
        let turns = match self.piece {
            Piece::O => return [0; 2],
            Piece::I => &I_KICKS[to],
            _ => &OTHER_KICKS[to],
        };
        let mut entered = [0; 2];
        for (side, kicks) in turns.iter().enumerate() {
            if side == 2 && !self.rules.has_half_turns() {
                break;
            }
            let from = (to + SOURCES[side]) % 4;
            for (nth, &[right, up]) in kicks.iter().enumerate() {
                let mut starts = heights_at(&self.reached[from], x, -right) & raise(wanted, -up);
                if starts != 0 {
                    // A turn gets to this kick only if all earlier kicks collide.
                    for &[other_right, other_up] in &kicks[..nth] {
                        let fits = heights_at(&self.fits[to], x, other_right - right);
                        starts &= !raise(fits, -other_up);
                    }
                    entered[nth / LAST_KICK] |= raise(starts, up);
                }
            }
        }
        entered
    }

    /// Sorts the resting places of a T, which `moves` holds with no spin, by the spins that they can
    /// have. A place that can be entered in several ways can have several. `start` is the column and
    /// row where the T appears, if the fill started there.
    #[inline]
    fn find_spins(&self, columns: &Columns, start: Option<[usize; 2]>, moves: &mut MoveList) {
        let [plain, mini, full] = &mut moves.rests;
        for orientation in 0..4 {
            for x in 0..WIDTH {
                let [three, front] = corners(columns, orientation, x);
                let cornered = plain[orientation][x] & three;
                if cornered != 0 {
                    let [turned, kicked] = self.turned_into(orientation, x, cornered);
                    let appears = start.filter(|start| [orientation, x] == [0, start[0]]);
                    let unturned =
                        self.slid_into(orientation, x) | appears.map_or(0, |[_, y]| FLOOR >> y);
                    plain[orientation][x] &= unturned | !cornered;
                    mini[orientation][x] = turned & !front;
                    full[orientation][x] = turned & front | kicked;
                }
            }
        }
    }
}

/// The mask of heights some columns to the right of `x`, which is empty beyond the walls.
#[inline(always)]
fn heights_at(masks: &[u32; WIDTH], x: usize, right: i8) -> u32 {
    masks.get(x.wrapping_add_signed(right.into())).copied().unwrap_or(0)
}

/// Moves a mask of heights up, or down if `rows` is negative.
#[inline(always)]
fn raise(heights: u32, rows: i8) -> u32 {
    if rows < 0 { heights << -rows } else { heights >> rows }
}

/// Adds the moves of the list's piece, given its collision map and its open places.
#[inline(never)]
pub(super) fn generate(
    columns: &Columns,
    rules: Rules,
    fits: &PlaceMasks,
    open: &PlaceMasks,
    moves: &mut MoveList,
) {
    let (mut flood, mut start) = (Flood { piece: moves.piece, fits, reached: *open, rules }, None);
    if columns.max_height() > LOW_STACK {
        let pose = spawn(fits, moves.piece);
        let Some(first) = pose.and_then(|pose| pose.placement(SET, Spin::None)) else { return };
        let [x, y] = *start.insert([first.x, first.y].map(usize::from));
        flood.reached = [[0; _]; _];
        flood.reached[0][x] = fall(FLOOR >> y, fits[0][x]);
    }
    flood.fill();
    moves.add_resting(&flood.reached, fits);
    if moves.piece == Piece::T {
        flood.find_spins(columns, start, moves);
    } else if spins_if_immobile(rules, moves.piece) {
        let [plain, _, full] = &mut moves.rests;
        for ((plain, full), fits) in plain.iter_mut().zip(full).zip(fits) {
            for x in 0..WIDTH {
                full[x] = plain[x] & immobile(fits, x);
                plain[x] &= !full[x];
            }
        }
    }
}
