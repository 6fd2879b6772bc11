//! Plays the game that `lanefall watch` shows. The game has a thread to itself, so that the keys
//! still work during a deep search, or while a board is silent.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use lanefall_engine::unstable::{self, Contribution, contributions};
use lanefall_engine::{Agent, Game, Image, Move};
use lanefall_protocol::{GameSetup, MoveRecord, PlaySettings};

use super::Scene;
use super::presses::{self, Press};
use crate::device::RemoteDevice;
use crate::error::{Error, Result};

/// The longest that one [`Command::Play`] runs. Any moves that are left after this time are not
/// played, so that the picture keeps changing when the agent is slower than the chosen speed.
const MAX_COMMAND_TIME: Duration = Duration::from_millis(100);

pub(crate) enum Command {
    Play { moves: u32 },
    Restart,
}

/// Counts the moves of a [`Command::Play`], and ends early once its time is up.
pub(super) fn within_command_time(moves: u32) -> impl Iterator<Item = u32> {
    let start = Instant::now();
    (0..moves).take_while(move |&nth| nth == 0 || start.elapsed() < MAX_COMMAND_TIME)
}

/// The state of the game after a [`Command`], with the reasons for its last move.
pub(crate) struct Snapshot {
    pub scene: Scene,
    pub contributions: Vec<Contribution>,
    /// The frames of the next move, if the agent presses buttons.
    pub presses: Vec<Press>,
    pub seed: u64,
}

pub(crate) struct GameThread {
    pub image: Vec<u8>,
    pub settings: PlaySettings,
    pub setup: GameSetup,
    /// The board that chooses the moves, or `None` if they are chosen on this computer.
    pub device: Option<RemoteDevice>,
}

impl GameThread {
    /// Sends a snapshot of the new game, and then one after each command, until a channel closes.
    pub fn serve(
        mut self,
        commands: &Receiver<Command>,
        snapshots: &Sender<Result<Snapshot>>,
    ) -> Result<()> {
        let agent = Image::parse(&self.image)
            .map_err(Error::failed)?
            .agent()
            .with_search(self.settings.search);
        loop {
            self.device.as_mut().map_or(Ok(()), |device| device.start(self.setup))?;
            let mut game = self.setup.start(self.settings.rules);
            let (mut scene, mut reported, mut last) = (Scene::new(&game), VecDeque::new(), None);
            loop {
                let why = last
                    .iter()
                    .flat_map(|(position, placement)| contributions(&agent, position, *placement));
                let snapshot = Snapshot {
                    scene: scene.clone(),
                    contributions: why.collect(),
                    presses: presses::next_move(&agent, &game),
                    seed: self.setup.seed,
                };
                let moves =
                    match snapshots.send(Ok(snapshot)).ok().and_then(|()| commands.recv().ok()) {
                        None => return Ok(()),
                        Some(Command::Restart) => break,
                        Some(Command::Play { moves }) => moves,
                    };
                for _ in within_command_time(moves) {
                    if game.is_over() {
                        break;
                    }
                    let position = *game.position();
                    let played = step(&mut game, &agent, self.device.as_mut(), &mut reported)?;
                    scene.follow(&game, played);
                    last = played.map(|played| (position, played.placement())).or(last);
                }
            }
            self.setup.seed = self.setup.seed.wrapping_add(1);
        }
    }
}

/// Plays one move: the board's next if there is a `device`, and otherwise the agent's. A board
/// reports only its moves, so they are replayed in `game` to learn the preview, the hold and the
/// level. `reported` holds the moves that the board has sent and that are not yet replayed.
fn step(
    game: &mut Game,
    agent: &Agent<'_>,
    device: Option<&mut RemoteDevice>,
    reported: &mut VecDeque<MoveRecord>,
) -> Result<Option<Move>> {
    let Some(device) = device else { return Ok(game.step(agent)) };
    if reported.is_empty() {
        reported
            .extend(device.advance()?.continue_value().into_iter().flat_map(|batch| batch.moves));
    }
    let Some(record) = reported.pop_front() else { return Ok(unstable::advance(game, None)) };
    // The same cells can be reached with a spin or without, and then the score tells which.
    let replay = |placement| {
        let mut next = game.clone();
        let played = unstable::advance(&mut next, Some(placement))?;
        (MoveRecord::new(played, next.outcome().score) == record).then_some((next, played))
    };
    let found = game.position().placements().find_map(replay);
    let (next, played) =
        found.ok_or_else(|| Error::failed("the board made a move that the rules do not allow"))?;
    *game = next;
    Ok(Some(played))
}
