//! Any rank of an MPI job other than rank 0. It only plays the games that it is sent.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use lanefall_engine::Backend;
use mpi::topology::SimpleCommunicator;
use serde::Serialize;

use super::message::{Order, POLL, Report, Setup, poll, send};
use crate::agent::AgentFile;
use crate::error::{Error, Result};
use crate::run::games::{OnProgress, to_fields};
use crate::run::threads::Threads;

/// Plays what rank 0 asks for, until it says to quit.
pub(super) fn serve(world: &SimpleCommunicator) -> Result<()> {
    let mut order = next_order(world);
    let mut pool = None;
    while let Order::Setup(Setup { agents, games, design, backend, threads }) = order {
        let files = agents.iter().map(|text| AgentFile::parse(text, "an agent from rank 0"));
        let files = files.collect::<Result<Vec<_>>>()?;
        let games = games.games().ok_or_else(|| Error::failed("rank 0 sent unknown rules"))?;
        // This machine may lack rank 0's back end. Any other back end plays the same games.
        let backend = Backend::available().find(|own| own.name() == backend);
        let agents = AgentFile::agents(&files, backend.unwrap_or_else(Backend::detect));
        let pool = match &mut pool {
            Some(pool) => pool,
            None => pool.insert(Threads::new(threads)?),
        };
        order = loop {
            let jobs = match next_order(world) {
                Order::Play(jobs) => jobs,
                // Rank 0 sent this before it received the report, so nothing is left to stop.
                Order::Stop => continue,
                other => break other,
            };
            let first = jobs.start;
            match design {
                Some(design) => answer(world, first, |on_progress| {
                    pool.split_jobs(&agents, &games, design, jobs, on_progress)
                }),
                None => answer(world, first, |on_progress| {
                    let outcomes = pool.play_jobs(&agents, &games, jobs, on_progress).0;
                    outcomes.iter().map(to_fields).collect()
                }),
            }
        };
    }
    Ok(())
}

/// Does the jobs from `first` on until they end or rank 0 says to stop, and reports their results.
fn answer<T: Serialize + Send>(
    world: &SimpleCommunicator,
    first: u64,
    work: impl FnOnce(OnProgress<'_>) -> Vec<T> + Send,
) {
    let stop = AtomicBool::new(false);
    let on_progress = |_| match stop.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let mut results = Vec::new();
    // Only the main thread may call MPI, so it listens while another waits on the work.
    thread::scope(|scope| {
        let working = scope.spawn(|| results = work(&on_progress));
        while !working.is_finished() {
            stop.fetch_or(poll::<Order>(world).is_some(), Ordering::Relaxed);
            thread::sleep(POLL);
        }
    });
    send(world, 0, &Report { first, results });
}

fn next_order(world: &SimpleCommunicator) -> Order {
    loop {
        match poll(world) {
            Some((_, order)) => return order,
            None => thread::sleep(POLL),
        }
    }
}
