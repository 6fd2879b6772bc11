//! Turns the library's settings into flags, and the flags that were given back into options.

use std::ffi::OsStr;
use std::ops::{Deref, DerefMut};

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use lanefall_engine::{RuleSet, Rules, Search};

use super::output::with_flags;
use crate::agent::play::PlayOptions;
use crate::options::{About, Group, Options};

/// A group of settings as the flags of a command.
#[derive(Clone)]
pub(super) struct Flags<G>(pub G);

impl<G> Deref for Flags<G> {
    type Target = G;

    fn deref(&self) -> &G {
        &self.0
    }
}

impl<G> DerefMut for Flags<G> {
    fn deref_mut(&mut self) -> &mut G {
        &mut self.0
    }
}

fn abouts<G: Group>() -> Vec<About> {
    G::default().fields().into_iter().map(|field| field.about).collect()
}

impl<G: Group> Args for Flags<G> {
    fn augment_args(command: Command) -> Command {
        let under = |&set: &RuleSet| {
            let mut defaults = PlayOptions::of(Rules::new(set), Search::GREEDY).options();
            defaults.set("rules", RuleSet::Classic);
            (set.name(), defaults)
        };
        let of_agents: Vec<_> = RuleSet::ALL.iter().map(under).collect();
        let own = [("", G::default().options().and(&Options::from_iter([("seed", 0)])))];
        abouts::<G>().iter().fold(command, |command, about| {
            let of_agent =
                defaults(about, &of_agents).map(|text| format!("the agent's, or {text}"));
            command.args(flags(about, of_agent.or(defaults(about, &own))))
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<G: Group> FromArgMatches for Flags<G> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        G::read(&given(&abouts::<G>(), matches)).map(Self).map_err(|error| {
            clap::Error::raw(ErrorKind::ValueValidation, with_flags(error.message()))
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The default of a setting in the first of some `cases` that has it, and in each later case that differs,
/// such as `0; nes: 1; guideline: 5`. A switch that is always off, and a value that is always `none`, have none.
pub(super) fn defaults(about: &About, cases: &[(&str, Options)]) -> Option<String> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for (case, options) in cases {
        let value = match options.get(about.name) {
            Some("true") => "on",
            Some("false") => "off",
            Some(value) => value,
            None => continue,
        };
        match groups.iter_mut().find(|group| group.0 == value) {
            Some(group) => group.1.push(case),
            None => groups.push((value, vec![case])),
        }
    }
    let ((usual, _), others) = groups.split_first()?;
    let others = others.iter().map(|(value, cases)| format!("; {}: {value}", cases.join(", ")));
    Some(format!("{usual}{}", String::from_iter(others)))
        .filter(|text| text != "off" && text != "none")
}

/// The flag of a setting or, for a switch, its two flags. Help lists only the one that changes the `default`.
pub(super) fn flags(about: &About, default: Option<String>) -> Vec<Arg> {
    let (name, long) = (about.name, about.name.replace('_', "-"));
    let notes = [about.limits.clone(), default.as_ref().map(|text| format!("default: {text}"))];
    let notes = String::from_iter(notes.into_iter().flatten().map(|note| format!(" [{note}]")));
    let heading = Some(about.heading.clone()).filter(|heading| heading != "Options");
    let arg = Arg::new(name).long(&long).help(about.help.trim().to_owned() + &notes);
    let arg = heading.into_iter().fold(arg.help_heading(None), Arg::help_heading);
    let Some(placeholder) = about.placeholder else {
        let is_ever_on =
            default.is_some_and(|text| text.split([' ', ';']).any(|word| word == "on"));
        let on = arg.action(ArgAction::SetTrue);
        let off = on.clone().id(off_id(about)).long(format!("no-{long}")).conflicts_with(name);
        return vec![on, off.help(format!("Turn --{long} off")).hide(!is_ever_on)];
    };
    vec![arg.value_name(placeholder).value_parser(Unchecked(about.choices.clone()))]
}

fn off_id(about: &About) -> String {
    format!("no_{}", about.name)
}

/// The options among some settings whose flags were given.
pub(super) fn given(abouts: &[About], matches: &ArgMatches) -> Options {
    let value = |about: &About| match about.placeholder {
        Some(_) => matches.get_one::<String>(about.name).cloned(),
        None if matches.get_flag(about.name) => Some(true.to_string()),
        None => matches.get_flag(&off_id(about)).then(|| false.to_string()),
    };
    abouts.iter().filter_map(|about| Some((about.name, value(about)?))).collect()
}

/// Takes any text, because the library checks it, but lists some names for help and for completion.
#[derive(Clone)]
struct Unchecked(Vec<(&'static str, &'static str)>);

impl TypedValueParser for Unchecked {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        text: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let choice = |&(name, help): &(&'static str, &'static str)| match help {
            "" => PossibleValue::new(name),
            help => PossibleValue::new(name).help(help),
        };
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(choice)) as _)
    }
}
