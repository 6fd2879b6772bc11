//! Points and levels.

use crate::{RuleSet, Rules, Spin};

/// The level, and whatever else of a game's past decides what the next move scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct ScoreState {
    pub level: u32,
    lines_to_next_level: u16,
    /// The number of consecutive moves that have cleared lines.
    pub combo: u8,
    /// Whether the last clear was a tetris or a T-spin.
    pub back_to_back: bool,
}

impl ScoreState {
    pub fn new(rules: Rules) -> Self {
        let lines_to_next_level = match rules.set() {
            RuleSet::Nes => first_nes_level_up(rules.first_level()),
            RuleSet::Classic | RuleSet::Marathon | RuleSet::Guideline => 10,
        };
        Self {
            level: rules.first_level().into(),
            lines_to_next_level,
            combo: 0,
            back_to_back: false,
        }
    }

    /// Updates the level, combo and back-to-back for a move, and returns the points that it scores.
    #[inline]
    pub fn score_move(&mut self, set: RuleSet, lines: u8, spin: Spin) -> u64 {
        let lines = lines.min(4);
        match set {
            RuleSet::Classic => lines.into(),
            RuleSet::Marathon | RuleSet::Nes => {
                self.advance_level(lines);
                u64::from(points(set, lines, spin)) * (u64::from(self.level) + 1)
            }
            RuleSet::Guideline => {
                let level = self.level;
                self.advance_level(lines);
                u64::from(self.add_bonuses(points(set, lines, spin), lines, spin))
                    * u64::from(level)
            }
        }
    }

    /// The level after some more lines, which must be at most ten.
    pub fn level_after(mut self, lines: u8) -> u32 {
        self.advance_level(lines);
        self.level
    }

    /// Counts some cleared lines toward the next level. After the first, a level takes ten.
    #[inline]
    pub fn advance_level(&mut self, lines: u8) {
        let lines = u16::from(lines);
        if lines >= self.lines_to_next_level {
            self.level = self.level.saturating_add(1);
            self.lines_to_next_level += 10;
        }
        self.lines_to_next_level -= lines;
    }

    /// Adds the bonuses for back-to-back and for a combo to a move's points, and updates both.
    #[inline]
    fn add_bonuses(&mut self, mut points: u32, lines: u8, spin: Spin) -> u32 {
        if lines > 0 {
            let is_difficult = lines == 4 || spin != Spin::None;
            if core::mem::replace(&mut self.back_to_back, is_difficult) && is_difficult {
                points += points / 2;
            }
            points += 50 * u32::from(self.combo);
        }
        self.combo = if lines > 0 { self.combo.saturating_add(1) } else { 0 };
        points
    }
}

/// The number of lines at which an NES game leaves the level that it started at.
///
/// The console keeps its lines in binary-coded decimal and its level in binary. At every tenth line it
/// raises the level if the hundreds and tens digits, read as one byte, are greater than the level. So
/// level 18, which is `0x12`, lasts until 130 lines, and level 39, which is `0x27`, until 280.
fn first_nes_level_up(level: u8) -> u16 {
    let next = u16::from(level) + 1;
    // No decimal digit is above 9, so `0x0a` to `0x0f` are first reached by `0x10`.
    100 * (next / 16) + 10 * (next % 16).min(10)
}

/// What a move of at most 4 `lines` is worth before levels, combos and back-to-back.
pub fn points(set: RuleSet, lines: u8, spin: Spin) -> u32 {
    let table: [u16; 5] = match (set, spin) {
        (RuleSet::Classic, _) => [0, 1, 2, 3, 4],
        (RuleSet::Marathon | RuleSet::Nes, _) => [0, 40, 100, 300, 1200],
        (RuleSet::Guideline, Spin::None) => [0, 100, 300, 500, 800],
        (RuleSet::Guideline, Spin::Mini) => [100, 200, 400, 1600, 1600],
        (RuleSet::Guideline, Spin::Full) => [400, 800, 1200, 1600, 1600],
    };
    table[usize::from(lines)].into()
}
