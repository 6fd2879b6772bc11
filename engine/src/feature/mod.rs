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

use crate::lanes::{Lanes, Scalar};
use crate::{Move, Spin};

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

impl<L: Lanes> MoveFeatures<L> {
    /// Of classic drops.
    #[inline(always)]
    pub fn of_drops(landing_height: L, eroded_cells: L, lines: L) -> Self {
        let zero = lines.constant(0);
        Self {
            landing_height,
            eroded_cells,
            lines,
            burns: lines & lines.constant(3),
            tetris: lines >> 2,
            t_spin_lines: zero,
            left_out_of_reach: zero,
            right_out_of_reach: zero,
        }
    }
}

impl MoveFeatures<Scalar> {
    #[inline(always)]
    pub fn of(Move { placement, lines, eroded_cells, out_of_reach }: Move) -> Self {
        let one = |count: u8| Scalar(count.into());
        Self {
            t_spin_lines: one(if placement.spin == Spin::Full { lines } else { 0 }),
            left_out_of_reach: one(out_of_reach[0]),
            right_out_of_reach: one(out_of_reach[1]),
            ..Self::of_drops(one(placement.y + placement.top() - 1), one(eroded_cells), one(lines))
        }
    }
}
