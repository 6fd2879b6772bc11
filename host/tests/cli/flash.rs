//! `flash` to a file or to a folder that stands in for a boot drive.

use std::fs;

use crate::support::{Sandbox, list};

const PICO: (&str, &str) = ("INFO_UF2.TXT", "UF2 Bootloader v3.0\nBoard-ID: RPI-RP2\n");
const PICO2: (&str, &str) = ("INFO_UF2.TXT", "UF2 Bootloader v1.0\r\nBoard-ID: RP2350\r\n");
const V1: (&str, &str) = ("DETAILS.TXT", "Unique ID: 9901000037\r\nDaplink Mode: Interface\r\n");
const V2: (&str, &str) = ("DETAILS.TXT", "Unique ID: 9904360258\r\nDAPLink Mode: Interface\r\n");

fn with_drive((name, text): (&str, &str)) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("drive")).unwrap();
    sandbox.write(&format!("drive/{name}"), text);
    sandbox
}

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

#[test]
fn a_drive_gets_the_file_of_its_own_board() {
    for (drive, title, board, file) in [
        (PICO, "the Pico at", "pico", "lanefall.uf2"),
        (PICO2, "the Pico 2 at", "pico2", "lanefall.uf2"),
        (V1, "the micro:bit v1 at", "microbit", "lanefall.hex"),
        (V2, "the micro:bit v2 at", "microbit", "lanefall.hex"),
    ] {
        let sandbox = with_drive(drive);
        let said = sandbox.run("flash bcts --drive drive").text();
        assert!(said.contains(title) && said.contains("with the firmware"), "{said}");
        sandbox.run(&format!("flash bcts --board {board} --out {file}")).text();
        assert!(bytes(&sandbox, &format!("drive/{file}")) == bytes(&sandbox, file), "{board}");
    }
}

#[test]
fn the_oldest_microbit_is_known_without_an_id() {
    let sandbox = with_drive(("DETAILS.TXT", "Version: 0234\r\nBuild:   Oct 12 2015 14:53:22\r\n"));
    sandbox.run("flash bcts --drive drive").refused(&["no boot drive"]);
    sandbox.write("drive/MICROBIT.HTM", "");
    assert!(sandbox.run("flash bcts --drive drive").text().contains("micro:bit v1"));
}

/// A rename would put another file in the place of the one that was there.
#[test]
fn a_file_on_a_boot_drive_is_written_in_place_and_any_other_is_replaced() {
    let sandbox = with_drive(PICO);
    for flags in ["--uf2", "--board pico --out"] {
        for (path, is_in_place) in [("drive/a.uf2", true), ("a.uf2", false)] {
            sandbox.write(path, "old");
            fs::hard_link(sandbox.path(path), sandbox.path("link")).unwrap();
            sandbox.run(&format!("flash dt20 {flags} {path}")).text();
            assert_eq!(bytes(&sandbox, "link") == bytes(&sandbox, path), is_in_place, "{path}");
            fs::remove_file(sandbox.path("link")).unwrap();
        }
    }
}

#[test]
fn uf2_alone_writes_what_it_always_has_and_says_that_there_is_no_firmware() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("flash bcts --uf2 a.uf2").text().contains("holds no firmware"));
    assert!(bytes(&sandbox, "a.uf2") == include_bytes!("../data/boards-v1/bcts.uf2"));
    sandbox.run("flash bcts --uf2 a.uf2 --json").failed(0, &["holds no firmware"]);
}

#[test]
fn the_wrong_board_the_wrong_drive_and_too_large_an_agent_are_refused_with_nothing_written() {
    let feather = ("INFO_UF2.TXT", "Board-ID: SAMD21G18A-Feather-v0\n");
    let other_daplink = ("DETAILS.TXT", "Unique ID: 0240000034\r\n");
    let maintenance = ("DETAILS.TXT", "Unique ID: 9904360258\r\nDAPLink Mode: Bootloader\r\n");
    for (drive, arguments, parts) in [
        (PICO2, "dt20 --uf2 drive/a.uf2", &["is a Pico 2", "--board pico2"][..]),
        (PICO, "dt20 --board pico2 --out drive/a.uf2", &["not a Pico 2"]),
        (PICO, "dt20 --board microbit --out drive/a.hex", &["is a Pico"]),
        (V2, "dt20 --board pico --drive drive", &["is a micro:bit v2"]),
        (V1, "dt20 --board microbit2 --drive drive", &["is a micro:bit v1"]),
        (V1, "dt20 --uf2 drive/a.uf2", &["is a micro:bit v1"]),
        (feather, "dt20 --drive drive", &["another kind of board", "Feather"]),
        (feather, "dt20 --uf2 drive/a.uf2", &["another kind of board"]),
        (other_daplink, "dt20 --drive drive", &["another kind of board", "0240"]),
        (maintenance, "dt20 --drive drive", &["maintenance mode"]),
        (("notes.txt", ""), "dt20 --drive drive", &["no boot drive", "INFO_UF2.TXT"]),
        (PICO, "dt20 --drive missing", &["no such folder"]),
        (V1, "champion --drive drive", &["132863", "98296"]),
        (V2, "nes-microbit2 --drive drive", &["332127", "196600", "pico, pico2"]),
        (V1, "champion --board microbit --out a.hex", &["98296", "microbit2"]),
        (V1, "conv-placements --board microbit --out a.hex", &["kind of agent", "microbit2"]),
        (V1, "dt20 --board microbit --out a.uf2", &["is a .hex file"]),
        (V1, "dt20 --board microbit --uf2 a.uf2", &["no UF2 files"]),
        (V1, "dt20 --board pico3 --out a.uf2", &["pico3", "did you mean"]),
        (V1, "dt20 --out a.uf2", &["--board"]),
        (V1, "dt20 --drive drive --firmware f", &["cannot be used with"]),
    ] {
        let sandbox = with_drive(drive);
        sandbox.run(&format!("flash {arguments}")).refused(parts);
        assert_eq!(sandbox.files(), ["drive"], "{arguments}");
        assert_eq!(fs::read_dir(sandbox.path("drive")).unwrap().count(), 1, "{arguments}");
    }
}

#[test]
fn the_built_in_agents_fit_the_boards_that_the_manual_says() {
    let sandbox = Sandbox::new();
    let agents = sandbox.run("agents --json").json();
    for (board, too_much) in [
        (
            "microbit",
            &[
                "champion",
                "champion10",
                "conv-buttons",
                "conv-placements",
                "guideline",
                "nes",
                "nes-microbit2",
                "versus",
            ][..],
        ),
        ("microbit2", &["champion10", "nes", "nes-microbit2", "versus"]),
        ("pico", &["versus"]),
        ("pico2", &["versus"]),
    ] {
        let names = list(&agents).iter().map(|agent| agent["name"].as_str().unwrap());
        let is_refused = |name: &&str| {
            sandbox.run(&format!("flash {name} --board {board} --out file")).status != Some(0)
        };
        let mut refused: Vec<_> = names.filter(is_refused).collect();
        refused.sort_unstable();
        assert_eq!(refused, too_much, "{board}");
    }
}

#[test]
fn firmware_for_another_board_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("pico", include_bytes!("../../firmware/pico.elf"));
    sandbox.write("microbit", include_bytes!("../../firmware/microbit.elf"));
    sandbox.run("flash bcts --uf2 a.uf2 --firmware microbit").refused(&["not laid out"]);
    sandbox.run("flash bcts --uf2 a.uf2 --firmware pico --board pico2").refused(&["processor"]);
    sandbox.run("flash bcts --uf2 a.uf2 --firmware pico").text();
    sandbox.run("flash bcts --board pico --out b.uf2").text();
    assert!(bytes(&sandbox, "a.uf2") == bytes(&sandbox, "b.uf2"));
}
