//! `flash` to a file, and what it refuses to write to a folder that stands in for a boot drive.

use std::fs;

use crate::support::{Sandbox, list};

pub const PICO: (&str, &str) = ("INFO_UF2.TXT", "UF2 Bootloader v3.0\nBoard-ID: RPI-RP2\n");
pub const PICO2: (&str, &str) = ("INFO_UF2.TXT", "UF2 Bootloader v1.0\r\nBoard-ID: RP2350\r\n");
pub const V1: (&str, &str) =
    ("DETAILS.TXT", "Unique ID: 9901000037\r\nDaplink Mode: Interface\r\n");
pub const V2: (&str, &str) =
    ("DETAILS.TXT", "Unique ID: 9904360258\r\nDAPLink Mode: Interface\r\n");

pub fn with_drive((name, text): (&str, &str)) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("drive")).unwrap();
    sandbox.write(&format!("drive/{name}"), text);
    sandbox
}

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

#[test]
fn the_wrong_board_the_wrong_drive_and_too_large_an_agent_are_refused_with_nothing_written() {
    let feather = ("INFO_UF2.TXT", "Board-ID: SAMD21G18A-Feather-v0\n");
    let other_daplink = ("DETAILS.TXT", "Unique ID: 0240000034\r\n");
    let maintenance = ("DETAILS.TXT", "Unique ID: 9904360258\r\nDAPLink Mode: Bootloader\r\n");
    for (drive, arguments, parts) in [
        (PICO2, "dt20 --board pico --out drive/a.uf2", &["is a Pico 2", "--board pico2"][..]),
        (PICO, "dt20 --board pico2 --out drive/a.uf2", &["not a Pico 2"]),
        (PICO, "dt20 --board microbit --out drive/a.hex", &["is a Pico"]),
        (V2, "dt20 --board pico --drive drive", &["is a micro:bit v2"]),
        (V1, "dt20 --board microbit2 --drive drive", &["is a micro:bit v1"]),
        (V1, "dt20 --board pico --out drive/a.uf2", &["is a micro:bit v1"]),
        (feather, "dt20 --drive drive", &["another kind of board", "Feather"]),
        (feather, "dt20 --board pico --out drive/a.uf2", &["another kind of board"]),
        (other_daplink, "dt20 --drive drive", &["another kind of board", "0240"]),
        (maintenance, "dt20 --drive drive", &["maintenance mode"]),
        (("notes.txt", ""), "dt20 --drive drive", &["no boot drive", "INFO_UF2.TXT"]),
        (PICO, "dt20 --drive missing", &["no such folder"]),
        (V1, "nes-microbit2 --drive drive", &["155648", "pico, pico2, microbit2"]),
        (V2, "nes --drive drive", &["393216", "pico, pico2."]),
        (V1, "versus-terms --depth 2 --beam 2 --board microbit --out a.hex", &["RAM", "microbit2"]),
        (V1, "dt20 --board microbit --out a.uf2", &["is a .hex file"]),
        (V1, "dt20 --uf2 a.uf2", &["unexpected argument"]),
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
                "guideline",
                "nes",
                "nes-microbit2",
                "versus",
                "versus-terms",
            ][..],
        ),
        ("microbit2", &["champion", "champion10", "nes", "versus", "versus-terms"]),
        ("pico", &["versus", "versus-terms"]),
        ("pico2", &["versus", "versus-terms"]),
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

/// The advice is tried: it must give an image of the size that it says, and the next width must not fit.
#[test]
fn a_network_that_is_too_large_is_refused_with_the_flags_for_one_that_fits() {
    let sandbox = Sandbox::new();
    let train = |flags: &str| {
        let budget = "--generations 1 --boards 500 --games 2 --max-pieces 20";
        sandbox.run(&format!("train value {flags} {budget} --out a.toml")).text();
    };
    let flash = |board| sandbox.run(&format!("flash a.toml --board {board} --out a.hex --json"));
    for (board, inputs, width) in [("microbit", 1, 96), ("microbit2", 2, 32)] {
        train(&format!("--inputs {inputs} --width {}", width + 16));
        let (refusal, advice) = (flash(board), format!("--inputs {inputs} --width {width}"));
        refusal.refused(&["train value", &advice]);
        train(&advice);
        refusal.refused(&[&format!("about {} bytes", flash(board).json()["bytes"])]);
    }
    flash("microbit").refused(&["--inputs 1 --width 32"]);
}

#[test]
fn firmware_for_another_board_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("pico", include_bytes!("../../prebuilt-firmware/pico.elf"));
    sandbox.write("microbit", include_bytes!("../../prebuilt-firmware/microbit.elf"));
    sandbox
        .run("flash bcts --board pico --out a.uf2 --firmware microbit")
        .refused(&["not laid out"]);
    sandbox.run("flash bcts --board pico2 --out a.uf2 --firmware pico").refused(&["processor"]);
    sandbox.run("flash bcts --board pico --out a.uf2 --firmware pico").text();
    sandbox.run("flash bcts --board pico --out b.uf2").text();
    assert!(bytes(&sandbox, "a.uf2") == bytes(&sandbox, "b.uf2"));
}
