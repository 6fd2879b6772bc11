//! The value network of versus play, against an oracle that works a cell at a time.

use lanefall_engine::unstable::learned::{Kind, open};
use lanefall_engine::unstable::versus::{
    TABLE_SIZES, Term, VersusHeader, VersusRules, chain, measure_terms, presses, with_chain,
};
use lanefall_engine::unstable::{network_value, play_unchecked};
use lanefall_engine::{
    Agent, Backend, Board, ImageError, Piece, Placement, Position, RuleSet, Rules,
};
use proptest::prelude::*;

use crate::arbitrary;
use crate::movegen::caves;
use crate::terms::{board_terms, count, height, slotted};

const GUIDELINE: Rules = Rules::new(RuleSet::Guideline);

const HEADER: VersusHeader = VersusHeader {
    width: 16,
    margin: 1 << 27,
    bias: -77,
    attack: 1000,
    frame_cost: 0,
    danger_cost: 3,
};

/// Rows of weights that look random, and are small enough for any sum.
fn rows(width: u16) -> Vec<i16> {
    let entries = 0..VersusHeader::weight_rows() as u64 * u64::from(width);
    entries.map(|n| ((n * n).wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64 >> 54) as i16).collect()
}

/// A network behind terms that count only holes, at 100 each.
fn bytes(header: VersusHeader, rows: &[i16]) -> Vec<u8> {
    let mut bytes = Vec::new();
    header.write(rows, &mut bytes);
    let weight = |&term| if term == Term::Holes { -100i16 } else { 0 };
    bytes.extend(Term::ALL.iter().map(weight).flat_map(i16::to_le_bytes));
    bytes
}

/// The row of its own table that each input selects, after a move in a position whose preview has a T and an I.
fn inputs(after: &Position) -> Vec<i32> {
    use Term::*;

    let (terms, grid) = board_terms(&after.board());
    let term = |term| terms.iter().find(|one| one.0 == term).map_or(0, |one| one.1);
    let which = |all: &[Term]| (1..).zip(all).find(|one| term(*one.1) == 1).map_or(0, |one| one.0);
    let cells = || (0..10).flat_map(|x| (0..32).map(move |y| (x, y)));
    let rise = |x| (height(&grid, x + 1) - height(&grid, x)).clamp(-4, 4) + 4;
    let column = |x| {
        let top = height(&grid, x);
        let cover = (0..top).rfind(|&y| !grid.filled(x, y)).map_or(0, |hole| top - 1 - hole);
        4 * top.min(19) + [0, 1, 2, 2, 3][cover.min(4) as usize]
    };
    let roofs = count(cells(), |(x, y)| y > 0 && grid.filled(x, y) && !grid.filled(x, y - 1));
    let slots =
        [FlatSlot0, FlatSlot1, FlatSlot2, UprightSlot0, UprightSlot1, UprightSlot2, UprightSlot3];
    let wells = [WellAtWall, WellOneIn, WellTwoIn, WellThreeIn];
    let (combo, back_to_back) = chain(after);
    let until = |piece| after.preview().position(|one| one == piece).unwrap() as i32;
    let pairs = [
        [(term(MaxHeight), 22), (term(MiddleAbove12), 8)],
        [(term(Holes), 16), (term(Overhangs), 4)],
        [(term(RowsWithHoles), 14), (roofs, 10)],
        [(term(TopHoleDepth), 10), (term(HoleDepth) / 4, 10)],
        [(term(RowTransitions) / 2, 32), (term(Notch), 2)],
        [(term(ReadyRows) + term(MoreReadyRows), 9), (which(&wells), 5)],
        [(which(&slots), 8), (term(SecondSlot) + term(SecondSlotLines), 4)],
        [(term(Parity), 5), (term(Pits), 4)],
        [(count(cells(), |(x, y)| grid.filled(x, y)) / 2, 21), (term(MaxHeight), 6)],
        [(i32::from(combo.max(1)) - 1, 8), (back_to_back.into(), 2)],
        [(0, 1), (after.held().unwrap() as i32, 8)],
        [(until(Piece::T) / 2, 6), (until(Piece::I) / 2, 6)],
    ];
    let pairs = pairs.map(|[(a, m), (b, n)]| a.min(m - 1) * n + b.min(n - 1));
    (0..8).map(|x| 9 * rise(x) + rise(x + 1)).chain((0..10).map(column)).chain(pairs).collect()
}

/// The value of a placement, for a network with no cost of frames.
fn value(position: &Position, placement: Placement, header: VersusHeader, rows: &[i16]) -> i32 {
    let mut after = *position;
    play_unchecked(&mut after, placement).unwrap();
    let entry =
        |row: i32, unit: i32| i32::from(rows[(row * i32::from(header.width) + unit) as usize]);
    let mut first = 2;
    let selected = inputs(&after).into_iter().zip(TABLE_SIZES).map(|(row, size)| {
        assert!(row < size.into());
        first += i32::from(size);
        first - i32::from(size) + row
    });
    let selected = Vec::from_iter(selected);
    let unit = |unit| {
        selected.iter().map(|&row| entry(row, unit)).sum::<i32>().max(entry(0, unit))
            * entry(1, unit)
    };
    let attack = measure_terms(position, placement)[Term::Attack as usize] as i32;
    let danger = (after.board().rows().len() as i32).clamp(8, 20) - 8;
    ((0..header.width.into()).map(unit).sum::<i32>() >> 5) + header.bias + header.attack * attack
        - header.danger_cost * danger * danger
}

proptest! {
    #![proptest_config(arbitrary::config(25))]

    #[test]
    fn every_back_end_gives_the_oracles_values_to_the_shortlist(
        grid in prop_oneof![caves(), slotted()],
        (piece, held) in (arbitrary::piece(), arbitrary::piece()),
        preview in Just(vec![Piece::T, Piece::I, Piece::O, Piece::S, Piece::L]).prop_shuffle(),
        (combo, back_to_back) in (0..12u8, any::<bool>()),
        (width, margin) in (prop::sample::select(&[16, 64, 80][..]), prop::sample::select(&[100, 1 << 27][..])),
    ) {
        let position = Position::new(GUIDELINE, &grid.board(), piece).unwrap();
        let position = with_chain(position.with_held(Some(held)).with_preview(preview), combo, back_to_back);
        let (header, rows) = (VersusHeader { width, margin, ..HEADER }, rows(width));
        let bytes = bytes(header, &rows);
        let evaluator = open(Kind::VersusNetwork, &bytes).unwrap();

        let holes = |placement| measure_terms(&position, placement)[Term::Holes as usize] as i32;
        let most_holes = position.placements().map(holes).min().unwrap_or(0) + margin / 100;
        let expected = Vec::from_iter(position.placements().map(|one| (one, value(&position, one, header, &rows))));
        let lowest = expected.iter().filter(|one| holes(one.0) <= most_holes).map(|one| one.1).min();
        for backend in Backend::available() {
            let ranked = Vec::from_iter(Agent::new(evaluator).with_backend(backend).rank(&position));
            for &(placement, value) in &expected {
                let found = ranked.iter().find(|one| one.placement == placement).unwrap().value as i32;
                if holes(placement) <= most_holes {
                    prop_assert_eq!(found, value, "{} {:?}", backend, placement);
                } else {
                    prop_assert!(found < lowest.unwrap() - 16 * header.attack);
                }
            }
        }
        for (placement, value) in expected {
            prop_assert_eq!(network_value(&evaluator, &position, placement), Some(value));
        }
    }
}

#[test]
fn the_frames_that_a_move_costs_are_near_those_that_a_match_counts() {
    let header = VersusHeader { bias: 0, attack: 0, frame_cost: 1, danger_cost: 0, ..HEADER };
    let bytes = bytes(header, &vec![0; rows(header.width).len()]);
    let agent = Agent::new(open(Kind::VersusNetwork, &bytes).unwrap());
    let board = Board::from_picture(["####......", "###...####", "####.#####"]).unwrap();
    let (rules, mut errors) = (VersusRules::BATTLETRIS, Vec::new());
    for piece in Piece::ALL {
        let position = Position::new(GUIDELINE, &board, piece).unwrap();
        for ranked in agent.rank(&position) {
            let lines = usize::from(position.after(ranked.placement).unwrap().0.lines());
            let clear = lines.checked_sub(1).map_or(0, |nth| rules.clear_frames[nth]);
            let frames = presses(&position, ranked.placement) * rules.press_frames + clear;
            errors.push((f64::from(frames) + ranked.value).abs());
        }
    }
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(mean < 1.0 && errors.iter().all(|&error| error <= 6.0), "{errors:?}");
}

/// Training must see an afterstate just as the search did.
#[cfg(feature = "simd")]
#[test]
fn the_end_of_a_line_is_worth_its_rewards_and_its_afterstate() {
    use Piece::*;
    use lanefall_engine::unstable::versus::{appraise, line_ends, with_bag};
    use lanefall_engine::{Lookahead, PieceSet, Search};

    let header = VersusHeader { attack: 0, danger_cost: 0, ..HEADER };
    let bytes = bytes(header, &rows(header.width));
    let search = Search::to_depth(6).unwrap().with_lookahead(Lookahead::Queue);
    let agent = Agent::new(open(Kind::VersusNetwork, &bytes).unwrap())
        .with_search(search.with_beam(12.try_into().ok()));
    let board = Board::from_picture(["####......", "###...####", "####.#####"]).unwrap();
    let position = Position::new(GUIDELINE, &board, T).unwrap().with_held(Some(L));
    for left in [&[I, Z, J][..], &[J]] {
        let position = with_bag(position.with_preview([O, S]), PieceSet::new(left.iter().copied()));
        let (mut states, mut words) = ([Default::default(); 12], [Default::default(); 12]);
        let ends = Vec::from_iter(line_ends(&agent, &position, &mut states, &mut words));
        let best = agent.rank(&position).next().unwrap();
        assert_eq!((ends.len(), f64::from(ends[0].value)), (12, best.value));
        for end in ends {
            assert_eq!(appraise(&agent, &end.afterstate).unwrap().1, end.value);
        }
    }
}

#[test]
fn parameters_that_are_damaged_or_could_overflow_are_refused() {
    let rows = rows(HEADER.width);
    let error = |header, rows: &[i16]| open(Kind::VersusNetwork, &bytes(header, rows)).err();
    assert_eq!(error(HEADER, &rows), None);
    assert_eq!(error(HEADER, &rows[..1000]), Some(ImageError::Malformed));
    assert_eq!(error(HEADER, &vec![2000; rows.len()]), Some(ImageError::Overflow));
    for (header, expected) in [
        (VersusHeader { width: 0, ..HEADER }, ImageError::Malformed),
        (VersusHeader { width: 8, ..HEADER }, ImageError::Malformed),
        (VersusHeader { margin: -1, ..HEADER }, ImageError::Malformed),
        (VersusHeader { bias: i32::MIN, ..HEADER }, ImageError::Overflow),
        (VersusHeader { attack: -1, ..HEADER }, ImageError::Overflow),
        (VersusHeader { danger_cost: 1 << 19, ..HEADER }, ImageError::Overflow),
    ] {
        assert_eq!(error(header, &rows), Some(expected), "{header:?}");
    }
}
