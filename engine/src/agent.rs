//! An evaluator and a search, joined into something that chooses moves.

use core::cmp::Reverse;

use crate::lookahead::{self, Branches, Fork, Lookahead, Node};
use crate::{Backend, Evaluator, Placement, Position, Search};

/// Chooses moves. The same agent makes the same choices on every processor and back end.
///
/// ```
/// use lanefall_engine::{Agent, Board, Feature, Piece, Position, Rules, Weights};
///
/// let weights = Weights::new(&[(Feature::Lines, 1.0)])?;
/// let board = Board::from_picture(["####..####"])?;
/// let position = Position::new(Rules::default(), &board, Piece::O)?;
/// let placement = Agent::new(weights.evaluator()).choose(&position).unwrap();
/// assert_eq!(placement.cells(), [[4, 0], [4, 1], [5, 0], [5, 1]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Agent<'a> {
    pub(crate) evaluator: Evaluator<'a>,
    pub(crate) search: Search,
    pub(crate) backend: Backend,
}

/// A placement, and what an agent thinks of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Ranked {
    /// The placement.
    pub placement: Placement,
    /// Its value, in the evaluator's [units](crate::Weights::unit). Higher is better.
    pub value: f64,
    /// The share of the piece sequences looked at that end the game.
    pub risk: f64,
}

impl<'a> Agent<'a> {
    /// A greedy agent on the fastest back end.
    pub fn new(evaluator: Evaluator<'a>) -> Self {
        Self { evaluator, search: Search::GREEDY, backend: Backend::detect() }
    }

    /// Sets how the agent looks ahead.
    pub const fn with_search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// Sets the instruction set, which changes nothing but the speed.
    pub const fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// How the agent looks ahead.
    #[inline]
    pub const fn search(&self) -> Search {
        self.search
    }

    /// The best placement, or `None` if they all lose. Ties go to the first of
    /// [`Position::placements`].
    pub fn choose(&self, position: &Position) -> Option<Placement> {
        self.choose_with(position, &lookahead::in_place)
    }

    pub(crate) fn choose_with(&self, position: &Position, fork: Fork<'_>) -> Option<Placement> {
        if self.search.depth() == 1 {
            let Position { columns, rules, piece } = position;
            return self.evaluator.choose(self.backend, columns, rules.height(), *piece);
        }
        let branches = self.branches(position, fork);
        branches.iter().min_by_key(|branch| Reverse(branch.value)).map(|branch| branch.placement)
    }

    /// The placements that do not lose, best first. A search with a beam ranks only those in it.
    pub fn rank(&self, position: &Position) -> impl Iterator<Item = Ranked> + use<> {
        let mut branches = self.branches(position, &lookahead::in_place);
        branches.sort_unstable_by_key(|branch| {
            (Reverse(branch.value), branch.placement.rotation, branch.placement.x)
        });
        let lines_of_play = lookahead::lines_of_play(self.search.depth()) as f64;
        branches.into_iter().map(move |branch| Ranked {
            placement: branch.placement,
            value: branch.value as f64 / lines_of_play,
            risk: lookahead::losses(branch.value) as f64 / lines_of_play,
        })
    }

    fn branches(&self, position: &Position, fork: Fork<'_>) -> Branches {
        let root = Node { columns: position.columns, reward: 0 };
        let lookahead = Lookahead { agent: self, height: position.rules.height() };
        lookahead.branches(&root, position.piece, self.search.depth(), fork)
    }
}
