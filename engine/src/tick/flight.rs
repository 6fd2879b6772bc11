//! One piece, from where it appears to where it locks.

use core::ops::ControlFlow;

use super::{Buttons, Falling};
use crate::reach::{Places, room};
use crate::{Piece, Placement, Position, RuleSet, Spin};

#[derive(Clone, Debug)]
pub(crate) struct Flight {
    room: Places,
    /// `None` if it had no room to appear.
    falling: Option<Falling>,
    /// The ticks since gravity last acted, and those until it may be tapped again.
    hovered: u8,
    next_tap: u8,
}

impl Flight {
    pub fn new(position: &Position, piece: Piece) -> Self {
        let room = room(&position.columns, piece);
        Self {
            room,
            falling: Falling::spawn(position.rules.set(), &room, piece),
            hovered: 0,
            next_tap: 0,
        }
    }

    /// Where the piece is now, even if it overlaps something.
    #[inline]
    pub fn place(&self) -> Option<Placement> {
        self.falling.and_then(|falling| falling.pose.placement(falling.set, Spin::None))
    }

    /// The piece shifts, then turns, then falls. Breaks when it locks, with its placement unless
    /// that loses.
    pub fn tick(
        &mut self,
        position: &Position,
        buttons: Buttons,
    ) -> ControlFlow<Option<Placement>> {
        let Some(mut falling) = self.falling else { return ControlFlow::Break(None) };
        if buttons.has(Buttons::TAPS) && self.next_tap == 0 {
            falling = falling.tapped(buttons, &position.columns, &self.room);
            self.next_tap = position.rules.tap_frames;
        }
        self.next_tap = self.next_tap.saturating_sub(1);

        let is_nes = position.rules.set() == RuleSet::Nes;
        self.hovered += u8::from(is_nes);
        let gravity = self.hovered == position.standing.frames_per_row();
        if gravity {
            self.hovered = 0;
        }
        let mut locks = false;
        if !is_nes && buttons.has(Buttons::DROP) {
            (falling, locks) = (falling.dropped(&self.room), true);
        } else if gravity || buttons.has(Buttons::DOWN) {
            match falling.moved(0, -1, &self.room) {
                Some(lower) => falling = lower,
                None => locks = is_nes,
            }
        }
        self.falling = Some(falling);
        match locks {
            true => ControlFlow::Break(
                falling.placement(&self.room).filter(|&one| position.survives(one)),
            ),
            false => ControlFlow::Continue(()),
        }
    }
}
