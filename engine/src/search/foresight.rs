//! The [beam search](super::beam) for a caller with time and memory to spare. It goes on past the end of the queue.
//!
//! ```text
//!                                      ┌─► future 1:  S, L, T ─► the regret of each first move ─┐
//! root ─► the queue ─► the best ends ──┼─► future 2:  I, S, O ─► the regret of each first move ─┼─► sum
//!                                      └─► …                                                    ┘
//! ```
//!
//! A *future* is a few more pieces that the randomizer could deal. The best lines of play go on through each future, as one
//! beam. A first move's *regret* there is how far its best line ends below the best of all, and the move with the least
//! regret over all futures is chosen. So a move that leaves several good lines beats one that leaves a single, slightly
//! better line.
//!
//! The futures follow a fixed sequence, so the result depends on nothing but the position and the [`Budget`].

use super::beam::{Beam, BeamState, Ending, QueueSearch, WORDS_PER_STATE, with_known_pieces};
use super::expectimax::LOSS;
use crate::eval::scored::ScoredList;
use crate::{Piece, Position};

/// The fractional parts of the golden ratio, √2, √3 and √7, times 2³². The multiples of these steps spread the pieces of
/// any number of futures evenly, and independently for each ply.
const STEPS: [u32; Budget::MOST_PLIES] = [0x9e37_79b9, 0x6a09_e667, 0xbb67_ae85, 0xa54f_f53a];

/// How much a search does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The width of the beam through the queue, from 1 to 65,536.
    pub width: usize,
    /// The futures that the search goes on through. With none, it ends with the queue.
    pub futures: u16,
    /// The pieces in a future, up to [`MOST_PLIES`](Self::MOST_PLIES).
    pub plies: usize,
    /// The width of the beam through a future, from 1 to `width`.
    pub future_width: usize,
}

impl Budget {
    /// The most pieces in a future.
    pub const MOST_PLIES: usize = 4;
}

/// The caller's memory for a search. `states` and `words` are at least as long as its width, and `ends` as the width
/// through a future.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are described together")]
pub struct Memory<'m> {
    pub states: &'m mut [[BeamState; 2]],
    pub words: &'m mut [[u64; WORDS_PER_STATE]],
    pub ends: &'m mut [BeamState],
}

impl QueueSearch<'_> {
    /// Fills `list`, in tie order, with the first moves of the best lines of play. Only the order of their values has a
    /// meaning. The list stays empty if the search is abandoned.
    pub(super) fn foresee(
        &self,
        root: &Position,
        Budget { width, futures, plies, future_width }: Budget,
        Memory { states, words, ends }: Memory<'_>,
        list: &mut ScoredList,
    ) {
        let mut position = with_known_pieces(root);
        let mut beam =
            Beam::new(&[BeamState::of(&position)], &mut states[..width], &mut words[..width]);
        match self.play_queue(&mut position, &mut beam) {
            Ending::Abandoned => return,
            // With an empty hold, a future would offer a piece for it that the real game does not show.
            Ending::Played
                if futures > 0 && (position.held.is_some() || !root.rules.has_hold()) => {}
            ending => {
                return self.list_first_moves(root, beam.states(), ending == Ending::Lost, list);
            }
        }
        let ends = &mut ends[..future_width.min(beam.states().len())];
        ends.copy_from_slice(&beam.states()[..ends.len()]);
        self.list_first_moves(root, ends, false, list);
        if list.len() == 1 {
            return;
        }

        list.iter_mut().for_each(|scored| scored.value = 0);
        let mut regrets = heapless::Vec::<i64, 256>::new();
        for nth in 1..=futures {
            let mut position = with_future(position, nth.into(), plies);
            let mut beam = Beam::new(ends, &mut states[..future_width], &mut words[..future_width]);
            regrets.clear();
            regrets.extend(list.iter().map(|_| 0));
            for _ in 0..plies {
                position.take_next();
                let is_deadly = beam.states().iter().any(|state| tops_out(state, position));
                match self.play_ply(&mut position, false, &mut beam) {
                    Ending::Abandoned => return list.clear(),
                    Ending::Lost => break,
                    Ending::Played => {
                        self.update_regrets(beam.states(), is_deadly, list, &mut regrets);
                    }
                }
            }
            for (scored, regret) in list.iter_mut().zip(&regrets) {
                scored.value -= regret;
            }
        }
    }

    /// Sets the regret of each move in `list` after a ply. A move whose lines have all left the beam keeps the regret that
    /// it had, unless the worst line in the beam is further behind than that. If the ply `is_deadly` to some line, such a
    /// move counts as a loss.
    fn update_regrets(
        &self,
        states: &[BeamState],
        is_deadly: bool,
        list: &ScoredList,
        regrets: &mut [i64],
    ) {
        let value = |state: &BeamState| i64::from(self.final_value(state));
        let [best, worst] = [states.iter().map(value).max(), states.iter().map(value).min()]
            .map(Option::unwrap_or_default);
        let least_if_gone = if is_deadly { -LOSS } else { best - worst };
        for (scored, regret) in list.iter().zip(regrets) {
            let own =
                states.iter().filter(|state| state.first == scored.placement).map(value).max();
            *regret = own.map_or((*regret).max(least_if_gone), |own| best - own);
        }
    }
}

/// Whether a state has no move in a position of its ply.
fn tops_out(state: &BeamState, mut position: Position) -> bool {
    state.load(&mut position);
    position.columns.max_height() + 4 > position.rules.height()
        && position.placements().next().is_none()
}

/// A position with at least `plies` pieces in its preview. Those that are added make the `nth` future.
fn with_future(mut position: Position, nth: u32, plies: usize) -> Position {
    for step in STEPS.into_iter().take(plies.saturating_sub(position.preview().count())) {
        let weights = position.randomizer.piece_weights(&position.rules);
        let mut tickets = Piece::ALL
            .into_iter()
            .flat_map(|piece| core::iter::repeat_n(piece, weights[piece as usize].into()));
        let count = u64::from(weights.iter().sum::<u8>());
        let drawn = tickets.nth(((u64::from(step.wrapping_mul(nth)) * count) >> 32) as usize);
        position.reveal(drawn.expect("the share is below 1, and a randomizer always has a piece"));
    }
    position
}
