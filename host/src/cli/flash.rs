//! `lanefall flash`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use lanefall_engine::Image;
use lanefall_protocol::Hardware;

use super::export::{Source, print_stored};
use super::file_names::{Contents, check_extension};
use super::output::{Output, note, progress_bar};
use crate::atomic;
use crate::device::board_file::{self, FIRMWARE_VERSION};
use crate::device::discovery::{self, Attached};
use crate::device::drive::{BootDrive, Outcome};
use crate::device::{RemoteDevice, elf};
use crate::error::{Error, Result};

/// How long to wait for a micro:bit to report the version of its firmware. If it does not, it is
/// given the firmware.
const FIRMWARE_CHECK_TIMEOUT: Duration = Duration::from_secs(2);

/// Put an agent on a board, with the firmware if the board needs that
///
/// It finds the one Pico, Pico 2 or micro:bit that is plugged in. Hold a new Pico's BOOTSEL button
/// while you plug it in.
#[derive(Args)]
#[command(group = ArgGroup::new("destination"))]
#[command(after_help = "Examples:
  lanefall flash agent.toml
  lanefall flash agent.toml --port /dev/ttyACM0
  lanefall flash agent.toml --board pico --out agent.uf2")]
pub(super) struct Flash {
    /// Send the agent to the board on this serial port, and read it back
    #[arg(long, value_name = "PORT", group = "destination")]
    port: Option<String>,

    /// Write the firmware and the agent to the boot drive that is mounted here
    #[arg(long, value_name = "DIR", group = "destination")]
    drive: Option<PathBuf>,

    /// Write the one file that starts a new board: the firmware and the agent
    #[arg(long, value_name = "FILE", group = "destination", requires = "board")]
    out: Option<PathBuf>,

    /// Write a file with the agent alone, for a Pico that has the firmware already
    #[arg(long, value_name = "FILE", group = "destination")]
    uf2: Option<PathBuf>,

    /// The kind of board: pico, pico2, microbit (v1 and v2) or microbit2 (v2 alone)
    #[arg(long, value_name = "BOARD", value_parser = board_file::board)]
    board: Option<Hardware>,

    /// Put this firmware of your own in the file of --uf2
    #[arg(long, value_name = "ELF", requires = "uf2", conflicts_with_all = ["port", "drive", "out"])]
    firmware: Option<PathBuf>,

    #[command(flatten)]
    source: Source,
}

impl Flash {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let image = self.source.image()?;
        let done = if let Some(port) = &self.port {
            self.send(&image, RemoteDevice::open(port)?, port)?
        } else if let Some(path) = &self.drive {
            self.copy_to_drive(&image, &BootDrive::open(path)?)?
        } else if let Some(path) = &self.uf2 {
            self.write_uf2(&image, path)?
        } else if let (Some(path), Some(board)) = (&self.out, self.board) {
            self.write_whole_file(&image, path, board)?
        } else {
            self.flash_attached(&image, discovery::find_board()?)?
        };
        if out.is_json() {
            note(format_args!("The agent was {done}."));
        }
        print_stored(&image, &done, out)
    }

    /// Flashes a board that was found without a flag. Like the methods below, it returns the end of
    /// the sentence "The agent was …".
    fn flash_attached(&self, image: &[u8], board: Attached) -> Result<String> {
        let (drive, port) = match board {
            Attached::Port(port) => {
                return self.send(image, RemoteDevice::open(&port.name)?, &port.name);
            }
            Attached::Drive(drive, port) => (drive, port),
        };
        self.check_board(drive.hardware, &drive.path.to_string_lossy())?;
        board_file::check(image, drive.hardware)?;
        if let Some(port) = port
            && let Ok(device) = RemoteDevice::open_within(&port.name, FIRMWARE_CHECK_TIMEOUT)
            && device.info.version == FIRMWARE_VERSION
        {
            return self.send(image, device, &port.name);
        }
        self.copy_to_drive(image, &drive)
    }

    fn send(&self, image: &[u8], mut device: RemoteDevice, port: &str) -> Result<String> {
        let hardware = device.info.hardware;
        self.check_board(hardware, port)?;
        // The board could say only that it does not know the kind, as if its firmware were old.
        if Image::parse(image).is_ok_and(|image| hardware.check_kind(&image.agent()).is_err()) {
            board_file::check(image, hardware)?;
        }
        let bar = progress_bar(2 * image.len() as u64, "bytes");
        device.store(image, |bytes| bar.inc(bytes as u64))?;
        Ok(format!("stored on the {} on {port}, and read back", hardware.title()))
    }

    fn copy_to_drive(&self, image: &[u8], drive: &BootDrive) -> Result<String> {
        let (hardware, place) = (drive.hardware, drive.path.display());
        self.check_board(hardware, &place.to_string())?;
        let name = Path::new("lanefall").with_extension(board_file::extension(hardware));
        write_to_drive(drive, &name, &board_file::with_firmware(image, hardware)?)?;
        Ok(format!("written with the firmware to the {} at {place}", hardware.title()))
    }

    fn write_whole_file(&self, image: &[u8], path: &Path, board: Hardware) -> Result<String> {
        check_board_extension(path, board)?;
        self.write_file(path, board, &board_file::with_firmware(image, board)?)?;
        let title = if board == Hardware::Microbit { "micro:bit v1 or v2" } else { board.title() };
        Ok(format!("written with the firmware to {}; copy that to a {title}", path.display()))
    }

    fn write_uf2(&self, image: &[u8], path: &Path) -> Result<String> {
        let board = self.board.unwrap_or(Hardware::Pico);
        let firmware = self.firmware.as_ref().map(|elf| elf::read(elf, board)).transpose()?;
        let file = board_file::uf2(image, board, firmware.as_deref().unwrap_or_default())?;
        check_extension(path, Contents::Uf2)?;
        self.write_file(path, board, &file)?;
        Ok(match firmware {
            Some(_) => format!("written to {}, with the firmware", path.display()),
            None => format!(
                "written to {}. The file holds no firmware: for a new board, use --board {} --out FILE",
                path.display(),
                board.name()
            ),
        })
    }

    fn write_file(&self, path: &Path, board: Hardware, contents: &[u8]) -> Result<()> {
        let inputs: Vec<_> = self.firmware.iter().chain([&self.source.agent]).collect();
        write_for_board(path, board, contents, &inputs)
    }

    fn check_board(&self, found: Hardware, place: &str) -> Result<()> {
        self.board.map_or(Ok(()), |wanted| check_board(wanted, found, place))
    }
}

/// Refuses a name for the file that starts a board, if the board would not take a file of that name.
pub(super) fn check_board_extension(path: &Path, board: Hardware) -> Result<()> {
    let extension = board_file::extension(board);
    if path.extension().is_some_and(|given| !given.eq_ignore_ascii_case(extension)) {
        let (path, board) = (path.display(), board.name());
        return Err(Error::input(format!("{path}: the file for `{board}` is a .{extension} file")));
    }
    Ok(())
}

/// Writes a file for a board, but not over one of the `inputs`. The write is atomic, unless the path is
/// on a boot drive.
pub(super) fn write_for_board(
    path: &Path,
    board: Hardware,
    contents: &[u8],
    inputs: &[&PathBuf],
) -> Result<()> {
    atomic::check_spares_agent(path)?;
    let drive = path.parent().map(BootDrive::identify).transpose()?.flatten();
    if let Some((drive, name)) = drive.zip(path.file_name()) {
        check_board(board, drive.hardware, &path.to_string_lossy())?;
        return write_to_drive(&drive, name.as_ref(), contents);
    }
    atomic::check_outputs([&path.to_owned()], inputs.iter().copied())?;
    atomic::write(path, contents)
}

fn write_to_drive(drive: &BootDrive, name: &Path, contents: &[u8]) -> Result<()> {
    if drive.write(name, contents)? == Outcome::Unconfirmed {
        note(format_args!(
            "warning: the {} was not seen to restart; `lanefall device info` shows what it plays",
            drive.hardware.title()
        ));
    }
    Ok(())
}

/// Refuses a board of another kind than `--board` names. `--board microbit` allows both versions.
fn check_board(wanted: Hardware, found: Hardware, place: &str) -> Result<()> {
    if wanted == found || (wanted, found) == (Hardware::Microbit, Hardware::Microbit2) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{place}: that board is a {}, and not a {}; use --board {}",
        found.title(),
        wanted.title(),
        found.name()
    )))
}
