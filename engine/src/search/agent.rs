//! The agent: an evaluator and the settings of a search, which together choose moves.

use core::cmp::Reverse;
use core::marker::PhantomData;

use super::beam::QueueSearch;
use super::expectimax::{self, Executor, Expectimax, Node, VALUE_SCALE};
use super::foresight::{Budget, Memory};
use super::reaction::{Plan, before_reaction};
use crate::eval::Evaluate;
use crate::eval::scored::{MAX_SCORED, Scored, ScoredList, first_best};
use crate::model::value_network::Header;
use crate::rules::Whole;
use crate::{Backend, Evaluator, Game, Move, Piece, Placement, Position, Rules, Search};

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
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Agent<'a> {
    pub(crate) evaluator: Evaluator<'a>,
    pub(crate) search: Search,
    pub(crate) backend: Backend,
}

/// A placement and its value, as [`Agent::rank`] lists them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Ranked {
    /// The placement.
    pub placement: Placement,
    /// Its value, in the evaluator's [units](crate::Weights::unit). Higher is better.
    pub value: f64,
    /// The probability that the game is lost within the depth of the search.
    pub risk: f64,
}

impl<'a> Agent<'a> {
    /// An agent with no lookahead, on the fastest back end.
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

    /// The instruction set that the agent evaluates with.
    #[inline]
    pub const fn backend(&self) -> Backend {
        self.backend
    }

    /// Whether the agent can play by some rules. An agent that presses buttons needs NES rules
    /// with tucks, and finds no placement under any others.
    pub fn suits(&self, rules: Rules) -> bool {
        self.evaluator.model.suits(rules)
    }

    /// The best placement, or `None` if they all lose. Ties go to the first of
    /// [`Position::placements`].
    pub fn choose(&self, position: &Position) -> Option<Placement> {
        self.choose_with(position, &expectimax::sequential)
    }

    fn choose_with(&self, position: &Position, executor: Executor<'_>) -> Option<Placement> {
        let is_simple = self.search.depth() == 1 && !position.rules.has_hold();
        match is_simple && position.playfield().has_classic_drops() {
            true => self.evaluator.model.choose_drop(self.backend, position),
            false => self.choose_by_search(position, executor),
        }
    }

    // This is not inlined, so that greedy play does not pay for its stack frame.
    #[inline(never)]
    fn choose_by_search(&self, position: &Position, executor: Executor<'_>) -> Option<Placement> {
        if self.search.depth() == 1
            && self.search.queue_width().is_none()
            && let Some(drop) = self.evaluator.model.choose_among_drops(self.backend, position)
        {
            return Some(drop);
        }
        let mut list = heapless::Vec::<_, MAX_SCORED>::new();
        self.expand(position, executor, never, Wanted::Best, &mut list);
        first_best(&list)
    }

    /// The placements that do not lose, best first, up to 256 of them. A search with a beam ranks
    /// only the placements in the beam.
    ///
    /// ```
    /// use lanefall_engine::{Agent, Board, Feature, Piece, Position, Rules, Weights};
    ///
    /// let weights = Weights::new(&[(Feature::MaxHeight, -1.0)])?;
    /// let position = Position::new(Rules::default(), &Board::EMPTY, Piece::I)?;
    /// let worst = Agent::new(weights.evaluator()).rank(&position).last().unwrap();
    /// assert_eq!((worst.value * weights.unit()).round(), -4.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rank(&self, position: &Position) -> impl Iterator<Item = Ranked> + use<> {
        let mut list = heapless::Vec::<_, 256>::new();
        self.expand(position, &expectimax::sequential, never, Wanted::All, &mut list);
        ranked(position, list)
    }

    /// Fills `list` with the placements that the agent may choose among, and their values.
    fn expand(
        &self,
        position: &Position,
        executor: Executor<'_>,
        should_stop: impl Fn() -> bool + Sync + Copy,
        wanted: Wanted,
        list: &mut ScoredList,
    ) {
        match (before_reaction(position, self.search), position.preview().next()) {
            (Some(before), Some(next)) => self.react(&before, next, executor, should_stop, list),
            _ => self.search_from(position, executor, should_stop, wanted, list),
        }
    }

    // This is not inlined, so that play without a reaction time does not pay for its stack frame.
    #[inline(never)]
    fn react(
        &self,
        before: &Position,
        next: Piece,
        executor: Executor<'_>,
        should_stop: impl Fn() -> bool + Sync + Copy,
        list: &mut ScoredList,
    ) {
        if let Some(plan) = &self.plan(before, executor, should_stop) {
            plan.adjust(next, list);
        }
    }

    fn plan(
        &self,
        before: &Position,
        executor: Executor<'_>,
        should_stop: impl Fn() -> bool + Sync + Copy,
    ) -> Option<Plan> {
        Plan::new(before, self.search.lookahead(), &|position, list| {
            self.search_from(position, executor, should_stop, Wanted::All, list);
        })
    }

    /// Searches with all that the position shows.
    fn search_from(
        &self,
        position: &Position,
        executor: Executor<'_>,
        should_stop: impl Fn() -> bool + Sync,
        wanted: Wanted,
        list: &mut ScoredList,
    ) {
        let mut room = None;
        let evaluator = self.evaluator_at(position, &mut room);
        if let Some(width) = self.search.queue_width() {
            return self
                .queue_search(evaluator, wanted, &should_stop)
                .search(position, width, list);
        }
        let (model, parts) = (&evaluator.model, PhantomData::<fn() -> Whole>);
        let expectimax =
            Expectimax { model, parts, search: self.search, backend: self.backend, should_stop };
        expectimax.expand(
            &Node { position: *position, reward: 0 },
            self.search.depth(),
            executor,
            list,
        );
    }

    fn queue_search<'s>(
        &'s self,
        evaluator: &'s Evaluator<'a>,
        wanted: Wanted,
        should_stop: &'s dyn Fn() -> bool,
    ) -> QueueSearch<'s> {
        QueueSearch {
            evaluator,
            backend: self.backend,
            depth: self.search.depth(),
            first: None,
            wants_only_best: wanted == Wanted::Best,
            should_stop,
        }
    }

    /// The evaluator for a position's level. A whole search uses its root's evaluator, even past a change
    /// of level, because the values of two evaluators cannot be compared.
    ///
    /// An evaluator that has to be read from a table is put into `room`. Any other is only borrowed,
    /// which spares a small board's stack the copy.
    #[inline]
    fn evaluator_at<'s>(
        &'s self,
        position: &Position,
        room: &'s mut Option<Evaluator<'a>>,
    ) -> &'s Evaluator<'a> {
        *room = self.evaluator.table().and_then(|table| table.evaluator_in(position));
        room.as_ref().unwrap_or(&self.evaluator)
    }
}

/// Which moves the caller of a search needs the values of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Best,
    All,
}

/// Sorts the result of a search, best first.
fn ranked(
    position: &Position,
    mut list: heapless::Vec<Scored, 256>,
) -> impl Iterator<Item = Ranked> + use<> {
    list.sort_unstable_by_key(|scored| {
        let Placement { piece, rotation, x, y, spin } = scored.placement;
        (Reverse(scored.value), piece != position.piece, rotation, x, spin, Reverse(y))
    });
    list.into_iter().map(Ranked::of)
}

impl Ranked {
    fn of(Scored { placement, value }: Scored) -> Self {
        let [value, risk] = [value, expectimax::loss_probability(value)]
            .map(|scaled| scaled as f64 / VALUE_SCALE as f64);
        Self { placement, value, risk }
    }
}

/// What a placement is worth at the agent's whole depth, even if its beam or a reaction time would leave it out. Returns
/// `None` if the placement is not legal.
pub fn rank_one(agent: &Agent<'_>, position: &Position, placement: Placement) -> Option<Ranked> {
    let mut room = None;
    let evaluator = agent.evaluator_at(position, &mut room);
    let (greedy, mut list) = (agent.with_search(Search::GREEDY), heapless::Vec::<_, 256>::new());
    greedy.search_from(position, &expectimax::sequential, never, Wanted::All, &mut list);
    let mut scored = list.into_iter().find(|one| one.placement == placement)?;

    let (model, parts) = (&evaluator.model, PhantomData::<fn() -> Whole>);
    let (search, backend, depth) = (agent.search, agent.backend, agent.search.depth() - 1);
    let expectimax = Expectimax { model, parts, search, backend, should_stop: never };
    let root = Node { position: *position, reward: 0 };
    match search.queue_width() {
        _ if depth == 0 => {}
        None => expectimax.value_by_search(&root, core::slice::from_mut(&mut scored), depth),
        Some(width) => {
            let first = Some(placement);
            let queue = QueueSearch { first, ..agent.queue_search(evaluator, Wanted::All, &never) };
            let mut list = heapless::Vec::<_, 1>::new();
            queue.search(position, width, &mut list);
            scored = *list.first()?;
        }
    }
    Some(Ranked::of(scored))
}

/// The `should_stop` of a search that always runs to its end.
fn never() -> bool {
    false
}

impl Game {
    /// Lets `agent` place the next piece. Returns `None` once the game is over.
    pub fn step(&mut self, agent: &Agent<'_>) -> Option<Move> {
        step_with_executor(self, agent, &expectimax::sequential)
    }
}

/// [`Game::step`], with the searches below the current piece's placements run by `executor`.
#[inline]
pub fn step_with_executor(
    game: &mut Game,
    agent: &Agent<'_>,
    executor: Executor<'_>,
) -> Option<Move> {
    if game.is_over() {
        return None;
    }
    game.advance(agent.choose_with(game.position(), executor))
}

/// [`Agent::choose`], but a search of depth 3 or more is abandoned soon after `should_stop` returns
/// true. The result of an abandoned search means nothing, and the caller must not play it.
pub fn choose_unless_stopped(
    agent: &Agent<'_>,
    position: &Position,
    executor: Executor<'_>,
    should_stop: &(dyn Fn() -> bool + Sync),
) -> Option<Placement> {
    if agent.search.depth() < 3 {
        return agent.choose_with(position, executor);
    }
    let mut list = heapless::Vec::<_, MAX_SCORED>::new();
    agent.expand(position, executor, should_stop, Wanted::Best, &mut list);
    first_best(&list)
}

/// What an agent does under a reaction time, whatever the position's preview. Returns `None` if every placement loses,
/// or if no reaction time changes the agent's play.
pub fn plan(agent: &Agent<'_>, position: &Position) -> Option<Plan> {
    agent.plan(&before_reaction(position, agent.search)?, &expectimax::sequential, never)
}

/// The number of positions in a ply, if a search is a beam search through the queue.
pub fn queue_width(search: Search) -> Option<u8> {
    search.queue_width()
}

/// The first moves of the best lines of a beam search that may go past the queue, best first. The search
/// ends once all its lines begin with the same move. It gives no move if `should_stop` returns true.
pub fn foresee(
    agent: &Agent<'_>,
    position: &Position,
    budget: Budget,
    memory: Memory<'_>,
    should_stop: &dyn Fn() -> bool,
) -> impl Iterator<Item = Placement> + use<> {
    let mut list = heapless::Vec::new();
    agent
        .queue_search(agent.evaluator_at(position, &mut None), Wanted::Best, should_stop)
        .foresee(position, budget, memory, &mut list);
    ranked(position, list).map(|one| one.placement)
}

/// How much each feature that the agent looks at added to the value of a placement.
pub fn contributions(
    agent: &Agent<'_>,
    position: &Position,
    placement: Placement,
) -> impl Iterator<Item = crate::eval::Contribution> + use<> {
    let mut contributions = heapless::Vec::new();
    let explainer = crate::eval::Explainer::new(position, placement);
    agent.evaluator_at(position, &mut None).model.explain(&explainer, &mut contributions);
    contributions.into_iter()
}

/// The buttons that an agent presses on a frame when the current piece is at `falling`. Returns `None` for
/// an agent that chooses placements instead.
pub fn buttons_pressed(
    agent: &Agent<'_>,
    position: &Position,
    falling: Placement,
) -> Option<crate::game::input::Buttons> {
    agent.evaluator_at(position, &mut None).model.buttons(position, falling)
}

/// The header of each value network that an agent has, for any level or speed.
pub fn network_headers(agent: &Agent<'_>) -> impl Iterator<Item = Header> {
    let parts = agent.evaluator.table().into_iter().flat_map(|table| table.evaluators());
    parts.chain([agent.evaluator]).filter_map(|one| Some(one.model.drop_model()?.network?.header))
}

/// About how many cycles a Cortex-M0+ takes to evaluate the placements of one piece.
pub fn cycles_per_piece(agent: &Agent<'_>, rules: Rules) -> u32 {
    let Evaluator { model, parameters } = agent.evaluator;
    let cycles = model.cycles_per_piece(parameters.len() as u32).max(1);
    // Move generation, and evaluating each move from its whole board, take about four times as long.
    cycles.saturating_mul(if rules.set() == crate::RuleSet::Classic && !rules.has_hold() {
        1
    } else {
        4
    })
}
