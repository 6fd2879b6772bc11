//! The builder through which every front end starts a run.

mod choices;
mod extension;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use lanefall_engine::{Feature, RuleSet, Rules, Search};

use super::methods::RunSettings;
use super::run::directory::{RunDir, StoredRun};
use super::run::{Run, RunDirError, TrainError, Trained};
use super::settings::{Hyperparameter, Method, Objective, Preset, Settings, StartingAgent};
use crate::{AgentFile, Arena};
use choices::Choices;

/// A description of a training run.
///
/// A setting that is not given takes the method's default or, in a resumed run, the value that the
/// run began with. The settings are checked when the run starts. [`Training::default`] names no
/// method, and so uses that of the preset or of the resumed run, or else [`Method::Ga`].
///
/// ```
/// use lanefall::Arena;
/// use lanefall::engine::Rules;
/// use lanefall::train::{Hyperparameter, Method, Training};
///
/// # let directory = tempfile::tempdir()?;
/// let arena = &mut Arena::new(None)?;
/// let trained = Training::new(Method::Cmaes)
///     .with(Hyperparameter::Smoothing(0.1))
///     .with_rules(Rules::classic(5)?)
///     .with_generations(3)
///     .with_run_dir(directory.path())
///     .run(arena)?;
///
/// // The directory holds the settings, so resuming needs none of them.
/// let again = Training::default().resuming(directory.path()).run(arena)?;
/// assert_eq!(again.agent().weights(), trained.agent().weights());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Training {
    choices: Choices,
    run_dir: Option<PathBuf>,
    resumes: bool,
}

impl Training {
    /// A run of a method with its defaults.
    pub fn new(method: Method) -> Self {
        Self { choices: Choices { method: Some(method), ..Choices::default() }, ..Self::default() }
    }

    /// Uses a published version of the method, with its authors' settings as the defaults.
    pub fn with_preset(mut self, preset: Preset) -> Self {
        self.choices.preset = Some(preset);
        self
    }

    /// Sets the features to train. One that is listed twice counts once.
    /// [`parse_features`](super::parse_features) reads the names of features and of sets of them.
    pub fn with_features(mut self, features: &[Feature]) -> Self {
        self.choices.features = Some(features.into());
        self
    }

    /// Sets what to train for. Under classic rules the score is the lines, so this changes nothing.
    pub fn with_objective(mut self, objective: Objective) -> Self {
        self.choices.objective = Some(objective);
        self
    }

    /// Sets the number of generations.
    pub fn with_generations(mut self, generations: u64) -> Self {
        self.choices.generations = Some(generations);
        self
    }

    /// Sets the number of candidates in a generation. A method that improves one agent refuses it.
    pub fn with_population(mut self, population: u64) -> Self {
        self.choices.population = Some(population);
        self
    }

    /// Sets the most games that a candidate plays in a generation.
    pub fn with_games(mut self, games: u64) -> Self {
        self.choices.games = Some(games);
        self
    }

    /// Sets the search that the agent trains and plays with.
    pub fn with_search(mut self, search: Search) -> Self {
        self.choices.search = Some(search);
        self
    }

    /// Stops each game after this many pieces. Setting either cap removes the default caps.
    pub fn with_max_pieces(mut self, max_pieces: u64) -> Self {
        self.choices.max_pieces = Some(max_pieces);
        self
    }

    /// Stops each game after this many lines. Setting either cap removes the default caps.
    pub fn with_max_lines(mut self, max_lines: u64) -> Self {
        self.choices.max_lines = Some(max_lines);
        self
    }

    /// Sets the seed of the pieces and of the method's random numbers. The default is 0.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.choices.seed = Some(seed);
        self
    }

    /// Ends training after this long, counted over all resumptions, and then validates. Unless the
    /// generations are set too, the run plays as many as fit.
    pub fn with_time(mut self, time: Duration) -> Self {
        self.choices.time = Some(time);
        self
    }

    /// Trains under a rule set, with the rules that the method uses there by default. Under
    /// `classic` that is a board of 10 rows. This replaces an earlier [`with_rules`](Self::with_rules).
    pub fn with_rule_set(mut self, set: RuleSet) -> Self {
        (self.choices.rule_set, self.choices.rules) = (Some(set), None);
        self
    }

    /// Trains under exactly these rules.
    pub fn with_rules(mut self, rules: Rules) -> Self {
        (self.choices.rule_set, self.choices.rules) = (Some(rules.set()), Some(rules));
        self
    }

    /// Sets one of the method's own settings.
    pub fn with(mut self, hyperparameter: Hyperparameter) -> Self {
        self.choices.hyperparameters.push(hyperparameter);
        self
    }

    /// Starts near an agent instead of from random weights. Its features, rule set and search become
    /// the defaults. Messages and the recorded command call the agent `name`, which should be its
    /// path or its built-in name.
    ///
    /// [`Method::Value`] goes on from the agent's value network, if that suits the run.
    /// [`Settings::dropped_network`] tells if it does not.
    pub fn starting_from(mut self, agent: AgentFile, name: impl Into<String>) -> Self {
        self.choices.from = Some(StartingAgent { name: name.into(), agent, keeps_network: true });
        self
    }

    /// Keeps the surface models of the [starting agent](Self::starting_from), and tunes weights that are
    /// added to their value. Only the optimisers can: `ga`, `cem`, `cmaes` and `pso`.
    pub fn keeping_surface(mut self) -> Self {
        self.choices.keep_surface = true;
        self
    }

    /// Starts half of the games on stacks that the agent did not build: clean ones with a well in any column,
    /// and rough ones with holes. Without this, an agent may learn weights that work only on its own stacks.
    /// Only the optimisers can: `ga`, `cem`, `cmaes` and `pso`.
    pub fn on_other_stacks(mut self) -> Self {
        self.choices.other_stacks = true;
        self
    }

    /// Keeps the settings, a log and a checkpoint in a directory, which is created if need be. A
    /// directory that already holds a run is refused.
    pub fn with_run_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { run_dir: Some(directory.into()), resumes: false, ..self }
    }

    /// Like [`with_run_dir`](Self::with_run_dir), but goes on with the run in the directory if there
    /// is one. The result is that of an unbroken run. A setting that differs from the run's is refused,
    /// except for more generations or more time, with which even a finished run goes on.
    pub fn resuming(self, directory: impl Into<PathBuf>) -> Self {
        Self { run_dir: Some(directory.into()), resumes: true, ..self }
    }

    /// The rules and the search that the run would use, without checking the other settings. Use
    /// them to change one part and keep the defaults of the rest.
    ///
    /// ```
    /// use lanefall::train::{Method, Training};
    ///
    /// let training = Training::new(Method::Ga);
    /// let (rules, _) = training.rules_and_search()?;
    /// let training = training.with_rules(rules.with_hold(true));
    /// assert_eq!(training.settings()?.rules().height(), 10);
    /// # Ok::<(), lanefall::Error>(())
    /// ```
    pub fn rules_and_search(&self) -> Result<(Rules, Search), TrainError> {
        let settings = self.choices.shared_over(self.stored()?.map(|run| run.settings))?.shared;
        Ok((settings.rules, settings.search))
    }

    /// Checks the settings, and returns them with the defaults filled in. Nothing is written.
    pub fn settings(&self) -> Result<Settings, TrainError> {
        Ok(self.resolve()?.shared)
    }

    /// Checks the settings, creates and locks the run directory, and reads its checkpoint. No game
    /// is played, and no file of the run is written, before [`Run::finish`].
    pub fn start(&self) -> Result<Run, TrainError> {
        let Some(path) = &self.run_dir else { return Ok(Run::new(self.resolve()?, None)?) };
        // Settings that are refused must not leave a new directory behind.
        if !(self.resumes && path.exists()) {
            self.resolve()?;
        }
        let directory = RunDir::open(path)?;
        if !self.resumes {
            directory.require_unused()?;
        }
        Ok(Run::new(self.resolve()?, Some(directory))?)
    }

    /// Checks the settings, and starts a run whose work is shared among copies of it.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub fn start_replica(&self) -> Result<super::run::replica::Replica, TrainError> {
        let settings = self.resolve()?;
        if self.run_dir.is_some() {
            let cause = "a shared run has no run directory";
            return Err(super::SettingsError::Conflict(cause.into()).into());
        }
        Ok(super::run::replica::Replica::new(settings)?)
    }

    /// Starts the run and plays it to its end.
    pub fn run(&self, arena: &mut Arena) -> Result<Trained, TrainError> {
        self.start()?.finish(arena, |_| ControlFlow::Continue(()))
    }

    /// The run to resume, if there is one.
    fn stored(&self) -> Result<Option<StoredRun>, RunDirError> {
        match &self.run_dir {
            Some(path) if self.resumes && path.is_dir() => StoredRun::read(path),
            Some(_) | None => Ok(None),
        }
    }

    /// Lays the choices over the stored settings or the defaults, and checks the result.
    fn resolve(&self) -> Result<RunSettings, TrainError> {
        let stored = self.stored()?;
        let mut settings =
            self.choices.shared_over(stored.as_ref().map(|run| run.settings.clone()))?;
        self.choices.hyperparameters.iter().try_for_each(|given| settings.set(given))?;
        if let (Some(path), Some(stored)) = (&self.run_dir, stored) {
            extension::reconcile(&mut settings, &stored, &self.choices)
                .map_err(|difference| RunDirError::OtherSettings(path.clone(), difference))?;
        } else {
            let is_suitable = settings.suitable_network().is_some();
            settings.shared.from.iter_mut().for_each(|from| from.keeps_network &= is_suitable);
            settings.check_size()?;
        }
        self.choices.check(&settings.shared)?;
        settings.check()?;
        Ok(settings)
    }
}
