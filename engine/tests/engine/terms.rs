//! The terms of versus play against their definitions, a cell at a time.

use lanefall_engine::unstable::learned::{Kind, open};
use lanefall_engine::unstable::versus::{Term, measure_terms, with_bag, with_chain};
use lanefall_engine::{Agent, Backend, Board, Piece, PieceSet, Position, RuleSet, Rules, Spin};
use proptest::prelude::*;

use crate::arbitrary;
use crate::movegen::caves;
use crate::oracle::Grid;

const GUIDELINE: Rules = Rules::new(RuleSet::Guideline);

pub fn count<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> i32 {
    items.into_iter().map(|item| i32::from(test(item))).sum()
}

pub fn height(grid: &Grid, x: i32) -> i32 {
    (0..32).rfind(|&y| grid.filled(x, y)).map_or(0, |y| y + 1)
}

fn is_sky(grid: &Grid, x: i32, y: i32) -> bool {
    (0..10).contains(&x) && y >= height(grid, x)
}

/// Whether the first T-slot is upright, and its cells.
fn first_slot(grid: &Grid) -> Option<(bool, [(i32, i32); 4])> {
    let filled = |x, y| grid.filled(x, y);
    let turns = (0..8).flat_map(|x| [(x, 1), (x + 2, -1)]);
    let upright = turns.flat_map(|(x, d)| (1..29).map(move |y| (x, d, y))).find(|&(x, d, y)| {
        (y - 1..=y + 2).all(|y| !filled(x, y))
            && filled(x, y + 3)
            && height(grid, x + d) == y + 2
            && !filled(x + d, y)
            && is_sky(grid, x + 2 * d, y + 2)
            && count([(x - d, y + 1), (x - d, y - 1), (x + d, y - 1)], |(x, y)| filled(x, y)) >= 2
    });
    let flat = (1..9).flat_map(|x| (1..31).map(move |y| (x, y))).find(|&(x, y)| {
        let is_roofed = |d| is_sky(grid, x - d, y) && !filled(x + d, y) && filled(x + d, y + 1);
        is_sky(grid, x, y - 1)
            && filled(x - 1, y - 1)
            && filled(x + 1, y - 1)
            && (is_roofed(1) || is_roofed(-1))
    });
    let upright = upright.map(|(x, d, y)| (true, [(x, y - 1), (x, y), (x, y + 1), (x + d, y)]));
    upright.or(flat.map(|(x, y)| (false, [(x - 1, y), (x, y), (x + 1, y), (x, y - 1)])))
}

/// The terms of a board, as a list in which those that are left out are zero, and the board with its T-slots played.
pub fn board_terms(board: &Board) -> (Vec<(Term, i32)>, Grid) {
    use Term::*;

    let mut grid =
        Grid { rows: (0..32).map(|y| std::array::from_fn(|x| board.is_filled(x, y))).collect() };
    let highest = |xs: std::ops::Range<i32>| xs.map(|x| height(&grid, x)).max().unwrap();
    let mut terms = vec![
        (MaxHeight, highest(0..10)),
        (HeightAbove10, (highest(0..10) - 10).max(0)),
        (HeightAbove15, (highest(0..10) - 15).max(0)),
        (MiddleAbove12, (highest(3..7) - 12).max(0)),
    ];
    for nth in 0..2 {
        let Some((is_upright, cells)) = first_slot(&grid) else { break };
        let mut rows = grid.rows.clone();
        cells.iter().for_each(|&(x, y)| rows[y as usize][x as usize] = true);
        rows.retain(|row| *row != [true; 10]);
        let lines = grid.rows.len() - rows.len();
        match (nth, is_upright) {
            (0, false) => terms.push(([FlatSlot0, FlatSlot1, FlatSlot2][lines], 1)),
            (0, true) => {
                terms.push(([UprightSlot0, UprightSlot1, UprightSlot2, UprightSlot3][lines], 1));
            }
            _ => terms.extend([(SecondSlot, 1), (SecondSlotLines, lines as i32)]),
        }
        if lines < 2 {
            break;
        }
        grid.rows = rows;
    }

    let filled = |x, y| grid.filled(x, y);
    let heights: Vec<_> = (0..10).map(|x| height(&grid, x)).collect();
    let cells = || (0..10).flat_map(|x| (0..32).map(move |y| (x, y)));
    let is_hole = |x, y| !filled(x, y) && y < heights[x as usize];
    let top_hole = (0..32).rfind(|&y| (0..10).any(|x| is_hole(x, y))).unwrap_or(32);
    let stack = *heights.iter().max().unwrap();
    let well = (0..10).min_by_key(|&x| heights[x]).unwrap();
    let lacks_only = |x, y| is_sky(&grid, x, y) && count(0..10, |x| filled(x, y)) == 9;
    let ready = count(0..32, |y| lacks_only(well as i32, y));
    let mut surface = heights.clone();
    surface[well] = heights[if well == 0 { 1 } else { well - 1 }];
    let steps = || surface.windows(2).map(|pair| (pair[0] - pair[1]).abs());
    let walled = [&[99], &surface[..], &[99]].concat();
    let pits = || walled.windows(3).map(|three| three[0].min(three[2]) - three[1]);
    let is_notch =
        |x: usize| heights[x - 1] == heights[x + 1] && lacks_only(x as i32, heights[x - 1] - 1);
    let colours =
        cells().filter(|&(x, y)| y < heights[x as usize]).map(|(x, y)| (x + y) % 2 * 2 - 1);
    terms.extend([
        (Holes, count(cells(), |(x, y)| is_hole(x, y))),
        (
            Overhangs,
            count(cells(), |(x, y)| {
                is_hole(x, y) && (is_sky(&grid, x - 1, y) || is_sky(&grid, x + 1, y))
            }),
        ),
        (RowsWithHoles, count(0..32, |y| (0..10).any(|x| is_hole(x, y)))),
        (HoleDepth, count(cells(), |(x, y)| filled(x, y) && (0..y).any(|y| is_hole(x, y)))),
        (
            TopHoleDepth,
            count(top_hole..32, |y| (0..10).any(|x| is_hole(x, top_hole) && filled(x, y))),
        ),
        (
            RowTransitions,
            (0..stack).map(|y| count(0..=10, |x| filled(x - 1, y) != filled(x, y))).sum(),
        ),
        (TotalHeightSquared, (heights.iter().sum::<i32>() / 8).pow(2)),
        (ReadyRows, ready.min(4)),
        (MoreReadyRows, (ready - 4).clamp(0, 4)),
        (TetrisReady, (ready >= 4).into()),
        (Bumpiness, steps().sum()),
        (BumpinessSquared, steps().map(|step| step.min(8).pow(2)).sum()),
        (StepsOf1, count(steps(), |step| step == 1)),
        (Pits, count(pits(), |depth| depth >= 2)),
        (PitDepth, pits().map(|depth| (depth - 2).max(0)).sum()),
        (Notch, (1..9).any(is_notch).into()),
        (Parity, colours.sum::<i32>().abs()),
    ]);
    let places = [WellAtWall, WellOneIn, WellTwoIn, WellThreeIn];
    terms.extend(places.get(well.min(9 - well)).map(|&term| (term, (ready > 0).into())));
    (terms, grid)
}

/// Stacks with T-slots of both shapes, some on top of each other, on some rows of garbage.
pub fn slotted() -> impl Strategy<Value = Grid> {
    let pictures = [
        &["####......", "###...####", "####.#####"][..],
        &["##........", "#.........", "#.########", "#..#######", "#.########"],
        &["###.......", "##........", "##.#######", "##..######", "##..######"],
        &["..##......", "...#######", "#.########", "#..#######", "...#######", "#.########"],
        &["###....###", "##...#####", "###.######", "###..#####", "##...#####", "###.######"],
    ];
    (prop::sample::select(pictures.to_vec()), any::<bool>(), 0..16usize).prop_map(
        |(picture, mirror, garbage)| {
            let rows = picture.iter().copied().chain(vec!["######.###"; garbage]).rev();
            let row = |row: &str| {
                std::array::from_fn(|x| row.as_bytes()[if mirror { 9 - x } else { x }] == b'#')
            };
            Grid { rows: rows.map(row).collect() }
        },
    )
}

proptest! {
    #![proptest_config(arbitrary::config(60))]

    #[test]
    fn the_terms_of_a_board_are_the_oracles(grid in prop_oneof![caves(), slotted()], piece in arbitrary::piece()) {
        let position = Position::new(GUIDELINE, &grid.board(), piece).unwrap();
        for placement in position.placements() {
            let (board, measured) = (position.after(placement).unwrap().1, measure_terms(&position, placement));
            let (expected, _) = board_terms(&board);
            for &term in &Term::ALL[Term::MaxHeight as usize..] {
                let value = expected.iter().find(|one| one.0 == term).map_or(0, |one| one.1);
                prop_assert_eq!(measured[term as usize] as i32, value, "{:?} of {:?}", term, board);
            }
        }
    }

    #[test]
    fn every_back_end_gives_their_weighted_sum(
        grid in prop_oneof![caves(), slotted()],
        (piece, held) in (arbitrary::piece(), arbitrary::piece()),
        (combo, back_to_back) in (0..15u8, any::<bool>()),
        weights in prop::collection::vec(any::<i16>(), Term::ALL.len()),
    ) {
        let position = Position::new(GUIDELINE, &grid.board(), piece).unwrap().with_held(Some(held));
        let position = with_chain(position, combo, back_to_back);
        let bytes: Vec<_> = weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        for backend in Backend::available() {
            let agent = Agent::new(open(Kind::Versus, &bytes).unwrap()).with_backend(backend);
            prop_assert_eq!(agent.rank(&position).count(), position.placements().count());
            for ranked in agent.rank(&position) {
                let terms = measure_terms(&position, ranked.placement).into_iter().zip(&weights);
                let sum: f64 = terms.map(|(value, &weight)| f64::from(value) * f64::from(weight)).sum();
                prop_assert_eq!(ranked.value, sum, "{} {:?}", backend, ranked.placement);
            }
        }
    }
}

/// The terms other than those of the board, of the placement with these cells and this spin.
fn move_terms(position: Position, cells: [[u8; 2]; 4], spin: Spin) -> Vec<(&'static str, u32)> {
    let placement = position.placements().find(|one| (one.cells(), one.spin()) == (cells, spin));
    let values = measure_terms(&position, placement.unwrap());
    let terms = Term::ALL[..Term::MaxHeight as usize].iter().map(|term| term.name()).zip(values);
    terms.filter(|term| term.1 > 0).collect()
}

#[test]
fn the_terms_of_a_move_count_its_combo_its_back_to_back_and_the_pieces_to_come() {
    use Piece::*;

    let board = Board::from_picture(["####......", "###...####", "####.#####"]).unwrap();
    let position = Position::new(GUIDELINE, &board, T).unwrap().with_preview([I, O, S]);
    assert_eq!(
        move_terms(with_chain(position, 2, true), [[3, 1], [4, 0], [4, 1], [5, 1]], Spin::Full),
        [
            ("attack", 6),
            ("spin_double", 1),
            ("soft_drop", 20),
            ("back_to_back", 1),
            ("combo", 3),
            ("held_i", 1)
        ]
    );
    assert_eq!(
        move_terms(position, [[6, 2], [7, 2], [8, 2], [9, 2]], Spin::None),
        [("wasted_i", 1), ("held_t", 1)]
    );

    // The slot waits for the two pieces of the preview, and for half of the four in the bag.
    let position =
        Position::new(GUIDELINE, &board, I).unwrap().with_held(Some(Z)).with_preview([O, S]);
    assert_eq!(
        move_terms(
            with_bag(position, PieceSet::new([T, J, L, Z])),
            [[6, 2], [7, 2], [8, 2], [9, 2]],
            Spin::None
        ),
        [("wasted_i", 1), ("slot_wait", 4)]
    );

    let position =
        Position::new(GUIDELINE, &Board::from_picture(["######...."]).unwrap(), I).unwrap();
    assert_eq!(
        move_terms(with_chain(position, 0, true), [[6, 0], [7, 0], [8, 0], [9, 0]], Spin::None),
        [("attack", 10), ("single", 1), ("perfect_clear", 1), ("wasted_i", 1), ("combo", 1)]
    );
}
