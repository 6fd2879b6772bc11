//! Runs `firmware/emulate`, and holds a board to the host's games.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ran, Sandbox};

const FIRMWARE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware");

pub struct Emulator<'a> {
    process: Child,
    sandbox: &'a Sandbox,
    pub port: String,
}

impl<'a> Emulator<'a> {
    pub fn start(sandbox: &'a Sandbox, arguments: &str) -> Self {
        let process = Command::new(format!("{FIRMWARE}/emulate"))
            .args(arguments.split_whitespace())
            .current_dir(sandbox.path("."))
            .stdout(Stdio::piped())
            .stderr(File::create(sandbox.path("log")).unwrap())
            .spawn();
        let mut emulator = Self { process: process.unwrap(), sandbox, port: String::new() };
        let line = BufReader::new(emulator.process.stdout.as_mut().unwrap()).lines().next();
        emulator.port = line.unwrap_or_else(|| panic!("{}", sandbox.read("log"))).unwrap();
        emulator
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.sandbox.run(&format!("{arguments} --port {}", self.port))
    }

    pub fn info(&self) -> Value {
        self.run("device info --json").json()
    }

    /// Presses the reset button, and waits for the firmware to start again.
    pub fn reset(&self) {
        let boots = || self.sandbox.read("log").matches("INFO Lanefall").count();
        wait_until("the first boot", || boots() > 0);
        let before = boots();
        assert!(self.signal("-USR1"));
        wait_until("another boot", || boots() > before);
    }

    pub fn expect_in_log(&self, text: &str) {
        wait_until(text, || self.sandbox.read("log").contains(text));
    }

    fn signal(&self, signal: &str) -> bool {
        let kill = Command::new("kill").args([signal, &self.process.id().to_string()]).status();
        kill.is_ok_and(|status| status.success())
    }

    /// Compares the board's games with the host's, seed after seed, for this many moves.
    pub fn plays_as(&self, agent: &str, moves: usize) {
        self.plays_as_with(agent, "", moves);
    }

    /// The same, with more flags for both.
    pub fn plays_as_with(&self, agent: &str, flags: &str, moves: usize) {
        let (mut left, mut seed) = (moves, 0);
        while left > 0 {
            let flags = format!("{flags} --seed {seed} --max-pieces {left} --json");
            let host = self.sandbox.run(&format!("play {agent} {flags}")).text();
            let board = self.run(&format!("device play {flags}")).text();
            let difference = host.lines().zip(board.lines()).position(|(a, b)| a != b);
            assert!(host == board, "{agent} {flags} differs at move {difference:?}");
            (left, seed) = (left - host.lines().count(), seed + 1);
        }
    }

    /// Has `store` put each of several agents on the board, and compares their games.
    pub fn plays_every_agent_as_the_host(&self, store: impl Fn(&str)) {
        self.sandbox.run("train --out fresh.toml --generations 5 --population 30 --games 5").text();
        for (agent, moves) in [
            ("fresh.toml", 10_000),
            ("dt20", 10_000),
            ("kothur", 10_000),
            ("bcts --depth 2", 100),
            ("dellacherie --depth 2 --beam 3 --lookahead worst --height 6", 100),
        ] {
            store(agent);
            self.plays_as(agent, moves);
        }
    }

    /// The same for a DQN, a lasso, a tree, boosted trees and, last, a network that presses buttons.
    pub fn plays_every_kind_of_model_as_the_host(&self, store: impl Fn(&str)) {
        self.sandbox.run("dataset nes --depth 1 --surfaces 1000 --out d.csv").text();
        for (name, flags) in
            [("lasso", "--alpha 0.0001"), ("tree", "--min-leaf 3"), ("boost", "--trees 10")]
        {
            self.sandbox.run(&format!("fit {name} {flags} --data d.csv --out {name}.toml")).text();
        }
        for agent in ["dqn", "lasso.toml", "tree.toml", "boost.toml", "neuro"] {
            store(agent);
            self.plays_as(agent, 150);
            self.plays_as_with(agent, "--rules nes --depth 2 --beam 2", 5);
        }
    }
}

impl Drop for Emulator<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.sandbox.read("log"));
        }
        self.signal("-TERM");
        self.process.wait().unwrap();
    }
}

/// Builds a board's firmware, and gives the path of its ELF file.
pub fn build(board: &str) -> String {
    let output = Command::new(format!("{FIRMWARE}/build")).arg(board).output().unwrap();
    Ran::from(output).text().trim().into()
}

/// The limit is only there to end a test that has hung.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}
