//! The game loop.

use crate::columns::Columns;
use crate::randomizer::{Odds, Randomizer};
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
    /// The moves that cleared four rows.
    pub tetrises: u64,
    /// The level that it has reached. Classic rules have only level 0.
    pub level: u32,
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
        let first = randomizer.deal(Odds::first(rules));
        let mut game =
            Self::with_randomizer(Position::on(Columns::default(), rules, first), randomizer);
        if rules.has_hold() && rules.preview() == 0 {
            // A search cannot hold for a piece that it does not know, and this loses no option.
            game.position.held = Some(first);
            game.deal_next();
        }
        game
    }

    fn with_randomizer(position: Position, randomizer: Randomizer) -> Self {
        let outcome = Outcome { level: position.level(), ..Outcome::default() };
        let mut game = Self { position, randomizer, caps: Caps::NONE, outcome };
        game.reveal(position.rules.preview());
        game
    }

    #[cfg(feature = "unstable")]
    pub(crate) fn at(position: Position) -> Self {
        Self::with_randomizer(position, Randomizer::new(GameId::new(0, 0)))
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
    #[inline]
    pub(crate) fn advance(&mut self, choice: Option<Placement>) -> Option<Move> {
        let Some(placement) = choice else {
            self.outcome.died = true;
            return None;
        };
        let (played, score) = self.position.play(placement);
        self.count(played.lines, score);
        self.outcome.level = self.position.level();
        self.deal_next();
        Some(played)
    }

    /// [`advance`](Self::advance) for a move that a batch has played: a classic drop with no preview.
    #[inline(always)]
    pub(crate) fn settle(&mut self, columns: Columns, lines: u8) {
        self.position.columns = columns;
        self.count(lines, lines.into());
        self.position.piece = self.randomizer.deal(Odds::Uniform);
    }

    #[inline(always)]
    fn count(&mut self, lines: u8, score: u64) {
        self.outcome.pieces += 1;
        self.outcome.lines += u64::from(lines);
        self.outcome.tetrises += u64::from(lines / 4);
        self.outcome.score = self.outcome.score.wrapping_add(score);
    }

    #[inline]
    fn deal_next(&mut self) {
        self.reveal(self.position.rules.preview() + 1);
        self.position.take_next();
    }

    /// Deals until `count` pieces are known to come.
    #[inline(never)]
    fn reveal(&mut self, count: u8) {
        while count > 0 && !self.position.preview.holds_more_than(count - 1) {
            self.position.reveal(self.randomizer.deal(self.position.odds));
        }
    }
}
