//! An evaluator and a search, joined into something that chooses moves.

use core::cmp::Reverse;

use crate::evaluator::{Branches, MAX_BRANCHES, first_best};
use crate::lookahead::{self, Fork, Node, ONE, Searcher};
use crate::{Backend, Evaluator, Placement, Position, RuleSet, Rules, Search};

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
    /// For NES levels from 19 and from 29, where they differ.
    pub(crate) faster: [Option<Evaluator<'a>>; 2],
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
    /// The chance that the pieces looked at end the game.
    pub risk: f64,
}

impl<'a> Agent<'a> {
    /// A greedy agent on the fastest back end.
    pub fn new(evaluator: Evaluator<'a>) -> Self {
        Self { evaluator, faster: [None; 2], search: Search::GREEDY, backend: Backend::detect() }
    }

    /// Sets the evaluators for NES levels from 19 and from 29, where gravity is faster. Without one,
    /// the agent keeps that of the levels before.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub const fn with_faster(self, faster: [Option<Evaluator<'a>>; 2]) -> Self {
        Self { faster, ..self }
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

    /// Whether the agent can play by some rules. One that presses buttons needs those of the NES,
    /// with tucks, and finds no placement under any others.
    pub fn suits(&self, rules: Rules) -> bool {
        self.evaluators().all(|evaluator| evaluator.suits(rules))
    }

    pub(crate) fn evaluators(&self) -> impl Iterator<Item = &Evaluator<'a>> {
        self.faster.iter().flatten().chain([&self.evaluator])
    }

    /// The best placement, or `None` if they all lose. Ties go to the first of
    /// [`Position::placements`].
    pub fn choose(&self, position: &Position) -> Option<Placement> {
        self.choose_with(position, &lookahead::in_place)
    }

    pub(crate) fn choose_with(&self, position: &Position, fork: Fork<'_>) -> Option<Placement> {
        match self.search.depth() == 1
            && position.rules.is_plain()
            && self.evaluator.has_drop_kernels()
        {
            true => self.evaluator.choose_drop(self.backend, position),
            false => self.choose_by_search(position, fork),
        }
    }

    // Out of line, so that greedy play does not pay for this stack frame.
    #[inline(never)]
    fn choose_by_search(&self, position: &Position, fork: Fork<'_>) -> Option<Placement> {
        let mut branches = heapless::Vec::<_, MAX_BRANCHES>::new();
        self.expand(position, fork, &mut branches);
        first_best(&branches)
    }

    /// The placements that do not lose, best first, up to 256 of them. A search with a beam ranks
    /// only those in it.
    pub fn rank(&self, position: &Position) -> impl Iterator<Item = Ranked> + use<> {
        let mut branches = heapless::Vec::<_, 256>::new();
        self.expand(position, &lookahead::in_place, &mut branches);
        branches.sort_unstable_by_key(|branch| {
            let Placement { piece, rotation, x, y, spin } = branch.placement;
            (Reverse(branch.value), piece != position.piece, rotation, x, spin, Reverse(y))
        });
        branches.into_iter().map(|branch| Ranked {
            placement: branch.placement,
            value: branch.value as f64 / ONE as f64,
            risk: lookahead::losses(branch.value) as f64 / ONE as f64,
        })
    }

    fn expand(&self, position: &Position, fork: Fork<'_>, branches: &mut Branches) {
        let searcher = Searcher {
            evaluator: self.evaluator_at(position),
            search: self.search,
            backend: self.backend,
        };
        searcher.expand(
            &Node { position: *position, reward: 0 },
            self.search.depth(),
            fork,
            branches,
        );
    }

    /// One evaluator judges a whole search, since the values of two cannot be compared.
    pub(crate) fn evaluator_at(&self, position: &Position) -> &Evaluator<'a> {
        let reached = &self.faster[..speed(position.rules.set(), position.level())];
        reached.iter().flatten().next_back().unwrap_or(&self.evaluator)
    }
}

/// Which of an agent's evaluators a level calls for: 0, 1 from NES level 19, or 2 from 29.
pub fn speed(set: RuleSet, level: u32) -> usize {
    if set == RuleSet::Nes { usize::from(level >= 19) + usize::from(level >= 29) } else { 0 }
}
