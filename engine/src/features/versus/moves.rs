//! The terms that come from a move and the pieces, and not from the board that the move leaves.

use super::Term;
use crate::board::columns::height;
use crate::game::versus::VersusRules;
use crate::rules::attack::{AttackTable, Clear};
use crate::{Piece, Placement, Position, Spin, WIDTH};

/// The row that a soft drop starts from.
const SPAWN_ROW: u8 = 20;

/// The longest combo that [`Term::Combo`] tells from a longer one.
const LONG_COMBO: u8 = 6;

/// Passes each term of the move itself to `add`, but may leave out one that is zero. `heights` are the [`heights`] of the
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
    add(Term::SoftDrop, soft_drop(heights, placement));
}

/// The rows that a piece is soft dropped, which are none unless it spins or tucks.
#[inline(always)]
fn soft_drop(heights: &Heights, placement: Placement) -> u8 {
    let (bottom, x) = (&placement.shape().bottom, usize::from(placement.x));
    let is_covered =
        |i: usize| heights[(x + i) % 16].saturating_sub(bottom[i]) > placement.y.into();
    let is_dropped = (placement.spin != Spin::None)
        | is_covered(0)
        | is_covered(1)
        | is_covered(2)
        | is_covered(3);
    u8::from(is_dropped) * SPAWN_ROW.saturating_sub(placement.y)
}

/// About how many frames a move takes to press its buttons and to clear its lines, by the default rules of a match.
#[inline]
pub(crate) fn frames(heights: &Heights, placement: Placement, clear: Clear) -> u16 {
    const RULES: VersusRules = VersusRules::BATTLETRIS;
    // A piece appears in the middle, and so with as many drops to its left as to its right, or one fewer.
    let shifts = (2 * placement.x + 1).abs_diff(placement.shape().drops() as u8 - 1) / 2;
    let turns = [0, 1, 2, 1][usize::from(placement.rotation % 4)];
    let presses = shifts + turns + soft_drop(heights, placement);
    u16::from(presses) * RULES.press_frames + RULES.frames_to_clear(clear)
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
#[derive(Clone, Copy)]
pub(crate) struct Supply {
    /// The piece that is left in reserve after playing the current one.
    reserve: Option<Piece>,
    until_t: u8,
    until_i: u8,
}

impl Supply {
    #[inline]
    pub fn of(position: &Position) -> Self {
        let mut preview = position.preview;
        let reserve = match position.rules.has_hold() {
            true => position.held.or_else(|| preview.next()),
            false => None,
        };
        let weights = position.randomizer.piece_weights(&position.rules);
        let left = weights.iter().filter(|&&weight| weight > 0).count();
        let until = |wanted: Piece| {
            // A piece is on average in the middle of this bag, or else in the middle of the next.
            let beyond = if weights[wanted as usize] > 0 { left / 2 } else { left + 3 };
            let known = preview.clone().position(|piece| piece == wanted);
            known.unwrap_or_else(|| preview.count() + beyond) as u8
        };
        Self { reserve, until_t: until(Piece::T), until_i: until(Piece::I) }
    }

    /// What a move with some `piece` leaves in that position.
    #[inline(always)]
    pub fn after(&self, position: &Position, piece: Piece, clear: Clear) -> Outlook {
        let (before, Self { reserve, until_t, until_i }) = (&position.scoring, *self);
        let (combo, back_to_back) = match clear.lines {
            0 => (0, before.back_to_back),
            _ => (before.combo.saturating_add(1), clear.is_difficult()),
        };
        let held = if piece == position.piece { reserve } else { Some(position.piece) };
        Outlook { combo, back_to_back, held, until_t, until_i }
    }

    /// What the last move left, in a position whose current piece is the one that it took from the queue.
    #[cfg(feature = "simd")]
    pub fn left_in(position: &Position) -> Outlook {
        let (Self { reserve, until_t, until_i }, scoring) = (Self::of(position), position.scoring);
        let (combo, back_to_back) = (scoring.combo, scoring.back_to_back);
        Outlook { combo, back_to_back, held: reserve, until_t, until_i }
    }
}

/// What a move leaves, apart from its board.
#[derive(Clone, Copy)]
pub(crate) struct Outlook {
    pub combo: u8,
    pub back_to_back: bool,
    pub held: Option<Piece>,
    /// The pieces to place until a T is likely to come, other than from hold.
    pub until_t: u8,
    /// The same for an I.
    pub until_i: u8,
}

impl Outlook {
    /// Passes each of its terms to `add`. `has_slot` says whether the board has a T-slot for two lines or more.
    #[inline(always)]
    pub fn measure(self, has_slot: bool, add: &mut impl FnMut(Term, u8)) {
        let holds_t = self.held == Some(Piece::T);
        add(Term::BackToBack, self.back_to_back.into());
        add(Term::Combo, combo_term(self.combo));
        add(Term::HeldT, holds_t.into());
        add(Term::HeldI, (self.held == Some(Piece::I)).into());
        add(Term::SlotWait, u8::from(has_slot & !holds_t) * self.until_t);
    }
}

/// The value of [`Term::Combo`] after some moves in a row have cleared lines.
#[inline(always)]
pub(crate) fn combo_term(combo: u8) -> u8 {
    combo.min(LONG_COMBO)
}
