//! Pathfinding: the button presses that take a piece to a placement.
//!
//! Under NES rules this reruns move generation, keeps the poses of every frame, and walks backward
//! from the placement. Under guideline rules it is a breadth-first search over single presses.
//!
//! ```text
//! NES         placement ◄─ the earliest tap that reaches it ◄─ the tap before ◄─ … ◄─ spawn
//! guideline   spawn ─► all states after one press ─► after two ─► … ─► a hard drop to the placement
//! ```

use super::{Buttons, PieceState};
use crate::rules::movegen::collision_map;
use crate::rules::movegen::nes::{self, FrameSearch, Poses, ROWS};
use crate::rules::movegen::pose::Pose;
use crate::{Placement, Position, RuleSet, WIDTH};

/// Buttons, and the tick to press them on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    /// Counts from 0, when the piece appears.
    pub tick: u16,
    /// The buttons.
    pub buttons: Buttons,
}

/// The most frames that an NES piece can take.
const MAX_FRAMES: usize = 48 * ROWS;

/// The states of the guideline search: each pose within the walls and the 32 rows, with each spin.
const STATES: usize = 4 * WIDTH * 32 * 3;

/// Inputs in order. There is room for one on every frame of the slowest fall.
pub type Inputs = heapless::Vec<Input, MAX_FRAMES>;

/// The inputs that make a placement in a [`TickGame`](super::TickGame). Under guideline rules they
/// are as few as can be, and under NES rules each is as early as can be. Gives `None` if there is no
/// way there, or the rules have no buttons.
pub fn inputs(position: &Position, placement: Placement) -> Option<Inputs> {
    let holds = placement.piece != position.piece;
    if holds && position.hold_alternative() != Some(placement.piece) {
        return None;
    }
    let mut inputs = match position.rules.set() {
        RuleSet::Nes => nes_inputs_reversed(position, placement)?,
        RuleSet::Guideline => srs_inputs_reversed(position, placement)?,
        RuleSet::Classic | RuleSet::Marathon => return None,
    };
    if holds {
        inputs.iter_mut().for_each(|input| input.tick += 1);
        inputs.push(Input { tick: 0, buttons: Buttons::HOLD }).ok()?;
    }
    inputs.reverse();
    Some(inputs)
}

/// The taps that make a placement under NES rules, with the last one first.
fn nes_inputs_reversed(position: &Position, placement: Placement) -> Option<Inputs> {
    use Buttons as B;

    let fits = collision_map(&position.columns, placement.piece);
    let fall = FrameSearch::new(&position.playfield(), placement.piece, &fits);
    let mut ready = heapless::Vec::<Poses, MAX_FRAMES>::new();
    let locked = fall.run(|poses| ready.extend([poses]));
    let row = |frame: usize| ROWS - 1 - frame / fall.frames_per_row;

    let target = Pose::of(placement, RuleSet::Nes);
    let mut y = usize::try_from(target.y).ok()?;
    // Of the orientations that have this shape, the one that takes the fewest turns.
    let mut poses = [2, 1, 3, 0].map(|orientation| Pose { orientation, ..target }).into_iter();
    let mut pose = poses.find(|&pose| {
        let locks = locked.get(y).is_some_and(|locked| locked & nes::bit(pose) != 0);
        locks && pose.placement(RuleSet::Nes, placement.spin) == Some(placement)
    })?;
    let mut inputs = Inputs::new();
    loop {
        // The highest row from which the pose can fall to row `y`.
        let top = (y..ROWS).take_while(|&y| fall.free[y] & nes::bit(pose) != 0).last().unwrap_or(y);
        if nes::bit(pose) == nes::bit(nes::spawn(pose.piece)) && top + 2 >= ROWS {
            return Some(inputs);
        }
        let mut frames = (ROWS - 1 - top) * fall.frames_per_row..ready.len();
        let frame =
            frames.find(|&frame| fall.tap(ready[frame], row(frame)) & nes::bit(pose) != 0)?;
        y = row(frame);
        let turns = [B::NONE, B::CLOCKWISE, B::ANTICLOCKWISE];
        let taps = [B::NONE, B::LEFT, B::RIGHT].map(|shift| turns.map(|turn| shift | turn));
        let (buttons, before) = taps.as_flattened()[1..].iter().find_map(|&buttons| {
            let shifted = pose.turned(4 - buttons.turns());
            let before = Some(shifted.moved(-buttons.shift(), 0)).filter(|before| before.x >= 0)?;
            let can_shift = buttons.shift() == 0 || fall.free[y] & nes::bit(shifted) != 0;
            (can_shift && ready[frame] & nes::bit(before) != 0).then_some((buttons, before))
        })?;
        inputs.push(Input { tick: frame as u16, buttons }).ok()?;
        pose = before;
    }
}

/// The presses that make a placement under guideline rules, with the last one first.
fn srs_inputs_reversed(position: &Position, placement: Placement) -> Option<Inputs> {
    use Buttons as B;

    let fits = collision_map(&position.columns, placement.piece);
    let number = |PieceState { pose, spin, .. }| {
        ((usize::from(pose.orientation) * WIDTH + pose.x as usize) * 32 + pose.y as usize) * 3
            + spin as usize
    };
    // Each state that was found, with the index of the one before it and the button between them.
    let mut found = heapless::Vec::<(PieceState, u16, Input), STATES>::new();
    let mut is_found = [false; STATES];
    let start = PieceState::spawn(RuleSet::Guideline, &fits, placement.piece)?;
    found.push((start, 0, Input { tick: 0, buttons: B::NONE })).ok()?;

    let mut place = 0;
    while found.get(place)?.0.dropped(&fits).locked(position.rules, &fits) != Some(placement) {
        let (falling, _, Input { tick, .. }) = found[place];
        for buttons in [B::CLOCKWISE, B::ANTICLOCKWISE, B::LEFT, B::RIGHT, B::DOWN, B::HALF_TURN] {
            let next = match buttons {
                B::DOWN => falling.moved(0, -1, &fits).unwrap_or(falling),
                B::HALF_TURN if !position.rules.has_half_turns() => continue,
                B::HALF_TURN => falling.turned(2, &position.columns, &fits).unwrap_or(falling),
                _ => falling.tapped(buttons, &position.columns, &fits),
            };
            if next != start && !core::mem::replace(&mut is_found[number(next)], true) {
                found.push((next, place as u16, Input { tick: tick + 1, buttons })).ok()?;
            }
        }
        place += 1;
    }
    let mut inputs = Inputs::from_iter([Input { buttons: B::DROP, ..found[place].2 }]);
    while place != 0 {
        let (_, before, Input { tick, buttons }) = found[place];
        inputs.push(Input { tick: tick - 1, buttons }).ok()?;
        place = before.into();
    }
    Some(inputs)
}
