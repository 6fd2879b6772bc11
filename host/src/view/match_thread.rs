//! Plays the match that `lanefall watch` shows, on a thread of its own.

use std::sync::mpsc::{Receiver, Sender};

use lanefall_engine::unstable::versus::{Match, Totals};

use super::Scene;
use super::game_thread::{Command, within_command_time};
use crate::AgentFile;
use crate::error::Result;
use crate::run::versus::matches::MatchGames;

/// One side of a match, as a view draws it.
#[derive(Clone)]
pub(crate) struct Side {
    /// The agent's name, without control characters.
    pub name: String,
    pub scene: Scene,
    pub totals: Totals,
    /// The rows of garbage that wait to rise.
    pub pending: u32,
    /// The rows of garbage that the scene has shown.
    shown_garbage: u64,
}

/// The state of a match after a [`Command`].
#[derive(Clone)]
pub(crate) struct MatchSnapshot {
    pub sides: [Side; 2],
    pub seed: u64,
    pub winner: Option<usize>,
    pub is_over: bool,
}

impl MatchSnapshot {
    pub fn new(names: &[String; 2], game: &Match, seed: u64) -> Self {
        let side = |side: usize| Side {
            name: names[side].clone(),
            scene: Scene::new(game.players[side].game()),
            totals: Totals::default(),
            pending: 0,
            shown_garbage: 0,
        };
        Self { sides: [0, 1].map(side), seed, winner: None, is_over: false }
    }

    /// Plays the next move of either side, or finds that the game is over.
    pub fn step(&mut self, game: &mut Match, files: &[AgentFile]) {
        let turn = game.next_turn();
        for (side, player) in self.sides.iter_mut().zip(&game.players) {
            if std::mem::replace(&mut side.shown_garbage, player.totals().garbage)
                != side.shown_garbage
            {
                side.scene.raise(player.game(), player.risen());
            }
        }
        if let Some(turn) = turn {
            let player = &mut game.players[turn];
            let played = player.play(files[turn].agent().choose(player.game().position()));
            self.sides[turn].scene.follow(player.game(), played);
        }
        for (side, player) in self.sides.iter_mut().zip(&game.players) {
            (side.totals, side.pending) = (player.totals(), player.pending());
        }
        self.winner = game.winner();
        self.is_over = game.players.iter().any(|player| player.game().is_over());
    }
}

/// Sends a snapshot of a new game, and then one after each command, until a channel closes.
pub(crate) fn serve(
    names: &[String; 2],
    files: &[AgentFile],
    mut games: MatchGames,
    commands: &Receiver<Command>,
    snapshots: &Sender<Result<MatchSnapshot>>,
) -> Option<()> {
    loop {
        let mut game = games.start(0);
        let mut snapshot = MatchSnapshot::new(names, &game, games.games.seed);
        snapshots.send(Ok(snapshot.clone())).ok()?;
        while let Command::Play { moves } = commands.recv().ok()? {
            within_command_time(moves).for_each(|_| snapshot.step(&mut game, files));
            snapshots.send(Ok(snapshot.clone())).ok()?;
        }
        games.games.seed = games.games.seed.wrapping_add(1);
    }
}
