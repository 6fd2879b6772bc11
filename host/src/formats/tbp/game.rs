//! The frontend's game, as far as the bot has been told of it.

use std::collections::VecDeque;

use lanefall_engine::unstable::versus::{chain, with_bag, with_chain};
use lanefall_engine::unstable::{Pose, play_unchecked, position_on};
use lanefall_engine::{Piece, PieceSet, Placement, Position, RuleSet, Rules, WIDTH};

use super::message::{Cell, Move, ROWS, Randomizer, Start};
use crate::error::invalid;
use crate::formats::Result;

/// The rows that one of the engine's positions holds.
const ENGINE_ROWS: usize = 32;

const FULL_ROW: u16 = (1 << WIDTH) - 1;

/// The engine plays the moves. This also keeps what does not fit in one of its positions: the rows
/// above the lowest 32, the queue beyond the preview, and solid garbage.
#[derive(Debug)]
pub(super) struct Game {
    /// The number of full rows at the bottom. They are solid garbage, which is never cleared.
    solid: u8,
    /// The rows above the solid garbage, from the bottom up.
    rows: Vec<u16>,
    queue: VecDeque<Piece>,
    held: Option<Piece>,
    rules: Rules,
    /// The moves in a row that have cleared lines.
    combo: u8,
    back_to_back: bool,
    /// The pieces that are left in the 7-bag after the queue, if the frontend has told them.
    bag: Option<PieceSet>,
}

impl Game {
    pub fn new(start: Start, rules: Rules) -> Result<Self> {
        let Start { hold, queue, board, combo, back_to_back, randomizer } = start;
        if board.len() > ROWS {
            let rows = board.len();
            return Err(invalid!("`board` has {rows} rows, but may have at most {ROWS}"));
        }
        let bits = |row: [Cell; WIDTH]| {
            row.iter().rev().fold(0, |bits, cell| bits << 1 | u16::from(cell.0))
        };
        let mut rows: Vec<_> = board.into_iter().map(bits).collect();
        let solid = rows.iter().take_while(|&&row| row == FULL_ROW).count();
        rows.drain(..solid);
        rows.resize(ROWS, 0);
        Ok(Self {
            solid: solid as u8,
            rows,
            queue: queue.iter().map(|letter| letter.0).collect(),
            held: hold.map(|letter| letter.0),
            rules,
            combo: combo.and_then(|combo| combo.as_f64()).unwrap_or(0.0).clamp(0.0, u8::MAX.into())
                as u8,
            back_to_back: back_to_back.unwrap_or(false),
            bag: match randomizer {
                Some(Randomizer::SevenBag { bag_state }) => {
                    bag_of(bag_state.iter().map(|letter| letter.0))
                }
                Some(Randomizer::Unknown(_)) | None => None,
            },
        })
    }

    /// Adds a piece to the queue.
    pub fn reveal(&mut self, piece: Piece) {
        self.queue.push_back(piece);
        // A piece that was not in the bag shows that the randomizer is of another kind.
        let bag = self.bag.filter(|bag| bag.contains(piece));
        self.bag = bag.and_then(|bag| bag_of(bag.pieces().filter(|&other| other != piece)));
    }

    /// Says what is probably not as the frontend meant it on the board of a `start`, if anything is.
    pub fn doubt(&self) -> Option<String> {
        if self.solid == 0 && self.rows[0] == 0 && self.rows.iter().any(|&row| row != 0) {
            return Some(
                "the stack hangs over an empty floor; the protocol has the bottom row first".into(),
            );
        }
        if usize::from(self.solid) == ROWS {
            return Some("every cell is filled; the protocol has `null` for an empty cell".into());
        }
        let y = self.rows.iter().position(|&row| row == FULL_ROW)? + usize::from(self.solid);
        Some(format!(
            "the row at y {y} is full, and the next move clears it; only full rows at the bottom are solid garbage"
        ))
    }

    /// The position that the engine plays, whose floor is the top of the solid garbage. There is none
    /// if there is no piece to place.
    pub fn position(&self) -> Option<Position> {
        self.position_on(&self.rows)
    }

    /// [`position`](Self::position) with what is known of the bag, which a beam search makes use of.
    pub fn position_with_bag(&self) -> Option<Position> {
        let position = self.position()?;
        let has_whole_queue = 1 + position.preview().count() == self.queue.len();
        Some(with_bag(position, self.bag.filter(|_| has_whole_queue)))
    }

    /// The position with its solid garbage, which tells the placements that a piece can reach.
    pub fn whole_position(&self) -> Option<Position> {
        self.position_on(&[&vec![FULL_ROW; self.solid.into()], &self.rows[..]].concat())
    }

    fn position_on(&self, rows: &[u16]) -> Option<Position> {
        let position = position_on(rows, self.rules, *self.queue.front()?);
        let position = with_chain(position, self.combo, self.back_to_back);
        Some(position.with_held(self.held).with_preview(self.queue.iter().skip(1).copied()))
    }

    /// Where a placement of [`position`](Self::position) is on the frontend's board.
    pub fn on_whole_board(&self, placement: Placement) -> Option<Placement> {
        raised(placement, self.solid as i8)
    }

    /// Plays a move of the frontend's. Changes nothing if the move is impossible.
    pub fn play(&mut self, played: Move) -> Result<(), &'static str> {
        const NOT_AVAILABLE: &str =
            "the move is of a piece that is neither in hand nor a hold away";
        const NOT_FREE: &str = "the move takes a cell that is not free";

        let placement = played.placement().ok_or("the move is off the board")?;
        let placement = raised(placement, -(self.solid as i8)).ok_or(NOT_FREE)?;
        let is_free =
            |[x, y]: [u8; 2]| self.rows.get(usize::from(y)).is_some_and(|row| row >> x & 1 == 0);
        if !placement.cells().into_iter().all(is_free) {
            return Err(NOT_FREE);
        }
        if placement.cells().into_iter().any(|[_, y]| usize::from(y) >= ENGINE_ROWS) {
            return Err("the move is above row 32, long after the game would have been lost");
        }
        let mut position = self.position().ok_or(NOT_AVAILABLE)?;
        let previewed = position.preview().count();
        let lines = play_unchecked(&mut position, placement).ok_or(NOT_AVAILABLE)?.lines();

        // The current piece leaves the queue, and so does the next one if a first hold took it.
        self.queue.drain(..1 + previewed - position.preview().count());
        self.held = position.held();
        (self.combo, self.back_to_back) = chain(&position);
        let mut below = position.board().rows().to_vec();
        below.resize(ENGINE_ROWS - usize::from(lines), 0);
        self.rows.splice(..ENGINE_ROWS, below);
        self.rows.resize(ROWS, 0);
        Ok(())
    }
}

/// A bag that holds some pieces, or a new one if there are none.
fn bag_of(pieces: impl Iterator<Item = Piece>) -> Option<PieceSet> {
    PieceSet::new(pieces).or(PieceSet::new(Piece::ALL))
}

/// A placement moved up by some rows, or `None` if that puts it under the floor.
fn raised(placement: Placement, rows: i8) -> Option<Placement> {
    let pose = Pose::of(placement, RuleSet::Guideline);
    Pose { y: pose.y.checked_add(rows)?, ..pose }.placement(RuleSet::Guideline, placement.spin())
}
