//! Measures the board that each placement leaves for versus play, one board in each lane.
//!
//! Placements that stay within 16 rows are played side by side, in 16-bit lanes. Garbage often pushes a
//! stack higher than that. Such boards are played one at a time, and then measured in 32-bit lanes.

#[cfg(feature = "simd")]
use super::placements;
use super::scalar::network::add_values_of_rows;
use super::value_network::add_values;
use crate::board::columns::Columns;
use crate::features::Column;
#[cfg(feature = "simd")]
use crate::features::versus::measure_board;
use crate::features::versus::{Term, measure_one_board};
use crate::model::Versus;
use crate::model::value_network::hidden::HiddenLayer;
use crate::model::value_network::inputs::InputRows;
use crate::model::versus::inputs::{Counts, select_board_rows};
#[cfg(feature = "simd")]
use crate::simd::{Isa, Token, Vector};
use crate::simd::{Lanes, MAX_LANES, Portable, Scalar, Sums, dispatch};
use crate::{Backend, Placement, Position, WIDTH};

/// What the kernel finds out about one placement.
#[derive(Clone, Copy, Default)]
pub(crate) struct WeighedBoard {
    /// The weighted sum of the terms of the board that it leaves, unless a network's rows are wanted in its place.
    pub value: i32,
    pub lines: u8,
    /// The height of that board's stack.
    pub height: u8,
    /// Whether that board has a T-slot for two lines or more.
    pub has_slot: bool,
}

/// What the kernel finds out about up to [`MAX_LANES`] placements.
pub(crate) struct Findings<'a> {
    pub boards: [WeighedBoard; MAX_LANES],
    /// Where to put the rows that the boards select in a network, if they are wanted.
    pub rows: Option<&'a mut InputRows>,
}

impl<'a> Findings<'a> {
    #[inline(always)]
    pub fn new(rows: Option<&'a mut InputRows>) -> Self {
        Self { boards: [WeighedBoard::default(); _], rows }
    }
}

/// Plays from 1 to [`MAX_LANES`] placements, and weighs the boards that they leave.
#[inline(never)]
pub(crate) fn weigh_boards(
    backend: Backend,
    position: &Position,
    placements: &[Placement],
    model: &Versus<'_>,
    found: &mut Findings<'_>,
) {
    dispatch!(
        backend,
        isa => in_vectors(isa, position, placements, model, found),
        scalar => one_at_a_time(position, placements, model, found)
    );
}

#[inline(always)]
fn one_at_a_time(
    position: &Position,
    placements: &[Placement],
    model: &Versus<'_>,
    found: &mut Findings<'_>,
) {
    for (lane, &placement) in placements.iter().enumerate() {
        let (played, columns) = position.lock(placement);
        weigh_board(&columns, played.lines, model, lane, found);
    }
}

/// Weighs one board, which is left after clearing some `lines`, and puts the findings in a `lane`.
#[inline(never)]
pub(crate) fn weigh_board(
    columns: &Columns,
    lines: u8,
    model: &Versus<'_>,
    lane: usize,
    found: &mut Findings<'_>,
) {
    let mut counts: Counts<_> = [Scalar(0); _];
    let terms = counts.first_chunk_mut().expect("the counts begin with the terms");
    let measured = measure_one_board(columns, terms);
    conclude(&mut counts, measured, Scalar(lines.into()), model, lane, found);
}

/// Adds a network's value for the boards in the first `count` lanes of `rows` to their `values`.
#[inline]
pub(crate) fn add_network_values(
    backend: Backend,
    hidden: HiddenLayer<'_>,
    rows: &InputRows,
    count: usize,
    values: &mut [i32],
) {
    dispatch!(
        backend,
        isa => add_values(isa, hidden, rows, 0..count, values),
        scalar => match cfg!(feature = "compact") {
            true => add_values(Portable, hidden, rows, 0..count, values),
            false => (0..count).for_each(|lane| {
                let selected = rows.each_ref().map(|lanes| Scalar(lanes[lane].into()));
                add_values_of_rows(&[selected], hidden, &mut values[lane..]);
            }),
        }
    );
}

#[cfg(feature = "simd")]
#[inline(always)]
fn in_vectors<S: Token>(
    isa: Vector<S>,
    position: &Position,
    placements: &[Placement],
    model: &Versus<'_>,
    found: &mut Findings<'_>,
) {
    if placements::too_high(position, placements).next().is_none() {
        let lanes = <S::Register as Lanes>::LANES;
        for (first, chunk) in (0..).step_by(lanes).zip(placements.chunks(lanes)) {
            isa.vectorize(
                #[inline(always)]
                || {
                    let (cells, played) =
                        placements::play::<S::Register>(isa, &position.columns, chunk);
                    weigh(cells, played.lines, model, first, found);
                },
            );
        }
        return;
    }
    // A web page must be small, and its vectors have only four such lanes.
    if cfg!(target_family = "wasm") {
        return one_at_a_time(position, placements, model, found);
    }
    let lanes = <S::TallRegister as Lanes>::LANES;
    for (first, chunk) in (0..).step_by(lanes).zip(placements.chunks(lanes)) {
        let mut lines = S::TallRegister::splat(isa, 0);
        let mut cells = [lines; WIDTH];
        for (lane, &placement) in chunk.iter().enumerate() {
            let (played, columns) = position.lock(placement);
            lines.set(lane, played.lines.into());
            (0..WIDTH).for_each(|x| cells[x].set(lane, columns.0[x]));
        }
        isa.vectorize(
            #[inline(always)]
            || weigh(cells, lines, model, first, found),
        );
    }
}

/// Measures the boards of all lanes, and [concludes](conclude).
#[cfg(feature = "simd")]
#[inline(always)]
fn weigh<L: Lanes>(
    cells: [L; WIDTH],
    lines: L,
    model: &Versus<'_>,
    first: usize,
    found: &mut Findings<'_>,
) {
    let mut counts: Counts<L> = [lines.constant(0); _];
    let measured = measure_board(
        cells,
        #[inline(always)]
        |term, values: L| counts[term as usize] = values,
    );
    conclude(&mut counts, measured, lines, model, first, found);
}

/// Fills `L::LANES` lanes of `found`, from the lane `first` on, with what follows from measuring the terms of some boards.
#[inline(always)]
fn conclude<L: Lanes>(
    counts: &mut Counts<L>,
    (has_slot, columns): (L, [Column<L>; WIDTH]),
    lines: L,
    model: &Versus<'_>,
    first: usize,
    found: &mut Findings<'_>,
) {
    let mut sums = L::Sums::splat(lines.isa(), 0);
    if let Some(rows) = &mut found.rows {
        select_board_rows(&columns, counts, first, rows);
    } else {
        for (&values, weight) in counts.iter().zip(model.weights()).skip(Term::MaxHeight as usize) {
            sums = sums.mul_add(values, values.constant(weight as u32));
        }
    }
    let (height, has_slot) = (counts[Term::MaxHeight as usize], has_slot.to_bitmask());
    for (lane, board) in found.boards[first..][..L::LANES].iter_mut().enumerate() {
        *board = WeighedBoard {
            value: sums.get(lane),
            lines: lines.get(lane) as u8,
            height: height.get(lane) as u8,
            has_slot: has_slot >> lane & 1 == 1,
        };
    }
}
