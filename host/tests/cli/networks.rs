//! Value networks: their files, their strength and their training.

use crate::support::{Sandbox, assert_same_on_any_work, list, number, run};

const SAMPLE: &str = include_str!("../data/network-v1.toml");
const IMAGE: &[u8] = include_bytes!("../data/network-v1.bin");

#[test]
fn format_1_opens_whole_and_plays_as_it_always_did() {
    let sandbox = Sandbox::with_sample(SAMPLE, IMAGE);
    // On its own height, and on one where it sees only the top of the stack.
    for (height, lines) in [(5, 1947), (8, 5010)] {
        let report =
            sandbox.run(&format!("eval stored.toml --height {height} --games 100 --json")).json();
        assert_eq!(report["lines"], lines);
    }
}

#[test]
fn a_bad_network_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    let (head, rows) = SAMPLE.split_once("rows = ").unwrap();
    let lines: Vec<_> = rows.lines().collect();
    let with_rows = |lines: &[&[&str]]| format!("{head}rows = {}", lines.concat().join("\n"));
    // Every entry is 32,767.
    let huge = "/3//f/9/".repeat(12);
    for (contents, parts) in [
        (SAMPLE.replace("inputs = 1", "inputs = 3"), &["inputs", "upgrade"][..]),
        (SAMPLE.replace("inputs = 1", "inputs = 2"), &["`rows` holds", "these inputs"]),
        (SAMPLE.replace("width = 16", "width = 20"), &["`width`", "multiple of 16"]),
        (SAMPLE.replace("width = 16", "width = 32"), &["`rows` holds"]),
        (SAMPLE.replace("margin = 16.0", "margin = nan"), &["`margin`", "\n    margin = nan"]),
        (SAMPLE.replace("row_cost", "row_cots"), &["row_cots"]),
        (with_rows(&[&lines[..5], &lines[6..]]), &["`rows` holds"]),
        (with_rows(&[&lines[..5], &["!"], &lines[5..]]), &["Base64 is damaged"]),
        (with_rows(&[&lines[..5], &[&huge], &lines[6..]]), &["overflow"]),
    ] {
        sandbox.write("bad.toml", contents);
        sandbox.run("eval bad.toml").refused(&[parts, &["bad.toml, line"]].concat());
    }
}

#[test]
fn games_are_the_same_on_any_threads_and_back_end() {
    for game in [
        "mini10 --height 7 --games 40",
        "champion10 --height 7 --games 40",
        "mini --games 2 --depth 2 --beam 3",
    ] {
        assert_same_on_any_work(&format!("{game} --max-pieces 300"));
    }
}

#[test]
fn the_built_in_agents_beat_the_published_record() {
    for (agent, games) in [("heuristic10", 500), ("mini10", 40), ("mini", 20)] {
        let flags = format!("--height 10 --games {games} --max-pieces 20000 --json");
        let report = run(&format!("eval {agent} {flags}")).json();
        assert!(number(&report["ci95"][0]) > 5379.0, "{agent}: {}", report["ci95"]);
    }
}

#[test]
fn the_built_in_agents_keep_their_games() {
    for (game, total) in [
        ("heuristic10 --height 7", 2_653),
        ("champion10 --height 6", 714),
        ("nes --depth 1 --tap-hz 30 --double-killscreen --max-lines 430", 7_606_620),
        ("nes --depth 2 --level 19 --reaction-frames 21 --max-pieces 50", 287_200),
    ] {
        let report = run(&format!("eval {game} --games 4 --json")).json();
        let scores = list(&report["results"]).iter().map(|one| one["score"].as_u64().unwrap());
        assert_eq!(scores.sum::<u64>(), total, "{game}");
    }
}

#[test]
fn champion10_beats_mini10() {
    let game = "--height 10 --games 64 --max-pieces 50000 --json";
    let report = run(&format!("eval champion10 {game}")).json();
    assert!(number(&report["ci95"][0]) > 50_817.0, "{}", report["ci95"]);
}

#[test]
fn a_run_goes_on_with_the_inputs_of_its_network_unless_it_is_given_others() {
    let sandbox = Sandbox::new();
    let train = |flags: &str| {
        let small = "--height 4 --boards 1 --generations 1 --games 1";
        sandbox.run(&format!("train value {small} {flags}"))
    };
    train("--inputs 2 --width 16 --out a.toml").text();
    sandbox.make_again("a.toml");
    train("--from a.toml --out b.toml").text();
    assert!(sandbox.read("b.toml").contains("inputs = 2\nheight = 4\nwidth = 16"));
    train("--from a.toml --inputs 1 --out c.toml").warned(&["only the weights"]);
    assert!(sandbox.read("c.toml").contains("inputs = 1"));
    train("--inputs 3 --out d.toml").refused(&["--inputs", "1", "2"]);
    sandbox.run("flash a.toml --board microbit2 --out a.hex").text();
}

#[test]
fn a_hidden_row_costs_more_for_a_board_that_is_higher_than_the_network() {
    let sandbox = Sandbox::new();
    let small = "--inputs 1 --width 16 --boards 1 --generations 1 --games 1 --max-pieces 1";
    for (height, expected) in [(16, 1.0), (20, 3.0)] {
        sandbox.run(&format!("train value {small} --height {height} --out a.toml --json")).text();
        let network = &sandbox.read("a.toml").parse::<toml::Table>().unwrap()["network"];
        let cost =
            network["row_cost"].as_integer().unwrap() as f64 * network["unit"].as_float().unwrap();
        assert!((cost - expected).abs() < 0.01, "{cost} on {height} rows");
    }
}

#[test]
fn a_short_run_beats_the_weights_that_shortlist_for_it() {
    let sandbox = Sandbox::new();
    sandbox
        .run("train value --inputs 1 --height 6 --width 32 --boards 200000 --generations 3 --out a.toml")
        .text();
    let report = sandbox.run("compare dt10 a.toml --height 6 --games 1000 --json").json();
    assert!(number(&report["differences"][0]["ratio_ci95"][0]) > 1.2, "{report}");
}

#[test]
fn suggest_ranks_every_placement_by_the_logarithm_of_safety() {
    let value = |rows: &str| {
        let position = format!(r#"{{"rows": [{rows}], "piece": "O", "height": 10}}"#);
        let answer = Sandbox::new().feed("suggest mini10 --json", position).json();
        let values: Vec<_> =
            list(&answer["placements"]).iter().map(|p| number(&p["value"])).collect();
        assert!(values.len() == 9 && values.is_sorted_by(|a, b| a >= b), "{values:?}");
        values[0]
    };
    let (safe, dangerous) = (value(""), value(&[r##""#.##.####.""##; 7].join(",")));
    assert!(
        (7.0..20.0).contains(&safe) && (0.0..safe - 3.0).contains(&dangerous),
        "{safe}, {dangerous}"
    );
}

#[test]
fn flags_that_do_not_suit_the_method_are_refused() {
    run("train --width 32 --out a.toml").refused(&["--width", "`value`"]);
    run("train value --width 20 --out a.toml").refused(&["--width", "multiple of 16"]);
    run("train value --population 5 --out a.toml").refused(&["--population"]);
}

#[test]
fn a_run_from_a_network_says_what_it_takes_and_never_replaces_it() {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", SAMPLE);
    for method in ["ga --population 2", "value --inputs 1 --width 16 --boards 1"] {
        let train = format!("train {method} --from net.toml --height 4 --generations 1 --games 1");
        sandbox.run(&format!("{train} --out ./net.toml")).refused(&["would lose its network"]);
        sandbox.run(&format!("{train} --out other.toml")).warned(&["only the weights"]);
    }
    assert_eq!(sandbox.read("net.toml"), SAMPLE);
}
