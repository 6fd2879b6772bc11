//! `lanefall export`

use std::path::PathBuf;

use clap::Args;
use lanefall_engine::Image;
use serde::Serialize;

use super::file_names::{Contents, check_extension};
use super::flags::PlayFlags;
use super::idle_flags::{self, Player};
use super::output::{Output, warn_if_hidden};
use crate::error::{Error, Result};
use crate::view::numbers::counted;
use crate::{atomic, device, text};

/// Write an agent's binary image, for `include_bytes!` in your own firmware
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall export dt20 --out agent.bin")]
pub(super) struct Export {
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    source: Source,
}

impl Export {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let image = self.source.image()?;
        atomic::check_outputs([&self.out], [&self.source.agent])?;
        warn_if_hidden(&self.out);
        check_extension(&self.out, Contents::Image)?;
        atomic::write(&self.out, &image)?;
        print_stored(&image, &format!("written to {}", self.out.display()), out)
    }
}

/// An agent, and the settings to store with it.
#[derive(Args)]
pub(super) struct Source {
    /// A built-in agent, an agent file or an image
    pub agent: PathBuf,

    #[command(flatten)]
    play: PlayFlags,
}

impl Source {
    pub fn image(&self) -> Result<Vec<u8>> {
        let (bytes, file) = device::image::make(&self.agent, |own| Ok(self.play.over(own)?))?;
        let image = Image::parse(&bytes).map_err(Error::failed)?;
        let (rules, search) = (image.rules(), image.agent().search());
        let player = file.map_or(Player::with_search(search), |file| Player::of(&file, rules));
        idle_flags::warn_of_search(&self.play, rules, &[player]);
        Ok(bytes)
    }
}

/// The name, size and checksum by which a user can recognise an image.
#[derive(Serialize)]
pub(super) struct Label<'a> {
    name: &'a str,
    bytes: u64,
    crc32: String,
}

impl<'a> Label<'a> {
    pub fn new(name: &'a str, bytes: u64, checksum: u32) -> Self {
        Self { name, bytes, crc32: format!("{checksum:08x}") }
    }

    pub fn text(&self) -> String {
        let (name, bytes) = (text::printable(self.name), counted(self.bytes, "byte"));
        format!("{name} ({bytes}, CRC-32 {})", self.crc32)
    }
}

/// Prints the label of an image, followed by `destination`, which says where it has been put.
pub(super) fn print_stored(image: &[u8], destination: &str, out: &mut Output) -> Result<()> {
    let image = Image::parse(image).map_err(Error::failed)?;
    let label = Label::new(image.name(), image.as_bytes().len() as u64, image.checksum());
    out.print(&label, || format!("{} {destination}.", label.text()))
}
