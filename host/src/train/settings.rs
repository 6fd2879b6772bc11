//! Everything that decides the result of a training run.

use std::ops::Range;

use lanefall_engine::{Caps, Feature, Rules, Search, Stream, Unknown};

use super::features;
use crate::Games;

/// A way to train.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Ga,
    /// The genetic algorithm of Kothur et al., with a fixed number of games and no validation.
    KothurGa,
}

/// What to train, and how. Threads and the back end are not here, because they change nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub(crate) method: Method,
    pub(crate) features: Vec<Feature>,
    pub(crate) generations: u32,
    pub(crate) population: usize,
    /// The most games that a candidate plays in a generation.
    pub(crate) games: u64,
    pub(crate) seed: u64,
    pub(crate) rules: Rules,
    pub(crate) search: Search,
    pub(crate) max_pieces: Option<u64>,
    pub(crate) max_lines: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Ga,
            features: features::DT.into(),
            generations: 40,
            population: 100,
            games: 32,
            seed: 0,
            rules: Rules::classic(10).unwrap_or_default(),
            search: Search::GREEDY,
            max_pieces: Some(5000),
            max_lines: None,
        }
    }
}

impl Settings {
    /// The published run of Kothur et al.
    pub(crate) fn kothur() -> Self {
        Self {
            method: Method::KothurGa,
            features: features::KOTHUR.into(),
            generations: 25,
            population: 10,
            games: 10,
            search: Search::to_depth(2).unwrap_or_default(),
            max_pieces: None,
            ..Self::default()
        }
    }

    pub(super) fn games(&self, stream: Stream, indices: Range<u64>) -> Games {
        let caps = Caps::NONE
            .with_pieces(self.max_pieces.unwrap_or(u64::MAX))
            .with_lines(self.max_lines.unwrap_or(u64::MAX));
        Games { rules: self.rules, caps, stream, seed: self.seed, indices }
    }

    /// The command that trains with these settings, whatever later releases take as defaults.
    pub(super) fn command(&self) -> String {
        let method = match self.method {
            Method::Ga => "ga",
            Method::KothurGa => "ga --preset kothur",
        };
        let mut command = format!("lanefall train {method}");
        let mut flag = |name: &str, value: Option<String>| {
            command.extend(value.map(|value| format!(" --{name} {value}")));
        };
        flag("features", Some(features::describe(&self.features)));
        flag("generations", Some(self.generations.to_string()));
        flag("population", Some(self.population.to_string()));
        flag("games", Some(self.games.to_string()));
        flag("height", Some(self.rules.height().to_string()));
        flag("depth", Some(self.search.depth().to_string()));
        flag("lookahead", (self.search.unknown() == Unknown::Worst).then(|| "worst".into()));
        flag("beam", self.search.beam().map(|beam| beam.to_string()));
        flag("max-pieces", self.max_pieces.map(|cap| cap.to_string()));
        flag("max-lines", self.max_lines.map(|cap| cap.to_string()));
        flag("seed", Some(self.seed.to_string()));
        command
    }
}
