//! The terms that come from a move and the pieces, and not from the board that the move leaves.

use super::Term;
use crate::board::columns::height;
use crate::rules::attack::{AttackTable, Clear};
use crate::{Piece, Placement, Position, Spin, WIDTH};

/// The row that a soft drop starts from.
const SPAWN_ROW: u8 = 20;

/// The longest combo that [`Term::Combo`] tells from a longer one.
const LONG_COMBO: u8 = 6;

/// Passes each term of the move itself to `add`, unless it is zero. `heights` are the [`heights`] of the
/// position.
#[inline(always)]
pub(crate) fn measure_move(
    position: &Position,
    heights: &Heights,
    placement: Placement,
    clear: Clear,
    add: &mut impl FnMut(Term, u8),
) {
    let Clear { lines, spin, is_perfect } = clear;
    if lines > 0 {
        add(Term::Attack, AttackTable::BATTLETRIS.attack(&position.scoring, clear));
        add(Term::PerfectClear, is_perfect.into());
        let kind = match (spin, lines) {
            (_, 4..) => Term::Tetris,
            (Spin::Mini, _) => Term::MiniSpin,
            (Spin::None, 1) => Term::Single,
            (Spin::None, 2) => Term::Double,
            (Spin::None, _) => Term::Triple,
            (Spin::Full, 1) => Term::SpinSingle,
            (Spin::Full, 2) => Term::SpinDouble,
            (Spin::Full, _) => Term::SpinTriple,
        };
        add(kind, 1);
    }
    match placement.piece {
        Piece::T if lines == 0 || spin == Spin::None => add(Term::WastedT, 1),
        Piece::I if lines < 4 => add(Term::WastedI, 1),
        _ => {}
    }
    let (bottom, x) = (&placement.shape().bottom, usize::from(placement.x));
    let is_covered =
        |i: usize| heights[(x + i) % 16].saturating_sub(bottom[i]) > placement.y.into();
    if (spin != Spin::None) | is_covered(0) | is_covered(1) | is_covered(2) | is_covered(3) {
        add(Term::SoftDrop, SPAWN_ROW.saturating_sub(placement.y));
    }
}

/// The height of each column, and then zeros.
pub(crate) type Heights = [u16; 16];

#[inline]
pub(crate) fn heights(position: &Position) -> Heights {
    let mut heights = [0; _];
    for x in 0..WIDTH {
        heights[x] = height(position.columns.0[x]).into();
    }
    heights
}

/// What a position says of the pieces to come, whichever move is played.
pub(crate) struct Supply {
    /// The piece that is left in reserve after playing the current one.
    reserve: Option<Piece>,
    /// The pieces to place after this move until a T is likely to come, other than from hold.
    until_t: u8,
}

impl Supply {
    #[inline]
    pub fn of(position: &Position) -> Self {
        let mut preview = position.preview;
        let reserve = match position.rules.has_hold() {
            true => position.held.or_else(|| preview.next()),
            false => None,
        };
        let until_t = preview.clone().position(|piece| piece == Piece::T).unwrap_or_else(|| {
            let weights = position.randomizer.piece_weights(&position.rules);
            let left = weights.iter().filter(|&&weight| weight > 0).count();
            // A T is on average in the middle of this bag, or else in the middle of the next.
            preview.count() + if weights[Piece::T as usize] > 0 { left / 2 } else { left + 3 }
        });
        Self { reserve, until_t: until_t as u8 }
    }

    /// Passes each term of what a move leaves, apart from its board, to `add`. `has_slot` says whether
    /// that board has a T-slot for two lines or more.
    #[inline(always)]
    pub fn measure(
        &self,
        position: &Position,
        piece: Piece,
        clear: Clear,
        has_slot: bool,
        add: &mut impl FnMut(Term, u8),
    ) {
        let before = &position.scoring;
        if clear.lines > 0 {
            add(Term::BackToBack, clear.is_difficult().into());
            add(Term::Combo, before.combo.min(LONG_COMBO - 1) + 1);
        } else {
            add(Term::BackToBack, before.back_to_back.into());
        }
        let held = if piece == position.piece { self.reserve } else { Some(position.piece) };
        add(Term::HeldT, (held == Some(Piece::T)).into());
        add(Term::HeldI, (held == Some(Piece::I)).into());
        add(Term::SlotWait, u8::from(has_slot & (held != Some(Piece::T))) * self.until_t);
    }
}
