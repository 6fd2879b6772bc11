//! The agents that are built into the library.

use crate::error::{InputError, InputErrorKind};
use crate::names;

macro_rules! agents {
    ($($name:literal),*) => {
        /// Each agent's name, and the text of its file.
        pub(super) const BUILT_IN: &[(&str, &str)] =
            &[$(($name, include_str!(concat!("../../agents/", $name, ".toml")))),*];

        /// The names alone. A program that uses only these is spared the megabytes of the files.
        pub(super) const NAMES: &[&str] = &[$($name),*];
    };
}

agents![
    "dellacherie",
    "bcts",
    "dt10",
    "dt20",
    "rvce",
    "kothur",
    "heuristic",
    "champion10",
    "champion",
    "mini10",
    "nes",
    "nes-microbit2",
    "versus",
    "guideline",
    "dqn",
    "neuro",
    "conv-buttons",
    "conv-placements",
    "el-tetris",
    "yiyuan-lee"
];

/// The proper spelling of a built-in agent's name, and the text of its file.
pub(crate) fn built_in_text(name: &str) -> Result<(&'static str, &'static str), InputError> {
    let table: Vec<_> = BUILT_IN.iter().map(|&entry| (entry.0, entry)).collect();
    names::look_up("built-in agent", name, &table)
        .map_err(|message| InputError::new(InputErrorKind::UnknownName, message))
}
