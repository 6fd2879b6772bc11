//! Why a run does not finish.

use crate::AgentFile;
use crate::error::{Error, Message, message};

/// Why a training run did not finish. Unlike an [`Error`], it can hold the best agent so far.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum TrainError {
    /// The caller stopped the run. A run with a directory can be resumed.
    #[non_exhaustive]
    Interrupted {
        /// The best agent so far, if a generation was finished. It has not been validated.
        best: Option<Box<AgentFile>>,
    },
    /// The values of a network grew without bound.
    #[non_exhaustive]
    Diverged {
        /// The best agent so far, if a generation was finished. It has not been validated.
        best: Option<Box<AgentFile>>,
    },
    /// The settings were refused, the run directory could not be used, or the time ran out before the first
    /// generation had ended.
    Other(Error),
}

impl TrainError {
    pub(crate) fn message(&self) -> Message {
        match self {
            Self::Interrupted { .. } => message!("interrupted"),
            Self::Diverged { .. } => {
                message!("training diverged, which a lower " [learning_rate] " may cure")
            }
            Self::Other(error) => error.message(),
        }
    }
}

impl From<Error> for TrainError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<TrainError> for Error {
    fn from(error: TrainError) -> Self {
        match error {
            TrainError::Other(error) => error,
            stopped => Self::Failed(stopped.message()),
        }
    }
}
