//! The learning curve that a trained agent keeps in its provenance, so that a report can plot it even
//! without a run directory.

use super::trainer::Generation;
use crate::AgentFile;

const VALUES_KEY: &str = "learning_curve";
const STEP_KEY: &str = "learning_curve_step";

/// The most points of a curve.
const MAX_POINTS: usize = 64;

/// The mean fitness of every `step`th generation. The step doubles as the run grows.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct LearningCurve {
    step: u32,
    values: Vec<f64>,
}

impl LearningCurve {
    /// The curve of the generations in a run's log.
    pub fn of(log: &[Generation]) -> Self {
        let mut curve = Self { step: 1, values: Vec::new() };
        log.iter().for_each(|generation| curve.add(generation));
        curve
    }

    /// Adds a generation, if it is the next one that the curve has a place for.
    pub fn add(&mut self, generation: &Generation) {
        if u64::from(generation.generation) != u64::from(self.step) * self.values.len() as u64 {
            return;
        }
        // Four significant digits are enough for a plot, and keep the file short.
        self.values.push(format!("{:.3e}", generation.mean).parse().unwrap_or(generation.mean));
        if self.values.len() > MAX_POINTS {
            self.values = self.values.iter().copied().step_by(2).collect();
            self.step *= 2;
        }
    }

    pub fn record_in(&self, file: &mut AgentFile) {
        file.record(STEP_KEY, self.step);
        file.record(VALUES_KEY, self.values.clone());
    }

    /// The generation and the mean fitness of each point that a file has recorded, if any.
    pub fn points_in(file: &AgentFile) -> Vec<(f64, f64)> {
        let step = file.recorded::<u32>(STEP_KEY).map_or(1.0, f64::from);
        let values: Vec<f64> = file.recorded(VALUES_KEY).unwrap_or_default();
        let points = (0..).zip(values).map(|(nth, mean)| (f64::from(nth) * step, mean));
        points.filter(|(_, mean)| mean.is_finite()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_thinned_evenly() {
        let generation = |generation| {
            let mean = f64::from(generation) + 0.123;
            Generation { generation, best: 0.0, mean, pieces: 0, games: 1 }
        };
        let curve = |count| LearningCurve::of(&Vec::from_iter((0..count).map(generation)));
        assert_eq!(curve(3), LearningCurve { step: 1, values: vec![0.123, 1.123, 2.123] });
        assert_eq!((curve(64).step, curve(65).step), (1, 2));
        let long = curve(1000);
        assert_eq!((long.step, long.values.len(), long.values[62]), (16, 63, 992.1));
    }
}
