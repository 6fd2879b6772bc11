//! Piece streams. Stored results depend on every constant here.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro128PlusPlus};

use crate::Piece;

/// What a game is played for. No two streams share a game, whatever their seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Stream {
    /// Games that measure an agent: those of `eval`, `play` and a device.
    Test = 0,
    /// Games that give candidates their fitness.
    Training = 1,
    /// Games that choose between trained candidates.
    Validation = 2,
}

/// Names a game: its pieces are a pure function of this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GameId {
    stream: Stream,
    seed: u64,
    index: u64,
}

impl GameId {
    /// Game number `index` of `seed`, on the test stream. The index counts modulo 2⁶².
    pub const fn new(seed: u64, index: u64) -> Self {
        Self { stream: Stream::Test, seed, index }
    }

    /// The game of the same seed and number on another stream.
    pub const fn on(self, stream: Stream) -> Self {
        Self { stream, ..self }
    }
}

/// Deals uniform, independent pieces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Randomizer(Xoshiro128PlusPlus);

impl Randomizer {
    pub fn new(id: GameId) -> Self {
        // Feistel rounds are one to one, so different games never start from the same state.
        let mix = |word| SplitMix64::seed_from_u64(word).next_u64();
        let (mut left, mut right) = (id.seed, id.index << 2 | id.stream as u64);
        for _ in 0..4 {
            (left, right) = (right, left ^ mix(right));
        }
        let state = u128::from(right) << 64 | u128::from(left);
        Self(Xoshiro128PlusPlus::from_seed(state.to_le_bytes()))
    }

    #[inline]
    pub fn deal(&mut self) -> Piece {
        Piece::ALL[((u64::from(self.0.next_u32()) * 7) >> 32) as usize]
    }
}
