//! Applies buttons and gravity to one piece, from when it appears until it locks.

use core::ops::ControlFlow;

use super::{Buttons, PieceState};
use crate::rules::movegen::{PlaceMasks, collision_map};
use crate::{Piece, Placement, Position, RuleSet, Spin};

#[derive(Clone, Debug)]
pub(crate) struct Controller {
    /// The collision map of the piece: a set bit is a place where it fits.
    pub(super) fits: PlaceMasks,
    /// `None` if the piece did not fit where it appears.
    pub(super) falling: Option<PieceState>,
    /// The ticks since gravity last lowered the piece.
    pub(super) gravity_timer: u8,
    /// The ticks until the piece may be tapped again.
    pub(super) next_tap: u8,
}

impl Controller {
    pub fn new(position: &Position, piece: Piece) -> Self {
        let fits = collision_map(&position.columns, piece);
        Self {
            fits,
            falling: PieceState::spawn(position.rules.set(), &fits, piece),
            gravity_timer: 0,
            next_tap: 0,
        }
    }

    /// Presses the buttons that `press` gives for the place of the current piece, until that locks. Returns
    /// the placement, or `None` if that loses. The rules must be NES rules, whose gravity makes every
    /// piece lock.
    #[inline(always)]
    pub fn steer(
        position: &Position,
        mut press: impl FnMut(Placement) -> Buttons,
    ) -> Option<Placement> {
        let mut controller = Self::new(position, position.piece);
        let (mut seen, mut buttons) = (None, Buttons::NONE);
        loop {
            // On most ticks the piece has not moved, so the buttons stay the same.
            let place = controller.place()?;
            if seen.replace(place) != Some(place) {
                buttons = press(place);
            }
            if let ControlFlow::Break(placement) = controller.tick(position, buttons) {
                return placement;
            }
        }
    }

    /// Where the piece is now, even if it overlaps something.
    #[inline]
    pub fn place(&self) -> Option<Placement> {
        self.falling.and_then(|falling| falling.pose.placement(falling.set, Spin::None))
    }

    /// Lets one tick pass: the piece shifts, then turns, then falls. Returns `Break` when the piece
    /// locks, with its placement, or with `None` if that loses the game.
    pub fn tick(
        &mut self,
        position: &Position,
        buttons: Buttons,
    ) -> ControlFlow<Option<Placement>> {
        let Some(mut falling) = self.falling else { return ControlFlow::Break(None) };
        if buttons.has(Buttons::TAPS) && self.next_tap == 0 {
            falling = falling.tapped(buttons, &position.columns, &self.fits);
            self.next_tap = position.rules.tap_frames;
        }
        if position.rules.has_half_turns() && buttons.has(Buttons::HALF_TURN) {
            falling = falling.turned(2, &position.columns, &self.fits).unwrap_or(falling);
        }
        self.next_tap = self.next_tap.saturating_sub(1);

        let is_nes = position.rules.set() == RuleSet::Nes;
        self.gravity_timer += u8::from(is_nes);
        let gravity = position.playfield().gravity();
        let is_due = self.gravity_timer == gravity.frames;
        if is_due {
            self.gravity_timer = 0;
        }
        let mut locks = false;
        if !is_nes && buttons.has(Buttons::DROP) {
            (falling, locks) = (falling.dropped(&self.fits), true);
        } else if is_due || buttons.has(Buttons::DOWN) {
            for _ in 0..gravity.rows() {
                match falling.moved(0, -1, &self.fits) {
                    Some(lower) => falling = lower,
                    None => locks = is_nes,
                }
            }
        }
        self.falling = Some(falling);
        match locks {
            true => ControlFlow::Break(
                falling.locked(position.rules, &self.fits).filter(|&one| position.survives(one)),
            ),
            false => ControlFlow::Continue(()),
        }
    }
}
