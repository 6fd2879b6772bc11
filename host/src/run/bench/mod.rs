//! Measures how fast agents play, over whole games that all differ.

mod suite;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use lanefall_engine::Backend;

use super::arena::Arena;
use super::games::Games;
use super::threads::cores;
use crate::agent::AgentFile;
use crate::agent::pieces::placements_per_piece;
use crate::error::{Error, Result};
pub(crate) use suite::suite;

/// The mean number of straight drops of a piece: O has 9; I, S and Z have 17; T, J and L have 34.
pub const PLACEMENTS_PER_PIECE: f64 = 162.0 / 7.0;

/// The deepest search that is measured. A run can end only between moves, and one move of a deeper
/// search can take longer than the whole benchmark should.
const MAX_DEPTH: u8 = 3;

/// An agent, and the games that it is timed on.
pub(crate) struct Workload {
    /// The name of the agent in the report.
    pub name: String,
    pub file: AgentFile,
    pub games: Games,
}

impl Workload {
    /// Refuses an agent that searches deeper than [`MAX_DEPTH`].
    pub fn new(name: String, file: AgentFile, games: Games) -> Result<Self> {
        if file.search().depth() > MAX_DEPTH {
            return Err(Error::input(format!(
                "`bench` needs `--depth {MAX_DEPTH}` or less, since a deeper move can outlast --time"
            )));
        }
        Ok(Self { name, file, games })
    }

    /// The mean number of placements that the agent evaluates for each piece that it plays. That is
    /// known only for greedy play with straight drops and no hold.
    pub fn placements_per_piece(&self) -> Option<f64> {
        let (rules, is_greedy) = (self.games.rules(), self.file.search().depth() == 1);
        (is_greedy && !rules.set().has_buttons() && !rules.has_hold())
            .then(|| placements_per_piece(rules))
    }
}

/// A workload on one back end and one number of threads.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub workload: &'a Workload,
    pub backend: Backend,
    pub threads: NonZeroUsize,
}

impl Case<'_> {
    /// Lets the agent play for `duration`, and returns the pieces that it placed in a second of wall time.
    fn run(&self, duration: Duration) -> Result<f64> {
        let agent = self.workload.file.agent().with_backend(self.backend);
        let mut arena = Arena::new(Some(self.threads))?;
        let start = Instant::now();
        let results = arena.play_with_progress(&[agent], &self.workload.games, |progress| {
            let done = start.elapsed() >= duration && progress.pieces + progress.finished > 0;
            if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let seconds = start.elapsed().as_secs_f64();
        Ok(results.outcomes[0].iter().map(|game| game.pieces).sum::<u64>() as f64 / seconds)
    }
}

/// The pieces a second over the repeated runs of one case.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rates {
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl Rates {
    /// Sums up one or more runs.
    fn of(mut runs: Vec<f64>) -> Self {
        runs.sort_by(f64::total_cmp);
        let last = runs.len() - 1;
        Self {
            min: runs[0],
            median: runs[last / 2].midpoint(runs[last.div_ceil(2)]),
            max: runs[last],
        }
    }

    /// The gap between the fastest and the slowest run, as a share of the median.
    pub fn spread(self) -> f64 {
        if self.median > 0.0 { (self.max - self.min) / self.median } else { 0.0 }
    }
}

/// Runs each case `repeats` times, in about `time` altogether, and calls `on_run` after every run.
///
/// The cases take turns. A spell of load on the machine then widens the spread of many cases, rather
/// than lowering the median of one.
pub(crate) fn measure(
    cases: &[Case<'_>],
    repeats: NonZeroUsize,
    time: Duration,
    mut on_run: impl FnMut(),
) -> Result<Vec<Rates>> {
    let each = time / u32::try_from(cases.len() * repeats.get()).unwrap_or(u32::MAX).max(1);
    let mut runs = vec![Vec::new(); cases.len()];
    for _ in 0..repeats.get() {
        for (case, runs) in cases.iter().zip(&mut runs) {
            runs.push(case.run(each)?);
            on_run();
        }
    }
    Ok(runs.into_iter().map(Rates::of).collect())
}

/// The numbers of threads to measure: 1, 2, 4 and so on, up to `most` or else the number of cores.
pub(crate) fn thread_counts(most: Option<NonZeroUsize>) -> Vec<NonZeroUsize> {
    let most = most.unwrap_or_else(cores);
    let doubling = (0..usize::BITS).filter_map(|power| NonZeroUsize::new(1 << power));
    doubling.take_while(|&count| count < most).chain([most]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_the_median_and_the_ends_of_the_runs() {
        let odd = Rates::of(vec![50.0, 10.0, 20.0]);
        assert_eq!((odd, odd.spread()), (Rates { min: 10.0, median: 20.0, max: 50.0 }, 2.0));
        assert_eq!(Rates::of(vec![8.0, 1.0, 4.0, 2.0]).median, 3.0);
        assert_eq!([7.0, 0.0].map(|only| Rates::of(vec![only]).spread()), [0.0; 2]);
    }
}
