//! Guideline moves a cell at a time, with the kicks in the form that the Tetris wikis give them:
//! for a piece that turns inside its bounding box.

use std::collections::{BTreeMap, HashSet, VecDeque};

use lanefall_engine::{Piece, RuleSet, Rules, Spin};

use crate::oracle::{Cells, Grid};

/// For the clockwise turn from each orientation. The turn back takes their negatives.
const KICKS: [[(i32, i32); 5]; 4] = [
    [(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)],
    [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
    [(0, 0), (1, 0), (1, 1), (0, -2), (1, -2)],
    [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
];
const I_KICKS: [[(i32, i32); 5]; 4] = [
    [(0, 0), (-2, 0), (1, 0), (-2, -1), (1, 2)],
    [(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)],
    [(0, 0), (2, 0), (-1, 0), (2, 1), (-1, -2)],
    [(0, 0), (1, 0), (-2, 0), (1, -2), (-2, 1)],
];

/// For the half turn from each orientation. There is one kick, so the rest are filled with no kick.
const HALF_KICKS: [[(i32, i32); 5]; 4] = [
    [(0, 0), (0, 1), (0, 0), (0, 0), (0, 0)],
    [(0, 0), (1, 0), (0, 0), (0, 0), (0, 0)],
    [(0, 0), (0, -1), (0, 0), (0, 0), (0, 0)],
    [(0, 0), (-1, 0), (0, 0), (0, 0), (0, 0)],
];

/// The bottom left of the box, its quarter turns, and the spin.
type State = (i32, i32, usize, Spin);

/// The side of the box, and the cells in it.
fn boxed(piece: Piece) -> (i32, [(i32, i32); 4]) {
    match piece {
        Piece::I => (4, [(0, 2), (1, 2), (2, 2), (3, 2)]),
        Piece::O => (2, [(0, 0), (1, 0), (0, 1), (1, 1)]),
        Piece::T => (3, [(0, 1), (1, 1), (2, 1), (1, 2)]),
        Piece::S => (3, [(0, 1), (1, 1), (1, 2), (2, 2)]),
        Piece::Z => (3, [(1, 1), (2, 1), (0, 2), (1, 2)]),
        Piece::J => (3, [(0, 1), (1, 1), (2, 1), (0, 2)]),
        Piece::L => (3, [(0, 1), (1, 1), (2, 1), (2, 2)]),
    }
}

/// Every place to lock that does not lose, with the fewest buttons that get there.
pub fn reach(grid: &Grid, piece: Piece) -> BTreeMap<(Cells, Spin), usize> {
    reach_under(Rules::new(RuleSet::Guideline), grid, piece)
}

/// [`reach`], with half turns and all-spin if the rules have them.
pub fn reach_under(rules: Rules, grid: &Grid, piece: Piece) -> BTreeMap<(Cells, Spin), usize> {
    let (side, shape) = boxed(piece);
    let place = |(x, y, turns, _): State, cells: [(i32, i32); 4]| {
        let turned = |cell| (0..turns).fold(cell, |(x, y), _| (y, side - 1 - x));
        cells.map(turned).map(|(dx, dy)| (x + dx, y + dy))
    };
    let fits = |state: &State| place(*state, shape).iter().all(|&(x, y)| !grid.filled(x, y));
    let moved =
        |(x, y, turns, _): State, dx, dy| Some((x + dx, y + dy, turns, Spin::None)).filter(fits);
    let turned = |(x, y, from, _): State, to: usize| {
        let (table, sign) = if to == (from + 1) % 4 { (from, 1) } else { (to, -1) };
        let kicks = if piece == Piece::I { I_KICKS[table] } else { KICKS[table] };
        let (kicks, sign) =
            if to == (from + 2) % 4 { (HALF_KICKS[from], 1) } else { (kicks, sign) };
        let kicked = |nth: usize| {
            Some((nth, moved((x, y, to, Spin::None), sign * kicks[nth].0, sign * kicks[nth].1)?))
        };
        let (nth, state) = (0..5).find_map(kicked)?;
        let corners =
            place(state, [(0, 2), (2, 2), (0, 0), (2, 0)]).map(|(x, y)| grid.filled(x, y));
        let spin = match corners.iter().filter(|&&filled| filled).count() {
            _ if piece != Piece::T => Spin::None,
            0..=2 => Spin::None,
            _ if corners[0] && corners[1] || nth == 4 => Spin::Full,
            _ => Spin::Mini,
        };
        Some((state.0, state.1, to, spin))
    };

    let first = (if side == 2 { 4 } else { 3 }, 21 - side, 0, Spin::None);
    let start = moved(first, 0, 0).or(moved(first, 0, 1));
    let (mut seen, mut found) = (HashSet::new(), BTreeMap::new());
    let mut waiting: VecDeque<_> = start.map(|state| (state, 0)).into_iter().collect();
    while let Some((state, presses)) = waiting.pop_front() {
        if !seen.insert(state) {
            continue;
        }
        let rest = std::iter::successors(Some(state), |&state| moved(state, 0, -1)).last().unwrap();
        let mut cells = place(rest, shape).map(|(x, y)| [x as u8, y as u8]);
        cells.sort();
        if cells.iter().any(|&[_, y]| y < 20) {
            let is_stuck =
                [(-1, 0), (1, 0), (0, 1)].iter().all(|&(dx, dy)| moved(rest, dx, dy).is_none());
            let is_spin =
                rules.has_all_spin() && is_stuck && ![Piece::T, Piece::O].contains(&piece);
            found.entry((cells, if is_spin { Spin::Full } else { rest.3 })).or_insert(presses + 1);
        }
        let shifts = [(-1, 0), (1, 0), (0, -1)].map(|(dx, dy)| moved(state, dx, dy));
        let turns = [1, 3, 2].map(|turns| {
            turned(state, (state.2 + turns) % 4)
                .filter(|_| turns != 2 || rules.has_half_turns() && side > 2)
        });
        waiting.extend(shifts.into_iter().chain(turns).flatten().map(|next| (next, presses + 1)));
    }
    found
}
