//! Rules in the form of flags, which is how the command line, run directories and MPI messages give them.

use lanefall_engine::{Caps, RuleSet, Rules, RulesError};
use serde::{Deserialize, Serialize};

use super::pieces;
use crate::names;

/// The rule set of this name.
pub(crate) fn rule_set(name: &str) -> Result<RuleSet, String> {
    let table: Vec<_> = RuleSet::ALL.iter().map(|&set| (set.name(), set)).collect();
    names::look_up("rule set", name, &table)
}

/// Changes to some rules. Each field is the command-line flag of its name, and is stored under that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct RuleFlags {
    pub rules: Option<String>,
    pub height: Option<u8>,
    pub preview: Option<u8>,
    pub hold: bool,
    pub no_hold: bool,
    pub no_tucks: bool,
    #[serde(default)]
    pub half_turns: bool,
    #[serde(default)]
    pub all_spin: bool,
    pub level: Option<u8>,
    pub tap_hz: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reaction_frames: Option<u8>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub double_killscreen: bool,
    pub cycle: bool,
    pub pieces: Option<String>,
    pub piece_set: Option<String>,
}

impl RuleFlags {
    /// The flags that turn the default rules into `rules`.
    pub fn of(rules: Rules) -> Self {
        let (usual, is_classic) = (Rules::new(rules.set()), rules.set() == RuleSet::Classic);
        Self {
            rules: (!is_classic).then(|| rules.set().to_string()),
            height: is_classic.then_some(rules.height()),
            preview: (rules.preview() != usual.preview()).then_some(rules.preview()),
            hold: rules.has_hold() && !usual.has_hold(),
            no_hold: !rules.has_hold() && usual.has_hold(),
            no_tucks: rules.has_tucks() != usual.has_tucks(),
            half_turns: rules.has_half_turns(),
            all_spin: rules.has_all_spin(),
            level: rules.tap_hz().map(|_| rules.first_level()),
            tap_hz: rules.tap_hz(),
            reaction_frames: Some(rules.reaction_frames()).filter(|&frames| frames > 0),
            double_killscreen: rules.has_double_killscreen(),
            cycle: rules.has_cycle(),
            pieces: rules.sequence().map(|one| pieces::letters(one.pieces().iter().copied())),
            piece_set: rules.piece_set().map(|set| pieces::letters(set.pieces())),
        }
    }

    /// The rule set that the flags name, or else `agent_rules`.
    pub fn set(&self, agent_rules: RuleSet) -> Result<RuleSet, String> {
        self.rules.as_deref().map_or(Ok(agent_rules), rule_set)
    }

    /// Applies the flags to an agent's own rules. If they name another rule set, they are applied to
    /// that set's default rules instead.
    pub fn over(&self, agent_rules: Rules) -> Result<Rules, String> {
        type Setter = fn(Rules, u8) -> Result<Rules, RulesError>;

        let set = self.set(agent_rules.set())?;
        let mut rules = if set == agent_rules.set() { agent_rules } else { Rules::new(set) };
        // A reaction time goes last, so that the error is about it if a preview or a hold rules it out.
        let reaction = self.reaction_frames.or(Self::of(rules).reaction_frames);
        rules = rules.with_reaction_frames(0).unwrap_or(rules);
        rules = rules.with_hold(self.hold || rules.has_hold() && !self.no_hold);
        let changes: [(&str, Option<u8>, Setter); _] = [
            ("height", self.height, Rules::with_height),
            ("preview", self.preview, Rules::with_preview),
            ("no-tucks", self.no_tucks.then_some(0), |rules, _| rules.without_tucks()),
            ("half-turns", self.half_turns.then_some(0), |rules, _| rules.with_half_turns()),
            ("all-spin", self.all_spin.then_some(0), |rules, _| rules.with_all_spin()),
            ("level", self.level, Rules::with_first_level),
            ("tap-hz", self.tap_hz, Rules::with_tap_hz),
            ("cycle", self.cycle.then_some(0), |rules, _| rules.with_cycle()),
            ("double-killscreen", self.double_killscreen.then_some(0), |rules, _| {
                rules.with_double_killscreen()
            }),
            ("reaction-frames", reaction, Rules::with_reaction_frames),
        ];
        for (flag, value, change) in changes {
            let changed = value.map_or(Ok(rules), |value| change(rules, value));
            rules = changed.map_err(|error| format!("--{flag}: {error}"))?;
        }
        if let Some(letters) = &self.piece_set {
            rules = rules.with_piece_set(pieces::parse_set(letters)?);
        }
        if let Some(letters) = &self.pieces {
            let sequence = pieces::parse_sequence(letters)?;
            rules = rules.with_sequence(sequence).map_err(|error| error.to_string())?;
        }
        Ok(rules)
    }
}

/// The caps that `--max-pieces` and `--max-lines` set.
pub(crate) fn caps(pieces: Option<u64>, lines: Option<u64>) -> Caps {
    Caps::NONE.with_pieces(pieces.unwrap_or(u64::MAX)).with_lines(lines.unwrap_or(u64::MAX))
}

/// Describes rules in a few words, such as `nes from level 18 at 12 Hz, preview 1`.
#[cfg(any(feature = "cli", feature = "unstable"))]
pub(crate) fn describe(rules: Rules) -> String {
    let name = match (rules.set(), rules.tap_hz()) {
        (RuleSet::Classic, _) => format!("classic on 10x{}", rules.height()),
        (set, Some(hz)) => format!("{set} from level {} at {hz} Hz", rules.first_level()),
        (set, None) => set.to_string(),
    };
    let flags = RuleFlags::of(rules);
    let extras = [
        (rules.preview() > 0).then(|| format!("preview {}", rules.preview())),
        rules.has_hold().then(|| "hold".into()),
        flags.no_tucks.then(|| "no tucks".into()),
        flags.half_turns.then(|| "half turns".into()),
        flags.all_spin.then(|| "all-spin".into()),
        flags.reaction_frames.map(|frames| format!("{frames}-frame reaction")),
        flags.double_killscreen.then(|| "double killscreen".into()),
        rules.has_cycle().then(|| "fixed cycle".into()),
        flags.pieces.map(|letters| format!("sequence {}", crate::text::excerpt(&letters))),
        flags.piece_set.map(|letters| format!("pieces drawn from {letters}")),
    ];
    [name].into_iter().chain(extras.into_iter().flatten()).collect::<Vec<_>>().join(", ")
}
