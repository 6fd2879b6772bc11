//! Picks the placements that a network judges.
//!
//! Most placements are plainly bad, and a linear evaluator tells so for a tenth of the cost. This is
//! for one position under any rules. The batch kernel has its own way for classic drops on many.

use super::Network;
use crate::columns::Columns;
use crate::evaluator::{Branch, Branches, first_best};
use crate::lanes::MAX_LANES;
use crate::shape::MAX_DROPS;
use crate::{Backend, Placement, Position};

/// The first of the best classic drops, given the linear evaluator's `values` and the `best` of them.
#[inline(never)]
pub(crate) fn choose_drop(
    backend: Backend,
    network: &Network<'_>,
    position: &Position,
    values: &[i32],
    best: i32,
) -> Option<Placement> {
    let mut listed = heapless::Vec::<_, MAX_DROPS>::new();
    for (index, &value) in values.iter().enumerate() {
        if value >= best - network.header.margin {
            let placement = position.columns.drop(position.piece, index);
            listed.extend([Branch { placement, value: value.into() }]);
        }
    }
    if listed.len() > 1 {
        revalue(backend, network, position, &mut listed);
    }
    first_best(&listed)
}

/// Turns the linear evaluator's values into the network's. Placements that are not shortlisted go
/// just below those that are, in about the order that they had.
#[inline(never)]
pub(crate) fn revalue(
    backend: Backend,
    network: &Network<'_>,
    position: &Position,
    branches: &mut Branches,
) {
    let header = &network.header;
    let best = branches.iter().fold(i32::MIN, |best, branch| best.max(branch.value as i32));
    let kept = header.kept_in_sight(position.columns.stack(), position.rules.height());
    // Until the lowest of the shortlist is known, the others wait as their gap below this.
    const UNJUDGED: i64 = i64::MIN / 2;
    let mut listed = branches.iter_mut().filter_map(|branch| match best - branch.value as i32 {
        gap if gap <= header.margin => Some(branch),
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
        let mut boards = [Columns::default(); MAX_LANES];
        for (board, branch) in boards.iter_mut().zip(&mut batch) {
            let (played, after) = position.lock(branch.placement);
            let unseen = after.stack().max(kept).saturating_sub(header.height);
            *board = Columns(after.0.map(|column| column << unseen));
            branch.value = header.extra(played.lines, played.placement.spin, unseen).into();
        }
        let values = backend.network_values(&boards[..batch.len()], network);
        for (branch, value) in batch.iter_mut().zip(values) {
            branch.value += i64::from(value);
            lowest = lowest.min(branch.value);
        }
    }
    for branch in branches.iter_mut().filter(|branch| branch.value <= UNJUDGED) {
        branch.value += lowest - 1 - UNJUDGED;
    }
}
