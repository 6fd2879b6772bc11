//! UF2 files for the Pico's boot ROM, in the format of <https://github.com/microsoft/uf2>.

use std::path::Path;

use lanefall_engine::Image;
use lanefall_engine::link::{Hardware, Refusal};

use super::elf;
use crate::error::{Error, Result};

const BLOCK: usize = 512;
const MAGIC_START: [u32; 2] = [0x0a32_4655, 0x9e5d_5157];
const MAGIC_END: u32 = 0x0ab1_6f30;
const HAS_FAMILY: u32 = 0x2000;
const RP2040: u32 = 0xe48b_ff56;

/// The only size of payload that the boot ROM takes.
const PAYLOAD: usize = 256;

/// The boot ROM may miswrite a file that fills only a part of a sector (erratum RP2040-E14).
const SECTOR: usize = 4096;

/// A file that stores an image, and the firmware from an ELF file if one is given.
pub(crate) fn for_pico(image: &[u8], firmware: Option<&Path>) -> Result<Vec<u8>> {
    let hardware = Hardware::Pico;
    check(image, hardware)
        .map_err(|cause| Error::input(format!("the Pico would refuse: {cause}")))?;
    let firmware =
        firmware.map(|path| elf::flatten(path, hardware)).transpose()?.unwrap_or_default();
    Ok(encode(&[
        (hardware.firmware_flash().start, &firmware),
        (hardware.agent_flash().start, image),
    ]))
}

fn check(image: &[u8], hardware: Hardware) -> Result<(), Refusal> {
    let (length, capacity) = (image.len() as u32, hardware.agent_flash().len() as u32);
    if length > capacity {
        return Err(Refusal::TooLarge { length, capacity });
    }
    let image = Image::parse(image)?;
    hardware.check(&image.agent(), image.rules())
}

/// Takes runs of bytes, each with the address of a sector.
fn encode(runs: &[(u32, &[u8])]) -> Vec<u8> {
    let mut pages = Vec::new();
    for &(start, bytes) in runs {
        let mut bytes = bytes.to_vec();
        bytes.resize(bytes.len().next_multiple_of(SECTOR), 0xff);
        pages.extend((start..).step_by(PAYLOAD).zip(bytes.as_chunks::<PAYLOAD>().0.to_vec()));
    }
    let mut file = Vec::new();
    for (number, (address, page)) in (0..).zip(&pages) {
        let end = file.len() + BLOCK;
        let fields = [HAS_FAMILY, *address, PAYLOAD as u32, number, pages.len() as u32, RP2040];
        file.extend(MAGIC_START.into_iter().chain(fields).flat_map(u32::to_le_bytes));
        file.extend(page);
        file.resize(end - size_of_val(&MAGIC_END), 0);
        file.extend(MAGIC_END.to_le_bytes());
    }
    file
}
