//! The one loop that drives every method. It owns the time limit, checkpoints and validation.

mod command;
mod curve;
pub(crate) mod directory;
mod error;
#[cfg(feature = "cli")]
mod history;
#[cfg(feature = "unstable")]
pub(crate) mod replica;
pub(crate) mod trainer;
mod validation;

use std::fmt;
use std::ops::ControlFlow;
use std::time::Instant;

use lanefall_engine::Backend;

use super::methods::{Context, RunSettings, Stopped};
use super::settings::Settings;
use crate::{AgentFile, Arena, Summary};
use curve::LearningCurve;
use directory::{Checkpoint, FinalResult, RunDir};
pub use error::{RunDirError, TrainError};
#[cfg(feature = "cli")]
pub(crate) use history::History;
pub use trainer::Generation;

/// How many seconds the first generation may take beyond the time limit. Without that generation there
/// is no result, so even the shortest limit should allow a quick one.
const FIRST_GENERATION_GRACE: f64 = 1.0;

/// A training run that is ready to play, from [`Training::start`](super::Training::start). It holds
/// the lock of its run directory, if it has one.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use lanefall::Arena;
/// use lanefall::engine::Rules;
/// use lanefall::train::{Method, TrainError, Training};
///
/// let run = Training::new(Method::Ga).with_rules(Rules::classic(6)?).start()?;
/// let result = run.finish(&mut Arena::new(None)?, |done| {
///     println!("generation {}: {:.1} lines", done.generation, done.mean);
///     if done.generation < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// });
/// assert!(matches!(result, Err(TrainError::Interrupted { best: Some(_), .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Run {
    state: Checkpoint,
    directory: Option<RunDir>,
    curve: LearningCurve,
    /// Whether the budget is larger than the one in the directory's checkpoint.
    is_extended: bool,
    backend: Backend,
    should_stop: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Run {
    /// A run that goes on from the checkpoint in `directory` or, without one, starts afresh. The
    /// `settings` may differ from the checkpoint's only in their budget.
    pub(super) fn new(
        settings: RunSettings,
        directory: Option<RunDir>,
    ) -> Result<Self, RunDirError> {
        let checkpoint = directory.as_ref().map(RunDir::checkpoint).transpose()?.flatten();
        let mut state = checkpoint.unwrap_or_else(|| Checkpoint::new(settings.clone()));
        let is_extended = settings.difference(&state.trainer.settings).is_some();
        if is_extended {
            // Validation leaves the trainer as it was, so the run can go on as if it had never ended.
            (state.trainer.settings, state.result) = (settings, None);
        }
        // A run needs no log to go on. Without one, its agent only lacks a learning curve.
        let log = directory.as_ref().and_then(|directory| directory.log(&state).ok());
        Ok(Self {
            state,
            directory,
            curve: LearningCurve::of(&log.unwrap_or_default()),
            is_extended,
            backend: Backend::detect(),
            should_stop: Box::new(|| false),
        })
    }

    /// Sets the instruction set, which changes the speed and never the result. The default is the
    /// fastest.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Makes the run stop, even in the middle of a generation, once `should_stop` returns true. Any
    /// thread may call it, many times a second, so it must be quick.
    #[must_use]
    pub fn stop_when(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { should_stop: Box::new(should_stop), ..self }
    }

    /// The settings of the run, with the defaults filled in.
    pub fn settings(&self) -> &Settings {
        &self.state.trainer.settings.shared
    }

    /// Whether the run trains a network that presses buttons.
    #[cfg(feature = "cli")]
    pub(crate) fn presses_buttons(&self) -> bool {
        self.state.trainer.settings.presses_buttons()
    }

    /// The number of generations that are finished, which is above zero if the run was resumed.
    pub fn generations_done(&self) -> u32 {
        self.state.trainer.generation
    }

    /// Plays the remaining generations, and then chooses and measures the result on fresh games.
    ///
    /// `on_generation` is called on this thread after each generation has been checkpointed. If it
    /// breaks, the run ends with [`TrainError::Interrupted`].
    pub fn finish(
        mut self,
        arena: &mut Arena,
        on_generation: impl FnMut(&Generation) -> ControlFlow<()>,
    ) -> Result<Trained, TrainError> {
        if let Some(directory) = &self.directory {
            directory.prepare(&self.state.trainer.settings)?;
        }
        if self.is_extended {
            self.save(None)?;
        }
        let FinalResult { agent, measured } = match self.state.result.take() {
            Some(result) => result,
            None => {
                self.play_generations(arena, on_generation)?;
                self.validate(arena)?
            }
        };
        // The first release stored lines per death under any rules.
        let summary = measured.under(self.settings().rules);
        Ok(Trained { agent, summary, warning: self.state.trainer.warning() })
    }

    /// Plays until the generations or the time are used up.
    fn play_generations(
        &mut self,
        arena: &mut Arena,
        mut on_generation: impl FnMut(&Generation) -> ControlFlow<()>,
    ) -> Result<(), TrainError> {
        let Settings { generations, time, .. } = *self.settings();
        let (start, earlier) = (Instant::now(), self.state.seconds);
        let seconds = || earlier + start.elapsed().as_secs_f64();
        let has_directory = self.directory.is_some();
        while self.generations_done() < generations.unwrap_or(u32::MAX) {
            let is_first = self.generations_done() == 0;
            let grace = if is_first { FIRST_GENERATION_GRACE } else { 0.0 };
            let is_late = || time.is_some_and(|limit| seconds() >= limit + grace);
            let should_stop = &|| is_late() || (self.should_stop)();
            let context = &mut Context::new(arena, self.backend, should_stop);
            // Half a generation must leave no trace, or no command could make the same agent again.
            let before = time.map(|_| self.state.trainer.clone());
            let played = (self.state.add_milestone(has_directory, context))
                .and_then(|()| self.state.trainer.step(context));
            let played = match (played, before) {
                (Ok(played), _) => played,
                (Err(Stopped::Interrupted), Some(before)) if is_late() => {
                    self.state.trainer = before;
                    return if is_first { Err(TrainError::OutOfTime) } else { Ok(()) };
                }
                (Err(why), _) => return Err(self.stopped(why)),
            };
            // A stop here must not lose the generation. Its milestone is then measured before the
            // next generation or the validation, in this process or after a resumption.
            let _ = self.state.add_milestone(has_directory, context);
            self.state.seconds = seconds();
            self.curve.add(&played);
            self.save(Some(&played))?;
            if on_generation(&played).is_break() {
                return Err(self.stopped(Stopped::Interrupted));
            }
        }
        Ok(())
    }

    /// Chooses and measures the final agent, and stores it in the checkpoint.
    fn validate(&mut self, arena: &mut Arena) -> Result<FinalResult, TrainError> {
        let context = &mut Context::new(arena, self.backend, &self.should_stop);
        let validated = (self.state.add_milestone(self.directory.is_some(), context))
            .and_then(|()| self.state.trainer.validate(context));
        let (mut agent, measured) = validated.map_err(|why| self.stopped(why))?;
        self.curve.record_in(&mut agent);
        let result = self.state.result.insert(FinalResult { agent, measured }).clone();
        self.save(None)?;
        Ok(result)
    }

    fn stopped(&mut self, why: Stopped) -> TrainError {
        let mut best = self.state.trainer.best_so_far().map(Box::new);
        if let Some(agent) = &mut best {
            self.curve.record_in(agent);
        }
        match why {
            Stopped::Interrupted => TrainError::Interrupted { best },
            Stopped::Diverged => TrainError::Diverged { best },
        }
    }

    fn save(&mut self, played: Option<&Generation>) -> Result<(), RunDirError> {
        self.directory.as_ref().map_or(Ok(()), |directory| directory.save(&mut self.state, played))
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("settings", self.settings())
            .field("generations_done", &self.generations_done())
            .finish_non_exhaustive()
    }
}

/// The result of a finished run.
#[derive(Clone, Debug)]
pub struct Trained {
    agent: AgentFile,
    summary: Summary,
    warning: Option<String>,
}

impl Trained {
    /// The trained agent. Its provenance holds the command line that trains it again.
    pub fn agent(&self) -> &AgentFile {
        &self.agent
    }

    /// Takes the trained agent.
    pub fn into_agent(self) -> AgentFile {
        self.agent
    }

    /// How the agent did in games that had no part in training it or in choosing it. Under the
    /// fixed cycle of pieces there is only one game, which is the one that it was trained on.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// A warning to show the user, such as that the run was too short to learn anything.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }
}
