//! Keeps every thread supplied with an equal share of the games.
//!
//! Game lengths are roughly exponential, so a share that is fair at the start does not stay fair.
//! Threads come back several times a millisecond, and games in progress move from those that have
//! too many to those that have too few.

use lanefall_engine::unstable::Seat;
use lanefall_engine::{Agent, Outcome};

use super::table::Table;
use super::{Games, Progress, Results, Watcher};

/// What a thread does next.
pub(super) enum Turn {
    Play {
        /// Whether some threads have no game, and could help to search.
        spare_threads: bool,
    },
    /// Another thread is about to hand games over.
    Wait,
    Leave,
}

/// Job `j` is game `j / agents` for agent `j % agents`, so all agents get equally far.
pub(super) struct Dealer<'a> {
    agents: &'a [Agent<'a>],
    games: &'a Games,
    threads: usize,
    watcher: Watcher<'a>,
    /// One for each job that has begun.
    outcomes: Vec<Outcome>,
    /// Games in progress that a thread gave up.
    handed_over: Vec<Seat<'a>>,
    progress: Progress,
    stopped: bool,
}

impl<'a> Dealer<'a> {
    pub fn new(
        agents: &'a [Agent<'a>],
        games: &'a Games,
        threads: usize,
        watcher: Watcher<'a>,
    ) -> Self {
        let (outcomes, handed_over, progress, stopped) = Default::default();
        Self { agents, games, threads, watcher, outcomes, handed_over, progress, stopped }
    }

    fn jobs(&self) -> u64 {
        self.games.count().saturating_mul(self.agents.len() as u64)
    }

    /// Takes a thread's finished games, and brings the rest to its share.
    pub fn settle(&mut self, thread: usize, table: &mut Table<'a>) -> Turn {
        self.progress.pieces += table.take_piece_count();
        while let Some(seat) = table.take_finished() {
            self.outcomes[seat.number] = seat.game.outcome();
            self.progress.finished += 1;
        }
        let unfinished = self.jobs() - self.progress.finished;
        self.stopped = self.stopped || (self.watcher)(self.progress).is_break() && unfinished > 0;

        let threads = self.threads as u64;
        let share = unfinished / threads + u64::from((thread as u64) < unfinished % threads);
        let share = if self.stopped { 0 } else { share.min(table.capacity() as u64) as usize };
        while table.len() > share {
            self.handed_over.extend(table.take_unfinished());
        }
        while table.len() < share {
            let Some(seat) = self.handed_over.pop().or_else(|| self.begin_job()) else { break };
            table.add(seat);
        }
        // Shares only shrink, so a thread with none will never be needed again.
        match (share, table.len()) {
            (0, _) => Turn::Leave,
            (_, 0) => Turn::Wait,
            _ => Turn::Play { spare_threads: unfinished < threads },
        }
    }

    fn begin_job(&mut self) -> Option<Seat<'a>> {
        let job = self.outcomes.len();
        ((job as u64) < self.jobs()).then(|| {
            self.outcomes.push(Outcome::default());
            let game = self.games.start((job / self.agents.len()) as u64);
            Seat { number: job, agent: &self.agents[job % self.agents.len()], game }
        })
    }

    pub fn into_results(mut self) -> Results {
        for seat in self.handed_over {
            self.outcomes[seat.number] = seat.game.outcome();
        }
        let whole_rounds = self.outcomes.chunks_exact(self.agents.len().max(1));
        let of_agent = |agent| whole_rounds.clone().map(|round| round[agent]).collect();
        Results { outcomes: (0..self.agents.len()).map(of_agent).collect(), stopped: self.stopped }
    }
}
