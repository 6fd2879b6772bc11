//! The flags that choose the rules.

use clap::Args;
use lanefall_engine::{RuleSet, Rules};

use crate::agent::pieces::{parse_sequence, parse_set};
use crate::agent::rules::{RuleFlags, rule_set};

fn height(text: &str) -> Result<u8, &'static str> {
    let height = text.parse().ok().filter(|height| Rules::HEIGHTS.contains(height));
    height.ok_or("it must be a whole number from 4 to 20")
}

/// Parses the command line into [`RuleFlags`], which says what the flags mean.
#[derive(Args, Clone)]
#[command(next_help_heading = "Game")]
pub(super) struct RuleArgs {
    /// The rule set: classic, marathon, nes or guideline [default: the agent's own, or classic; in a match, guideline]
    #[arg(long, value_name = "NAME", value_parser = |n: &str| rule_set(n).map(|set| set.to_string()))]
    pub rules: Option<String>,

    /// Rows of a classic board, from 4 to 20 [default: 20; for training, 10]
    #[arg(long, value_name = "N", value_parser = height)]
    height: Option<u8>,

    /// Coming pieces that are known, up to 6 [default: 0; nes: 1; guideline: 5, or 4 in a match]
    #[arg(long, value_name = "N")]
    pub preview: Option<u8>,

    /// Let a piece be put aside for later [default: under guideline]
    #[arg(long, conflicts_with = "no_hold")]
    pub hold: bool,

    /// Play without hold
    #[arg(long)]
    no_hold: bool,

    /// Under nes and guideline, leave out tucks and spins
    #[arg(long)]
    no_tucks: bool,

    /// Under guideline, let a piece turn by 180° in one press
    #[arg(long)]
    half_turns: bool,

    /// Under guideline, count any piece that locks where it cannot move as a spin
    #[arg(long, conflicts_with = "no_tucks")]
    all_spin: bool,

    /// The first level under nes: 0 to 19, 29 or 39 [default: 18]
    #[arg(long, value_name = "N")]
    pub level: Option<u8>,

    /// Taps a second under nes: 10, 12, 15, 20 or 30 [default: 12]
    #[arg(long, value_name = "N")]
    tap_hz: Option<u8>,

    /// Under nes, the frames of a piece's fall before the agent may use the next piece [default: 0]
    #[arg(long, value_name = "N")]
    pub reaction_frames: Option<u8>,

    /// Under nes, make a piece fall two rows a frame from level 39
    #[arg(long)]
    pub double_killscreen: bool,

    /// Under nes, deal T, Z, S, J, L, O and I over and over
    #[arg(long)]
    pub cycle: bool,

    /// Deal this sequence of pieces, such as TIOSZJL, over and over
    #[arg(long, value_name = "LETTERS", conflicts_with_all = ["cycle", "piece_set"])]
    #[arg(value_parser = |letters: &str| parse_sequence(letters).map(|_| letters.to_owned()))]
    pub pieces: Option<String>,

    /// Draw uniformly from these pieces alone; SZ gives SZ-Tetris
    #[arg(long, value_name = "LETTERS", conflicts_with = "cycle")]
    #[arg(value_parser = |letters: &str| parse_set(letters).map(|_| letters.to_owned()))]
    pub piece_set: Option<String>,
}

impl RuleArgs {
    fn flags(&self) -> RuleFlags {
        let Self {
            rules,
            height,
            preview,
            hold,
            no_hold,
            no_tucks,
            half_turns,
            all_spin,
            level,
            tap_hz,
            reaction_frames,
            double_killscreen,
            cycle,
            pieces,
            piece_set,
        } = self.clone();
        RuleFlags {
            rules,
            height,
            preview,
            hold,
            no_hold,
            no_tucks,
            half_turns,
            all_spin,
            level,
            tap_hz,
            reaction_frames,
            double_killscreen,
            cycle,
            pieces,
            piece_set,
        }
    }

    /// The rule set that `--rules` names, or else `own`.
    pub fn set(&self, own: RuleSet) -> Result<RuleSet, String> {
        self.flags().set(own)
    }

    /// Applies the flags to an agent's `own` rules.
    pub fn over(&self, own: Rules) -> Result<Rules, String> {
        self.flags().over(own)
    }
}
