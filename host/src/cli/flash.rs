//! `lanefall flash`

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::export::{Source, print_stored};
use super::output::{Output, progress_bar};
use crate::atomic;
use crate::device::{RemoteDevice, uf2};
use crate::error::Result;

/// Store an agent on a board
#[derive(Args)]
#[command(group = ArgGroup::new("destination").required(true))]
#[command(after_help = "Examples:
  lanefall flash agent.toml --port /dev/ttyACM0
  lanefall flash agent.toml --uf2 agent.uf2")]
pub(super) struct Flash {
    /// Send it to the micro:bit on this serial port, and read it back
    #[arg(long, value_name = "PORT", group = "destination")]
    port: Option<String>,

    /// Write a file to drop on a Pico's USB drive
    #[arg(long, value_name = "FILE", group = "destination")]
    uf2: Option<PathBuf>,

    /// Put this firmware in the UF2 as well, for a new Pico
    #[arg(long, value_name = "ELF", conflicts_with = "port")]
    firmware: Option<PathBuf>,

    #[command(flatten)]
    source: Source,
}

impl Flash {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let image = self.source.image()?;
        if let Some(port) = &self.port {
            let mut device = RemoteDevice::open(port)?;
            let bar = progress_bar(2 * image.len() as u64, "bytes");
            device.store(&image, |bytes| bar.inc(bytes as u64))?;
            drop(bar);
            print_stored(&image, &format!("stored on {port}, and read back"), out)?;
        }
        if let Some(path) = &self.uf2 {
            atomic::check_outputs([path], self.firmware.iter().chain([&self.source.agent]))?;
            atomic::write(path, &uf2::for_pico(&image, self.firmware.as_deref())?)?;
            let with = if self.firmware.is_some() { ", with the firmware" } else { "" };
            print_stored(&image, &format!("written to {}{with}", path.display()), out)?;
        }
        Ok(())
    }
}
