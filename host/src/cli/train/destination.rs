//! Where a run writes: its agent file, the checkpoints beside that, and the agent of a run that stops early.

use std::fs;
use std::path::{Path, PathBuf};

use crate::train::run::directory::RunDir;

/// The agent file of a run that names none. It never replaces the agent of a finished run, but is the file of
/// an unfinished one, so that the same command finds that run again.
pub(super) fn default_output() -> PathBuf {
    let is_unfinished =
        |path: &Path| checkpoints_beside(path).is_some_and(|run| RunDir::has_checkpoint(&run));
    numbered(Path::new("agent.toml"), "", |path| !path.exists() || is_unfinished(path))
}

/// The directory for the checkpoints of the run that is to write `output`. A pipe or a device has none.
pub(super) fn checkpoints_beside(output: &Path) -> Option<PathBuf> {
    let mut name = match output.is_symlink() {
        _ if output.exists() && !output.is_file() => return None,
        true => fs::canonicalize(output).unwrap_or_else(|_| output.into()).into_os_string(),
        false => output.into(),
    };
    name.push(".run");
    Some(name.into())
}

/// Where the best agent of an unfinished run goes. That agent is unmeasured, so it replaces no file.
pub(super) fn for_unfinished(output: &Path) -> PathBuf {
    match output.is_file() {
        true => numbered(output, "-unfinished", |path| !path.exists()),
        false => output.into(),
    }
}

/// The first of `stem{suffix}.toml`, `stem{suffix}-2.toml` and so on that is free.
fn numbered(path: &Path, suffix: &str, is_free: impl Fn(&Path) -> bool) -> PathBuf {
    let candidate = |number: u64| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(if number == 1 {
            format!("{suffix}.toml")
        } else {
            format!("{suffix}-{number}.toml")
        });
        path.with_file_name(name)
    };
    (1..).map(candidate).find(|path| is_free(path)).expect("a directory holds only so many files")
}
