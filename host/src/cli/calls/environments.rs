//! The settings of an environment, from keywords.

use clap::Args;
use lanefall_engine::{RuleSet, Rules};

use super::keywords::{Keyword, parse};
use crate::agent::rules::caps;
use crate::cli::flags::within;
use crate::cli::rule_flags::RuleArgs;
use crate::environment::{Control, Observation, OnIllegal, Reward, Settings};
use crate::error::{Error, Result};
use crate::names;

const REWARDS: [(&str, Reward); 2] = [("lines", Reward::Lines), ("score", Reward::Score)];
const ON_ILLEGAL: [(&str, OnIllegal); 2] =
    [("terminate", OnIllegal::Terminate), ("raise", OnIllegal::Refuse)];

#[derive(Args)]
struct EpisodeFlags {
    #[command(flatten)]
    rules: RuleArgs,

    #[arg(long, value_parser = |name: &str| names::look_up("reward", name, &REWARDS))]
    reward: Option<Reward>,

    #[arg(long, value_parser = within(1, u64::MAX))]
    max_pieces: Option<u64>,

    #[arg(long, value_parser = within(1, u64::MAX))]
    max_lines: Option<u64>,

    #[arg(long, value_parser = within(1, u64::MAX))]
    max_episode_steps: Option<u64>,
}

#[derive(Args)]
struct PlacementFlags {
    #[command(flatten)]
    episode: EpisodeFlags,

    #[arg(long, value_parser = |name: &str| names::look_up("choice", name, &ON_ILLEGAL))]
    on_illegal: Option<OnIllegal>,
}

impl EpisodeFlags {
    fn settings(&self, usual: RuleSet, control: Control) -> Result<Settings> {
        let rules = self.rules.over(Rules::new(usual)).map_err(Error::input)?;
        if rules.reaction_frames() > 0 {
            return Err(Error::input(
                "reaction_frames: an environment always shows the next piece at once",
            ));
        }
        let defaults = Settings::new(rules, control);
        Ok(Settings {
            caps: caps(self.max_pieces, self.max_lines),
            max_steps: self.max_episode_steps.unwrap_or(defaults.max_steps),
            reward: self.reward.unwrap_or(defaults.reward),
            ..defaults
        })
    }
}

/// The settings of an environment whose actions are placements. Its rules are classic by default.
pub fn placement_settings(observation: Observation, keywords: &[Keyword]) -> Result<Settings> {
    let PlacementFlags { episode, on_illegal } = parse(keywords)?;
    let settings = episode.settings(RuleSet::Classic, Control::Placements(observation))?;
    Ok(Settings { on_illegal: on_illegal.unwrap_or(settings.on_illegal), ..settings })
}

/// The settings of an environment whose actions are buttons. Its rules are the NES's by default.
pub fn button_settings(keywords: &[Keyword]) -> Result<Settings> {
    parse::<EpisodeFlags>(keywords)?.settings(RuleSet::Nes, Control::Buttons)
}
