//! The value network of versus play: its training, its files, and the built-in `versus`.

use serde_json::json;

use crate::support::{Sandbox, list, number, run};

const SAMPLE: &str = include_str!("../data/versus-network-v2.toml");

const SMALL: &str = "--boards 1 --beam 2 --games 1 --max-pieces 5";

#[test]
fn versus_beats_the_terms_that_make_its_shortlist() {
    let report = run("match versus versus-terms --beam 6 --games 20 --json").json();
    assert!(number(&report["ci95"][0]) > 0.5, "{report}");
}

#[test]
fn a_run_can_be_resumed_on_other_threads() {
    let sandbox = Sandbox::new();
    let train = format!("train value --objective attack --width 16 {SMALL} --decay 2");
    sandbox.run(&format!("{train} --generations 2 --out a.toml")).text();
    sandbox.run(&format!("{train} --generations 1 --run-dir run --out b.toml --threads 1")).text();
    sandbox.run("train --generations 2 --run-dir run --resume --out b.toml --threads 3").text();
    assert!(sandbox.read("a.toml").contains("[versus.network]"));
    assert!(sandbox.read("a.toml") == sandbox.read("b.toml"));
}

#[test]
fn training_goes_on_from_a_network_or_says_that_it_drops_it() {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", SAMPLE);
    let ran = sandbox.run(&format!("train --from net.toml {SMALL} --generations 1 --out a.toml"));
    assert!(!ran.stderr.contains("warning"), "{ran:?}");
    // So few steps change the network only a little, whereas a new one would know nothing.
    let value = |agent| {
        let position = json!({"rows": vec!["#.#.#.#.##"; 14], "piece": "O"}).to_string();
        let answer = sandbox.feed(&format!("suggest {agent} --depth 1 --json"), position).json();
        number(&answer["placements"][0]["value"])
    };
    let (before, after) = (value("net.toml"), value("a.toml"));
    assert!(
        before < -10.0 && after != before && (after / before - 1.0).abs() < 0.2,
        "{before} {after}"
    );

    sandbox.run("train --from net.toml --out net.toml").refused(&["only a match", "another --out"]);
    let tune = "train cem --from net.toml --beam 2 --population 3 --games 1 --max-pieces 5 --generations 1";
    sandbox.run(&format!("{tune} --out b.toml")).warned(&["not its network"]);
    assert!(!sandbox.read("b.toml").contains("[versus.network]"));
    sandbox.run(&format!("{tune} --out net.toml")).refused(&["would lose its network"]);
}

#[test]
fn format_2_of_the_network_opens_whole_and_plays_as_it_always_did() {
    let sandbox = Sandbox::with_sample(SAMPLE, include_bytes!("../data/versus-network-v2.bin"));
    for work in ["--threads 1", "--simd scalar"] {
        let report = sandbox
            .run(&format!("eval stored.toml --games 2 --max-pieces 100 {work} --json"))
            .json();
        let scores =
            Vec::from_iter(list(&report["results"]).iter().map(|game| number(&game["score"])));
        assert_eq!(scores, [17_250.0, 17_150.0]);
    }
}

#[test]
fn a_bad_table_of_the_network_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    for (from, to, parts) in [
        ("width = 16", "width = 32", &["`rows` holds", "this width"][..]),
        ("width = 16", "width = 17", &["`width`", "multiple of 16"]),
        ("margin = 6.0", "margin = -1", &["`margin`", "zero or more"]),
        ("margin = 6.0", "margin = 6.0\nheight = 16", &["height"]),
        ("margin = 6.0\n", "", &["margin"]),
        ("frame_cost = ", "frame_cost = -", &["`frame_cost`", "from 0 to"]),
        ("[versus.network]", "[versus.netwrok]", &["netwrok"]),
    ] {
        assert!(SAMPLE.contains(from));
        sandbox.write("bad.toml", SAMPLE.replace(from, to));
        sandbox.run("eval bad.toml").refused(parts);
    }
}
