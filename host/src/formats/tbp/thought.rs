//! Thinking ahead: beam searches of one position, each wider than the last.

use lanefall_engine::unstable::versus::{BeamState, WORDS_PER_STATE, search_queue_in};
use lanefall_engine::{Agent, Placement, Position};

/// The widest beam. It takes 3 MB and about a quarter of a second, and the bot then rests.
const MAX_WIDTH: usize = 16_384;

/// How many times wider each search is than the one before.
const GROWTH: usize = 3;

/// The result of the widest search of the current position that has ended, and the memory for the next.
#[derive(Debug)]
pub(super) struct Thought {
    /// The width of the agent's own search, which comes first.
    first_width: usize,
    /// The width of the search that gave `best`, or 0 before the first.
    width: usize,
    best: Vec<Placement>,
    states: Vec<[BeamState; 2]>,
    words: Vec<[u64; WORDS_PER_STATE]>,
}

impl Thought {
    pub fn new(first_width: u8) -> Self {
        let (width, best, states, words) = Default::default();
        Self { first_width: first_width.into(), width, best, states, words }
    }

    /// Forgets the result, because the position has changed.
    pub fn forget(&mut self) {
        self.width = 0;
    }

    /// The best moves, if a search has ended.
    pub fn best(&self) -> Option<&[Placement]> {
        (self.width > 0).then_some(&self.best)
    }

    pub fn is_finished(&self) -> bool {
        self.width == MAX_WIDTH
    }

    /// Runs the next search. If `should_stop` returns true, it is abandoned and nothing changes.
    pub fn widen(
        &mut self,
        agent: &Agent<'_>,
        position: &Position,
        should_stop: &dyn Fn() -> bool,
    ) {
        let width = (self.width * GROWTH).clamp(self.first_width, MAX_WIDTH);
        if self.states.len() < width {
            self.states.resize_with(width, Default::default);
            self.words.resize_with(width, Default::default);
        }
        let is_abandoned = std::cell::Cell::new(false);
        let should_stop = || {
            is_abandoned.set(should_stop());
            is_abandoned.get()
        };
        let (states, words) = (&mut self.states[..width], &mut self.words[..width]);
        let best = search_queue_in(agent, position, states, words, &should_stop);
        if !is_abandoned.get() {
            (self.width, self.best) = (width, best.collect());
        }
    }
}
