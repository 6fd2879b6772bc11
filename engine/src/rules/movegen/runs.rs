//! Move generation under BetaTetris's movement, which allows fewer ways to tap than the console does.
//!
//! ```text
//! spawn ── a run ──► with a reaction time, a second run ──► at most one tuck ──► the piece locks
//! ```
//!
//! A *run* is some shifts in one direction, and no turn, one turn either way, or two turns clockwise. Its taps come as fast as
//! they may, from its first frame on, and each shifts and turns as long as any of those are left. A *tuck* comes in any frame
//! in which the next tap could. It is a shift, a turn, or both: in one frame, or in two frames in a row in either order.
//!
//! A second run begins exactly when both the first run and the reaction time are over. A tuck that begins before then is the
//! last input. As in [`nes`](super::nes), one word holds all the poses of a frame.

use super::MoveList;
use super::nes::{self, FrameSearch, Poses, ROWS, Start, shifts, turns};

/// The poses of all runs that have made the same number of taps. A pose may be in several sets.
#[derive(Clone, Copy, Default)]
struct Runs {
    /// The poses whose last tap did not shift, shifted left, and shifted right.
    by_shift: [Poses; 3],
    /// Those of them that have made one tap, which turned clockwise, and so may turn once more.
    turning: [Poses; 3],
}

impl Runs {
    fn poses(&self) -> Poses {
        self.by_shift[0] | self.by_shift[1] | self.by_shift[2]
    }

    /// Makes the next tap of every run that has one, in a row whose poses `free` overlap nothing.
    #[inline(never)]
    fn tap(&mut self, is_first: bool, free: Poses) {
        let (start, turning) =
            (self.by_shift[0], self.turning[0] | self.turning[1] | self.turning[2]);
        for side in 0..3 {
            let shift = |poses: Poses| [poses, poses >> 1, poses << 1][side] & free;
            let shifted = shift(if is_first { start } else { self.by_shift[side] });
            let turned = match is_first {
                true => turns(shifted),
                false => {
                    shift(if side == 0 { turning } else { self.turning[side] }).rotate_left(16)
                }
            };
            self.by_shift[side] = turned & free | if side == 0 { 0 } else { shifted };
            self.turning[side] = if is_first { shifted.rotate_left(16) & free } else { 0 };
        }
    }
}

impl FrameSearch {
    /// Adds every move of a piece that has just appeared. A `reaction` time of 0 allows only one run.
    #[inline(never)]
    pub(super) fn add_runs(&self, reaction: u8, moves: &mut MoveList) {
        let spawn = nes::bit(nes::spawn(self.piece));
        let reaction = if reaction == 0 { usize::MAX } else { reaction.into() };
        let adjust = &mut |frame, poses| self.add_last_run(frame, poses, moves);
        let unadjusted = self.run_and_tuck(0, spawn, reaction, adjust);
        self.add_locked(unadjusted, moves);
    }

    /// Adds the moves that one run and one tuck make, if the run begins in `frame` from any of some `poses`.
    #[inline(never)]
    pub(super) fn add_last_run(&self, frame: usize, poses: Poses, moves: &mut MoveList) {
        self.add_locked(self.run_and_tuck(frame, poses, usize::MAX, &mut |_, _| ()), moves);
    }

    /// Follows every run that begins in `frame` from any of some `poses`, and every tuck that begins before the frame
    /// `reaction`. Calls `adjust` with each later frame in which a second run may begin, and the poses that it begins
    /// from. Returns, for each row, the other poses that lock there.
    #[inline(never)]
    pub(super) fn run_and_tuck(
        &self,
        mut frame: usize,
        poses: Poses,
        reaction: usize,
        adjust: &mut dyn FnMut(usize, Poses),
    ) -> [Poses; ROWS] {
        let Start { y: top, mut frames_left, .. } = self.start_at(frame, poses);
        let mut runs = Runs { by_shift: [poses & self.free[top], 0, 0], turning: [0; _] };
        let (first_frame, mut next_tap, mut locked) = (frame, frame, [0; ROWS]);
        // The poses that may begin a tuck, those that began one in the last frame by a shift or a turn, and all that have tucked.
        let [mut ready, mut shifted, mut turned, mut tucked] = [0; 4];
        for y in (0..top + 1).rev() {
            let (free, below) = (self.free[y], y.checked_sub(1).map_or(0, |y| self.free[y]));
            let end = frame + frames_left;
            // Once every run has ended and every pose may tuck, nothing is gained in a row that is like the one below it.
            if runs.poses() == 0 && ready == free && below == free && end < reaction {
                frame = end;
            }
            while frame < end {
                if frame == next_tap && runs.poses() != 0 {
                    ready |= runs.poses();
                    runs.tap(frame == first_frame, free);
                    next_tap += self.frames_per_tap;
                }
                if frame >= reaction && ready != 0 {
                    adjust(frame, core::mem::take(&mut ready));
                }
                let ends_tuck = shifts(turned) | turns(shifted | shifts(ready) & free);
                (shifted, turned) = (shifts(ready) & free, turns(ready) & free);
                tucked |= shifted | turned | ends_tuck & free;
                frame += 1;
            }
            let falling = ready | tucked | runs.poses();
            locked[y] = falling & !below;
            if falling & below == 0 {
                break;
            }
            let others = [&mut ready, &mut shifted, &mut turned, &mut tucked].into_iter();
            others
                .chain(&mut runs.by_shift)
                .chain(&mut runs.turning)
                .for_each(|poses| *poses &= below);
            frames_left = self.gravity.frames_after(ROWS - y);
        }
        locked
    }
}
