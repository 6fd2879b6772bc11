//! No command destroys an agent by accident, and every run survives a kill.

use std::time::{Duration, Instant};

use lanefall::AgentFile;

use crate::signals::{await_line, ended, send, spawn};
use crate::support::{Ran, Sandbox};

const SMALL: &str = "--height 5 --population 4 --games 2";

/// Sends a signal to a run once it has finished a generation.
fn stopped(sandbox: &Sandbox, arguments: &str, signal: &str) -> Ran {
    let mut child = spawn(sandbox, &format!("train {arguments} --json"));
    await_line(&mut child);
    send(&child, signal);
    ended(child)
}

#[test]
fn an_interrupted_run_writes_beside_an_existing_file() {
    let sandbox = Sandbox::new();
    let original = sandbox.run("agents dt10").text();
    sandbox.write("a.toml", &original);
    for (signal, from, beside) in
        [("INT", "--from a.toml", "a-unfinished.toml"), ("HUP", "", "a-unfinished-2.toml")]
    {
        let arguments = format!("{SMALL} {from} --generations 1000000 --restart --out a.toml");
        stopped(&sandbox, &arguments, signal).failed(1, &["left a.toml as it was", beside]);
        assert_eq!(sandbox.read("a.toml"), original);
        assert_eq!(AgentFile::load(sandbox.path(beside)).unwrap().weights().len(), 9);
    }
}

#[test]
fn a_run_in_place_resumes_however_often_and_even_after_it_has_replaced_its_start() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sandbox.run("agents dt10").text());
    let run = format!("{SMALL} --from a.toml --run-dir r --resume --out a.toml");
    for _ in 0..2 {
        stopped(&sandbox, &format!("{run} --generations 1000000"), "INT")
            .failed(1, &["interrupted"]);
    }
    // Any budget will do that is above what has been used.
    let done = sandbox.read("r/log.jsonl").lines().count();
    sandbox
        .run(&format!("train {run} --generations 1"))
        .refused(&["--generations is less than the"]);
    for more in [1, 2] {
        let ran = sandbox.run(&format!("train {run} --generations {} --json", done + more));
        assert_eq!(ran.json_lines().len(), 1);
    }
}

#[test]
fn a_killed_run_goes_on_from_the_checkpoints_beside_its_output() {
    let sandbox = Sandbox::new();
    // The run's output is not read, so it soon waits for the full pipe, and takes little of the processor.
    let mut child = spawn(&sandbox, &format!("train {SMALL} --time 8h --out a.toml --json"));
    let start = Instant::now();
    while !sandbox.path("a.toml.run/checkpoint.json").exists() {
        assert!(start.elapsed() < Duration::from_secs(120));
        await_line(&mut child);
        std::thread::sleep(Duration::from_millis(200));
    }
    send(&child, "KILL");
    ended(child);
    assert_eq!(sandbox.files(), ["a.toml.run"]);

    let generations = sandbox.read("a.toml.run/log.jsonl").lines().count() + 2;
    let afresh = format!("train {SMALL} --generations {generations}");
    sandbox.run(&format!("{afresh} --out a.toml")).refused(&[
        "unfinished run",
        "--resume",
        "--restart",
    ]);
    let resumed =
        sandbox.run(&format!("train --resume --generations {generations} --out a.toml --json"));
    assert!(resumed.json_lines().len() < generations);
    assert_eq!(sandbox.files(), ["a.toml"]);
    sandbox.run(&format!("{afresh} --out whole.toml --json")).text();
    assert_eq!(sandbox.read("a.toml"), sandbox.read("whole.toml"));
}

#[test]
fn resuming_nothing_never_replaces_an_agent() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "[weights]\nholes = -1");
    for flags in ["", SMALL, "--run-dir typo", "--run-dir typo --generations 1"] {
        sandbox
            .run(&format!("train {flags} --resume --out a.toml"))
            .refused(&["no unfinished run"]);
    }
    assert_eq!(
        (sandbox.files(), sandbox.read("a.toml")),
        (vec!["a.toml".into()], "[weights]\nholes = -1".into())
    );
}

#[test]
fn a_run_without_a_name_replaces_no_earlier_agent_and_leaves_nothing_else() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run(&format!("train {SMALL} --generations 1 --json")).text();
    }
    assert_eq!(sandbox.files(), ["agent-2.toml", "agent.toml"]);
}

#[test]
fn a_run_is_discarded_only_when_asked_and_never_for_a_refused_command() {
    let sandbox = Sandbox::new();
    let train = |flags| {
        sandbox
            .run(&format!("train {SMALL} --generations 1 --run-dir r --out a.toml --json {flags}"))
    };
    train("").text();
    let before = sandbox.read("r/checkpoint.json");
    train("--restart --smoothing 0").refused(&["--smoothing is for the method `cmaes`"]);
    train("--restart --resume").refused(&["cannot be used with"]);
    assert_eq!(sandbox.read("r/checkpoint.json"), before);
    assert_eq!(train("--restart --seed 1").json_lines().len(), 1);
    assert!(sandbox.read("a.toml").contains("--seed 1"));
}

#[test]
fn a_resumed_run_refuses_a_change_back_to_a_default() {
    let sandbox = Sandbox::new();
    for (nth, (flags, change, cause)) in [
        (
            "--rules nes --reaction-frames 21 --population 2 --beam 1",
            "--reaction-frames 0",
            "was 21, and is now 0",
        ),
        (
            "--rules nes --double-killscreen --population 2",
            "--no-double-killscreen",
            "was given, and is now not",
        ),
        (
            "value --height 4 --inputs 2 --width 16 --boards 1",
            "--inputs 1",
            "--inputs was 2, and is now 1",
        ),
        (
            "--height 4 --other-stacks --population 2",
            "--no-other-stacks",
            "--other-stacks was given",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let place = format!("--run-dir r{nth} --out a.toml --json");
        sandbox
            .run(&format!("train {flags} --generations 1 --games 1 --max-pieces 2 {place}"))
            .text();
        sandbox.run(&format!("train --resume {change} {place}")).refused(&[cause]);
    }
}

#[test]
fn adding_a_speed_never_drops_the_evaluators_for_levels() {
    let sandbox = Sandbox::new();
    let original = "rules = 'nes'\n[weights]\nholes = -1\n[level_19.weights]\nholes = -2";
    sandbox.write("a.toml", original);
    sandbox
        .run("train value --from a.toml --out a.toml --add-speed --level 29")
        .refused(&["--add-speed", "would drop"]);
    assert_eq!(sandbox.read("a.toml"), original);
}

#[test]
fn value_trains_for_a_time_alone_and_records_a_command_that_repeats_it() {
    let sandbox = Sandbox::new();
    sandbox.run("train value --height 4 --inputs 1 --width 16 --boards 1 --games 1 --time 1.5s --out a.toml --json").text();
    assert!(sandbox.make_again("a.toml").contains("--decay 1"));
}

#[test]
fn a_trained_agent_is_compared_only_with_a_figure_from_enough_games() {
    let ran = Sandbox::new()
        .run("train --height 5 --population 2 --games 1 --generations 1 --out a.toml");
    assert!(ran.status == Some(0) && !ran.stderr.contains("published"), "{ran:?}");
}

#[test]
fn a_run_directory_that_is_named_like_checkpoints_is_kept() {
    let sandbox = Sandbox::new();
    let train =
        |flags| sandbox.run(&format!("train {SMALL} --generations 1 --out best --json {flags}"));
    train("--run-dir best.run").text();
    for flags in ["", "--resume", "--restart"] {
        train(flags).refused(&["best.run holds a run that is to be kept"]);
    }
    assert!(sandbox.path("best.run/checkpoint.json").exists());
}

#[test]
fn a_run_that_was_killed_before_any_checkpoint_does_not_claim_the_default_name() {
    let sandbox = Sandbox::new();
    sandbox.write("agent.toml", "[weights]\nholes = -1");
    std::fs::create_dir(sandbox.path("agent.toml.run")).unwrap();
    sandbox.run(&format!("train {SMALL} --generations 1 --json")).text();
    assert_eq!(sandbox.read("agent.toml"), "[weights]\nholes = -1");
}
