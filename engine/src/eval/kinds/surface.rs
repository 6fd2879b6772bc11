//! Evaluation by a regression on the heights of the columns.

use super::Evaluate;
use crate::eval::scored::ScoredList;
use crate::eval::{Contributions, Explainer, moves};
use crate::model::Surface;
use crate::{Backend, Feature, ImageError, Move, Placement, Position, kernel};

impl Evaluate for Surface<'_> {
    fn check(&self) -> Result<(), ImageError> {
        Surface::check(self)
    }

    fn score(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        let values = |batch: &[Placement]| kernel::surface_values(backend, position, batch, self);
        moves::score_afterstates(position, &values, list);
    }

    fn reward(&self, played: Move) -> i32 {
        self.clear_reward(played.lines)
    }

    /// The regression itself has no features, so this explains only the terms that are added to it.
    fn explain(&self, explainer: &Explainer<'_>, contributions: &mut Contributions) {
        let for_lines = explainer.excess(|after| self.clear_reward(after.lines()));
        contributions.extend([
            explainer.contribution(Feature::Lines, for_lines),
            explainer.weighted(Feature::Holes, -self.hole_cost()),
        ]);
    }

    fn cycles_per_piece(&self, bytes: u32) -> u32 {
        bytes.saturating_mul(45).saturating_add(90_000)
    }
}

/// A surface model's value for some heights, each at most 32. Returns `None` for another kind.
pub fn surface_value(evaluator: &crate::Evaluator<'_>, heights: [u8; crate::WIDTH]) -> Option<i32> {
    let super::Model::Surface(surface) = evaluator.model else { return None };
    let mut value = [0];
    surface.add_values(&heights.map(|height| [height]), 1, &mut value);
    Some(value[0])
}
