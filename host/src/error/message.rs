//! Messages that mention settings, and leave it to each front end to spell them.
//!
//! One setting is `--max-pieces` on the command line, `max_pieces=` in Python, and a field of a form on the
//! web page. A [`Message`] therefore keeps the settings that it mentions apart from its text.

use std::fmt;

/// The text of an error or a warning.
///
/// ```
/// use lanefall::Error;
/// use lanefall::train::{Method, Training};
///
/// let Err(Error::Input(error)) = Training::new(Method::Ga).with_max_lines(0).settings() else {
///     panic!("a game of no lines is refused");
/// };
/// assert_eq!(error.message().settings().next().map(|setting| setting.name), Some("max_lines"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Setting(Setting),
}

/// A setting that a [`Message`] mentions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// The name of the setting, with underscores between its words.
    pub name: &'static str,
    /// The value of the setting, if the message mentions one. That of a switch is `true` or `false`.
    pub value: Option<String>,
}

impl Setting {
    /// The setting as it is typed after a command. Recorded commands need this too, so it is in the library.
    pub(crate) fn as_flag(&self) -> String {
        let name = self.name.replace('_', "-");
        match self.value.as_deref() {
            // The method has no flag, and stands after `train` by itself.
            value if name == "method" => value.unwrap_or("the method").into(),
            None | Some("true") => format!("--{name}"),
            Some("false") => format!("--no-{name}"),
            // After a space, a value that begins with a dash would be taken for a flag.
            Some(value) if value.starts_with('-') => format!("--{name}={value}"),
            Some(value) => format!("--{name} {value}"),
        }
    }
}

impl Message {
    /// A message that only mentions a setting, with or without a value.
    pub(crate) fn setting(name: &'static str, value: Option<String>) -> Self {
        Self(vec![Part::Setting(Setting { name, value })])
    }

    /// This message, followed by another.
    pub(crate) fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// The settings that the message mentions, in order.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter_map(|part| match part {
            Part::Setting(setting) => Some(setting),
            Part::Text(_) => None,
        })
    }

    /// The whole text, with each setting written as `spell` gives it.
    pub fn spelled(&self, spell: impl Fn(&Setting) -> String) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(setting) => spell(setting),
        };
        self.0.iter().map(text).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Writes each setting under its plain name, as in an agent file.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(|Setting { name, value }| match value {
            Some(value) => format!("`{name} = {value}`"),
            None => format!("`{name}`"),
        }))
    }
}

/// Makes a [`Message`] from parts that stand side by side:
///
/// | part | stands for |
/// | --- | --- |
/// | `"text with {names}"` | that text, as `format!` fills it in |
/// | `[max_pieces]` | a setting |
/// | `[rules = "nes"]`, `[hold = false]` | a setting with a value |
/// | `(expression)` | another message, or a string |
///
/// Where the parts could be read as a call or an index, use braces, so that rustfmt leaves the spaces in.
macro_rules! message {
    (@part $text:literal) => { format!($text) };
    (@part [$name:ident]) => { $crate::error::Message::setting(stringify!($name), None) };
    (@part [$name:ident = $value:expr]) => {
        $crate::error::Message::setting(stringify!($name), Some($value.to_string()))
    };
    (@part ($message:expr)) => { $message };
    ($($part:tt)+) => {
        $crate::error::Message::default()$(.then($crate::error::message!(@part $part)))+
    };
}

/// Makes the error for a wrong value, from the parts of a [`message!`]. The result is an
/// [`Error`](super::Error) or an [`InputError`](super::InputError), whichever the context asks for.
macro_rules! invalid {
    ($($part:tt)+) => {
        $crate::error::InputError::invalid($crate::error::message!($($part)+)).into()
    };
}

pub(crate) use {invalid, message};
