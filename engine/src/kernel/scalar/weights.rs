//! The weights that the scalar kernel can bound, and the parts of their weighted sum.

use crate::features::table::{ColumnTransitions, CumulativeWells, HoleDepth, Holes, WellRuns};
use crate::features::{Column, MoveFeatures, NamedFeature};
use crate::model::Linear;
use crate::simd::{Lanes, Scalar};
use crate::{Feature, Move};

/// The kernel knows the features up to `diversity`, which are all that most agents use.
const KNOWN_FEATURES: usize = Feature::Diversity as usize + 1;

/// The features for which a bound counts the least value that they can have.
const PENALTIES: [Feature; 5] = [
    Feature::ColumnTransitions,
    Feature::CumulativeWells,
    Feature::WellRuns,
    Feature::HoleDepth,
    Feature::RowsWithHoles,
];

/// The greatest value of `diversity`.
const MAX_DIVERSITY: i32 = 5;

/// A weight for each feature that the kernel knows.
#[derive(Clone, Copy)]
pub(super) struct ScalarWeights([i32; KNOWN_FEATURES]);

impl ScalarWeights {
    pub const ZERO: Self = Self([0; _]);

    /// Takes the weights of a model. Returns false if the kernel has no bound for them: if they
    /// include a feature that it does not know, or if they reward one of [`PENALTIES`].
    #[inline(always)]
    pub fn fill(&mut self, linear: Linear<'_>) -> bool {
        for (feature, weight) in linear.terms() {
            let Some(own) = self.0.get_mut(feature as usize) else { return false };
            *own = weight.into();
        }
        PENALTIES.iter().all(|&feature| self.of(feature) <= 0)
    }

    #[inline(always)]
    pub fn of(&self, feature: Feature) -> i32 {
        self.0[feature as usize]
    }

    /// A feature times its weight, given the join of all its terms on a board of `height` rows.
    #[inline(always)]
    pub fn of_total<F: NamedFeature>(&self, joined: Scalar, height: u32) -> i32 {
        self.of(F::FEATURE) * F::finish(joined, Scalar(height)).0.cast_signed()
    }

    /// What one more `term` of a feature adds to the weighted sum. For a union, the term must have no
    /// bit in common with the others.
    #[inline(always)]
    pub fn of_term<F: NamedFeature>(&self, term: Scalar) -> i32 {
        let steps = F::finish(term, Scalar(0)) - F::finish(Scalar(0), Scalar(0));
        self.of(F::FEATURE) * steps.0.cast_signed()
    }

    /// The weighted sum of the features of a move.
    #[inline(always)]
    pub fn of_move(&self, played: Move) -> i32 {
        let features = MoveFeatures::of(played);
        let weighted = |&feature| Some(self.of(feature) * features.get(feature)?.0.cast_signed());
        Feature::ALL.iter().map_while(weighted).sum()
    }

    /// The weighted terms of a column in the features that are zero if it has no hole.
    #[inline(never)]
    pub fn of_holes(&self, cells: u32) -> i32 {
        let column = plain(cells);
        self.of_window::<ColumnTransitions>([column; 3])
            + self.of_window::<Holes>([column; 3])
            + self.of_window::<HoleDepth>([column; 3])
    }

    /// The weighted wells of the middle one of three columns. The result is never positive.
    #[inline(always)]
    pub fn of_wells(&self, [left, middle, right]: [u32; 3]) -> i32 {
        match plain(middle).wells(plain(left), plain(right)).any() {
            true => self.of_well_cells(left, middle, right),
            false => 0,
        }
    }

    // Few columns have a well cell, so this is kept out of the loops over the columns.
    #[inline(never)]
    fn of_well_cells(&self, left: u32, middle: u32, right: u32) -> i32 {
        let window = [left, middle, right].map(plain);
        let mut sum = 0;
        if self.of(Feature::WellRuns) != 0 {
            sum += self.of_window::<WellRuns>(window);
        }
        if self.of(Feature::CumulativeWells) != 0 {
            sum += self.of_window::<CumulativeWells>(window);
        }
        sum
    }

    /// The most that `diversity` can add to the weighted sum.
    #[inline(always)]
    pub fn of_best_diversity(&self) -> i32 {
        self.of(Feature::Diversity).max(0) * MAX_DIVERSITY
    }

    #[inline(always)]
    fn of_window<F: NamedFeature>(&self, window: [Column<Scalar>; 3]) -> i32 {
        self.of_term::<F>(F::term(window))
    }
}

/// A column as features take it. No feature that this kernel knows looks at the column's `x`.
#[inline(always)]
pub(super) fn plain(cells: u32) -> Column<Scalar> {
    Column::new(Scalar(cells), Scalar(0))
}
