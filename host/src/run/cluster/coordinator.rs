//! Rank 0 of an MPI job. It hands out ranges of jobs on demand, and plays some of them itself.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use lanefall_engine::Backend;
use lanefall_engine::unstable::{LANES, can_step_together};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use serde::de::DeserializeOwned;

use super::message::{GamesMessage, Order, POLL, Report, Setup, poll, send};
use crate::agent::AgentFile;
use crate::run::games::{
    Games, OnProgress, OutcomeFields, Progress, Results, from_fields, to_fields,
};
use crate::run::runner::GameRunner;
use crate::run::splitting::{Design, Tally};
use crate::run::threads::{Threads, cores};

/// A thread needs about this many greedy games to keep its SIMD lanes full.
const GAMES_TO_FILL_A_THREAD: u64 = 8 * LANES as u64;

thread_local! {
    /// Whether this is the one thread that may call MPI, and the other ranks are awaiting its orders.
    static LEADING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Runs `command`, which may give games to the other ranks, and then tells those to quit.
pub(super) fn lead<R>(command: impl FnOnce() -> R) -> R {
    LEADING.set(true);
    let result = command();
    LEADING.set(false);
    tell_all(&SimpleCommunicator::world(), &Order::Quit);
    result
}

/// Whether this thread is inside [`lead`].
pub(super) fn is_leading() -> bool {
    LEADING.get()
}

fn tell_all(world: &SimpleCommunicator, order: &Order) {
    (1..world.size()).for_each(|rank| send(world, rank, order));
}

/// Plays games on all ranks, including this one's own threads.
pub(super) struct Coordinator<'a> {
    world: SimpleCommunicator,
    threads: &'a mut Threads,
}

impl<'a> Coordinator<'a> {
    pub fn new(threads: &'a mut Threads) -> Self {
        Self { world: SimpleCommunicator::world(), threads }
    }

    /// Tells the other ranks what the following jobs refer to.
    fn set_up(&self, files: &[AgentFile], backend: Backend, games: &Games, design: Option<Design>) {
        let setup = Setup {
            agents: files.iter().map(AgentFile::to_string).collect(),
            games: GamesMessage::new(games),
            design,
            backend: backend.name().into(),
            threads: self.threads.requested,
        };
        tell_all(&self.world, &Order::Setup(setup));
    }

    fn threads_per_rank(&self) -> usize {
        self.threads.requested.unwrap_or_else(cores).get()
    }
}

impl GameRunner for Coordinator<'_> {
    fn play(
        &mut self,
        files: &[AgentFile],
        backend: Backend,
        games: &Games,
        on_progress: OnProgress<'_>,
    ) -> Results {
        self.set_up(files, backend, games, None);
        let agents = AgentFile::agents(files, backend);
        // The smallest range must fill the lanes of every thread of a rank. With lookahead, a single
        // game fills those of a thread.
        let greedy = can_step_together(games.rules)
            && agents.iter().all(|agent| agent.search().depth() == 1);
        let smallest =
            self.threads_per_rank() as u64 * if greedy { GAMES_TO_FILL_A_THREAD } else { 1 };
        let pieces = |&fields: &OutcomeFields| from_fields(fields).pieces;
        let queue = JobQueue::new(games.jobs(files.len()), &self.world, smallest, pieces);
        let (runs, stopped) = queue.share(&self.world, on_progress, |jobs, on_progress| {
            let outcomes = self.threads.play_jobs(&agents, games, jobs, on_progress).0;
            outcomes.iter().map(to_fields).collect()
        });
        let outcomes = |run: Vec<_>| run.into_iter().map(from_fields).collect();
        let runs = runs.into_iter().map(|run| (run.first, outcomes(run.results)));
        Results::new(files.len(), runs, stopped)
    }

    fn split(
        &mut self,
        files: &[AgentFile],
        backend: Backend,
        games: &Games,
        design: Design,
        on_progress: OnProgress<'_>,
    ) -> Vec<Tally> {
        self.set_up(files, backend, games, Some(design));
        let (agents, count) = (AgentFile::agents(files, backend), games.jobs(files.len()));
        let smallest = self.threads_per_rank() as u64;
        let queue = JobQueue::new(count, &self.world, smallest, |tally: &Tally| tally.pieces);
        let (runs, _) = queue.share(&self.world, on_progress, |jobs, on_progress| {
            self.threads.split_jobs(&agents, games, design, jobs, on_progress)
        });
        let mut tallies = vec![Tally::default(); count as usize];
        for Report { first, results } in runs {
            tallies[first as usize..][..results.len()].clone_from_slice(&results);
        }
        tallies
    }

    fn workers(&self) -> usize {
        self.world.size() as usize * self.threads_per_rank()
    }
}

/// The jobs that are still to be handed out, and the results that have come back.
struct JobQueue<T> {
    ranks: u64,
    /// The fewest jobs to hand out at once, unless fewer are left.
    smallest: u64,
    /// The number of pieces that a result took.
    pieces: fn(&T) -> u64,
    stopped: AtomicBool,
    state: Mutex<QueueState<T>>,
}

struct QueueState<T> {
    left: Range<u64>,
    runs: Vec<Report<T>>,
    progress: Progress,
}

impl<T: DeserializeOwned + Send> JobQueue<T> {
    fn new(jobs: u64, world: &SimpleCommunicator, smallest: u64, pieces: fn(&T) -> u64) -> Self {
        let ranks = world.size() as u64;
        let state = Mutex::new(QueueState {
            left: 0..jobs,
            runs: Vec::new(),
            progress: Progress::default(),
        });
        let smallest = smallest.min(jobs.div_ceil(ranks));
        Self { ranks, smallest, pieces, stopped: false.into(), state }
    }

    /// Hands out all the jobs, and does this rank's with `work`. Returns the results in any order, and whether
    /// `on_progress` stopped them.
    fn share(
        self,
        world: &SimpleCommunicator,
        on_progress: OnProgress<'_>,
        mut work: impl FnMut(Range<u64>, OnProgress<'_>) -> Vec<T> + Send,
    ) -> (Vec<Report<T>>, bool) {
        let hand_out = |rank| self.take().map(|jobs| send(world, rank, &Order::Play(jobs)));
        thread::scope(|scope| {
            let mut busy = (1..world.size()).filter_map(hand_out).count();
            let own = scope.spawn(|| {
                while let Some(jobs) = self.take() {
                    self.record(Report {
                        first: jobs.start,
                        results: work(jobs, &|_| self.flow()),
                    });
                }
            });
            while busy > 0 || !own.is_finished() {
                if on_progress(self.progress()).is_break()
                    && !self.stopped.swap(true, Ordering::Relaxed)
                {
                    tell_all(world, &Order::Stop);
                }
                let Some((rank, report)) = poll(world) else {
                    thread::sleep(POLL);
                    continue;
                };
                self.record(report);
                busy -= usize::from(hand_out(rank).is_none());
            }
        });
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        (state.runs, self.stopped.into_inner())
    }

    fn state(&self) -> std::sync::MutexGuard<'_, QueueState<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the next range of jobs. Ranges get shorter as the work runs out, so that all ranks finish
    /// at about the same time.
    fn take(&self) -> Option<Range<u64>> {
        let left = &mut self.state().left;
        let count = left.end - left.start;
        let count = (count / (2 * self.ranks)).max(self.smallest).min(count);
        left.start += count;
        (count > 0 && self.flow().is_continue()).then(|| left.start - count..left.start)
    }

    fn record(&self, report: Report<T>) {
        let mut state = self.state();
        state.progress.finished += report.results.len() as u64;
        state.progress.pieces += report.results.iter().map(self.pieces).sum::<u64>();
        state.runs.push(report);
    }

    fn progress(&self) -> Progress {
        self.state().progress
    }

    fn flow(&self) -> ControlFlow<()> {
        match self.stopped.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}
