//! The agents that are built into the library.

use crate::error::InputError;
use crate::names;

/// What the list of the built-in agents says of one.
pub(crate) struct Advice {
    pub name: &'static str,
    /// The heading of the group that the agent is listed in.
    pub group: &'static str,
    /// The job that the agent is for.
    pub purpose: &'static str,
    /// How the agent does in test games. `docs/results.md` has the commands and the intervals.
    pub strength: &'static str,
}

macro_rules! agents {
    ($($group:literal { $($name:literal: $purpose:literal, $strength:literal;)* })*) => {
        /// Each agent's name, and the text of its file.
        pub(super) const BUILT_IN: &[(&str, &str)] =
            &[$($(($name, include_str!(concat!("../../agents/", $name, ".toml"))),)*)*];

        /// The names alone. A program that uses only the names is spared the megabytes of the files.
        pub(super) const NAMES: &[&str] = &[$($($name,)*)*];

        pub(crate) const ADVICE: &[Advice] =
            &[$($(Advice { name: $name, group: $group, purpose: $purpose, strength: $strength },)*)*];
    };
}

agents! {
    "The best for each job" {
        "champion": "lines on 10x20", "about 5,000,000M lines";
        "mini": "the same on a micro:bit", "21,000M lines";
        "champion10": "lines on 10x10", "267,270 lines";
        "mini10": "the same on a micro:bit", "46,427 lines";
        "heuristic": "weights to read and edit", "234M lines on 10x20";
        "heuristic10": "the same for 10x10", "9,060 lines";
        "nes": "NES score, 12 to 30 Hz", "1,420,272 points at 12 Hz";
        "nes-microbit2": "the same on a micro:bit v2", "1,265,254 points in 230 lines";
        "versus": "matches with garbage", "wins 95% against versus-terms";
        "versus-terms": "the same, small and quick", "0.87 rows of attack a piece";
        "guideline": "score in modern Tetris", "684,934 points in 230 lines";
    }
    "Published, to compare with" {
        "dellacherie": "tuned by hand", "2,376 lines on 10x10";
        "bcts": "tuned by cross-entropy", "3,908 lines on 10x10";
        "dt10": "tuned for 10x10", "5,040 lines";
        "dt20": "the record on 10x20", "51M lines";
        "rvce": "the record on 10x10", "5,366 lines";
        "kothur": "evolved for depth 2", "3.8M lines on 10x20";
        "el-tetris": "tuned by a particle swarm", "3,021 lines on 10x10";
        "yiyuan-lee": "four weights and a preview", "3,488 lines on 10x10";
    }
    "Examples of other methods" {
        "dqn": "deep Q-learning", "220,000 lines of marathon";
        "neuro": "dense network on buttons", "0.21 lines of NES";
        "conv-buttons": "convolutions on buttons", "230 NES lines in 995 of 1,000";
        "conv-placements": "convolutions on cells", "3,317 lines on 10x10";
    }
}

/// The proper spelling of a built-in agent's name, and the text of its file.
pub(crate) fn built_in_text(name: &str) -> Result<(&'static str, &'static str), InputError> {
    let table: Vec<_> = BUILT_IN.iter().map(|&entry| (entry.0, entry)).collect();
    names::look_up("built-in agent", name, &table)
}
