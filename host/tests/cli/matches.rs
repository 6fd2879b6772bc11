//! `lanefall match`, `train --objective attack`, and the files of agents for versus play.

use lanefall::AgentFile;
use serde_json::{Value, json};

use crate::support::{Sandbox, list, number, run};

const VERSUS: &str = include_str!("../data/versus-v1.toml");

fn play(arguments: &str) -> Value {
    let mut report = run(&format!("match {arguments} --json")).json();
    report["simd"].take();
    report
}

#[test]
fn the_stronger_agent_wins_from_either_side_on_any_threads_and_back_end() {
    let report = play("versus dt20 --games 6 --depth 3 --beam 3 --threads 1");
    assert_eq!(
        [&report["wins"], &report["draws"], &report["win_rate"]],
        [&json!([6, 0]), &json!(0), &json!(1.0)]
    );
    // The exact lower end for six wins of six is the sixth root of 0.025.
    assert!((number(&report["ci95"][0]) - 0.025f64.powf(1.0 / 6.0)).abs() < 1e-4);
    for side in 0..2 {
        let [attack, pieces] = ["attack", "pieces"].map(|key| number(&report[key][side]));
        assert_eq!(number(&report["attack_per_piece"][side]), attack / pieces);
        assert!(number(&report["garbage"][1 - side]) <= attack);
    }
    for work in ["--threads 3", "--simd scalar"] {
        assert_eq!(play(&format!("versus dt20 --games 6 --depth 3 --beam 3 {work}")), report);
    }
    assert_eq!(play("dt20 versus --games 3 --depth 4 --beam 8")["wins"], json!([0, 3]));
}

#[test]
fn a_game_that_reaches_its_cap_is_a_draw() {
    let report = play("dt20 dt20 --games 3 --max-pieces 20");
    assert_eq!(
        [&report["wins"], &report["draws"], &report["ci95"]],
        [&json!([0, 0]), &json!(3), &Value::Null]
    );
    assert!(
        run("match dt20 dt20 --games 3 --max-pieces 20").text().contains("3 games reached the cap")
    );
}

#[test]
fn one_agent_plays_the_games_of_eval_with_no_opponent() {
    let flags = "versus-terms --games 2 --beam 8 --preview 4 --max-pieces 300";
    let (alone, eval) = (play(flags), run(&format!("eval {flags} --json")).json());
    assert_eq!([&alone["pieces"][0], &alone["garbage"][0]], [&eval["pieces"], &json!(0)]);
    let tetrises = number(&eval["tetris_rate"]) * number(&eval["lines"]) / 4.0;
    assert_eq!(number(&alone["tetrises"][0]), tetrises.round());
    assert!(number(&alone["attack_per_piece"][0]) > 0.65, "{alone}");
}

#[test]
fn each_flag_of_a_match_changes_it_or_gets_a_message() {
    let usual = "versus versus --games 2 --depth 3 --beam 4";
    let plain = play(usual);
    for flag in [
        "--garbage-delay 300",
        "--messiness 100",
        "--no-cancelling",
        "--all-spin",
        "--half-turns",
        "--seed 1",
    ] {
        assert_ne!(play(&format!("{usual} {flag}"))["frames"], plain["frames"], "{flag}");
    }
    run("match dt20 --games 1 --max-pieces 5 --messiness 0").warned(&["--messiness", "one agent"]);
    run("match dt20 dt20 --rules nes").refused(&["--rules", "`guideline`"]);
    run("match versus neuro").refused(&["neuro: ", "buttons"]);
    run("match dt20 dt20 --messiness 101").refused(&["0 to 100"]);
    run("match dt20 dt20 dt20").refused(&["unexpected"]);
    run("eval dt20 --all-spin").refused(&["--all-spin", "`classic`"]);
}

#[test]
fn a_round_of_thought_changes_the_moves_of_its_own_side_and_can_be_repeated() {
    let frames = |flags| {
        play(&format!(
            "versus versus --games 1 --max-pieces 40 --garbage-delay 9999 --no-cancelling {flags}"
        ))["frames"]
            .take()
    };
    let [plain, first, second] = ["--think 1", "--think 2,1", "--think 1,2"].map(frames);
    assert_eq!(plain, frames(""));
    assert!(first != plain && second != plain && first != second);
    assert_eq!(frames("--think 2,1 --simd scalar --threads 3"), first);
    let short = "versus dt20 --think 2,1 --games 1 --max-pieces 3";
    assert_eq!(play(short)["think"], json!([2, 1]));
    assert!(run(&format!("match {short}")).text().contains("versus at round 2"));
    run("match versus dt20 --think 2").refused(&["--think", "dt20", "no beam search"]);
    run("match versus --think 2,1").refused(&["--think", "one for each agent"]);
    run("match versus --think 8").refused(&["--think", "1 to 7"]);
}

#[test]
fn training_for_attack_improves_the_terms_from_nothing_and_can_be_repeated_and_resumed() {
    let sandbox = Sandbox::new();
    let train =
        "train cem --objective attack --depth 1 --population 30 --games 2 --max-pieces 60 --json";
    let log = sandbox.run(&format!("{train} --generations 10 --out a.toml")).json_lines();
    assert!(number(&log[9]["mean"]) > 3.0 * number(&log[0]["mean"]), "{log:?}");
    assert!(
        sandbox.read("a.toml").contains("[versus]")
            && sandbox.read("a.toml").contains("mean_attack")
    );
    sandbox.make_again("a.toml");

    sandbox.run(&format!("{train} --generations 4 --run-dir run --out b.toml --threads 1")).text();
    sandbox.run("train --generations 10 --run-dir run --resume --out b.toml").text();
    assert_eq!(sandbox.read("a.toml"), sandbox.read("b.toml"));
    sandbox.run("report run --games 2 --out run.html").text();
    assert!(sandbox.read("run.html").contains("wasted_t"));
}

#[test]
fn training_for_attack_keeps_the_kind_of_the_agent_that_it_starts_from() {
    let sandbox = Sandbox::new();
    for (flags, table) in [
        ("--from versus-terms --beam 2 --all-spin --preview 5", "[versus]"),
        ("--from versus-terms --beam 2 --objective score", "[versus]"),
        ("--from dt20 --objective attack", "[weights]"),
        ("--objective attack --features dt --beam 2", "[weights]"),
    ] {
        sandbox.run(&format!("train {flags} --generations 1 --population 3 --games 1 --max-pieces 15 --out a.toml")).text();
        assert!(sandbox.read("a.toml").contains(table), "{flags}");
        sandbox.make_again("a.toml");
    }
    for (flags, parts) in [
        ("dqn --objective attack", ["`dqn`", "attack"]),
        ("value --objective attack --piece-set SZ", ["7-bag", "--piece-set"]),
        ("value --objective attack --pieces TIO", ["7-bag", "--pieces"]),
        ("value --objective attack --inputs 1", ["--inputs", "of its own"]),
        ("value --objective attack --features dt", ["--features", "of its own"]),
        ("value --objective attack --from dt20", ["dt20", "[versus]"]),
        ("value --from versus --objective score", ["`value`", "[versus]"]),
        ("lpi --from versus --objective score", ["`lpi`", "[versus]"]),
        ("--objective attack --rules classic", ["attack", "`guideline`"]),
        ("--from versus-terms --features dt", ["versus", "none of the features"]),
    ] {
        sandbox.run(&format!("train {flags} --out b.toml")).refused(&parts);
    }
}

#[test]
fn format_1_of_the_terms_opens_whole_and_plays_as_it_always_did() {
    let sandbox = Sandbox::with_sample(VERSUS, include_bytes!("../data/versus-v1.bin"));
    for work in ["--threads 1", "--simd scalar"] {
        let report = sandbox
            .run(&format!("eval stored.toml --games 2 --max-pieces 100 {work} --json"))
            .json();
        let scores: Vec<_> =
            list(&report["results"]).iter().map(|game| number(&game["score"])).collect();
        assert_eq!(scores, [45_500.0, 42_000.0]);
    }
}

#[test]
fn a_bad_table_of_terms_is_refused_at_its_line() {
    let sandbox = Sandbox::new();
    for (contents, parts) in [
        ("[versus]\nholes = -1\natack = 1", &["line 3", "did you mean `attack`"][..]),
        ("[versus]\nholes = -1\nattack = nan", &["line 3", "finite"]),
        ("[versus]\nholes = \"many\"", &["line 2", "number"]),
        ("[versus]\nholes = 0", &["no weight is other than zero"]),
        ("[versus]\nholes = 1\n[weights]\nholes = 1", &["cannot stand beside"]),
    ] {
        sandbox.write("bad.toml", contents);
        sandbox.run("eval bad.toml").refused(parts);
    }
    let read = |text: &str| AgentFile::parse(text, "typed").unwrap().to_string();
    assert_eq!(read(&VERSUS.replace("wasted_t", "Wasted-T")), read(VERSUS));
}

#[test]
fn a_board_takes_a_beam_search_only_if_it_has_the_memory() {
    run("flash versus --board pico --beam 68 --out a.uf2").text();
    run("flash versus --board pico --out a.uf2").refused(&["beam from 1 to 68"]);
    // On a slower board, time sets a tighter limit than memory does, and the error names that one.
    run("flash versus --board microbit2 --out a.hex").refused(&["beam from 1 to 43"]);
    run("flash versus --board microbit2 --beam 43 --out a.hex").text();
    for agent in ["versus-terms --beam 4", "dt20 --depth 2 --lookahead queue"] {
        let flash = format!("flash {agent} --board microbit --out a.hex");
        run(&flash).refused(&["too little RAM", "pico, pico2, microbit2"]);
    }
    run("flash dt20 --rules guideline --all-spin --board microbit --out a.hex").text();
}
