//! Run directories, which let a run be resumed after its process has ended.
//!
//! After each generation a line is appended to the log, and then the checkpoint is replaced
//! atomically. The checkpoint records the length of the log, so a resumed run can cut off a line
//! whose generation it will play again.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::error::RunDirError;
use super::trainer::{Generation, Milestone, Trainer};
use crate::train::methods::{Context, RunSettings, Stopped};
use crate::train::settings::stored;
use crate::{AgentFile, Summary, atomic};

type Result<T> = std::result::Result<T, RunDirError>;

/// The newest format of the files here, and the one that is written.
const FORMAT: u64 = 1;

const SETTINGS: &str = "settings.json";
pub(super) const CHECKPOINT: &str = "checkpoint.json";
const LOG: &str = "log.jsonl";
const LOCK: &str = "lock";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub trainer: Trainer,
    /// The training time so far, over all resumptions.
    pub seconds: f64,
    /// The length that the log had when this checkpoint was made.
    pub log_bytes: u64,
    pub milestones: Vec<Milestone>,
    /// The validated agent, once the run is finished.
    pub result: Option<FinalResult>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FinalResult {
    #[serde(with = "stored::agent")]
    pub agent: AgentFile,
    pub measured: Summary,
}

impl Checkpoint {
    pub fn new(settings: RunSettings) -> Self {
        Self {
            trainer: Trainer::new(settings),
            seconds: 0.0,
            log_bytes: 0,
            milestones: Vec::new(),
            result: None,
        }
    }

    /// Measures the latest generation, if it is due a milestone and has none yet. Each of the first 64
    /// generations is due one, and ever fewer of the later ones. Only a stored run needs any.
    pub fn add_milestone(
        &mut self,
        is_stored: bool,
        context: &mut Context<'_>,
    ) -> std::result::Result<(), Stopped> {
        let Some(latest) = self.trainer.generation.checked_sub(1) else { return Ok(()) };
        let is_due = is_stored && latest.is_multiple_of((latest / 64 + 1).next_power_of_two());
        if is_due && self.milestones.last().is_none_or(|last| last.generation < latest) {
            self.milestones.push(self.trainer.milestone(context)?);
        }
        Ok(())
    }
}

/// The wrapper around the contents of a file, by which a newer or damaged file is recognised.
#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u64,
    /// The checksum of the JSON text of `contents`.
    crc32: u32,
    #[serde(borrow)]
    contents: &'a RawValue,
}

fn crc32(contents: &RawValue) -> u32 {
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(contents.get().as_bytes())
}

/// A run directory whose lock this process holds.
pub(crate) struct RunDir {
    path: PathBuf,
    /// The operating system releases this lock however the process ends.
    lock: File,
}

impl Drop for RunDir {
    fn drop(&mut self) {
        // Closing the file is not enough. A child process that another thread is starting shares
        // the lock until it executes its program. If unlocking fails, closing still follows.
        let _ = self.lock.unlock();
    }
}

impl RunDir {
    /// Creates the directory if need be and locks it. The files of a run in it are not changed.
    pub fn open(path: &Path) -> Result<Self> {
        let unusable = |error| RunDirError::Unusable(path.into(), error);
        fs::create_dir_all(path).map_err(unusable)?;
        let lock = open_for_writing(&path.join(LOCK)).map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), lock }),
            Err(TryLockError::WouldBlock) => Err(RunDirError::Locked(path.into())),
            Err(TryLockError::Error(error)) => Err(unusable(error)),
        }
    }

    /// The paths of the files that a run keeps in a directory.
    #[cfg(feature = "cli")]
    pub fn files(directory: &Path) -> [PathBuf; 4] {
        [SETTINGS, CHECKPOINT, LOG, LOCK].map(|name| directory.join(name))
    }

    /// Refuses a directory that already holds a run.
    pub fn require_unused(&self) -> Result<()> {
        match [SETTINGS, CHECKPOINT, LOG].iter().any(|name| self.path.join(name).exists()) {
            true => Err(RunDirError::NotEmpty(self.path.clone())),
            false => Ok(()),
        }
    }

    /// Reads the last checkpoint, if there is one.
    pub(super) fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        read(&self.path, CHECKPOINT)
    }

    /// Reads the generations that the log has up to a checkpoint.
    pub(super) fn log(&self, checkpoint: &Checkpoint) -> Result<Vec<Generation>> {
        read_log(&self.path, checkpoint.log_bytes)
    }

    /// Removes what a killed process left half written, and stores the settings unless they are there.
    pub(super) fn prepare(&self, settings: &RunSettings) -> Result<()> {
        atomic::remove_scratch_files(&self.path);
        match read(&self.path, SETTINGS) {
            Ok(Some(stored)) if settings.difference(&stored).is_none() => Ok(()),
            _ => self.write(SETTINGS, settings),
        }
    }

    /// Logs a generation, if one was just played, and replaces the checkpoint.
    pub(super) fn save(
        &self,
        checkpoint: &mut Checkpoint,
        played: Option<&Generation>,
    ) -> Result<()> {
        let path = self.path.join(LOG);
        let append = |played| {
            let mut log = open_for_writing(&path)?;
            log.set_len(checkpoint.log_bytes.min(log.metadata()?.len()))?;
            log.seek(io::SeekFrom::End(0))?;
            log.write_all((serde_json::to_string(played)? + "\n").as_bytes())?;
            log.sync_all()?;
            io::Result::Ok(log.metadata()?.len())
        };
        let appended = played.map(append).transpose();
        let length =
            appended.map_err(|e| unwritable(format!("cannot write {}: {e}", path.display())))?;
        checkpoint.log_bytes = length.unwrap_or(checkpoint.log_bytes);
        self.write(CHECKPOINT, checkpoint)
    }

    fn write(&self, name: &str, contents: &impl Serialize) -> Result<()> {
        atomic::write(&self.path.join(name), encode(contents)?.as_bytes()).map_err(unwritable)
    }
}

/// The text of a file with these contents.
pub(super) fn encode(contents: &impl Serialize) -> Result<String> {
    let contents = &serde_json::value::to_raw_value(contents).map_err(unwritable)?;
    let envelope = Envelope { format: FORMAT, crc32: crc32(contents), contents };
    Ok(serde_json::to_string(&envelope).map_err(unwritable)? + "\n")
}

/// Opens or creates a file, and keeps its contents. The file is not opened for appending, because
/// Windows can neither lock nor shorten such a file.
fn open_for_writing(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Reads the contents of a file of a run, or returns `None` if there is no such file.
pub(super) fn read<T: DeserializeOwned>(directory: &Path, name: &str) -> Result<Option<T>> {
    let path = directory.join(name);
    match fs::read(&path) {
        Ok(bytes) => decode(&bytes, path).map(Some),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(RunDirError::Unreadable(path, error)),
    }
}

/// The reverse of [`encode`]. Errors name the `path`.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8], path: PathBuf) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }

    let damaged = |cause: &dyn Display| RunDirError::Damaged(path.clone(), cause.to_string());
    let Version { format } = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
    if format > FORMAT {
        let cause =
            format!("it has format {format}, and this version reads {FORMAT}; upgrade Lanefall");
        return Err(RunDirError::Newer(path, cause));
    }
    let envelope: Envelope<'_> = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
    if crc32(envelope.contents) != envelope.crc32 {
        return Err(damaged(&"its checksum is wrong"));
    }
    // The checksum is right, so contents that do not parse must name a method or a feature that a
    // later version added.
    let newer = |error: serde_json::Error| RunDirError::Newer(path, error.to_string());
    serde_json::from_str(envelope.contents.get()).map_err(newer)
}

/// Reads the generations in the first `length` bytes of a run's log.
pub(super) fn read_log(directory: &Path, length: u64) -> Result<Vec<Generation>> {
    let path = directory.join(LOG);
    let file = File::open(&path).map_err(|error| RunDirError::Unreadable(path.clone(), error))?;
    let lines = serde_json::Deserializer::from_reader(io::BufReader::new(file).take(length));
    let generations: serde_json::Result<_> = lines.into_iter().collect();
    generations.map_err(|error| RunDirError::Damaged(path, error.to_string()))
}

/// The settings of the run in a directory, and how far it has come.
#[derive(Clone)]
pub(crate) struct StoredRun {
    pub settings: RunSettings,
    pub generations_done: u32,
    pub seconds: f64,
    pub is_finished: bool,
}

impl StoredRun {
    /// Reads the run in a directory, if it holds one. This needs no lock, because the files are
    /// replaced atomically.
    pub fn read(directory: &Path) -> Result<Option<Self>> {
        // These two mirror `Checkpoint` and `Trainer`, and skip the method's state, which can be large.
        #[derive(Deserialize)]
        struct CheckpointHead {
            trainer: TrainerHead,
            seconds: f64,
            result: Option<IgnoredAny>,
        }
        #[derive(Deserialize)]
        struct TrainerHead {
            settings: RunSettings,
            generation: u32,
        }

        let Some(CheckpointHead { trainer, seconds, result }) = read(directory, CHECKPOINT)? else {
            let unplayed =
                |settings| Self { settings, generations_done: 0, seconds: 0.0, is_finished: false };
            return Ok(read(directory, SETTINGS)?.map(unplayed));
        };
        let TrainerHead { settings, generation: generations_done } = trainer;
        Ok(Some(Self { settings, generations_done, seconds, is_finished: result.is_some() }))
    }
}

fn unwritable(message: impl Display) -> RunDirError {
    RunDirError::Unwritable(message.to_string())
}
