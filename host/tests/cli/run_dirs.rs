//! Run directories: checkpoints, resuming, and what is refused.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use lanefall::unstable::page::Replica;
use lanefall::{AgentFile, Arena};

use crate::support::{METHODS, Sandbox};

const RUN: &str = "train cem --height 6 --population 12 --games 6 --run-dir run --out a.toml";

/// Starts a run, and waits until it has printed some generations or has ended.
fn start(sandbox: &Sandbox, arguments: &str, generations: usize) -> Child {
    let mut command = sandbox.command(&format!("{arguments} --json"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).lines().take(generations).for_each(drop);
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

fn contents(sandbox: &Sandbox) -> [String; 3] {
    ["settings.json", "checkpoint.json", "log.jsonl"]
        .map(|name| sandbox.read(&format!("run/{name}")))
}

#[test]
fn a_run_killed_at_any_moment_ends_as_an_unbroken_one() {
    for (seed, method) in (1u64..).zip(METHODS) {
        let sandbox = Sandbox::new();
        let run = format!("train {method} --generations 30");
        let log = sandbox.run(&format!("{run} --out whole.toml --json")).text();
        let resume = format!("{run} --run-dir run --resume --out pieced.toml");
        let mut kills = 0;
        while !sandbox.path("pieced.toml").exists() {
            // From before the first checkpoint to in the middle of a write.
            let moment = (seed + kills).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
            let child = start(
                &sandbox,
                &resume,
                [0, 1, 2, 50][(kills % 3).max(kills / 20).min(3) as usize],
            );
            std::thread::sleep(Duration::from_micros(moment % 4000));
            kill(child);
            kills += 1;
        }
        assert!(kills > 1, "{method} was never killed");
        assert!(sandbox.read("pieced.toml") == sandbox.read("whole.toml"), "{method}");
        assert_eq!(sandbox.read("run/log.jsonl"), log, "{method}");
    }
}

#[test]
fn resuming_a_finished_run_only_writes_the_result() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{RUN} --generations 3 --seed 4")).text();
    let before = contents(&sandbox);
    assert_eq!(sandbox.run("train --run-dir run --resume --out run/b.toml --json").text(), "");
    assert_eq!((sandbox.read("run/b.toml"), contents(&sandbox)), (sandbox.read("a.toml"), before));
}

#[test]
fn other_settings_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("start.toml", "[weights]\nholes = -1");
    sandbox.run(&format!("{RUN} --generations 2 --from start.toml")).text();
    let before = contents(&sandbox);
    let resume = |flags| sandbox.run(&format!("train {flags} --run-dir run --resume --out b.toml"));
    resume("pso").refused(&["run", "the method was cem, and is now pso"]);
    resume("--seed 3").refused(&["--seed was 0, and is now 3"]);
    resume("--depth 2").refused(&["--depth was 1"]);
    resume("--features dt").refused(&["--features was holes, and is now dt"]);
    resume("--max-lines 9").refused(&["--max-lines was not given"]);
    sandbox.write("start.toml", "[weights]\nholes = -2");
    resume("--from start.toml").refused(&["start.toml", "has changed"]);
    sandbox.run(RUN).refused(&["already holds a run", "--resume"]);
    assert_eq!(contents(&sandbox), before);
    assert!(!sandbox.path("b.toml").exists());
}

#[test]
fn resuming_nothing_says_so() {
    let sandbox = Sandbox::new();
    let resume = || sandbox.run(&format!("{RUN} --generations 1 --resume"));
    resume().warned(&["run holds no checkpoint", "afresh"]);
    assert!(!resume().stderr.contains("warning"));
}

#[test]
fn the_result_may_go_into_a_new_run_directory_however_that_is_spelled() {
    for (directory, out) in
        [("./run/", "run/a.toml"), ("run", "./run/../run/a.toml"), ("runs/1", "runs/a.toml")]
    {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!(
                "train --height 4 --population 2 --generations 1 --run-dir {directory} --out {out}"
            ))
            .text();
        assert!(sandbox.path(out).exists());
    }
}

#[test]
fn a_second_process_is_refused() {
    let sandbox = Sandbox::new();
    let run = format!("{RUN} --generations 1000000 --resume");
    let first = start(&sandbox, &run, 1);
    let second = sandbox.run(&run);
    kill(first);
    second.refused(&["run", "in use by another process"]);
}

#[test]
fn a_damaged_or_newer_checkpoint_is_refused_and_kept() {
    let sandbox = Sandbox::new();
    let run = format!("{RUN} --generations 2 --resume");
    sandbox.run(&run).text();
    let good = sandbox.read("run/checkpoint.json");
    for (bad, cause) in [
        (good[..good.len() / 2].into(), "damaged"),
        (String::new(), "damaged"),
        (good.replacen("\"generation\":2", "\"generation\":1", 1), "checksum"),
        (good.replacen("\"format\":2", "\"format\":3", 1), "newer"),
    ] {
        sandbox.write("run/checkpoint.json", &bad);
        let before = contents(&sandbox);
        sandbox.run(&run).refused(&["checkpoint.json", cause]);
        assert_eq!(contents(&sandbox), before);
    }
}

/// A limit on file size fails a write part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let sandbox = Sandbox::new();
    let run = format!("{RUN} --generations 12 --resume");
    let limited =
        format!("trap '' XFSZ; ulimit -f 8; exec '{}' {run}", env!("CARGO_BIN_EXE_lanefall"));
    let output = std::process::Command::new("sh")
        .args(["-c", &limited])
        .current_dir(sandbox.path(""))
        .output();
    crate::support::Ran::from(output.unwrap()).failed(1, &["cannot write", "checkpoint.json"]);
    let entries = fs::read_dir(sandbox.path("run")).unwrap();
    let mut files = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
    files.sort();
    let expected = ["checkpoint.json", "lock", "log.jsonl", "settings.json", "times.jsonl"];
    assert_eq!(files, expected, "no scratch file is left");

    let resumed = sandbox.run(&format!("{run} --json")).json_lines();
    assert!((1..12).contains(&resumed.len()), "it goes on from the checkpoint");
    sandbox.run(&run.replace("run --out a", "other --out b")).text();
    assert_eq!(sandbox.read("a.toml"), sandbox.read("b.toml"));
}

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

fn copy_of(sample: &Path) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["settings.json", "checkpoint.json", "log.jsonl", "agent.toml"] {
        fs::copy(sample.join(name), sandbox.path(name)).unwrap();
    }
    sandbox
}

/// Each sample was killed in mid-run. `agent.toml` beside it is what the unbroken run gave.
#[test]
fn format_1_resumes_to_the_same_agent() {
    let samples = fs::read_dir(Path::new(DATA).join("runs-v1")).unwrap();
    let samples: Vec<_> = samples.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(samples.len(), METHODS.len());
    for sample in samples {
        let sandbox = copy_of(&sample);
        let played = sandbox.run("train --run-dir . --resume --out a.toml --json").json_lines();
        assert_ne!(played[0]["generation"], 0, "{sample:?}");
        assert_gives_the_agent_of_the_sample(&sandbox);
    }
}

/// Checks that `a.toml` has the evaluators and the search of the sample's `agent.toml`, and the rules of the command
/// which that file records.
#[track_caller]
fn assert_gives_the_agent_of_the_sample(sandbox: &Sandbox) {
    let [new, old] =
        ["a.toml", "agent.toml"].map(|name| AgentFile::load(sandbox.path(name)).unwrap());
    assert!(new.to_image(new.rules()) == old.to_image(new.rules()), "{old}");
    let command = |file: &AgentFile| {
        let table: toml::Table = file.to_string().parse().unwrap();
        table["provenance"]["command"].as_str().unwrap().to_owned() + " "
    };
    let (new, old) = (command(&new), command(&old).replace(".0 ", " "));
    for flag in old.split("--").skip(1) {
        assert!(new.contains(&format!("--{flag}")), "--{flag}is not in {new}");
    }
}

/// The samples of format 1 have the settings that it left out unless they were given. Those of format 2 have every
/// method, splitting and a custom feature. Each had ended after two generations, and `agent.toml` is what it gave
/// when it was extended to four. For the sample `attack`, that is with a beam search that gives no weight to its last combo.
#[test]
fn every_format_keeps_every_setting_through_an_extension() {
    for (folder, count) in [("extended-runs-v1", 6), ("runs-v2", 12)] {
        let samples = Vec::from_iter(fs::read_dir(Path::new(DATA).join(folder)).unwrap());
        assert_eq!(samples.len(), count);
        for sample in samples {
            let sandbox = copy_of(&sample.unwrap().path());
            let extend = "train --run-dir . --resume --generations 4 --out a.toml --json";
            assert_eq!(sandbox.run(extend).json_lines().len(), 2);
            assert_gives_the_agent_of_the_sample(&sandbox);
        }
    }
}

/// The sample is the checkpoint and the log of `runs-v1/pso`, in the form in which the page kept them.
#[test]
fn the_stored_run_of_the_page_goes_on_from_format_1() {
    let mut replica = Replica::restore(include_str!("../data/page-run-v1.json")).unwrap();
    let arena = &mut Arena::new(None).unwrap();
    while replica.summary().is_none() {
        let share = replica.play(arena, 0, 1).unwrap();
        replica.tell(arena, vec![share]).unwrap();
    }
    let expected: AgentFile = include_str!("../data/runs-v1/pso/agent.toml").parse().unwrap();
    assert_eq!(replica.agent().unwrap().weights(), expected.weights());
}

#[test]
fn a_finished_run_of_format_1_gives_its_agent_and_its_report() {
    let sandbox = copy_of(&Path::new(DATA).join("finished-run-v1"));
    assert_eq!(sandbox.run("train --run-dir . --resume --out a.toml --json").text(), "");
    assert_gives_the_agent_of_the_sample(&sandbox);
    sandbox.run("report . --games 2 --out r.html").text();
    assert!(sandbox.read("r.html").contains("--from dt10"));

    sandbox.run("train --run-dir . --resume --generations 4 --out a.toml").text();
    assert!(sandbox.make_again("a.toml").contains("--generations 4"));
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_to_be_one_of_several_ranks() {
    let sandbox = Sandbox::new();
    let output = sandbox.command(RUN).env("OMPI_COMM_WORLD_SIZE", "3").output();
    crate::support::Ran::from(output.unwrap()).refused(&["--features mpi"]);
    assert!(sandbox.files().is_empty());
}
