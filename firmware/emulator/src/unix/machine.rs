//! An emulator in a child process. Its standard input and output are the board's serial port, and
//! it takes orders in QMP, QEMU's protocol, of which `pico/main.js` speaks just enough.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Board, POLL, Pico, Terminal};

const GONE: &str = "the emulator has stopped";

pub struct Machine {
    process: Process,
    control: BufReader<UnixStream>,
    scratch: TempDir,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Machine {
    pub fn start(elf: &Path, board: &Board, terminal: &Terminal) -> Result<Self> {
        let scratch = TempDir::new()?;
        let socket = scratch.path().join("control");
        let listener = UnixListener::bind(&socket)?;
        let mut command = match board {
            Board::Microbit => qemu(elf, &socket),
            Board::Pico(options) => rp2040js(elf, &socket, options),
        };
        // In a group of its own, so that Ctrl-C reaches only this process, which then ends it.
        command.stdin(terminal.stdio()?).stdout(terminal.stdio()?).process_group(0);
        #[cfg(target_os = "linux")]
        end_with_parent(&mut command);
        let program = command.get_program().display().to_string();
        let mut process =
            Process(command.spawn().with_context(|| format!("cannot run {program}"))?);

        listener.set_nonblocking(true)?;
        let control = loop {
            match listener.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(POLL),
                accepted => break accepted?.0,
            }
            if let Some(status) = process.0.try_wait()? {
                bail!("{program} did not start ({status})");
            }
        };
        control.set_nonblocking(false)?;
        let mut machine = Self { process, control: BufReader::new(control), scratch };
        machine.execute("qmp_capabilities", &json!({}))?;
        Ok(machine)
    }

    /// Resets the processor and its peripherals. Flash keeps its contents.
    pub fn reset(&mut self) -> Result<()> {
        self.execute("system_reset", &json!({}))
    }

    /// Lets the emulator finish its files, and end.
    pub fn quit(mut self) -> Result<()> {
        self.send("quit", &json!({}))?;
        self.process.0.wait()?;
        Ok(())
    }

    pub fn read_memory(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        let file = self.scratch.path().join("memory");
        self.execute("memsave", &json!({ "val": address, "size": size, "filename": file }))?;
        Ok(fs::read(file)?)
    }

    fn send(&mut self, name: &str, arguments: &Value) -> Result<()> {
        let order = json!({ "execute": name, "arguments": arguments }).to_string() + "\n";
        self.control.get_mut().write_all(order.as_bytes()).context(GONE)
    }

    fn execute(&mut self, name: &str, arguments: &Value) -> Result<()> {
        self.send(name, arguments)?;
        // Greetings and events may come before the answer.
        for line in (&mut self.control).lines() {
            let message: Value = serde_json::from_str(&line.context(GONE)?)?;
            if let Some(error) = message.get("error") {
                bail!("the emulator refused `{name}`: {error}");
            } else if message.get("return").is_some() {
                return Ok(());
            }
        }
        bail!(GONE)
    }
}

fn qemu(elf: &Path, socket: &Path) -> Command {
    let mut command = Command::new("qemu-system-arm");
    command.args(["-M", "microbit", "-display", "none", "-monitor", "none"]);
    command.args(["-chardev", "stdio,id=uart,signal=off", "-serial", "chardev:uart"]);
    command.arg("-qmp").arg(format!("unix:{}", socket.display())).arg("-kernel").arg(elf);
    command
}

fn rp2040js(elf: &Path, socket: &Path, Pico { uf2, display, usb, profile }: &Pico) -> Command {
    let mut command = Command::new("node");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/pico/main.js"));
    let options = json!({
        "elf": elf, "socket": socket, "uf2": uf2, "display": display, "usb": usb, "profile": profile,
    });
    command.arg(options.to_string());
    command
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
