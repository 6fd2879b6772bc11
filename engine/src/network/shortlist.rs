//! Picks the placements that a network judges.
//!
//! Most placements are plainly bad, and a linear evaluator tells so for a tenth of the cost. Those
//! that are left are gathered from all boards into full vectors.

use super::Network;
use crate::columns::Columns;
use crate::evaluator::Branches;
use crate::kernel::{Query, Sight, is_fatal};
use crate::lanes::MAX_LANES;
use crate::{Backend, Evaluator, Piece, Placement, Position};

/// A board, and who is to judge the drops on it.
type Seat<'a> = (&'a Columns, &'a Evaluator<'a>);

/// A placement on the shortlist.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// Which of the boards it is on.
    pub seat: usize,
    pub placement: Placement,
    /// The board that it leaves.
    pub after: Columns,
    pub value: i32,
}

/// The first of the best placements on each of at most [`MAX_LANES`] boards. Their evaluators need
/// not be networks.
pub(crate) fn choose(
    backend: Backend,
    seats: &[Seat<'_>],
    height: u8,
    piece: Piece,
) -> [Option<Placement>; MAX_LANES] {
    let (mut choices, mut values) = ([None; _], [i32::MIN; MAX_LANES]);
    judge(backend, seats, height, piece, false, &mut |candidate| {
        if candidate.value > values[candidate.seat] {
            values[candidate.seat] = candidate.value;
            choices[candidate.seat] = Some(candidate.placement);
        }
    });
    choices
}

/// The value of the best placement on each board; a fatal one where they all lose.
pub(crate) fn best_values(
    backend: Backend,
    seats: &[Seat<'_>],
    height: u8,
    piece: Piece,
) -> [i32; MAX_LANES] {
    let mut values = [i32::MIN; _];
    judge(backend, seats, height, piece, true, &mut |candidate| {
        values[candidate.seat] = candidate.value.max(values[candidate.seat]);
    });
    values
}

/// Turns the linear evaluator's values into the network's, under any rules. Placements that are not
/// shortlisted go just below those that are, in about the order that they had.
#[inline(never)]
pub(crate) fn revalue(
    backend: Backend,
    network: &Network<'_>,
    position: &Position,
    branches: &mut Branches,
) {
    let best = branches.iter().fold(i32::MIN, |best, branch| best.max(branch.value as i32));
    let reach = reach(&position.columns, position.rules.height());
    // Until the lowest of the shortlist is known, the others wait as their gap below this.
    const UNJUDGED: i64 = i64::MIN / 2;
    let mut listed = branches.iter_mut().filter_map(|branch| match best - branch.value as i32 {
        gap if gap <= network.header.margin => Some(branch),
        gap => {
            branch.value = UNJUDGED - i64::from(gap >> 8);
            None
        }
    });
    let mut lowest = i64::MAX;
    loop {
        let mut batch: heapless::Vec<_, MAX_LANES> = listed.by_ref().take(MAX_LANES).collect();
        if batch.is_empty() {
            break;
        }
        let sights = batch.iter_mut().map(|branch| {
            let (played, after) = position.lock(branch.placement);
            let (sight, extra) = network.sight(reach, played, &after);
            branch.value = extra.into();
            sight
        });
        let values = backend.network_values(&sights.collect::<heapless::Vec<_, MAX_LANES>>());
        for (branch, value) in batch.iter_mut().zip(values) {
            branch.value += i64::from(value);
            lowest = lowest.min(branch.value);
        }
    }
    for branch in branches.iter_mut().filter(|branch| branch.value <= UNJUDGED) {
        branch.value += lowest - 1 - UNJUDGED;
    }
}

/// The highest that a piece can take a stack, on a board of some height.
fn reach(columns: &Columns, height: u8) -> u8 {
    (columns.stack() + 4).min(height)
}

/// Shows `each` every shortlisted classic drop, those of one board in tie order. Unless `exact`, one
/// that has no rival is not worth the network's time, and gets the value 0.
pub(crate) fn judge(
    backend: Backend,
    seats: &[Seat<'_>],
    height: u8,
    piece: Piece,
    exact: bool,
    each: &mut dyn FnMut(&Candidate),
) {
    let queries =
        seats.iter().map(|&(columns, evaluator)| Query { columns, linear: evaluator.linear });
    let queries: heapless::Vec<_, MAX_LANES> = queries.collect();
    let mut linear = [[0; _]; MAX_LANES];
    backend.values_each(&queries, height, piece, &mut linear);
    let mut waiting = Waiting { candidates: heapless::Vec::new(), sights: heapless::Vec::new() };
    for (seat, (&(columns, evaluator), values)) in seats.iter().zip(&linear).enumerate() {
        let values = &values[..piece.drop_count()];
        let best = values.iter().fold(i32::MIN, |best, &value| best.max(value));
        if is_fatal(best) {
            continue;
        }
        let least = best - evaluator.network().map_or(0, |network| network.header.margin);
        let listed = values
            .iter()
            .rev()
            .fold(0u64, |listed, &value| listed << 1 | u64::from(value >= least));
        let network = evaluator.network().filter(|_| exact || listed & (listed - 1) != 0);
        let reach = reach(columns, height);
        for index in crate::kernel::set_bits(listed) {
            let (placement, mut after) = (columns.drop(piece, index), *columns);
            let played = after.lock(placement);
            let Some(network) = network else {
                each(&Candidate { seat, placement, after, value: 0 });
                continue;
            };
            let (sight, value) = network.sight(reach, played, &after);
            let candidate = Candidate { seat, placement, after, value };
            let pushed =
                waiting.candidates.push(candidate).is_ok() && waiting.sights.push(sight).is_ok();
            debug_assert!(pushed);
            if waiting.candidates.is_full() {
                waiting.flush(backend, each);
            }
        }
    }
    if !waiting.candidates.is_empty() {
        waiting.flush(backend, each);
    }
}

/// Candidates that wait for a vector to fill.
struct Waiting<'a> {
    candidates: heapless::Vec<Candidate, MAX_LANES>,
    sights: heapless::Vec<Sight<'a>, MAX_LANES>,
}

impl Waiting<'_> {
    fn flush(&mut self, backend: Backend, each: &mut dyn FnMut(&Candidate)) {
        for (candidate, value) in
            self.candidates.iter_mut().zip(backend.network_values(&self.sights))
        {
            candidate.value += value;
            each(candidate);
        }
        self.candidates.clear();
        self.sights.clear();
    }
}
