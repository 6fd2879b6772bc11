//! The micro:bit v1 in QEMU, and the v2 in Renode.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;

use lanefall::engine::ImageError;
use lanefall_protocol::{BAUD_RATE, CHUNK, Frame, Receiver, Reply, Request, SLOT_HEADER};

use crate::emulator::Emulator;
use crate::support::{Ran, Sandbox, number};

#[test]
fn the_v1_plays_the_hosts_games_within_its_memory() {
    let sandbox = Sandbox::new();
    let board = Emulator::start(&sandbox, "microbit");
    board.plays_linear_agents_as_the_host(10_000);
    board.run("flash mini").refused(&["77816", "its drive"]);
    board.run("flash mini10 --height 10").text();
    board.plays_as("mini10 --height 10", 3000);
    board.plays_as_with("mini10", "--height 20 --depth 2", 20);
    board.plays_as_with("mini10", "--rules nes --depth 2 --hold --preview 0 --beam 4", 20);
    board.run("flash dt20").text();
    board.plays_as_with("dt20", "--rules nes --level 19 --depth 2", 600);
    board.plays_as_with("dt20", "--rules marathon --hold", 500);
    board.plays_as_with("dt20", "--rules guideline --depth 2", 50);

    board.plays_as_with("dt20", "--depth 2 --hold", 10);
    board.plays_every_kind_of_model_as_the_host();
    board.run("device play --rules classic").refused(&["presses buttons"]);

    // The games so far included the deepest search that the board takes.
    board.run("device play --depth 3 --beam 1").refused(&["the most is 2"]);
    let info = board.info();
    println!("{info}");
    assert!(number(&info["ram_used"]) <= 9.0 * 1024.0, "{info}");
}

/// These agents and rules take the most stack of all that the board accepts.
#[test]
fn the_v1_plays_every_other_kind_of_agent_within_its_memory() {
    let sandbox = Sandbox::new();
    let board = Emulator::with_agent(&sandbox, "microbit", "mini", "--drive drive");
    board.plays_as("mini", 300);
    board.run("flash dt20").refused(&["fills both slots", "drive"]);

    let small = "--inputs 2 --height 4 --width 16 --generations 1 --boards 500 --games 2";
    sandbox.run(&format!("train value {small} --out patterns.toml")).text();
    board.flash_by_drive("patterns.toml");
    board.plays_as_with("patterns.toml", "--height 8 --depth 2", 20);

    sandbox.write("speeds.toml", include_str!("../data/by-speed-v1.toml"));
    board.flash_by_drive("speeds.toml");
    board.plays_as_with(
        "speeds.toml",
        "--level 39 --double-killscreen --reaction-frames 21 --depth 1",
        3,
    );
    for (agent, flags) in [
        ("conv-placements", "--rules nes --hold --depth 2 --beam 2"),
        ("conv-buttons", "--depth 2 --beam 2"),
        ("versus-terms", "--depth 2 --lookahead mean --beam 2 --all-spin --half-turns"),
    ] {
        board.run(&format!("flash {agent} {flags}")).text();
        board.plays_as_with(agent, flags, 10);
    }
    for search in ["--lookahead queue", "--rules nes --reaction-frames 21"] {
        board.run(&format!("device play --depth 2 {search}")).refused(&["too little RAM"]);
    }
    let info = board.info();
    println!("{info}");
    assert!(number(&info["ram_used"]) <= 12.0 * 1024.0, "the board has 16 KiB: {info}");
}

#[test]
fn the_v2_plays_the_hosts_games() {
    let sandbox = Sandbox::new();
    let board = Emulator::with_agent(&sandbox, "microbit2", "mini", "");
    board.plays_as("mini", 300);
    board.run("flash versus-terms --beam 2").text();
    board.plays_as("versus-terms --beam 2", 10);
    sandbox.write("network.toml", include_str!("../data/versus-network-v2.toml"));
    board.run("flash network.toml --beam 2").text();
    board.plays_as("network.toml --beam 2", 10);
    board.plays_linear_agents_as_the_host(1000);
    // The preview shortens the search, which on a busy machine could outlast the host's patience.
    let deepest = "--depth 5 --beam 1 --preview 1";
    board.plays_as_with("dellacherie --lookahead worst --height 6", deepest, 1);
    board.plays_every_kind_of_model_as_the_host();
}

#[test]
fn the_v2_plays_an_image_that_spans_both_slots() {
    let sandbox = Sandbox::new();
    sandbox.run("flash nes-microbit2 --depth 1 --board microbit2 --out large.hex").text();
    Emulator::start(&sandbox, "microbit2 --file large.hex").plays_as("nes-microbit2 --depth 1", 30);
}

#[test]
fn left_alone_it_plays_game_after_game() {
    let sandbox = Sandbox::new();
    let board = Emulator::start(&sandbox, "microbit");
    sandbox.write("reckless.toml", "[weights]\nlanding_height = 1");
    board.run("flash reckless.toml --height 4").text();
    board.expect_in_log("game 1 lost after 0 lines");
}

#[test]
fn an_image_that_fills_a_slot_reaches_the_flash_intact() {
    let sandbox = Sandbox::new();
    let board = Emulator::start(&sandbox, "microbit");
    let length = number(&board.info()["capacity"]) as u32 / 2 - SLOT_HEADER as u32;

    // No real agent is this large, so this image has an unknown kind of evaluator. The board
    // reports that only after it has found the checksum right, which shows that every byte was
    // stored.
    let header = [length.to_le_bytes(), [1, 0, 99, 0]].concat();
    let checked: Vec<_> = header.into_iter().chain((16..length).map(|i| (i % 251) as u8)).collect();
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&checked);
    let image = [&b"LFAI"[..], &checksum.to_le_bytes(), &checked].concat();

    let port = serialport::new(&board.port, BAUD_RATE).timeout(Duration::from_secs(60));
    let (mut port, mut receiver, mut id) =
        (BufReader::new(port.open().unwrap()), Receiver::default(), 0);
    let mut ask = |request: Request| {
        id += 1;
        port.get_mut().write_all(Frame::new(id, &request).as_bytes()).unwrap();
        let frames = port.by_ref().bytes().filter_map(|byte| receiver.push::<Reply>(byte.unwrap()));
        frames.filter_map(|(of, reply)| (of == id).then_some(reply)).next().unwrap().unwrap()
    };
    assert_eq!(ask(Request::Begin { length }), Reply::Done);
    for (offset, part) in (0..).step_by(CHUNK).zip(image.chunks(CHUNK)) {
        assert_eq!(ask(Request::Write { offset, bytes: part.try_into().unwrap() }), Reply::Done);
    }
    assert_eq!(ask(Request::Commit), Reply::Refused(ImageError::UnknownEvaluator(99).into()));
}

#[test]
fn a_board_that_is_unplugged_in_mid_game_is_an_error() {
    let sandbox = Sandbox::new();
    let board = Emulator::start(&sandbox, "microbit");
    let mut command = sandbox.command(&format!("device play --port {}", board.port));
    let mut play = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(play.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    drop(board);
    Ran::from(play.wait_with_output().unwrap()).failed(1, &["lost the connection"]);
}
