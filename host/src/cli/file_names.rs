//! The names of files: the formats that they promise, and how to write one in a command.

use std::path::Path;

use crate::error::{Result, invalid};
use crate::{AgentFile, text};

/// What a file that a command writes holds.
#[derive(Clone, Copy)]
pub(super) enum Contents {
    AgentFile,
    Csv,
    Svg,
    Gif,
    Html,
    FumenLink,
}

impl Contents {
    /// The contents in words, and the extension that suits them.
    fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::AgentFile => ("an agent file in TOML", "toml"),
            Self::Csv => ("CSV", "csv"),
            Self::Svg => ("an SVG plot", "svg"),
            Self::Gif => ("a GIF", "gif"),
            Self::Html => ("an HTML page", "html"),
            Self::FumenLink => ("a fumen link", "txt"),
        }
    }
}

/// The extensions that promise a format. Any other, such as `txt` or `dat`, may hold anything.
const EXTENSIONS: &str = "bin csv elf gif hex html jpeg jpg json mp4 npy parquet pdf png svg toml tsv uf2 webp xls xlsx yaml yml";

/// Refuses a name for an output that promises another format than its `contents` have.
pub(super) fn check_extension(path: &Path, contents: Contents) -> Result<()> {
    let given = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (description, usual) = contents.description();
    if given == usual || !EXTENSIONS.split(' ').any(|known| known == given) {
        return Ok(());
    }
    let advice = match given.as_str() {
        "hex" => "; `lanefall flash AGENT --board microbit --out FILE` makes a file for a board",
        "uf2" => "; `lanefall flash AGENT --board pico --out FILE` makes a file for a board",
        _ => "",
    };
    let path = text::path(path);
    Err(invalid!(
        "cannot write {path}: it would hold {description}, whose name ends in .{usual}{advice}"
    ))
}

/// A path as an argument of a command that the user is to copy into a shell.
pub(super) fn as_argument(path: &Path) -> String {
    match text::path(path) {
        // These would be taken for a flag, or for the built-in agent.
        name if name.starts_with('-') || AgentFile::is_built_in(path) => {
            text::shell_word(&format!("./{name}"))
        }
        name => text::shell_word(&name),
    }
}
