//! Writes files so that a crash or a full disk leaves the old contents or the new, never a mix.
//!
//! The new contents go to a scratch file in the same directory, which is then renamed over the old.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::error::{Error, Result, invalid};
use crate::text;

const SCRATCH_PREFIX: &str = ".lanefall-";

/// The bytes at the start of a file that tell whether it is an agent file.
pub(crate) const TELLING_BYTES: usize = 1 << 16;

/// Checks that [`write()`] could write each of a command's `outputs`, none of which is an agent file. No output
/// may be the same file as another or as one of the `inputs`. Commands call this before any long work.
pub(crate) fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut taken: Vec<_> = inputs.into_iter().map(|path| real_path(path)).collect();
    for output in outputs {
        taken.extend(rehearse(output, 1, &taken)?);
        check_spares_agent(output)?;
    }
    Ok(())
}

/// Like [`check_outputs`], for an agent file of about `size` bytes, which may replace another.
pub(crate) fn check_agent_output<'a>(
    output: &Path,
    size: usize,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let taken: Vec<_> = inputs.into_iter().map(|path| real_path(path)).collect();
    rehearse(output, size, &taken).map(drop)
}

/// Does all of a write of `size` bytes but the last step, because a full disk still lets an empty file be created.
/// Returns the real path of the file, unless it is a pipe or a device.
fn rehearse(output: &Path, size: usize, taken: &[PathBuf]) -> Result<Option<PathBuf>> {
    let refuse = |error| Error::input(describe(output, &error));
    let Destination::Replace { scratch, path } = Destination::open(output).map_err(refuse)? else {
        return Ok(None);
    };
    let path = real_path(&path);
    if taken.contains(&path) {
        let output = text::path(output);
        return Err(invalid!(
            "cannot write {output}: this command uses that file for something else"
        ));
    }
    fill(&scratch, &vec![b'#'; size]).map_err(refuse)?;
    Ok(Some(path))
}

/// Refuses a path that holds an agent file. This is for an output of another kind.
pub(crate) fn check_spares_agent(path: &Path) -> Result<()> {
    if path.is_file() && text::read_start(path, TELLING_BYTES).is_ok_and(|old| is_agent(&old)) {
        let path = text::path(path);
        return Err(invalid!(
            "cannot write {path}: it holds an agent, which this would destroy; choose another name"
        ));
    }
    Ok(())
}

/// Whether some text is the start of an agent file, even one with a mistake in it. No other file that
/// Lanefall writes has the heading of a TOML table, or an inline table of weights.
pub(crate) fn is_agent(start: &str) -> bool {
    start.lines().any(|line| {
        let line = line.split('#').next().unwrap_or_default().replace(char::is_whitespace, "");
        let name = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let is_name = |name: &str| {
            name.contains(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || "[]_-.\"'".contains(c))
        };
        name.is_some_and(is_name) || line.starts_with("weights={") || line.starts_with("weights.")
    })
}

/// Whether two paths lead to one file that exists.
pub(crate) fn is_same_file(first: &Path, second: &Path) -> bool {
    first.exists() && real_path(first) == real_path(second)
}

/// Whether creating `directory` would also create the directory that is to hold `file`, however the
/// two paths are spelled.
pub(crate) fn creates_parent_of(directory: &Path, file: &Path) -> bool {
    // This resolves the part of a path that exists, and takes the rest as it is written.
    let resolved = |path: &Path| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        path.components().fold(PathBuf::new(), |mut so_far, part| {
            match part {
                Component::ParentDir => _ = so_far.pop(),
                part => so_far.push(part),
            }
            // Alone, a prefix such as `C:` means that drive's working directory, not its root.
            so_far.has_root().then(|| fs::canonicalize(&so_far).ok()).flatten().unwrap_or(so_far)
        })
    };
    let file = resolved(file);
    file.parent().is_some_and(|parent| !parent.exists() && resolved(directory).starts_with(parent))
}

/// Resolves the symbolic links, `.` and `..` in a path, even if its file does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let in_directory = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_directory).unwrap_or_else(|| path.into())
}

/// Creates or replaces a file. Only an agent file may replace an agent file.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if !is_agent(&String::from_utf8_lossy(&contents[..contents.len().min(TELLING_BYTES)])) {
        check_spares_agent(path)?;
    }
    let destination = Destination::open(path).map_err(|e| Error::input(describe(path, &e)))?;
    destination.write(contents).map_err(|error| Error::failed(describe(path, &error)))
}

/// Removes the scratch files that a killed process left in a directory. No other process may be
/// writing there.
pub(crate) fn remove_scratch_files(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX) {
            // A scratch file that cannot be removed does no harm beyond the space that it takes.
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn describe(path: &Path, error: &io::Error) -> String {
    // For an error from `tempfile`, only the kind is shown: its message names the scratch file.
    let cause =
        error.raw_os_error().map_or_else(|| error.kind().to_string(), |_| error.to_string());
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its directory does not exist",
        _ => &cause,
    };
    format!("cannot write {}: {cause}", path.display())
}

/// Where the bytes for a path go.
enum Destination {
    /// A regular file, replaced by renaming.
    Replace { scratch: NamedTempFile, path: PathBuf },
    /// A pipe or a device such as `/dev/null`, which must not be replaced.
    Stream(PathBuf),
}

impl Destination {
    fn open(path: &Path) -> io::Result<Self> {
        if is_windows_device(path) {
            return Ok(Self::Stream(path.into()));
        }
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
            // A symbolic link is followed, so that its target is replaced and the link survives.
            Some(_) if path.is_symlink() => fs::canonicalize(path)?,
            None if names_directory => return Err(io::ErrorKind::IsADirectory.into()),
            Some(_) | None => std::path::absolute(path)?,
        };
        // The file is created here because one that `tempfile` creates is readable only by its owner.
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
                fill(&scratch, contents)?;
                let mut scratch = scratch.into_temp_path();
                rename(&scratch, &path)?;
                scratch.disable_cleanup(true);
                Ok(())
            }
        }
    }
}

/// Writes a scratch file, and waits until the disk has taken it.
fn fill(scratch: &NamedTempFile, contents: &[u8]) -> io::Result<()> {
    scratch.as_file().write_all(contents)?;
    scratch.as_file().sync_all()
}

/// Whether Windows takes a path for a device or a pipe, such as `NUL`. Those have no metadata by which
/// to tell, but their absolute form is `\\.\NAME`.
fn is_windows_device(path: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    // `\\.\C:\file` is an ordinary file.
    matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.as_encoded_bytes().ends_with(b":"))
}

/// Renames a file over another. On Windows that fails while some other programs, such as a virus
/// scanner, have either file open, so there it is tried again for a second.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let mut retries = if cfg!(windows) { 20 } else { 0 };
    loop {
        match fs::rename(from, to) {
            Err(_) if retries > 0 => retries -= 1,
            result => return result,
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
