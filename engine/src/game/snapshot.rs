//! Saves a game in progress, and restores it.

use serde::{Deserialize, Serialize};

use crate::board::columns::Columns;
use crate::rules::scoring::ScoreState;
use crate::{Game, Outcome, Piece, WIDTH};

/// What the moves of a game have changed. The pieces to come are left out, because they follow from the
/// game's start and the number of moves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    columns: [u32; WIDTH],
    held: Option<char>,
    scoring: ScoreState,
    lines: u64,
    pieces: u64,
    score: u64,
    tetrises: u64,
    died: bool,
}

impl Snapshot {
    /// The snapshot of a game.
    pub fn of(game: &Game) -> Self {
        let Outcome { lines, pieces, score, tetrises, level: _, died } = game.outcome;
        let position = &game.position;
        let (columns, held) = (position.columns.0, position.held.map(Piece::letter));
        Self { columns, held, scoring: position.scoring, lines, pieces, score, tetrises, died }
    }

    /// Brings `game`, which is the saved one before its first move, to where it was saved.
    pub fn restore(self, mut game: Game) -> Game {
        let Self { columns, held, scoring, lines, pieces, score, tetrises, died } = self;
        let held = held.and_then(Piece::from_letter);
        // The first hold of a game takes one more piece.
        for _ in 0..pieces + u64::from(held.is_some() && game.position.held.is_none()) {
            game.deal_next();
        }
        let position = &mut game.position;
        (position.columns, position.held, position.scoring) = (Columns(columns), held, scoring);
        game.outcome = Outcome { lines, pieces, score, tetrises, level: scoring.level, died };
        game
    }
}
