//! Agents that earlier releases left in a board's flash. The addresses here are those releases', and
//! never change.

use std::fs;

use lanefall_firmware::mock::MockFlash;
use lanefall_protocol::Hardware;

use crate::emulator::Emulator;
use crate::mock_board::{board, talk};
use crate::support::Sandbox;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");
const OLDER: &[u8] = include_bytes!("../../../engine/tests/data/image-v1.bin");
const NEWER: &[u8] = include_bytes!("../data/network-v1.bin");

/// The contents of both slots, with the newer agent in the first and then in the second.
fn slots_either_way() -> [[Vec<u8>; 2]; 2] {
    let slot = |sequence: u32, image: &[u8]| {
        [[sequence, !sequence].map(u32::to_le_bytes).as_flattened(), image].concat()
    };
    [[slot(7, NEWER), slot(6, OLDER)], [slot(6, OLDER), slot(7, NEWER)]]
}

/// Checks that a board holds the whole of the newer agent, and plays it.
fn assert_has_the_newer(sandbox: &Sandbox, board: &Emulator<'_>) {
    board.run("device save --out read.bin").text();
    assert!(fs::read(sandbox.path("read.bin")).unwrap() == NEWER);
    sandbox.write("newer.toml", include_str!("../data/network-v1.toml"));
    board.plays_as("newer.toml", 50);
}

#[test]
fn the_first_releases_uf2_plays_on_a_pico() {
    let sandbox = Sandbox::new();
    let board = Emulator::start(&sandbox, &format!("pico --uf2 {DATA}/boards-v1/bcts.uf2"));
    assert_eq!(board.info()["agent"]["name"], "bcts");
    board.plays_as("bcts", 200);
}

/// A UF2 file that fills whole sectors from each of some addresses.
fn uf2(family: u32, parts: impl Iterator<Item = (u32, Vec<u8>)>) -> Vec<u8> {
    let mut pages = Vec::new();
    for (start, mut bytes) in parts {
        bytes.resize(bytes.len().next_multiple_of(4096), 0xff);
        pages.extend((start..).step_by(256).zip(bytes.chunks(256).map(Vec::from)));
    }
    let blocks = (0..).zip(&pages).map(|(number, (address, page))| {
        let count = pages.len() as u32;
        let header = [0x0a32_4655, 0x9e5d_5157, 0x2000, *address, 256, number, count, family];
        let end = 0x0ab1_6f30_u32.to_le_bytes();
        [header.map(u32::to_le_bytes).as_flattened(), page, &[0; 220], &end].concat()
    });
    blocks.flatten().collect()
}

#[test]
fn either_slot_plays_on_a_pico() {
    for (name, family, addresses) in [
        ("pico", 0xe48b_ff56, [0x1004_0000, 0x1011_f000]),
        ("pico2", 0xe48b_ff57, [0x1008_0000, 0x1023_f000]),
    ] {
        for slots in slots_either_way() {
            let sandbox = Sandbox::new();
            sandbox.write("slots.uf2", uf2(family, addresses.into_iter().zip(slots)));
            let board = Emulator::start(&sandbox, &format!("{name} --uf2 slots.uf2"));
            assert_has_the_newer(&sandbox, &board);
        }
    }
}

/// The records of Intel HEX that put some bytes at an address.
fn records(start: usize, bytes: &[u8]) -> String {
    let record = |fields: Vec<u8>| {
        let checksum = fields.iter().fold(0, |sum: u8, &byte| sum.wrapping_sub(byte));
        let digits: String = fields.iter().map(|byte| format!("{byte:02X}")).collect();
        format!(":{digits}{checksum:02X}\n")
    };
    let lines = (start..).step_by(16).zip(bytes.chunks(16)).map(|(address, data)| {
        let [a, b, c, d] = (address as u32).to_be_bytes();
        record(vec![2, 0, 0, 4, a, b]) + &record([&[data.len() as u8, c, d, 0], data].concat())
    });
    lines.collect()
}

/// A file on its drive would erase the slots. A debug probe leaves them.
#[test]
fn either_slot_plays_on_a_microbit_v2() {
    let sandbox = Sandbox::new();
    sandbox.run("flash dt20 --board microbit2 --out whole.hex").text();
    let whole = sandbox.read("whole.hex");
    let (firmware, _) = whole.split_once(":020000040002F8").unwrap();
    for [first, second] in slots_either_way() {
        let slots = records(0x2_0000, &first) + &records(0x5_0000, &second);
        sandbox.write("board.hex", format!("{firmware}{slots}:00000001FF"));
        assert_has_the_newer(&sandbox, &Emulator::start(&sandbox, "microbit2 --file board.hex"));
    }
}

/// The v1's firmware has grown into its first slot of old, and a file on its drive erases both slots anyway.
/// So the agent is saved from the board before the update, and flashed with the new firmware.
#[test]
fn either_slot_of_a_microbit_v1_is_carried_over_to_the_new_firmware() {
    const OLD_SLOT: usize = 0x1_8000;

    let sandbox = Sandbox::new();
    let updated = Emulator::start(&sandbox, "microbit --drive drive");
    for mut slots in slots_either_way() {
        slots.iter_mut().for_each(|slot| slot.resize(OLD_SLOT, 0xff));
        let mut flash = MockFlash::new(Hardware::Microbit, slots.concat());
        let saved = sandbox.path("saved.bin");
        talk(&format!("device save --out {}", saved.display()), board(&mut flash)).text();
        updated.flash_by_drive("saved.bin");
        assert_has_the_newer(&sandbox, &updated);
        fs::remove_file(saved).unwrap();
    }
}
