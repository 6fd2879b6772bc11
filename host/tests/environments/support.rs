//! What the tests share.

use lanefall::engine::{RuleSet, Rules};
use lanefall::unstable::python::{Control, Features, Observation, Values};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub fn never() -> bool {
    false
}

/// Every rule set, and the settings that change the actions or the kernels' lanes.
pub fn all_rules() -> Vec<Rules> {
    let others = [
        Rules::classic(6).unwrap(),
        Rules::classic(16).unwrap().with_hold(true),
        Rules::new(RuleSet::Marathon).with_hold(true).with_preview(2).unwrap(),
        Rules::new(RuleSet::Nes).with_first_level(29).unwrap(),
    ];
    RuleSet::ALL.iter().map(|&set| Rules::new(set)).chain(others).collect()
}

pub fn features(list: &str) -> Features {
    Features::parse(list).unwrap()
}

pub fn both_controls() -> [Control; 2] {
    [Control::Placements(Observation::Features(features("dt"))), Control::Buttons]
}

pub fn floats(values: Values) -> Vec<f32> {
    let Values::Floats(array) = values else { panic!("{values:?}") };
    array.values
}

pub fn bytes(values: Values) -> Vec<u8> {
    let Values::Bytes(array) = values else { panic!("{values:?}") };
    array.values
}

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    /// Some numbers from −1 to 1.
    pub fn numbers(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.below(2_000_001) as f64 / 1e6 - 1.0).collect()
    }
}
