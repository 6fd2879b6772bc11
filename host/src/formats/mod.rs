//! The formats that Lanefall shares with other Tetris tools.

pub(crate) mod fumen;
pub(crate) mod position;
pub(crate) mod tbp;

/// Reading a format can fail only because of its input.
type Result<T, E = crate::error::InputError> = std::result::Result<T, E>;
