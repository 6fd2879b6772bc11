//! Ctrl-C and closed pipes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use lanefall::AgentFile;
use serde_json::Value;

use crate::support::{Ran, Sandbox, list};

fn spawn(sandbox: &Sandbox, arguments: &str) -> Child {
    sandbox.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn await_line(child: &mut Child) {
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.ends_with('\n'));
}

fn interrupt(child: Child) -> Ran {
    assert!(
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -INT {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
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
fn train_saves_its_best_agent_so_far() {
    let sandbox = Sandbox::new();
    let mut child = spawn(&sandbox, "train --out a.toml --generations 100000 --json");
    await_line(&mut child);
    interrupt(child).failed(1, &["interrupted", "a.toml"]);
    assert_eq!(AgentFile::open(sandbox.path("a.toml")).unwrap().weights().len(), 9);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::new();
    for arguments in ["play dt20", "train --out a.toml --generations 100000 --json"] {
        let mut child = spawn(&sandbox, arguments);
        await_line(&mut child);
        drop(child.stdout.take());
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
    assert_eq!(sandbox.files(), ["a.toml"]);
}
