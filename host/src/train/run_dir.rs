//! Run directories: what lets a run outlive its process.
//!
//! The checkpoint is replaced atomically after each generation. The log is appended to just before,
//! and the checkpoint says how long it then was, so a resumed run cuts off what it will play again.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::trainer::Milestone;
use super::{Generation, Settings, Trainer};
use crate::error::{Error, Result};
use crate::{AgentFile, Summary, atomic};

/// The newest format of the files here, and the one that is written.
const FORMAT: u64 = 1;

const SETTINGS: &str = "settings.json";
pub(super) const CHECKPOINT: &str = "checkpoint.json";
pub(super) const LOG: &str = "log.jsonl";
const LOCK: &str = "lock";

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub trainer: Trainer,
    /// The time that the run has taken.
    pub seconds: f64,
    pub log_bytes: u64,
    pub milestones: Vec<Milestone>,
    /// Once the run is finished.
    pub result: Option<Conclusion>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Conclusion {
    #[serde(with = "super::stored::agent")]
    pub agent: AgentFile,
    pub measured: Summary,
}

impl Checkpoint {
    pub fn new(settings: Settings) -> Self {
        Self {
            trainer: Trainer::new(settings),
            seconds: 0.0,
            log_bytes: 0,
            milestones: Vec::new(),
            result: None,
        }
    }
}

/// Wraps what a file holds, so that a newer or a damaged one is told from a good one.
#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u64,
    /// Of the text of `contents`.
    crc32: u32,
    #[serde(borrow)]
    contents: &'a RawValue,
}

fn crc32(contents: &RawValue) -> u32 {
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(contents.get().as_bytes())
}

/// A run directory that this process has to itself.
pub(crate) struct RunDir {
    path: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
}

impl RunDir {
    /// Opens the directory, making it if need be, and changes nothing that is in it.
    pub fn open(path: &Path) -> Result<Self> {
        let shown = path.display();
        let unusable = |error: io::Error| {
            Error::input(format!("cannot use {shown} as a run directory: {error}"))
        };
        fs::create_dir_all(path).map_err(unusable)?;
        let lock =
            File::options().create(true).append(true).open(path.join(LOCK)).map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(Error::input(format!("the run directory {shown} is in use by another process")))
            }
            Err(TryLockError::Error(error)) => Err(unusable(error)),
        }
    }

    /// The files that a run keeps in a directory.
    pub fn files(directory: &Path) -> [PathBuf; 4] {
        [SETTINGS, CHECKPOINT, LOG, LOCK].map(|name| directory.join(name))
    }

    /// Refuses a directory that already holds a run.
    pub fn require_unused(&self) -> Result<()> {
        match [SETTINGS, CHECKPOINT, LOG].iter().any(|name| self.path.join(name).exists()) {
            true => Err(Error::input(format!(
                "{} already holds a run; add --resume to go on with it, or choose another --run-dir",
                self.path.display()
            ))),
            false => Ok(()),
        }
    }

    /// The settings of the run here, if there is one.
    pub fn settings(&self) -> Result<Option<Settings>> {
        match read::<Checkpoint>(&self.path, CHECKPOINT)? {
            Some(checkpoint) => Ok(Some(checkpoint.trainer.settings)),
            None => read(&self.path, SETTINGS),
        }
    }

    /// Where the run with these settings stands: at its last checkpoint, or else at its start.
    pub(super) fn begin(&self, settings: Settings) -> Result<Checkpoint> {
        if let Some(difference) = self.settings()?.and_then(|stored| settings.difference(&stored)) {
            return Err(Error::input(format!(
                "cannot resume the run in {}: {difference}",
                self.path.display()
            )));
        }
        atomic::remove_scratch_files(&self.path);
        if !self.path.join(SETTINGS).exists() {
            self.write(SETTINGS, &settings)?;
        }
        Ok(read(&self.path, CHECKPOINT)?.unwrap_or_else(|| Checkpoint::new(settings)))
    }

    /// Logs a generation, if one was just played, and replaces the checkpoint.
    pub(super) fn save(
        &self,
        checkpoint: &mut Checkpoint,
        played: Option<&Generation>,
    ) -> Result<()> {
        let path = self.path.join(LOG);
        let append = |played| {
            let mut log = File::options().create(true).append(true).open(&path)?;
            log.set_len(checkpoint.log_bytes.min(log.metadata()?.len()))?;
            log.write_all((serde_json::to_string(played)? + "\n").as_bytes())?;
            log.sync_all()?;
            io::Result::Ok(log.metadata()?.len())
        };
        let appended = played.map(append).transpose();
        let length =
            appended.map_err(|e| Error::failed(format!("cannot write {}: {e}", path.display())))?;
        checkpoint.log_bytes = length.unwrap_or(checkpoint.log_bytes);
        self.write(CHECKPOINT, checkpoint)
    }

    fn write(&self, name: &str, contents: &impl Serialize) -> Result<()> {
        let contents = &serde_json::value::to_raw_value(contents).map_err(Error::failed)?;
        let envelope = Envelope { format: FORMAT, crc32: crc32(contents), contents };
        let text = serde_json::to_string(&envelope).map_err(Error::failed)? + "\n";
        atomic::write(&self.path.join(name), text.as_bytes()).map_err(Error::failed)
    }
}

pub(super) fn read<T: DeserializeOwned>(directory: &Path, name: &str) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }

    let path = directory.join(name);
    let shown = path.display();
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| Error::input(format!("cannot read {shown}: {error}")))?,
    };
    let damaged =
        |cause: &dyn std::fmt::Display| Error::input(format!("{shown} is damaged: {cause}"));
    let Version { format } = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if format > FORMAT {
        return Err(Error::input(format!(
            "{shown} has format {format}, which is newer than the {FORMAT} that this version reads; upgrade Lanefall"
        )));
    }
    let envelope: Envelope<'_> = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if crc32(envelope.contents) != envelope.crc32 {
        return Err(damaged(&"its checksum is wrong"));
    }
    // Whole, so it names a method or a feature that came after this version.
    let unknown =
        |error| Error::input(format!("{shown} is from a newer version of Lanefall: {error}"));
    serde_json::from_str(envelope.contents.get()).map(Some).map_err(unknown)
}
