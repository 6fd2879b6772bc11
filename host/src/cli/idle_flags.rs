//! Warns of flags that were given, but can change nothing.

use lanefall_engine::Rules;

use super::output::{self, note};
use crate::AgentFile;
use crate::agent::play::PlayOptions;
pub(super) use crate::agent::play::Player;
use crate::run::options::GameOptions;

/// Warns of each flag that does nothing when these agents play by these rules.
pub(super) fn warn(flags: &GameOptions, rules: Rules, files: &[AgentFile]) {
    output::warn(flags.warnings(rules, files));
}

/// Warns of `--seed` if every seed deals the same pieces.
pub(super) fn warn_of_seed(flags: &GameOptions, rules: Rules) {
    output::warn(flags.seed_warning(rules));
}

/// Warns of each flag about looking ahead that none of the players can make use of.
pub(super) fn warn_of_search(flags: &PlayOptions, rules: Rules, players: &[Player]) {
    output::warn(flags.warnings(rules, players));
}

/// Warns that a flag changes nothing, if that `is_so`. `reason` says why.
pub(super) fn no_effect(flag: &str, is_so: bool, reason: &str) {
    if is_so {
        note(format_args!("warning: {flag} has no effect: {reason}"));
    }
}
