//! The errors of the library.

mod message;

use std::fmt::Display;
use std::io;

pub use message::{Message, Setting};
pub(crate) use message::{invalid, message};

/// Why something could not be done. The message names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, a name or a setting is wrong.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The input was fine, but the work failed.
    #[error("{0}")]
    Failed(Message),
    /// Standard output could not be written, which only the command line does.
    #[doc(hidden)]
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The error for a wrong value, with a text that mentions no setting. Otherwise use [`invalid!`].
    pub(crate) fn input(text: impl Display) -> Self {
        InputError::invalid(text.to_string()).into()
    }

    /// The error for failed work, with a text that mentions no setting.
    pub(crate) fn failed(text: impl Display) -> Self {
        Self::Failed(text.to_string().into())
    }

    /// The message, for a front end that spells the settings in it in its own way.
    pub fn message(&self) -> Message {
        match self {
            Self::Input(error) => error.message.clone(),
            Self::Failed(message) => message.clone(),
            Self::Output(_) => self.to_string().into(),
        }
    }
}

/// A file, a name or a setting is wrong. The message is for people, and the [`kind`](Self::kind) is
/// for programs.
///
/// ```
/// use lanefall::{AgentFile, InputErrorKind};
///
/// let error = "[weights]\nholes = = 4".parse::<AgentFile>().unwrap_err();
/// assert_eq!(error.kind(), InputErrorKind::Syntax);
/// assert_eq!(error.location().map(|at| (at.line, at.column)), Some((2, 9)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    kind: InputErrorKind,
    location: Option<Location>,
    message: Message,
}

/// What is wrong with some input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputErrorKind {
    /// No file exists at the path.
    NotFound,
    /// The operating system could not read the file, for the reason given.
    Unreadable(io::ErrorKind),
    /// The file is over the size limit for its format.
    TooLarge,
    /// The text does not follow the grammar of its format.
    Syntax,
    /// No built-in agent, feature, rule set or key has the name that was given.
    UnknownName,
    /// A value is missing, repeated, of the wrong type or out of range.
    InvalidValue,
    /// The file was written by a newer version of Lanefall, in a format that this one cannot read.
    NewerFormat,
    /// The file is an agent's binary image, where its agent file is needed.
    IsImage,
    /// The agent cannot play by the rules that were asked for.
    UnsuitableRules,
    /// The run directory is in use, or holds a run that was not asked for or has other settings.
    OtherRun,
    /// A stored file fails its checksum, or is cut short.
    Damaged,
}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The line, counted from 1.
    pub line: usize,
    /// The character within the line, counted from 1.
    pub column: usize,
}

impl InputError {
    pub(crate) fn new(kind: InputErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, location: None, message: message.into() }
    }

    /// The error for a value that is missing, repeated, of the wrong type or out of range.
    pub(crate) fn invalid(message: impl Into<Message>) -> Self {
        Self::new(InputErrorKind::InvalidValue, message)
    }

    /// Puts `context`, such as the name of a file or a setting, and a colon before the message.
    pub(crate) fn within(self, context: impl Into<Message>) -> Self {
        Self { message: message!((context) ": " (self.message)), ..self }
    }

    pub(crate) fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    /// The error for a file that the operating system would not open or read.
    pub(crate) fn reading(path: &str, error: &io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => InputErrorKind::NotFound,
            other => InputErrorKind::Unreadable(other),
        };
        Self::new(kind, format!("cannot read {path}: {error}"))
    }

    /// What is wrong.
    pub fn kind(&self) -> InputErrorKind {
        self.kind
    }

    /// The message, which also tells which settings are at fault.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// Where the text is wrong, if the error belongs to one place in a text.
    pub fn location(&self) -> Option<Location> {
        self.location
    }
}

impl Location {
    /// The place of the byte at `offset` in `text`.
    pub(crate) fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let on_line = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: on_line.chars().count() + 1 }
    }
}
