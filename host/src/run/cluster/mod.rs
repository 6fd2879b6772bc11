//! Shares games among the ranks of an MPI job.
//!
//! Rank 0 runs the command. The other ranks parse no flags and write no files: they play the ranges
//! of jobs that rank 0 sends them. Outcomes are put back in the order of the jobs, so no result depends
//! on the number of ranks, or on which rank played what.
//!
//! ```text
//! rank 0                        every other rank
//!   Setup: agents and games ──►
//!   Play: a range of jobs   ──►   plays them on its threads
//!                           ◄──   Report: their outcomes
//!   Play again, until no job is left; at the end of the command, Quit
//! ```

#[cfg(feature = "mpi")]
mod coordinator;
#[cfg(feature = "mpi")]
mod message;
#[cfg(feature = "mpi")]
mod worker;

use super::runner::GameRunner;
use super::threads::Threads;
use crate::error::Result;

/// What should play games: the whole cluster if this thread leads one, and otherwise `threads` alone.
pub(super) fn runner(threads: &mut Threads) -> Box<dyn GameRunner + '_> {
    #[cfg(feature = "mpi")]
    if coordinator::is_leading() {
        return Box::new(coordinator::Coordinator::new(threads));
    }
    Box::new(threads)
}

/// Whether `mpirun`, or a launcher like it, may have started this process as one of several.
fn is_launched() -> bool {
    let several = |name| std::env::var(name).is_ok_and(|size| size != "1");
    // Slurm's PMIx sets no variable for the number of ranks, and sets `PMIX_RANK` for a lone process
    // too. That variable therefore counts only in a build that can ask MPI for the number.
    several("OMPI_COMM_WORLD_SIZE")
        || several("PMI_SIZE")
        || cfg!(feature = "mpi") && std::env::var_os("PMIX_RANK").is_some()
}

/// Runs `command` if this process is alone or is rank 0. Any other rank calls `prepare_worker`, and
/// then plays games for rank 0 until the command ends.
#[cfg(feature = "mpi")]
pub(crate) fn run(
    command: impl FnOnce() -> Result<()>,
    prepare_worker: fn() -> Result<()>,
) -> Result<()> {
    use mpi::traits::Communicator;

    if !is_launched() {
        return command();
    }
    let (universe, granted) = mpi::initialize_with_threading(mpi::Threading::Funneled)
        .ok_or_else(|| crate::Error::failed("cannot start MPI"))?;
    require_threads(granted)?;
    let world = universe.world();
    match world.rank() {
        0 => coordinator::lead(command),
        // Rank 0 would wait for this one for ever, so the whole job must end.
        _ => prepare_worker().and_then(|()| worker::serve(&world)).inspect_err(|error| {
            eprintln!("error: rank {}: {error}", world.rank());
            world.abort(1)
        }),
    }
}

/// Refuses an MPI library that allows no threads. Only the main thread calls MPI, but others play
/// games meanwhile, and the standard calls that level "funneled".
#[cfg(feature = "mpi")]
fn require_threads(granted: mpi::Threading) -> Result<()> {
    match granted >= mpi::Threading::Funneled {
        true => Ok(()),
        false => Err(crate::Error::failed(
            "this MPI library allows no threads, and Lanefall needs MPI_THREAD_FUNNELED or higher",
        )),
    }
}

/// Runs `command`, unless this process is one of several ranks. Without MPI, each of them would run the
/// whole command and write the same files.
#[cfg(all(feature = "cli", not(feature = "mpi")))]
pub(crate) fn run(
    command: impl FnOnce() -> Result<()>,
    _prepare_worker: fn() -> Result<()>,
) -> Result<()> {
    if is_launched() {
        let cause = "this build has no MPI, so it cannot run as several ranks";
        return Err(crate::Error::input(format!("{cause}; build it with `--features mpi`")));
    }
    command()
}

#[cfg(all(test, feature = "mpi"))]
mod tests {
    use mpi::Threading::{Funneled, Multiple, Serialized, Single};

    #[test]
    fn only_a_library_without_threads_is_refused() {
        let levels = [Single, Funneled, Serialized, Multiple];
        assert_eq!(
            levels.map(|level| super::require_threads(level).is_ok()),
            [false, true, true, true]
        );
    }
}
