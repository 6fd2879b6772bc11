//! Refuses settings that a run cannot use, and warns of those that change nothing.

use lanefall_engine::Search;

use crate::Games;
use crate::agent::play::Player;
use crate::error::{InputError, Message, invalid, message};
use crate::options::{Group, Options};
use crate::run::options::GameOptions;
use crate::run::stats::has_steady_risk;
use crate::train::methods;
use crate::train::settings::{Objective, Settings};

impl Settings {
    /// Refuses a run with no end, and an option that this run has no use for. A switch that is off asks for nothing.
    pub(super) fn check_given(&self, given: &Options) -> Result<(), InputError> {
        if self.generations.is_none() && self.time.is_none() {
            return Err(invalid!("a run needs " [generations] " or " [time]));
        }
        match self.unused().into_iter().find(|(name, _)| given.asks_for(name)) {
            Some((name, reason)) => Err(invalid!((Message::setting(name, None)) " " (reason))),
            None if given.has("features")
                && self.features.is_empty()
                && !self.method.is_optimiser() =>
            {
                Err(invalid!([features = "terms"] " is for `ga`, `cem`, `cmaes` and `pso`"))
            }
            None => Ok(()),
        }
    }

    /// Refuses settings that a new run cannot train with. A stored run is exempt, so that it always resumes.
    pub(super) fn check(&self) -> Result<(), InputError> {
        if self.games * self.population as u64 > Games::MAX {
            let limit = Games::MAX / 1_000_000;
            return Err(
                invalid!([population] " times " [games] " is over the limit of {limit} million"),
            );
        }
        self.check_custom_features()?;
        self.check_splitting()?;
        self.check_surface()?;
        self.check_attack()?;
        methods::check(self)
    }

    /// What the user should know before the run begins with these `given` options.
    pub(super) fn warnings(&self, given: &Options) -> Vec<Message> {
        let mut game = GameOptions::default();
        game.apply(given).expect("the settings were made from these options");
        let player = Player {
            search: if self.presses_buttons() { Search::GREEDY } else { self.search },
            presses_buttons: self.presses_buttons(),
            is_made_for_queue: self.trains_terms() || self.trains_versus_network(),
        };
        let mut warnings = game.play.warnings(self.rules, &[player]);
        warnings.extend(game.killscreen_warning(self.rules));
        if self.objective == Objective::Lines
            && self.method.uses_features()
            && !has_steady_risk(self.rules)
        {
            warnings.push(message!("with " [objective = "lines"] ", the fitness is the lines divided by the \
                deaths; under these rules that ranks the candidates, but is not the length of a game"));
        }
        if let Some(name) = self.dropped_network() {
            warnings.push(message!([from] " takes only the weights of {name}, and not its network; only \
                `value` goes on from a network, with the same rules, inputs, height, width and objective"));
        }
        warnings
    }
}
