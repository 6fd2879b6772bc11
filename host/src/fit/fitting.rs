//! The builder that fits a model to a dataset.

use lanefall_engine::RuleSet;
use lanefall_engine::unstable::learned::PREDICTORS;

use super::dataset::Dataset;
use super::error::FitError;
use super::label_scale::LabelScale;
use super::method::{FitMethod, Hyperparameters};
use super::options::FitOptions;
use super::report::{Metrics, Report};
use super::samples::{Row, Samples};
use super::{boost, linear, tree};
use crate::agent::rules::RuleOptions;
use crate::agent::{Model, OwnedEvaluator, SurfaceTable, predictor_names};
use crate::error::{InputError, invalid};
use crate::{AgentFile, Arena, text};

/// A surface shows neither holes nor cleared lines, so every model gets this cost for each hole,
/// and these rewards for clearing one to four lines. They are on the scale of normalised labels.
const HOLE_COST: f64 = 0.1;
const CLEARS: [f64; 4] = [0.03, 0.06, 0.09, 0.25];

/// A description of a model to fit. A method refuses the settings of other methods.
///
/// ```
/// use lanefall::Arena;
/// use lanefall::fit::{Dataset, FitMethod, Fitting};
///
/// // The label falls with the height of the first column, and the second column is irrelevant.
/// let row = |n: u8| ([n % 10, n / 10, 0, 0, 0, 0, 0, 0, 0, 0], -5.0 * f64::from(n % 10));
/// let data = Dataset::new((0..200).map(row), "example")?;
/// let fitted = Fitting::new(FitMethod::Tree).with_min_leaf(5).fit(&data, &mut Arena::new(None)?)?;
/// assert!(fitted.report().test_r2 > 0.99);
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Fitting {
    method: FitMethod,
    pub(crate) given: FitOptions,
    pub(crate) other_speeds: Option<AgentFile>,
}

impl Fitting {
    /// A fit by a method, with its defaults.
    pub fn new(method: FitMethod) -> Self {
        Self { method, given: FitOptions::default(), other_speeds: None }
    }

    /// Sets the lasso's penalty. By default cross-validation chooses it.
    pub fn with_alpha(mut self, alpha: f64) -> Self {
        self.given.alpha = Some(alpha);
        self
    }

    /// Sets the most splits above a leaf. By default cross-validation chooses that for `tree`, and
    /// it is 32 for `boost`.
    pub fn with_max_depth(mut self, max_depth: u64) -> Self {
        self.given.max_depth = Some(max_depth);
        self
    }

    /// Sets the fewest rows in a leaf. By default cross-validation chooses that for `tree`, and it is
    /// 20 for `boost`.
    pub fn with_min_leaf(mut self, min_leaf: u64) -> Self {
        self.given.min_leaf = Some(min_leaf);
        self
    }

    /// Sets the number of trees for `boost`. The default is 400.
    pub fn with_trees(mut self, trees: u64) -> Self {
        self.given.trees = Some(trees);
        self
    }

    /// Sets the most leaves of each tree for `boost`. The default is 63.
    pub fn with_leaves(mut self, leaves: u64) -> Self {
        self.given.leaves = Some(leaves);
        self
    }

    /// Sets the seed that splits the data for testing and for cross-validation. The default is 0.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.given.seed = Some(seed);
        self
    }

    /// Sets the NES level, from 0 to 29, whose speed the model is for. The default is the first level of
    /// the [agent that it adds to](Self::with_other_speeds_from), or else 18.
    pub fn with_level(mut self, level: u64) -> Self {
        self.given.level = Some(level);
        self
    }

    /// Keeps an agent's evaluators for the NES speeds other than that of the level.
    pub fn with_other_speeds_from(self, agent: AgentFile) -> Self {
        Self { other_speeds: Some(agent), ..self }
    }

    /// Refuses a setting that is out of range or belongs to another method. Fitting does so too, but
    /// this needs no data.
    pub fn check(&self) -> Result<(), FitError> {
        Ok(self.given.check(self.method)?)
    }

    /// Fits a model to four fifths of the surfaces, and tests it on the rest. Equal surfaces are
    /// always on the same side.
    pub fn fit(&self, data: &Dataset, arena: &mut Arena) -> Result<Fitted, FitError> {
        self.check()?;
        let (training, test): (Vec<_>, Vec<_>) =
            data.rows.iter().partition(|row| row.fold(self.seed()) != 0);
        if training.is_empty() || test.is_empty() {
            let name = text::printable(&data.name);
            return Err(
                invalid! { "{name} has too few different surfaces to hold a fifth out; give more, or " [test] },
            );
        }
        self.fit_rows(&data.name, &training, &test, arena)
    }

    /// Fits a model to all of `training`, and tests it on `test`.
    pub fn fit_and_test(
        &self,
        training: &Dataset,
        test: &Dataset,
        arena: &mut Arena,
    ) -> Result<Fitted, FitError> {
        self.check()?;
        self.fit_rows(&training.name, &training.rows, &test.rows, arena)
    }

    fn fit_rows(
        &self,
        name: &str,
        training: &[Row],
        test: &[Row],
        arena: &mut Arena,
    ) -> Result<Fitted, FitError> {
        let scale = LabelScale::needed_for(training);
        let rescaled = scale.map(|scale| (scale.apply(training), scale.apply(test)));
        let (training, test) =
            rescaled.as_ref().map_or((training, test), |(training, test)| (training, test));
        let on_own_scale = |mse: f64| scale.map_or(mse, |scale| mse / scale.factor / scale.factor);

        let (samples, mut hyperparameters) =
            (Samples::new(training, self.seed()), self.given.hyperparameters());
        let model = arena.install(|| fit_model(self.method, &samples, &mut hyperparameters));
        let predictors = model.trees.is_empty().then_some(model.weights.len() as u64);
        let evaluator = OwnedEvaluator::of(Model::Surface(model))?;
        let [seen, unseen] = [training, test].map(|rows| Metrics::of(&evaluator, rows, training));
        let report = Report {
            method: self.method,
            train_rows: training.len() as u64,
            test_rows: test.len() as u64,
            train_r2: seen.r2,
            test_r2: unseen.r2,
            train_mse: seen.mse,
            test_mse: unseen.mse,
            train_raw_mse: on_own_scale(seen.raw_mse),
            test_raw_mse: on_own_scale(unseen.raw_mse),
            predictors,
            label_offset: scale.map(|scale| scale.offset),
            label_scale: scale.map(|scale| scale.factor),
            hyperparameters,
        };

        let mut agent = self.agent_with(evaluator)?;
        agent.record("version", env!("CARGO_PKG_VERSION"));
        agent.record("data", name);
        agent.record("seed", self.seed().to_string());
        let figures = toml::Table::try_from(&report).expect("a report's counts are all below 2⁶³");
        figures.into_iter().for_each(|(key, value)| agent.record(&key, value));
        Ok(Fitted { agent, report })
    }

    /// An agent with the tables that the fitted one will have, and with an empty model.
    pub(crate) fn outline(&self) -> Result<AgentFile, InputError> {
        self.agent_with(OwnedEvaluator::of(Model::Surface(SurfaceTable::default()))?)
    }

    fn seed(&self) -> u64 {
        self.given.seed.unwrap_or_default()
    }

    /// The agent with a model. It has the rules of the agent that it adds to, or else starts at the model's speed.
    fn agent_with(&self, evaluator: OwnedEvaluator) -> Result<AgentFile, InputError> {
        let level = self.given.level.map(|level| level as u8);
        let nes = RuleOptions { rules: Some(RuleSet::Nes), ..RuleOptions::default() };
        let Some(other) = &self.other_speeds else {
            // No game starts between levels 19 and 29, which all have the speed of 19.
            let level = level.map(|level| if level < 29 { level.min(19) } else { level });
            return AgentFile::of(evaluator).with_stated_rules(RuleOptions { level, ..nes });
        };
        let stated = other.stated_rules().clone().changed_by(&nes)?;
        let rules = stated.rules()?;
        let level = level.unwrap_or(rules.first_level());
        other.with_evaluator_at(rules, level.into(), evaluator).with_stated_rules(stated)
    }
}

/// Fits a model, and fills in the `hyperparameters` that were not given.
fn fit_model(
    method: FitMethod,
    samples: &Samples,
    hyperparameters: &mut Hyperparameters,
) -> SurfaceTable {
    let linear = |(bias, weights): (f64, [f64; PREDICTORS])| {
        let used = predictor_names()
            .into_iter()
            .zip(weights)
            .filter(|&(_, weight)| SurfaceTable::quantise(weight) != 0);
        SurfaceTable {
            bias,
            weights: used.map(|(name, weight)| (name, weight.into())).collect(),
            ..SurfaceTable::default()
        }
    };
    let model = match method {
        FitMethod::Ols => linear(linear::least_squares(samples)),
        FitMethod::Lasso => linear(linear::lasso(samples, &mut hyperparameters.alpha)),
        FitMethod::Tree => tree::fit(samples, hyperparameters),
        FitMethod::Boost => boost::fit(samples, hyperparameters),
    };
    SurfaceTable { hole_cost: HOLE_COST, clears: CLEARS, ..model }
}

/// A fitted model.
#[derive(Clone, Debug)]
pub struct Fitted {
    agent: AgentFile,
    report: Report,
}

impl Fitted {
    /// The model as an agent for the `nes` rules. Its provenance holds the report.
    pub fn agent(&self) -> &AgentFile {
        &self.agent
    }

    /// Takes the agent.
    pub fn into_agent(self) -> AgentFile {
        self.agent
    }

    /// The model's errors and hyperparameters.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
