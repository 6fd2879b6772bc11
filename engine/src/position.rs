//! What an agent sees when it chooses a move.

use crate::columns::Columns;
use crate::kernel;
use crate::queue::Queue;
use crate::randomizer::Odds;
use crate::reach::{Reach, nes};
use crate::scoring::Standing;
use crate::{Board, BoardError, Feature, Move, Piece, Placement, RuleSet, Rules};

/// A board, its rules, the piece to place and whatever is known of those to come.
///
/// ```
/// use lanefall_engine::{Board, Feature, Piece, Position, Rules};
///
/// let board = Board::from_picture(["######...."])?;
/// let position = Position::new(Rules::default(), &board, Piece::I)?;
/// let flat_on_the_right = position.placements().nth(6).unwrap();
/// assert_eq!(position.feature(flat_on_the_right, Feature::ErodedCells), Some(4.0));
/// # Ok::<(), lanefall_engine::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub(crate) columns: Columns,
    pub(crate) rules: Rules,
    pub(crate) piece: Piece,
    pub(crate) preview: Queue,
    pub(crate) held: Option<Piece>,
    /// Of the first piece after the preview.
    pub(crate) odds: Odds,
    pub(crate) standing: Standing,
}

impl Position {
    /// A position at the rules' first level, with no preview and nothing held. A 7-bag is taken to
    /// begin with `piece`. Fails if the board has a cell higher than the rules allow.
    pub fn new(rules: Rules, board: &Board, piece: Piece) -> Result<Self, BoardError> {
        let (stack, height) = (board.rows().len(), rules.rows().into());
        if stack > height {
            return Err(BoardError::TooHigh { stack, height });
        }
        Ok(Self::on(Columns::from_rows(board.rows()), rules, piece))
    }

    pub(crate) fn on(columns: Columns, rules: Rules, piece: Piece) -> Self {
        let (odds, standing) = (Odds::first(rules).after(piece), Standing::new(rules));
        Self { columns, rules, piece, preview: Queue::default(), held: None, odds, standing }
    }

    /// Adds pieces to the preview, until it has [`Rules::MAX_PREVIEW`].
    pub fn with_preview(mut self, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let room = usize::from(Rules::MAX_PREVIEW) - self.preview.count();
        pieces.into_iter().take(room).for_each(|piece| self.reveal(piece));
        self
    }

    /// Sets the piece in hold, which counts only under rules that [have one](Rules::has_hold).
    pub const fn with_held(self, held: Option<Piece>) -> Self {
        Self { held, ..self }
    }

    /// Sets the level, which under NES rules sets the speed.
    pub const fn with_level(mut self, level: u32) -> Self {
        self.standing.level = level;
        self
    }

    /// The locked cells.
    pub fn board(&self) -> Board {
        self.columns.to_board()
    }

    /// The rules in force.
    #[inline]
    pub const fn rules(&self) -> Rules {
        self.rules
    }

    /// The piece to place.
    #[inline]
    pub const fn piece(&self) -> Piece {
        self.piece
    }

    /// The pieces that are known to come after it.
    pub fn preview(&self) -> impl Iterator<Item = Piece> + use<> {
        self.preview
    }

    /// The piece in hold.
    pub const fn held(&self) -> Option<Piece> {
        self.held
    }

    /// The level.
    pub const fn level(&self) -> u32 {
        self.standing.level
    }

    /// The placements that do not lose, in tie order: by rotation, then from left to right. Those
    /// of any other piece that a hold would bring come last.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        self.pieces()
            .flat_map(|piece| Reach::new(self, piece))
            .filter(|&placement| self.survives(placement))
    }

    /// The move that a placement makes and the board that it leaves, or `None` if it is not one
    /// of [`placements`](Self::placements).
    pub fn after(&self, placement: Placement) -> Option<(Move, Board)> {
        self.lock_if_legal(placement).map(|(played, columns)| (played, columns.to_board()))
    }

    /// The value of a feature after a placement, or `None` if that is not one of
    /// [`placements`](Self::placements).
    pub fn feature(&self, placement: Placement, feature: Feature) -> Option<f64> {
        let (played, columns) = self.lock_if_legal(placement)?;
        let steps = kernel::measure(feature, &columns, played, self.rules.height());
        Some(f64::from(steps) * feature.step())
    }

    fn lock_if_legal(&self, placement: Placement) -> Option<(Move, Columns)> {
        self.placements().any(|legal| legal == placement).then(|| self.lock(placement))
    }

    /// The other piece that a hold would bring, if it is known.
    #[inline]
    pub(crate) fn alternative(&self) -> Option<Piece> {
        self.held
            .or(self.preview().next())
            .filter(|&other| self.rules.has_hold() && other != self.piece)
    }

    /// The pieces that may be placed now.
    #[inline]
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> + use<> {
        [Some(self.piece), self.alternative()].into_iter().flatten()
    }

    /// Whether the game goes on after a placement that can be reached.
    #[inline]
    pub(crate) fn survives(&self, placement: Placement) -> bool {
        let height = self.rules.height();
        match self.rules.set() {
            RuleSet::Classic => placement.top() <= height,
            RuleSet::Marathon => {
                placement.top() <= height || self.lock(placement).1.stack() <= height
            }
            RuleSet::Nes => true,
            RuleSet::Guideline => placement.y < height,
        }
    }

    /// The move that a placement makes, and the board that it leaves.
    #[inline(never)]
    pub(crate) fn lock(&self, placement: Placement) -> (Move, Columns) {
        let mut columns = self.columns;
        let mut played = columns.lock(placement);
        if self.rules.set() == RuleSet::Nes {
            played.out_of_reach = nes::out_of_reach(self, &columns);
        }
        (played, columns)
    }

    /// Plays a placement, and gives its move and its score. A [`take_next`](Self::take_next) must
    /// follow.
    #[inline]
    pub(crate) fn play(&mut self, placement: Placement) -> (Move, u64) {
        let played;
        (played, self.columns) = self.lock(placement);
        if placement.piece != self.piece && self.held.replace(self.piece).is_none() {
            self.preview.next();
        }
        (played, self.standing.count(self.rules.set(), played))
    }

    /// Adds a piece to the preview.
    #[inline]
    pub(crate) fn reveal(&mut self, piece: Piece) {
        self.preview.push(piece);
        self.odds = self.odds.after(piece);
    }

    /// Takes the next piece in hand, if it is known.
    #[inline]
    pub(crate) fn take_next(&mut self) -> bool {
        self.preview.next().map(|piece| self.piece = piece).is_some()
    }
}
