//! Reads the record of a run for a report, from a run directory or from an agent file.

use std::path::Path;

use super::curve::LearningCurve;
use super::directory::{CHECKPOINT, Checkpoint, read, read_log};
use super::trainer::{Generation, Milestone};
use crate::AgentFile;
use crate::error::{Error, Result, invalid};
use crate::train::settings::Settings;

/// The record of a run. Reading it changes nothing, so the run may still be under way.
pub(crate) struct History {
    pub settings: Settings,
    /// The command that trains the same agent again, or nothing if that is not known.
    pub command: String,
    pub generations: Option<u32>,
    /// Pairs of a generation and the mean fitness of its candidates.
    pub mean: Vec<(f64, f64)>,
    /// Likewise for the best fitness.
    pub best: Vec<(f64, f64)>,
    pub milestones: Vec<Milestone>,
    /// The result of the run or, if it is unfinished, its most promising agent.
    pub agent: AgentFile,
    pub is_finished: bool,
}

impl History {
    pub fn read(directory: &Path) -> Result<Self> {
        let empty = || {
            let path = crate::text::path(directory);
            Error::Input(
                invalid!("{path} is no agent file, and holds no checkpoint of a run; `train` with " [run_dir] " makes one"),
            )
        };
        let Checkpoint { mut trainer, log_bytes, milestones, result, .. } =
            read(directory, CHECKPOINT)?.ok_or_else(empty)?;
        let is_finished = result.is_some();
        let agent = result
            .map(|result| result.agent)
            .or_else(|| trainer.best_so_far())
            .ok_or_else(empty)?;
        let log = read_log(directory, log_bytes)?;
        let points = |of: fn(&Generation) -> f64| {
            log.iter().map(|line| (line.generation.into(), of(line))).collect()
        };
        Ok(Self {
            command: trainer.settings.command(trainer.generation),
            generations: Some(trainer.generation),
            settings: trainer.settings,
            mean: points(|line| line.mean),
            best: points(|line| line.best),
            milestones,
            agent,
            is_finished,
        })
    }

    /// What the provenance of an agent file says of its run, which had these settings.
    pub fn of_agent(agent: AgentFile, settings: Settings) -> Self {
        Self {
            settings,
            command: agent.recorded("command").unwrap_or_default(),
            generations: agent.recorded("generations"),
            mean: LearningCurve::points_in(&agent),
            best: Vec::new(),
            milestones: Vec::new(),
            is_finished: agent.recorded("interrupted") != Some(true),
            agent,
        }
    }
}
