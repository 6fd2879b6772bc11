//! The settings that change how an agent plays: its rules and its search.

use std::num::NonZeroU8;

use lanefall_engine::{Lookahead, Rules, Search};
use lanefall_protocol::PlaySettings;

use super::rules::RuleOptions;
use super::{AgentFile, Model, pieces};
use crate::error::{InputError, Message, invalid, message};
use crate::options::{Group, Named, Options, settings, within};

/// The beam of the search that an agent gets for a preview of several pieces.
const QUEUE_BEAM: u8 = 16;

impl Named for Lookahead {
    const KIND: &str = "lookahead";

    fn table() -> Vec<(&'static str, Self, &'static str)> {
        vec![
            ("mean", Self::Mean, "The mean over the pieces that can come"),
            ("worst", Self::Worst, "The worst piece that can come"),
            ("queue", Self::Queue, "A beam search through the known pieces alone"),
        ]
    }
}

settings! {
    /// Some of the settings of a search. Those that are `None` are left as they are.
    pub struct SearchOptions under "Game" {
        /// Pieces placed for each decision; 1 is greedy
        pub depth: Option<u8> = None => within(1..=Search::MAX_DEPTH),
        /// How a search treats the pieces that it does not know
        pub lookahead: Option<Lookahead> = None,
        /// Search on from only the N best placements of a position, or through a queue from the N best
        /// positions of each ply; 0 is up to 68
        pub beam: Option<u8> = None => within(0..=u8::MAX),
    }
}

impl SearchOptions {
    /// Every setting of a search.
    pub fn of(search: Search) -> Self {
        let beam = Some(search.beam().map_or(0, NonZeroU8::get));
        Self { depth: Some(search.depth()), lookahead: Some(search.lookahead()), beam }
    }

    /// A search, as these options change it.
    pub fn over(&self, search: Search) -> Search {
        let deepened = self.depth.and_then(|depth| Search::to_depth(depth).ok());
        (deepened.unwrap_or(search))
            .with_lookahead(self.lookahead.unwrap_or(search.lookahead()))
            .with_beam(self.beam.map_or(search.beam(), NonZeroU8::new))
    }
}

settings! {
    /// Changes to an agent's rules and search.
    pub struct PlayOptions under "Game" {}
    includes {
        /// The changes to the rules.
        pub rules: RuleOptions,
        /// The changes to the search.
        pub search: SearchOptions,
    }
}

impl PlayOptions {
    /// Every one of some rules, and every setting of a search.
    pub fn of(rules: Rules, search: Search) -> Self {
        Self { rules: RuleOptions::of(rules), search: SearchOptions::of(search) }
    }

    /// Some rules and a search, as these options change them.
    ///
    /// A preview, a reaction time, a beam and a lookahead do nothing for a greedy agent. So if one of them
    /// is given, and no depth is, the search becomes deep enough to use it.
    pub fn over(&self, own: PlaySettings) -> Result<PlaySettings, InputError> {
        let (rules, search) = (self.rules.over(own.rules)?, self.search.over(own.search));
        let SearchOptions { depth, lookahead, beam } = self.search;
        // With hold, even a greedy agent looks at the next piece.
        let has_idle_preview = self.rules.preview > Some(0) && !rules.has_hold();
        let asks_for_search = has_idle_preview
            || self.rules.reaction_frames > Some(0)
            || lookahead.is_some()
            || beam > Some(0);
        if depth.is_some() || search.depth() > 1 || !asks_for_search {
            return Ok(PlaySettings { rules, search });
        }
        // Trying every placement of several known pieces would take seconds a move.
        let is_long = has_idle_preview && rules.preview() > 1;
        let deeper = match lookahead.or(is_long.then_some(Lookahead::Queue)) {
            Some(Lookahead::Queue) => SearchOptions {
                depth: Some((rules.preview() + 1).clamp(2, Search::MAX_DEPTH)),
                lookahead: Some(Lookahead::Queue),
                beam: beam.or(Some(QUEUE_BEAM)),
            },
            _ => SearchOptions { depth: Some(2), lookahead, beam },
        };
        Ok(PlaySettings { rules, search: deeper.over(search) })
    }

    /// An agent with these changes to its rules and its search.
    pub fn apply_to(&self, file: AgentFile) -> Result<AgentFile, InputError> {
        let PlaySettings { search, .. } = self.over(file.play_settings())?;
        let stated = file.stated_rules().clone().changed_by(&self.rules)?;
        file.with_search(search).with_stated_rules(stated)
    }

    /// The rules for several agents to play by. A rule that one of their files states, or that these options
    /// give, holds for all, and two files must not disagree on a rule that the options leave open.
    pub fn shared_rules(&self, files: &[AgentFile]) -> Result<RuleOptions, InputError> {
        let mut shared = Options::default();
        for file in files {
            let mut stated = file.stated_rules().clone().changed_by(&self.rules)?;
            stated.rules = Some(stated.set());
            for field in stated.fields() {
                let (name, Some(value)) = (field.about.name, field.text()) else { continue };
                if let Some(other) = shared.get(name).filter(|&other| other != value) {
                    let setting = Message::setting(name, None);
                    return Err(
                        invalid!("the agents are for " (Message::setting(name, Some(other.into())))
                        " and for " (Message::setting(name, Some(value))) "; choose with " (setting)),
                    );
                }
                shared.set(name, value);
            }
        }
        let shared = RuleOptions::read(&shared)?;
        match shared.rules() {
            Err(error) if files.len() > 1 => {
                Err(error.within("the agents' rules do not go together"))
            }
            checked => checked.map(|_| shared),
        }
    }

    /// A warning for each of these options that changes no move of any of the `players`.
    pub fn warnings(&self, rules: Rules, players: &[Player]) -> Vec<Message> {
        let SearchOptions { depth: given_depth, lookahead, beam } = self.search;
        let searchers = players.iter().filter(|player| !player.presses_buttons);
        let depth = searchers.map(|player| player.search.depth()).max();
        let buttons = depth.is_none().then(|| message!("for an agent that presses buttons"));
        let greedy = buttons.clone().or((depth == Some(1)).then(|| message! { "at " [depth = 1] }));
        // With hold, even a greedy agent looks at the next piece, and a search may use up one more.
        let pieces_needed = depth.unwrap_or(1) - 1 + u8::from(rules.has_hold());
        let is_fixed = pieces::are_fixed(rules);
        let knows_all =
            rules.preview() >= pieces_needed && rules.reaction_frames() == 0 || is_fixed;
        // A beam search differs from expectimax even where every piece is known.
        let changes_search = lookahead == Some(Lookahead::Queue)
            || players.iter().any(|player| player.is_made_for_queue);
        let all_known = (knows_all && !changes_search)
            .then(|| message!("when the search knows every piece that it places"));
        let nothing_to_react_to = (self.rules.preview == Some(0))
            .then(|| message!("with no preview"))
            .or(is_fixed.then(|| message!("when the pieces come in a fixed order")));
        // A recorded command spells out the defaults too, so only other values count as asking for something.
        let has_other_preview =
            self.rules.preview.is_some_and(|preview| preview != Rules::new(rules.set()).preview());
        let idle = [
            (
                "reaction_frames",
                self.rules.reaction_frames > Some(0),
                greedy.clone().or(nothing_to_react_to),
            ),
            ("depth", given_depth > Some(1), buttons.clone()),
            ("hold", self.rules.hold == Some(true), buttons.clone()),
            (
                "preview",
                has_other_preview,
                buttons.or(greedy.clone().filter(|_| !rules.has_hold())),
            ),
            ("beam", beam > Some(0), greedy.clone()),
            (
                "lookahead",
                lookahead.is_some_and(|how| how != Lookahead::Mean),
                greedy.or(all_known),
            ),
        ];
        let warning = |(name, is_given, reason): (_, bool, Option<Message>)| {
            let reason = reason.filter(|_| is_given)?;
            Some(message!((Message::setting(name, None)) " changes no move " (reason)))
        };
        idle.into_iter().filter_map(warning).collect()
    }
}

/// What decides which settings an agent can make use of.
#[derive(Clone, Copy, Debug)]
pub struct Player {
    pub(crate) search: Search,
    pub(crate) presses_buttons: bool,
    /// Whether the agent has the terms of versus play, and so usually a beam search.
    pub(crate) is_made_for_queue: bool,
}

impl Player {
    /// The player that an agent is under some rules.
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
