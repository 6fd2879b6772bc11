//! Thinking ahead: rounds of beam search in one position, each with a larger budget than the last.

use std::cell::Cell;

use lanefall_engine::unstable::versus::{
    BeamState, Budget, Memory, WORDS_PER_STATE, foresee, queue_width,
};
use lanefall_engine::{Agent, Placement, Position};

/// The budgets of the rounds after the agent's own search. Each takes about two and a half times as long as the one
/// before, and spends most of that past the queue, where matches show that it gains the most.
const BUDGETS: [Budget; 6] = [
    Budget { width: 160, futures: 7, plies: 3, future_width: 32 },
    Budget { width: 256, futures: 12, plies: 3, future_width: 64 },
    Budget { width: 512, futures: 16, plies: 3, future_width: 128 },
    Budget { width: 1024, futures: 24, plies: 3, future_width: 256 },
    Budget { width: 2048, futures: 32, plies: 4, future_width: 384 },
    Budget { width: 4096, futures: 48, plies: 4, future_width: 768 },
];

/// The result of the last round of thought about a position that has ended, and the memory for the next.
#[derive(Debug)]
pub(crate) struct Thought {
    /// The width of the agent's own search, which is the first round.
    own_width: usize,
    /// The rounds that have ended.
    rounds: usize,
    best: Vec<Placement>,
    states: Vec<[BeamState; 2]>,
    words: Vec<[u64; WORDS_PER_STATE]>,
    ends: Vec<BeamState>,
}

impl Thought {
    /// The number of rounds, after which there is nothing left to think about.
    pub const ROUNDS: usize = 1 + BUDGETS.len();

    /// Returns `None` for an agent that has no beam search.
    pub fn of(agent: &Agent<'_>) -> Option<Self> {
        let own_width = queue_width(agent.search())?.into();
        let (rounds, best, states, words, ends) = Default::default();
        Some(Self { own_width, rounds, best, states, words, ends })
    }

    /// Forgets the result, because the position has changed.
    pub fn forget(&mut self) {
        self.rounds = 0;
    }

    /// The best moves, if a round has ended.
    pub fn best(&self) -> Option<&[Placement]> {
        (self.rounds > 0).then_some(&self.best)
    }

    pub fn is_finished(&self) -> bool {
        self.rounds == Self::ROUNDS
    }

    /// Runs the next round. If `should_stop` returns true, the round is abandoned and nothing changes.
    pub fn go_on(
        &mut self,
        agent: &Agent<'_>,
        position: &Position,
        should_stop: &dyn Fn() -> bool,
    ) {
        self.run_round(self.rounds + 1, agent, position, should_stop);
    }

    /// Runs one round, counted from 1. No round depends on those before it.
    pub fn run_round(
        &mut self,
        round: usize,
        agent: &Agent<'_>,
        position: &Position,
        should_stop: &dyn Fn() -> bool,
    ) {
        let own = Budget { width: self.own_width, futures: 0, plies: 0, future_width: 0 };
        let budget = round.checked_sub(2).map_or(own, |nth| BUDGETS[nth]);
        let budget = Budget { width: budget.width.max(own.width), ..budget };
        if self.states.len() < budget.width {
            self.states.resize_with(budget.width, Default::default);
            self.words.resize_with(budget.width, Default::default);
            self.ends.resize_with(budget.width, Default::default);
        }
        let is_abandoned = Cell::new(false);
        let should_stop = || {
            is_abandoned.set(should_stop());
            is_abandoned.get()
        };
        let memory =
            Memory { states: &mut self.states, words: &mut self.words, ends: &mut self.ends };
        let best = foresee(agent, position, budget, memory, &should_stop);
        if !is_abandoned.get() {
            (self.rounds, self.best) = (round, best.collect());
        }
    }
}
