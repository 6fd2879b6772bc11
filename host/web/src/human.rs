//! The game that a person plays.
//!
//! Under rules with buttons, the engine steers the piece. The other rules know only straight drops, so there
//! the keys move a cursor over the position's placements.

use std::collections::VecDeque;

use lanefall::engine::{Game, Move, Placement, PlayError};
use lanefall::unstable::page::{self, Scene};
use lanefall_engine::unstable::{Buttons, TickGame, advance, placements_including_losing};
use wasm_bindgen::prelude::*;

use crate::view::{HEADROOM, Shape, View};
use crate::{Result, Setup, json};

const BUTTONS: [(&str, Buttons); 7] = [
    ("left", Buttons::LEFT),
    ("right", Buttons::RIGHT),
    ("cw", Buttons::CLOCKWISE),
    ("ccw", Buttons::ANTICLOCKWISE),
    ("down", Buttons::DOWN),
    ("drop", Buttons::DROP),
    ("hold", Buttons::HOLD),
];

/// The frames in a second of the NES.
const FRAME_RATE: u8 = 60;

/// One of the straight drops of the current piece.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    turns: u8,
    /// The column that the middle of the piece stays nearest to when it turns.
    middle: i8,
}

impl Cursor {
    const START: Self = Self { turns: 0, middle: 4 };

    fn middle_of(placement: Placement) -> i8 {
        let [first, .., last] = placement.cells();
        first[0].midpoint(last[0]) as i8
    }

    fn placement(self, game: &Game) -> Option<Placement> {
        let all = || placements_including_losing(game.position());
        let rotation = self.turns % (all().map(Placement::rotation).max()? + 1);
        let turned = all().filter(|one| one.rotation() == rotation);
        turned.min_by_key(|&one| Self::middle_of(one).abs_diff(self.middle))
    }

    fn press(&mut self, buttons: Buttons, game: &mut Game) -> Option<Move> {
        let placement = self.placement(game);
        self.turns = (self.turns + buttons.turns()) % 4;
        if let Some(placement) = placement.filter(|_| buttons.shift() != 0) {
            self.middle = Self::middle_of(placement) + buttons.shift();
        }
        if !buttons.has(Buttons::DROP) {
            return None;
        }
        *self = Self::START;
        match placement.ok_or(PlayError::Illegal).and_then(|one| game.play(one)) {
            Ok(played) => Some(played),
            Err(_) => advance(game, None),
        }
    }
}

/// The presses that wait for a frame of the NES. It would ignore a tap that came too soon after another.
#[derive(Debug, Default)]
struct Pad {
    taps: VecDeque<Buttons>,
    frames_to_wait: u8,
    is_down: bool,
    /// The NES has no hard drop, so that key holds down until the piece locks.
    is_dropping: bool,
}

impl Pad {
    fn press(&mut self, buttons: Buttons, is_repeat: bool) {
        match buttons {
            Buttons::DOWN => self.is_down = true,
            Buttons::DROP => self.is_dropping = true,
            // A key that repeats faster than the taps must not run ahead of the piece.
            _ if is_repeat && !self.taps.is_empty() => {}
            _ => self.taps.push_back(buttons),
        }
    }

    fn next_frame(&mut self, tap_hz: u8) -> Buttons {
        self.frames_to_wait = self.frames_to_wait.saturating_sub(1);
        let tap = if self.frames_to_wait == 0 { self.taps.pop_front() } else { None };
        if tap.is_some() {
            self.frames_to_wait = FRAME_RATE / tap_hz;
        }
        let is_down = std::mem::take(&mut self.is_down) || self.is_dropping;
        tap.unwrap_or_default() | if is_down { Buttons::DOWN } else { Buttons::NONE }
    }
}

#[derive(Debug)]
enum Controls {
    Cursor(Box<Game>, Cursor),
    Buttons(Box<TickGame>, Pad),
}

/// A game with the pieces of an [`AgentGame`](crate::AgentGame) of the same setup.
#[wasm_bindgen]
#[derive(Debug)]
pub struct HumanGame {
    controls: Controls,
    scene: Scene,
}

#[wasm_bindgen]
impl HumanGame {
    /// Starts the game.
    #[wasm_bindgen(constructor)]
    pub fn new(setup: &Setup) -> Self {
        let game = setup.start();
        let scene = Scene::new(&game);
        let controls = match TickGame::new(game.clone()) {
            Some(ticks) => Controls::Buttons(ticks.into(), Pad::default()),
            None => Controls::Cursor(game.into(), Cursor::START),
        };
        Self { controls, scene }
    }

    /// Whether pieces fall by themselves, so that [`frame`](Self::frame) must be called 60 times a second.
    #[wasm_bindgen(getter, js_name = hasGravity)]
    pub fn has_gravity(&self) -> bool {
        self.game().position().rules().tap_hz().is_some()
    }

    /// Whether a piece can be moved on its way down, rather than only dropped.
    #[wasm_bindgen(getter, js_name = isSteered)]
    pub fn is_steered(&self) -> bool {
        matches!(self.controls, Controls::Buttons(..))
    }

    /// Presses the `Button` of this name once. A repeat comes from a key that is being held.
    pub fn press(&mut self, button: &str, is_repeat: bool) -> Result<()> {
        let name = page::look_up("button", button, &BUTTONS.map(|one| one.0))?;
        let buttons = BUTTONS.iter().find(|one| one.0 == name).map_or(Buttons::NONE, |one| one.1);
        let has_gravity = self.has_gravity();
        let played = match &mut self.controls {
            _ if self.scene.is_over => None,
            Controls::Cursor(game, cursor) => cursor.press(buttons, game),
            Controls::Buttons(_, pad) if has_gravity => {
                pad.press(buttons, is_repeat);
                None
            }
            Controls::Buttons(ticks, _) => ticks.tick(buttons),
        };
        self.follow(played);
        Ok(())
    }

    /// Lets a frame of the NES pass.
    pub fn frame(&mut self) {
        let tap_hz = self.game().position().rules().tap_hz();
        let (Controls::Buttons(ticks, pad), Some(hz)) = (&mut self.controls, tap_hz) else {
            return;
        };
        let played = ticks.tick(pad.next_frame(hz));
        if played.is_some() {
            *pad = Pad::default();
        }
        self.follow(played);
    }

    /// Its `View`.
    pub fn view(&self) -> String {
        let position = self.game().position();
        let mut view = View::of(&self.scene, position.rules());
        match &self.controls {
            _ if self.scene.is_over => {}
            Controls::Cursor(game, cursor) => {
                view.landing = cursor.placement(game).map(Shape::of);
                view.falling = cursor.placement(game).map(|placement| {
                    let mut shape = Shape::of(placement);
                    let top = shape.cells.iter().fold(0, |top, cell| top.max(cell[1] + 1));
                    let lift = (position.rules().height() + HEADROOM).saturating_sub(top);
                    shape.cells.iter_mut().for_each(|cell| cell[1] += lift);
                    shape
                });
            }
            Controls::Buttons(ticks, _) => {
                view.falling = ticks.falling().map(Shape::of);
                let dropped = (!self.has_gravity()).then(|| ticks.clone().tick(Buttons::DROP));
                view.landing = dropped.flatten().map(|played| Shape::of(played.placement()));
                if ticks.falling().is_some_and(|one| one.piece() != position.piece()) {
                    view.hold(position.piece());
                }
            }
        }
        json(&view)
    }
}

impl HumanGame {
    fn game(&self) -> &Game {
        match &self.controls {
            Controls::Cursor(game, _) => game,
            Controls::Buttons(ticks, _) => ticks.game(),
        }
    }

    fn follow(&mut self, played: Option<Move>) {
        if played.is_some() || self.game().is_over() {
            let game = self.game().clone();
            self.scene.follow(&game, played);
        }
    }
}
