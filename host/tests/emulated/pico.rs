//! The Pico, in rp2040js.

use std::fs;

use crate::emulator::{Emulator, build, wait_until};
use crate::support::{Sandbox, number};

#[test]
fn it_plays_the_hosts_games_from_uf2_files() {
    let sandbox = Sandbox::new();
    sandbox.run("flash rvce --uf2 agent.uf2").text();
    let board = Emulator::start(&sandbox, "pico --uf2 agent.uf2");
    board.plays_every_agent_as_the_host(|agent| {
        let label = sandbox.run(&format!("flash {agent} --uf2 agent.uf2 --json")).json();
        board.reset();
        let info = board.info();
        assert_eq!((&info["stored"], &info["agent"]), (&true.into(), &label));
    });
    board.plays_as_with("dellacherie --lookahead worst --height 6", "--depth 4 --beam 1", 3);
}

#[test]
fn it_plays_every_kind_of_model() {
    let sandbox = Sandbox::new();
    sandbox.run("flash rvce --uf2 agent.uf2").text();
    let board = Emulator::start(&sandbox, "pico --uf2 agent.uf2");
    board.plays_every_kind_of_model_as_the_host(|agent| {
        sandbox.run(&format!("flash {agent} --uf2 agent.uf2")).text();
        board.reset();
    });
}

#[test]
fn it_plays_the_champions_games() {
    let sandbox = Sandbox::new();
    sandbox.run("flash champion --uf2 agent.uf2").text();
    let board = Emulator::start(&sandbox, "pico --uf2 agent.uf2");
    board.plays_as("champion", 2000);
    // On a low board it is often in danger, which takes it to other rows of its tables.
    board.plays_as_with("champion", "--height 7", 500);
    board.plays_as_with("champion", "--depth 2 --beam 3", 10);
}

#[test]
fn it_plays_for_score_as_the_host_does() {
    let sandbox = Sandbox::new();
    sandbox.run("flash nes --depth 1 --uf2 agent.uf2").text();
    let board = Emulator::start(&sandbox, "pico --uf2 agent.uf2");
    // Far enough to change speed, and network, at 130 lines.
    board.plays_as("nes --depth 1", 360);
    board.plays_as_with("nes", "--depth 2 --beam 3 --level 29 --tap-hz 20", 10);
}

#[test]
fn one_file_starts_a_new_pico_which_answers_over_usb() {
    let sandbox = Sandbox::new();
    for board in ["pico", "microbit"] {
        fs::copy(build(board), sandbox.path(board)).unwrap();
    }
    sandbox.run("flash bcts --uf2 all.uf2 --firmware microbit").refused(&["not laid out"]);
    sandbox.run("flash bcts --uf2 all.uf2 --firmware pico").text();
    // A first block at the start of flash keeps the emulator from loading any other firmware.
    assert_eq!(fs::read(sandbox.path("all.uf2")).unwrap()[12..16], [0, 0, 0, 0x10]);

    let board = Emulator::start(&sandbox, "pico --uf2 all.uf2 --usb");
    board.plays_as("bcts", 500);
    board.run("flash dt20").refused(&["--uf2"]);
}

#[test]
fn with_a_corrupt_agent_and_no_display_it_says_so_and_plays_on() {
    let sandbox = Sandbox::new();
    sandbox.run("flash bcts --uf2 agent.uf2").text();
    let mut file = fs::read(sandbox.path("agent.uf2")).unwrap();
    file[100] ^= 1;
    sandbox.write("agent.uf2", file);

    let board = Emulator::start(&sandbox, "pico --uf2 agent.uf2");
    board.expect_in_log("no valid stored agent");
    board.expect_in_log("no display");
    assert!(board.info()["problem"].as_str().unwrap().contains("checksum"));
    wait_until("the built-in agent to play", || number(&board.info()["pieces"]) > 2.0);
    board.plays_as("dt20", 100);
}
