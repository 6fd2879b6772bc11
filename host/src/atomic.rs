//! Writes files so that a crash or a full disk leaves the old contents or the new, never a mix.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

const SCRATCH_PREFIX: &str = ".lanefall-";

/// Refuses, before any long work depends on it, an output that [`write`] could not write, or that is
/// also another output or an input.
pub(crate) fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut taken: Vec<_> = inputs.into_iter().map(|path| real_path(path)).collect();
    for output in outputs {
        let destination =
            Destination::open(output).map_err(|error| Error::Input(describe(output, &error)))?;
        let Destination::Replace { path, .. } = destination else { continue };
        let path = real_path(&path);
        if taken.contains(&path) {
            return Err(Error::input(format!(
                "cannot write {}: this command uses that file for something else",
                output.display()
            )));
        }
        taken.push(path);
    }
    Ok(())
}

/// Whether two paths lead to one file that exists.
pub(crate) fn is_same_file(first: &Path, second: &Path) -> bool {
    first.exists() && real_path(first) == real_path(second)
}

/// Without links or dots, even if the file is not there yet.
fn real_path(path: &Path) -> PathBuf {
    let in_directory = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_directory).unwrap_or_else(|| path.into())
}

/// Creates or replaces a file.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let destination = Destination::open(path).map_err(|e| Error::Input(describe(path, &e)))?;
    destination.write(contents).map_err(|error| Error::Failed(describe(path, &error)))
}

/// Removes what a process that was killed in mid-write left in a directory that it had to itself.
pub(crate) fn remove_scratch_files(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX) {
            // One that stays only takes up room.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn describe(path: &Path, error: &io::Error) -> String {
    // The kind alone, because `tempfile` adds the name of its scratch file to the message.
    let cause =
        error.raw_os_error().map_or_else(|| error.kind().to_string(), |_| error.to_string());
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its directory does not exist",
        _ => &cause,
    };
    format!("cannot write {}: {cause}", path.display())
}

enum Destination {
    /// A regular file, replaced by renaming.
    Replace { scratch: NamedTempFile, path: PathBuf },
    /// A pipe or a device such as `/dev/null`, which must not be replaced.
    Stream(PathBuf),
}

impl Destination {
    fn open(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            found => found.ok(),
        };
        let names_directory = path.to_string_lossy().ends_with(std::path::is_separator);
        let path = match &existing {
            Some(file) if file.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(file) if !file.is_file() => return Ok(Self::Stream(path.into())),
            Some(file) if file.permissions().readonly() => {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            // Through any symbolic link, so that the link survives.
            Some(_) => fs::canonicalize(path)?,
            None if names_directory => return Err(io::ErrorKind::IsADirectory.into()),
            None => std::path::absolute(path)?,
        };
        // Not `tempfile`'s own file, which only its owner could read.
        let scratch = tempfile::Builder::new()
            .prefix(SCRATCH_PREFIX)
            .make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
        if let Some(file) = existing {
            scratch.as_file().set_permissions(file.permissions())?;
        }
        Ok(Self::Replace { scratch, path })
    }

    fn write(self, contents: &[u8]) -> io::Result<()> {
        match self {
            Self::Stream(path) => fs::write(path, contents),
            Self::Replace { scratch, path } => {
                scratch.as_file().write_all(contents)?;
                scratch.as_file().sync_all()?;
                scratch.persist(path)?;
                Ok(())
            }
        }
    }
}
