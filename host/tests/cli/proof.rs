//! After a write to a boot drive, `flash` succeeds only if the board reports what was written.

use std::{fs, thread};

use lanefall::engine::{Image, ImageError};
use lanefall_protocol::{AgentInfo, Frame, Hardware, Info, Receiver, Reply, Request};

use crate::flash::{PICO, PICO2, V1, V2, with_drive};
use crate::mock_board::talk;
use crate::support::{Ran, Sandbox};

/// What a board says once it has been given the bundled firmware and `dt20`.
fn flashed(hardware: Hardware) -> Info {
    let image = Image::parse(include_bytes!("../../../engine/examples/dt20.bin")).unwrap();
    let agent = AgentInfo {
        name: image.name().try_into().unwrap(),
        length: image.as_bytes().len() as u32,
        checksum: image.checksum(),
        settings: image.settings().to_bytes(),
        fallback: None,
    };
    let version = include_str!("../../prebuilt-firmware/version.txt").trim().try_into().unwrap();
    let capacity = hardware.capacity();
    Info {
        hardware,
        version,
        capacity,
        flash_used: 0,
        ram_used: 0,
        agent,
        game: 0,
        pieces: 0,
        lines: 0,
    }
}

/// Flashes `dt20` to the sandbox's drive, for a board that then says `info` on its port.
fn flash(sandbox: &Sandbox, info: &Info) -> Ran {
    let mut receiver = Receiver::default();
    let arguments = format!("flash dt20 --wait 1ms --drive {}", sandbox.path("drive").display());
    talk(&arguments, |bytes| {
        let requests = bytes.iter().filter_map(|&byte| receiver.push::<Request>(byte));
        let replies = requests.map(|(id, _)| Frame::new(id, &Reply::Info(info.clone())));
        replies.flat_map(|frame| frame.as_bytes().to_vec()).collect()
    })
}

#[test]
fn a_drive_gets_the_file_of_its_own_board_and_no_data_of_another() {
    for (drive, hardware, file, flags) in [
        (PICO, Hardware::Pico, "lanefall.uf2", ""),
        (PICO2, Hardware::Pico2, "lanefall.uf2", ""),
        (V1, Hardware::Microbit, "lanefall.hex", "--firmware v1.elf"),
        (V2, Hardware::Microbit2, "lanefall.hex", ""),
    ] {
        let sandbox = with_drive(drive);
        sandbox.write("v1.elf", include_bytes!("../../prebuilt-firmware/microbit.elf"));
        let said = flash(&sandbox, &flashed(hardware)).text();
        assert!(
            said.contains(&format!("with the firmware to the {} at", hardware.title())),
            "{said}"
        );

        let board = hardware.name();
        sandbox.run(&format!("flash dt20 --board {board} {flags} --out {file}")).text();
        let written = fs::read(sandbox.path(&format!("drive/{file}"))).unwrap();
        assert!(written == fs::read(sandbox.path(file)).unwrap(), "{board}");
        if file.ends_with("hex") {
            // Plain Intel HEX has only records of data, of the end, and of the upper address.
            let is_plain = |line: &str| ["00", "01", "04"].contains(&&line[7..9]);
            assert!(sandbox.read(file).lines().all(is_plain), "{board}");
        }
    }
}

#[test]
fn a_board_that_reports_anything_else_is_a_failure() {
    let right = flashed(Hardware::Pico);
    let with_agent = |agent| Info { agent, ..right.clone() };
    for (info, cause) in [
        (
            Info { version: "0.1.0+0ld".try_into().unwrap(), ..right.clone() },
            "runs firmware 0.1.0+0ld",
        ),
        (with_agent(AgentInfo { checksum: 0xabc, ..right.agent.clone() }), "CRC-32 is 00000abc"),
        // The firmware's built-in agent is `dt20` too, so its checksum is the right one.
        (
            with_agent(AgentInfo {
                fallback: Some(ImageError::Checksum.into()),
                ..right.agent.clone()
            }),
            "has no valid agent",
        ),
        (flashed(Hardware::Pico2), "is a Pico 2"),
    ] {
        flash(&with_drive(PICO), &info).failed(1, &["did not confirm", cause, "BOOTSEL"]);
    }
}

#[test]
fn a_board_that_is_silent_or_has_no_port_is_a_failure() {
    let sandbox = with_drive(PICO);
    let arguments = format!("flash dt20 --wait 1ms --drive {}", sandbox.path("drive").display());
    talk(&arguments, |_| vec![]).failed(1, &["no answer", "not seen to restart"]);
    sandbox.run(&arguments).failed(1, &["did not confirm", "--drive and --port"]);
}

/// `/dev/null` takes every write, and fails the sync.
#[cfg(target_os = "linux")]
#[test]
fn only_the_board_can_tell_a_restart_from_a_pulled_cable() {
    let sandbox = with_drive(PICO);
    std::os::unix::fs::symlink("/dev/null", sandbox.path("drive/lanefall.uf2")).unwrap();
    flash(&sandbox, &flashed(Hardware::Pico)).text();
    let ran = sandbox.run("flash dt20 --wait 1ms --drive drive --port unplugged");
    ran.failed(1, &["The write ended with an error", "cannot open the port", "Check the cable"]);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_microbits_report_of_failure_ends_the_wait_and_is_passed_on() {
    let sandbox = with_drive(V2);
    let ran = thread::scope(|scope| {
        let flash = scope.spawn(|| sandbox.run("flash dt20 --wait 1h --drive drive --port none"));
        while !sandbox.path("drive/lanefall.hex").exists() && !flash.is_finished() {
            thread::sleep(std::time::Duration::from_millis(10));
        }
        sandbox.write("report", "error: The transfer timed out.\r\ntype: user\r\n");
        fs::rename(sandbox.path("report"), sandbox.path("drive/FAIL.TXT")).unwrap();
        fs::remove_file(sandbox.path("drive/DETAILS.TXT")).unwrap();
        flash.join().unwrap()
    });
    ran.failed(1, &["The transfer timed out.", "interface firmware", "macOS"]);
}

#[test]
fn the_report_of_an_earlier_failure_does_not_fail_a_flash() {
    let sandbox = with_drive(V1);
    sandbox.write("drive/FAIL.TXT", "error: The transfer timed out.");
    flash(&sandbox, &flashed(Hardware::Microbit)).text();
}

#[test]
fn the_oldest_microbit_is_known_without_an_id() {
    let sandbox = with_drive(("DETAILS.TXT", "Version: 0234\r\nBuild:   Oct 12 2015 14:53:22\r\n"));
    sandbox.run("flash dt20 --drive drive").refused(&["no boot drive"]);
    sandbox.write("drive/MICROBIT.HTM", "");
    assert!(flash(&sandbox, &flashed(Hardware::Microbit)).text().contains("micro:bit v1"));
}

/// A rename would put another file in the place of the one that was there.
#[test]
fn a_file_on_a_boot_drive_is_written_in_place() {
    let sandbox = with_drive(PICO);
    sandbox.write("link", "old");
    fs::hard_link(sandbox.path("link"), sandbox.path("drive/lanefall.uf2")).unwrap();
    flash(&sandbox, &flashed(Hardware::Pico)).text();
    assert!(fs::read(sandbox.path("link")).unwrap().starts_with(b"UF2\n"));
}
