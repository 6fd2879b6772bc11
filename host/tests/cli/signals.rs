//! Signals, time limits and closed pipes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use lanefall::AgentFile;
use serde_json::Value;

use crate::support::{Ran, Sandbox, list};

pub fn spawn(sandbox: &Sandbox, arguments: &str) -> Child {
    sandbox.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn await_line(child: &mut Child) {
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.ends_with('\n'));
}

pub fn send(child: &Child, signal: &str) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Waits for a command that would run for days if it failed to stop.
pub fn ended(mut child: Child) -> Ran {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > Duration::from_secs(60) {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child.wait_with_output().unwrap().into()
}

fn interrupt(child: Child) -> Ran {
    send(&child, "INT");
    child.wait_with_output().unwrap().into()
}

#[test]
fn eval_prints_what_it_has() {
    // Nothing shows when the games have begun, so wait longer each time until they have.
    let interrupted_after = |millis: u64| {
        let sandbox = Sandbox::new();
        let child = spawn(&sandbox, "eval dt20 --games 100000 --json");
        std::thread::sleep(std::time::Duration::from_millis(millis));
        let ran = interrupt(child);
        let report: Value = serde_json::from_str(&ran.stdout).ok()?;
        (report["pieces"] != 0).then_some((ran, report))
    };
    let (ran, report) = [200, 1000, 5000].into_iter().find_map(interrupted_after).unwrap();
    ran.failed(1, &["interrupted"]);
    assert_eq!(report["interrupted"], true);
    assert_eq!(report["games"], list(&report["results"]).len());
    assert_ne!(report["capped"], 0);
}

#[test]
fn splitting_prints_its_estimate_so_far() {
    let interrupted_after = |millis: u64| {
        let sandbox = Sandbox::new();
        let child = spawn(&sandbox, "eval dt20 --height 6 --splitting --precision 0.001 --json");
        std::thread::sleep(Duration::from_millis(millis));
        let ran = interrupt(child);
        let report: Value = serde_json::from_str(&ran.stdout).ok()?;
        report["lines_per_death"].is_number().then_some((ran, report))
    };
    let (ran, report) = [500, 2000, 10_000].into_iter().find_map(interrupted_after).unwrap();
    ran.failed(1, &["interrupted; that is the estimate so far"]);
    assert_eq!(report["interrupted"], true);
}

#[test]
fn train_saves_its_best_agent_so_far() {
    for signal in ["INT", "TERM", "HUP"] {
        let sandbox = Sandbox::new();
        let mut child = spawn(&sandbox, "train --out a.toml --generations 100000 --json");
        await_line(&mut child);
        send(&child, signal);
        ended(child).failed(1, &["interrupted", "a.toml"]);
        assert_eq!(AgentFile::open(sandbox.path("a.toml")).unwrap().weights().len(), 23);
    }
}

/// A run that takes a moment, and prints more than a pipe holds.
const TALKATIVE_RUN: &str =
    "train --height 4 --population 2 --games 1 --generations 2000 --out a.toml --json";

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let sandbox = Sandbox::new();
    let mut command = Command::new("nohup");
    command
        .arg(env!("CARGO_BIN_EXE_lanefall"))
        .args(TALKATIVE_RUN.split(' '))
        .current_dir(sandbox.path(""));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    await_line(&mut child);
    send(&child, "HUP");
    Ran::from(child.wait_with_output().unwrap()).text();
}

#[test]
fn a_closed_pipe_ends_play_quietly_and_does_not_end_training() {
    let sandbox = Sandbox::new();
    for (arguments, message) in [("play dt20 --json", None), (TALKATIVE_RUN, Some("Wrote"))] {
        let mut child = spawn(&sandbox, arguments);
        await_line(&mut child);
        drop(child.stdout.take());
        let ran = ended(child);
        assert_eq!((ran.status, ran.stderr.split_whitespace().next()), (Some(0), message));
    }
    let agent = sandbox.read("a.toml");
    assert!(agent.contains("\ngenerations = 2000\n") && !agent.contains("interrupted"), "{agent}");
}

#[test]
fn time_bounds_a_deep_search() {
    let sandbox = Sandbox::new();
    // With more threads than games, the idle ones help with the search.
    for threads in [1, 3] {
        let eval = format!("eval dt20 --depth 6 --games 2 --time 100ms --threads {threads} --json");
        let report = ended(spawn(&sandbox, &eval)).json();
        assert_eq!((&report["pieces"], &report["deaths"]), (&0.into(), &0.into()));
    }
}

#[test]
fn time_bounds_a_long_first_generation() {
    let sandbox = Sandbox::new();
    let runs = [
        "ga --depth 6",
        "lpi --depth 6",
        "dqn --depth 6",
        "value --generations 1 --boards 100000000000",
        "neuro --population 4 --games 2500000",
    ];
    let start = |run: &str| {
        let method = run.split(' ').next().unwrap();
        spawn(&sandbox, &format!("train {run} --time 1ms --out {method}.toml"))
    };
    for child in runs.map(start) {
        ended(child).failed(1, &["--time ran out before the first generation"]);
    }
    assert!(sandbox.files().iter().all(|name| !name.ends_with(".toml")));
}

#[test]
fn a_signal_ends_a_deep_search() {
    let sandbox = Sandbox::new();
    for command in ["eval dt20", "train --out a.toml", "dataset dt20 --surfaces 2 --out a.csv"] {
        // Nothing shows when the signal is caught, so wait longer each time until it is.
        let stopped_after = |millis| {
            let child = spawn(&sandbox, &format!("{command} --depth 6"));
            std::thread::sleep(Duration::from_millis(millis));
            send(&child, "TERM");
            Some(ended(child)).filter(|ran| ran.status.is_some())
        };
        [200, 1000, 5000].into_iter().find_map(stopped_after).unwrap().failed(1, &["interrupted"]);
    }
    assert!(sandbox.files().is_empty());
}
