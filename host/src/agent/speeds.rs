//! The evaluators of an agent for the faster NES speeds, which are measured in rows per tap.

use std::sync::Arc;

use lanefall_engine::Evaluator;
use lanefall_engine::unstable::RowsPerTap;
use lanefall_engine::unstable::learned::{self, Kind, MAX_SPEEDS, write_speed};

use super::evaluator::{Aligned, OwnedEvaluator};

/// The key of the table that holds them in an agent file. Its own keys are the speeds.
pub(super) const KEY: &str = "rows_per_tap";

/// The most speeds that can have an evaluator, beside the agent's usual one.
pub(crate) const MAX_FASTER: usize = MAX_SPEEDS - 1;

/// Evaluators that each take over from some speed.
#[derive(Clone, Debug)]
pub(super) struct Speeds {
    /// From the slowest speed to the fastest.
    pub faster: Vec<(RowsPerTap, OwnedEvaluator)>,
    /// Those and the agent's usual evaluator, as the engine reads them.
    parameters: Arc<Aligned>,
}

impl Speeds {
    /// `faster` must hold at most [`MAX_FASTER`] speeds, which are all different and above zero.
    pub fn new(usual: &OwnedEvaluator, mut faster: Vec<(RowsPerTap, OwnedEvaluator)>) -> Self {
        faster.sort_by_key(|entry| entry.0);
        let mut parameters = Vec::new();
        write_speed(RowsPerTap { hundredths: 0 }, &usual.borrowed(), &mut parameters);
        for (speed, evaluator) in &faster {
            write_speed(*speed, &evaluator.borrowed(), &mut parameters);
        }
        Self { faster, parameters: Arc::new(Aligned::new(&parameters, 0)) }
    }

    /// The number of the faster evaluators that have taken over by a speed. The last of them plays it.
    pub fn reached(&self, speed: RowsPerTap) -> usize {
        self.faster.partition_point(|entry| entry.0 <= speed)
    }

    /// All the agent's evaluators, as the one that the engine plays with.
    pub fn borrowed(&self) -> Evaluator<'_> {
        learned::reopen(Kind::BySpeed, self.parameters.bytes()).expect("the speeds are in order")
    }
}

/// Reads a speed, which is a key of the table.
pub(super) fn parse(key: &str) -> Result<RowsPerTap, &'static str> {
    let rows = key.trim().parse::<f64>().ok().filter(|rows| (0.01..=100.0).contains(rows));
    rows.map(|rows| RowsPerTap { hundredths: (100.0 * rows).round() as u16 })
        .ok_or("a speed must be a number of rows from 0.01 to 100, such as \"2.5\"")
}

/// The key of a speed.
pub(super) fn key(speed: RowsPerTap) -> String {
    (f64::from(speed.hundredths) / 100.0).to_string()
}
