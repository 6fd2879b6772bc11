//! Training for attack, and training the terms of versus play.
//!
//! An optimiser whose run has no features tunes those terms. Their weights differ in size a thousandfold,
//! but an optimiser first steps equally far in every direction. So a coordinate is a weight divided by its
//! term's [`step`].

use lanefall_engine::unstable::versus::Term;
use lanefall_engine::{Lookahead, RuleSet, Search};

use super::{Method, Objective, Settings};
use crate::agent::{Model, OwnedEvaluator, VersusTable};
use crate::algebra::length;
use crate::error::{InputError, invalid};
use crate::run::versus::default_rules;

/// The length that a point is scaled to, so that the weights come out in about rows of attack.
const LENGTH: f64 = 20.0;

/// A change of a term's weight that is large enough to matter, where a row of attack is worth 1.
fn step(term: Term) -> f64 {
    use Term::*;
    match term {
        PerfectClear => 2.0,
        UprightSlot0 | UprightSlot1 | UprightSlot2 | UprightSlot3 | SpinTriple => 1.0,
        Tetris | SpinDouble | FlatSlot2 | HeightAbove15 => 0.8,
        Single | Double | Triple | SpinSingle | MiniSpin | WastedT | BackToBack => 0.6,
        FlatSlot0 | FlatSlot1 | SecondSlot => 0.6,
        Attack | SecondSlotLines | RowsWithHoles => 0.4,
        WastedI | HeldT | MiddleAbove12 | TetrisReady | Holes | Notch => 0.3,
        WellAtWall | WellOneIn | WellTwoIn | WellThreeIn => 0.3,
        Combo | HeldI | HeightAbove10 | Overhangs | Pits | PitDepth => 0.2,
        MaxHeight | TopHoleDepth | ReadyRows | MoreReadyRows => 0.1,
        SlotWait | HoleDepth | RowTransitions | Bumpiness | StepsOf1 | Parity => 0.06,
        SoftDrop | BumpinessSquared => 0.015,
        TotalHeightSquared => 0.004,
    }
}

impl Settings {
    /// Changes the defaults to those of the objective `attack`.
    pub(super) fn for_attack(self) -> Self {
        let search = Search::to_depth(Search::MAX_DEPTH).expect("that is the limit");
        Self {
            features: Default::default(),
            population: self.population.min(32),
            games: 8,
            rules: if self.rules.set() == RuleSet::Guideline {
                default_rules()
            } else {
                self.rules
            },
            search: search.with_lookahead(Lookahead::Queue).with_beam(8.try_into().ok()),
            max_pieces: Some(200),
            ..self
        }
    }

    /// Refuses a method or a rule set that cannot train for attack, or the terms.
    pub(in crate::train) fn check_attack(&self) -> Result<(), InputError> {
        let (method, set) = (self.method, self.rules.set());
        let is_attack = self.objective == Objective::Attack;
        let has_terms = self.starting_evaluator().and_then(terms_of).is_some();
        let optimisers = "`ga`, `cem`, `cmaes` and `pso`";
        if is_attack && !method.is_optimiser() && method != Method::Value {
            Err(
                invalid!([objective] ": `{method}` cannot train for attack; `value`, {optimisers} can"),
            )
        } else if has_terms && !method.is_optimiser() && !is_attack {
            Err(invalid!(
                [from] ": `{method}` cannot start from a `[versus]` table; {optimisers} can, and so can `value` with "
                [objective = "attack"]
            ))
        } else if is_attack && set != RuleSet::Guideline {
            Err(invalid!([objective = "attack"] " needs the `guideline` rules, not `{set}`"))
        } else {
            Ok(())
        }
    }

    /// Whether the run tunes the terms of versus play, rather than the weights of features.
    pub(crate) fn trains_terms(&self) -> bool {
        self.features.is_empty() && self.method().is_linear()
    }

    /// Whether the run trains a value network for versus play.
    pub(crate) fn trains_versus_network(&self) -> bool {
        self.method == Method::Value && self.objective == Objective::Attack
    }

    /// Whether the run goes on from a network for versus play. Its result may then be weaker than its start, because validation
    /// cannot rank the two.
    pub(crate) fn continues_versus_network(&self) -> bool {
        self.trains_versus_network() && self.starting_network().is_some()
    }

    /// The names of what the run weighs, in the order of a point's coordinates.
    pub(crate) fn weight_names(&self) -> Vec<&str> {
        match self.trains_terms() {
            true => Term::ALL.iter().map(|term| term.name()).collect(),
            false => self.features.names().collect(),
        }
    }
}

/// The weights of an evaluator's terms, if it has a `[versus]` table.
pub(in crate::train) fn terms_of(evaluator: &OwnedEvaluator) -> Option<Vec<f64>> {
    let Model::Versus(table) = evaluator.model()? else { return None };
    table.weights().ok()
}

/// The point of an evaluator, which is all zeros if it has no terms.
pub(super) fn point_of(evaluator: &OwnedEvaluator) -> Vec<f64> {
    let weights = terms_of(evaluator).unwrap_or_else(|| vec![0.0; Term::ALL.len()]);
    Term::ALL.iter().zip(weights).map(|(&term, weight)| weight / step(term)).collect()
}

/// The evaluator of a point. If the engine refuses the point, as it does one of all zeros, every weight is 1.
pub(super) fn evaluator(point: &[f64]) -> OwnedEvaluator {
    let scale = LENGTH / length(point);
    let weight = |(&term, x): (_, &f64)| (x * scale * step(term) * 1e5).round() / 1e5;
    OwnedEvaluator::of(Model::Versus(VersusTable::new(Term::ALL.iter().zip(point).map(weight))))
        .or_else(|_| OwnedEvaluator::of(Model::Versus(VersusTable::new(std::iter::repeat(1.0)))))
        .expect("equal weights are valid")
}
