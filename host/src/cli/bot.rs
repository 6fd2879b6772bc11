//! `lanefall-tbp`

use std::cell::OnceCell;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver};

use clap::Parser;
use lanefall_engine::{RuleSet, Rules};

use super::arguments::Flags;
use super::flags::parse_arguments;
use super::output::{Output, note};
use crate::agent::rules::RuleOptions;
use crate::error::{Error, InputError, Result};
use crate::formats::tbp::{Bot, Response, USUAL_MOVES, Waiting};
use crate::options::{settings, within};
use crate::{AgentFile, text};

/// A bot for the Tetris Bot Protocol, on standard input and output.
#[derive(Parser)]
#[command(name = "lanefall-tbp", version, max_term_width = 100)]
struct CommandLine {
    /// A built-in agent or an agent file
    #[arg(long, env = "LANEFALL_AGENT", hide_env_values = true, default_value = "versus")]
    agent: PathBuf,

    /// Think only when asked for a move, so that the same messages always get the same answers
    #[arg(long)]
    no_ponder: bool,

    #[command(flatten)]
    frontend: Flags<FrontendOptions>,
}

settings! {
    /// What the protocol does not tell of a frontend.
    struct FrontendOptions under "Options" {
        /// Suggest at most this many moves, best first; 1 suits a frontend that plays the last
        moves: usize = USUAL_MOVES => within(1..=1000),
        /// The frontend counts any piece that locks where it cannot move as a spin
        all_spin: Option<bool> = None,
        /// The frontend lets a piece turn by 180° in one press
        half_turns: Option<bool> = None,
    }
}

/// A line of input, or why it is not one. The outer error ends the input.
type Line = io::Result<Result<String, InputError>>;

/// Runs the `lanefall-tbp` command, whose exit statuses mean what those of `lanefall` do.
pub fn run() -> ExitCode {
    let command_line = parse_arguments::<CommandLine>(std::env::args_os().collect());
    super::status(command_line.serve(&mut Output::new(false))).into()
}

impl CommandLine {
    /// The frontend deals the pieces and allows the hold, so of an agent's rules only its spins and turns count.
    fn rules(&self, own: Rules) -> Result<Rules, InputError> {
        let options = RuleOptions {
            rules: Some(RuleSet::Guideline),
            all_spin: self.frontend.all_spin.or(Some(own.has_all_spin())),
            half_turns: self.frontend.half_turns.or(Some(own.has_half_turns())),
            ..RuleOptions::default()
        };
        options.rules()
    }

    /// Passes each line of standard input to the bot, and prints its answers.
    fn serve(&self, out: &mut Output) -> Result<()> {
        let file = AgentFile::open(&self.agent)?;
        let rules = self.rules(file.rules())?;
        file.check_rules(rules)?;
        let (bot, mut response) = Bot::new(file.agent(), rules);
        let mut bot = bot.with_most_moves(self.frontend.moves);
        let lines = read_lines();
        for number in 1u64.. {
            match response {
                Response::Nothing => {}
                Response::Say(line) => out.text(line).and_then(|()| out.flush())?,
                Response::Warn(cause) => {
                    note(format_args!("warning: line {}: {cause}", number - 1));
                }
                Response::Quit => break,
            }
            let line = if self.no_ponder { lines.recv().ok() } else { ponder(&mut bot, &lines) };
            let Some(line) = line.transpose().map_err(Error::failed)? else { break };
            let heard = line.and_then(|line| {
                if line.trim().is_empty() { Ok(Response::Nothing) } else { bot.hear(&line) }
            });
            response = heard.unwrap_or_else(|cause| {
                note(format_args!("ignored line {number}: {cause}"));
                Response::Nothing
            });
        }
        Ok(())
    }
}

/// Reads standard input on a thread of its own, which stays only a few lines ahead.
fn read_lines() -> Receiver<Line> {
    let (sender, lines) = mpsc::sync_channel(4);
    // The thread is never joined, because it may be waiting for input when the bot is told to quit.
    std::thread::spawn(move || {
        let mut input = text::Lines::new(io::stdin());
        while input.read().transpose().is_some_and(|line| sender.send(line).is_ok()) {}
    });
    lines
}

/// Lets the bot think until the next line comes, and returns that. Returns `None` at the end of the input.
fn ponder(bot: &mut Bot<'_>, lines: &Receiver<Line>) -> Option<Line> {
    let next = OnceCell::new();
    let waiting = || {
        let (_, waiting) = match next.get() {
            Some(next) => next,
            None => match lines.try_recv() {
                Err(mpsc::TryRecvError::Empty) => return Waiting::Nothing,
                line => next.get_or_init(|| {
                    let waiting = if let Ok(Ok(Ok(text))) = &line {
                        Waiting::of(text)
                    } else {
                        Waiting::Other
                    };
                    (line.ok(), waiting)
                }),
            },
        };
        *waiting
    };
    while waiting() == Waiting::Nothing && bot.think(&waiting) {}
    next.into_inner().map_or_else(|| lines.recv().ok(), |(line, _)| line)
}
