//! The messages between ranks. All ranks run the same program, so these may change in any release.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::Duration;

use lanefall_engine::{Caps, Stream};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::agent::rules::RuleOptions;
use crate::run::games::Games;
use crate::run::splitting::Design;

/// How long to sleep between looks for a message. MPI's own waiting spins, and would take a core
/// from the games.
pub(super) const POLL: Duration = Duration::from_micros(500);

/// A message from rank 0 to another rank.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// Gives the agents and games that the following jobs refer to.
    Setup(Setup),
    /// Asks the rank to play these jobs, and to answer with a [`Report`].
    Play(Range<u64>),
    /// Asks the rank to report at once, with its games as they stand.
    Stop,
    /// Tells the rank that the command has ended.
    Quit,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    /// The text of each agent's file.
    pub agents: Vec<String>,
    pub games: GamesMessage,
    /// Set if each job is an ensemble rather than a game.
    pub design: Option<Design>,
    pub backend: String,
    pub threads: Option<NonZeroUsize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GamesMessage {
    #[serde(with = "crate::options::stored")]
    rules: RuleOptions,
    caps: [u64; 2],
    stream: u8,
    seed: u64,
    indices: Range<u64>,
    has_other_stacks: bool,
}

impl GamesMessage {
    pub fn new(games: &Games) -> Self {
        let Games { rules, caps, stream, seed, indices, has_other_stacks, .. } = games.clone();
        Self {
            rules: RuleOptions::of(rules),
            caps: caps.limits(),
            stream: stream as u8,
            seed,
            indices,
            has_other_stacks,
        }
    }

    pub fn games(self) -> Option<Games> {
        let Self { rules, caps: [pieces, lines], stream, seed, indices, has_other_stacks } = self;
        let streams = [Stream::Test, Stream::Training, Stream::Validation];
        let stream = streams.into_iter().find(|&known| known as u8 == stream)?;
        let caps = Caps::NONE.with_pieces(pieces).with_lines(lines);
        Some(Games {
            rules: rules.rules().ok()?,
            caps,
            stream,
            seed,
            indices,
            has_other_stacks,
            has_garbage: false,
        })
    }
}

/// A message to rank 0, with the results of a range of jobs: the outcomes of games, or the tallies of ensembles.
#[derive(Serialize, Deserialize)]
pub(super) struct Report<T> {
    /// The number of the first job in the range.
    pub first: u64,
    pub results: Vec<T>,
}

pub(super) fn send(world: &SimpleCommunicator, rank: i32, message: &impl Serialize) {
    let bytes = serde_json::to_vec(message).expect("a message is plain data");
    world.process_at_rank(rank).send(&bytes[..]);
}

/// Returns the sender and contents of the next message, if one has come. A message that cannot be
/// read aborts the whole MPI job.
pub(super) fn poll<T: DeserializeOwned>(world: &SimpleCommunicator) -> Option<(i32, T)> {
    let found = world.any_process().immediate_matched_probe()?;
    let (bytes, status) = found.matched_receive_vec::<u8>();
    let rank = status.source_rank();
    let message = serde_json::from_slice(&bytes).unwrap_or_else(|error| {
        eprintln!("error: rank {rank} runs another version of Lanefall ({error})");
        world.abort(1)
    });
    Some((rank, message))
}
