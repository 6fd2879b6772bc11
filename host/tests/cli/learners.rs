//! Deep Q-learning and neuroevolution, and the files of every kind of model.

use lanefall::AgentFile;

use crate::support::{Sandbox, list, number, run};

const DENSE: &str = include_str!("../data/dense-v1.toml");
const SURFACE: &str = include_str!("../data/surface-v1.toml");
const BUTTONS: &str = include_str!("../data/buttons-v1.toml");

#[test]
fn format_1_opens_whole_and_plays_as_it_always_did() {
    for (text, image, pieces) in [
        (DENSE, &include_bytes!("../data/dense-v1.bin")[..], 872),
        (SURFACE, include_bytes!("../data/surface-v1.bin"), 3959),
        (BUTTONS, include_bytes!("../data/buttons-v1.bin"), 407),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("stored.toml", text);
        sandbox.write("stored.bin", image);
        AgentFile::parse(text, "v1").unwrap().save(sandbox.path("rewritten.toml")).unwrap();
        for agent in ["stored.toml", "rewritten.toml", "stored.bin"] {
            sandbox.run(&format!("export {agent} --out a.bin")).text();
            assert!(std::fs::read(sandbox.path("a.bin")).unwrap() == image, "{agent}");
        }
        for work in ["--threads 1", "--simd scalar"] {
            let report = sandbox
                .run(&format!("eval stored.toml --games 20 --max-pieces 300 {work} --json"))
                .json();
            assert_eq!(report["pieces"], pieces);
        }
    }
}

#[test]
fn a_bad_model_is_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    for (contents, parts) in [
        (DENSE.replacen("\"holes\"", "\"hoels\"", 1), &["did you mean `holes`"][..]),
        (DENSE.replacen("\"holes\",", "", 1), &["layer 1 has", "3 inputs"]),
        (DENSE.replace("shift = 4", "shift = 0"), &["`shift`", "at least 4"]),
        (format!("{DENSE}\n[weights]\nholes = 1"), &["`weights` cannot stand beside `dense`"]),
        (BUTTONS.replace("shift = 7", "shift = 77"), &["layer 2", "`shift`"]),
        (SURFACE.replacen("col3", "col33", 1), &["predictor `col33`"]),
        (SURFACE.replacen("hole_cost = ", "hole_cost = 1e9 #", 1), &["overflow"]),
        ("[surface]\nbias = 1\nhole_cots = 1".into(), &["line 3", "hole_cots"]),
        ("[surface]\nclears = [0,1,2,3".into(), &["not valid TOML"]),
        ("[surface]\ntrees = \"AgAAAA==\"".into(), &["`trees` is damaged"]),
    ] {
        sandbox.write("bad.toml", contents);
        sandbox.run("eval bad.toml").refused(&[parts, &["bad.toml, line"]].concat());
    }
}

#[test]
fn the_keys_of_a_model_may_be_spelled_as_any_others() {
    let read = |text: &str| AgentFile::parse(text, "typed").unwrap().to_string();
    assert_eq!(
        read(&SURFACE.replace("hole_cost", "Hole-Cost").replace("ptp_5_6", "PTP-5-6")),
        read(SURFACE)
    );
    assert_eq!(read(&DENSE.replace("shift", "Shift")), read(DENSE));
}

#[test]
fn the_built_in_dqn_beats_the_published_score() {
    let report = run("eval dqn --games 8 --max-lines 2000 --json").json();
    assert!(number(&report["score_ci95"][0]) > 6.31e6, "{}", report["score_ci95"]);
}

#[test]
fn a_dqn_plays_classic_games_beside_other_kinds_and_looks_ahead() {
    let game = "--rules classic --height 8 --games 40 --max-pieces 200 --json";
    let together = run(&format!("compare dqn dt10 champion10 {game}")).json();
    for (nth, agent) in ["dqn", "dt10", "champion10"].into_iter().enumerate() {
        assert_eq!(
            together["agents"][nth]["lines"],
            run(&format!("eval {agent} {game}")).json()["lines"]
        );
    }
    let deeper = run(&format!("eval dqn --preview 1 --depth 2 --beam 4 {game}")).json();
    assert!(number(&deeper["lines"]) > number(&together["agents"][0]["lines"]));
}

#[test]
fn a_short_dqn_run_learns_and_keeps_its_best_checkpoint() {
    let sandbox = Sandbox::new();
    let flags = "--layers 16,16 --generations 3 --episodes 40 --games 2 --max-pieces 500";
    let log = sandbox.run(&format!("train dqn {flags} --out a.toml --json")).json_lines();
    let best = log.iter().map(|line| number(&line["mean"])).fold(0.0, f64::max);
    assert_eq!(log[2]["best"], best);
    // An untrained network clears less than one.
    let report = sandbox.run("eval a.toml --games 10 --max-lines 100 --json").json();
    assert!(number(&report["mean_lines"]) > 20.0, "{report}");
}

#[test]
fn a_run_that_diverges_stops_and_keeps_its_last_good_checkpoint() {
    let sandbox = Sandbox::new();
    // The first generations are too short to fill the replay, so they learn nothing and are sound.
    let run =
        "train dqn --episodes 10 --games 1 --learning-rate 1e6 --run-dir run --resume --out a.toml";
    sandbox.run(run).failed(1, &["diverged", "--learning-rate", "a.toml"]);
    let checkpoint = sandbox.read("run/checkpoint.json");
    sandbox.run("eval a.toml --games 1 --max-pieces 10").text();
    sandbox.run(run).failed(1, &["diverged"]);
    assert!(sandbox.read("run/checkpoint.json") == checkpoint);
}

/// The published fitness, from the moves alone. It takes a piece's top row for how far it fell.
fn fitness(agent: &str, seed: u64) -> f64 {
    let of_move = |played: &serde_json::Value| {
        let top = list(&played["cells"]).iter().map(|cell| number(&cell[1])).fold(0.0, f64::max);
        (19.0 - top).max(0.0)
            + [0.0, 1000.0, 3000.0, 5000.0, 10_000.0][number(&played["lines"]) as usize]
    };
    run(&format!("play {agent} --seed {seed} --json")).json_lines().iter().map(of_move).sum()
}

#[test]
fn the_built_in_neuro_is_three_times_as_fit_as_a_first_generation() {
    let first = run("train neuro --preset galland --generations 1 --out a.toml --json").json();
    let mean = (0..60).map(|seed| fitness("neuro", seed)).sum::<f64>() / 60.0;
    assert!(mean > 3.0 * number(&first["mean"]), "{mean} against {first}");
}

#[test]
fn neuroevolution_never_loses_its_elite_and_can_go_on_from_an_agent() {
    let sandbox = Sandbox::new();
    let train = |flags: &str| {
        sandbox.run(&format!("train neuro --cycle --population 30 {flags} --json")).json_lines()
    };
    let log = train("--layers 8 --generations 40 --max-pieces 5 --out a.toml");
    assert!(log.is_sorted_by(|a, b| number(&a["best"]) <= number(&b["best"])));
    assert!(number(&log[39]["best"]) > number(&log[0]["best"]));
    assert!(
        number(&train("--from a.toml --generations 1 --out b.toml")[0]["best"])
            >= number(&log[39]["best"])
    );
}

#[test]
fn what_does_not_suit_a_method_or_an_agent_is_refused() {
    for (command, parts) in [
        ("train --layers 8 --out a.toml", &["--layers", "`dqn`"][..]),
        ("train neuro --replay 8 --out a.toml", &["--replay", "`dqn`"]),
        ("train dqn --layers 8,0 --out a.toml", &["--layers", "from 1 to 128"]),
        ("train dqn --from dt10 --out a.toml", &["--resume"]),
        ("train dqn --preset galland --out a.toml", &["`neuro`"]),
        ("train neuro --rules marathon --out a.toml", &["--rules nes"]),
        ("train neuro --population 3 --out a.toml", &["--elite"]),
        ("train neuro --from dt10 --rules nes --out a.toml", &["presses buttons"]),
        ("train --from dqn --out a.toml", &["none of the features"]),
        ("eval neuro --rules classic", &["`nes`"]),
        ("export neuro --no-tucks --out a.bin", &["tucks"]),
        ("suggest neuro --rules guideline", &["`nes`"]),
        ("dataset neuro --out a.csv", &["no values"]),
        ("eval dt10 --cycle", &["--cycle", "`classic`"]),
    ] {
        run(command).refused(parts);
    }
}
