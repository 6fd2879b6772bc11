//! Randomizers, levels and scores.

use lanefall_engine::Feature::*;
use lanefall_engine::unstable::{game_at, probabilities};
use lanefall_engine::{Agent, Board, Game, GameId, Move, Outcome, Piece, Position, RuleSet, Rules};
use lanefall_engine::{PieceSet, Search, Spin, Weights};

/// Plays for tetrises and T-spins, though not very well, so that its games have a bit of everything.
fn play(rules: Rules, id: GameId, pieces: usize) -> Vec<(Move, Outcome)> {
    let weights = [
        (LandingHeight, -2.7),
        (RowTransitions, -2.4),
        (ColumnTransitions, -6.3),
        (StackWells, -2.7),
        (RowsWithHoles, -9.5),
        (Burns, -4.0),
        (WellBlocks, -5.0),
        (Tetris, 30.0),
        (TSpinLines, 60.0),
    ];
    let weights = Weights::new(&weights).unwrap();
    let search = Search::to_depth(2).unwrap().with_beam(8.try_into().ok());
    let (agent, mut game) =
        (Agent::new(weights.evaluator()).with_search(search), Game::new(rules, id));
    std::iter::from_fn(|| game.step(&agent).map(|played| (played, game.outcome())))
        .take(pieces)
        .collect()
}

fn letters(moves: &[(Move, Outcome)]) -> String {
    moves.iter().map(|(played, _)| played.placement().piece().letter()).collect()
}

/// The letters come from a separate implementation of the generator, written from its description.
#[test]
fn piece_streams_never_change_whatever_the_preview() {
    for (set, expected) in [
        (RuleSet::Classic, "TJZJTJZJZIZOSILTJJLSJTTO"),
        (RuleSet::Marathon, "TJSLIZOJSIZOLTLTJZSIOTOS"),
        (RuleSet::Guideline, "TJSLIZOJSIZOLTLTJZSIOTOS"),
        (RuleSet::Nes, "TISIZILISTLJSTIZISOIZOTJ"),
    ] {
        for preview in [0, 1, 6] {
            let rules = Rules::new(set).with_hold(false).with_preview(preview).unwrap();
            assert_eq!(letters(&play(rules, GameId::new(0, 0), 24)), expected, "{set}");
        }
    }
}

#[test]
fn a_bag_deals_each_piece_once() {
    let dealt = letters(&play(Rules::new(RuleSet::Marathon), GameId::new(1, 0), 700));
    assert_eq!(dealt.len(), 700);
    assert!(
        dealt.as_bytes().chunks(7).all(|bag| b"IOTSZJL".iter().all(|piece| bag.contains(piece)))
    );
}

#[test]
fn the_nes_deals_by_its_odds_and_the_search_knows_them() {
    // In 32nds, from the piece of the row to that of the column, both in the order I O T S Z J L.
    const ODDS: [[u8; 7]; 7] = [
        [1, 5, 5, 6, 5, 5, 5],
        [5, 2, 5, 5, 5, 5, 5],
        [5, 5, 1, 5, 6, 5, 5],
        [5, 5, 5, 2, 5, 5, 5],
        [5, 5, 5, 5, 1, 6, 5],
        [5, 5, 6, 5, 5, 1, 5],
        [5, 5, 6, 5, 5, 5, 1],
    ];
    let rules = Rules::new(RuleSet::Nes).with_preview(6).unwrap();
    let mut counts = [[0.0; 7]; 7];
    for index in 0..100_000 {
        let position = *Game::new(rules, GameId::new(0, index)).position();
        position.preview().fold(position.piece(), |last, next| {
            counts[last as usize][next as usize] += 1.0;
            next
        });
    }
    for ((last, counts), expected) in Piece::ALL.into_iter().zip(counts).zip(ODDS) {
        let expected = expected.map(|share| f64::from(share) / 32.0);
        assert_eq!(probabilities(&Position::new(rules, &Board::EMPTY, last).unwrap()), expected);
        let total: f64 = counts.iter().sum();
        assert!(
            counts.iter().zip(expected).all(|(count, odds)| (count / total - odds).abs() < 0.005),
            "{counts:?}"
        );
    }
}

#[test]
fn nes_and_marathon_levels_and_scores() {
    let nes = |level| {
        Rules::new(RuleSet::Nes)
            .with_first_level(level)
            .unwrap()
            .with_tap_hz(30)
            .unwrap()
            .with_hold(true)
    };
    let first_level_ups = [
        (0, 10),
        (5, 60),
        (9, 100),
        (12, 100),
        (15, 100),
        (16, 110),
        (18, 130),
        (19, 140),
        (29, 200),
    ];
    let games = first_level_ups.map(|(level, lines)| (nes(level), lines));
    for (rules, first) in games.into_iter().chain([(Rules::new(RuleSet::Marathon), 10)]) {
        let (mut score, mut tetrises, mut lines) = (0, 0, 0);
        for (played, outcome) in play(rules, GameId::new(0, 0), 600) {
            lines += u64::from(played.lines());
            let level = u64::from(rules.first_level()) + (lines + 10).saturating_sub(first) / 10;
            score += [0, 40, 100, 300, 1200][usize::from(played.lines())] * (level + 1);
            tetrises += u64::from(played.lines() == 4);
            assert_eq!(
                (outcome.level.into(), outcome.score, outcome.tetrises),
                (level, score, tetrises)
            );
        }
        assert!(lines > first + 20 && tetrises > 0, "{rules:?} ended after {lines}");
    }
}

/// The lines at which the console first raises the level, found by counting them in binary-coded
/// decimal as it does.
fn console_first_level_up(level: u8) -> u64 {
    let as_bcd = |tens: u64| u64::from_str_radix(&tens.to_string(), 16).unwrap();
    10 * (1..).find(|&tens| as_bcd(tens) > level.into()).unwrap()
}

#[test]
fn every_nes_start_has_the_consoles_first_level_up() {
    assert_eq!([18, 29, 39].map(console_first_level_up), [130, 200, 280]);
    let weights = [(LandingHeight, -1.0), (RowTransitions, -1.0), (Holes, -4.0)];
    let weights = Weights::new(&weights).unwrap();
    for level in (0..=19).chain([29, 39]) {
        let rules = Rules::new(RuleSet::Nes).with_first_level(level).unwrap();
        // Five squares clear two lines, so the stack stays low at any speed.
        let rules =
            rules.with_tap_hz(30).unwrap().with_piece_set(PieceSet::new([Piece::O]).unwrap());
        let mut game = Game::new(rules, GameId::new(0, 0));
        while game.outcome().level == u32::from(level) {
            game.step(&Agent::new(weights.evaluator())).expect("squares are easy to place");
        }
        assert_eq!(game.outcome().lines, console_first_level_up(level), "level {level}");
    }
}

#[test]
fn guideline_scores() {
    let (mut score, mut lines, mut combo, mut was_hard) = (0, 0, 0, false);
    let (mut spins, mut chains, mut combos) = (0, 0, 0);
    for (played, outcome) in play(Rules::new(RuleSet::Guideline), GameId::new(0, 0), 3000) {
        let (cleared, spin) = (usize::from(played.lines()), played.placement().spin());
        let mut points = match spin {
            Spin::None => [0, 100, 300, 500, 800][cleared],
            Spin::Mini => [100, 200, 400][cleared],
            Spin::Full => [400, 800, 1200, 1600][cleared],
        };
        if cleared > 0 {
            let is_hard = cleared == 4 || spin != Spin::None;
            if is_hard && was_hard {
                (points, chains) = (points * 3 / 2, chains + 1);
            }
            (points, was_hard, combos) = (points + 50 * combo, is_hard, combos + combo);
        }
        combo = if cleared > 0 { combo + 1 } else { 0 };
        (score, spins) = (score + points * (1 + lines / 10), spins + u32::from(spin == Spin::Full));
        lines += cleared as u64;
        assert_eq!((outcome.score, u64::from(outcome.level)), (score, 1 + lines / 10));
    }
    assert!(spins > 0 && chains > 0 && combos > 0);
}

#[test]
fn a_t_spin_double_at_level_3_scores_3600() {
    let board = Board::from_picture(["####......", "###...####", "####.#####"]).unwrap();
    let mut game = game_at(
        Position::new(Rules::new(RuleSet::Guideline), &board, Piece::T).unwrap().with_level(3),
    );
    game.step(&Agent::new(Weights::new(&[(TSpinLines, 1.0)]).unwrap().evaluator()));
    assert_eq!((game.outcome().lines, game.outcome().score), (2, 3600));
}

#[test]
fn hold_neither_loses_a_piece_nor_makes_one() {
    for preview in [0, 1, 5] {
        let rules = Rules::new(RuleSet::Marathon).with_preview(preview).unwrap();
        let dealt = letters(&play(rules, GameId::new(2, 0), 201));
        let played = letters(&play(rules.with_hold(true), GameId::new(2, 0), 200));
        assert!(!dealt.starts_with(&played));
        let mut held = dealt.as_bytes()[0];
        for (played, next) in played.bytes().zip(dealt.bytes().skip(1)) {
            assert!(played == next || played == std::mem::replace(&mut held, next));
        }
    }
}
