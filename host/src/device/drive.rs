//! A board's boot drive: the USB drive on which it takes new firmware.
//!
//! The drive only looks like a file system. The board flashes each block as it is written, keeps no
//! file, and restarts at the last block. So a file is written directly under its final name, unlike
//! Lanefall's other files, which are written atomically by a rename.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use lanefall_protocol::Hardware;
use sysinfo::{DiskRefreshKind, Disks};

use crate::error::{Error, Result};
use crate::text::{self, printable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BootDrive {
    pub path: PathBuf,
    pub hardware: Hardware,
    /// A micro:bit's id, which is also its USB serial number. The oldest ones do not give it.
    pub unique_id: Option<String>,
}

impl BootDrive {
    /// Opens the drive that is mounted at `path`. It is an error if that is no boot drive.
    pub fn open(path: &Path) -> Result<Self> {
        let cause = match path.is_dir() {
            true if path.join("DETAILS.TXT").is_file() => "its DETAILS.TXT has no Unique ID",
            true => "it has neither the INFO_UF2.TXT of a Pico nor the DETAILS.TXT of a micro:bit",
            false => "there is no such folder",
        };
        Self::identify(path)?
            .ok_or_else(|| Error::input(format!("{} is no boot drive: {cause}", path.display())))
    }

    /// Tells which board's drive is at `path`. It returns `None` for an ordinary folder, and an
    /// error for a boot drive that must not be written to.
    pub fn identify(path: &Path) -> Result<Option<Self>> {
        let refuse = |what: String| Err(Error::input(format!("{} is {what}", path.display())));
        let drive = |hardware, unique_id| Ok(Some(Self { path: path.into(), hardware, unique_id }));

        if let Some(info) = Details::read(&path.join("INFO_UF2.TXT")) {
            return match info.get("Board-ID") {
                None => {
                    refuse("the drive of an unknown board: its INFO_UF2.TXT has no Board-ID".into())
                }
                Some("RPI-RP2") => drive(Hardware::Pico, None),
                Some("RP2350") => drive(Hardware::Pico2, None),
                Some(other) => {
                    refuse(format!("the drive of another kind of board: {}", printable(other)))
                }
            };
        }
        let Some(details) = Details::read(&path.join("DETAILS.TXT")) else { return Ok(None) };
        if details.get("Daplink Mode").is_some_and(|mode| mode.eq_ignore_ascii_case("Bootloader")) {
            // A file that is dropped there would replace the interface chip's own firmware.
            return refuse("in maintenance mode; plug the board in without holding reset".into());
        }
        match details.get("Unique ID").map(|id| (id, microbit_with_id(id))) {
            Some((id, Some(hardware))) => drive(hardware, Some(id.into())),
            Some((id, None)) => {
                refuse(format!("the drive of another kind of board: {}", printable(id)))
            }
            None if path.join("MICROBIT.HTM").exists() => drive(Hardware::Microbit, None),
            None => Ok(None),
        }
    }

    /// Writes a file on the drive. Returns the error, if any, that a board which has taken the file may also
    /// cause: its drive vanishes as the last block arrives, before the system has finished with the file.
    /// A pulled cable looks the same, so only the board can tell whether the file came.
    pub(super) fn write(&self, name: &Path, contents: &[u8]) -> Result<Option<io::Error>> {
        let path = self.path.join(name);
        let describe = |error| format!("cannot write {}: {error}", path.display());
        let mut file = File::create(&path).map_err(|error| Error::input(describe(error)))?;
        // There is only one sync, because a micro:bit may take an earlier one for the end of the file.
        match file.write_all(contents).and_then(|()| file.sync_all()) {
            Err(error) if error.kind() == ErrorKind::StorageFull => {
                Err(Error::failed(describe(error)))
            }
            written => Ok(written.err()),
        }
    }

    /// Whether the drive is there. A board takes its drive away once it has a file, and a micro:bit
    /// then brings the drive back.
    pub(super) fn is_present(&self) -> bool {
        matches!(Self::identify(&self.path), Ok(Some(_)))
    }

    /// Why a micro:bit did not take the last file, as it says in `FAIL.TXT`.
    pub(super) fn failure(&self) -> Option<String> {
        let report = Details::read(&self.path.join("FAIL.TXT"))?;
        Some(printable(report.get("error").unwrap_or(report.0.trim())).to_string())
    }
}

/// Lists the mount points of all drives. The list is empty if the system cannot give them.
pub(super) fn mount_points() -> Vec<PathBuf> {
    let disks = Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing());
    disks.iter().flatten().map(|disk| disk.mount_point().into()).collect()
}

/// Tells the version of a micro:bit from the first four digits of its unique id.
pub(super) fn microbit_with_id(id: &str) -> Option<Hardware> {
    match id.get(..4)? {
        "9900" | "9901" => Some(Hardware::Microbit),
        "9903" | "9904" | "9905" | "9906" => Some(Hardware::Microbit2),
        _ => None,
    }
}

/// A boot drive's description of itself, in lines such as `Board-ID: RPI-RP2`.
struct Details(String);

impl Details {
    fn read(path: &Path) -> Option<Self> {
        path.is_file().then(|| text::read(path, 1 << 20).ok())?.map(Self)
    }

    fn get(&self, key: &str) -> Option<&str> {
        let mut fields = self.0.lines().filter_map(|line| line.split_once(':'));
        fields
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(key))
            .map(|(_, value)| value.trim())
    }
}
