//! `flash` and `device`, against the firmware's library on mock hardware behind a pseudo-terminal.

use lanefall_firmware::mock::MockFlash;
use lanefall_protocol::{Frame, Hardware, Receiver, Reply};

use crate::mock_board::{board, talk};
use crate::support::{Sandbox, run};

/// Flash with one page for each slot.
pub fn blank() -> MockFlash {
    MockFlash::new(Hardware::Microbit, vec![0xff; 2048])
}

#[test]
fn a_flashed_agent_plays_as_on_the_host() {
    let mut flash = blank();
    let info = talk("device info --json", board(&mut flash)).json();
    assert_eq!((&info["stored"], &info["agent"]["name"]), (&false.into(), &"dt20".into()));

    let label = talk("flash kothur --height 6 --depth 2 --json", board(&mut flash)).json();
    let info = talk("device info --json", board(&mut flash)).json();
    assert_eq!(
        (&info["stored"], &info["agent"], &info["depth"]),
        (&true.into(), &label, &2.into())
    );
    for (flags, settings) in [
        ("--seed 3 --max-pieces 25 --json", "--height 6 --depth 2"),
        ("--depth 1", "--height 6"),
        ("--piece-set SZ", "--height 6 --depth 2"),
        ("--height 20 --lookahead worst --beam 3 --max-lines 4", "--depth 2"),
    ] {
        let played = talk(&format!("device play {flags}"), board(&mut flash)).text();
        assert_eq!(played, run(&format!("play kothur {flags} {settings}")).text());
    }
}

#[test]
fn the_rules_of_an_agent_file_reach_the_board_and_are_shown() {
    let (sandbox, mut flash) = (Sandbox::new(), blank());
    sandbox.write("a.toml", "rules = 'nes'\nlevel = 29\ntap_hz = 30\n[weights]\nholes = -1");
    let (file, rules) = (sandbox.path("a.toml"), "nes from level 29 at 30 Hz");
    assert!(sandbox.run("export a.toml --out a.bin").text().contains(rules));
    for command in [&format!("flash {}", file.display()), "device info", "device bench"] {
        let said = talk(command, board(&mut flash)).text();
        assert!(said.contains(rules), "{command}: {said}");
    }
    let overridden = talk("device play --tap-hz 20 --max-pieces 1", board(&mut flash));
    overridden.failed(0, &["nes from level 29 at 20 Hz"]);
}

#[test]
fn a_board_that_keeps_other_firmware_is_said_to() {
    let said = talk("flash bcts", board(&mut blank())).text();
    assert!(said.contains("keeps firmware 0.1.0, and") && said.contains("BOOTSEL"), "{said}");
}

#[test]
fn save_gives_back_the_image_that_was_flashed() {
    let (sandbox, mut flash) = (Sandbox::new(), blank());
    let save = format!("device save --out {}", sandbox.path("saved.bin").display());
    talk(&save, board(&mut flash)).refused(&["no stored agent"]);
    talk("flash kothur --height 6", board(&mut flash)).text();
    talk(&save, board(&mut flash)).text();
    sandbox.run("export kothur --height 6 --out exported.bin").text();
    let [saved, exported] =
        ["saved.bin", "exported.bin"].map(|name| std::fs::read(sandbox.path(name)));
    assert_eq!(saved.unwrap(), exported.unwrap());
}

#[test]
fn a_board_is_not_asked_to_play_a_sequence_of_pieces() {
    talk("device play --pieces SZ", board(&mut blank())).refused(&["--pieces", "no room"]);
}

#[test]
fn bench_goes_by_the_boards_timer() {
    // The mock's clock makes every move take one microsecond, which is 16 cycles.
    let report = talk("device bench --max-pieces 70 --json", board(&mut blank())).json();
    assert_eq!((&report["pieces"], &report["cycles_per_move"]), (&70.into(), &16.0.into()));
    assert_eq!(report["placements_per_second"], (162e6_f64 / 7.0).round());
}

#[test]
fn lost_damaged_and_doubled_frames_change_nothing() {
    let mut flash = blank();
    let mut over_a_bad_line = |arguments| {
        let (mut board, mut turn) = (board(&mut flash), 0);
        talk(arguments, |bytes| {
            turn += 1;
            match turn % 5 {
                0 => board(&bytes[..bytes.len() / 2]),
                1 => [&b"noise"[..], &board(bytes), &board(bytes)].concat(),
                2 => board(bytes).iter().map(|byte| byte ^ 0x10).collect(),
                _ => board(bytes),
            }
        })
    };
    over_a_bad_line("flash bcts").text();
    let played = over_a_bad_line("device play --max-pieces 45").text();
    assert_eq!(played, run("play bcts --max-pieces 45").text());
}

#[test]
fn a_refusal_comes_with_its_reason() {
    talk("flash dqn", board(&mut blank())).refused(&[
        "too large",
        "3185 bytes",
        "room for 1016",
        "its drive",
    ]);
    let mut untouched = blank();
    talk("flash dt20 --board pico", board(&mut untouched)).refused(&["micro:bit v1", "not a Pico"]);
    assert_eq!(untouched.operations, 0);
    talk("flash dt20 --depth 5", board(&mut blank())).refused(&["depth 5", "the most is 2"]);
    talk("device play --depth 4", board(&mut blank())).refused(&["depth 4"]);
}

#[test]
fn flash_notices_when_something_else_is_read_back() {
    let (mut flash, mut receiver) = (blank(), Receiver::default());
    let mut board = board(&mut flash);
    let ran = talk("flash bcts", |bytes| {
        let Some((id, reply)) = board(bytes).into_iter().find_map(|byte| receiver.push(byte))
        else {
            return vec![];
        };
        let mut reply = reply.unwrap();
        if let Reply::Bytes(bytes) = &mut reply {
            bytes[70] ^= 1;
        }
        Frame::new(id, &reply).as_bytes().to_vec()
    });
    ran.failed(1, &["read back"]);
}

#[test]
fn a_port_that_only_echoes_is_called_silent() {
    talk("device info", |bytes| bytes.to_vec()).failed(1, &["no answer", "6 seconds"]);
}
