//! Attack: how many rows of garbage a move sends to the opponent.

use super::scoring::ScoreState;
use crate::board::columns::Columns;
use crate::{Move, Spin};

/// The rows that each kind of clear sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttackTable {
    /// For 1 to 4 lines with no spin.
    pub clears: [u8; 4],
    /// For 1 to 4 lines with a mini spin.
    pub mini_spins: [u8; 4],
    /// For 1 to 4 lines with a full spin. Only an I under all-spin can clear four.
    pub spins: [u8; 4],
    /// Added for a tetris or a spin, if the clear before it was one too.
    pub back_to_back: u8,
    /// Added for a clear that directly follows 0, 1, 2, … others. The last entry goes on for ever.
    pub combos: [u8; 12],
    /// For a clear that leaves the board empty, in place of all the above.
    pub perfect_clear: u8,
}

impl AttackTable {
    /// The table of the preset `ppt` of tetris-bot-protocol/battletris.
    pub const BATTLETRIS: Self = Self {
        clears: [0, 1, 2, 4],
        mini_spins: [0, 1, 2, 4],
        spins: [2, 4, 6, 8],
        back_to_back: 1,
        combos: [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5],
        perfect_clear: 10,
    };

    /// The attack of a move, given the combo and the back-to-back from `before` it.
    #[inline]
    pub(crate) fn attack(&self, before: &ScoreState, clear: Clear) -> u8 {
        let Some(index) = usize::from(clear.lines.min(4)).checked_sub(1) else { return 0 };
        if clear.is_perfect {
            return self.perfect_clear;
        }
        let base = match clear.spin {
            Spin::None => self.clears[index],
            Spin::Mini => self.mini_spins[index],
            Spin::Full => self.spins[index],
        };
        let combo = self.combos[usize::from(before.combo).min(self.combos.len() - 1)];
        let is_back_to_back = before.back_to_back && clear.is_difficult();
        base.saturating_add(combo).saturating_add(u8::from(is_back_to_back) * self.back_to_back)
    }
}

/// What a move cleared.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clear {
    pub lines: u8,
    pub spin: Spin,
    /// Whether it left the board empty.
    pub is_perfect: bool,
}

impl Clear {
    /// The clear of a move that left the board `after`.
    #[inline]
    pub fn of(played: Move, after: &Columns) -> Self {
        let is_perfect = after.max_height() == 0;
        Self { lines: played.lines, spin: played.placement.spin, is_perfect }
    }

    /// Whether a clear of some lines keeps a back-to-back going.
    #[inline]
    pub fn is_difficult(self) -> bool {
        self.lines >= 4 || self.spin != Spin::None
    }
}
