//! The ways into the kernels for a vector instruction set.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::batch::{Batch, Need};
use super::{Query, Values, is_fatal, sweep};
use crate::Piece;
use crate::columns::Columns;
use crate::lanes::{BoardLanes, Isa, Lanes, MAX_LANES, Narrow, Vector, Wide};

/// The weighted sum of every drop on one board, and the number of the first of the best unless they all lose.
pub(crate) fn values<S: Simd>(
    simd: S,
    query: Query<'_>,
    height: u8,
    piece: Piece,
    values: &mut Values,
) -> Option<usize> {
    let isa = Vector(simd);
    isa.enter(
        #[inline(always)]
        || {
            match query.columns.fits_narrow(height) {
                true => sweep::values::<Narrow<S>>(isa, query, height, piece, values),
                false => isa.enter(
                    #[inline(always)]
                    || sweep::values::<Wide<S>>(isa, query, height, piece, values),
                ),
            }
            first_best(simd, values)
        },
    )
}

/// `values` must be padded with `i32::MIN`.
#[inline(always)]
fn first_best<S: Simd>(simd: S, values: &Values) -> Option<usize> {
    let a = i32x16::from_slice(simd, &values[..16]);
    let b = i32x16::from_slice(simd, &values[16..32]);
    let c = i32x16::from_slice(simd, &values[32..48]);
    let best = a.max(b).max(c).reduce_max();
    let equal = a.simd_eq(best).to_bitmask()
        | b.simd_eq(best).to_bitmask() << 16
        | c.simd_eq(best).to_bitmask() << 32;
    (!is_fatal(best)).then_some(equal.trailing_zeros() as usize)
}

/// For each piece, the value of its best drop on each board. Those for boards that do not
/// [fit](Columns::fits_narrow) are wrong.
pub(crate) fn replies<S: Simd>(
    simd: S,
    queries: &[Query<'_>],
    height: u8,
) -> [[i32; MAX_LANES]; 7] {
    let isa = Vector(simd);
    isa.enter(
        #[inline(always)]
        || {
            let mut batch = Batch::<Narrow<S>>::new(isa, queries, height);
            let mut best = [[0; _]; _];
            for (piece, best) in Piece::ALL.into_iter().zip(&mut best) {
                batch.evaluate(piece);
                batch.revalue(queries, Need::Values);
                *best = batch.best_values();
            }
            best
        },
    )
}

/// The boards after each one's best drop.
pub(crate) struct Moved {
    pub columns: [Columns; MAX_LANES],
    pub lines: [u8; MAX_LANES],
    /// The lanes whose results must not be used, a bit each: the board was too high for a lane,
    /// or every drop loses.
    pub unsettled: u32,
}

/// Plays the best drop of `piece` on each board. No board may have an empty row under a cell, so
/// that a lane can tell from its own rows that a stack is too high. Those of a game never do.
pub(crate) fn play<S: Simd>(simd: S, queries: &[Query<'_>], height: u8, piece: Piece) -> Moved {
    let isa = Vector(simd);
    isa.enter(
        #[inline(always)]
        || {
            let mut batch = Batch::<Narrow<S>>::new(isa, queries, height);
            batch.evaluate(piece);
            batch.revalue(queries, Need::Choice);
            let played = batch.play_best();
            let limit = played.stack.constant(Columns::narrow_stack(height).into());
            let unsettled = played.lost | played.stack.exceeds(limit).to_bitmask();
            let mut moved = Moved { columns: [Columns::default(); _], lines: [0; _], unsettled };
            Narrow::untranspose(
                &played.cells,
                #[inline(always)]
                |lane, columns| moved.columns[lane] = Columns(columns),
            );
            for (lane, lines) in moved.lines.iter_mut().enumerate() {
                *lines = played.lines.get(lane) as u8;
            }
            moved
        },
    )
}
