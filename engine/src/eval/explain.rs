//! Explains a move, by how far each feature puts it above the position's average placement.

use super::kinds::Model;
use super::{Evaluate, Evaluator};
use crate::features::program::{Name, Program};
use crate::features::versus::{Term, measure_terms};
use crate::{Afterstate, Backend, Feature, Placement, Position, kernel};

/// How far one feature puts a placement's value above that of the position's average placement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution {
    /// The name of the feature.
    pub name: Name,
    /// Its value after the placement.
    pub value: f64,
    /// How much more the placement is worth than it would be if the feature had its mean over all
    /// the position's placements.
    pub gain: f64,
}

pub(crate) type Contributions =
    heapless::Vec<Contribution, { Feature::COUNT + Program::MAX_FEATURES }>;

/// What an evaluator's value network gives a legal placement, even one that is not on its shortlist. Returns `None` if
/// the evaluator has no such network.
pub fn network_value(
    evaluator: &Evaluator<'_>,
    position: &Position,
    placement: Placement,
) -> Option<i32> {
    if let Model::VersusNetwork(model) = &evaluator.model {
        return model.network_value(position, placement);
    }
    let network = evaluator.model.drop_model()?.network?;
    let values: [_; kernel::value_network::BATCH_SIZE] =
        kernel::value_network::values(Backend::SCALAR, position, &[placement], network);
    Some(values[0])
}

/// Compares one placement with all the others of its position.
pub(crate) struct Explainer<'a> {
    position: &'a Position,
    pub chosen: Afterstate,
}

impl<'a> Explainer<'a> {
    pub fn new(position: &'a Position, placement: Placement) -> Self {
        Self { position, chosen: Afterstate::new_unchecked(position, placement) }
    }

    /// The mean of some quantity over all the placements.
    pub fn mean(&self, of: impl Fn(&Afterstate) -> i32) -> f64 {
        let total: f64 = self.position.successors().map(|other| f64::from(of(&other))).sum();
        total / self.position.placements().count().max(1) as f64
    }

    /// How far the chosen placement is above that mean.
    pub fn excess(&self, of: impl Fn(&Afterstate) -> i32) -> f64 {
        f64::from(of(&self.chosen)) - self.mean(of)
    }

    pub fn contribution(&self, feature: Feature, gain: f64) -> Contribution {
        Contribution {
            name: Name::built_in(feature.name()),
            value: self.chosen.feature(feature),
            gain,
        }
    }

    /// Adds the contributions of the terms of versus play that matter most to this move, in their usual
    /// order. There are too many terms to show all.
    pub fn add_terms(&self, weight: impl Fn(Term) -> i16, contributions: &mut Contributions) {
        const SHOWN: usize = 18;
        let chosen = measure_terms(self.position, self.chosen.placement());
        let (mut totals, mut count) = ([0; Term::ALL.len()], 0);
        for placement in self.position.placements() {
            let values = measure_terms(self.position, placement);
            totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
            count += 1;
        }
        let all: [_; Term::ALL.len()] = core::array::from_fn(|nth| {
            let (term, value) = (Term::ALL[nth], f64::from(chosen[nth]));
            let excess = value - f64::from(totals[nth]) / f64::from(count.max(1));
            Contribution {
                name: Name::built_in(term.name()),
                value,
                gain: f64::from(weight(term)) * excess,
            }
        });
        let rank = |one: &Contribution| {
            all.iter().filter(|other| other.gain.abs() > one.gain.abs()).count()
        };
        contributions.extend(
            all.iter().filter(|one| one.gain != 0.0 && rank(one) < SHOWN).take(SHOWN).copied(),
        );
    }

    /// The contribution of a feature that the evaluator multiplies by a weight.
    pub fn weighted(&self, feature: Feature, weight: i32) -> Contribution {
        let excess = self.excess(|after| after.steps(feature) as i32);
        self.contribution(feature, f64::from(weight) * excess)
    }
}
