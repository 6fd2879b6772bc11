//! The networks on raw cells.

use crate::emulator::Emulator;
use crate::support::Sandbox;

/// To a board, a NEAT network is the same kind of table as a convolutional one.
fn plays_as_the_host(name: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("neat.toml", include_str!("../data/neat-v1.toml"));
    let board = Emulator::start(&sandbox, name);
    for (agent, flags, moves) in [
        ("conv-buttons", "--tap-hz 30", 2000),
        ("conv-placements", "", 2000),
        ("conv-placements", "--rules guideline --depth 2 --beam 2", 20),
        ("neat.toml", "", 2000),
    ] {
        board.run(&format!("flash {agent} {flags}")).text();
        board.plays_as_with(agent, flags, moves);
    }
}

#[test]
fn on_the_pico() {
    plays_as_the_host("pico");
}

#[test]
fn on_the_microbit() {
    plays_as_the_host("microbit");
}

#[test]
fn on_the_microbit2() {
    plays_as_the_host("microbit2");
}
