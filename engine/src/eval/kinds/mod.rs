//! The one list of the kinds of evaluator.
//!
//! To add a kind, write a file here with a type that implements [`Evaluate`]. Then add its `mod` line,
//! and a line in `kinds!` below with the function that reads its parameters.
//! Search, games, images and
//! the firmware need no change.

pub(crate) mod buttons;
mod custom;
mod dqn;
mod linear;
pub(crate) mod surface;
pub(crate) mod table;
mod value_network;
mod versus;
mod window_buttons;
mod window_values;

use super::scored::{ScoredList, first_best};
use super::{Contributions, Explainer};
use crate::board::columns::Columns;
use crate::features::versus::{Term, combo_term};
use crate::game::input::Buttons;
use crate::kernel::{self, BestValues, DropModel};
use crate::rules::{Parts, Whole};
use crate::{Backend, ImageError, Move, Piece, Placement, Position, Rules, model};

kinds! {
    /// A weighted sum of features.
    Linear = 1: Linear::read,
    /// A value network, and the weighted sum that makes its shortlist.
    Network = 2: ValueNetwork::read,
    /// Models of the other kinds, for the first NES levels and from levels 19 and 29.
    ByLevel = 3: Table::read_by_level,
    /// A deep Q-network: fully connected layers over features.
    Dense = 4: QNetwork::read,
    /// A regression on the heights of the columns.
    Surface = 5: Surface::read,
    /// Fully connected layers from the cells to the buttons.
    Buttons = 6: ButtonNetwork::read,
    /// A convolutional network that values the board after a placement.
    WindowValues = 7: WindowValues::read,
    /// A convolutional network that presses buttons.
    WindowButtons = 8: WindowButtons::read,
    /// A weighted sum of the terms of versus play.
    Versus = 9: Versus::read,
    /// A regression on the heights of the columns, plus a weighted sum of features.
    WeightedSurface = 10: Surface::read_weighted,
    /// Models of the other kinds, each for a range of NES speeds.
    BySpeed = 11: Table::read_by_speed,
    /// A weighted sum of built-in features and of those that a program computes.
    Custom = 12: Custom::read,
    /// A value network for versus play, and the weighted sum of terms that makes its shortlist.
    VersusNetwork = 13: Versus::read_with_network,
}

/// What the rest of the engine asks of a model, whatever its kind.
pub(crate) trait Evaluate {
    /// Checks that no input can overflow a sum or lead outside the parameters, and that every value
    /// is within ±2²⁸. This may read every parameter, so it runs only once.
    fn check(&self) -> Result<(), ImageError>;

    /// Appends the legal placements of a position to `list`, with their values. It uses only the parts `P` of the engine.
    fn score_with<P: Parts>(&self, backend: Backend, position: &Position, list: &mut ScoredList);

    /// [`score_with`](Self::score_with) the whole engine.
    #[inline]
    fn score(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        self.score_with::<Whole>(backend, position, list);
    }

    /// The part of a move's value that comes from the move itself, not from the board that it leaves.
    /// A search adds up the rewards of all its moves, and the full value of only the last.
    fn reward(&self, played: Move) -> i32;

    /// The [`reward`](Self::reward) of a move from one position to the next, which is what a search asks for.
    /// A kind overrides this if its rewards depend on more than the move, such as on the combo.
    #[inline]
    fn reward_between(&self, _before: &Position, played: Move, _after: &Position) -> i32 {
        self.reward(played)
    }

    /// The buttons that the model presses on a frame when the current piece is at `falling`, if it is of a
    /// kind that presses buttons.
    fn buttons(&self, _position: &Position, _falling: Placement) -> Option<Buttons> {
        None
    }

    /// Whether the model can play by some rules.
    fn suits(&self, _rules: Rules) -> bool {
        true
    }

    /// The model as the drop kernels take it, if they can evaluate this kind.
    fn drop_model(&self) -> Option<DropModel<'_>> {
        None
    }

    /// Whether [`best_values`](Self::best_values) is worth trying.
    fn has_best_values(&self, backend: Backend) -> bool {
        self.drop_model().is_some_and(|model| model.network.is_none() || backend != Backend::SCALAR)
    }

    /// For each of some pieces, the value of its best classic drop on each board, if the kind can put a board in
    /// each lane. There are at most as many boards as the back end has lanes.
    fn best_values(
        &self,
        backend: Backend,
        boards: &[&Columns],
        height: u8,
        pieces: &[Piece],
    ) -> Option<BestValues> {
        kernel::best_value_of_each_piece(backend, boards, self.drop_model()?, height, pieces)
    }

    /// The value of the best placement of each of some `pieces` on a position's board, if the kind has a faster way than
    /// scoring one piece at a time. A piece with no legal placement has no value. The rules must have no hold.
    fn best_of_each_piece(
        &self,
        _backend: Backend,
        _position: &Position,
        _pieces: [bool; 7],
    ) -> Option<[Option<i32>; 7]> {
        None
    }

    /// The best placement when there is no lookahead, if the kind can tell that it is a straight drop, and then has a faster
    /// way than scoring every placement.
    fn choose_among_drops(&self, _backend: Backend, _position: &Position) -> Option<Placement> {
        None
    }

    /// The best placement when there is no lookahead, no hold, and only
    /// [classic drops](crate::rules::Playfield::has_classic_drops). A kind overrides this if it has a faster way than
    /// scoring every placement.
    fn choose_drop(&self, backend: Backend, position: &Position) -> Option<Placement> {
        choose_by_scoring(position, &|position, list| self.score(backend, position, list))
    }

    /// Adds a contribution for each feature that the model looks at.
    fn explain(&self, explainer: &Explainer<'_>, contributions: &mut Contributions);

    /// About how many cycles a Cortex-M0+ takes to evaluate the classic drops of one piece, if the
    /// parameters take this many bytes. A board uses this to refuse a search that would take too long.
    /// The figures are fitted to `lanefall device bench` on the emulated Pico.
    fn cycles_per_piece(&self, bytes: u32) -> u32;
}

/// Code that is generic over a model, for a kind that is known when the program is compiled.
pub(crate) trait ModelVisitor {
    const KIND: Result<Kind, ImageError>;
    type Output;

    fn visit(self, model: &(impl Evaluate + Sync)) -> Self::Output;
}

// This is not inlined, so that the kinds with a faster way do not pay for its stack frame.
#[inline(never)]
fn choose_by_scoring(
    position: &Position,
    score: &dyn Fn(&Position, &mut ScoredList),
) -> Option<Placement> {
    let mut list = heapless::Vec::<_, { super::scored::MAX_SCORED }>::new();
    score(position, &mut list);
    first_best(&list)
}

/// Turns the list of kinds into the enums `Kind` and `Model`, and the macro `forward!`, with which `Model`
/// passes a call on to the model inside it.
macro_rules! kinds {
    ($($(#[doc = $doc:literal])+ $name:ident = $number:literal: $model:ident::$read:ident,)*) => {
        /// A kind of evaluator, and its number in an image.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub enum Kind {
            $($(#[doc = $doc])+ $name = $number,)*
        }

        impl Kind {
            pub(crate) const fn from_number(number: u16) -> Result<Self, ImageError> {
                match number {
                    $($number => Ok(Self::$name),)*
                    unknown => Err(ImageError::UnknownEvaluator(unknown)),
                }
            }
        }

        /// A model of any kind.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Model<'a> {
            $($name(model::$model<'a>),)*
        }

        impl<'a> Model<'a> {
            pub fn read(kind: Kind, bytes: &'a [u8]) -> Result<Self, ImageError> {
                match kind {
                    $(Kind::$name => model::$model::$read(bytes).map(Self::$name),)*
                }
            }

            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$name(_) => Kind::$name,)*
                }
            }
        }

        /// Reads a model of the visitor's kind, and calls the visitor with it. No other kind is compiled.
        #[inline(always)]
        pub(crate) fn visit_model<V: ModelVisitor>(parameters: &[u8], visitor: V) -> Result<V::Output, ImageError> {
            $(if const { matches!(V::KIND, Ok(Kind::$name)) } {
                return model::$model::$read(parameters).map(|model| visitor.visit(&model));
            })*
            Err(V::KIND.err().unwrap_or(ImageError::Malformed))
        }

        /// Evaluates `$call` with `$inner` bound to the model inside a [`Model`].
        macro_rules! forward {
            ($outer:expr, $inner:ident => $call:expr) => {
                match $outer {
                    $(Model::$name($inner) => $call,)*
                }
            };
        }
    };
}

use kinds;

impl Model<'_> {
    /// The part of a move's value that the terms of versus play give to the `combo` that it leaves.
    #[inline]
    pub fn combo_value(&self, combo: u8) -> i32 {
        let Self::Versus(terms) = self else { return 0 };
        i32::from(terms.weight(Term::Combo)) * i32::from(combo_term(combo))
    }
}

impl Evaluate for Model<'_> {
    fn check(&self) -> Result<(), ImageError> {
        forward!(self, model => Evaluate::check(model))
    }

    #[inline(never)]
    fn score_with<P: Parts>(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        forward!(self, model => model.score_with::<P>(backend, position, list));
    }

    fn reward(&self, played: Move) -> i32 {
        forward!(self, model => Evaluate::reward(model, played))
    }

    fn reward_between(&self, before: &Position, played: Move, after: &Position) -> i32 {
        forward!(self, model => model.reward_between(before, played, after))
    }

    fn buttons(&self, position: &Position, falling: Placement) -> Option<Buttons> {
        forward!(self, model => Evaluate::buttons(model, position, falling))
    }

    fn suits(&self, rules: Rules) -> bool {
        forward!(self, model => model.suits(rules))
    }

    #[inline]
    fn drop_model(&self) -> Option<DropModel<'_>> {
        forward!(self, model => model.drop_model())
    }

    #[cfg(feature = "simd")]
    fn has_best_values(&self, backend: Backend) -> bool {
        forward!(self, model => model.has_best_values(backend))
    }

    #[cfg(feature = "simd")]
    fn best_values(
        &self,
        backend: Backend,
        boards: &[&Columns],
        height: u8,
        pieces: &[Piece],
    ) -> Option<BestValues> {
        forward!(self, model => model.best_values(backend, boards, height, pieces))
    }

    #[cfg(feature = "simd")]
    fn best_of_each_piece(
        &self,
        backend: Backend,
        position: &Position,
        pieces: [bool; 7],
    ) -> Option<[Option<i32>; 7]> {
        forward!(self, model => model.best_of_each_piece(backend, position, pieces))
    }

    #[cfg(feature = "simd")]
    fn choose_among_drops(&self, backend: Backend, position: &Position) -> Option<Placement> {
        forward!(self, model => model.choose_among_drops(backend, position))
    }

    #[inline]
    fn choose_drop(&self, backend: Backend, position: &Position) -> Option<Placement> {
        forward!(self, model => model.choose_drop(backend, position))
    }

    fn explain(&self, explainer: &Explainer<'_>, contributions: &mut Contributions) {
        forward!(self, model => model.explain(explainer, contributions));
    }

    fn cycles_per_piece(&self, bytes: u32) -> u32 {
        forward!(self, model => model.cycles_per_piece(bytes))
    }
}
