//! Evaluates one finished move in each lane, from scratch.

use super::weights::LaneWeights;
use crate::columns::Columns;
use crate::dense::{Dense, Measured};
use crate::feature::{Column, Field, MARGIN, MoveFeatures, Scan, Visitor};
use crate::lanes::{BoardLanes, Isa, Lanes, MAX_LANES, Sums};
use crate::linear::Linear;
use crate::{Feature, WIDTH};

/// Moves, and the boards that they leave.
pub(crate) struct Afterstates<L> {
    pub field: Field<L>,
    played: MoveFeatures<L>,
    height: L,
}

impl<L: Lanes> Afterstates<L> {
    #[inline(always)]
    pub fn new(cells: &[L; WIDTH], played: MoveFeatures<L>, height: u8) -> Self {
        Self { field: field(cells), played, height: cells[0].constant(height.into()) }
    }

    /// For the features of boards alone.
    #[inline(always)]
    pub fn of_boards(field: Field<L>, height: u8) -> Self {
        let zero = field[0].cells.constant(0);
        let played = MoveFeatures::of_drops(zero, zero, zero);
        Self { field, played, height: zero.constant(height.into()) }
    }

    /// Out of line, so that all its callers share one copy of each feature.
    #[inline(always)]
    pub fn feature(&self, feature: Feature) -> L {
        let mut value = self.height;
        self.height.isa().enter(
            #[inline(always)]
            || {
                value = match (feature.accept(self), self.played.get(feature)) {
                    (Some(value), _) | (_, Some(value)) => value,
                    (None, None) => unreachable!("a feature is of the move or of the board"),
                }
            },
        );
        value
    }

    /// Adds each lane's weighted features to `sums`.
    #[inline(always)]
    pub(super) fn add_values(&self, weights: &LaneWeights<L>, sums: &mut L::Sums) {
        for feature in weights.features() {
            *sums = sums.mul_add(self.feature(feature), weights.of(feature));
        }
    }
}

impl<L: Lanes> Visitor for &Afterstates<L> {
    type Output = L;

    #[inline(always)]
    fn visit<F: Scan>(self) -> L {
        F::of(&self.field, self.height)
    }
}

/// The weighted board features of from 1 to `L::LANES` boards, none too high for a lane.
#[inline(always)]
pub(crate) fn board_values<L: BoardLanes>(
    isa: L::Isa,
    boards: &[Columns],
    linear: Linear<'_>,
    height: u8,
) -> [i32; MAX_LANES] {
    isa.enter(
        #[inline(always)]
        || {
            let cells = L::transpose(isa, |lane| &boards[lane.min(boards.len() - 1)].0);
            let boards = Afterstates::of_boards(field(&cells), height);
            let mut sums = L::Sums::splat(isa, 0);
            for (feature, weight) in linear.terms() {
                if boards.played.get(feature).is_none() {
                    sums = sums.mul_add(boards.feature(feature), L::splat(isa, weight as u32));
                }
            }
            let mut values = [0; _];
            for (lane, value) in values.iter_mut().enumerate() {
                *value = sums.get(lane);
            }
            values
        },
    )
}

/// Puts the board features that a network takes into `inputs`, from the lane `first` on. Takes from 1
/// to `L::LANES` boards.
#[inline(always)]
pub(crate) fn dense_inputs<L: BoardLanes>(
    isa: L::Isa,
    boards: &[Columns],
    dense: &Dense<'_>,
    height: u8,
    first: usize,
    inputs: &mut Measured,
) {
    isa.enter(
        #[inline(always)]
        || {
            let cells = L::transpose(isa, |lane| &boards[lane.min(boards.len() - 1)].0);
            let boards = Afterstates::of_boards(field(&cells), height);
            for (feature, input) in dense.features().zip(inputs) {
                let values = boards.feature(feature);
                for (lane, input) in input[first..][..L::LANES].iter_mut().enumerate() {
                    *input = values.get(lane) as i16;
                }
            }
        },
    );
}

/// Puts walls around the columns and measures their heights.
#[inline(always)]
pub(super) fn field<L: Lanes>(cells: &[L; WIDTH]) -> Field<L> {
    let mut field = [Column::wall(cells[0].isa()); _];
    for x in 0..WIDTH {
        field[MARGIN + x] = Column::new(cells[x], cells[x].constant(x as u32));
    }
    field
}

/// The height of the highest column.
#[inline(always)]
pub(super) fn stack<L: Lanes>(field: &Field<L>) -> L {
    let mut stack = field[MARGIN].height;
    for column in &field[MARGIN + 1..MARGIN + WIDTH] {
        stack = stack.max(column.height);
    }
    stack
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

/// Removes the rows `full` in each lane, and gives their number.
#[inline(always)]
fn clear_rows<L: Lanes>(cells: &mut [L; WIDTH], mut full: L) -> L {
    let zero = full.constant(0);
    let mut lines = zero;
    // The first round is cheaper than a mispredicted branch around it.
    loop {
        // From the top down, so that the full rows still to go stay where they are.
        let row = full & (zero - full);
        let clears = !full.is_zero();
        let above = row + clears;
        for column in &mut *cells {
            *column = *column - row + (*column & above);
        }
        full = full - row;
        lines = lines - clears;
        if !full.any() {
            return lines;
        }
    }
}
