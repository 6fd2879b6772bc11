//! Runs `firmware/emulate`, and checks that the emulated board plays the same games as the host.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ran, Sandbox};

const FIRMWARE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware");
pub const WEIGHTED_SURFACE: &str = include_str!("../data/weighted-surface-v1.toml");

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
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(sandbox.path("log")).unwrap())
            .spawn();
        let mut emulator = Self { process: process.unwrap(), sandbox, port: String::new() };
        let line = BufReader::new(emulator.process.stdout.as_mut().unwrap()).lines().next();
        emulator.port = line.unwrap_or_else(|| panic!("{}", sandbox.read("log"))).unwrap();
        emulator
    }

    /// Starts a blank board with the one file that `lanefall` makes for it.
    pub fn with_agent(sandbox: &'a Sandbox, board: &str, agent: &str, options: &str) -> Self {
        let file = if board.starts_with("pico") { "board.uf2" } else { "board.hex" };
        // One file serves both micro:bits.
        let kind = board.replace("microbit2", "microbit");
        sandbox.run(&format!("flash {agent} --board {kind} --out {file}")).text();
        Self::start(sandbox, &format!("{board} --file {file} {options}"))
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.sandbox.run(&format!("{arguments} --port {}", self.port))
    }

    /// Flashes through the folder `drive`, waits for that to come back, and returns the agent's label. The
    /// wait is long, because a busy machine slows an emulator.
    pub fn flash_by_drive(&self, agent: &str) -> Value {
        let label = self.run(&format!("flash {agent} --drive drive --wait 2m --json")).json();
        let has = |name| self.sandbox.path("drive").join(name).exists();
        let has_no_file = || !has("lanefall.uf2") && !has("lanefall.hex");
        wait_until("the drive", || has_no_file() && (has("INFO_UF2.TXT") || has("DETAILS.TXT")));
        label
    }

    pub fn info(&self) -> Value {
        self.run("device info --json").json()
    }

    /// Presses the reset button, and waits for the firmware to start again.
    pub fn reset(&self) {
        wait_until("the first boot", || self.boots() > 0);
        self.restarts_after(|| assert!(self.signal("-USR1")));
    }

    /// Does something, and waits for the firmware to start because of it.
    pub fn restarts_after<T>(&self, action: impl FnOnce() -> T) -> T {
        let (before, result) = (self.boots(), action());
        wait_until("another boot", || self.boots() > before);
        result
    }

    pub fn boots(&self) -> usize {
        self.sandbox.read("log").matches("INFO Lanefall").count()
    }

    /// Presses a micro:bit's button. The emulator needs `--buttons`.
    pub fn press(&self, button: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{button}").unwrap();
    }

    /// Checks that the stored agent is the one that `flash --json` described.
    #[track_caller]
    pub fn holds(&self, label: &Value) {
        let info = self.info();
        assert_eq!((&info["stored"], &info["agent"]), (&true.into(), label));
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

    /// Sends each of several weighted sums to the board, and compares their games.
    pub fn plays_linear_agents_as_the_host(&self, greedy_moves: usize) {
        for (agent, moves) in [
            ("dt20", greedy_moves),
            ("kothur --depth 1", greedy_moves),
            ("bcts --depth 2", greedy_moves / 100),
            ("dellacherie --depth 2 --beam 3 --lookahead worst --height 6", 100),
        ] {
            self.run(&format!("flash {agent}")).text();
            self.plays_as(agent, moves);
        }
    }

    /// The same for a DQN, a lasso, a tree, boosted trees, trees with weights and, last, a network that presses buttons.
    pub fn plays_every_kind_of_model_as_the_host(&self) {
        self.sandbox.run("dataset nes --depth 1 --surfaces 1000 --out d.csv").text();
        for (name, flags) in
            [("lasso", "--alpha 0.0001"), ("tree", "--min-leaf 3"), ("boost", "--trees 10")]
        {
            self.sandbox.run(&format!("fit {name} {flags} --data d.csv --out {name}.toml")).text();
        }
        self.sandbox.write("weighted.toml", WEIGHTED_SURFACE);
        for agent in ["dqn", "lasso.toml", "tree.toml", "boost.toml", "weighted.toml", "neuro"] {
            self.run(&format!("flash {agent}")).text();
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

/// The limit is only there to end a test that has hung.
#[track_caller]
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}
