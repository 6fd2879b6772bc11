//! Picks the placements that a network judges.
//!
//! Most placements are plainly bad, and a linear evaluator tells so for a tenth of the cost. Those
//! that are left are gathered from all boards into full vectors.

use crate::columns::Columns;
use crate::kernel::{Query, Sight, Values, is_fatal};
use crate::lanes::MAX_LANES;
use crate::{Backend, Evaluator, Piece, Placement};

/// A board, and who is to judge the drops on it.
type Seat<'a> = (&'a Columns, &'a Evaluator<'a>);

/// A placement on the shortlist.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// Which of the boards it is on.
    pub seat: usize,
    /// Its number among the drops of its piece.
    index: usize,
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

/// Turns the linear evaluator's values into the network's. Placements that are not shortlisted go
/// just below those that are, in about the order that they had.
pub(crate) fn revalue(
    backend: Backend,
    seat: Seat<'_>,
    height: u8,
    piece: Piece,
    values: &mut Values,
) {
    let (best, mut lowest, mut judged) = (best_of(values, piece), i32::MAX, 0u64);
    let linear = [*values];
    judge_from(backend, &[seat], &linear, height, piece, true, &mut |candidate| {
        values[candidate.index] = candidate.value;
        (lowest, judged) = (lowest.min(candidate.value), judged | 1 << candidate.index);
    });
    for (index, value) in values[..piece.drop_count()].iter_mut().enumerate() {
        if judged >> index & 1 == 0 && !is_fatal(*value) {
            *value = lowest - 1 - ((best - *value) >> 8);
        }
    }
}

/// Shows `each` every shortlisted placement, those of one board in tie order. Unless `exact`, one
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
    judge_from(backend, seats, &linear, height, piece, exact, each);
}

fn best_of(values: &Values, piece: Piece) -> i32 {
    values[..piece.drop_count()].iter().fold(i32::MIN, |best, &value| best.max(value))
}

fn judge_from(
    backend: Backend,
    seats: &[Seat<'_>],
    linear: &[Values],
    height: u8,
    piece: Piece,
    exact: bool,
    each: &mut dyn FnMut(&Candidate),
) {
    let mut waiting = Waiting { candidates: heapless::Vec::new(), sights: heapless::Vec::new() };
    for (seat, (&(columns, evaluator), values)) in seats.iter().zip(linear).enumerate() {
        let best = best_of(values, piece);
        if is_fatal(best) {
            continue;
        }
        let least = best - evaluator.network.as_ref().map_or(0, |network| network.header.margin);
        let values = values[..piece.drop_count()].iter().rev();
        let listed = values.fold(0u64, |listed, &value| listed << 1 | u64::from(value >= least));
        let network = evaluator.network.as_ref().filter(|_| exact || listed & (listed - 1) != 0);
        // On a board higher than its own, a network sees the rows that the piece can reach and as
        // many as it can below them.
        let unseen = network.map_or(0, |network| {
            (columns.stack() + 4).min(height).saturating_sub(network.header.height)
        });
        for index in crate::kernel::set_bits(listed) {
            let (placement, mut after) = (columns.drop(piece, index), *columns);
            after.lock(placement);
            let mut candidate = Candidate { seat, index, placement, after, value: 0 };
            let Some(network) = network else {
                each(&candidate);
                continue;
            };
            candidate.value = -i32::from(unseen) * network.header.row_cost;
            let columns = Columns(after.0.map(|column| column << unseen));
            let pushed = waiting.candidates.push(candidate).is_ok()
                && waiting.sights.push(Sight { columns, network }).is_ok();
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
