//! The built-in agents on stacks that they did not build.

use lanefall::AgentFile;
use lanefall::engine::Piece::{self, I, J, L, O, S, T, Z};
use lanefall::engine::{Board, Caps, Game, GameId, PieceSequence, Rules};
use lanefall_engine::unstable::versus::game_on;
use serde_json::json;

use crate::support::{Sandbox, case};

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
    assert_eq!(survivals(&file.clone().with_search(search), file.rules(), 16), 50);
}

#[test]
fn guideline_survives_on_clean_stacks() {
    assert_eq!(built_in_survivals("guideline", 16), 50);
}

/// `docs/versus.md` gives these counts. The agents' games never change, so they are exact.
#[test]
fn the_other_agents_survive_as_often_as_the_manual_says() {
    let counts = [
        built_in_survivals("mini", 16),
        built_in_survivals("dqn", 16),
        built_in_survivals("dt20", 16),
        built_in_survivals("nes-microbit2", 16),
        built_in_survivals("nes-microbit2", 10),
    ];
    assert_eq!(counts, [50, 50, 49, 42, 50]);
}

#[test]
fn an_open_t_spin_double_is_played() {
    for agent in ["versus", "versus --beam 8", "guideline"] {
        let answer = Sandbox::new().feed(&format!("suggest {agent} --json"), case("k11-tsd.json"));
        let best = &answer.json()["placements"][0];
        assert_eq!(
            [&best["cells"], &best["spin"], &best["lines"]],
            [&json!([[3, 1], [4, 0], [4, 1], [5, 1]]), &json!("full"), &json!(2)],
            "{agent}"
        );
    }
}

/// People stack like this, and the first release of `guideline` lost each of these games within 60 pieces.
#[test]
fn a_stack_with_its_well_on_the_right_is_survived() {
    for name in ["guideline", "versus"] {
        let file = AgentFile::built_in(name).unwrap();
        for rows in [4, 8, 16] {
            let rules = file.rules().with_sequence(const { &PieceSequence::new(&THREE_BAGS) });
            let game = Game::new(rules.unwrap(), GameId::new(0, 0));
            let board = Board::from_picture(vec!["#########."; rows]).unwrap();
            let mut game = game_on(game.with_caps(Caps::NONE.with_pieces(120)), &board);
            while game.step(&file.agent()).is_some() {}
            assert_eq!(game.outcome().pieces, 120, "{name} on {rows} rows");
        }
    }
}

const THREE_BAGS: [Piece; 21] = [T, S, Z, I, J, O, L, O, L, J, T, Z, I, S, Z, I, O, S, L, T, J];

#[test]
fn a_ready_tetris_is_played_now_or_from_hold() {
    let board = Board::from_picture(["#########."; 8]).unwrap();
    for name in ["versus", "guideline", "dt20"] {
        let file = AgentFile::built_in(name).unwrap();
        let pieces = const { &PieceSequence::new(&PIECES) };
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

/// Holding the I for one move leads to the same board, but garbage may rise meanwhile.
#[test]
fn versus_does_not_put_off_a_tetris_at_the_top_of_the_board() {
    let rows = ["#########."; 18];
    let position = json!({"rows": rows, "piece": "I", "preview": "TOSZ"});
    let answer = Sandbox::new().feed("suggest versus --json", position.to_string()).json();
    assert_eq!(answer["placements"][0]["lines"], 4);
}

/// An I in hand, and the rest of its bag.
const PIECES: [Piece; 7] = [I, O, T, S, Z, J, L];

#[test]
fn the_first_release_of_guideline_keeps_its_games() {
    let sandbox = Sandbox::new();
    sandbox.write("stored.toml", include_str!("../data/guideline-v1.toml"));
    let report = sandbox.run("eval stored.toml --games 3 --max-pieces 300 --json").json();
    assert_eq!([&report["lines"], &report["best_score"]], [332, 164_550]);
}
