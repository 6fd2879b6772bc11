//! What an agent sees when it chooses a move.

use crate::columns::Columns;
use crate::kernel;
use crate::{Board, BoardError, Feature, Move, Piece, Placement, Rules};

/// A board, its rules and the piece to place.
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
}

impl Position {
    /// Fails if the board has a cell above the top that the rules set.
    pub fn new(rules: Rules, board: &Board, piece: Piece) -> Result<Self, BoardError> {
        let (stack, height) = (board.rows().len(), rules.height().into());
        if stack > height {
            return Err(BoardError::TooHigh { stack, height });
        }
        Ok(Self { columns: Columns::from_board(board), rules, piece })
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

    /// The placements that do not lose, in tie order: by rotation, then from left to right.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        (0..self.piece.drop_count())
            .map(|index| self.columns.drop(self.piece, index))
            .filter(|placement| placement.top() <= self.rules.height())
    }

    /// The move that a placement makes and the board that it leaves, or `None` if it is not one
    /// of [`placements`](Self::placements).
    pub fn after(&self, placement: Placement) -> Option<(Move, Board)> {
        self.lock(placement).map(|(played, columns)| (played, columns.to_board()))
    }

    /// The value of a feature after a placement, or `None` if that is not one of
    /// [`placements`](Self::placements).
    pub fn feature(&self, placement: Placement, feature: Feature) -> Option<f64> {
        let (played, columns) = self.lock(placement)?;
        let steps = kernel::measure(feature, &columns, played, self.rules.height());
        Some(f64::from(steps) * feature.step())
    }

    fn lock(&self, placement: Placement) -> Option<(Move, Columns)> {
        let mut columns = self.columns;
        self.placements()
            .any(|legal| legal == placement)
            .then(|| (columns.lock(placement), columns))
    }
}
