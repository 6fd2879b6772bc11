//! The files that a board takes on its drive, and the firmware that goes in them.
//!
//! A file puts the image at the start of the flash for agents, without a slot's header. The
//! firmware prefers such a bare image to any that came earlier over the serial port.

use lanefall_engine::Image;
use lanefall_protocol::{DeviceError, Hardware};

use super::{elf, hex, uf2};
use crate::error::{Error, Result};
use crate::names;

/// The version that the bundled firmware reports.
#[cfg(feature = "cli")]
pub(crate) const FIRMWARE_VERSION: &str = include_str!("../../firmware/version.txt").trim_ascii();

/// Returns the ELF file that `firmware/bundle` built for a board.
#[cfg(feature = "cli")]
fn bundled_elf(hardware: Hardware) -> &'static [u8] {
    match hardware {
        Hardware::Pico => include_bytes!("../../firmware/pico.elf"),
        Hardware::Pico2 => include_bytes!("../../firmware/pico2.elf"),
        Hardware::Microbit => include_bytes!("../../firmware/microbit.elf"),
        Hardware::Microbit2 => include_bytes!("../../firmware/microbit2.elf"),
    }
}

/// Returns the board of this name.
pub(crate) fn board(name: &str) -> Result<Hardware, String> {
    names::look_up("board", name, &Hardware::ALL.map(|board| (board.name(), board)))
}

/// Returns the extension of the files that a board takes.
pub(crate) fn extension(hardware: Hardware) -> &'static str {
    match hardware {
        Hardware::Pico | Hardware::Pico2 => "uf2",
        Hardware::Microbit | Hardware::Microbit2 => "hex",
    }
}

/// Makes the one file that sets up a new board. It holds the bundled firmware and an agent.
#[cfg(feature = "cli")]
pub(crate) fn with_firmware(image: &[u8], hardware: Hardware) -> Result<Vec<u8>> {
    let files: Vec<_> = firmware_for(hardware).iter().map(|&one| bundled_elf(one)).collect();
    with_elf_files(image, hardware, &files)
}

/// The boards whose firmware goes into the file for `hardware`.
pub(crate) fn firmware_for(hardware: Hardware) -> &'static [Hardware] {
    match hardware {
        Hardware::Pico => &[Hardware::Pico],
        Hardware::Pico2 => &[Hardware::Pico2],
        Hardware::Microbit | Hardware::Microbit2 => &[Hardware::Microbit, Hardware::Microbit2],
    }
}

/// Makes the one file that sets up a new board, from an ELF file for each of [`firmware_for`] that board.
pub(crate) fn with_elf_files(image: &[u8], hardware: Hardware, files: &[&[u8]]) -> Result<Vec<u8>> {
    let firmware = |nth: usize| {
        elf::flatten(files.get(nth).copied().unwrap_or_default(), firmware_for(hardware)[nth])
            .map_err(|cause| Error::failed(format!("the firmware: {cause}")))
    };
    match hardware {
        Hardware::Pico | Hardware::Pico2 => uf2(image, hardware, &firmware(0)?),
        Hardware::Microbit | Hardware::Microbit2 => {
            universal_hex(image, hardware, [&firmware(0)?, &firmware(1)?])
        }
    }
}

/// Makes a UF2 file for a Pico or a Pico 2. If `firmware` is empty, the file holds the agent alone.
pub(crate) fn uf2(image: &[u8], hardware: Hardware, firmware: &[u8]) -> Result<Vec<u8>> {
    let family = match hardware {
        Hardware::Pico => uf2::RP2040,
        Hardware::Pico2 => uf2::RP2350_ABSOLUTE,
        Hardware::Microbit | Hardware::Microbit2 => {
            return Err(Error::input("a micro:bit takes no UF2 files; use --out for a hex file"));
        }
    };
    check(image, hardware)?;
    Ok(uf2::encode(family, &segments(hardware, firmware, image)))
}

/// Makes a hex file that both versions of the micro:bit take. If `hardware` is the v2, and a v1
/// could not play the agent, then the file gives a v1 the firmware alone.
fn universal_hex(image: &[u8], hardware: Hardware, firmware: [&[u8]; 2]) -> Result<Vec<u8>> {
    check(image, hardware)?;
    let (v1, v2) = (Hardware::Microbit, Hardware::Microbit2);
    let v1_image = if reason_to_refuse(image, v1).is_none() { image } else { &[] };
    Ok(hex::encode(&segments(v1, firmware[0], v1_image), &segments(v2, firmware[1], image)))
}

fn segments<'a>(
    hardware: Hardware,
    firmware: &'a [u8],
    image: &'a [u8],
) -> [super::Segment<'a>; 2] {
    [(hardware.firmware_flash().start, firmware), (hardware.agent_flash().start, image)]
}

/// Refuses an agent that the board could not play, and names the boards that could.
pub(crate) fn check(image: &[u8], hardware: Hardware) -> Result<()> {
    let Some(cause) = reason_to_refuse(image, hardware) else { return Ok(()) };
    let others =
        Hardware::ALL.into_iter().filter(|&other| reason_to_refuse(image, other).is_none());
    let others: Vec<_> = others.map(Hardware::name).collect();
    let advice = match others.is_empty() {
        true => String::new(),
        false => format!(" (these boards would take it: {})", others.join(", ")),
    };
    Err(Error::input(format!("the {} would refuse: {cause}{advice}", hardware.title())))
}

fn reason_to_refuse(image: &[u8], hardware: Hardware) -> Option<DeviceError> {
    let (length, capacity) = (image.len() as u32, hardware.capacity());
    if length > capacity {
        return Some(DeviceError::TooLarge { length, capacity });
    }
    let check = |image: Image<'_>| {
        hardware.check_kind(&image.agent())?;
        hardware.check(&image.agent(), image.rules())
    };
    Image::parse(image).map_err(DeviceError::from).and_then(check).err()
}
