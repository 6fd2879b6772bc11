//! Settings for looking ahead.

use core::num::NonZeroU8;

use crate::eval::scored::MAX_SCORED;

/// How a search treats a piece that it does not know yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Lookahead {
    /// Takes the mean over the pieces, weighted by their probabilities under the randomizer.
    #[default]
    Mean,
    /// Takes the worst piece that can come. If some piece loses the game after either of two moves,
    /// the move that is less likely to lose is still preferred.
    Worst,
    /// Places no such piece. The search is then a beam search through the queue: at each ply it keeps the
    /// [`beam`](Search::with_beam) best positions of *all* lines of play, and merges equal ones. So it expands
    /// at most `beam × depth` nodes, and can afford to go to the end of the preview.
    ///
    /// ```
    /// use lanefall_engine::{Lookahead, Search};
    ///
    /// let search = Search::to_depth(6)?.with_lookahead(Lookahead::Queue).with_beam(100.try_into().ok());
    /// # Ok::<(), lanefall_engine::DepthError>(())
    /// ```
    Queue,
}

/// How far and how wide an agent looks ahead.
///
/// A sequence of moves is worth the weighted board features of its last board, plus the weighted move
/// features of all its moves. A sequence that loses the game has a value far below any other, so the
/// move that is least likely to lose always wins.
///
/// ```
/// use lanefall_engine::{Search, Lookahead};
///
/// let cautious = Search::to_depth(2)?.with_lookahead(Lookahead::Worst);
/// assert_eq!(cautious.depth(), 2);
/// # Ok::<(), lanefall_engine::DepthError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Search {
    depth: u8,
    lookahead: Lookahead,
    beam: Option<NonZeroU8>,
}

/// The depth of a search is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("the depth is {0}, but must be from 1 to {max}", max = Search::MAX_DEPTH)]
pub struct DepthError(u8);

impl Search {
    /// No lookahead: the agent places only the current piece.
    pub const GREEDY: Self = Self { depth: 1, lookahead: Lookahead::Mean, beam: None };

    /// The greatest depth. Each step deeper costs about 160 times as much, or 7 times the beam.
    pub const MAX_DEPTH: u8 = 6;

    /// Places `depth` pieces for each decision.
    pub const fn to_depth(depth: u8) -> Result<Self, DepthError> {
        match depth {
            1..=Self::MAX_DEPTH => Ok(Self { depth, ..Self::GREEDY }),
            _ => Err(DepthError(depth)),
        }
    }

    /// Sets how unknown pieces count.
    pub const fn with_lookahead(self, lookahead: Lookahead) -> Self {
        Self { lookahead, ..self }
    }

    /// Narrows the search. In each position it looks further only after the `beam` placements that the
    /// evaluator values most, counting placements that use hold. The last level always tries every
    /// placement, so at depth 1 a beam does nothing. With no beam, it follows at most 68.
    pub const fn with_beam(self, beam: Option<NonZeroU8>) -> Self {
        Self { beam, ..self }
    }

    /// The pieces placed for each decision.
    #[inline]
    pub const fn depth(self) -> u8 {
        self.depth
    }

    /// How unknown pieces count.
    pub const fn lookahead(self) -> Lookahead {
        self.lookahead
    }

    /// The width of the beam, if there is one.
    pub const fn beam(self) -> Option<NonZeroU8> {
        self.beam
    }

    /// The number of positions in a ply, if this is a beam search through the queue.
    #[inline]
    pub(crate) fn queue_width(self) -> Option<u8> {
        let is_queue = self.lookahead == Lookahead::Queue;
        (is_queue && self.depth > 1).then(|| self.beam.map_or(MAX_SCORED as u8, NonZeroU8::get))
    }
}

impl Default for Search {
    fn default() -> Self {
        Self::GREEDY
    }
}
