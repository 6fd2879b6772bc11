//! Flags that several commands share.

use std::ffi::OsString;
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::Path;
use std::time::Duration;

use clap::{Args, Parser};
use lanefall_engine::{Backend, Lookahead, Rules, Search};
use lanefall_protocol::{GameSetup, PlaySettings};

use super::output::note;
use super::rule_flags::RuleArgs;
use crate::agent::LOOKAHEADS;
use crate::agent::rules::caps;
use crate::error::{Error, Result};
use crate::{AgentFile, Arena, Games, names, text};

/// Parses the command line, or ends the program with clap's message. That message quotes a wrong
/// argument as it is, so it is escaped here if an argument could command the terminal.
pub(super) fn parse_arguments<T: Parser>(arguments: Vec<OsString>) -> T {
    T::try_parse_from(&arguments).unwrap_or_else(|error| {
        let is_plain = |word: &OsString| word.to_string_lossy().chars().all(text::is_printable);
        if arguments.iter().all(is_plain) || !error.use_stderr() {
            error.exit()
        }
        note(error.render().to_string().trim_end());
        std::process::exit(error.exit_code())
    })
}

/// Makes a parser of whole numbers from `low` to `high`.
pub(super) fn within(low: u64, high: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |number| text::whole_number(number, low, high)
}

/// Reads a length of time such as `90s`, `8h` or `1h 30m`. A bare number is seconds.
pub(super) fn duration(text: &str) -> Result<Duration, String> {
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = bare.or_else(|| humantime::parse_duration(text).ok());
    let advice = "it must be a length of time above zero, such as 90s, 20m or 8h";
    duration.filter(|duration| !duration.is_zero()).ok_or_else(|| advice.into())
}

fn depth(text: &str) -> Result<Search, String> {
    let depth = within(1, Search::MAX_DEPTH.into())(text)?;
    Search::to_depth(depth as u8).map_err(|error| error.to_string())
}

fn backend(name: &str) -> Result<Backend, String> {
    let named = Backend::available().map(|backend| (backend.name(), backend));
    let table: Vec<_> = [("auto", Backend::detect())].into_iter().chain(named).collect();
    names::look_up("back end", name, &table)
}

/// The rules, and how an agent searches.
#[derive(Args, Clone)]
#[command(next_help_heading = "Game")]
pub(super) struct PlayFlags {
    #[command(flatten)]
    pub rules: RuleArgs,

    /// Pieces placed for each decision; 1 is greedy [default: the agent's own, or 1]
    #[arg(long, value_name = "N", value_parser = depth)]
    pub depth: Option<Search>,

    /// How unknown pieces count: mean or worst; or queue, for a beam search through the known pieces alone [default: the agent's own, or mean]
    #[arg(long, value_name = "HOW", value_parser = |n: &str| names::look_up("lookahead", n, &LOOKAHEADS))]
    pub lookahead: Option<Lookahead>,

    /// Search on from only the N placements of each position that are best at depth 1, or with `--lookahead queue` the N best positions of each ply; 0 is up to 68 [default: the agent's own, or 0]
    #[arg(long, value_name = "N", value_parser = within(0, u8::MAX.into()))]
    pub beam: Option<u64>,
}

impl PlayFlags {
    /// Applies the flags to an agent's own rules.
    pub fn rules(&self, own: Rules) -> Result<Rules> {
        self.rules.over(own).map_err(Error::input)
    }

    /// Applies the flags to an agent's own search settings.
    pub fn search(&self, own: Search) -> Search {
        let beam = self.beam.map_or(own.beam(), |beam| NonZeroU8::new(beam as u8));
        let lookahead = self.lookahead.unwrap_or(own.lookahead());
        self.depth.unwrap_or(own).with_lookahead(lookahead).with_beam(beam)
    }

    /// Applies the flags to an image's own rules and search.
    pub fn settings(&self, own: PlaySettings) -> Result<PlaySettings> {
        Ok(PlaySettings { rules: self.rules(own.rules)?, search: self.search(own.search) })
    }

    /// Opens an agent, and applies the flags to its search settings.
    pub fn open(&self, agent: &Path) -> Result<AgentFile> {
        let file = AgentFile::open(agent)?;
        let search = self.search(file.search());
        Ok(file.with_search(search))
    }
}

/// Which games are played, and how.
#[derive(Args)]
#[command(next_help_heading = "Game")]
pub(super) struct GameFlags {
    #[command(flatten)]
    pub play: PlayFlags,

    /// Picks the pieces [default: 0]
    #[arg(long, value_name = "N", value_parser = within(0, u64::MAX))]
    pub seed: Option<u64>,

    /// Stop a game after this many pieces
    #[arg(long, value_name = "N", value_parser = within(1, u64::MAX))]
    pub max_pieces: Option<u64>,

    /// Stop a game after this many lines
    #[arg(long, value_name = "N", value_parser = within(1, u64::MAX))]
    pub max_lines: Option<u64>,
}

impl GameFlags {
    /// The message that asks a board to play game 0 of the seed.
    pub fn setup(&self, settings: PlaySettings) -> GameSetup {
        GameSetup {
            settings: settings.to_bytes(),
            seed: self.seed.unwrap_or_default(),
            max_pieces: self.max_pieces.unwrap_or(u64::MAX),
            max_lines: self.max_lines.unwrap_or(u64::MAX),
        }
    }

    /// The first `count` test games of the seed. Their rules are the agents' own with the flags applied,
    /// and every agent must be able to play by them.
    pub fn games(&self, files: &[AgentFile], count: u64) -> Result<Games> {
        let own = files.first().map_or(Rules::default(), AgentFile::rules);
        if let Some(other) =
            files.iter().find(|file| file.rules() != own && self.play.rules.rules.is_none())
        {
            let (own, other) = (own.set(), other.rules().set());
            return Err(Error::input(format!(
                "the agents are for `{own}` and for `{other}`; choose with --rules"
            )));
        }
        let caps = caps(self.max_pieces, self.max_lines);
        let rules = self.play.rules(own)?;
        files.iter().try_for_each(|file| file.check_rules(rules))?;
        Ok(Games::new(rules, self.seed.unwrap_or(0), count).with_caps(caps))
    }
}

/// How the work is done. Nothing here changes a result.
#[derive(Args)]
#[command(next_help_heading = "Work")]
pub(super) struct WorkFlags {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = within(1, 1024))]
    threads: Option<u64>,

    /// The instruction set: auto, scalar, or one that `lanefall bench` lists [default: auto]
    #[arg(long, value_name = "NAME", value_parser = backend)]
    pub simd: Option<Backend>,
}

impl WorkFlags {
    pub fn threads(&self) -> Option<NonZeroUsize> {
        self.threads.and_then(|threads| NonZeroUsize::new(threads as usize))
    }

    pub fn backend(&self) -> Backend {
        self.simd.unwrap_or_else(Backend::detect)
    }

    pub fn arena(&self) -> Result<Arena> {
        Arena::new(self.threads())
    }
}
