//! Why an agent made a move.

use crate::lanes::Portable;
use crate::learned::Learned;
use crate::{Agent, Feature, Move, Placement, Position, kernel};

/// What one feature did for a placement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution {
    /// The feature.
    pub feature: Feature,
    /// Its value after the placement.
    pub value: f64,
    /// How much more the placement is worth than if that were the mean of all the placements.
    pub gain: f64,
}

/// A contribution for each feature that the agent looks at. Those of a value network are to its
/// shortlist, and a network that presses buttons has none.
pub fn contributions(
    agent: &Agent<'_>,
    position: &Position,
    placement: Placement,
) -> impl Iterator<Item = Contribution> + use<> {
    let evaluator = agent.evaluator_at(position);
    let steps = |feature, placement| {
        let (played, columns) = position.lock(placement);
        kernel::measure(feature, &columns, played, position.rules.height()) as i32
    };
    let mean = |of: &dyn Fn(Placement) -> i32| {
        let total: f64 = position.placements().map(|other| f64::from(of(other))).sum();
        total / position.placements().count().max(1) as f64
    };
    let excess = |of: &dyn Fn(Placement) -> i32| f64::from(of(placement)) - mean(of);
    let own = |feature: Feature, gain| Contribution {
        feature,
        value: f64::from(steps(feature, placement)) * feature.step(),
        gain,
    };
    let weighed = |feature, weight: i32| {
        own(feature, f64::from(weight) * excess(&|other| steps(feature, other)))
    };

    let mut all = heapless::Vec::<_, { Feature::COUNT }>::new();
    match &evaluator.learned {
        Some(Learned::Dense(dense)) => {
            let inputs: heapless::Vec<_, { Feature::COUNT }> =
                dense.features().map(|feature| steps(feature, placement) as i16).collect();
            all.extend(dense.features().enumerate().map(|(nth, feature)| {
                let mut usual = inputs.clone();
                usual[nth] = libm::round(mean(&|other| steps(feature, other))) as i16;
                let [with, without] = [&inputs, &usual]
                    .map(|inputs| dense.value(Portable, inputs.iter().copied(), &mut [[0; _]; _]));
                own(feature, f64::from(with - without))
            }));
        }
        Some(Learned::Surface(surface)) => {
            let played = |placement| -> Move { position.lock(placement).0 };
            all.extend([
                own(Feature::Lines, excess(&|other| surface.reward(played(other)))),
                weighed(Feature::Holes, -surface.hole_cost()),
            ]);
        }
        _ => all.extend(
            evaluator.linear.terms().map(|(feature, weight)| weighed(feature, weight.into())),
        ),
    }
    all.into_iter()
}
