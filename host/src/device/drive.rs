//! A board's boot drive: the USB drive on which it takes new firmware.
//!
//! The drive only looks like a file system. The board flashes each block as it is written, keeps no
//! file, and restarts at the last block. So a file is written directly under its final name, unlike
//! Lanefall's other files, which are written atomically by a rename.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use lanefall_protocol::Hardware;
use sysinfo::{DiskRefreshKind, Disks};

use crate::error::{Error, Result};
use crate::text::{self, printable};

/// The unit in which a drive is written.
const BLOCK: usize = 512;

/// A micro:bit that has missed a block waits 20 seconds for it before it gives up.
const RESTART_TIMEOUT: Duration = Duration::from_secs(30);

/// What is known of a board after a file was written to its drive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It restarted, and reported no failure.
    Restarted,
    /// It was not seen to restart. A drive that was mounted by hand may only look as if it stayed.
    Unconfirmed,
    /// The folder is not a mounted drive, so there was nothing to wait for.
    NotMounted,
}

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

    /// Writes a file on the drive, and waits for the board to take it.
    pub fn write(&self, name: &Path, contents: &[u8]) -> Result<Outcome> {
        let is_mounted = fs::canonicalize(self.path.join(".")).is_ok_and(|own| {
            mount_points()
                .iter()
                .any(|other| fs::canonicalize(other).is_ok_and(|other| other == own))
        });
        let path = self.path.join(name);
        let describe = |error| format!("cannot write {}: {error}", path.display());
        let file = File::create(&path).map_err(|error| Error::input(describe(error)))?;
        write_until_it_vanishes(file, contents, File::sync_all)
            .map_err(|error| Error::failed(describe(error)))?;
        if is_mounted { self.wait_for_restart(RESTART_TIMEOUT) } else { Ok(Outcome::NotMounted) }
    }

    /// Waits for the sign that the board has taken a file. A Pico's drive disappears. A micro:bit's
    /// disappears and comes back, with a file `FAIL.TXT` if flashing failed.
    fn wait_for_restart(&self, timeout: Duration) -> Result<Outcome> {
        let deadline = Instant::now() + timeout;
        let wait_until = |is_there: bool| loop {
            if matches!(Self::identify(&self.path), Ok(Some(_))) == is_there {
                return true;
            } else if Instant::now() > deadline {
                return false;
            }
            thread::sleep(Duration::from_millis(50));
        };
        let comes_back = matches!(self.hardware, Hardware::Microbit | Hardware::Microbit2);
        if !wait_until(false) || comes_back && !wait_until(true) {
            return Ok(Outcome::Unconfirmed);
        }
        match Details::read(&self.path.join("FAIL.TXT")) {
            None => Ok(Outcome::Restarted),
            Some(report) => Err(Error::failed(format!(
                "the {} did not take the file, so flash it again. It says: {}",
                self.hardware.title(),
                printable(report.get("error").unwrap_or(report.0.trim()))
            ))),
        }
    }
}

/// Writes a file to a boot drive. The drive may vanish as the last block arrives, before the system
/// has finished with the file. So from that block on, every error is ignored but that of a full
/// drive.
///
/// The file is synced only once, at the end, because the oldest micro:bits would take an earlier
/// sync for the end of the file.
fn write_until_it_vanishes<F: Write>(
    mut file: F,
    contents: &[u8],
    sync: impl FnOnce(&F) -> io::Result<()>,
) -> io::Result<()> {
    let (body, last_block) = contents.split_at(contents.len().saturating_sub(1) / BLOCK * BLOCK);
    file.write_all(body)?;
    let end = file.write_all(last_block).and_then(|()| sync(&file));
    end.or_else(|error| if error.kind() == ErrorKind::StorageFull { Err(error) } else { Ok(()) })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_may_vanish_at_the_last_block_but_not_before() {
        // A slice takes only as many bytes as it has room for.
        let write = |room, at_sync: ErrorKind| {
            write_until_it_vanishes(&mut vec![0; room][..], &[1; 8192], |_| Err(at_sync.into()))
        };
        assert!(write(8192, ErrorKind::NotFound).is_ok());
        assert!(write(8192 - 512, ErrorKind::NotFound).is_ok());
        assert!(write(8192 - 513, ErrorKind::NotFound).is_err());
        assert!(write(8192, ErrorKind::StorageFull).is_err());
    }

    #[test]
    fn a_drive_that_stays_is_no_proof_and_one_that_has_gone_is_proof_only_for_a_pico() {
        let folder = tempfile::tempdir().unwrap();
        let outcome = |hardware| {
            let drive = BootDrive { path: folder.path().into(), hardware, unique_id: None };
            drive.wait_for_restart(Duration::ZERO).unwrap()
        };
        assert_eq!(outcome(Hardware::Pico), Outcome::Restarted);
        assert_eq!(outcome(Hardware::Microbit2), Outcome::Unconfirmed);
        fs::write(folder.path().join("INFO_UF2.TXT"), "Board-ID: RPI-RP2").unwrap();
        assert_eq!(outcome(Hardware::Pico), Outcome::Unconfirmed);
    }
}
