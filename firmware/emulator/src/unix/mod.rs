//! The command line and the main loop.

mod log;
mod machine;
mod terminal;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1};

use log::Log;
use machine::Machine;
use terminal::Terminal;

const POLL: Duration = Duration::from_millis(50);

/// Runs firmware in an emulator. Prints the path of its serial port, and then its log on standard
/// error. SIGUSR1 presses the reset button.
#[derive(Parser)]
struct CommandLine {
    /// The firmware
    elf: PathBuf,

    #[command(subcommand)]
    board: Board,
}

#[derive(Subcommand)]
enum Board {
    /// The BBC micro:bit v1, in QEMU
    #[command(override_usage = "firmware/emulate microbit")]
    Microbit,
    /// The Raspberry Pi Pico, in rp2040js
    #[command(override_usage = "firmware/emulate pico [OPTIONS]")]
    Pico(Pico),
}

#[derive(Args)]
struct Pico {
    /// Drop this file on the Pico, at the start and at every reset
    #[arg(long, value_name = "FILE", value_parser = existing_file)]
    uf2: Option<PathBuf>,

    /// Attach a display, and write each picture that it shows to this file
    #[arg(long, value_name = "FILE")]
    display: Option<PathBuf>,

    /// Connect the pseudo-terminal to USB serial instead of the UART
    #[arg(long)]
    usb: bool,

    /// Count the cycles of each instruction, and write the totals by address to this file at the end
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
}

fn existing_file(path: &str) -> io::Result<PathBuf> {
    fs::metadata(path).map(|_| path.into())
}

pub fn main() -> ExitCode {
    let Err(error) = run(&CommandLine::parse()) else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

fn run(CommandLine { elf: path, board }: &CommandLine) -> Result<()> {
    let (stop, reset) = (flag(&[SIGHUP, SIGINT, SIGTERM])?, flag(&[SIGUSR1])?);
    let elf = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let table = defmt_decoder::Table::parse(&elf)?.context("the firmware has no defmt table")?;
    let mut log = Log::new(&elf, &table)?;

    let terminal = Terminal::open().context("cannot open a pseudo-terminal")?;
    let mut machine = Machine::start(path, board, &terminal)?;
    writeln!(io::stdout(), "{}", terminal.path)?;

    while !stop.load(Ordering::Relaxed) {
        log.print_new(&mut machine)?;
        if reset.swap(false, Ordering::Relaxed) {
            machine.reset()?;
            log.rewind();
        }
        terminal.release()?;
        thread::sleep(POLL);
    }
    machine.quit()
}

/// A flag that these signals raise.
fn flag(signals: &[i32]) -> Result<Arc<AtomicBool>> {
    let flag = Arc::default();
    for &signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}
