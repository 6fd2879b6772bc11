//! Turns what the caller chose into the settings of a run.

use std::time::Duration;

use lanefall_engine::{Feature, RuleSet, Rules, Search};

use crate::Games;
use crate::train::methods::{RunSettings, default_rule_set};
use crate::train::settings::{
    Algorithm, Hyperparameter, Method, Objective, Preset, Settings, SettingsError, StartingAgent,
    features, in_range, versus,
};

const MAX_POPULATION: u64 = 100_000;

/// The settings that the caller gave. `None` stands for the default.
#[derive(Clone, Debug, Default)]
pub(super) struct Choices {
    pub method: Option<Method>,
    pub preset: Option<Preset>,
    pub features: Option<Vec<Feature>>,
    pub objective: Option<Objective>,
    pub generations: Option<u64>,
    pub population: Option<u64>,
    pub games: Option<u64>,
    pub rule_set: Option<RuleSet>,
    pub rules: Option<Rules>,
    pub search: Option<Search>,
    pub max_pieces: Option<u64>,
    pub max_lines: Option<u64>,
    pub seed: Option<u64>,
    pub time: Option<Duration>,
    pub from: Option<StartingAgent>,
    pub keep_surface: bool,
    pub other_stacks: bool,
    pub hyperparameters: Vec<Hyperparameter>,
}

impl Choices {
    /// Lays every choice but the hyperparameters over the settings of a run to resume or, if there
    /// is none, over the method's defaults.
    pub fn shared_over(&self, stored: Option<RunSettings>) -> Result<RunSettings, SettingsError> {
        self.check_ranges()?;
        let earlier = stored.as_ref().map(|run| &run.shared);
        let algorithm = self.algorithm()?.or(earlier.map(|run| run.algorithm)).unwrap_or_default();
        let set = (self.rule_set)
            .or(earlier.map(|run| run.rules.set()))
            .or((self.objective == Some(Objective::Attack)).then_some(RuleSet::Guideline))
            .or(self.from.as_ref().map(|from| from.agent.rules().set()))
            .unwrap_or(default_rule_set(algorithm.method, &self.hyperparameters));
        let mut all = stored.unwrap_or_else(|| self.defaults(algorithm, set));
        let base = all.shared;
        let keeps_network = base.from.as_ref().is_some_and(|from| from.keeps_network);
        let base_rules = if base.rules.set() == set { base.rules } else { Rules::new(set) };
        all.shared = Settings {
            algorithm,
            features: self.features.as_deref().map_or(base.features, features::without_repeats),
            generations: self.generations.map(|count| count as u32).or(base.generations),
            population: self.population.map_or(base.population, |count| count as usize),
            games: self.games.unwrap_or(base.games),
            rules: self.rules.unwrap_or(base_rules),
            objective: self.objective.unwrap_or(base.objective).under(set),
            search: self.search.unwrap_or(base.search),
            max_pieces: self.max_pieces.or(base.max_pieces),
            max_lines: self.max_lines.or(base.max_lines),
            seed: self.seed.unwrap_or(base.seed),
            time: self.time.map(|time| time.as_secs_f64()).or(base.time),
            from: self
                .from
                .clone()
                .map(|from| StartingAgent { keeps_network, ..from })
                .or(base.from),
            keep_surface: self.keep_surface || base.keep_surface,
            other_stacks: self.other_stacks || base.other_stacks,
            decay: base.decay,
            add_speed: base.add_speed,
        };
        Ok(all)
    }

    /// The method and the preset, if the caller named either.
    fn algorithm(&self) -> Result<Option<Algorithm>, SettingsError> {
        let Some(preset) = self.preset else {
            return Ok(self.method.map(|method| Algorithm { method, preset: None }));
        };
        let method = preset.method();
        if self.method.is_some_and(|named| named != method) {
            let message = format!("--preset {preset} is a preset of the method `{method}`");
            return Err(SettingsError::NotForMethod { setting: "preset", message });
        }
        Ok(Some(Algorithm { method, preset: Some(preset) }))
    }

    /// The method's defaults, some of which depend on the caller's other choices.
    fn defaults(&self, algorithm: Algorithm, set: RuleSet) -> RunSettings {
        let from_terms = self
            .from
            .as_ref()
            .and_then(|from| versus::terms_of(from.agent.evaluator_at(Rules::new(set), 0)));
        let usual = from_terms.filter(|_| set == RuleSet::Guideline).map(|_| Objective::Attack);
        let mut all = RunSettings::defaults(algorithm, set, self.objective.or(usual));
        let shared = &mut all.shared;
        shared.rules = self.rules.unwrap_or(shared.rules);
        if let Some(from) = &self.from {
            (shared.search, shared.from) = (from.agent.search, Some(from.clone()));
        }
        if self.keep_surface {
            shared.set_surface_defaults();
        }
        shared.population = self.population.map_or(shared.population, |count| count as usize);
        if self.max_pieces.or(self.max_lines).is_some() {
            (shared.max_pieces, shared.max_lines) = (None, None);
        }
        all.adapt_defaults(self.rules.is_some(), &self.hyperparameters);
        if self.time.is_some() {
            all.shared.generations = None;
        }
        all
    }

    /// Refuses a shared setting whose value no method can take.
    fn check_ranges(&self) -> Result<(), SettingsError> {
        for (setting, value, range) in [
            ("generations", self.generations, 1..=u32::MAX.into()),
            ("population", self.population, 2..=MAX_POPULATION),
            ("games", self.games, 1..=Games::MAX),
        ] {
            value.map(|value| in_range(setting, value, range)).transpose()?;
        }
        let faults = [
            ("max-pieces", self.max_pieces == Some(0), "1 or more"),
            ("max-lines", self.max_lines == Some(0), "1 or more"),
            ("time", self.time == Some(Duration::ZERO), "above zero"),
            ("features", self.features.as_ref().is_some_and(Vec::is_empty), "one feature or more"),
        ];
        faults.into_iter().find(|fault| fault.1).map_or(Ok(()), |(setting, _, expected)| {
            Err(SettingsError::OutOfRange { setting, expected: expected.into() })
        })
    }

    /// Refuses a shared setting that the method would ignore, and a generation that is too large.
    pub fn check(&self, settings: &Settings) -> Result<(), SettingsError> {
        let method = settings.method();
        for (setting, is_given, is_used) in [
            ("population", self.population.is_some(), method.has_population()),
            ("features", self.features.is_some(), method.uses_features()),
            ("objective", self.objective.is_some(), method.uses_features()),
        ] {
            if is_given && !is_used {
                let message = format!("--{setting} makes no sense for the method `{method}`");
                return Err(SettingsError::NotForMethod { setting, message });
            }
        }
        if settings.games * settings.population as u64 > Games::MAX {
            return Err(SettingsError::Conflict(format!(
                "--population times --games is over the limit of {} million",
                Games::MAX / 1_000_000
            )));
        }
        Ok(())
    }
}
