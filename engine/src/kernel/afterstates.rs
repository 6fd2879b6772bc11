//! Evaluates one placement in each lane, by playing it and measuring its board from scratch.
//!
//! This works for any move, tucks and spins included. The vector back ends play all the placements
//! side by side, so that vector `x` holds column `x` of every board that they leave. Each feature
//! then folds over those ten vectors:
//!
//! ```text
//! placement 0                c0 of boards 0, 1, 2, …
//! placement 1       ─►       c1 of boards 0, 1, 2, …       ─►   a feature of boards 0, 1, 2, …
//! …                          …
//! ```

#[cfg(feature = "simd")]
use super::{dense, placements};
use crate::features::{LaneAfterstates, MoveFeatures, WALLS, WalledColumns, clear_rows};
use crate::model::{Linear, QNetwork};
#[cfg(feature = "simd")]
use crate::simd::Isa;
use crate::simd::{Lanes, MAX_LANES, Scalar, Sums, dispatch};
use crate::{Backend, Placement, Position, WIDTH};

/// Gives up to [`MAX_LANES`] placements their values. `$in_lanes` writes the `$values` of a `$chunk` of
/// them that fills one vector at most. `$alone` gives the value of one placement, and is used by the
/// scalar back end and for the placements that are too high for a lane.
macro_rules! value_all {
    (
        $backend:expr, $position:expr, $placements:expr,
        |$isa:ident, $chunk:ident, $values:ident| $in_lanes:expr, $alone:expr
    ) => {{
        let (mut all, lanes) = ([0; MAX_LANES], $backend.lanes());
        for ($chunk, $values) in $placements.chunks(lanes).zip(all.chunks_mut(lanes)) {
            dispatch!(
                $backend,
                $isa => {
                    $isa.vectorize(#[inline(always)] || $in_lanes);
                    for lane in placements::too_high($position, $chunk) {
                        $values[lane] = $alone($chunk[lane]);
                    }
                },
                scalar => $values[0] = $alone($chunk[0])
            );
        }
        all
    }};
}

/// The weighted sum of the features of each of up to [`MAX_LANES`] placements.
#[inline(never)]
pub(crate) fn linear_values(
    backend: Backend,
    position: &Position,
    placements: &[Placement],
    linear: Linear<'_>,
) -> [i32; MAX_LANES] {
    value_all!(
        backend,
        position,
        placements,
        |isa, chunk, values| {
            let features = linear.terms().map(|(feature, _)| feature);
            let sums =
                weighted_sums(&placements::afterstates(isa, position, chunk, features), linear);
            store(isa, sums, values);
        },
        |placement| scalar_linear_value(position, placement, linear)
    )
}

/// A Q-network's value for each of up to [`MAX_LANES`] placements.
#[inline(never)]
pub(crate) fn dqn_values(
    backend: Backend,
    position: &Position,
    placements: &[Placement],
    network: &QNetwork<'_>,
) -> [i32; MAX_LANES] {
    value_all!(
        backend,
        position,
        placements,
        |isa, chunk, values| {
            let boards = placements::afterstates(isa, position, chunk, network.inputs());
            dense::values(isa, &boards, chunk.len(), network, values);
        },
        |placement| scalar_dqn_value(position, placement, network)
    )
}

/// Plays one placement, in a 32-bit lane.
#[inline(always)]
fn scalar_afterstate(position: &Position, placement: Placement) -> LaneAfterstates<Scalar> {
    let (played, columns) = position.lock(placement);
    LaneAfterstates::new(&columns.0.map(Scalar), MoveFeatures::of(played), position.rules.height())
}

#[inline(never)]
fn scalar_linear_value(position: &Position, placement: Placement, linear: Linear<'_>) -> i32 {
    weighted_sums(&scalar_afterstate(position, placement), linear)
}

#[inline(never)]
fn scalar_dqn_value(position: &Position, placement: Placement, network: &QNetwork<'_>) -> i32 {
    let board = scalar_afterstate(position, placement);
    let inputs = network.inputs().map(|input| board.feature(input).0 as i16);
    network.value(inputs, &mut [[0; _]; _])
}

#[inline(always)]
fn weighted_sums<L: Lanes>(boards: &LaneAfterstates<L>, linear: Linear<'_>) -> L::Sums {
    let isa = boards.played.lines.isa();
    let mut sums = L::Sums::splat(isa, 0);
    for (feature, weight) in linear.terms() {
        let values = match boards.played.get(feature) {
            Some(values) => values,
            None => boards.feature(feature),
        };
        sums = sums.mul_add(values, L::splat(isa, weight as u32));
    }
    sums
}

/// Writes the sums of all lanes to the start of `values`.
#[cfg(feature = "simd")]
#[inline(always)]
fn store<I: Isa>(_: I, sums: <I::Boards as Lanes>::Sums, values: &mut [i32]) {
    for (lane, value) in values[..I::Boards::LANES].iter_mut().enumerate() {
        *value = sums.get(lane);
    }
}

/// The height of the highest column.
#[inline(always)]
pub(super) fn max_height<L: Lanes>(columns: &WalledColumns<L>) -> L {
    let mut stack = columns[WALLS].height;
    for column in &columns[WALLS + 1..WALLS + WIDTH] {
        stack = stack.max(column.height);
    }
    stack
}

/// The height of the highest column, where the columns have not been measured yet.
#[cfg(feature = "simd")]
#[inline(always)]
pub(super) fn stack_height<L: Lanes>(cells: &[L; WIDTH]) -> L {
    let mut filled = cells[0];
    for &column in &cells[1..] {
        filled = filled | column;
    }
    crate::features::Column::new(filled, filled).height
}

/// Locks the cells `added` into `cells` and clears the full rows. The landing height is left 0.
#[inline(always)]
pub(super) fn lock<L: Lanes>(cells: &mut [L; WIDTH], added: &[L; WIDTH]) -> MoveFeatures<L> {
    let zero = cells[0].constant(0);
    let mut full = !zero;
    // A piece is at most four wide, so four words hold all its cells without overlap.
    let mut piece = [zero; 4];
    for x in 0..WIDTH {
        cells[x] = cells[x] | added[x];
        full = full & cells[x];
        piece[x % 4] = piece[x % 4] | added[x];
    }
    let mut cleared_cells = zero;
    for word in piece {
        cleared_cells = cleared_cells + (word & full).count_ones();
    }
    let lines = clear_rows(cells, full);
    MoveFeatures::of_drops(zero, cleared_cells * lines, lines)
}
