//! Evaluation by a regression on the heights of the columns, plus a weighted sum of features.

use super::Evaluate;
use crate::eval::scored::ScoredList;
use crate::eval::{Contributions, Explainer, moves};
use crate::model::WeightedSurface;
use crate::{Backend, ImageError, Move, Placement, Position, kernel};

impl Evaluate for WeightedSurface<'_> {
    fn check(&self) -> Result<(), ImageError> {
        self.surface.check()
    }

    fn score(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        let values = |batch: &[Placement]| {
            let mut values = kernel::surface_values(backend, position, batch, &self.surface);
            let sums = kernel::linear_values(backend, position, batch, self.linear);
            for (value, sum) in values[..batch.len()].iter_mut().zip(sums) {
                *value = self.join(*value, sum);
            }
            values
        };
        moves::score_afterstates(position, &values, list);
    }

    fn reward(&self, played: Move) -> i32 {
        self.join(self.surface.clear_reward(played.lines), self.linear.reward(played))
    }

    /// A feature that both parts look at gets one contribution, which is the sum of the two.
    fn explain(&self, explainer: &Explainer<'_>, contributions: &mut Contributions) {
        for (part, share) in
            [&self.surface as &dyn Evaluate, &self.linear].into_iter().zip(self.shares())
        {
            let mut own = Contributions::new();
            part.explain(explainer, &mut own);
            for mut new in own {
                new.gain *= share;
                match contributions.iter_mut().find(|old| old.name == new.name) {
                    Some(old) => old.gain += new.gain,
                    None => contributions.extend([new]),
                }
            }
        }
    }

    fn cycles_per_piece(&self, bytes: u32) -> u32 {
        self.surface.cycles_per_piece(bytes).saturating_add(120_000)
    }
}
