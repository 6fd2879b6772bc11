//! Warns of flags that were given, but can change nothing.

use lanefall_engine::{Lookahead, Rules, Search};

use super::flags::{GameFlags, PlayFlags};
use super::output::note;
use crate::AgentFile;
use crate::agent::{Model, pieces};

/// What decides which flags an agent can make use of.
pub(super) struct Player {
    pub search: Search,
    pub presses_buttons: bool,
    /// Whether the agent has the terms of versus play, and so usually a beam search.
    pub is_made_for_queue: bool,
}

impl Player {
    pub fn of(file: &AgentFile, rules: Rules) -> Self {
        let model = file.first_evaluator(rules).model();
        Self {
            search: file.search(),
            presses_buttons: model.is_some_and(Model::presses_buttons),
            is_made_for_queue: matches!(model, Some(Model::Versus(_))),
        }
    }

    /// A player of which only the search is known, such as the agent of an image.
    pub fn with_search(search: Search) -> Self {
        Self { search, presses_buttons: false, is_made_for_queue: false }
    }
}

/// Warns of each flag that does nothing when these agents play by these rules.
pub(super) fn warn(flags: &GameFlags, rules: Rules, files: &[AgentFile]) {
    let players: Vec<_> = files.iter().map(|file| Player::of(file, rules)).collect();
    warn_of_search(&flags.play, rules, &players);
    warn_of_seed(flags, rules);
    warn_of_killscreen(rules, flags.max_pieces, flags.max_lines);
}

/// Warns of `--double-killscreen` if the caps end every game before level 39.
pub(super) fn warn_of_killscreen(rules: Rules, max_pieces: Option<u64>, max_lines: Option<u64>) {
    // The shortest way there is from level 29, and a piece is 0.4 lines.
    const LEAST_LINES: u64 = 290;
    let is_short = max_lines.is_some_and(|lines| lines < LEAST_LINES)
        || max_pieces.is_some_and(|pieces| pieces < LEAST_LINES * 10 / 4);
    let is_idle = rules.has_double_killscreen() && is_short && rules.first_level() < 39;
    no_effect("--double-killscreen", is_idle, "the games stop before level 39");
}

/// Warns of `--seed` if every seed deals the same pieces.
pub(super) fn warn_of_seed(flags: &GameFlags, rules: Rules) {
    no_effect(
        "--seed",
        flags.seed.is_some() && pieces::are_fixed(rules),
        "the pieces come in a fixed order",
    );
}

/// Warns that a flag changes nothing, if that `is_so`. `reason` says why.
pub(super) fn no_effect(flag: &str, is_so: bool, reason: &str) {
    if is_so {
        note(format_args!("warning: {flag} has no effect: {reason}"));
    }
}

/// Warns of each flag about looking ahead that none of the players can make use of.
pub(super) fn warn_of_search(flags: &PlayFlags, rules: Rules, players: &[Player]) {
    let searchers = players.iter().filter(|player| !player.presses_buttons);
    let depth = searchers.map(|player| player.search.depth()).max();
    let buttons = depth.is_none().then_some("for an agent that presses buttons");
    let greedy = buttons.or((depth == Some(1)).then_some("at --depth 1"));
    // With hold, even a greedy agent looks at the next piece, and a search may use up one more.
    let pieces_needed = depth.unwrap_or(1) - 1 + u8::from(rules.has_hold());
    let all_known = (rules.preview() >= pieces_needed && rules.reaction_frames() == 0
        || pieces::are_fixed(rules))
    .then_some("when the search knows every piece that it places");
    // A beam search differs from expectimax even where every piece is known.
    let changes_search = flags.lookahead == Some(Lookahead::Queue)
        || players.iter().any(|player| player.is_made_for_queue);
    let has_no_preview = flags.rules.preview == Some(0);
    let nothing_to_react_to = (has_no_preview.then_some("with no preview"))
        .or(pieces::are_fixed(rules).then_some("when the pieces come in a fixed order"));
    for (flag, is_given, reason) in [
        ("reaction-frames", flags.rules.reaction_frames.is_some(), greedy.or(nothing_to_react_to)),
        ("depth", flags.depth.is_some_and(|search| search.depth() > 1), buttons),
        ("hold", flags.rules.hold, buttons),
        (
            "preview",
            flags.rules.preview.is_some(),
            buttons.or(greedy.filter(|_| !rules.has_hold())),
        ),
        ("beam", flags.beam.is_some(), greedy),
        ("lookahead", flags.lookahead.is_some(), greedy.or(all_known.filter(|_| !changes_search))),
    ] {
        if let Some(reason) = reason.filter(|_| is_given) {
            note(format_args!("warning: --{flag} changes no move {reason}"));
        }
    }
}
