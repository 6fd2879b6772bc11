//! The types that a setting can have, and the limits on its values.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use crate::error::{InputError, invalid};
use crate::{names, text};

/// What is typed for a setting that [may have no value](Limits::or_none), and for an empty list.
pub(crate) const NONE: &str = "none";

/// The type of a setting.
pub(crate) trait Value: Sized + 'static {
    /// A word that stands for the value in help, or `None` for a switch.
    const PLACEHOLDER: Option<&str>;

    /// Reads a value as a person types it.
    fn parse(text: &str) -> Result<Self, InputError>;

    /// The text that [`parse`](Self::parse) reads as this value.
    fn text(&self) -> String;

    /// If the value is one of some names, each name and what it means.
    fn choices() -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }
}

fn not(expected: &str, text: &str) -> InputError {
    let text = text::excerpt(text);
    invalid!("it must be {expected}, not `{text}`")
}

/// A value that can be held [`within`] a range.
pub(crate) trait Number: Value + PartialOrd + Copy {
    /// What messages call such a value.
    const NOUN: &str;
}

macro_rules! numbers {
    ($($type:ty),+: $placeholder:literal, $noun:literal) => {$(
        impl Number for $type {
            const NOUN: &str = $noun;
        }

        impl Value for $type {
            const PLACEHOLDER: Option<&str> = Some($placeholder);

            fn parse(text: &str) -> Result<Self, InputError> {
                text.trim().replace('_', "").parse().map_err(|_| not($noun, text))
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )+};
}

numbers!(u8, u16, u32, u64, usize: "N", "a whole number");
numbers!(f64: "X", "a number");

/// A list of numbers has commas between them.
impl<T: Number> Value for Vec<T> {
    const PLACEHOLDER: Option<&str> = Some("LIST");

    fn parse(text: &str) -> Result<Self, InputError> {
        text.split(',').filter(|_| text != NONE).map(T::parse).collect()
    }

    fn text(&self) -> String {
        match self.is_empty() {
            true => NONE.into(),
            false => Vec::from_iter(self.iter().map(T::text)).join(","),
        }
    }
}

impl Value for bool {
    const PLACEHOLDER: Option<&str> = None;

    fn parse(text: &str) -> Result<Self, InputError> {
        text.parse().map_err(|_| not("true or false", text))
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

/// A length of time is written like `90s`, `8h` or `1h 30m`. A bare number is seconds.
impl Value for Duration {
    const PLACEHOLDER: Option<&str> = Some("TIME");

    fn parse(text: &str) -> Result<Self, InputError> {
        let bare = text.parse().ok().and_then(|seconds| Self::try_from_secs_f64(seconds).ok());
        let time = bare.or_else(|| humantime::parse_duration(text).ok());
        time.filter(|time| !time.is_zero())
            .ok_or_else(|| not("a length of time above zero, such as 90s, 20m or 8h", text))
    }

    fn text(&self) -> String {
        self.as_secs_f64().to_string()
    }
}

impl Value for PathBuf {
    const PLACEHOLDER: Option<&str> = Some("PATH");

    fn parse(text: &str) -> Result<Self, InputError> {
        Ok(text.into())
    }

    fn text(&self) -> String {
        self.display().to_string()
    }
}

/// A type whose values are names.
pub(crate) trait Named: Copy + PartialEq + 'static {
    /// What messages call a value, such as "rule set".
    const KIND: &str;

    /// Each name, its value, and what help says of it. Of two names for one value, the later is written.
    fn table() -> Vec<(&'static str, Self, &'static str)>;
}

impl<T: Named> Value for T {
    const PLACEHOLDER: Option<&str> = Some("NAME");

    fn parse(text: &str) -> Result<Self, InputError> {
        let table = Vec::from_iter(Self::table().into_iter().map(|(name, one, _)| (name, one)));
        names::look_up(Self::KIND, text, &table)
    }

    fn text(&self) -> String {
        Self::table().into_iter().rfind(|row| row.1 == *self).map_or("", |row| row.0).into()
    }

    fn choices() -> Vec<(&'static str, &'static str)> {
        Self::table().into_iter().map(|(name, _, help)| (name, help)).collect()
    }
}

/// Gives an enum that has strum's derives its list of members, its names, and the help from its doc comments.
macro_rules! named {
    ($type:ty, $kind:literal) => {
        impl $type {
            #[doc = concat!("Every ", $kind, ".")]
            pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

            #[doc = concat!("The name of the ", $kind, " on the command line.")]
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl $crate::options::Named for $type {
            const KIND: &str = $kind;

            fn table() -> Vec<(&'static str, Self, &'static str)> {
                let help =
                    |one: Self| strum::EnumMessage::get_documentation(&one).unwrap_or_default();
                Self::ALL.iter().map(|&one| (one.name(), one, help(one).trim())).collect()
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::InputError;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                $crate::options::Value::parse(name)
            }
        }
    };
}

pub(crate) use named;

/// The values of type `T` that a setting can take.
pub(crate) struct Limits<T> {
    check: Box<dyn Fn(&T) -> bool>,
    /// A noun and the limits, in words, such as "a number" and "from 0 to 1".
    words: Option<(&'static str, String)>,
    pub(super) allows_none: bool,
}

/// Limits a number to a range.
pub(crate) fn within<T: Number>(range: RangeInclusive<T>) -> Limits<T> {
    let (low, high) = (range.start().text(), range.end().text());
    let words = match high == u64::MAX.text() {
        true => format!("from {low} up"),
        false => format!("from {low} to {high}"),
    };
    let check = Box::new(move |value: &T| range.contains(value));
    Limits { check, words: Some((T::NOUN, words)), allows_none: false }
}

/// Limits a value to those that pass a check. The `words` follow "must be" in a message.
pub(crate) fn only<T>(words: impl Into<String>, check: impl Fn(&T) -> bool + 'static) -> Limits<T> {
    Limits { check: Box::new(check), words: Some(("", words.into())), allows_none: false }
}

impl<T> Limits<T> {
    /// Every value of the type.
    pub fn any() -> Self {
        Self { check: Box::new(|_| true), words: None, allows_none: false }
    }

    /// Lets a field that is an `Option` be set to [`NONE`]. Without this, `None` means "not given".
    pub fn or_none(self) -> Self {
        Self { allows_none: true, ..self }
    }

    pub(super) fn allows(&self, value: &T) -> bool {
        (self.check)(value)
    }

    /// The limits in words, for help.
    pub(super) fn brief(&self) -> Option<String> {
        let or_none = if self.allows_none { ", or none" } else { "" };
        self.words.as_ref().map(|(_, words)| format!("{words}{or_none}"))
    }

    /// The limits in words, to follow "must be".
    pub(super) fn expected(&self) -> Option<String> {
        let noun = self.words.as_ref()?.0;
        Some(format!("{noun} {}", self.brief()?).trim_start().into())
    }
}
