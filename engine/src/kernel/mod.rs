//! The kernels that give drops their values. [`Backend`](crate::Backend) chooses among them.

mod afterstates;
mod batch;
mod delta;
pub(crate) mod network;
#[cfg(feature = "simd")]
mod sweep;
#[cfg(feature = "simd")]
pub(crate) mod vector;
mod weights;

pub(crate) use afterstates::{Afterstates, board_values, dense_inputs};
use batch::Batch;

use crate::columns::Columns;
use crate::feature::MoveFeatures;
use crate::lanes::{Isa, Lanes, MAX_LANES, Portable, Scalar, Sums};
use crate::shape::MAX_DROPS;
use crate::{Evaluator, Feature, Move, Piece};

/// The value of each drop of a piece, in tie order. What follows the last drop means nothing.
pub(crate) type Values = [i32; MAX_DROPS + MAX_LANES];

/// A board, and who is to judge the drops on it.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub columns: &'a Columns,
    pub evaluator: &'a Evaluator<'a>,
}

/// Below this, a value is that of a drop that loses.
///
/// Such a drop starts from about −2³⁰. Weights are below 2¹⁵ and the features of a board add up
/// to less than 2¹³, so they move no value by as much as 2²⁸.
const FATAL: i32 = -(1 << 29);

#[inline(always)]
pub(crate) fn is_fatal(value: i32) -> bool {
    value < FATAL
}

/// Puts sums far below any living board in the lanes of `mask`.
#[inline(always)]
fn lose<L: Lanes>(sums: L::Sums, mask: L) -> L::Sums {
    let (most, least) = (mask.constant(i16::MAX as u32), mask.constant(i16::MIN as u32));
    sums.mul_add(mask & most, least)
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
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

/// Finds the weighted sum of every drop on one board without vectors. Gives the number of the first of
/// the best, unless they all lose.
pub(crate) fn scalar_values(
    query: Query<'_>,
    height: u8,
    piece: Piece,
    values: &mut Values,
) -> Option<usize> {
    Portable.enter(|| {
        let mut batch = Batch::<Scalar>::new(Portable, &[query], height);
        batch.evaluate(piece);
        let mut best = 0;
        for (index, &value) in batch.values().enumerate() {
            values[index] = value;
            if value > values[best] {
                best = index;
            }
        }
        (!is_fatal(values[best])).then_some(best)
    })
}

/// The value of every drop on each of from 1 to `L::LANES` boards, none too high for a lane.
#[cfg(feature = "simd")]
#[inline(always)]
pub(crate) fn values_each<L: crate::lanes::BoardLanes>(
    isa: L::Isa,
    queries: &[Query<'_>],
    height: u8,
    piece: Piece,
    values: &mut [Values],
) {
    isa.enter(
        #[inline(always)]
        || {
            let mut batch = Batch::<L>::new(isa, queries, height);
            batch.evaluate(piece);
            batch.revalue(queries, batch::Need::Values);
            for (index, sums) in batch.values().enumerate() {
                for (lane, values) in values.iter_mut().enumerate() {
                    values[index] = sums.get(lane);
                }
            }
        },
    );
}
