//! Weights beside a surface model, and `train --keep-surface`, which tunes them.

use serde_json::Value;

use crate::support::{Sandbox, list, number};

const SURFACE: &str = include_str!("../data/surface-v1.toml");
const WEIGHTED: &str = include_str!("../data/weighted-surface-v1.toml");
const SMALL: &str = "--keep-surface --depth 1 --population 20 --games 4 --max-lines 40";

fn with_surface() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("surface.toml", SURFACE);
    sandbox
}

fn table(sandbox: &Sandbox, name: &str) -> toml::Table {
    sandbox.read(name).parse().unwrap()
}

#[test]
fn format_1_opens_whole_and_plays_as_it_always_did() {
    let sandbox = Sandbox::with_sample(WEIGHTED, include_bytes!("../data/weighted-surface-v1.bin"));
    for work in ["--threads 1", "--simd scalar"] {
        let report =
            sandbox.run(&format!("eval stored.toml --games 20 --max-pieces 300 {work} --json"));
        assert_eq!(report.json()["mean_score"], 118_769.0);
    }
}

#[test]
fn a_value_is_the_models_plus_the_weighted_sum() {
    let sandbox = with_surface();
    let weights = "[weights]\nholes = -0.5\nlanding_height = -0.25\nlines = 2\n";
    sandbox.write("weights.toml", format!("rules = \"nes\"\n{weights}"));
    sandbox.write("both.toml", format!("{SURFACE}\n{weights}"));
    let position = r###"{"rows": ["#.#.......", "##.#######"], "piece": "T", "level": 18}"###;
    let [surface, weights, both] = ["surface", "weights", "both"].map(|name| {
        let answer = sandbox.feed(&format!("suggest {name}.toml --json"), position).json();
        list(&answer["placements"]).to_vec()
    });
    assert!(both.len() >= 34 && both.len() == surface.len());
    for placement in &both {
        let value_in = |all: &[Value]| {
            number(&all.iter().find(|one| one["cells"] == placement["cells"]).unwrap()["value"])
        };
        let error = number(&placement["value"]) - value_in(&surface) - value_in(&weights);
        assert!(error.abs() < 2e-4, "{placement} is off by {error}");
    }
}

#[test]
fn tuning_keeps_the_models_and_scores_more() {
    let sandbox = with_surface();
    sandbox.run(&format!("train --from surface.toml {SMALL} --generations 8 --out a.toml")).text();
    let (before, after) = (table(&sandbox, "surface.toml"), table(&sandbox, "a.toml"));
    assert_eq!(after["surface"], before["surface"]);
    assert_eq!(after["level_19"]["surface"], before["level_19"]["surface"]);
    assert_eq!(after["level_19"]["weights"], after["weights"]);

    let score = |agent: &str| {
        let report = sandbox.run(&format!("eval {agent} --games 60 --max-lines 40 --json"));
        number(&report.json()["mean_score"])
    };
    assert!(score("a.toml") > 1.2 * score("surface.toml"));
    assert!(sandbox.make_again("a.toml").contains("--keep-surface"));
}

#[test]
fn tuning_reaches_the_faster_models_of_an_agent_by_speed() {
    let sandbox = Sandbox::new();
    sandbox.write("surface.toml", SURFACE.replace("[level_19.", "[rows_per_tap.\"2.5\"."));
    sandbox.run(&format!("train --from surface.toml {SMALL} --generations 2 --out a.toml")).text();
    let (before, after) = (table(&sandbox, "surface.toml"), table(&sandbox, "a.toml"));
    let [old, new] = [&before, &after].map(|file| &file["rows_per_tap"]["2.5"]);
    assert_eq!(new["surface"], old["surface"]);
    assert_eq!(new["weights"], after["weights"]);
}

#[test]
fn weights_that_were_tuned_for_a_faster_speed_stay() {
    let sandbox = with_surface();
    let train = |flags: &str| sandbox.run(&format!("train {SMALL} --generations 4 {flags}")).text();
    train("--from surface.toml --level 19 --out a.toml");
    train("--from a.toml --level 18 --seed 1 --out b.toml");
    let (first, second) = (table(&sandbox, "a.toml"), table(&sandbox, "b.toml"));
    assert!(!first.contains_key("weights") && second.contains_key("weights"));
    assert_eq!(second["level_19"], first["level_19"]);
}

#[test]
fn every_optimiser_resumes_to_the_same_agent() {
    for method in ["ga", "cem", "cmaes", "pso"] {
        let sandbox = with_surface();
        let train = |flags: &str| {
            sandbox.run(&format!("train {method} --from surface.toml {SMALL} {flags}")).text()
        };
        train("--generations 2 --out whole.toml");
        train("--generations 1 --run-dir run --out half.toml");
        train("--generations 2 --run-dir run --resume --out resumed.toml");
        let weights = |name| table(&sandbox, name)["weights"].clone();
        assert_eq!(weights("resumed.toml"), weights("whole.toml"), "{method}");
    }
}

#[test]
fn a_run_that_would_lose_the_model_or_has_none_is_refused() {
    let sandbox = with_surface();
    for (flags, parts) in [
        (
            "--from surface.toml --no-keep-surface",
            &["surface.toml", "would lose", "--keep-surface"][..],
        ),
        ("--keep-surface", &["--keep-surface needs --from"]),
        ("--keep-surface --from dt20", &["dt20", "no surface model"]),
        ("value --keep-surface --from surface.toml", &["--keep-surface", "`value`"]),
    ] {
        sandbox.run(&format!("train {flags} --out a.toml")).refused(parts);
    }
}

#[test]
fn fit_ends_by_naming_a_command_that_runs() {
    let sandbox = Sandbox::new();
    sandbox.run("dataset nes --depth 1 --surfaces 300 --out d.csv").text();
    for flags in ["", "--level 19 --from dt20"] {
        let report = sandbox.run(&format!("fit ols --data d.csv {flags} --out a.toml")).text();
        let command = report.lines().last().unwrap().trim().strip_prefix("lanefall ").unwrap();
        sandbox.run(&format!("{command} --generations 1 --population 4 --max-lines 9")).text();
        let tuned = sandbox.read("a-tuned.toml");
        assert!(tuned.contains("surface]\nhole_cost") && tuned.contains("--depth 2"), "{tuned}");
    }
}
