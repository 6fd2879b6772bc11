//! The trait for playing a set of games, which threads and MPI ranks both implement.

use lanefall_engine::Backend;

use super::games::{Games, OnProgress, Results};
use super::splitting::{Design, Tally};
use crate::agent::AgentFile;

/// Something that plays games. Every executor gives the same outcomes for the same agents and games.
pub(super) trait GameRunner {
    /// Lets each agent play all the games. The agents come as files, because only a file can be sent
    /// to another process.
    fn play(
        &mut self,
        files: &[AgentFile],
        backend: Backend,
        games: &Games,
        on_progress: OnProgress<'_>,
    ) -> Results;

    /// Runs an ensemble for each job in place of its game, and returns the tallies in the order of the jobs. A job that
    /// was stopped has the blocks that it finished.
    fn split(
        &mut self,
        files: &[AgentFile],
        backend: Backend,
        games: &Games,
        design: Design,
        on_progress: OnProgress<'_>,
    ) -> Vec<Tally>;

    /// The number of threads that work at once.
    fn workers(&self) -> usize;
}
