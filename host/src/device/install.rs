//! Puts the firmware and an agent on a board through its drive, and proves that they arrived.
//!
//! A write to a boot drive proves nothing. It may succeed though the board dropped the blocks, and fail
//! because the board restarted. So the proof is what the board then says on its serial port.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{slice, thread};

use lanefall_engine::Image;
use lanefall_protocol::{Hardware, Info};

use super::drive::BootDrive;
use super::firmware::{BUNDLED_VERSION, Firmware};
use super::{RemoteDevice, board_file, discovery};
use crate::error::{Error, Message, Result, message};
use crate::text::printable;

/// How long to wait for the proof. A micro:bit that has missed a block waits 20 seconds for it, and only
/// then reports the failure.
pub(crate) const USUAL_WAIT: Duration = Duration::from_secs(30);

/// How long a drive may stay after its board has the file. A micro:bit's stays for half a second. A drive
/// that was mounted by hand seems to stay for ever.
const RESTART_TIMEOUT: Duration = Duration::from_secs(5);

/// How long to wait for one answer. No search keeps a board silent for much longer.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

const POLL: Duration = Duration::from_millis(100);

/// What to put on a board, and where to look for the proof.
pub(crate) struct Installation<'a> {
    pub drive: &'a BootDrive,
    pub image: &'a [u8],
    /// An ELF file to use in place of the bundled firmware. Its version is unknown, and is not compared.
    pub firmware: Option<&'a Path>,
    /// The board's serial port, if it is not to be found by its USB id.
    pub port: Option<&'a str>,
    pub wait: Duration,
}

impl Installation<'_> {
    /// Writes the file, and returns the serial port on which the board has confirmed what it runs.
    pub fn run(&self) -> Result<String> {
        let &Self { drive, image, .. } = self;
        let firmware = match self.firmware {
            Some(path) => Firmware::load(path, drive.hardware)?,
            None => Firmware::bundled(drive.hardware)?,
        };
        let contents = board_file::encode(image, slice::from_ref(&firmware))?;
        let name = Path::new("lanefall").with_extension(board_file::extension(drive.hardware));

        let earlier_ports = discovery::board_ports().unwrap_or_default();
        let mut has_earlier_failure = drive.failure().is_some();
        let write_error = drive.write(&name, &contents)?;

        let start = Instant::now();
        // Until the board restarts, its old firmware may still answer.
        while drive.is_present() && start.elapsed() < RESTART_TIMEOUT.min(self.wait) {
            thread::sleep(POLL);
        }
        let mut has_left = false;
        let (doubt, failure) = loop {
            has_left |= !drive.is_present();
            let doubt = match self.ask(&earlier_ports) {
                Ok(port) => return Ok(port),
                Err(doubt) => doubt,
            };
            // The report of an earlier failure stays until the drive has gone and come back.
            let failure = drive.failure();
            has_earlier_failure &= failure.is_some() && !has_left;
            if failure.is_some() && !has_earlier_failure || start.elapsed() >= self.wait {
                break (doubt, failure);
            }
            thread::sleep(POLL);
        };

        let (title, place) = (drive.hardware.title(), drive.path.display());
        let facts = [
            write_error.map(|error| format!("The write ended with an error: {error}.")),
            (!has_left).then(|| "The board was not seen to restart.".into()),
            failure.map(|failure| format!("Its FAIL.TXT says: {failure}")),
        ];
        let facts: String = facts.iter().flatten().map(|fact| format!("\n  {fact}")).collect();
        Err(Error::Failed(message!(
            "the {title} at {place} did not confirm that it has the agent: " (doubt.message())
            "{facts}\n  " (self.advice())
        )))
    }

    /// Asks the board once what it runs, and returns its port if that is what was written.
    fn ask(&self, earlier_ports: &[discovery::BoardPort]) -> Result<String> {
        let port = match self.port {
            Some(port) => port.to_owned(),
            None => discovery::port_of(self.drive, earlier_ports)?,
        };
        let Info { hardware, version, agent, .. } =
            RemoteDevice::open_within(&port, ANSWER_TIMEOUT)?.info;
        let checksum = Image::parse(self.image).map_err(Error::failed)?.checksum();
        let difference = if hardware != self.drive.hardware {
            format!("is a {}", hardware.title())
        } else if self.firmware.is_none() && version != BUNDLED_VERSION {
            format!("runs firmware {}, and not {BUNDLED_VERSION}", printable(&version))
        } else if let Some(problem) = agent.fallback {
            format!("has no valid agent: {problem}")
        } else if agent.checksum != checksum {
            let (name, theirs) = (printable(&agent.name), agent.checksum);
            format!("plays `{name}`, whose CRC-32 is {theirs:08x} and not {checksum:08x}")
        } else {
            return Ok(port);
        };
        Err(Error::failed(format!("the board on {port} {difference}")))
    }

    fn advice(&self) -> Message {
        let again = match self.drive.hardware {
            Hardware::Pico | Hardware::Pico2 => {
                "Check the cable, hold BOOTSEL while you plug the board in, and flash again."
            }
            // A micro:bit drops each block that comes out of order: see ARMmbed/DAPLink#1083 and #783.
            Hardware::Microbit | Hardware::Microbit2 => {
                "Unplug the board, plug it in and flash again. If transfers keep timing out, update the \
                 board's interface firmware from microbit.org, and macOS 15 to 15.3.1 or later."
            }
        };
        match self.port {
            Some(_) => again.into(),
            None => message!(
                "{again}\n  If the board plays but its port is not found, as with an emulator, give both "
                [drive] " and " [port] "."
            ),
        }
    }
}
