//! Rule sets.

use core::ops::RangeInclusive;

/// The rules of a game.
///
/// ```
/// use lanefall_engine::Rules;
///
/// assert_eq!(Rules::default(), Rules::classic(20)?);
/// assert!(Rules::classic(3).is_err());
/// # Ok::<(), lanefall_engine::RulesError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Rules {
    height: u8,
}

/// Why some settings are not a rule set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RulesError {
    /// The height is outside [`Rules::HEIGHTS`].
    #[error("the height is {0}, but must be from 4 to 20")]
    Height(u8),
}

impl Rules {
    /// The heights that a board may have.
    pub const HEIGHTS: RangeInclusive<u8> = 4..=20;

    /// The rules of the research literature. Pieces are uniform and independent, and drop straight
    /// down. A piece with a cell above the top loses before any row is cleared. The score is the
    /// number of lines.
    pub fn classic(height: u8) -> Result<Self, RulesError> {
        if Self::HEIGHTS.contains(&height) {
            Ok(Self { height })
        } else {
            Err(RulesError::Height(height))
        }
    }

    /// The number of rows.
    #[inline]
    pub const fn height(self) -> u8 {
        self.height
    }
}

/// Classic rules on 20 rows.
impl Default for Rules {
    fn default() -> Self {
        Self { height: 20 }
    }
}
