//! The emulators, each in a child process.

mod node;
mod qemu;
mod renode;

use std::io::ErrorKind;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, bail};

use super::terminal::Terminal;
use super::{Board, Options, POLL, Trace};

const GONE: &str = "the emulator has stopped";

/// An emulated board. It starts with blank flash, and runs once it has been given something.
pub trait Machine {
    /// Writes the start of flash as a debug probe would, and resets the board.
    fn load(&mut self, contents: &[u8]) -> Result<()>;

    /// Does what the board does with a file that is copied to its drive, and resets it.
    fn drop_file(&mut self, path: &Path) -> Result<()>;

    /// Resets the processor and its peripherals. Flash keeps its contents.
    fn reset(&mut self) -> Result<()>;

    /// Reads RAM.
    fn read_memory(&mut self, address: u32, size: u32) -> Result<Vec<u8>>;

    /// Drives a pin from outside, as a button does.
    fn set_pin(&mut self, pin: u8, is_high: bool) -> Result<()>;

    /// Lets the emulator finish its files, and end.
    fn quit(&mut self) -> Result<()>;
}

/// Starts the board's emulator, and also gives its serial port.
pub fn start(options: &Options, trace: &Arc<Trace>) -> Result<(Box<dyn Machine>, Terminal)> {
    if options.board == Board::Microbit2 {
        let (machine, terminal) = renode::Renode::start(trace, options.revision)?;
        return Ok((Box::new(machine), terminal));
    }
    let (terminal, serial) = Terminal::create().context("cannot open a pseudo-terminal")?;
    Ok(match options.board.is_pico() {
        true => (Box::new(node::Node::start(options, serial)?), terminal),
        false => (Box::new(qemu::Qemu::start(trace, serial)?), terminal),
    })
}

/// A child process that ends with this one.
struct Process(Child);

impl Process {
    fn spawn(command: &mut Command) -> Result<Self> {
        // In a group of its own, so that Ctrl-C reaches only this process, which then ends it.
        command.process_group(0);
        #[cfg(target_os = "linux")]
        end_with_parent(command);
        let program = command.get_program().display().to_string();
        Ok(Self(command.spawn().with_context(|| format!("cannot run {program}"))?))
    }

    /// Waits for the process to connect to a socket.
    fn accept(&mut self, listener: &UnixListener) -> Result<UnixStream> {
        listener.set_nonblocking(true)?;
        let stream = loop {
            match listener.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(POLL),
                accepted => break accepted?.0,
            }
            if let Some(status) = self.0.try_wait()? {
                bail!("the emulator did not start ({status})");
            }
        };
        stream.set_nonblocking(false)?;
        Ok(stream)
    }

    fn wait(&mut self) -> Result<()> {
        Ok(self.0.wait().map(drop)?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Leaves no emulator running even if this process is killed outright.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only the child can ask for this, between fork and exec")]
fn end_with_parent(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};

    let request = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: That is one system call, which takes no lock and allocates nothing.
    unsafe { command.pre_exec(request) };
}
