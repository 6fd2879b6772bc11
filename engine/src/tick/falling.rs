//! What each button does to one piece.

use super::Buttons;
use crate::columns::{Columns, FLOOR};
use crate::reach::pose::Pose;
use crate::reach::{Places, nes, srs};
use crate::{Piece, Placement, RuleSet, Spin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Falling {
    pub set: RuleSet,
    pub pose: Pose,
    /// What it would count as if it locked now.
    pub spin: Spin,
}

impl Falling {
    pub fn spawn(set: RuleSet, room: &Places, piece: Piece) -> Option<Self> {
        let pose = if set == RuleSet::Nes { nes::spawn(piece) } else { srs::spawn(room, piece)? };
        Some(Self { set, pose, spin: Spin::None })
    }

    /// Gives `None` if it overlaps something.
    pub fn placement(self, room: &Places) -> Option<Placement> {
        self.pose.placement(self.set, self.spin).filter(|_| self.pose.is_among(room, self.set))
    }

    pub fn moved(self, right: i8, up: i8, room: &Places) -> Option<Self> {
        let pose = self.pose.moved(right, up);
        pose.is_among(room, self.set).then_some(Self { pose, spin: Spin::None, ..self })
    }

    pub fn dropped(self, room: &Places) -> Self {
        core::iter::successors(Some(self), |piece| piece.moved(0, -1, room)).last().unwrap_or(self)
    }

    /// Shifts and then turns, each if there is room.
    pub fn tapped(mut self, buttons: Buttons, columns: &Columns, room: &Places) -> Self {
        if buttons.shift() != 0 {
            self = self.moved(buttons.shift(), 0, room).unwrap_or(self);
        }
        if buttons.turns() != 0 {
            self = self.turned(buttons.turns(), columns, room).unwrap_or(self);
        }
        self
    }

    fn turned(self, turns: u8, columns: &Columns, room: &Places) -> Option<Self> {
        let turned = Self { pose: self.pose.turned(turns), ..self };
        if self.set == RuleSet::Nes {
            return turned.moved(0, 0, room);
        }
        let (from, to) = (self.pose.orientation.into(), turned.pose.orientation.into());
        let (nth, kicked) = (0..=srs::LAST_KICK).find_map(|nth| {
            let [right, up] = srs::kick(self.pose.piece, from, to, nth);
            Some((nth, turned.moved(right, up, room)?))
        })?;
        if self.pose.piece != Piece::T {
            return Some(kicked);
        }
        let Placement { x, y, .. } = kicked.placement(room)?;
        let spin =
            match srs::corners(columns, to, x.into()).map(|heights| heights & FLOOR >> y != 0) {
                [false, _] => Spin::None,
                [true, false] if nth != srs::LAST_KICK => Spin::Mini,
                [true, _] => Spin::Full,
            };
        Some(Self { spin, ..kicked })
    }
}
