//! The terms of versus play: attack, T-slots, a well in any column, and so on.
//!
//! They are apart from the [`Feature`](crate::Feature)s for two reasons. Some depend on more than a move and
//! its board, such as the combo and the piece in hold. And most are measured on the board as it will be once
//! its T-slots are cleared, so that a slot's overhang is not taken for a mistake.

mod board;
mod moves;
mod slots;
mod terms;

pub(crate) use board::measure_board;
pub(crate) use moves::{Heights, Outlook, Supply, combo_term, frames, heights, measure_move};
pub use terms::Term;

use super::Column;
use crate::board::columns::Columns;
use crate::rules::attack::Clear;
use crate::simd::Scalar;
use crate::{Placement, Position, WIDTH};

/// [`measure_board`] with one lane. All its callers share this copy of that long code.
#[inline(never)]
pub(crate) fn measure_one_board(
    columns: &Columns,
    terms: &mut [Scalar; Term::ALL.len()],
) -> (Scalar, [Column<Scalar>; WIDTH]) {
    measure_board(columns.0.map(Scalar), |term, value| terms[term as usize] = value)
}

/// The value of every term for one placement, in the order of [`Term::ALL`].
pub fn measure_terms(position: &Position, placement: Placement) -> [u32; Term::ALL.len()] {
    let (played, columns) = position.lock(placement);
    let mut terms = [Scalar(0); _];
    let (has_slot, _) = measure_one_board(&columns, &mut terms);
    let mut values = terms.map(|term| term.0);
    let clear = Clear::of(played, &columns);
    let add = &mut |term, value: u8| values[term as usize] = value.into();
    measure_move(position, &heights(position), placement, clear, add);
    Supply::of(position).after(position, placement.piece, clear).measure(has_slot.0 != 0, add);
    values
}
