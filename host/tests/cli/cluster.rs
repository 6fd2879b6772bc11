//! Three ranks of Open MPI on this machine, against one process.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{METHODS, Ran, Sandbox};

/// The ranks talk through shared memory alone.
fn mpirun(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    let options = "--allow-run-as-root --oversubscribe --bind-to none --timeout 120 \
                   --mca btl self,vader --mca pml ob1 --mca oob_tcp_if_include lo -np 3";
    command.args(options.split_whitespace()).arg(env!("CARGO_BIN_EXE_lanefall"));
    command.args(arguments.split_whitespace()).current_dir(sandbox.path("")).stdin(Stdio::null());
    command
}

fn on_three_ranks(sandbox: &Sandbox, arguments: &str) -> Ran {
    mpirun(sandbox, arguments).output().expect("mpirun is installed").into()
}

#[test]
fn training_gives_identical_weights() {
    let sandbox = Sandbox::new();
    for method in METHODS {
        let train = format!("train {method} --generations 6 --json --out");
        let log = sandbox.run(&format!("{train} one.toml")).text();
        assert_eq!(on_three_ranks(&sandbox, &format!("{train} three.toml")).text(), log);
        assert!(sandbox.read("one.toml") == sandbox.read("three.toml"), "{method}");
    }
}

#[test]
fn evaluation_gives_identical_results() {
    let sandbox = Sandbox::new();
    for command in [
        "eval dt10 --height 6 --games 5000 --threads 1 --json",
        "compare dt10 kothur bcts --height 6 --games 7 --depth 2 --max-lines 30 --json",
        "eval dt20 --games 1 --max-pieces 100 --json",
        "compare dt10 kothur --height 7 --splitting --threads 2 --json",
    ] {
        assert!(
            on_three_ranks(&sandbox, command).json() == sandbox.run(command).json(),
            "{command}"
        );
    }
}

#[test]
fn bad_input_is_reported_once_and_time_stops_every_rank() {
    let sandbox = Sandbox::new();
    let ran = on_three_ranks(&sandbox, "eval dt2O");
    ran.refused(&["unknown agent"]);
    assert_eq!(ran.stderr.matches("unknown agent").count(), 1);
    on_three_ranks(&sandbox, "train --height 7 --population 40 --time 1s --out a.toml").text();
    assert!(sandbox.read("a.toml").contains("lines_per_death"));
}

#[test]
fn a_run_whose_rank_was_killed_resumes() {
    let sandbox = Sandbox::new();
    let train = "train cmaes --height 7 --population 30 --generations 60 --json";
    let resume = format!("{train} --run-dir run --resume --out three.toml");
    let mut job =
        mpirun(&sandbox, &resume).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(job.stdout.as_mut().unwrap()).lines().take(3).for_each(drop);
    let newest_rank = ["-KILL", "--newest", "--parent", &job.id().to_string()];
    assert!(Command::new("pkill").args(newest_rank).status().unwrap().success());
    assert!(!job.wait().unwrap().success());

    let rest = on_three_ranks(&sandbox, &resume).json_lines();
    assert!((1..60).contains(&rest.len()));
    sandbox.run(&format!("{train} --out one.toml")).text();
    assert_eq!(sandbox.read("one.toml"), sandbox.read("three.toml"));
}
