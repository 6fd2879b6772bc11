//! The terms of a board, for any number of lanes.

use super::Term;
use super::slots::{self, sky};
use crate::WIDTH;
use crate::features::Column;
use crate::features::table::{at_least, is, one_if};
use crate::simd::Lanes;

/// Passes each term of each lane's board to `add`, but may leave out one that is zero in all lanes.
/// Returns the mask of the lanes that have a T-slot for two lines or more, and the columns with such slots played.
#[inline(always)]
pub(crate) fn measure_board<L: Lanes>(
    mut cells: [L; WIDTH],
    mut add: impl FnMut(Term, L),
) -> (L, [Column<L>; WIDTH]) {
    let (zero, add) = (cells[0].constant(0), &mut add);
    let middle = cells[3] | cells[4] | cells[5] | cells[6];
    let highest = height(middle | cells[0] | cells[1] | cells[2] | cells[7] | cells[8] | cells[9]);
    add(Term::MaxHeight, highest);
    add(Term::HeightAbove10, highest.saturating_sub(zero.constant(10)));
    add(Term::HeightAbove15, highest.saturating_sub(zero.constant(15)));
    add(Term::MiddleAbove12, height(middle).saturating_sub(zero.constant(12)));

    let has_slot = measure_slots(&mut cells, add);
    let mut columns = [Column::new(zero, zero); WIDTH];
    for x in 0..WIDTH {
        columns[x] = Column::new(cells[x], zero.constant(x as u32));
    }
    measure_holes(&columns, add);
    measure_rows(&columns, add);
    let well = measure_well(&columns, add);
    measure_surface(&columns, well, add);
    (has_slot, columns)
}

/// Measures up to two T-slots, and plays each slot that clears two lines or more, so that the holes under
/// their overhangs do not count against the board. Returns the mask of the lanes where it played one.
#[inline(always)]
fn measure_slots<L: Lanes>(cells: &mut [L; WIDTH], add: &mut impl FnMut(Term, L)) -> L {
    const FLAT: [Term; 3] = [Term::FlatSlot0, Term::FlatSlot1, Term::FlatSlot2];
    const UPRIGHT: [Term; 4] =
        [Term::UprightSlot0, Term::UprightSlot1, Term::UprightSlot2, Term::UprightSlot3];

    let mut is_played = cells[0].constant(0);
    for nth in 0..2 {
        let slot = slots::find(cells);
        if !(slot.is_flat | slot.is_upright).any() {
            break;
        }
        let lines = slot.play(cells);
        if nth == 1 {
            // In a lane where the first slot was not played, this is that slot again.
            add(Term::SecondSlot, one_if((slot.is_flat | slot.is_upright) & is_played));
            add(Term::SecondSlotLines, lines & is_played);
            break;
        }
        for count in 0..FLAT.len() {
            add(FLAT[count], one_if(slot.is_flat & is(lines, count as i32)));
        }
        for count in 0..UPRIGHT.len() {
            add(UPRIGHT[count], one_if(slot.is_upright & is(lines, count as i32)));
        }
        is_played = at_least(lines, 2);
        if !is_played.any() {
            break;
        }
    }
    is_played
}

#[inline(always)]
fn measure_holes<L: Lanes>(columns: &[Column<L>; WIDTH], add: &mut impl FnMut(Term, L)) {
    let zero = columns[0].cells.constant(0);
    let mut rows = zero;
    for x in 0..WIDTH {
        rows = rows | columns[x].holes();
    }
    let top_row = rows & (zero - rows);
    let (mut count, mut overhangs, mut depth, mut top_cover) = (zero, zero, zero, zero);
    for x in 0..WIDTH {
        let (column, holes) = (columns[x], columns[x].holes());
        if !holes.any() {
            continue;
        }
        let left = if x > 0 { sky(columns[x - 1].cells) } else { zero };
        let right = if x + 1 < WIDTH { sky(columns[x + 1].cells) } else { zero };
        count = count + holes.count_ones();
        overhangs = overhangs + (holes & (left | right)).count_ones();
        depth = depth + column.above_holes().count_ones();
        top_cover = top_cover | column.cells & !(holes & top_row).is_zero();
    }
    add(Term::Holes, count);
    add(Term::Overhangs, overhangs);
    add(Term::RowsWithHoles, rows.count_ones());
    add(Term::HoleDepth, depth);
    add(Term::TopHoleDepth, (top_cover & (top_row - zero.constant(1))).count_ones());
}

#[inline(always)]
fn measure_rows<L: Lanes>(columns: &[Column<L>; WIDTH], add: &mut impl FnMut(Term, L)) {
    let zero = columns[0].cells.constant(0);
    let (mut stack, mut has_gap, mut has_two_gaps) = (zero, zero, zero);
    // A row has an even number of transitions: two for each run of empty cells.
    let (mut runs, mut notches) = (zero, zero);
    for x in 0..WIDTH {
        let cells = columns[x].cells;
        stack = stack | columns[x].up_to_top();
        has_two_gaps = has_two_gaps | has_gap & !cells;
        has_gap = has_gap | !cells;
        if x > 0 {
            runs = runs + (columns[x - 1].cells & !cells).count_ones();
        }
        if x > 0 && x + 1 < WIDTH {
            let (left, right) = (columns[x - 1].cells, columns[x + 1].cells);
            notches = notches | left & (zero - left) & right & (zero - right) & sky(cells);
        }
    }
    runs = runs + (stack & !columns[0].cells).count_ones();
    add(Term::RowTransitions, runs << 1);
    add(Term::Notch, one_if(!(notches & !has_two_gaps).is_zero()));
}

/// Returns the column of the well.
#[inline(always)]
fn measure_well<L: Lanes>(columns: &[Column<L>; WIDTH], add: &mut impl FnMut(Term, L)) -> L {
    const PLACES: [Term; 4] =
        [Term::WellAtWall, Term::WellOneIn, Term::WellTwoIn, Term::WellThreeIn];

    let zero = columns[0].cells.constant(0);
    let mut lowest = !zero;
    for x in 0..WIDTH {
        lowest = lowest.min(columns[x].height << 4 | columns[x].x);
    }
    let well = lowest & zero.constant(15);
    let mut ready = !zero;
    for x in 0..WIDTH {
        let (cells, is_well) = (columns[x].cells, columns[x].x.equals(well));
        ready = ready & (cells & !is_well | sky(cells) & is_well);
    }
    let (rows, four) = (ready.count_ones(), zero.constant(4));
    add(Term::ReadyRows, rows.min(four));
    add(Term::MoreReadyRows, rows.saturating_sub(four).min(four));
    add(Term::TetrisReady, one_if(at_least(rows, 4)));
    let from_wall = well.min(zero.constant(WIDTH as u32 - 1) - well) | ready.is_zero();
    for distance in 0..PLACES.len() {
        add(PLACES[distance], one_if(is(from_wall, distance as i32)));
    }
    well
}

#[inline(always)]
fn measure_surface<L: Lanes>(columns: &[Column<L>; WIDTH], well: L, add: &mut impl FnMut(Term, L)) {
    let (zero, one) = (well.constant(0), well.constant(1));
    let (mut total, mut odd_heights) = (zero, [zero; 2]);
    // The heights with the well filled in, between two high walls.
    let mut heights = [zero.constant(64); WIDTH + 2];
    for x in 0..WIDTH {
        let (height, is_well) = (columns[x].height, columns[x].x.equals(well));
        let neighbour = columns[if x == 0 { 1 } else { x - 1 }].height;
        heights[x + 1] = height & !is_well | neighbour & is_well;
        total = total + height;
        odd_heights[x % 2] = odd_heights[x % 2] + (height & one);
    }
    add(Term::TotalHeightSquared, (total >> 3) * (total >> 3));
    add(Term::Parity, distance(odd_heights[0], odd_heights[1]));

    let (mut steps, mut squares, mut steps_of_1) = (zero, zero, zero);
    let (mut pits, mut pit_depth) = (zero, zero);
    for x in 1..=WIDTH {
        let depth = heights[x - 1].min(heights[x + 1]).saturating_sub(heights[x]);
        pits = pits + one_if(at_least(depth, 2));
        pit_depth = pit_depth + depth.saturating_sub(zero.constant(2));
        if x > 1 {
            let step = distance(heights[x - 1], heights[x]);
            let capped = step.min(zero.constant(8));
            (steps, squares) = (steps + step, squares + capped * capped);
            steps_of_1 = steps_of_1 + one_if(is(step, 1));
        }
    }
    add(Term::Bumpiness, steps);
    add(Term::BumpinessSquared, squares);
    add(Term::StepsOf1, steps_of_1);
    add(Term::Pits, pits);
    add(Term::PitDepth, pit_depth);
}

#[inline(always)]
fn distance<L: Lanes>(a: L, b: L) -> L {
    a.max(b) - a.min(b)
}

#[inline(always)]
fn height<L: Lanes>(cells: L) -> L {
    (!sky(cells)).count_ones()
}
