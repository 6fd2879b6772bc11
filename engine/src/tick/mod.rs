//! The game a tick at a time, driven by buttons, under the rules that have them.

mod buttons;
mod falling;
mod path;

pub use buttons::Buttons;
use falling::Falling;
pub use path::{Input, Inputs, inputs};

use crate::reach::{Places, room};
use crate::{Game, Move, Piece, RuleSet};

/// A [`Game`] whose pieces are steered.
///
/// Under NES rules a tick is a frame, taps that come too soon are ignored, and down makes the piece
/// fall at once. Under guideline rules there is no gravity, and only a hard drop locks a piece.
#[derive(Clone, Debug)]
pub struct TickGame {
    game: Game,
    /// Where the falling piece has room.
    room: Places,
    /// `None` if it had no room to appear.
    falling: Option<Falling>,
    /// The ticks since it appeared, and the first on which it may be tapped.
    tick: u64,
    next_tap: u64,
}

impl TickGame {
    /// Gives `None` under rules without [buttons](RuleSet::has_buttons).
    pub fn new(game: Game) -> Option<Self> {
        let position = *game.position();
        let mut ticked = Self { game, room: [[0; _]; _], falling: None, tick: 0, next_tap: 0 };
        position.rules.set().has_buttons().then(|| {
            ticked.spawn(position.piece);
            ticked
        })
    }

    /// The game, without the falling piece.
    pub const fn game(&self) -> &Game {
        &self.game
    }

    fn spawn(&mut self, piece: Piece) {
        let position = self.game.position();
        self.room = room(&position.columns, piece);
        self.falling = Falling::spawn(position.rules.set(), &self.room, piece);
        (self.tick, self.next_tap) = (0, 0);
    }

    /// Lets one tick pass. Gives the move, if the piece locked and did not lose.
    ///
    /// A hold takes a tick of its own, and the other piece starts from the top. Otherwise the piece
    /// shifts, then turns, then falls.
    pub fn tick(&mut self, buttons: Buttons) -> Option<Move> {
        if self.game.is_over() {
            return None;
        }
        let position = *self.game.position();
        let has_held = self.falling.is_some_and(|falling| falling.pose.piece != position.piece);
        if let Some(other) =
            position.alternative().filter(|_| buttons.has(Buttons::HOLD) && !has_held)
        {
            self.spawn(other);
            return None;
        }
        let Some(mut falling) = self.falling else { return self.game.advance(None) };
        if buttons.has(Buttons::TAPS) && self.tick >= self.next_tap {
            falling = falling.tapped(buttons, &position.columns, &self.room);
            self.next_tap = self.tick + u64::from(position.rules.tap_frames);
        }
        self.tick += 1;

        let is_nes = position.rules.set() == RuleSet::Nes;
        let gravity = is_nes && self.tick.is_multiple_of(position.standing.frames_per_row().into());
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
        if !locks {
            return None;
        }
        let placement = falling.placement(&self.room);
        let played = self.game.advance(placement.filter(|&placement| position.survives(placement)));
        self.spawn(self.game.position().piece);
        played
    }
}
