//! What a network can take as an input: a feature, or the height of one column.

use super::{LaneAfterstates, WALLS};
use crate::simd::Lanes;
use crate::{Feature, WIDTH};

/// The stored number of the height of column 0. Features are numbered below it.
const FIRST_HEIGHT: u8 = 128;

/// One number that describes an afterstate.
///
/// The heights are no [`Feature`]s, because each feature adds a pass to every drop kernel, and a
/// weighted sum has little use for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measurement {
    /// A feature of the move or of the board.
    Feature(Feature),
    /// The height of this column, which is from 0 to 9.
    Height(u8),
}

impl Measurement {
    /// The number that an image stores for it.
    pub const fn number(self) -> u8 {
        match self {
            Self::Feature(feature) => feature as u8,
            Self::Height(x) => FIRST_HEIGHT + x,
        }
    }

    /// The measurement with this [`number`](Self::number).
    #[inline(always)]
    pub fn from_number(number: u8) -> Option<Self> {
        match number.checked_sub(FIRST_HEIGHT) {
            Some(x) => (usize::from(x) < WIDTH).then_some(Self::Height(x)),
            None => Feature::ALL.get(usize::from(number)).copied().map(Self::Feature),
        }
    }

    /// The feature, unless this is a height.
    #[inline(always)]
    pub const fn feature(self) -> Option<Feature> {
        match self {
            Self::Feature(feature) => Some(feature),
            Self::Height(_) => None,
        }
    }

    /// What 1 is worth in the whole numbers that the kernels give for it.
    pub const fn step(self) -> f64 {
        match self {
            Self::Feature(feature) => feature.step(),
            Self::Height(_) => 1.0,
        }
    }

    /// A value that it never exceeds while every cell is in the lowest `rows` rows.
    pub const fn limit(self, rows: u8) -> i32 {
        match self {
            Self::Feature(_) => Feature::limit(rows),
            Self::Height(_) => rows as i32,
        }
    }
}

impl<L: Lanes> LaneAfterstates<L> {
    /// The value of a measurement in each lane, in whole [steps](Measurement::step).
    #[inline(always)]
    pub fn measure(&self, measurement: Measurement) -> L {
        match measurement {
            Measurement::Height(x) => self.columns[WALLS + usize::from(x)].height,
            Measurement::Feature(feature) => self.feature(feature),
        }
    }
}
