//! Finds what a firmware's ELF file puts in flash.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use lanefall_engine::link::Hardware;
use object::LittleEndian as Le;
use object::elf::{EM_ARM, FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

use crate::error::{Error, Result};

/// Many times what firmware takes with all its debug information.
const SIZE_LIMIT: u64 = 256 << 20;

/// The contents of a board's flash, from its first address to the end of the firmware.
pub(super) fn flatten(path: &Path, hardware: Hardware) -> Result<Vec<u8>> {
    let mut elf = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT).read_to_end(&mut elf))
        .map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
    let board = hardware.name();
    let refuse = |cause: &str| {
        Error::input(format!(
            "{}: {cause}; `firmware/build {board}` makes the file",
            path.display()
        ))
    };
    let segments = segments(&elf).ok_or_else(|| refuse("it is not a whole 32-bit Arm ELF file"))?;

    let region = hardware.firmware_flash();
    let misplaced = || refuse(&format!("it is not laid out for the flash of the {board}"));
    if !segments.iter().any(|&(address, _)| address == region.start) {
        return Err(misplaced());
    }
    let mut flash = Vec::new();
    for (address, bytes) in segments {
        let start = address.checked_sub(region.start).map(|start| start as usize);
        let start =
            start.filter(|start| start + bytes.len() <= region.len()).ok_or_else(misplaced)?;
        flash.resize(flash.len().max(start + bytes.len()), 0xff);
        flash[start..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(flash)
}

/// The load address and the bytes of each segment that has any.
fn segments(elf: &[u8]) -> Option<Vec<(u32, &[u8])>> {
    let header = FileHeader32::<Le>::parse(elf).ok().filter(|file| file.e_machine(Le) == EM_ARM)?;
    (header.program_headers(Le, elf).ok()?.iter())
        .filter(|segment| segment.p_type(Le) == PT_LOAD && segment.p_filesz(Le) > 0)
        .map(|segment| Some((segment.p_paddr(Le), segment.data(Le, elf).ok()?)))
        .collect()
}
