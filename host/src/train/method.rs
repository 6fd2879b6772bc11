//! The ways to train, and the defaults of each.

use lanefall_engine::{Feature, RuleSet, Rules, Search};
use serde::{Deserialize, Serialize};

use super::{
    CmaesSettings, DqnSettings, NeuroSettings, Objective, Settings, ValueSettings, features,
};

/// A way to train. A published one is reached through its preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    /// A genetic algorithm
    Ga,
    /// The genetic algorithm of Kothur et al., with a fixed number of games and no validation
    #[value(skip)]
    #[serde(rename = "ga --preset kothur")]
    KothurGa,
    /// The noisy cross-entropy method
    Cem,
    /// The covariance matrix adaptation evolution strategy
    Cmaes,
    /// Particle swarm optimisation
    Pso,
    /// Lambda-policy iteration
    Lpi,
    /// A value network, by fitted value iteration
    Value,
    /// Deep Q-learning
    Dqn,
    /// That of Aprazor/Tetris-Titan-AI, with its reward
    #[value(skip)]
    #[serde(rename = "dqn --preset titan")]
    TitanDqn,
    /// Neuroevolution of a network that presses buttons
    Neuro,
    /// That of OctavioGalland/tetris-nn
    #[value(skip)]
    #[serde(rename = "neuro --preset galland")]
    GallandNeuro,
}

impl Method {
    pub fn has_population(self) -> bool {
        !matches!(self, Self::Lpi | Self::Value | Self::Dqn | Self::TitanDqn)
    }

    /// Whether what it trains is a weighted sum.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Ga | Self::KothurGa | Self::Cem | Self::Cmaes | Self::Pso | Self::Lpi)
    }

    /// The rule set that it trains under, unless it is told another.
    pub fn rule_set(self) -> RuleSet {
        match self {
            Self::Dqn | Self::TitanDqn => RuleSet::Marathon,
            Self::Neuro | Self::GallandNeuro => RuleSet::Nes,
            _ => RuleSet::Classic,
        }
    }

    pub fn defaults(self, set: RuleSet, objective: Option<Objective>) -> Settings {
        // Long games are what make a high score in a marathon, and are far less noisy to measure.
        let usual = if matches!(self, Self::Dqn | Self::TitanDqn) {
            Objective::Lines
        } else {
            Objective::Score
        };
        let objective = objective.unwrap_or(usual).under(set);
        let for_score = objective == Objective::Score;
        let more_features = match set {
            _ if !for_score => vec![],
            RuleSet::Nes => [features::SCORING, features::SIDES].concat(),
            RuleSet::Guideline => [features::SCORING, &[Feature::TSpinLines]].concat(),
            _ => features::SCORING.into(),
        };
        let common = Settings {
            method: self,
            features: [features::DT, &more_features].concat(),
            generations: Some(40),
            population: if self.has_population() { 100 } else { 1 },
            games: 32,
            rules: Rules::new(set).with_height(10).unwrap_or(Rules::new(set)),
            objective,
            search: Search::GREEDY,
            // An NES game that starts at level 18 comes to level 29 after 230 lines.
            max_pieces: (!for_score).then_some(5000),
            max_lines: for_score.then_some(230),
            seed: 0,
            time: None,
            from: None,
            value: None,
            cmaes: None,
            dqn: None,
            neuro: None,
        };
        match self {
            Self::Ga | Self::Cem | Self::Pso => common,
            Self::Cmaes => Settings {
                cmaes: Some(CmaesSettings { smoothing: 0.05 }),
                generations: Some(100),
                ..common
            },
            Self::KothurGa => Settings {
                features: features::KOTHUR.into(),
                generations: Some(25),
                population: 10,
                games: 10,
                search: Search::to_depth(2).unwrap_or_default(),
                max_pieces: None,
                ..common
            },
            Self::Lpi => Settings { games: 100, ..common },
            Self::Value => {
                // Weights for survival know too little of scoring to leave any placement out.
                let margin = if for_score { 1e6 } else { 16.0 };
                let value = Some(ValueSettings { width: 64, boards: 500_000, margin });
                Settings { features: features::DT.into(), generations: Some(20), value, ..common }
            }
            Self::Dqn => Settings {
                features: features::DQN.into(),
                generations: Some(16),
                dqn: Some(DqnSettings::usual()),
                ..common
            },
            Self::TitanDqn => Settings {
                features: features::DQN.into(),
                generations: Some(8),
                dqn: Some(DqnSettings::published()),
                ..common
            },
            Self::Neuro => Settings {
                generations: Some(1000),
                games: 8,
                neuro: Some(NeuroSettings::usual()),
                ..common
            },
            Self::GallandNeuro => {
                // A tap for each row that a piece falls, as in the original.
                let rules = common
                    .rules
                    .with_first_level(19)
                    .and_then(|rules| rules.with_tap_hz(30)?.with_cycle());
                Settings {
                    generations: Some(10_000),
                    population: 15,
                    games: 1,
                    rules: rules.unwrap_or(common.rules),
                    neuro: Some(NeuroSettings::published()),
                    ..common
                }
            }
        }
    }
}
