//! Why a dataset is not made, or a model is not fitted.

use crate::error::{Error, InputError};

/// Why a dataset was not made, or a model was not fitted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// A setting, the agent or the data is wrong.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The caller stopped the work.
    #[error("interrupted")]
    Interrupted,
}

impl From<FitError> for Error {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Input(error) => error.into(),
            FitError::Interrupted => Self::failed(error),
        }
    }
}
