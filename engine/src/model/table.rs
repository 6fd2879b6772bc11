//! A table of models of other kinds, which take over from one another as an NES game gets faster.
//!
//! A table is keyed either by level or by speed. Its parameters are a *part* for each model, from the
//! slowest to the fastest, and the layout of a part depends on the key:
//!
//! ```text
//! by level                                 by speed
//! offset  bytes                            offset  bytes
//!      0      4  the model's kind               0      2  the speed, in hundredths of a row
//!      4      4  the parameters' length         2      2  the model's kind
//!      8         the parameters                 4      4  the parameters' length
//!                                               8     20  zero
//!                                              28         the parameters, padded to 64 bytes
//! ```
//!
//! A table by level always has three parts, for the [`LEVELS`]. The second and the third may be of kind
//! 0 and empty. In a table by speed, the first part is for speed 0, and the zeros put the rows of a
//! value network on cache lines if the table begins on one.

use crate::rules::gravity::RowsPerTap;
use crate::{ImageError, Position, RuleSet, Rules};

/// The most models in a table.
pub const MAX_MODELS: usize = 32;

/// The levels that a table by level can have a model for. Gravity quickens at 19 and at 29.
pub(crate) const LEVELS: [u32; 3] = [0, 19, 29];

/// A model takes over this many lines before its speed begins. A stack that was safe at the slower speed
/// may be out of reach at the faster one, so the stack must come down first.
const LEAD_LINES: u8 = 4;

const LEVEL_LABEL: usize = 8;
const SPEED_LABEL: usize = 28;
const SPEED_ALIGNMENT: usize = 64;

/// The point in an NES game from which one model of a table takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threshold {
    /// Level 19 or 29, or 0 for the first model of a table.
    Level(u32),
    /// A speed, which depends on the rate of taps as well as on the level.
    Speed(RowsPerTap),
}

impl Threshold {
    /// The threshold of the first model in a table by speed.
    pub const SLOWEST: Self = Self::Speed(RowsPerTap { hundredths: 0 });

    /// Whether a game at `level` has reached the threshold. Only an NES game gets past the first.
    pub fn is_reached_at(self, rules: Rules, level: u32) -> bool {
        match self {
            Self::Level(first) => first == 0 || rules.set() == RuleSet::Nes && level >= first,
            Self::Speed(speed) => RowsPerTap::at(rules, level) >= speed,
        }
    }

    /// Whether the threshold's model, or a faster one, plays a position.
    pub fn is_reached_in(self, position: &Position) -> bool {
        let lead = if matches!(self, Self::Speed(_)) { LEAD_LINES } else { 0 };
        self.is_reached_at(position.rules, position.scoring.level_after(lead))
    }
}

/// One model of a table.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub threshold: Threshold,
    pub kind: u16,
    pub parameters: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Table<'a> {
    /// The parts that have not been read yet.
    rest: &'a [u8],
    /// The levels of the parts in `rest`, or `None` in a table by speed.
    levels: Option<&'static [u32]>,
}

impl<'a> Table<'a> {
    pub fn read_by_level(bytes: &'a [u8]) -> Result<Self, ImageError> {
        Self { rest: bytes, levels: Some(&LEVELS) }.checked(Threshold::Level(0))
    }

    pub fn read_by_speed(bytes: &'a [u8]) -> Result<Self, ImageError> {
        Self { rest: bytes, levels: None }.checked(Threshold::SLOWEST)
    }

    /// Refuses a table unless its parts fill its bytes, and its thresholds rise from `first`.
    fn checked(self, first: Threshold) -> Result<Self, ImageError> {
        let (mut unread, mut slower) = (self, None);
        for _ in 0..MAX_MODELS {
            let Some(Part { threshold, .. }) = unread.next_part() else { break };
            if !slower.replace(threshold).map_or(threshold == first, |slower| slower < threshold) {
                return Err(ImageError::Malformed);
            }
        }
        let is_whole = unread.rest.is_empty() && unread.levels.is_none_or(<[_]>::is_empty);
        (is_whole && slower.is_some()).then_some(self).ok_or(ImageError::Malformed)
    }

    /// The models, from the slowest to the fastest.
    pub fn parts(mut self) -> impl Iterator<Item = Part<'a>> {
        core::iter::from_fn(move || self.next_part())
    }

    /// Reads the next model and moves past it. At a malformed part it returns `None`, and stays there.
    #[inline(never)]
    fn next_part(&mut self) -> Option<Part<'a>> {
        loop {
            let (words, _) = self.rest.as_chunks();
            let &[first, second, ..] = words else { return None };
            let (label, length) = (u32::from_le_bytes(first), u32::from_le_bytes(second) as usize);
            let Some(levels) = self.levels else {
                let parameters = self.rest.get(SPEED_LABEL..)?.get(..length)?;
                self.rest = self.rest.get(speed_part_size(length)..)?;
                let threshold = Threshold::Speed(RowsPerTap { hundredths: label as u16 });
                return Some(Part { threshold, kind: (label >> 16) as u16, parameters });
            };
            let ((&level, faster), kind) = (levels.split_first()?, label.try_into().ok()?);
            let (parameters, rest) = self.rest[LEVEL_LABEL..].split_at_checked(length)?;
            *self = Self { rest, levels: Some(faster) };
            if kind != 0 || length != 0 {
                return Some(Part { threshold: Threshold::Level(level), kind, parameters });
            }
        }
    }
}

fn speed_part_size(parameters: usize) -> usize {
    (SPEED_LABEL + parameters).next_multiple_of(SPEED_ALIGNMENT)
}

impl Part<'_> {
    /// Appends the part to the parameters of a table.
    pub fn write(self, out: &mut impl Extend<u8>) {
        let (kind, length) = (u32::from(self.kind), self.parameters.len());
        let (label, start, end) = match self.threshold {
            Threshold::Level(_) => (kind, LEVEL_LABEL, LEVEL_LABEL + length),
            Threshold::Speed(speed) => {
                (kind << 16 | u32::from(speed.hundredths), SPEED_LABEL, speed_part_size(length))
            }
        };
        let zeros = core::iter::repeat(0);
        let words = [label, length as u32].into_iter().flat_map(u32::to_le_bytes);
        out.extend(words.chain(zeros.clone()).take(start));
        out.extend(self.parameters.iter().copied());
        out.extend(zeros.take(end - start - length));
    }
}
