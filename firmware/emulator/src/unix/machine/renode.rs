//! The micro:bit v2, in Renode. It takes commands on standard input, and makes its own
//! pseudo-terminal.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::{Board, GONE, Machine, Process, Terminal, Trace};
use crate::unix::hex;
use crate::unix::trace::hexadecimal;

const FLASH_SIZE: usize = 512 << 10;

const FICR_REVISION: u32 = 0x1000_0134;

/// The first revision of the chip that locks its debug port at reset.
const LOCKING_REVISION: u8 = 2;

/// The peripherals whose writes are traced, by their names in `microbit2.repl`.
const TRACED: [(&str, u32); 8] = [
    ("clock", 0x4000_0000),
    ("uart0", 0x4000_2000),
    ("timer0", 0x4000_8000),
    ("timer1", 0x4000_9000),
    ("wdt", 0x4001_0000),
    ("nvmc", 0x4001_e000),
    ("gpio0", 0x5000_0500),
    ("gpio1", 0x5000_0800),
];

/// A command that Renode does not have. It is sent after each real command, and Renode's complaint
/// about it marks the end of the real one's answer.
const END_MARK: &str = "end-of-answer";

pub struct Renode {
    process: Process,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
    scratch: TempDir,
}

impl Renode {
    pub fn start(trace: &Arc<Trace>, revision: Option<u8>) -> Result<(Self, Terminal)> {
        let (scratch, installation) = (TempDir::new()?, installation()?);
        let mut process = Process::spawn(
            Command::new(installation.join("bin/renode"))
                .args(["--console", "--disable-gui", "--plain", "--hide-log"])
                .env("CONDA_PREFIX", &installation)
                .env("DOTNET_ROOT", installation.join("lib/dotnet"))
                // Renode keeps its settings, its history and its scratch files in these.
                .envs(["XDG_CONFIG_HOME", "TMPDIR"].map(|name| (name, scratch.path())))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped()),
        )?;
        trace.follow(process.0.stderr.take().context(GONE)?, "write ", parse_write);
        let commands = process.0.stdin.take().context(GONE)?;
        let answers = BufReader::new(process.0.stdout.take().context(GONE)?);
        let link = scratch.path().join("serial");
        let mut machine = Self { process, commands, answers, scratch };

        let platform = concat!(env!("CARGO_MANIFEST_DIR"), "/microbit2.repl");
        machine.ask("mach create")?;
        machine.ask(&format!("machine LoadPlatformDescription {platform:?}"))?;
        let revision = revision.unwrap_or(LOCKING_REVISION);
        machine.ask(&format!("sysbus WriteDoubleWord {FICR_REVISION} {revision}"))?;
        machine.ask(&format!("emulation CreateUartPtyTerminal \"serial\" {link:?}"))?;
        machine.ask("connector Connect sysbus.uart0 serial")?;
        for (name, base) in TRACED.into_iter().filter(|_| trace.is_wanted) {
            let line = format!("'write %#x %#x' % ({base} + offset, value)");
            let hook = format!("import System; System.Console.Error.WriteLine({line})");
            machine.ask(&format!("sysbus SetHookBeforePeripheralWrite sysbus.{name} {hook:?}"))?;
        }
        let terminal = Terminal::attach(fs::read_link(link)?.display().to_string())?;
        Ok((machine, terminal))
    }

    /// Gives a command, and gets its answer without the prompts.
    fn ask(&mut self, command: &str) -> Result<String> {
        self.commands.write_all(format!("{command}\n{END_MARK}\n").as_bytes()).context(GONE)?;
        let mut answer = String::new();
        for line in (&mut self.answers).lines() {
            let line = line.context(GONE)?;
            if line.contains(&format!("device: {END_MARK}")) {
                ensure!(!answer.to_lowercase().contains("error"), "Renode said: {answer}");
                return Ok(answer);
            } else if !line.trim_start().starts_with('(') {
                answer += &line;
            }
        }
        bail!(GONE)
    }
}

/// Where `firmware/setup` puts Renode.
fn installation() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no home folder")?.join("lanefall/renode-1.16.1"))
}

fn parse_write(line: &str) -> Option<(u32, u32)> {
    let (address, value) = line.split_once(' ')?;
    Some((hexadecimal(address)?, hexadecimal(value)?))
}

impl Machine for Renode {
    fn load(&mut self, contents: &[u8]) -> Result<()> {
        let (file, mut flash) = (self.scratch.path().join("flash"), contents.to_vec());
        flash.resize(FLASH_SIZE, 0xff);
        fs::write(&file, flash)?;
        self.ask("pause")?;
        self.ask(&format!("sysbus LoadBinary {file:?} 0"))?;
        self.reset()
    }

    fn drop_file(&mut self, path: &Path) -> Result<()> {
        self.load(&hex::flash_contents(path, Board::Microbit2)?)
    }

    fn reset(&mut self) -> Result<()> {
        ["pause", "machine Reset", "cpu VectorTableOffset 0", "start"]
            .into_iter()
            .try_for_each(|command| self.ask(command).map(drop))
    }

    fn read_memory(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        let answer = self.ask(&format!("sysbus ReadBytes {address} {size}"))?;
        let words = answer.split(|c: char| !c.is_ascii_alphanumeric());
        Ok(words.filter_map(hexadecimal).map(|byte| byte as u8).collect())
    }

    fn set_pin(&mut self, pin: u8, is_high: bool) -> Result<()> {
        self.ask(&format!("sysbus.gpio0 OnGPIO {pin} {is_high}")).map(drop)
    }

    fn quit(&mut self) -> Result<()> {
        writeln!(self.commands, "quit").context(GONE)?;
        self.process.wait()
    }
}
