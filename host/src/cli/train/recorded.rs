//! Finds the games that an agent was trained on, from the command that its file records.

use clap::{Args, Command, FromArgMatches};

use super::flags::TrainFlags;
use crate::AgentFile;
use crate::cli::flags::GameFlags;
use crate::error::{Error, Result};
use crate::train::Settings;

/// The flags that decide the games or their objective, apart from the [`GameFlags`].
const OTHER_FLAGS: [&str; 3] = ["--preset", "--objective", "--output"];

/// Settings with the rules, caps and objective that an agent was trained with. For an agent that `train` did not
/// make, or whose command no longer fits it, they are the defaults of training under its rule set.
pub(in crate::cli) fn settings_of(agent: &AgentFile) -> Result<Settings> {
    let command: String = agent.recorded("command").unwrap_or_default();
    let recorded = command.strip_prefix("lanefall train ").map(game_words);
    let fits = |settings: &Settings| settings.rules().set() == agent.rules().set();
    match recorded.and_then(|words| parse(&words).ok()).filter(fits) {
        Some(settings) => Ok(settings),
        None => parse(&["--rules", agent.rules().set().name()]),
    }
}

/// Picks the method, and the flags that bear on the games, out of the arguments of `train`. The others are
/// left out because they may name files that are gone.
fn game_words(arguments: &str) -> Vec<&str> {
    let game_flags = GameFlags::augment_args(Command::new("train"));
    let is_wanted = |flag: &str| {
        OTHER_FLAGS.contains(&flag)
            || game_flags.get_arguments().any(|known| known.get_long() == flag.strip_prefix("--"))
    };
    let mut is_kept = true;
    let keep = |word: &&str| {
        if word.starts_with("--") {
            is_kept = is_wanted(word);
        }
        is_kept
    };
    arguments.split(' ').filter(keep).collect()
}

fn parse(words: &[&str]) -> Result<Settings> {
    let command = TrainFlags::augment_args(Command::new("train").no_binary_name(true));
    let flags =
        command.try_get_matches_from(words).and_then(|found| TrainFlags::from_arg_matches(&found));
    Ok(flags.map_err(Error::input)?.training(None, false)?.settings()?)
}
