//! Garbage: the queue in which it waits, and the columns of its holes.

use crate::rules::randomizer::PieceRng;
use crate::{GameId, WIDTH};

/// Chooses the hole of each row of garbage.
pub trait HoleSource {
    /// The column of the next row's hole. It moves from that of the row before with a chance of `percent`
    /// in 100.
    fn next_hole(&mut self, percent: u8) -> u8;
}

/// Holes that move to any other column with equal probability.
#[derive(Clone, Debug)]
pub struct RandomHoles {
    rng: PieceRng,
    column: u8,
}

impl RandomHoles {
    /// The holes of a game. They have nothing to do with its pieces.
    pub fn new(id: GameId) -> Self {
        let mut rng = PieceRng::apart_from_pieces(id);
        Self { column: rng.below(WIDTH as u32) as u8, rng }
    }
}

impl HoleSource for RandomHoles {
    fn next_hole(&mut self, percent: u8) -> u8 {
        if self.rng.below(100) < percent.into() {
            self.column = (self.column + 1 + self.rng.below(WIDTH as u32 - 1) as u8) % WIDTH as u8;
        }
        self.column
    }
}

/// The attacks that wait to rise, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct GarbageQueue(heapless::Deque<Attack, 32>);

#[derive(Clone, Copy, Debug)]
struct Attack {
    rows: u32,
    /// The frame from which it may rise.
    due: u64,
}

impl GarbageQueue {
    /// Adds an attack. If the queue is full, its rows join the newest attack.
    pub fn push(&mut self, rows: u32, due: u64) {
        if rows > 0
            && self.0.push_back(Attack { rows, due }).is_err()
            && let Some(newest) = self.0.back_mut()
        {
            newest.rows = newest.rows.saturating_add(rows);
        }
    }

    /// Removes up to `rows` of the oldest rows, and returns how many of `rows` were not needed.
    pub fn cancel(&mut self, mut rows: u32) -> u32 {
        while let Some(oldest) = self.0.front_mut() {
            if oldest.rows > rows {
                oldest.rows -= rows;
                return 0;
            }
            rows -= oldest.rows;
            self.0.pop_front();
        }
        rows
    }

    /// Removes the oldest attack if it is due by frame `now`, and returns its rows.
    pub fn take_due(&mut self, now: u64) -> Option<u32> {
        self.0.front().filter(|oldest| oldest.due <= now)?;
        self.0.pop_front().map(|oldest| oldest.rows)
    }

    pub fn rows(&self) -> u32 {
        self.0.iter().fold(0, |rows, attack| rows.saturating_add(attack.rows))
    }
}
