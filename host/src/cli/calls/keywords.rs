//! Reads keyword arguments as the flags that have the same names.

use clap::{Arg, Args, Command};

use crate::error::{Error, Result};
use crate::{names, text};

/// The value of a keyword argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// True gives a flag that takes no value. False leaves it out, or gives its `no-` form if it has one.
    Switch(bool),
    /// What would follow the flag on the command line.
    Text(String),
}

/// The name of a flag, with underscores for its hyphens, and its value.
pub type Keyword = (String, Value);

fn command<T: Args>() -> Command {
    T::augment_args(Command::new("lanefall").no_binary_name(true).disable_help_flag(true))
}

fn keyword(flag: &Arg) -> String {
    flag.get_long().unwrap_or(flag.get_id().as_str()).replace('-', "_")
}

/// Refuses a keyword that is not a flag of `T`.
pub(super) fn check_names<T: Args>(keywords: &[Keyword]) -> Result<()> {
    words(&command::<T>(), keywords).map(drop)
}

/// Parses keywords as the flags of `T`.
pub(super) fn parse<T: Args>(keywords: &[Keyword]) -> Result<T> {
    let command = command::<T>();
    let words = words(&command, keywords)?;
    command.try_get_matches_from(words).and_then(|found| T::from_arg_matches(&found)).map_err(
        |error| {
            let message = error.render().to_string();
            let cause =
                message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Error::input(text::printable(&cause.split_whitespace().collect::<Vec<_>>().join(" ")))
        },
    )
}

/// The command line that some keywords stand for.
fn words(command: &Command, keywords: &[Keyword]) -> Result<Vec<String>> {
    let find = |name: &str| command.get_arguments().find(|flag| keyword(flag) == name);
    let (mut words, mut positional) = (Vec::new(), vec!["--".to_owned()]);
    for (name, value) in keywords {
        let negated = find(&format!("no_{name}"));
        let Some(flag) = find(name).or(negated) else {
            let valid: Vec<_> = command.get_arguments().map(keyword).collect();
            let mut valid: Vec<_> =
                valid.iter().map(|name| name.trim_start_matches("no_")).collect();
            valid.dedup();
            return Err(Error::input(names::unknown("keyword", name, valid)));
        };
        let given = |flag: &Arg| format!("--{}", flag.get_long().unwrap_or_default());
        match (value, flag.get_action().takes_values()) {
            (Value::Text(text), true) if flag.is_positional() => positional.push(text.clone()),
            (Value::Text(text), true) => words.push(format!("{}={text}", given(flag))),
            (Value::Switch(true), false) => words.extend(find(name).map(given)),
            (Value::Switch(false), false) => words.extend(negated.map(given)),
            (Value::Text(_), false) => {
                return Err(Error::input(format!("{name} must be True or False")));
            }
            (Value::Switch(_), true) => {
                return Err(Error::input(format!("{name} cannot be True or False")));
            }
        }
    }
    Ok([words, positional].concat())
}

/// Rewrites a message so that it names keywords, and not flags: `--max-pieces <N>` becomes `max_pieces`.
pub fn in_keywords(message: &str) -> String {
    let (mut rewritten, mut rest) = (String::new(), message);
    while let Some((before, after)) = rest.split_once("--") {
        rewritten += before;
        let end = after.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(after.len());
        if end == 0 || !(rewritten.is_empty() || rewritten.ends_with([' ', '\'', '`', '('])) {
            (rewritten, rest) = (rewritten + "--", after);
            continue;
        }
        let name = after[..end].replace('-', "_");
        rewritten += &name.strip_prefix("no_").map_or(name.clone(), |name| format!("{name}=False"));
        rest = &after[end..];
        if let Some((_, after_value)) =
            rest.strip_prefix(" <").and_then(|rest| rest.split_once('>'))
        {
            rest = after_value;
        }
    }
    rewritten + rest
}
