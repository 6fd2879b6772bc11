//! Beam search through the pieces that are known.
//!
//! ```text
//! ply 0      ○                    each state of the beam scores all its placements,
//!          ╱ │ ╲                  with the current piece and with the one in hold
//! ply 1   ●  ●  ●  ·  ·
//!        ╱│  │╲  ╲                the best of all children become the next beam,
//! ply 2  ● ·  · ●  ●  ·           and equal states are merged
//! ```
//!
//! Expectimax follows a few placements of *every* node, so its cost grows exponentially with the depth. Here
//! the states of a ply compete with each other, and a search expands at most `width × depth` nodes. Both
//! searches get their moves and values from [`Evaluate::score`].
//!
//! A child starts as one word, a [`Candidate`], and only the best candidates are played. Candidates are totally
//! ordered, so the result depends on nothing but the position, the depth and the width.

use super::expectimax::{LOSS, VALUE_SCALE};
use crate::board::columns::Columns;
use crate::eval::Evaluate;
use crate::eval::scored::{MAX_SCORED, Scored, ScoredList};
use crate::rules::scoring::ScoreState;
use crate::{Backend, Evaluator, Piece, Placement, Position, Rules, Spin};

/// The widest beam that takes little enough stack for a microcontroller: about 12 KB.
pub const NARROW_BEAM: usize = MAX_SCORED;

/// The words that a search needs for each unit of width: four for candidates, and two for the hash table.
pub const WORDS_PER_STATE: usize = 6;

/// What differs between the positions of one ply.
#[derive(Clone, Copy, Debug)]
pub struct BeamState {
    columns: Columns,
    scoring: ScoreState,
    held: Option<Piece>,
    /// The first move of the line of play that led here.
    pub(super) first: Placement,
    /// The sum of the rewards of that line's moves.
    reward: i32,
    /// That sum, plus the value of the last board.
    pub(super) value: i32,
}

impl Default for BeamState {
    fn default() -> Self {
        let (columns, scoring) = (Columns::default(), ScoreState::new(Rules::default()));
        Self { columns, scoring, held: None, first: Placement::FILLER, reward: 0, value: 0 }
    }
}

impl BeamState {
    /// The state of a position in which no move has been played.
    #[inline]
    pub(super) fn of(&Position { columns, scoring, held, .. }: &Position) -> Self {
        Self { columns, scoring, held, ..Self::default() }
    }

    /// Copies into a position of the same ply the parts that differ between states.
    #[inline]
    pub(super) fn load(&self, position: &mut Position) {
        (position.columns, position.scoring, position.held) =
            (self.columns, self.scoring, self.held);
    }

    /// A hash that is never zero. States with the same hash are taken to be equal.
    fn hash(&self) -> u64 {
        let held = self.held.map_or(7, |piece| piece as u8);
        let start =
            u32::from_le_bytes([held, self.scoring.combo, self.scoring.back_to_back.into(), 1]);
        let mix = |hash: u64, &[left, right]: &[u32; 2]| {
            let mixed = (hash ^ (u64::from(left) << 32 | u64::from(right)))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15);
            // A stack is in the high bits of its columns, and a product moves bits only upward.
            (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(29)
        };
        self.columns.0.as_chunks().0.iter().fold(start.into(), mix) | 1
    }
}

/// A placement from a state of the beam, in one word. A smaller word is a better candidate: it has a
/// higher value, or else an earlier parent.
///
/// ```text
/// bits   63-32           31-16    15-13   12-11      10-7   6-2   1-0
///        value, negated  parent   piece   rotation   x      y     spin
/// ```
#[derive(Clone, Copy)]
struct Candidate(u64);

impl Candidate {
    #[inline]
    fn new(
        value: i32,
        parent: usize,
        Placement { piece, rotation, x, y, spin }: Placement,
    ) -> Self {
        let [rotation, x, y] = [rotation, x, y].map(u32::from);
        let placement = (piece as u32) << 13 | rotation << 11 | x << 7 | y << 2 | spin as u32;
        let rank = (value ^ i32::MAX).cast_unsigned();
        Self(u64::from(rank) << 32 | u64::from((parent as u32) << 16 | placement))
    }

    #[inline]
    fn value(self) -> i32 {
        (self.0 >> 32) as i32 ^ i32::MAX
    }

    fn parent(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    fn placement(self) -> Placement {
        let field = |low: u32, bits: u32| (self.0 as u32 >> low & ((1 << bits) - 1)) as u8;
        Placement {
            piece: Piece::ALL[usize::from(field(13, 3))],
            rotation: field(11, 2),
            x: field(7, 4),
            y: field(2, 5),
            spin: [Spin::None, Spin::Mini, Spin::Full][usize::from(field(0, 2))],
        }
    }
}

/// The states of one ply, and the memory in which a search finds those of the next.
pub(super) struct Beam<'m> {
    states: &'m mut [BeamState],
    count: usize,
    next: &'m mut [BeamState],
    candidates: &'m mut [u64],
    table: &'m mut [u64],
}

impl<'m> Beam<'m> {
    /// A beam that begins with some states. Its width is the length of `states` and of `words`, and is from 1 to 65,536.
    #[inline]
    pub fn new(
        first: &[BeamState],
        states: &'m mut [[BeamState; 2]],
        words: &'m mut [[u64; WORDS_PER_STATE]],
    ) -> Self {
        let width = states.len();
        let (states, next) = states.as_flattened_mut().split_at_mut(width);
        let (candidates, table) = words.as_flattened_mut().split_at_mut(4 * width);
        states[..first.len()].copy_from_slice(first);
        Self { states, count: first.len(), next, candidates, table }
    }

    /// The states, best first.
    #[inline]
    pub fn states(&self) -> &[BeamState] {
        &self.states[..self.count]
    }

    /// Whether every line of play begins with the same move.
    #[inline]
    pub fn is_unanimous(&self) -> bool {
        self.states().iter().all(|state| state.first == self.states[0].first)
    }
}

/// How a ply, or a series of plies, ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Played,
    /// No state has a move. The beam is as it was before that ply.
    Lost,
    Abandoned,
}

pub(super) struct QueueSearch<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub backend: Backend,
    pub depth: u8,
    /// The move that every line of play must begin with, if there is one.
    pub first: Option<Placement>,
    /// Whether only the best move is wanted. The search then ends once all its states agree on that.
    pub wants_only_best: bool,
    /// Returns true to abandon the search, which then lists no move.
    pub should_stop: &'a dyn Fn() -> bool,
}

impl QueueSearch<'_> {
    /// [`search_in`](Self::search_in), with its memory on the stack.
    pub fn search(&self, root: &Position, width: u8, list: &mut ScoredList) {
        match usize::from(width) {
            width @ ..=NARROW_BEAM => self.search_on_stack::<NARROW_BEAM>(root, width, list),
            width => self.search_on_stack::<{ u8::MAX as usize }>(root, width, list),
        }
    }

    #[inline(never)]
    fn search_on_stack<const MOST: usize>(
        &self,
        root: &Position,
        width: usize,
        list: &mut ScoredList,
    ) {
        let (mut states, mut words) =
            ([[BeamState::default(); 2]; MOST], [[0; WORDS_PER_STATE]; MOST]);
        self.search_in(root, &mut states[..width], &mut words[..width], list);
    }

    /// Fills `list`, in tie order, with the first moves of the lines of play that are in the last beam.
    /// Each gets the value of its best line. The width is the length of `states` and of `words`, and is from
    /// 1 to 65,536.
    #[inline(never)]
    fn search_in(
        &self,
        root: &Position,
        states: &mut [[BeamState; 2]],
        words: &mut [[u64; WORDS_PER_STATE]],
        list: &mut ScoredList,
    ) {
        let mut position = with_known_pieces(root);
        let mut beam = Beam::new(&[BeamState::of(&position)], states, words);
        match self.play_queue(&mut position, &mut beam) {
            Ending::Abandoned => {}
            ending => self.list_first_moves(root, beam.states(), ending == Ending::Lost, list),
        }
    }

    /// Lists the first move of the lines that end in some `states`, each with the value of its best line.
    #[inline]
    pub fn list_first_moves(
        &self,
        root: &Position,
        states: &[BeamState],
        is_lost: bool,
        list: &mut ScoredList,
    ) {
        let loss = if is_lost { LOSS } else { 0 };
        // The first ply scored no more moves than any list holds.
        list.extend(root.placements().filter_map(|placement| {
            let lines = states.iter().filter(|state| state.first == placement);
            let best = lines.map(|state| self.final_value(state)).max()?;
            Some(Scored { placement, value: (i64::from(best) + loss) * VALUE_SCALE })
        }));
    }

    /// The value of a line of play that goes no further. A combo counts for nothing there. The same moves in another
    /// order often reach the same board, so the search would otherwise put off a clear to its last ply, move after move.
    #[inline]
    pub fn final_value(&self, state: &BeamState) -> i32 {
        state.value - self.evaluator.model.combo_value(state.scoring.combo)
    }

    /// Plays the plies of a position [with its known pieces](with_known_pieces). Its current piece is then the last
    /// that was taken from the queue.
    #[inline]
    pub fn play_queue(&self, position: &mut Position, beam: &mut Beam<'_>) -> Ending {
        let mut ply = 0;
        loop {
            let ending = self.play_ply(position, ply == 0, beam);
            ply += 1;
            let is_decided = self.wants_only_best && beam.is_unanimous();
            if ending != Ending::Played || is_decided || ply == self.depth || !position.take_next()
            {
                return ending;
            }
        }
    }

    /// Replaces the states of the beam by the best that placing the position's current piece, or the one in hold, leads to.
    #[inline]
    pub fn play_ply(&self, position: &mut Position, is_first: bool, beam: &mut Beam<'_>) -> Ending {
        let (parents, only) = (&beam.states[..beam.count], self.first.filter(|_| is_first));
        match self.best_candidates(position, parents, only, beam.candidates) {
            None => Ending::Abandoned,
            Some([]) => Ending::Lost,
            Some(best) => {
                beam.count =
                    self.play_candidates(position, is_first, parents, best, beam.table, beam.next);
                core::mem::swap(&mut beam.states, &mut beam.next);
                Ending::Played
            }
        }
    }

    /// Scores the placements of every state, and returns the best, in order. They are twice as many as the
    /// beam holds, because many will prove equal. `only` is the one placement to consider, if any. Returns
    /// `None` if the search is abandoned.
    #[inline(never)]
    fn best_candidates<'c>(
        &self,
        position: &mut Position,
        beam: &[BeamState],
        only: Option<Placement>,
        candidates: &'c mut [u64],
    ) -> Option<&'c [u64]> {
        let kept = candidates.len() / 2;
        // Once the buffer has been full, a candidate must beat the worst candidate that was kept.
        let (mut count, mut threshold) = (0, i32::MIN);
        let mut moves = heapless::Vec::<_, MAX_SCORED>::new();
        for (parent, state) in beam.iter().enumerate() {
            if parent % 16 == 15 && (self.should_stop)() {
                return None;
            }
            state.load(position);
            moves.clear();
            self.evaluator.model.score(self.backend, position, &mut moves);
            for scored in &moves {
                let value = state.reward.saturating_add(scored.value as i32);
                if value >= threshold && only.is_none_or(|only| only == scored.placement) {
                    candidates[count] = Candidate::new(value, parent, scored.placement).0;
                    count += 1;
                    if count == candidates.len() {
                        sort(candidates);
                        (count, threshold) = (kept, Candidate(candidates[kept - 1]).value());
                    }
                }
            }
        }
        sort(&mut candidates[..count]);
        Some(&candidates[..count.min(kept)])
    }

    /// Plays candidates until `next` is full, and leaves out any that leads to the same state as a better
    /// one. Returns the number of states.
    #[inline(never)]
    fn play_candidates(
        &self,
        position: &Position,
        is_first_ply: bool,
        beam: &[BeamState],
        candidates: &[u64],
        table: &mut [u64],
        next: &mut [BeamState],
    ) -> usize {
        table.fill(0);
        let (mut before, mut count) = (*position, 0);
        for candidate in candidates.iter().copied().map(Candidate) {
            let (parent, placement) = (&beam[candidate.parent()], candidate.placement());
            parent.load(&mut before);
            let mut after = before;
            let played = after.play(placement).0;
            let reward = self.evaluator.model.reward_between(&before, played, &after);
            next[count] = BeamState {
                columns: after.columns,
                scoring: after.scoring,
                held: after.held,
                first: if is_first_ply { placement } else { parent.first },
                reward: parent.reward.saturating_add(reward),
                value: candidate.value(),
            };
            count += usize::from(insert(table, next[count].hash()));
            if count == next.len() {
                break;
            }
        }
        count
    }
}

/// Sorts packed candidates, the best first. A microcontroller's beam is narrow, so it sorts by insertion,
/// which takes 5 KB less flash than the core library's sort.
fn sort(candidates: &mut [u64]) {
    if !cfg!(any(target_os = "none", feature = "compact")) {
        return candidates.sort_unstable();
    }
    for sorted in 1..candidates.len() {
        let candidate = candidates[sorted];
        let place = candidates[..sorted].partition_point(|&better| better < candidate);
        candidates.copy_within(place..sorted, place + 1);
        candidates[place] = candidate;
    }
}

/// Adds a hash to a table with open addressing that is not full. Returns false if it was there already.
#[inline]
fn insert(table: &mut [u64], hash: u64) -> bool {
    let mut index = (((hash >> 32) * table.len() as u64) >> 32) as usize;
    while table[index] != 0 && table[index] != hash {
        index = if index + 1 == table.len() { 0 } else { index + 1 };
    }
    core::mem::replace(&mut table[index], hash) == 0
}

/// A position with the same moves, in which every move takes one piece from the queue, and whose preview
/// includes the pieces that the randomizer leaves no doubt about, such as the last of a bag.
pub(super) fn with_known_pieces(root: &Position) -> Position {
    let mut position = *root;
    // An empty hold is as good as one that holds the current piece, with the next in hand.
    if position.rules.has_hold() && position.held.is_none() && position.take_next() {
        position.held = Some(root.piece);
    }
    while !position.preview.holds_more_than(Rules::MAX_PREVIEW - 1) {
        let weights = position.randomizer.piece_weights(&position.rules);
        let mut possible = Piece::ALL.into_iter().filter(|&piece| weights[piece as usize] > 0);
        match (possible.next(), possible.next()) {
            (Some(certain), None) => position.reveal(certain),
            _ => break,
        }
    }
    position
}
