//! Recognises the files that people mistake for agent files, and says what to do with each.

use std::path::Path;

use crate::error::{InputError, InputErrorKind};
use crate::{atomic, text};

const WRITE_WEIGHTS: &str = "An agent file is TOML: write a line `[weights]`, and under it a line such as \
    `holes = -4` for each feature";
const IMPORT: &str = "Load the model in Python, and make an agent of it with `lanefall.from_model` or \
    `lanefall.from_weights`";
const COPY: &str =
    "Copy it to the board's drive. To play here, give the agent file that it was made from";
const SUGGEST: &str = "`lanefall suggest AGENT < FILE` ranks its moves";
const LIST: &str = "`lanefall agents` lists the built-in agents, and prints each as an agent file";

/// The error for a file that is plainly of another kind, given the `start` of its [normalised](text::normalise)
/// text. Returns `None` if it may be an agent file with a mistake in it.
pub(super) fn refusal(start: &str, path: &Path) -> Option<InputError> {
    let start = &start[..start.floor_char_boundary(atomic::TELLING_BYTES)];
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let as_text = || (!atomic::is_agent(start)).then(|| text_kind(start.trim())).flatten();
    let (kind, advice) = binary_kind(start, &extension).or_else(as_text)?;
    let message = format!("{} is {kind}, not an agent file. {advice}.", text::path(path));
    Some(InputError::new(InputErrorKind::Syntax, message))
}

/// Tells a binary file by its signature or, where that is shared or missing, by its extension. A byte that is no
/// text has become U+FFFD.
fn binary_kind(start: &str, extension: &str) -> Option<(&'static str, &'static str)> {
    let has = |signature: &str| start.trim_start_matches('\u{fffd}').starts_with(signature);
    if !start.contains('\0') {
        return None;
    }
    Some(match extension {
        _ if has("UF2\n") => ("a UF2 file for a Pico", COPY),
        _ if has("\x7fELF") => ("a program or firmware", LIST),
        _ if has("PNG") || has("GIF8") || has("RIFF") || start.contains("JFIF\0") => {
            ("a picture", LIST)
        }
        _ if has("HDF") => ("an HDF5 file, as Keras saves models", IMPORT),
        _ if has("NUMPY") => ("a NumPy array", IMPORT),
        "jpg" | "jpeg" | "bmp" => ("a picture", LIST),
        "pt" | "pth" | "ckpt" => ("a PyTorch file", IMPORT),
        "keras" | "h5" => ("a Keras model", IMPORT),
        "npz" | "onnx" | "safetensors" | "tflite" | "pkl" | "pickle" | "joblib" | "msgpack" => {
            ("a model from another library", IMPORT)
        }
        "xls" | "xlsx" | "ods" => ("a spreadsheet", WRITE_WEIGHTS),
        _ if has("PK\x03\x04") => (
            "a ZIP archive",
            "Unpack it, or if it holds a model, see `lanefall.from_model` in Python",
        ),
        _ => ("a binary file", LIST),
    })
}

fn text_kind(text: &str) -> Option<(&'static str, &'static str)> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let has_key = |key: &str| text.contains(&format!("\"{key}\""));
    let is_row = |line: &str| line.len() == 1 || line.chars().all(|c| "#._X|".contains(c));
    let is_json = text.starts_with('{') || text.starts_with('[') && text.contains(',');
    let is_prose = |line: &str| line.starts_with("# ") || line.contains('=');
    Some(match lines().next()? {
        first if first.starts_with(":0") || first.starts_with(":1") => {
            ("an Intel HEX file for a micro:bit", COPY)
        }
        first if first.starts_with('<') => {
            ("a web page or a plot", "If it shows an agent file, download the raw file")
        }
        first if first.contains("115@") => ("a fumen", SUGGEST),
        first if first.contains("col0") => {
            ("a dataset of surfaces", "`lanefall fit` makes an agent of it")
        }
        _ if text.contains(['.', '_']) && lines().all(is_row) => ("a picture of a board", SUGGEST),
        _ if !text.contains(|c: char| c.is_alphabetic() && c != 'e')
            && text.contains(char::is_numeric) =>
        {
            ("a list of numbers, which does not say what each one weighs", WRITE_WEIGHTS)
        }
        _ if is_json && (has_key("piece") || has_key("currentPiece")) => ("a position", SUGGEST),
        _ if is_json && has_key("format") => (
            "a file that Lanefall keeps for a run or a benchmark",
            "Give the agent file that `lanefall train` wrote",
        ),
        _ if is_json => ("JSON", WRITE_WEIGHTS),
        _ if lines().any(is_prose) => return None,
        _ if lines().all(|line| line.contains([',', ';', '\t'])) => {
            ("a table in CSV", WRITE_WEIGHTS)
        }
        _ if lines().all(|line| line.contains(':')) => ("YAML", WRITE_WEIGHTS),
        _ => return None,
    })
}
