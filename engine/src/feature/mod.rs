//! Features: the numbers that an evaluator weighs.

mod column;
mod declare;
mod landing;
mod scan;
mod table;

use core::fmt;

pub(crate) use column::Column;
pub(crate) use landing::Landing;
pub(crate) use scan::{Cover, Field, Fold, MARGIN, Scan, Visitor};
pub use table::Feature;
pub(crate) use table::MoveFeatures;

use crate::Move;
use crate::lanes::Scalar;

impl Feature {
    pub(crate) const COUNT: usize = Self::ALL.len();

    /// The feature with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|feature| feature.name() == name)
    }

    /// The unit that kernels count the feature in, so that its value is whole.
    pub(crate) const fn step(self) -> f64 {
        match self {
            Self::LandingHeight => 0.5,
            _ => 1.0,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl MoveFeatures<Scalar> {
    #[inline(always)]
    pub fn of(played: Move) -> Self {
        Self {
            landing_height: Scalar((played.placement.y + played.placement.top() - 1).into()),
            eroded_cells: Scalar(played.eroded_cells.into()),
            lines: Scalar(played.lines.into()),
        }
    }
}
