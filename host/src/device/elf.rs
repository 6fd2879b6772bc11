//! Finds what a firmware's ELF file puts in flash.

use lanefall_protocol::Hardware;
use object::LittleEndian as Le;
use object::elf::{FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

/// The most bytes to read of a file. This is many times the size of firmware with debug
/// information.
#[cfg(feature = "cli")]
const SIZE_LIMIT: u64 = 256 << 20;

/// Reads an ELF file that the user has named, and [flattens](flatten) it.
#[cfg(feature = "cli")]
pub(crate) fn read(path: &std::path::Path, hardware: Hardware) -> crate::error::Result<Vec<u8>> {
    use std::fs::File;
    use std::io::Read;

    use crate::error::Error;

    let mut elf = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT).read_to_end(&mut elf))
        .map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
    flatten(&elf, hardware).map_err(|cause| {
        let (path, board) = (path.display(), hardware.name());
        Error::input(format!("{path}: {cause}; `firmware/build {board}` makes the file"))
    })
}

/// Lays out an ELF file as the contents of a board's flash, from its first address to the end of
/// the firmware.
pub(super) fn flatten(elf: &[u8], hardware: Hardware) -> Result<Vec<u8>, String> {
    let (machine, segments) = parse(elf).ok_or("it is not a whole 32-bit ELF file")?;
    let processor = match hardware {
        Hardware::Pico | Hardware::Microbit | Hardware::Microbit2 => object::elf::EM_ARM,
        Hardware::Pico2 => object::elf::EM_RISCV,
    };
    if machine != processor {
        return Err(format!("it is not for the processor of the {}", hardware.title()));
    }
    let region = hardware.firmware_flash();
    let misplaced = || format!("it is not laid out for the flash of the {}", hardware.title());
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

/// Returns the ELF code of the file's processor, and the segments that load any bytes.
fn parse(elf: &[u8]) -> Option<(u16, Vec<super::Segment<'_>>)> {
    let header = FileHeader32::<Le>::parse(elf).ok()?;
    let segments = (header.program_headers(Le, elf).ok()?.iter())
        .filter(|segment| segment.p_type(Le) == PT_LOAD && segment.p_filesz(Le) > 0)
        .map(|segment| Some((segment.p_paddr(Le), segment.data(Le, elf).ok()?)));
    Some((header.e_machine(Le), segments.collect::<Option<_>>()?))
}
