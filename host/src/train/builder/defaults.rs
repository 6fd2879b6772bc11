//! Lays the options that were given over the defaults of a method, or over the settings of a stored run.

use lanefall_engine::{RuleSet, Rules};
use lanefall_protocol::PlaySettings;

use crate::agent::features::FeatureList;
use crate::agent::play::PlayOptions;
use crate::agent::rules::RuleOptions;
use crate::agent::{Model, OwnedEvaluator};
use crate::error::{InputError, Message, invalid};
use crate::options::{Group, Options};
use crate::run::options::GameOptions;
use crate::train::methods;
use crate::train::settings::{Method, Objective, Settings, StartingAgent, Template, versus};

/// The lines of a game of NES competition. From any level, they reach well past level 39.
const DOUBLE_KILLSCREEN_LINES: u64 = 430;

impl Settings {
    /// The settings of a new run. Many defaults depend on other settings, so they are chosen in order:
    /// the method, the rule set and the objective, then the rules and the search, and then the rest.
    pub(in crate::train) fn new(
        given: &Options,
        from: Option<StartingAgent>,
        template: Option<Template>,
        keeps_depth: bool,
    ) -> Result<Self, InputError> {
        let (mut chosen, mut game) =
            (Self { from, template, ..Self::default() }, GameOptions::default());
        chosen.apply(given)?;
        game.apply(given)?;
        chosen.choose_method(given)?;
        given.apply_to(methods::own_fields(&mut chosen))?;

        let objective = given.has("objective").then_some(chosen.objective);
        let set = (game.play.rules.rules)
            .or((objective == Some(Objective::Attack)).then_some(RuleSet::Guideline))
            .or(chosen.from.as_ref().map(|from| from.agent.rules().set()))
            .unwrap_or(methods::default_rule_set(&chosen));
        chosen.rules = Rules::new(set);
        let has_terms = chosen.starting_evaluator().and_then(versus::terms_of).is_some();
        chosen.objective = objective.unwrap_or(match chosen.method {
            _ if has_terms && set == RuleSet::Guideline => Objective::Attack,
            method => methods::default_objective(method),
        });
        let mut settings = chosen.with_usual_defaults();
        methods::set_defaults(&mut settings);

        // The rules that the starting agent's file states come between the defaults and the options.
        let mut stated = RuleOptions { rules: Some(set), ..RuleOptions::default() };
        if let Some(StartingAgent { agent, .. }) = &settings.from {
            stated = agent.stated_rules().clone().changed_by(&stated)?;
            (settings.rules, settings.search) = (stated.over(settings.rules)?, agent.search());
        }
        stated = stated.changed_by(&game.play.rules)?;
        settings.rules = stated.over(settings.rules)?;
        settings.keep_surface = settings.method.is_optimiser()
            && settings.starting_evaluator().is_some_and(OwnedEvaluator::has_surface);
        if settings.keep_surface {
            settings.set_surface_defaults();
        }
        if let Some(start) =
            settings.starting_evaluator().filter(|_| settings.method.uses_features())
            && !(settings.keep_surface && start.weights.is_empty())
        {
            settings.features =
                FeatureList::of_names(start.named_weights().iter().map(|one| one.0));
        }
        if settings.rules.has_double_killscreen() {
            settings.max_lines = settings.max_lines.map(|_| DOUBLE_KILLSCREEN_LINES);
        }
        if given.has("max_pieces") || given.has("max_lines") {
            (settings.max_pieces, settings.max_lines) = (None, None);
        }
        // A method's last defaults depend on what was given, and what was given wins over them.
        settings.change(given, keeps_depth)?;
        methods::adapt_defaults(&mut settings, given, &stated);
        settings.set_splitting_defaults(given, stated.height.is_some());
        if given.has("time") {
            settings.generations = None;
        }
        if let Some(template) = &settings.template {
            settings.features.extend(template.definitions.names());
        }
        settings.change(given, keeps_depth).map(|()| settings)
    }

    /// Takes the method of the preset or, failing that, the method that can go on from the starting agent.
    fn choose_method(&mut self, given: &Options) -> Result<(), InputError> {
        let start = self.from.as_ref().map(|from| from.agent.first_evaluator(from.agent.rules()));
        self.method = match (self.preset, start.and_then(OwnedEvaluator::model)) {
            (Some(preset), _) if given.has("method") && self.method != preset.method() => {
                let method = preset.method();
                return Err(invalid!([preset = preset] " is a preset of the method `{method}`"));
            }
            (Some(preset), _) => preset.method(),
            _ if given.has("method") => self.method,
            (None, Some(model)) if model.is_value_network() => Method::Value,
            (None, Some(Model::Buttons(_))) => Method::Neuro,
            (None, Some(Model::Conv(_))) => Method::Conv,
            (None, Some(Model::Neat(_))) => Method::Neat,
            (None, _) => Method::Ga,
        };
        Ok(())
    }

    /// Changes each setting that is `given`. Unless the run `keeps_depth`, a preview or a beam
    /// [deepens](PlayOptions::over) a greedy search.
    pub(super) fn change(&mut self, given: &Options, keeps_depth: bool) -> Result<(), InputError> {
        self.apply(given)?;
        self.resolve_features()?;
        self.check_names(given)?;
        given.apply_to(methods::own_fields(self))?;
        let mut game = GameOptions { play: PlayOptions::default(), ..self.game_options() };
        game.apply(given)?;
        if keeps_depth || self.presses_buttons() {
            game.play.search.depth.get_or_insert(self.search.depth());
        }
        let PlaySettings { rules, search } =
            game.play.over(PlaySettings { rules: self.rules, search: self.search })?;
        (self.rules, self.search, self.objective) =
            (rules, search, self.objective.under(rules.set()));
        (self.max_pieces, self.max_lines) = (game.max_pieces, game.max_lines);
        self.seed = game.seed.unwrap_or_default();
        Ok(())
    }

    /// Refuses a setting that belongs to other methods, or to none.
    fn check_names(&self, given: &Options) -> Result<(), InputError> {
        let mut valid = <(Self, GameOptions)>::names();
        for (about, methods) in methods::catalogue() {
            if given.has(about.name) && !methods.contains(&self.method) {
                let methods = methods::in_words(&methods);
                return Err(invalid!((Message::setting(about.name, None)) " is for {methods}"));
            }
            valid.push(about.name);
        }
        given.check_names(&valid)
    }
}
