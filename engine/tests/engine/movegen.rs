//! Where steered pieces can go, and the inputs that take them there.

use lanefall_engine::unstable::{Buttons, Pose, TickGame, game_at, inputs};
use lanefall_engine::{Board, Feature, Piece, Placement, Position, RuleSet, Rules, Spin};
use proptest::prelude::*;
use proptest::sample::select;

use crate::oracle::{Cells, Grid};
use crate::{arbitrary, srs};

const GUIDELINE: Rules = Rules::new(RuleSet::Guideline);

fn nes(level: u8, hz: u8) -> Rules {
    Rules::new(RuleSet::Nes).with_first_level(level).unwrap().with_tap_hz(hz).unwrap()
}

fn position(rules: Rules, rows: &[&str], piece: Piece) -> Position {
    Position::new(rules, &Board::from_picture(rows).unwrap(), piece).unwrap()
}

/// Presses the buttons of each tick until the piece locks.
pub fn replay(position: Position, buttons: impl Fn(u16) -> Buttons) -> Option<Placement> {
    let mut game = TickGame::new(game_at(position)).unwrap();
    (0..1000).find_map(|tick| game.tick(buttons(tick))).map(|played| played.placement())
}

pub fn check_paths(position: Position) {
    for placement in position.placements() {
        let inputs = inputs(&position, placement).unwrap();
        let buttons = |tick| {
            inputs
                .iter()
                .find(|input| input.tick == tick)
                .map_or(Buttons::NONE, |input| input.buttons)
        };
        assert_eq!(replay(position, buttons), Some(placement), "{inputs:?} in {position:?}");
    }
}

#[test]
fn nes_reach_is_that_of_all_158_reference_cases() {
    #[derive(serde::Deserialize)]
    struct Case {
        rows: Vec<String>,
        piece: char,
        level: u8,
        tap_hz: u8,
        placements: Vec<Cells>,
    }

    let lines: Vec<_> = include_str!("../data/nes-reach.jsonl").lines().collect();
    assert_eq!(lines.len(), 158);
    for line in lines {
        let mut case: Case = serde_json::from_str(line).unwrap();
        let rows: Vec<_> = case.rows.iter().map(String::as_str).collect();
        let position =
            position(nes(case.level, case.tap_hz), &rows, Piece::from_letter(case.piece).unwrap());
        let mut reached: Vec<_> = position.placements().map(Placement::cells).collect();
        reached.sort();
        case.placements.sort();
        assert_eq!(reached, case.placements, "{line}");
        check_paths(position);
    }
}

/// Sparse enough that pieces get into it.
pub fn caves() -> impl Strategy<Value = Grid> {
    let row = proptest::array::uniform10(proptest::bool::weighted(0.3))
        .prop_filter("full", |row| *row != [true; 10]);
    prop_oneof![
        arbitrary::grid(20),
        proptest::collection::vec(row, 0..=22).prop_map(|rows| Grid { rows })
    ]
}

proptest! {
    #![proptest_config(arbitrary::config(300))]

    #[test]
    fn every_nes_path_ends_where_it_claims(
        grid in caves(),
        (piece, held) in (arbitrary::piece(), arbitrary::piece()),
        level in select(&[0, 9, 12, 15, 18, 19, 29][..]),
        hz in select(&[10, 12, 15, 20, 30][..]),
    ) {
        let rules = nes(level, hz).with_hold(true);
        check_paths(Position::new(rules, &grid.board(), piece).unwrap().with_held(Some(held)));
    }

    #[test]
    fn no_nes_buttons_get_beyond_the_reach(
        grid in caves(),
        piece in arbitrary::piece(),
        presses in proptest::collection::vec(0..9usize, 60),
    ) {
        let position = Position::new(nes(18, 20), &grid.board(), piece).unwrap();
        let shifts = [Buttons::NONE, Buttons::LEFT, Buttons::RIGHT];
        let turns = [Buttons::NONE, Buttons::CLOCKWISE, Buttons::ANTICLOCKWISE];
        let press = |tick: u16| presses.get(usize::from(tick)).map_or(Buttons::NONE, |n| shifts[n / 3] | turns[n % 3]);
        prop_assert!(replay(position, press).is_none_or(|end| position.placements().any(|one| one == end)));
    }

    #[test]
    fn guideline_reach_and_its_shortest_paths_are_the_oracles(
        grid in caves(),
        piece in prop_oneof![arbitrary::piece(), Just(Piece::T)],
    ) {
        let position = Position::new(GUIDELINE, &grid.board(), piece).unwrap();
        let found = |one: Placement| ((one.cells(), one.spin()), inputs(&position, one).unwrap().len());
        let mut reached: Vec<_> = position.placements().map(found).collect();
        reached.sort();
        prop_assert_eq!(reached, srs::reach(&grid, piece).into_iter().collect::<Vec<_>>());
        check_paths(position.with_held(Some(Piece::L)));
    }

    #[test]
    fn so_are_those_with_half_turns_and_all_spin(grid in caves(), piece in arbitrary::piece(), options in 0..3usize) {
        let (half_turns, all_spin) = (GUIDELINE.with_half_turns().unwrap(), GUIDELINE.with_all_spin().unwrap());
        let rules = [half_turns, all_spin, half_turns.with_all_spin().unwrap()][options];
        let position = Position::new(rules, &grid.board(), piece).unwrap();
        let found = |one: Placement| ((one.cells(), one.spin()), inputs(&position, one).unwrap().len());
        let mut reached: Vec<_> = position.placements().map(found).collect();
        reached.sort();
        prop_assert_eq!(reached, srs::reach_under(rules, &grid, piece).into_iter().collect::<Vec<_>>());
        check_paths(position);
    }
}

/// The search starts from all open places up to some height of the stack, and from one place above it.
#[test]
fn guideline_reach_is_the_oracles_beside_a_tower_of_any_height() {
    for (x, height) in (0..10).flat_map(|x| (15..=22).map(move |height| (x, height))) {
        let row = |y| std::array::from_fn(|column| column == x || y < 14 && column != 9 - x);
        let grid =
            Grid { rows: (0..22).map(|y| if y < height { row(y) } else { [false; 10] }).collect() };
        for piece in Piece::ALL {
            let position = Position::new(GUIDELINE, &grid.board(), piece).unwrap();
            let mut reached: Vec<_> =
                position.placements().map(|one| (one.cells(), one.spin())).collect();
            reached.sort();
            let expected: Vec<_> = srs::reach(&grid, piece).into_keys().collect();
            assert_eq!(reached, expected, "{piece} with {height} rows in column {x}");
        }
    }
}

#[test]
fn the_i_piece_has_its_places_in_all_four_orientations() {
    let about_4_10 = |orientation| {
        Pose { piece: Piece::I, orientation, x: 4, y: 10 }
            .placement(RuleSet::Guideline, Spin::None)
            .unwrap()
            .cells()
    };
    assert_eq!(about_4_10(0), [[3, 10], [4, 10], [5, 10], [6, 10]]);
    assert_eq!(about_4_10(1), [[4, 8], [4, 9], [4, 10], [4, 11]]);
    assert_eq!(about_4_10(2), [[2, 10], [3, 10], [4, 10], [5, 10]]);
    assert_eq!(about_4_10(3), [[4, 9], [4, 10], [4, 11], [4, 12]]);

    // In open air, it turns within the same four columns.
    let column_after = |rules, turns| {
        let press = |tick| if tick < turns { Buttons::CLOCKWISE } else { Buttons::DROP };
        replay(position(rules, &[], Piece::I), press).unwrap().column()
    };
    assert_eq!([0, 1, 2, 3].map(|turns| column_after(GUIDELINE, turns)), [3, 5, 3, 4]);
    // On the NES, taps that follow the first so soon are lost.
    assert_eq!([0, 1, 5, 6].map(|turns| column_after(nes(18, 12), turns)), [3, 5, 5, 3]);
}

#[test]
fn the_last_kick_makes_a_t_spin_triple() {
    let rows = ["##........", "#.........", "#.########", "#..#######", "#.########"];
    let triples = |rules| {
        let position = position(rules, &rows, Piece::T);
        let is_triple = |&one: &Placement| position.feature(one, Feature::TSpinLines) == Some(3.0);
        position.placements().filter(is_triple).map(Placement::cells).collect::<Vec<_>>()
    };
    assert_eq!(triples(GUIDELINE), [[[1, 0], [1, 1], [1, 2], [2, 1]]]);
    assert!(triples(GUIDELINE.without_tucks().unwrap()).is_empty());
}

#[test]
fn a_side_is_out_of_reach_just_when_an_upright_i_cannot_get_there() {
    for (level, hz) in [(18, 10), (18, 12), (19, 12), (19, 30), (29, 15)] {
        for (x, height) in
            [0, 1, 8, 9].into_iter().flat_map(|x| (1..20).map(move |height| (x, height)))
        {
            let tower = Board::from_rows(&vec![1 << x; height]).unwrap();
            let before = Position::new(nes(level, hz), &tower, Piece::I).unwrap();
            let (feature, wall) =
                if x < 5 { (Feature::LeftOutOfReach, 0) } else { (Feature::RightOutOfReach, 9) };
            // Straight down in the middle, which is on neither side.
            let Some(middle) = before.placements().find(|one| one.cells()[3] == [5, 3]) else {
                continue;
            };
            let after =
                Position::new(nes(level, hz), &before.after(middle).unwrap().1, Piece::I).unwrap();
            let reaches = after.placements().any(|one| one.rotation() == 1 && one.column() == wall);
            assert_eq!(
                reaches,
                before.feature(middle, feature) == Some(0.0),
                "{level} {hz} {x} {height}"
            );
        }
    }
}

#[test]
fn each_rule_set_ends_the_game_its_own_way() {
    let count =
        |set, rows: &[&str], piece| position(Rules::new(set), rows, piece).placements().count();
    // An O that clears the top row pokes above it until then.
    let notch = [&["########.."][..], &[".#########"; 19]].concat();
    assert_eq!(
        [RuleSet::Classic, RuleSet::Marathon].map(|set| count(set, &notch, Piece::O)),
        [0, 1]
    );
    // The T appears overlapping, but a first tap frees it.
    let spike = ["......#..."; 20];
    assert!(
        count(RuleSet::Nes, &spike, Piece::T) > 0
            && count(RuleSet::Nes, &[".#########"; 20], Piece::T) == 0
    );
    // It can appear a row higher, but not lock wholly above the field.
    assert!(count(RuleSet::Guideline, &[".#########"; 20], Piece::T) > 0);
    assert_eq!(
        [Piece::O, Piece::T].map(|piece| count(RuleSet::Guideline, &["....#....."; 21], piece)),
        [0, 0]
    );
    assert_eq!(count(RuleSet::Guideline, &[".#########"; 20], Piece::O), 0);
}
