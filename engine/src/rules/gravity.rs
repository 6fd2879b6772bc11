//! How fast a piece falls under NES rules, and how that compares with the rate of taps.

use super::Rules;

/// A piece falls [`rows`](Self::rows) rows after every `frames` frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gravity {
    pub frames: u8,
    is_double: bool,
}

impl Gravity {
    #[inline]
    pub fn at(rules: Rules, level: u32) -> Self {
        let frames = match level {
            0..=8 => 48 - 5 * level as u8,
            9 => 6,
            10..=12 => 5,
            13..=15 => 4,
            16..=18 => 3,
            19..=28 => 2,
            _ => 1,
        };
        Self { frames, is_double: rules.has_double_killscreen() && level >= 39 }
    }

    /// The rows that a piece falls at a time: 2 on the double killscreen, and otherwise 1.
    #[inline]
    pub fn rows(self) -> u8 {
        1 + u8::from(self.is_double)
    }

    /// The frames that a piece spends in the row that it reaches by falling `rows` rows. On the double
    /// killscreen it passes through every other row between two frames, and so cannot tap there.
    #[inline]
    pub fn frames_after(self, rows: usize) -> usize {
        if self.rows() == 2 && rows % 2 == 1 { 0 } else { self.frames.into() }
    }

    /// The rows that a piece has fallen when a frame begins. Frames count from 0.
    #[inline]
    pub fn rows_fallen(self, frame: usize) -> usize {
        frame / usize::from(self.frames) * usize::from(self.rows())
    }
}

/// The rows that an NES piece falls from one tap to the next. This one number says how high a stack may be
/// before the walls are out of reach, so level 39 at 30 Hz plays much like level 29 at 15 Hz.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowsPerTap {
    /// The number of rows times 100, rounded to the nearest.
    pub hundredths: u16,
}

impl RowsPerTap {
    /// The speed at a level. It is zero under rules other than the NES's.
    pub fn at(rules: Rules, level: u32) -> Self {
        let gravity = Gravity::at(rules, level);
        let [rows, frames] = [rules.tap_frames * gravity.rows(), gravity.frames].map(u16::from);
        Self { hundredths: (100 * rows + frames / 2) / frames }
    }
}
