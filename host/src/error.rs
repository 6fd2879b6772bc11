//! The one error type.

use std::fmt::Display;
use std::io;

/// Why something could not be done. The message names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, a name or a setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The input was fine, but the work failed.
    #[error("{0}")]
    Failed(String),
    /// Standard output could not be written, which only the command line does.
    #[doc(hidden)]
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }
}
