//! The kernels that give drops their values. [`Backend`](crate::Backend) chooses among them.

mod afterstates;
mod batch;
mod delta;
#[cfg(feature = "simd")]
mod sweep;
mod weights;

use afterstates::Afterstates;
use batch::Batch;

use crate::columns::Columns;
use crate::feature::MoveFeatures;
use crate::lanes::{Isa, Lanes, MAX_LANES, Portable, Scalar, Sums};
use crate::shape::MAX_DROPS;
use crate::{Evaluator, Feature, Move, Piece, Placement};

/// The value of each drop of a piece, in tie order. Entries past the last drop mean nothing.
pub(crate) type Values = [i32; MAX_DROPS + MAX_LANES / 2];

/// A board, and who is to judge the drops on it.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub columns: &'a Columns,
    pub evaluator: Evaluator<'a>,
}

/// The first of a board's best drops. It is fatal only if they all are.
#[derive(Clone, Copy)]
pub(crate) struct Best {
    pub value: i32,
    pub placement: Placement,
}

impl Best {
    /// A filler for arrays of results.
    pub const NONE: Self =
        Self { value: i32::MIN, placement: Placement { piece: Piece::I, rotation: 0, x: 0, y: 0 } };

    pub fn among(values: &Values, columns: &Columns, piece: Piece) -> Self {
        let values = &values[..piece.drop_count()];
        let value = values.iter().fold(i32::MIN, |best, &value| Ord::max(best, value));
        let index = values.iter().position(|&other| other == value).unwrap_or(0);
        Self { value, placement: columns.drop(piece, index) }
    }

    #[inline(always)]
    pub fn choice(self) -> Option<Placement> {
        (!is_fatal(self.value)).then_some(self.placement)
    }
}

/// Whether a value is that of a drop that loses.
///
/// Such a drop starts from about −2³⁰. Weights are below 2¹⁵ and the features of a board add up
/// to less than 2¹², so they move no value by as much as 2²⁷.
#[inline(always)]
pub(crate) fn is_fatal(value: i32) -> bool {
    value < -(1 << 29)
}

/// The sums that values start from: far below any living board in the lanes of `mask`, else 0.
#[inline(always)]
fn fatal_where<L: Lanes>(mask: L) -> L::Sums {
    let (most, least) = (mask.constant(i16::MAX as u32), mask.constant(i16::MIN as u32));
    L::Sums::splat(mask.isa(), 0).mul_add(mask & most, least)
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// One feature of a move and the board that it left, in steps of [`Feature::step`].
pub(crate) fn measure(feature: Feature, columns: &Columns, played: Move, height: u8) -> u32 {
    Afterstates::new(&columns.0.map(Scalar), MoveFeatures::of(played), height).feature(feature).0
}

/// The value of every drop on one board, without vectors.
pub(crate) fn scalar_values(query: Query<'_>, height: u8, piece: Piece) -> Values {
    Portable.enter(|| {
        let mut batch = Batch::<Scalar>::new(Portable, &[query], height);
        batch.evaluate(piece);
        batch.values(0)
    })
}

#[cfg(feature = "simd")]
pub(crate) use vector::{vector_best, vector_values};

#[cfg(feature = "simd")]
mod vector {
    use fearless_simd::Simd;

    use super::*;
    use crate::lanes::{Narrow, Vector, Wide};

    /// The value of every drop on one board.
    pub fn vector_values<S: Simd>(simd: S, query: Query<'_>, height: u8, piece: Piece) -> Values {
        let isa = Vector(simd);
        if query.columns.fits_narrow(height) {
            isa.enter(
                #[inline(always)]
                || sweep::values::<Narrow<S>>(isa, query, height, piece),
            )
        } else {
            isa.enter(
                #[inline(always)]
                || sweep::values::<Wide<S>>(isa, query, height, piece),
            )
        }
    }

    /// The best drop of each piece on each board. Those for boards that do not
    /// [fit](Columns::fits_narrow) are wrong.
    pub fn vector_best<S: Simd>(
        simd: S,
        queries: &[Query<'_>],
        height: u8,
        pieces: &[Piece],
        best: &mut [[Best; MAX_LANES]],
    ) {
        let isa = Vector(simd);
        isa.enter(
            #[inline(always)]
            || {
                let mut batch = Batch::<Narrow<S>>::new(isa, queries, height);
                for (&piece, best) in pieces.iter().zip(best) {
                    batch.evaluate(piece);
                    batch.best(best);
                }
            },
        );
    }
}
