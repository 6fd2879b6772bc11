//! Results that no release may change: piece streams, tie order, quantisation and feature numbers.

use lanefall_engine::Feature::*;
use lanefall_engine::{
    Agent, Backend, Caps, Feature, Game, GameId, Rules, Search, Stream, Weights,
};

use crate::oracle::{self, Grid};

const DELLACHERIE: [(Feature, f64); 6] = [
    (LandingHeight, -1.0),
    (ErodedCells, 1.0),
    (RowTransitions, -1.0),
    (ColumnTransitions, -1.0),
    (Holes, -4.0),
    (CumulativeWells, -1.0),
];

/// The letters come from a separate implementation of the generator, written from its description.
#[test]
fn piece_streams() {
    let weights = Weights::new(&DELLACHERIE).unwrap();
    let agent = Agent::new(weights.evaluator());
    for (id, expected) in [
        (GameId::new(0, 0), "TJZJTJZJZIZOSILTJJLSJTTO"),
        (GameId::new(0, 1), "LISLLOITLLLJTZISJTSJSTLT"),
        (GameId::new(1, 0), "ZTLZIIZZTJLZOIOZOILZZOJT"),
        (GameId::new(u64::MAX, 1 << 40), "IOJZOJISJLZOZIZSTITJTOZI"),
        (GameId::new(0, 0).on(Stream::Training), "TJIILLTTJJTZITJTSTJJILTZ"),
        (GameId::new(0, 0).on(Stream::Validation), "TZOOSTLLISZIOJILJLTISOJZ"),
    ] {
        let mut game = Game::new(Rules::default(), id);
        let mut deal = || game.step(&agent).unwrap().placement().piece().letter();
        assert_eq!(expected.chars().map(|_| deal()).collect::<String>(), expected);
    }
}

/// Dellacherie's whole-number weights tie often.
#[test]
fn a_whole_game_is_the_one_that_the_oracle_plays() {
    let weights = Weights::new(&DELLACHERIE).unwrap();
    let agent = Agent::new(weights.evaluator());
    let mut game = Game::new(Rules::classic(8).unwrap(), GameId::new(0, 0));
    let mut grid = Grid { rows: vec![[false; 10]; 8] };
    let (mut pieces, mut lines) = (0, 0);
    while let Some(expected) = oracle::choose(&grid, game.position().piece(), &DELLACHERIE) {
        assert_eq!(game.step(&agent).unwrap().placement().cells(), expected.cells);
        (pieces, lines, grid) = (pieces + 1, lines + expected.lines as u64, expected.grid);
        assert_eq!(game.position().board(), grid.board());
    }
    assert_eq!(game.step(&agent), None);
    let outcome = game.outcome();
    assert_eq!((outcome.pieces, outcome.lines, outcome.score), (pieces, lines, lines));
    assert!(outcome.died && pieces > 100);
}

#[test]
fn golden_games() {
    let uneven = [(Holes, -10.978), (Bumpiness, -1.68), (LandingHeight, -2.345), (WellRuns, -0.7)];
    for (weights, height, depth, expected) in [
        (&DELLACHERIE[..], 10, 1, (14_074, 5_621)),
        (&uneven[..], 20, 1, (471_845, 188_721)),
        (&uneven[..], 7, 2, (782, 307)),
    ] {
        let weights = Weights::new(weights).unwrap();
        for backend in Backend::available() {
            let search = Search::to_depth(depth).unwrap();
            let agent = Agent::new(weights.evaluator()).with_search(search).with_backend(backend);
            let mut game = Game::new(Rules::classic(height).unwrap(), GameId::new(1, 2));
            while game.step(&agent).is_some() {}
            assert_eq!((game.outcome().pieces, game.outcome().lines), expected, "{backend}");
        }
    }
}

#[test]
fn a_capped_game_is_not_a_death() {
    let weights = Weights::new(&DELLACHERIE).unwrap();
    let play = |caps| {
        let mut game = Game::new(Rules::default(), GameId::new(0, 0)).with_caps(caps);
        while game.step(&Agent::new(weights.evaluator())).is_some() {}
        game.outcome()
    };
    let (by_pieces, by_lines) = (play(Caps::NONE.with_pieces(50)), play(Caps::NONE.with_lines(50)));
    assert!(by_pieces.pieces == 50 && !by_pieces.died);
    assert!((50..54).contains(&by_lines.lines) && !by_lines.died);
}

#[test]
fn features_keep_their_numbers() {
    let names: Vec<_> = Feature::ALL.iter().map(|feature| feature.name()).collect();
    assert_eq!(
        names.join(" "),
        "landing_height eroded_cells lines burns tetris t_spin_lines left_out_of_reach \
         right_out_of_reach row_transitions column_transitions holes cumulative_wells well_runs \
         hole_depth rows_with_holes diversity max_height total_height bumpiness \
         inner_row_transitions inner_column_transitions well_cells fits_o fits_sz fits_t fits_lj \
         steps_1 steps_2 steps_3 steps_4 edges_below_1 edges_below_2 edges_below_3 edges_above_1 \
         edges_above_2 edges_above_3 well_blocks ready_rows tetris_ready stack_bumpiness stack_wells \
         covering_rows peaks height_0 height_1 height_2 height_3 height_4 height_5 height_6 height_7 \
         height_8 height_9"
    );
}
