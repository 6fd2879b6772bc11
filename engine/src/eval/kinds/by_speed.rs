//! Evaluation by whichever model of a table is for the position's NES speed.

use super::{Evaluate, Kind, Model};
use crate::eval::scored::ScoredList;
use crate::eval::{Contributions, Evaluator, Explainer};
use crate::model::by_speed::{BySpeed, Part};
use crate::rules::gravity::RowsPerTap;
use crate::{Backend, ImageError, Move, Position, Rules};

/// A model takes over this many lines before its speed begins. A stack that was safe at the slower speed may
/// be out of reach at the faster one, so it must come down first.
const LEAD_LINES: u8 = 4;

/// The speed whose model plays a position.
pub fn speed_to_play_for(position: &Position) -> RowsPerTap {
    RowsPerTap::at(position.rules, position.scoring.level_after(LEAD_LINES))
}

/// Appends an evaluator to the parameters of a table, for the speeds from `speed` up.
pub fn write_speed(speed: RowsPerTap, evaluator: &Evaluator<'_>, out: &mut impl Extend<u8>) {
    crate::model::by_speed::write_part(
        speed,
        evaluator.model.kind() as u16,
        evaluator.parameters,
        out,
    );
}

impl<'a> Evaluator<'a> {
    /// The evaluator for a position's speed, if this one is a table of them.
    #[inline]
    pub(crate) fn for_speed_in(&self, position: &Position) -> Option<Self> {
        match self.model {
            Model::BySpeed(table) if const { Kind::BySpeed.is_built() } => {
                table.for_speed_in(position)
            }
            _ => None,
        }
    }
}

impl<'a> BySpeed<'a> {
    #[inline(never)]
    fn for_speed_in(self, position: &Position) -> Option<Evaluator<'a>> {
        let speed = speed_to_play_for(position);
        open(self.parts().take_while(|part| part.speed <= speed).last()?).ok()
    }

    fn evaluators(self) -> impl Iterator<Item = Evaluator<'a>> {
        self.parts().filter_map(|part| open(part).ok())
    }
}

fn open(part: Part<'_>) -> Result<Evaluator<'_>, ImageError> {
    match Kind::from_number(part.kind)? {
        Kind::BySpeed => Err(ImageError::Malformed),
        kind => Evaluator::read(kind, part.parameters),
    }
}

/// A search takes the model for its root's speed out of the table, and asks that one. So the table itself is
/// asked only for greedy moves, and never for a reward or an explanation.
impl Evaluate for BySpeed<'_> {
    fn check(&self) -> Result<(), ImageError> {
        self.parts().try_for_each(|part| open(part)?.model.check())
    }

    fn score(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        if let Some(evaluator) = self.for_speed_in(position) {
            evaluator.model.score(backend, position, list);
        }
    }

    fn reward(&self, _played: Move) -> i32 {
        0
    }

    fn suits(&self, rules: Rules) -> bool {
        self.evaluators().all(|one| one.model.suits(rules))
    }

    fn explain(&self, _explainer: &Explainer<'_>, _contributions: &mut Contributions) {}

    fn cycles_per_piece(&self, _bytes: u32) -> u32 {
        let cycles = |one: Evaluator<'_>| one.model.cycles_per_piece(one.parameters.len() as u32);
        self.evaluators().map(cycles).fold(0, u32::max)
    }
}
