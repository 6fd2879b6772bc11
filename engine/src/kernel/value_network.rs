//! Evaluates a value network on one board in each lane.
//!
//! The placements are played, and the inputs of their boards computed, side by side. Each board's
//! table rows are then added up separately, with the hidden units across the lanes.
//!
//! ```text
//!               lanes = boards                          lanes = hidden units
//! boards ─► 30 vectors of row indices ─► for each board: add 30 rows, ReLU, dot product
//! ```

use core::ops::Range;

use super::scalar::network::{self as grouped, GROUP};
#[cfg(feature = "simd")]
use super::{afterstates::stack_height, placements};
use crate::board::columns::Columns;
use crate::features::{LaneAfterstates, walled};
use crate::model::ValueNetwork;
use crate::model::value_network::Header;
use crate::model::value_network::hidden::HiddenLayer;
use crate::model::value_network::inputs::{BOARD_HEIGHT, InputRows, InputSet};
#[cfg(feature = "simd")]
use crate::simd::BoardLanes;
use crate::simd::{Isa, Lanes, MAX_LANES, Portable, Scalar, dispatch};
use crate::{Backend, Placement, Position, WIDTH};

/// The number of placements that it is best to give [`values`] at once.
pub(crate) const BATCH_SIZE: usize =
    if cfg!(any(feature = "simd", feature = "compact")) { MAX_LANES } else { GROUP };

/// Fills `rows` with the table rows that each board's inputs select. `heights` holds the height of each lane's network,
/// and no stack may be above it.
#[inline(always)]
pub(super) fn input_rows<L: Lanes>(
    set: InputSet,
    cells: &[L; WIDTH],
    heights: L,
    rows: &mut InputRows,
) {
    // `vectorize` is a real call, so all callers share one copy of this long code.
    heights.isa().vectorize(
        #[inline(always)]
        || {
            let boards = LaneAfterstates::of_boards(walled(cells), BOARD_HEIGHT);
            let selected = set.select_rows(&boards, heights);
            for (rows, selected) in rows.iter_mut().zip(&selected) {
                for (lane, row) in rows[..L::LANES].iter_mut().enumerate() {
                    *row = selected.get(lane) as u16;
                }
            }
        },
    );
}

/// Adds the network's value for the boards in some `lanes` of `rows` to their `values`.
#[inline(always)]
pub(super) fn add_values(
    isa: impl Isa,
    hidden: HiddenLayer<'_>,
    rows: &InputRows,
    lanes: Range<usize>,
    values: &mut [i32],
) {
    isa.vectorize(
        #[inline(always)]
        || hidden.add_values(rows, lanes, values),
    );
}

/// [`input_rows`] for from 1 to `I::Boards::LANES` boards, and one network.
#[cfg(feature = "simd")]
#[inline(always)]
fn input_rows_in_lanes<I: Isa>(isa: I, boards: &[Columns], header: &Header) -> InputRows {
    isa.vectorize(
        #[inline(always)]
        || {
            let cells = I::Boards::transpose(isa, |lane| &boards[lane.min(boards.len() - 1)].0);
            let (heights, mut rows) = (I::Boards::splat(isa, header.height.into()), [[0; _]; _]);
            input_rows(header.inputs, &cells, heights, &mut rows);
            rows
        },
    )
}

/// [`input_rows`] for from 1 to [`MAX_LANES`] boards, and one network.
#[cfg(feature = "simd")]
pub(crate) fn input_rows_of(backend: Backend, boards: &[Columns], header: &Header) -> InputRows {
    let (mut all, lanes): (InputRows, _) = ([[0; _]; _], backend.lanes());
    for (first, boards) in (0..).step_by(lanes).zip(boards.chunks(lanes)) {
        let rows = dispatch!(backend, isa => input_rows_in_lanes(isa, boards, header));
        for (all, rows) in all.iter_mut().zip(rows) {
            all[first..][..lanes].copy_from_slice(&rows[..lanes]);
        }
    }
    all
}

/// The network's value for each of up to `N` placements, with the reward of its move.
pub(crate) fn values<const N: usize>(
    backend: Backend,
    position: &Position,
    placements: &[Placement],
    network: &ValueNetwork<'_>,
) -> [i32; N] {
    let is_grouped = backend == Backend::SCALAR && !cfg!(feature = "compact");
    let (mut values, count) = ([0; _], if is_grouped { GROUP } else { backend.lanes() });
    for (placements, values) in placements.chunks(count).zip(values.chunks_mut(count)) {
        dispatch!(
            backend,
            isa => values_in_lanes(isa, position, placements, network, values),
            scalar => match is_grouped {
                true => values_of_group(position, placements, network, values),
                false => values[0] = scalar_value(position, placements[0], network),
            }
        );
    }
    values
}

/// Plays a placement. Returns the rows of its board that a network sees, and the value of its move.
#[inline]
fn play_alone(position: &Position, placement: Placement, header: &Header) -> (Columns, i32) {
    let visible =
        header.height_to_keep_visible(position.columns.max_height(), position.rules.height());
    let (played, after) = position.lock(placement);
    let cropped_rows = after.max_height().max(visible).saturating_sub(header.height);
    let board = Columns(after.0.map(|column| column << cropped_rows));
    (board, header.move_value(played.lines, placement.spin, cropped_rows))
}

/// Sets `values` to the values of up to [`GROUP`] placements, on the scalar back end.
#[inline(never)]
fn values_of_group(
    position: &Position,
    placements: &[Placement],
    network: &ValueNetwork<'_>,
    values: &mut [i32],
) {
    let mut boards = heapless::Vec::<_, GROUP>::new();
    for (&placement, value) in placements.iter().zip(&mut *values) {
        let board;
        (board, *value) = play_alone(position, placement, &network.header);
        boards.extend([board]);
    }
    grouped::add_values(&boards, network, values);
}

/// The value of one placement, with the least code and stack.
#[inline]
fn scalar_value(position: &Position, placement: Placement, network: &ValueNetwork<'_>) -> i32 {
    let (board, of_move) = play_alone(position, placement, &network.header);
    let Header { inputs, height, .. } = network.header;
    let (mut rows, mut value) = ([[0; _]; _], [of_move]);
    input_rows(inputs, &board.0.map(Scalar), Scalar(height.into()), &mut rows);
    add_values(Portable, network.hidden(), &rows, 0..1, &mut value);
    value[0]
}

/// Does what [`play_alone`] does for a placement in each lane, and then evaluates the boards.
#[cfg(feature = "simd")]
#[inline(always)]
fn values_in_lanes<I: Isa>(
    isa: I,
    position: &Position,
    placements: &[Placement],
    network: &ValueNetwork<'_>,
    values: &mut [i32],
) {
    let (header, mut rows) = (&network.header, [[0; _]; _]);
    isa.vectorize(
        #[inline(always)]
        || {
            let (mut cells, played) =
                placements::play::<I::Boards>(isa, &position.columns, placements);
            let (stack, height) = (position.columns.max_height(), position.rules.height());
            let visible =
                played.lines.constant(header.height_to_keep_visible(stack, height).into());
            let height = visible.constant(header.height.into());
            let cropped_rows = stack_height(&cells).max(visible).saturating_sub(height);
            // Multiplying by this shifts each lane by that lane's number of cropped rows.
            let shift =
                cropped_rows.bit() & visible.constant(I::Boards::BITS).greater_than(cropped_rows);
            for column in &mut cells {
                *column = *column * shift;
            }
            for (lane, (value, placement)) in values.iter_mut().zip(placements).enumerate() {
                let (lines, cropped_rows) = (played.lines.get(lane), cropped_rows.get(lane));
                *value = header.move_value(lines as u8, placement.spin, cropped_rows as u8);
            }
            for lane in placements::too_high(position, placements) {
                let board;
                (board, values[lane]) = play_alone(position, placements[lane], header);
                for (column, own) in cells.iter_mut().zip(board.0) {
                    column.set(lane, own >> (u32::BITS - I::Boards::BITS));
                }
            }
            input_rows(header.inputs, &cells, height, &mut rows);
        },
    );
    add_values(isa, network.hidden(), &rows, 0..placements.len(), values);
}
