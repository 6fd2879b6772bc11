//! `lanefall watch`

mod screen;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc;

use clap::Args;
use lanefall_engine::Image;
use lanefall_protocol::PlaySettings;

use super::flags::GameFlags;
use super::idle_flags::{self, Player};
use super::matches::GarbageFlags;
use super::output::{Output, progress_bar};
use crate::AgentFile;
use crate::agent::check_storable;
use crate::agent::pieces::Pieces;
use crate::agent::rules::{RuleOptions, describe};
use crate::device::{self, RemoteDevice};
use crate::error::{Error, Result};
use crate::text::{self, printable};
use crate::view::game_thread::GameThread;
use crate::view::match_thread;
use screen::Screen;

/// Watch an agent play, or a match between two, in the terminal
///
/// Keys: p pauses, s steps, + and - change the speed, space restarts with the next seed, q quits.
/// An agent that presses buttons is shown frame by frame, with its buttons.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  lanefall watch\n  lanefall watch guideline\n  lanefall watch versus guideline\n  lanefall watch --port /dev/ttyACM0"
)]
pub(super) struct Watch {
    /// A built-in agent, an agent file or an image [default: champion, or the agent of --port]
    agent: Option<PathBuf>,

    /// A second agent, which plays a match against the first; neither may be an image
    #[arg(conflicts_with = "port")]
    opponent: Option<PathBuf>,

    /// Let the board on this serial port make the moves, with the agent that it holds
    #[arg(long, value_name = "PORT")]
    port: Option<String>,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    garbage: GarbageFlags,
}

impl Watch {
    pub fn run(self, out: &mut Output) -> Result<()> {
        if let Some((agent, opponent)) = self.agent.clone().zip(self.opponent.clone()) {
            return self.run_match([agent, opponent], out);
        }
        // An image has no room for a sequence of pieces, so only the game's settings get that.
        let storable = |own| {
            let settings = self.game.play.over(own)?;
            let random = RuleOptions { pieces: Some(Pieces::Random), ..RuleOptions::default() };
            let rules = match settings.rules.sequence() {
                Some(_) => random.over(settings.rules)?,
                None => settings.rules,
            };
            Ok(PlaySettings { rules, ..settings })
        };
        let make = |agent: &PathBuf| device::image::make(agent, storable);
        let agent = self.agent.clone().or(self.port.is_none().then(|| "champion".into()));
        let (named, file) = agent.as_ref().map(make).transpose()?.unzip();
        check_terminal(out)?;
        self.garbage.warn_of_no_opponent();
        let mut device = self.port.as_deref().map(RemoteDevice::open).transpose()?;
        let held = device.as_mut().map(|device| {
            let length = device.info.agent.length;
            let bar = progress_bar(u64::from(length), "bytes");
            device.read_image(length as usize, |bytes| bar.inc(bytes as u64))
        });
        let image = held.transpose()?.or(named.clone()).unwrap_or_default();
        let parsed = Image::parse(&image).map_err(Error::failed)?;
        let name = printable(parsed.name());
        if named.is_some_and(|named| !device::image::is_same_agent(&named, &image)) {
            return Err(Error::input(format!(
                "the board holds another agent, `{name}`; flash this one first, or leave it out"
            )));
        }
        let file = file.flatten();
        let own = file.as_ref().filter(|_| device.is_none()).map(AgentFile::play_settings);
        let settings = self.game.play.over(own.unwrap_or(parsed.settings()))?;
        if device.is_some() {
            check_storable(settings.rules)?;
        }
        // The screen shows the preview, so that has an effect at any depth.
        let mut stored = self.game.play.clone();
        stored.rules.preview = None;
        let of_file = file.map(|file| Player::of(&file, settings.rules));
        let player = of_file.unwrap_or(Player::with_search(settings.search));
        idle_flags::warn_of_search(&stored, settings.rules, &[player]);
        idle_flags::warn_of_seed(&self.game, settings.rules);
        let place =
            device.as_ref().map(|device| format!(" on the {}", device.info.hardware.name()));
        let title = format!("{name}{} · {}", place.unwrap_or_default(), describe(settings.rules));

        let game_thread = GameThread { image, settings, setup: self.game.setup(settings), device };
        let ((commands, command_receiver), (snapshot_sender, snapshots)) =
            (mpsc::channel(), mpsc::channel());
        // The thread is never joined, because it may be deep in a search when the user quits.
        std::thread::spawn(move || {
            game_thread
                .serve(&command_receiver, &snapshot_sender)
                .map_err(|error| snapshot_sender.send(Err(error)).is_ok())
        });
        let first = snapshots.recv().map_err(Error::failed)??;
        Screen::open()?.show(&title, first, &commands, &snapshots)
    }

    fn run_match(&self, agents: [PathBuf; 2], out: &Output) -> Result<()> {
        let (files, games) = self.garbage.open(&agents, &self.game, 1)?;
        check_terminal(out)?;
        let (names, title) =
            (agents.map(|agent| text::path(&agent)), describe(games.games.rules()));
        let ((commands, command_receiver), (snapshot_sender, snapshots)) =
            (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            match_thread::serve(&names, &files, games, &command_receiver, &snapshot_sender)
        });
        let first = snapshots.recv().map_err(Error::failed)??;
        Screen::open()?.show(&title, first, &commands, &snapshots)
    }
}

/// Refuses an output that cannot show a game.
fn check_terminal(out: &Output) -> Result<()> {
    let has_escape_codes = std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    if out.is_json() || !io::stdout().is_terminal() || !has_escape_codes {
        return Err(Error::input(
            "`watch` draws on a terminal that has escape codes; `play` prints the moves instead",
        ));
    }
    Ok(())
}
