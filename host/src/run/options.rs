//! The settings that say which games are played, and on what.

use std::num::NonZeroUsize;

use lanefall_engine::{Backend, Caps, Rules};
use lanefall_protocol::{GameSetup, PlaySettings};

use crate::agent::pieces;
use crate::agent::play::{PlayOptions, Player};
use crate::agent::rules::caps;
use crate::error::{Message, Result, message};
use crate::options::{Named, settings, within};
use crate::{AgentFile, Arena, Games};

settings! {
    /// Which games are played, and how.
    pub struct GameOptions under "Game" {
        /// Picks the pieces
        pub seed: Option<u64> = None => within(0..=u64::MAX),
        /// Stop a game after this many pieces
        pub max_pieces: Option<u64> = None => within(1..=u64::MAX).or_none(),
        /// Stop a game after this many lines
        pub max_lines: Option<u64> = None => within(1..=u64::MAX).or_none(),
    }
    includes {
        /// The rules and the search.
        pub play: PlayOptions,
    }
}

impl GameOptions {
    /// The caps on each game.
    pub fn caps(&self) -> Caps {
        caps(self.max_pieces, self.max_lines)
    }

    /// The message that asks a board to play game 0 of the seed.
    pub fn setup(&self, settings: PlaySettings) -> GameSetup {
        GameSetup {
            settings: settings.to_bytes(),
            seed: self.seed.unwrap_or_default(),
            max_pieces: self.max_pieces.unwrap_or(u64::MAX),
            max_lines: self.max_lines.unwrap_or(u64::MAX),
        }
    }

    /// The first `count` test games of the seed, under the [rules](PlayOptions::shared_rules) of the agents.
    pub fn games(&self, files: &[AgentFile], count: u64) -> Result<Games> {
        let rules = self.play.shared_rules(files)?.rules()?;
        files.iter().try_for_each(|file| file.check_rules(rules))?;
        Ok(Games::new(rules, self.seed.unwrap_or(0), count).with_caps(self.caps()))
    }

    /// A warning for each setting that does nothing when these agents play by these rules.
    pub fn warnings(&self, rules: Rules, files: &[AgentFile]) -> Vec<Message> {
        let players: Vec<_> = files.iter().map(|file| Player::of(file, rules)).collect();
        let mut warnings = self.play.warnings(rules, &players);
        warnings.extend(self.seed_warning(rules));
        warnings.extend(self.killscreen_warning(rules));
        warnings
    }

    /// The warning for a seed, if every seed deals the same pieces.
    pub(crate) fn seed_warning(&self, rules: Rules) -> Option<Message> {
        (self.seed.is_some() && pieces::are_fixed(rules))
            .then(|| message!([seed] " has no effect: the pieces come in a fixed order"))
    }

    /// The warning for a double killscreen that was asked for, if the caps end every game before level 39.
    pub(crate) fn killscreen_warning(&self, rules: Rules) -> Option<Message> {
        // The shortest way there is from level 29, and a piece is 0.4 lines.
        const LEAST_LINES: u64 = 290;
        let is_short = self.max_lines.is_some_and(|lines| lines < LEAST_LINES)
            || self.max_pieces.is_some_and(|pieces| pieces < LEAST_LINES * 10 / 4);
        (self.play.rules.double_killscreen == Some(true) && is_short && rules.first_level() < 39)
            .then(|| message!([double_killscreen] " has no effect: the games stop before level 39"))
    }
}

impl Named for Backend {
    const KIND: &str = "back end";

    fn table() -> Vec<(&'static str, Self, &'static str)> {
        let each = Self::available().map(|backend| (backend.name(), backend, ""));
        [("auto", Self::detect(), "")].into_iter().chain(each).collect()
    }
}

settings! {
    /// How the work is done. Nothing here changes a result.
    pub struct WorkOptions under "Work" {
        /// Threads to use [default: one for each core]
        threads: Option<usize> = None => within(1..=1024),
        /// The instruction set [default: auto]
        pub simd: Option<Backend> = None,
    }
}

impl WorkOptions {
    /// The number of threads, if it was chosen.
    pub fn threads(&self) -> Option<NonZeroUsize> {
        self.threads.and_then(NonZeroUsize::new)
    }

    /// The instruction set that was chosen, or else the fastest.
    pub fn backend(&self) -> Backend {
        self.simd.unwrap_or_else(Backend::detect)
    }

    /// An arena with the chosen number of threads.
    pub fn arena(&self) -> Result<Arena> {
        Arena::new(self.threads())
    }
}
