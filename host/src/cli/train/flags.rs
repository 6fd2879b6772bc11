//! The flags for the settings of a run. They and their help come from the library's declarations.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use lanefall_engine::RuleSet;

use crate::cli::arguments::{self, defaults};
use crate::options::{About, Group, Options};
use crate::run::options::GameOptions;
use crate::train::methods::{catalogue, in_words};
use crate::train::{Method, Objective, Settings, Training};
use crate::view::numbers::table;

/// The settings whose flags were given.
pub(in crate::cli) struct SettingFlags(pub Options);

/// Every setting of every method.
pub(in crate::cli) fn abouts() -> Vec<About> {
    let shared = <(Settings, GameOptions)>::default()
        .fields()
        .into_iter()
        .map(|field| field.about)
        .collect();
    let own = catalogue()
        .into_iter()
        .map(|(about, methods)| About { heading: format!("For {}", in_words(&methods)), ..about });
    [shared, own.collect::<Vec<_>>()].concat()
}

/// The defaults of each method, of the first method for the other rule sets and for attack, and of `value` for attack.
fn cases() -> Vec<(&'static str, Options)> {
    let methods = Method::ALL.iter().map(|&method| (method.name(), Training::new(method)));
    let others = [
        ("nes", Training::default().with_rule_set(RuleSet::Nes)),
        ("guideline", Training::default().with_rule_set(RuleSet::Guideline)),
        ("attack", Training::default().with_objective(Objective::Attack)),
        ("value for attack", Training::new(Method::Value).with_objective(Objective::Attack)),
    ];
    settled(methods.chain(others))
}

/// Every setting of each of some named runs.
fn settled(
    runs: impl IntoIterator<Item = (&'static str, Training)>,
) -> Vec<(&'static str, Options)> {
    let case = |(name, run): (_, Training)| Some((name, run.settings().ok()?.all_options()));
    runs.into_iter().filter_map(case).collect()
}

impl Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        let value = Training::new(Method::Value);
        let (cases, value) = (
            cases(),
            settled([
                ("", value.clone()),
                ("for score", value.clone().with_rule_set(RuleSet::Nes)),
                ("for attack", value.with_objective(Objective::Attack)),
            ]),
        );
        abouts().iter().fold(command, |command, about| match about.name {
            "method" => command.arg(method_argument(about)),
            // Help needs no list of the cases in which the rule set differs, since their names say so.
            "rules" => {
                command.args(arguments::flags(about, defaults(about, &cases[..Method::ALL.len()])))
            }
            "margin" | "loss_cost" => {
                command.args(arguments::flags(about, defaults(about, &value)))
            }
            _ => command.args(arguments::flags(about, defaults(about, &cases))),
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

/// The method has no flag, and its help lists what each does. Left to itself, `-h` would give only their names.
fn method_argument(about: &About) -> Arg {
    let rows: Vec<_> =
        about.choices.iter().map(|&(name, help)| [name, help].map(String::from)).collect();
    let help = format!(
        "{} [default: {}, or what suits --from]\n{}",
        about.help.trim(),
        Method::default(),
        table(2, &rows)
    );
    let argument = arguments::flags(about, None).remove(0).long(None).value_name("METHOD");
    argument.help(help).help_heading(None).hide_possible_values(true)
}

impl FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(arguments::given(&abouts(), matches)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
