//! A board's firmware, read from an ELF file.

use lanefall_protocol::Hardware;
use object::LittleEndian as Le;
use object::elf::{FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

use crate::error::InputError;

/// The version that the bundled firmware reports.
pub(crate) const BUNDLED_VERSION: &str =
    include_str!("../../prebuilt-firmware/version.txt").trim_ascii();

/// The program for one board.
pub(crate) struct Firmware {
    pub hardware: Hardware,
    /// The contents of the board's flash, from its first address to the end of the program.
    pub flash: Vec<u8>,
}

impl Firmware {
    /// The firmware that `firmware/bundle` built for a board.
    pub fn bundled(hardware: Hardware) -> Result<Self, InputError> {
        let elf: &[u8] = match hardware {
            Hardware::Pico => include_bytes!("../../prebuilt-firmware/pico.elf"),
            Hardware::Pico2 => include_bytes!("../../prebuilt-firmware/pico2.elf"),
            Hardware::Microbit => include_bytes!("../../prebuilt-firmware/microbit.elf"),
            Hardware::Microbit2 => include_bytes!("../../prebuilt-firmware/microbit2.elf"),
        };
        Self::from_elf(elf, hardware)
    }

    /// Reads an ELF file that the user has named.
    pub fn load(path: &std::path::Path, hardware: Hardware) -> Result<Self, InputError> {
        use std::io::Read;

        /// This is many times the size of firmware with debug information.
        const SIZE_LIMIT: u64 = 256 << 20;

        let (name, mut elf) = (crate::text::path(path), Vec::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(SIZE_LIMIT).read_to_end(&mut elf))
            .map_err(|error| InputError::reading(&name, &error))?;
        Self::from_elf(&elf, hardware).map_err(|error| error.within(name))
    }

    pub fn from_elf(elf: &[u8], hardware: Hardware) -> Result<Self, InputError> {
        let (board, title) = (hardware.name(), hardware.title());
        let refuse = |what: &str| {
            InputError::invalid(format!(
                "the firmware is not {what}; `firmware/build {board}` makes the file"
            ))
        };
        let (machine, segments) = parse(elf).ok_or_else(|| refuse("a whole 32-bit ELF file"))?;
        let processor = match hardware {
            Hardware::Pico | Hardware::Microbit | Hardware::Microbit2 => object::elf::EM_ARM,
            Hardware::Pico2 => object::elf::EM_RISCV,
        };
        if machine != processor {
            return Err(refuse(&format!("for the processor of the {title}")));
        }
        let region = hardware.firmware_flash();
        let misplaced = || refuse(&format!("laid out for the flash of the {title}"));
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
        Ok(Self { hardware, flash })
    }
}

/// Returns the ELF code of the file's processor, and the segments that load any bytes.
fn parse(elf: &[u8]) -> Option<(u16, Vec<super::Segment<'_>>)> {
    let header = FileHeader32::<Le>::parse(elf).ok()?;
    let segments = (header.program_headers(Le, elf).ok()?.iter())
        .filter(|segment| segment.p_type(Le) == PT_LOAD && segment.p_filesz(Le) > 0)
        .map(|segment| Some((segment.p_paddr(Le), segment.data(Le, elf).ok()?)));
    Some((header.e_machine(Le), segments.collect::<Option<_>>()?))
}
