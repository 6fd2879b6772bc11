//! One side of a match.

use super::garbage::GarbageQueue;
use super::{HoleSource, RandomHoles, VersusRules};
use crate::game::input::inputs;
use crate::rules::attack::Clear;
use crate::{Game, Move, Placement, Position, Spin};

/// The counts of one side of a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The rows of attack, including the rows that cancelled garbage.
    pub attack: u64,
    /// The rows of garbage that have risen.
    pub garbage: u64,
    /// The moves that cleared lines with a spin.
    pub spins: u64,
    /// The moves that left the board empty.
    pub perfect_clears: u64,
}

/// What a player does next. Steps that fall on the same frame come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Lock { attack: u8, clear_frames: u16 },
    Rise,
    Choose,
}

/// A game with a clock, and with garbage that waits to rise.
#[derive(Clone, Debug)]
pub struct Player<H = RandomHoles> {
    game: Game,
    rules: VersusRules,
    holes: H,
    garbage: GarbageQueue,
    totals: Totals,
    /// The next step, and its frame.
    pub(super) next: (u64, Step),
    /// The holes of the rows that rose after the last move, the highest first.
    risen: heapless::Vec<u8, 33>,
}

impl<H: HoleSource> Player<H> {
    /// A player at frame 0.
    pub fn new(game: Game, rules: VersusRules, holes: H) -> Self {
        let (garbage, totals, risen) = Default::default();
        Self { game, rules, holes, garbage, totals, next: (0, Step::Choose), risen }
    }

    /// The game.
    pub const fn game(&self) -> &Game {
        &self.game
    }

    /// The counts so far.
    pub const fn totals(&self) -> Totals {
        self.totals
    }

    /// The frame of the player's next step.
    pub const fn frame(&self) -> u64 {
        self.next.0
    }

    /// The rows of garbage that wait to rise.
    pub fn pending(&self) -> u32 {
        self.garbage.rows()
    }

    /// The column of the hole in each row that rose after the last move, the highest row first.
    pub fn risen(&self) -> &[u8] {
        &self.risen
    }

    /// Queues an attack that was sent at some frame.
    pub fn receive(&mut self, rows: u32, frame: u64) {
        self.garbage.push(rows, frame + u64::from(self.rules.garbage_delay));
    }

    /// Plays a legal placement with the fewest presses, and starts the steps that follow it. `None` means
    /// that there is no placement, and loses.
    pub fn play(&mut self, placement: Option<Placement>) -> Option<Move> {
        let presses = placement.map_or(0, |placement| presses(self.game.position(), placement));
        self.play_in(placement, presses)
    }

    /// [`play`](Self::play), with a given number of presses.
    pub fn play_in(&mut self, placement: Option<Placement>, presses: u16) -> Option<Move> {
        let before = self.game.position().scoring;
        self.risen.clear();
        let played = self.game.advance(placement)?;
        let clear = Clear::of(played, &self.game.position().columns);
        let attack = self.rules.attack.attack(&before, clear);
        self.totals.attack += u64::from(attack);
        self.totals.spins += u64::from(clear.lines > 0 && clear.spin != Spin::None);
        self.totals.perfect_clears += u64::from(clear.is_perfect);
        let clear_frames = self.rules.frames_to_clear(clear);
        // The choice itself takes one frame.
        let frames = 1 + u64::from(presses) * u64::from(self.rules.press_frames);
        self.next = (self.frame() + frames, Step::Lock { attack, clear_frames });
        Some(played)
    }

    /// Whether the last move is over, so that the next can be played.
    pub fn is_ready(&self) -> bool {
        self.next.1 == Step::Choose
    }

    /// Takes the next step of a move, if one is left. Returns the rows that it sends to the opponent.
    pub fn step(&mut self) -> u32 {
        let (frame, step) = self.next;
        match step {
            Step::Choose => 0,
            Step::Lock { attack, clear_frames } => {
                self.next = (frame + u64::from(clear_frames), Step::Rise);
                if self.rules.cancels { self.garbage.cancel(attack.into()) } else { attack.into() }
            }
            Step::Rise => {
                self.raise_garbage(frame);
                self.next = (frame + u64::from(self.rules.spawn_frames), Step::Choose);
                0
            }
        }
    }

    fn raise_garbage(&mut self, now: u64) {
        while let Some(rows) = self.garbage.take_due(now) {
            for row in 0..rows {
                if self.game.outcome().died {
                    return;
                }
                let hole = self.holes.next_hole(if row == 0 { 100 } else { self.rules.messiness });
                self.game.raise(hole);
                self.totals.garbage += 1;
                // A board has 32 rows, so the 33rd ends the game.
                self.risen.extend([hole]);
            }
        }
    }
}

/// The fewest shifts, turns and soft drops that make a placement. It is 0 under rules without buttons.
pub fn presses(position: &Position, placement: Placement) -> u16 {
    let free = 1 + usize::from(placement.piece != position.piece);
    inputs(position, placement).map_or(0, |inputs| inputs.len().saturating_sub(free) as u16)
}
