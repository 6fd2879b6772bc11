//! The pseudo-terminal that stands in for a serial port.

use std::os::fd::OwnedFd;
use std::process::Stdio;

use anyhow::Result;
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

pub struct Terminal {
    pub path: String,
    board_end: OwnedFd,
    /// Held open, so that the board's end does not hang up between one client and the next.
    client_end: OwnedFd,
}

impl Terminal {
    pub fn open() -> Result<Self> {
        let board_end = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        pty::grantpt(&board_end)?;
        pty::unlockpt(&board_end)?;
        let path = pty::ptsname(&board_end, [])?.into_string()?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let client_end = rustix::fs::open(&path, flags, Mode::empty())?;

        let mut settings = termios::tcgetattr(&client_end)?;
        settings.make_raw();
        termios::tcsetattr(&client_end, OptionalActions::Now, &settings)?;
        Ok(Self { path, board_end, client_end })
    }

    /// The board's end, for an emulator's standard input or output.
    pub fn stdio(&self) -> Result<Stdio> {
        Ok(self.board_end.try_clone()?.into())
    }

    /// Undoes the exclusive mode that a killed client leaves behind. A real port does that when
    /// it is last closed, but this one never is.
    pub fn release(&self) -> Result<()> {
        Ok(termios::ioctl_tiocnxcl(&self.client_end)?)
    }
}
