//! `lanefall fit`

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use indicatif::HumanCount;
use lanefall_engine::{RuleSet, Rules, Search};

use super::arguments::Flags;
use super::file_names::{Contents, as_argument, check_extension};
use super::flags::WorkFlags;
use super::idle_flags::no_effect;
use super::output::{Output, note, warn_if_hidden};
use crate::error::Result;
use crate::fit::options::FitOptions;
use crate::fit::{Dataset, FitMethod, Fitting, Report};
use crate::view::numbers::{number, table};
use crate::{AgentFile, atomic};

/// Fit a model of the surface to labelled data, and write it as an agent for `nes`
#[derive(Args)]
#[command(after_help = "Examples:\n  lanefall fit lasso --data level_18.csv --out slow.toml\n  \
    lanefall fit lasso --data level_19.csv --level 19 --from slow.toml --out both.toml")]
pub(super) struct Fit {
    /// How to fit
    #[arg(value_parser = method())]
    method: FitMethod,

    /// Surfaces to learn from: the heights `col0` to `col9`, and the label `eval`
    #[arg(long, value_name = "CSV")]
    data: PathBuf,

    /// Surfaces to test on [default: a fifth of those of --data]
    #[arg(long, value_name = "CSV")]
    test: Option<PathBuf>,

    /// The agent file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Keep this agent's evaluators for the other speeds
    #[arg(long, value_name = "AGENT")]
    from: Option<PathBuf>,

    #[command(flatten)]
    options: Flags<FitOptions>,

    #[command(flatten)]
    work: WorkFlags,
}

/// Makes a parser for the names of the methods, which `--help` lists and describes.
fn method() -> impl TypedValueParser<Value = FitMethod> {
    let help = |method| match method {
        FitMethod::Ols => "Least squares, with backward elimination",
        FitMethod::Lasso => "The lasso, with its penalty chosen by cross-validation",
        FitMethod::Tree => {
            "A regression tree, with its depth and leaf size chosen by cross-validation"
        }
        FitMethod::Boost => "Gradient-boosted trees",
    };
    let choices = FitMethod::ALL.iter().map(|&one| PossibleValue::new(one.name()).help(help(one)));
    PossibleValuesParser::new(choices).try_map(|name| name.parse::<FitMethod>())
}

impl Fit {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let mut fitting = Fitting::new(self.method);
        fitting.given = self.options.0.clone();
        fitting.check()?;
        fitting.other_speeds = self.from.as_ref().map(AgentFile::open).transpose()?;
        let outline = fitting.outline()?;
        if let Some((path, from)) = self.from.as_ref().zip(fitting.other_speeds.as_ref()) {
            let is_plain =
                outline.search() == Search::GREEDY && outline.rules() == Rules::new(RuleSet::Nes);
            let reason = "that agent has no evaluator for another speed";
            no_effect("--from", outline.has_one_evaluator() && is_plain, reason);
            if atomic::is_same_file(path, &self.out) {
                from.check_change_in_place(&outline, &self.out)?;
            }
        }
        let inputs = self.test.iter().chain([&self.data]);
        atomic::check_agent_output(&self.out, outline.to_string().len(), inputs)?;
        warn_if_hidden(&self.out);
        check_extension(&self.out, Contents::AgentFile)?;
        self.warn_of_unused();

        let (data, arena) = (Dataset::open(&self.data)?, &mut self.work.arena()?);
        let fitted = match &self.test {
            Some(test) => fitting.fit_and_test(&data, &Dataset::open(test)?, arena)?,
            None => fitting.fit(&data, arena)?,
        };
        warn_of_labels(fitted.report());
        fitted.agent().save(&self.out)?;
        out.print(fitted.report(), || {
            let next = self.next_step(fitted.agent());
            format!("{}\n\n{next}", describe(fitted.report(), &self.out))
        })
    }

    /// Names the command that makes a player of the fitted agent.
    fn next_step(&self, agent: &AgentFile) -> String {
        let stem = self.out.file_stem().unwrap_or_default().to_string_lossy();
        let tuned = self.out.with_file_name(format!("{stem}-tuned.toml"));
        let [from, tuned] = [&self.out, &tuned].map(|path| as_argument(path));
        // Training starts at the usual level, where `--from` may have left another kind of evaluator.
        let usual = agent.first_evaluator(agent.rules());
        let level = self.options.level.filter(|_| !usual.has_surface());
        let level = level.map(|level| format!(" --level {level}")).unwrap_or_default();
        format!(
            "A surface hides its holes, so this agent loses most games. To tune weights that make up for that:\n  \
             lanefall train --from {from}{level} --objective score --keep-surface --out {tuned}"
        )
    }

    fn warn_of_unused(&self) {
        no_effect("--simd", self.work.simd.is_some(), "`fit` plays no games");
        let cross_validates = match self.method {
            FitMethod::Ols | FitMethod::Boost => false,
            FitMethod::Lasso => self.options.alpha.is_none(),
            FitMethod::Tree => self.options.max_depth.is_none() || self.options.min_leaf.is_none(),
        };
        let splits_nothing = self.test.is_some() && !cross_validates;
        let reason = "with --test and no cross-validation, the data is not split";
        no_effect("--seed", self.options.seed.is_some() && splits_nothing, reason);
    }
}

/// Warns if the labels had to be rescaled, or if the model has learnt nothing from them.
fn warn_of_labels(report: &Report) {
    if let Some((offset, scale)) = report.label_offset.zip(report.label_scale) {
        note(format_args!(
            "warning: the labels are on another scale than their normalisation expects, so each \
             label y was read as (y - {offset}) × {scale:.3e}"
        ));
    }
    if report.train_r2.is_nan() || report.train_r2 < 0.01 {
        note(
            "warning: the model explains none of the variation in the labels, so the agent will \
             play badly; check the `eval` column and the scale of its labels",
        );
    }
}

/// The report as a table, and a line that says what was written to `path`.
fn describe(report: &Report, path: &Path) -> String {
    let row = |name: &str, rows, r2: f64, mse: f64, raw_mse| {
        [
            name.into(),
            HumanCount(rows).to_string(),
            format!("{r2:.4}"),
            format!("{mse:.6}"),
            number(raw_mse),
        ]
    };
    let rows = [
        ["", "rows", "R²", "MSE", "raw MSE"].map(String::from),
        row("training", report.train_rows, report.train_r2, report.train_mse, report.train_raw_mse),
        row("test", report.test_rows, report.test_r2, report.test_mse, report.test_raw_mse),
    ];
    let mut used = toml::Table::try_from(report.hyperparameters).unwrap_or_default();
    used.extend(report.predictors.map(|count| ("predictors".into(), (count as i64).into())));
    let used: Vec<_> =
        used.iter().map(|(name, value)| format!("{} {value}", name.replace('_', "-"))).collect();
    format!("{}\nWrote {}: {}.", table(1, &rows), path.display(), used.join(", "))
}
