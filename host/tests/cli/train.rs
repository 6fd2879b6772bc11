//! `train`

use lanefall::AgentFile;

use crate::support::{METHODS, Sandbox, number};

const SMALL: &str = "--height 7 --generations 5 --population 20 --games 6 --max-pieces 300";

#[test]
fn the_agent_is_the_same_for_any_threads_and_back_end() {
    let sandbox = Sandbox::new();
    for method in METHODS {
        let train = |flags: &str| {
            let command = format!("train {method} --generations 4 --out a.toml {flags} --json");
            (sandbox.run(&command).text(), sandbox.read("a.toml"))
        };
        let expected = train("--threads 1");
        for work in ["--threads 2", "--threads 3", "--simd scalar"] {
            assert!(train(work) == expected, "{method} {work}");
        }
        assert!(train("--seed 1").1 != expected.1, "{method}");
    }
    assert_eq!(sandbox.files(), ["a.toml"]);
}

#[test]
fn the_command_in_the_provenance_makes_the_file_again() {
    let sandbox = Sandbox::new();
    let flags = "--features holes,dellacherie --depth 2 --beam 2 --seed 18446744073709551615";
    sandbox.run(&format!("train --out a.toml {SMALL} {flags}")).text();
    let file: toml::Table = sandbox.read("a.toml").parse().unwrap();
    assert_eq!(file["weights"].as_table().unwrap().len(), 6);
    assert!(file["provenance"]["lines_per_death"].is_float());
    sandbox.make_again("a.toml");
}

#[test]
fn a_short_run_beats_dellacherie() {
    let sandbox = Sandbox::new();
    let log = sandbox.run("train --out a.toml --height 7 --generations 20 --json").json_lines();
    assert_eq!((log.len(), &log[19]["generation"]), (20, &19.into()));
    assert!(log.is_sorted_by(|a, b| number(&a["pieces"]) < number(&b["pieces"])));
    assert!(number(&log[0]["mean"]) < 10.0, "the start is random");
    assert!(number(&log[19]["games"]) > number(&log[0]["games"]), "luck calls for more games");
    let report = sandbox.run("compare dellacherie a.toml --height 7 --games 2000 --json").json();
    assert!(number(&report["differences"][0]["ci95"][0]) > 0.0, "{report}");
}

#[test]
fn the_other_methods_learn_too() {
    let sandbox = Sandbox::new();
    for method in ["cem", "cmaes", "pso", "lpi"] {
        sandbox.run(&format!("train {method} --out a.toml --height 7 --generations 15")).text();
        let report =
            sandbox.run("compare kothur a.toml --depth 1 --height 7 --games 500 --json").json();
        assert!(number(&report["differences"][0]["ratio_ci95"][0]) > 1.5, "{method}: {report}");
    }
}

#[test]
fn a_run_from_an_agent_starts_near_it_with_its_features() {
    let sandbox = Sandbox::new();
    let published = number(&sandbox.run("eval bcts --height 7 --json").json()["mean_lines"]);
    for method in ["ga", "cem", "cmaes", "pso", "lpi"] {
        let command =
            format!("train {method} --from bcts --height 7 --generations 1 --out a.toml --json");
        assert!(number(&sandbox.run(&command).json()["mean"]) > published / 2.0, "{method}");
        assert_eq!(AgentFile::open(sandbox.path("a.toml")).unwrap().weights().len(), 8);
    }
}

#[test]
fn a_timed_run_ends_and_records_a_command_that_repeats_it() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train {} --time 200ms --out a.toml", METHODS[2])).text();
    let command = sandbox.make_again("a.toml");
    assert!(command.contains("--generations") && !command.contains("--time"), "{command}");
}

#[test]
fn the_kothur_preset_learns_with_its_own_features_and_lookahead() {
    let sandbox = Sandbox::new();
    let log = sandbox.run("train --preset kothur --height 6 --out a.toml --json").json_lines();
    assert_eq!(log.len(), 25);
    assert!(log.iter().all(|generation| generation["games"] == 10));
    assert!(number(&log[24]["mean"]) > 3.0 * number(&log[0]["mean"]), "{log:?}");
    let file = AgentFile::open(sandbox.path("a.toml")).unwrap();
    let features = |file: &AgentFile| file.weights().iter().map(|w| w.0).collect::<Vec<_>>();
    assert_eq!(features(&file), features(&AgentFile::open("kothur").unwrap()));
    assert_eq!(file.agent().search().depth(), 2);
}

#[test]
fn a_run_in_which_nothing_scores_still_ends_with_an_agent() {
    let sandbox = Sandbox::new();
    for method in [
        "ga --population 2",
        "--preset kothur",
        "cem --population 2",
        "cmaes --population 2",
        "pso --population 3",
        "lpi",
    ] {
        let flags = "--max-pieces 1 --generations 3 --features holes";
        let log = sandbox.run(&format!("train {method} --out a.toml {flags} --json")).json_lines();
        assert!(log.iter().all(|generation| generation["best"] == 0.0));
        sandbox.run("eval a.toml --games 1 --max-pieces 10").text();
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_a_rewrite() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let set_mode =
        |mode| fs::set_permissions(sandbox.path("real"), PermissionsExt::from_mode(mode));
    sandbox.write("real", "old");
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    set_mode(0o440).unwrap();
    sandbox.run(&format!("train --out link {SMALL}")).refused(&["link", "permission denied"]);
    assert_eq!(sandbox.read("real"), "old");
    set_mode(0o640).unwrap();
    sandbox.run(&format!("train --out link {SMALL}")).text();
    assert!(sandbox.path("link").is_symlink() && sandbox.read("real").contains("[weights]"));
    assert_eq!(fs::metadata(sandbox.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_run_from_an_agent_keeps_its_search() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.toml", "[weights]\nholes = -1\n[search]\ndepth = 2\nbeam = 3");
    sandbox
        .run("train --from deep.toml --height 4 --generations 1 --population 2 --out a.toml")
        .text();
    let search = AgentFile::open(sandbox.path("a.toml")).unwrap().agent().search();
    assert_eq!((search.depth(), search.beam().unwrap().get()), (2, 3));
}
