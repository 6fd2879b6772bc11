//! The files that a board takes on its drive. Each holds the firmware and an agent.
//!
//! A file puts the image at the start of the flash for agents, without a slot's header. The
//! firmware prefers such a bare image to any that came earlier over the serial port.

use lanefall_protocol::Hardware;

use super::firmware::Firmware;
use super::{Segment, hex, limits, uf2};
use crate::error::{InputError, Result};
use crate::names;

/// Returns the board of this name.
pub(crate) fn board(name: &str) -> Result<Hardware, InputError> {
    names::look_up("board", name, &Hardware::ALL.map(|board| (board.name(), board)))
}

/// Returns the extension of the files that a board takes.
pub(crate) fn extension(hardware: Hardware) -> &'static str {
    match hardware {
        Hardware::Pico | Hardware::Pico2 => "uf2",
        Hardware::Microbit | Hardware::Microbit2 => "hex",
    }
}

/// The boards that a user means by a name. `microbit` is either version, since few people know which they have.
pub(crate) fn firmware_for(board: Hardware) -> &'static [Hardware] {
    match board {
        Hardware::Pico => &[Hardware::Pico],
        Hardware::Pico2 => &[Hardware::Pico2],
        Hardware::Microbit => &[Hardware::Microbit, Hardware::Microbit2],
        Hardware::Microbit2 => &[Hardware::Microbit2],
    }
}

/// Makes the file for a board, from an ELF file for each of [`firmware_for`] that board.
pub(crate) fn with_elf_files(image: &[u8], board: Hardware, files: &[&[u8]]) -> Result<Vec<u8>> {
    let firmware = firmware_for(board).iter().enumerate().map(|(nth, &hardware)| {
        Firmware::from_elf(files.get(nth).copied().unwrap_or_default(), hardware)
    });
    Ok(encode(image, &firmware.collect::<Result<Vec<_>, _>>()?)?)
}

/// Makes a file from the firmware of one board, or from that of the micro:bit v1 and then the v2.
pub(super) fn encode(image: &[u8], firmware: &[Firmware]) -> Result<Vec<u8>, InputError> {
    firmware.iter().try_for_each(|firmware| limits::check(image, firmware.hardware))?;
    Ok(match firmware {
        [v1, v2] => hex::universal(&segments(v1, image), &segments(v2, image)),
        [one] => match one.hardware {
            Hardware::Pico => uf2::encode(uf2::RP2040, &segments(one, image)),
            Hardware::Pico2 => uf2::encode(uf2::RP2350_ABSOLUTE, &segments(one, image)),
            Hardware::Microbit | Hardware::Microbit2 => hex::plain(&segments(one, image)),
        },
        _ => unreachable!("`firmware_for` lists one board or two"),
    })
}

fn segments<'a>(Firmware { hardware, flash }: &'a Firmware, image: &'a [u8]) -> [Segment<'a>; 2] {
    [(hardware.firmware_flash().start, flash), (hardware.agent_flash().start, image)]
}
