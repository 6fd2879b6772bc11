//! The flags of `train` that every method takes.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lanefall_engine::{Feature, RuleSet};

use super::method_flags::MethodFlags;
use crate::AgentFile;
use crate::cli::builder_flags::{one_of, set, whole_number};
use crate::cli::flags::{GameFlags, duration};
use crate::cli::idle_flags::{self, Player};
use crate::cli::output::note;
use crate::error::{Error, Result};
use crate::run::stats::has_steady_risk;
use crate::train::{Method, Objective, Preset, Settings, Training, parse_features};
use crate::view::numbers::table;

#[derive(Args)]
pub(in crate::cli) struct TrainFlags {
    #[arg(help = methods_help(), hide_possible_values = true)]
    #[arg(value_parser = one_of(Method::ALL, Method::name, method_help))]
    method: Option<Method>,

    /// Start from the settings of a published run; other flags still win
    #[arg(long, value_name = "NAME", value_parser = one_of(Preset::ALL, Preset::name, preset_help))]
    preset: Option<Preset>,

    /// Features and sets of them (dt, bcts, dellacherie, kothur, dqn, surface, scoring, sides, all), with
    /// commas between [default: those of --from; or dt, and for score what suits the rules; for attack, the terms of versus play]
    #[arg(long, value_name = "LIST", value_parser = parse_features)]
    features: Option<FeatureList>,

    /// What to train for [default: score, but lines under classic rules and for dqn]
    #[arg(long, value_name = "WHAT", value_parser = one_of(Objective::ALL, Objective::name, objective_help))]
    objective: Option<Objective>,

    /// Generations to play [default: 40, or with --time as many as fit]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    generations: Option<u64>,

    /// Candidates in a generation [default: 100]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    population: Option<u64>,

    /// The most games that a candidate plays in a generation [default: 32, of at most 5000 pieces, or
    /// for score 230 lines]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    games: Option<u64>,

    /// Stop training after this long, such as 90s or 8h, and then validate
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,

    /// Start near this agent's weights instead of from random ones; `value` goes on from its network
    #[arg(long, value_name = "AGENT")]
    from: Option<PathBuf>,

    /// Keep the surface models of --from, and tune weights that are added to them
    #[arg(long)]
    keep_surface: bool,

    /// Start half of the games on stacks that the agent did not build
    #[arg(long)]
    other_stacks: bool,

    #[command(flatten)]
    method_flags: MethodFlags,

    #[command(flatten)]
    game: GameFlags,
}

/// An alias, because clap would take a plain `Vec` for a flag that repeats.
type FeatureList = Vec<Feature>;

/// Lists the methods, each with what it does. Left to itself, `-h` would give only their names.
fn methods_help() -> String {
    let row = |&method: &Method| [method.name(), method_help(method)].map(String::from);
    let rows: Vec<_> = Method::ALL.iter().map(row).collect();
    format!("How to train [default: ga]\n{}", table(2, &rows))
}

fn method_help(method: Method) -> &'static str {
    match method {
        Method::Ga => "A genetic algorithm, which breeds the weights that played best",
        Method::Cem => "The cross-entropy method, which draws new weights near the best ones",
        Method::Cmaes => "CMA-ES, an evolution strategy that learns in which directions to search",
        Method::Pso => "Particle swarm optimisation, in which weights fly toward the best so far",
        Method::Lpi => "Lambda-policy iteration: reinforcement learning of the weights",
        Method::Value => {
            "Reinforcement learning of a neural network of board values; the strongest"
        }
        Method::Dqn => "Deep Q-learning: reinforcement learning of a small neural network",
        Method::Neuro => "Evolution of a dense neural network that presses buttons; the weakest",
        Method::Conv => "Evolution of a convolutional neural network that sees only the cells",
        Method::Neat => "NEAT, which evolves the shape of such a network as well as its weights",
    }
}

fn preset_help(preset: Preset) -> &'static str {
    match preset {
        Preset::Kothur => "The genetic algorithm of Kothur et al. (2015)",
        Preset::Titan => "The deep Q-learning of Aprazor/Tetris-Titan-AI",
        Preset::Galland => "The neuroevolution of OctavioGalland/tetris-nn",
    }
}

fn objective_help(objective: Objective) -> &'static str {
    match objective {
        Objective::Lines => "Lines per death",
        Objective::Score => "The mean score of a game",
        Objective::Attack => {
            "The mean attack of a game, against garbage and from boards that others built"
        }
    }
}

impl TrainFlags {
    /// Passes each flag that was given to a builder. The run directory is needed here because the
    /// game flags change the rules and the search of a resumed run, rather than the defaults.
    pub fn training(&self, run_dir: Option<&PathBuf>, resume: bool) -> Result<Training> {
        let mut training = self.method.map_or_else(Training::default, Training::new);
        set(
            &mut training,
            run_dir,
            if resume { Training::resuming } else { Training::with_run_dir },
        );
        set(&mut training, self.preset, Training::with_preset);
        set(&mut training, self.features.as_deref(), Training::with_features);
        set(&mut training, self.objective, Training::with_objective);
        set(&mut training, self.generations, Training::with_generations);
        set(&mut training, self.population, Training::with_population);
        set(&mut training, self.games, Training::with_games);
        set(&mut training, self.time, Training::with_time);
        set(&mut training, self.game.seed, Training::with_seed);
        set(&mut training, self.game.max_pieces, Training::with_max_pieces);
        set(&mut training, self.game.max_lines, Training::with_max_lines);
        training = self.method_flags.given().fold(training, Training::with);
        if let Some(path) = &self.from {
            training = training.starting_from(AgentFile::open(path)?, path.display().to_string());
        }
        if self.other_stacks {
            training = training.on_other_stacks();
        }
        if self.keep_surface {
            training = training.keeping_surface();
        }

        let play = &self.game.play;
        if play.rules.rules.is_some() {
            let named = play.rules.set(RuleSet::Classic).map_err(Error::input)?;
            training = training.with_rule_set(named);
        }
        let (rules, search) = training.rules_and_search()?;
        Ok(training.with_rules(play.rules(rules)?).with_search(play.search(search)))
    }

    /// Warns of each flag that was given and does nothing, or less than it seems to, in this run.
    pub fn warn_of_idle_flags(&self, settings: &Settings, presses_buttons: bool) {
        let rules = settings.rules();
        if self.objective.is_some_and(|objective| objective != settings.objective()) {
            note(
                "warning: --objective score does nothing under `classic`, where the score is the lines",
            );
        }
        let sees_cells = !settings.method().uses_features();
        if settings.objective() == Objective::Lines && !sees_cells && !has_steady_risk(rules) {
            note(
                "warning: with --objective lines, the fitness is the lines divided by the deaths; under \
                 these rules that ranks the candidates, but is not the length of a game",
            );
        }
        let player = Player {
            search: settings.search,
            presses_buttons,
            is_made_for_queue: settings.trains_terms(),
        };
        idle_flags::warn_of_search(&self.game.play, rules, &[player]);
        idle_flags::warn_of_killscreen(rules, settings.max_pieces, settings.max_lines);
    }
}
