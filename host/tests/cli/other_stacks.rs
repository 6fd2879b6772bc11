//! The built-in agents on stacks that they did not build.

use lanefall::AgentFile;
use lanefall::engine::{Board, Caps, Game, GameId, Rules};
use lanefall_engine::unstable::versus::game_on;
use serde_json::json;

use crate::support::{case, run};

/// How many of 50 games last for 200 pieces. Each starts on a clean stack of 4 to `most_rows` rows, and
/// the well goes through all ten columns.
fn survivals(file: &AgentFile, rules: Rules, most_rows: usize) -> usize {
    let survives = |&nth: &usize| {
        let rows = vec![0x3ff ^ 1 << (nth % 10); 4 + nth % (most_rows - 3)];
        let game =
            Game::new(rules, GameId::new(2026, nth as u64)).with_caps(Caps::NONE.with_pieces(200));
        let (mut game, agent) = (game_on(game, &Board::from_rows(&rows).unwrap()), file.agent());
        while game.step(&agent).is_some() {}
        !game.outcome().died
    };
    (0..50).filter(survives).count()
}

fn built_in_survivals(name: &str, most_rows: usize) -> usize {
    let file = AgentFile::built_in(name).unwrap();
    survivals(&file, file.rules(), most_rows)
}

/// A narrower beam than its own is quicker to test, and no safer.
#[test]
fn versus_survives_on_clean_stacks() {
    let file = AgentFile::built_in("versus").unwrap();
    let search = file.search().with_beam(8.try_into().ok());
    assert!(survivals(&file.clone().with_search(search), file.rules(), 16) >= 49);
}

/// `docs/versus.md` gives these counts. The agents' games never change, so they are exact.
#[test]
fn the_networks_survive_as_often_as_the_manual_says() {
    let counts = [
        built_in_survivals("champion", 16),
        built_in_survivals("dqn", 16),
        built_in_survivals("dt20", 16),
        built_in_survivals("nes", 16),
        built_in_survivals("nes", 10),
    ];
    assert_eq!(counts, [50, 50, 49, 42, 50]);
}

#[test]
fn an_open_t_spin_double_is_played() {
    for agent in ["versus", "versus --beam 8"] {
        let answer = crate::support::Sandbox::new()
            .feed(&format!("suggest {agent} --json"), case("k11-tsd.json"));
        let best = &answer.json()["placements"][0];
        assert_eq!(
            [&best["cells"], &best["spin"], &best["lines"]],
            [&json!([[3, 1], [4, 0], [4, 1], [5, 1]]), &json!("full"), &json!(2)],
            "{agent}"
        );
    }
}

#[test]
fn a_ready_tetris_is_played_now_or_from_hold() {
    let board = Board::from_picture(["#########."; 8]).unwrap();
    for name in ["versus", "dt20"] {
        let file = AgentFile::built_in(name).unwrap();
        let pieces = const { &lanefall::engine::PieceSequence::new(&PIECES) };
        let game = Game::new(file.rules().with_sequence(pieces).unwrap(), GameId::new(0, 0));
        let mut game = game_on(game, &board);
        while game.outcome().tetrises == 0 {
            assert!(
                game.position().board().rows().len() <= 14,
                "{name} left the tetris for too long"
            );
            game.step(&file.agent()).unwrap();
        }
    }
}

/// An I in hand, and the rest of its bag.
const PIECES: [lanefall::engine::Piece; 7] = {
    use lanefall::engine::Piece::*;
    [I, O, T, S, Z, J, L]
};

#[test]
fn the_first_release_of_guideline_keeps_its_games() {
    let report = run("eval guideline-v1 --games 3 --max-pieces 300 --json").json();
    assert_eq!([&report["lines"], &report["best_score"]], [332, 164_550]);
}
