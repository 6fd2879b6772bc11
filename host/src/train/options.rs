//! What the command line and Python say about a run, apart from the settings that decide its result.

use std::path::PathBuf;

use super::builder::{EarlierRun, Storage};
use crate::error::{InputError, invalid};
use crate::options::settings;

settings! {
    /// Where a run starts from, and where it keeps its checkpoints.
    pub(crate) struct RunOptions under "Options" {
        /// Start from this agent, with its features, rules and search, instead of from random weights
        pub from: Option<PathBuf> = None,
        /// Keep the settings, a log and a checkpoint of every generation in this directory, for good
        pub run_dir: Option<PathBuf> = None,
        /// Go on with an unfinished run; with more generations or time, even a run directory's finished one
        pub resume: bool = false,
        /// Discard an unfinished run, and start afresh
        pub restart: bool = false,
    }
}

impl RunOptions {
    /// Where the checkpoints go: to the run directory or, without one, to a `temporary` directory.
    pub fn storage(&self, temporary: Option<PathBuf>) -> Result<Option<Storage>, InputError> {
        let earlier_run = match (self.resume, self.restart) {
            (true, true) => return Err(invalid!([resume] " cannot be used with " [restart])),
            (true, false) => EarlierRun::Resume,
            (false, true) => EarlierRun::Discard,
            (false, false) => EarlierRun::Refuse,
        };
        match self.run_dir.clone().or(temporary) {
            Some(directory) => {
                Ok(Some(Storage { directory, is_temporary: self.run_dir.is_none(), earlier_run }))
            }
            None if self.resume => Err(invalid!([resume] " needs " [run_dir])),
            None if self.restart => Err(invalid!([restart] " needs " [run_dir])),
            None => Ok(None),
        }
    }
}
