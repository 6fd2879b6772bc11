//! `lanefall train`

mod destination;
pub(super) mod flags;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanCount;
use lanefall_engine::Stream;

use super::arguments::Flags;
use super::file_names::{Contents, as_argument, check_extension};
use super::flags::WorkFlags;
use super::output::{self, Output, note, progress_bar, warn_if_hidden};
use super::{baseline, interrupt};
use crate::agent::pieces;
use crate::agent::rules::describe;
use crate::error::{Error, Result, message};
use crate::train::options::RunOptions;
use crate::train::run::directory::RunDir;
use crate::train::{Generation, Objective, Run, Settings, TrainError, Trained};
use crate::view::numbers::{counted, number};
use crate::view::strength::Measure;
use crate::{Arena, atomic, text};
use flags::SettingFlags;

/// The bytes that the disk must have room for before a run starts. A weighted sum takes fewer.
const AGENT_SIZE: usize = 4096;

/// Train an agent
///
/// A run that lasts keeps checkpoints in FILE.run, beside its output, and removes them when it has ended well.
/// After Ctrl-C or a crash, --resume goes on from them.
#[derive(Args)]
#[command(after_help = "Examples:\n  lanefall train\n  \
    lanefall train value --time 5m --out agent.toml\n  lanefall train --resume --out agent.toml")]
pub(super) struct Train {
    /// The agent file to write [default: agent.toml, or if that exists agent-2.toml, and so on]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    run: Flags<RunOptions>,

    #[command(flatten)]
    settings: SettingFlags,

    #[command(flatten)]
    work: WorkFlags,
}

impl Train {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let path = &self.out.clone().unwrap_or_else(destination::default_output);
        let temporary =
            destination::checkpoints_beside(path).filter(|_| self.run.run_dir.is_none());
        let run = self.start(path, temporary.clone())?;
        let settings = run.settings().clone();
        output::warn(run.warnings().iter().cloned());
        warn_if_hidden(path);
        out.text(format_args!(
            "Training by {} for {}.",
            settings.method(),
            describe(settings.rules())
        ))?;
        if settings.splitting {
            let rows = settings.fitness_rules().height();
            out.text(format_args!("The fitness is lines per death on {rows} rows, by splitting."))?;
        }

        let bar = progress_bar(settings.generations().map(u64::from), "generations");
        bar.set_position(run.generations_done().into());
        let arena = &mut self.work.arena()?;
        interrupt::catch()?;
        let run = run.with_backend(self.work.backend()).stop_when(|| interrupt::check().is_break());
        let own_bar = bar.clone();
        let run = run.warn_with(move |warning| own_bar.suspend(|| output::warn([warning])));
        // The result is the file, so training goes on even if standard output can no longer be written.
        let (mut printed, mut is_first) = (Ok(()), true);
        let result = run.finish(arena, |generation| {
            if printed.is_ok() {
                printed = bar.suspend(|| print(out, generation, std::mem::take(&mut is_first)));
            }
            bar.inc(1);
            ControlFlow::Continue(())
        });
        drop(bar);

        let trained = result.map_err(|error| self.stop(error, path, temporary.as_deref()))?;
        trained.agent().save(path)?;
        temporary.as_deref().map(RunDir::remove).transpose()?;
        tell_strength(&trained, &settings, path);
        // A script has no use for advice, and should not wait for its games.
        if !out.is_json() {
            self.advise(&trained, &settings, path, arena)?;
        }
        printed
    }

    /// Checks all that can be checked, and starts the run that is to write `path`.
    fn start(&self, path: &Path, temporary: Option<PathBuf>) -> Result<Run> {
        let is_in_place =
            self.run.from.as_ref().is_some_and(|from| atomic::is_same_file(from, path));
        let training = self.run.training(&self.settings.0, temporary, is_in_place)?;
        if self.run.resume && training.stored()?.is_none() {
            self.check_may_start_afresh(path)?;
        }
        // These checks come first, so that a refused command leaves no new run directory.
        if let Some(name) = training.settings()?.dropped_network().filter(|_| is_in_place) {
            return Err(Error::input(format!(
                "--from takes only the weights of {name}, so replacing it would lose its network; choose another --out"
            )));
        }
        if is_in_place && training.settings()?.continues_versus_network() {
            return Err(Error::input(
                "only a match can tell whether the new network is stronger, so it may not replace the old one; choose another --out",
            ));
        }
        check_extension(path, Contents::AgentFile)?;
        if !self.run.run_dir.as_ref().is_some_and(|run| atomic::creates_parent_of(run, path)) {
            atomic::check_agent_output(path, AGENT_SIZE, [])?;
        }
        let run = training.start()?;
        let kept: Vec<_> = self.run.run_dir.iter().flat_map(|run| RunDir::files(run)).collect();
        atomic::check_agent_output(path, AGENT_SIZE, &kept).map(|()| run)
    }

    /// With no run to resume, a command that describes one starts it, so that a job can always say `--resume`.
    /// But a slip of the keyboard, or a run that has already ended, must not put a new agent in place of a good one.
    fn check_may_start_afresh(&self, path: &Path) -> Result<()> {
        // A budget alone is what extends a run, and describes none.
        let is_setting = |(name, _)| !matches!(name, "generations" | "time");
        let describes_run = self.settings.0.iter().any(is_setting) || self.run.from.is_some();
        let has_directory = self.run.run_dir.is_some();
        let may_start = match path.is_file() {
            true => has_directory && describes_run,
            false => has_directory || describes_run,
        };
        if may_start {
            return Ok(());
        }
        let place = match &self.run.run_dir {
            Some(directory) => format!("in {}", text::path(directory)),
            None => format!("for {}", text::path(path)),
        };
        Err(Error::input(format!(
            "there is no unfinished run {place}; without --resume, a new one starts"
        )))
    }

    /// Keeps the best agent of a run that did not finish, and returns the error that says where it is.
    fn stop(&self, error: TrainError, path: &Path, temporary: Option<&Path>) -> Error {
        let (TrainError::Interrupted { best } | TrainError::Diverged { best }) = &error else {
            return error.into();
        };
        let beside = destination::for_unfinished(path);
        let outcome = match best.as_ref().map(|agent| agent.save(&beside)) {
            None => message!("no generation was finished, so nothing was written"),
            Some(Err(error)) => error.message(),
            Some(Ok(())) if beside == path => {
                message!("wrote the best agent so far to "(text::path(path)))
            }
            Some(Ok(())) => {
                message!("left " (text::path(path)) " as it was, and wrote the best agent so far to " (text::path(&beside)))
            }
        };
        let directory = match &self.run.run_dir {
            Some(directory) => Some(format!(" --run-dir {}", as_argument(directory))),
            None => temporary.filter(|run| run.exists()).map(|_| String::new()),
        };
        let advice = directory.filter(|_| matches!(error, TrainError::Interrupted { .. })).map(
            |directory| {
                format!(
                    "\nTo go on:\n  lanefall train --resume{directory} --out {}",
                    as_argument(path)
                )
            },
        );
        Error::Failed(message!((error.message()) "; " (outcome) (advice.unwrap_or_default())))
    }

    /// Puts the result beside the nearest published agent, and names the commands to go on with.
    fn advise(
        &self,
        trained: &Trained,
        settings: &Settings,
        path: &Path,
        arena: &mut Arena,
    ) -> Result<()> {
        let (own, search) = (trained.summary(), trained.agent().search());
        let work = (arena, self.work.backend());
        let baseline = if settings.splitting {
            Some(baseline::record(settings.rules(), search, work)?)
        } else {
            let games = settings.games(Stream::Test, 0..own.games);
            baseline::nearest((Measure::of(settings, own), own), &games, search, work)?
        };
        if let Some(baseline) = baseline {
            note(baseline.verdict(own));
        }
        if settings.splitting && settings.method().is_optimiser() {
            note("A value network is far stronger still: `lanefall train value` trains one.");
        }
        let agent = as_argument(path);
        let opponent = if settings.objective() == Objective::Attack { " versus" } else { "" };
        let run = as_argument(self.run.run_dir.as_deref().unwrap_or(path));
        note(format_args!(
            "To see it play, and to plot its training:\n  lanefall watch {agent}{opponent}\n  \
             lanefall report {run} --out report.html"
        ));
        Ok(())
    }
}

/// Tells the user how strong the result of a finished run is.
fn tell_strength(trained: &Trained, settings: &Settings, path: &Path) {
    let summary = trained.summary();
    let games = match pieces::are_fixed(settings.rules()) {
        _ if settings.splitting => format!("on {} rows, by splitting", settings.rules().height()),
        true => "in the one game of these pieces, which it was trained on".into(),
        false => format!("in {}", counted(summary.games, "fresh game")),
    };
    let measure = Measure::of(settings, summary);
    let (what, figure) = (measure.heading(), measure.text(summary));
    note(format_args!("Wrote {}. {what} {games}: {figure}", path.display()));
    output::warn(trained.warning().cloned());
}

fn print(out: &mut Output, done: &Generation, is_first: bool) -> Result<()> {
    if is_first {
        out.text(row(["generation", "best", "mean", "games", "pieces"]))?;
    }
    let counts = [done.generation.into(), done.games, done.pieces].map(HumanCount);
    let [generation, games, pieces] = counts.map(|count| count.to_string());
    let games = if done.games == 0 { "-".into() } else { games };
    // The lines of a value network would outgrow their column.
    let number =
        |fitness: f64| if fitness < 1e9 { number(fitness) } else { format!("{fitness:.2e}") };
    out.print(done, || {
        row([&generation, &number(done.best), &number(done.mean), &games, &pieces])
    })?;
    out.flush()
}

fn row([generation, best, mean, games, pieces]: [&str; 5]) -> String {
    format!("{generation:>10} {best:>11} {mean:>11} {games:>6} {pieces:>15}")
}
