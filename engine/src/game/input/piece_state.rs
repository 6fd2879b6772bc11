//! A falling piece, and what a shift, a turn or a drop does to it.

use super::Buttons;
use crate::board::columns::{Columns, FLOOR};
use crate::rules::movegen::pose::Pose;
use crate::rules::movegen::{PlaceMasks, nes, srs};
use crate::{Piece, Placement, RuleSet, Rules, Spin};

/// The methods take `fits`, which is the collision map of this piece on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PieceState {
    pub set: RuleSet,
    pub pose: Pose,
    /// The T-spin that it would count as if it locked now.
    pub spin: Spin,
}

impl PieceState {
    pub fn spawn(set: RuleSet, fits: &PlaceMasks, piece: Piece) -> Option<Self> {
        let pose = if set == RuleSet::Nes { nes::spawn(piece) } else { srs::spawn(fits, piece)? };
        Some(Self { set, pose, spin: Spin::None })
    }

    /// The placement that it would make if it locked now, or `None` if it overlaps a cell.
    pub fn placement(self, fits: &PlaceMasks) -> Option<Placement> {
        self.pose.placement(self.set, self.spin).filter(|_| self.pose.is_among(fits, self.set))
    }

    /// The [`placement`](Self::placement) of a piece at rest, with the spin that all-spin gives it.
    pub fn locked(self, rules: Rules, fits: &PlaceMasks) -> Option<Placement> {
        let placement @ Placement { piece, rotation, x, y, .. } = self.placement(fits)?;
        let is_spin = srs::spins_if_immobile(rules, piece)
            && srs::immobile(&fits[usize::from(rotation)], x.into()) & FLOOR >> y != 0;
        Some(if is_spin { Placement { spin: Spin::Full, ..placement } } else { placement })
    }

    pub fn moved(self, right: i8, up: i8, fits: &PlaceMasks) -> Option<Self> {
        let pose = self.pose.moved(right, up);
        pose.is_among(fits, self.set).then_some(Self { pose, spin: Spin::None, ..self })
    }

    pub fn dropped(self, fits: &PlaceMasks) -> Self {
        core::iter::successors(Some(self), |piece| piece.moved(0, -1, fits)).last().unwrap_or(self)
    }

    /// The piece after one tap: it shifts and then turns, each only if it fits afterwards.
    pub fn tapped(mut self, buttons: Buttons, columns: &Columns, fits: &PlaceMasks) -> Self {
        if buttons.shift() != 0 {
            self = self.moved(buttons.shift(), 0, fits).unwrap_or(self);
        }
        if buttons.turns() != 0 {
            self = self.turned(buttons.turns(), columns, fits).unwrap_or(self);
        }
        self
    }

    /// The piece after some quarter turns in one press, or `None` if no kick fits.
    pub fn turned(self, turns: u8, columns: &Columns, fits: &PlaceMasks) -> Option<Self> {
        let turned = Self { pose: self.pose.turned(turns), ..self };
        if self.set == RuleSet::Nes {
            return turned.moved(0, 0, fits);
        }
        let (from, to) = (self.pose.orientation.into(), turned.pose.orientation.into());
        let (nth, kicked) = (0..=srs::LAST_KICK).find_map(|nth| {
            let [right, up] = srs::kick(self.pose.piece, from, to, nth);
            Some((nth, turned.moved(right, up, fits)?))
        })?;
        if self.pose.piece != Piece::T {
            return Some(kicked);
        }
        let Placement { x, y, .. } = kicked.placement(fits)?;
        let spin =
            match srs::corners(columns, to, x.into()).map(|heights| heights & FLOOR >> y != 0) {
                [false, _] => Spin::None,
                [true, false] if nth != srs::LAST_KICK => Spin::Mini,
                [true, _] => Spin::Full,
            };
        Some(Self { spin, ..kicked })
    }
}
