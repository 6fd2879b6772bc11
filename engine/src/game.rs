//! The game loop.

use crate::columns::Columns;
use crate::randomizer::Randomizer;
use crate::{Agent, GameId, Move, Placement, Position, Rules};

/// Where to stop a game that has not been lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Caps {
    pieces: u64,
    lines: u64,
}

impl Caps {
    /// Plays until the game is lost.
    pub const NONE: Self = Self { pieces: u64::MAX, lines: u64::MAX };

    /// The most pieces, and the most lines. `u64::MAX` is no cap.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub const fn limits(self) -> [u64; 2] {
        [self.pieces, self.lines]
    }

    /// Also stops once this many pieces are placed.
    pub const fn with_pieces(self, pieces: u64) -> Self {
        Self { pieces, ..self }
    }

    /// Also stops once at least this many lines are cleared.
    pub const fn with_lines(self, lines: u64) -> Self {
        Self { lines, ..self }
    }
}

/// How far a game has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Outcome {
    /// Rows cleared.
    pub lines: u64,
    /// Pieces placed. The piece that ends a game is not counted.
    pub pieces: u64,
    /// The score under the game's rules.
    pub score: u64,
    /// Whether the game was lost. A capped game was not.
    pub died: bool,
}

/// A game in progress.
///
/// ```
/// use lanefall_engine::{Agent, Caps, Feature, Game, GameId, Rules, Weights};
///
/// let weights = Weights::new(&[(Feature::LandingHeight, -1.0), (Feature::Holes, -4.0)])?;
/// let agent = Agent::new(weights.evaluator());
/// let caps = Caps::NONE.with_pieces(20);
/// let mut game = Game::new(Rules::default(), GameId::new(0, 0)).with_caps(caps);
/// while game.step(&agent).is_some() {}
/// assert_eq!(game.outcome().pieces, 20);
/// # Ok::<(), lanefall_engine::WeightsError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    position: Position,
    randomizer: Randomizer,
    caps: Caps,
    outcome: Outcome,
}

impl Game {
    /// Starts a game on an empty board.
    pub fn new(rules: Rules, id: GameId) -> Self {
        let mut randomizer = Randomizer::new(id);
        let position = Position { columns: Columns::default(), rules, piece: randomizer.deal() };
        Self { position, randomizer, caps: Caps::NONE, outcome: Outcome::default() }
    }

    #[cfg(feature = "unstable")]
    pub(crate) fn at(position: Position) -> Self {
        Self { position, ..Self::new(position.rules, GameId::new(0, 0)) }
    }

    /// Sets where the game stops if it is not lost first.
    pub const fn with_caps(self, caps: Caps) -> Self {
        Self { caps, ..self }
    }

    /// The board and the piece to place.
    #[inline]
    pub const fn position(&self) -> &Position {
        &self.position
    }

    /// The counts so far.
    #[inline]
    pub const fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whether the game is lost or has reached a cap.
    #[inline]
    pub const fn is_over(&self) -> bool {
        let Outcome { lines, pieces, died, .. } = self.outcome;
        died || pieces >= self.caps.pieces || lines >= self.caps.lines
    }

    /// Lets `agent` place the next piece. Gives `None` once the game is over.
    pub fn step(&mut self, agent: &Agent<'_>) -> Option<Move> {
        if self.is_over() {
            return None;
        }
        self.advance(agent.choose(&self.position))
    }

    /// Plays an agent's choice for the present position; `None` means that every placement loses.
    #[inline(always)]
    pub(crate) fn advance(&mut self, choice: Option<Placement>) -> Option<Move> {
        let Some(placement) = choice else {
            self.outcome.died = true;
            return None;
        };
        let mut columns = self.position.columns;
        let played = columns.lock(placement);
        self.settle(columns, played.lines);
        Some(played)
    }

    /// Takes the board that a move left, counts the move and deals the next piece.
    #[inline(always)]
    pub(crate) fn settle(&mut self, columns: Columns, lines: u8) {
        self.position.columns = columns;
        self.outcome.pieces += 1;
        self.outcome.lines += u64::from(lines);
        self.outcome.score += u64::from(lines);
        self.position.piece = self.randomizer.deal();
    }
}
