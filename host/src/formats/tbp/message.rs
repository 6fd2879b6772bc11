//! The messages of the protocol, as <https://github.com/tetris-bot-protocol/tbp-spec> has them.

use lanefall_engine::unstable::Pose;
use lanefall_engine::{Piece, Placement, RuleSet, Spin, WIDTH};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{InputError, invalid};
use crate::formats::position::cells;
use crate::names;

/// The rows of a board.
pub(super) const ROWS: usize = 40;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum FromFrontend {
    Rules,
    Start(Start),
    Stop,
    Suggest,
    Play {
        r#move: Move,
    },
    NewPiece {
        piece: Letter,
    },
    Quit,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub(super) struct Start {
    pub hold: Option<Letter>,
    pub queue: Vec<Letter>,
    /// The rows, from the bottom up.
    pub board: Vec<[Cell; WIDTH]>,
    /// The moves in a row that have cleared lines. Some languages write a whole number with a point.
    pub combo: Option<serde_json::Number>,
    pub back_to_back: Option<bool>,
    pub randomizer: Option<Randomizer>,
}

/// Whether a cell is filled. The protocol has `null` for an empty one, but some frontends send `0` or the like.
#[derive(Deserialize)]
#[serde(from = "serde_json::Value")]
pub(super) struct Cell(pub bool);

impl From<serde_json::Value> for Cell {
    fn from(value: serde_json::Value) -> Self {
        Self(cells::is_filled(&value).unwrap_or(true))
    }
}

/// The protocol's extension for the state of the randomizer.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Randomizer {
    /// The pieces that are left in the 7-bag after the queue.
    SevenBag {
        bag_state: Vec<Letter>,
    },
    Unknown(IgnoredAny),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum FromBot {
    Info {
        name: &'static str,
        version: &'static str,
        author: &'static str,
        features: [&'static str; 0],
    },
    Ready,
    Suggestion {
        moves: Vec<Move>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "char", into = "char")]
pub(super) struct Letter(pub Piece);

impl TryFrom<char> for Letter {
    type Error = InputError;

    fn try_from(letter: char) -> Result<Self, InputError> {
        Piece::from_letter(letter).map(Self).ok_or_else(|| invalid!("{letter:?} is no piece"))
    }
}

impl From<Letter> for char {
    fn from(letter: Letter) -> Self {
        letter.0.letter()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Move {
    location: Location,
    #[serde(default = "no_spin", serialize_with = "write_spin", deserialize_with = "read_spin")]
    spin: Spin,
}

fn no_spin() -> Spin {
    Spin::None
}

fn write_spin<S: Serializer>(&spin: &Spin, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(names::spin(spin))
}

/// A spin changes no cell, so one that the protocol does not name counts as none.
fn read_spin<'de, D: Deserializer<'de>>(from: D) -> Result<Spin, D::Error> {
    let name = serde_json::Value::deserialize(from)?;
    Ok([Spin::Mini, Spin::Full]
        .into_iter()
        .find(|&spin| name == names::spin(spin))
        .unwrap_or(Spin::None))
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Location {
    r#type: Letter,
    orientation: Orientation,
    x: i8,
    y: i8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Orientation {
    North,
    East,
    South,
    West,
}

impl Move {
    pub fn of(placement: Placement) -> Self {
        use Orientation::*;

        let Pose { piece, orientation, x, y } = Pose::of(placement, RuleSet::Guideline);
        let orientation = [North, East, South, West][usize::from(orientation)];
        let spin = placement.spin();
        Self { location: Location { r#type: Letter(piece), orientation, x, y }, spin }
    }

    /// Converts the move to a placement, or returns `None` if a cell is outside the walls or under
    /// the floor.
    pub fn placement(self) -> Option<Placement> {
        let Location { r#type: Letter(piece), orientation, x, y } = self.location;
        Pose { piece, orientation: orientation as u8, x, y }
            .placement(RuleSet::Guideline, self.spin)
    }
}
