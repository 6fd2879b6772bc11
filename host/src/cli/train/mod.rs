//! `lanefall train`

pub(super) mod flags;
mod method_flags;
pub(super) mod recorded;

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use indicatif::HumanCount;
use lanefall_engine::Stream;

use super::file_names::{Contents, as_argument, check_extension};
use super::flags::WorkFlags;
use super::output::{Output, note, progress_bar, warn_if_hidden};
use super::{baseline, interrupt};
use crate::agent::pieces;
use crate::error::{Error, Result};
use crate::text::printable;
use crate::train::run::directory::RunDir;
use crate::train::{Generation, Objective, Settings, TrainError, Trained};
use crate::view::numbers::{counted, number};
use crate::view::strength::Measure;
use crate::{Arena, atomic};
use flags::TrainFlags;

/// The bytes that the disk must have room for before a run starts. A weighted sum takes fewer.
const AGENT_SIZE: usize = 4096;

/// Train an agent
///
/// The defaults shown are those of the optimisers. `lpi` plays 100 games a generation. `cmaes`
/// takes 100 generations, `value` 20, `dqn` 16 under marathon on its own features, and `neuro` 1000 of
/// 8 games under nes. `conv` has 48 candidates and `neat` 150, for up to 2000 generations.
/// For attack, 32 candidates play 8 games of 200 pieces under guideline.
#[derive(Args)]
#[command(after_help = "Examples:\n  lanefall train --out agent.toml\n  \
    lanefall train cmaes --features dt,surface --time 5m --run-dir long --resume --out agent.toml")]
pub(super) struct Train {
    /// The agent file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Keep the settings, a log and a checkpoint in this directory
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,

    /// Go on from the checkpoint in --run-dir, if there is one; with a larger --generations or --time,
    /// even if that run has ended
    #[arg(long, requires = "run_dir")]
    resume: bool,

    #[command(flatten)]
    flags: TrainFlags,

    #[command(flatten)]
    work: WorkFlags,
}

impl Train {
    /// Refuses to write the result over the agent of `--from` if that would lose its value network.
    fn check_replaces_no_network(&self, settings: &Settings) -> Result<()> {
        match settings.dropped_network() {
            Some(name) if atomic::is_same_file(name.as_ref(), &self.out) => {
                Err(Error::input(format!(
                    "--from takes only the [weights] of {name}, so replacing it would lose its [network]; choose another --out"
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn run(self, out: &mut Output) -> Result<()> {
        let training = self.flags.training(self.run_dir.as_ref(), self.resume)?;
        // These checks come first, so that a refused command leaves no new run directory.
        let settings = training.settings()?;
        self.check_replaces_no_network(&settings)?;
        if !self.run_dir.as_ref().is_some_and(|run| atomic::creates_parent_of(run, &self.out)) {
            atomic::check_agent_output(&self.out, AGENT_SIZE, [])?;
        }
        check_extension(&self.out, Contents::AgentFile)?;
        let run = training.start()?;
        let kept: Vec<_> = self.run_dir.iter().flat_map(|run| RunDir::files(run)).collect();
        atomic::check_agent_output(&self.out, AGENT_SIZE, &kept)?;
        if let Some(name) = settings.dropped_network() {
            note(format_args!(
                "warning: --from takes only the [weights] of {name}, and not its [network]; only \
                 `value` goes on from a network, with the same rules, inputs, height, width and objective"
            ));
        }
        if let Some(directory) = self.run_dir.as_ref().filter(|_| self.resume)
            && run.generations_done() == 0
        {
            let name = printable(&directory.to_string_lossy());
            note(format_args!(
                "warning: {name} holds no checkpoint to resume, so the run starts afresh"
            ));
        }
        self.flags.warn_of_idle_flags(&settings, run.presses_buttons());
        warn_if_hidden(&self.out);

        let bar = progress_bar(settings.generations().map(u64::from), "generations");
        bar.set_position(run.generations_done().into());
        let arena = &mut self.work.arena()?;
        interrupt::catch()?;
        let run = run.with_backend(self.work.backend()).stop_when(|| interrupt::check().is_break());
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

        let error = match result {
            Ok(trained) => {
                self.save(&trained, &settings)?;
                // A script has no use for advice, and should not wait for its games.
                if !out.is_json() {
                    self.advise(&trained, &settings, arena)?;
                }
                return printed;
            }
            Err(error) => error,
        };
        let (TrainError::Interrupted { best } | TrainError::Diverged { best }) = &error else {
            return Err(error.into());
        };
        let Some(agent) = best else {
            let outcome = "no generation was finished, so nothing was written";
            return Err(Error::failed(format!("{error}; {outcome}")));
        };
        agent.save(&self.out)?;
        Err(Error::failed(format!(
            "{error}; wrote the best agent so far to {}",
            self.out.display()
        )))
    }

    /// Writes the result of a finished run, and tells the user how strong it is.
    fn save(&self, trained: &Trained, settings: &Settings) -> Result<()> {
        trained.agent().save(&self.out)?;
        let summary = trained.summary();
        let games = match pieces::are_fixed(settings.rules()) {
            true => "the one game of these pieces, which it was trained on".into(),
            false => counted(summary.games, "fresh game"),
        };
        let measure = Measure::of(settings, summary);
        let (what, figure) = (measure.heading(), measure.text(summary));
        note(format_args!("Wrote {}. {what} in {games}: {figure}", self.out.display()));
        if let Some(warning) = trained.warning() {
            note(format_args!("warning: {warning}"));
        }
        Ok(())
    }

    /// Puts the result beside the nearest published agent, and names the commands to go on with.
    fn advise(&self, trained: &Trained, settings: &Settings, arena: &mut Arena) -> Result<()> {
        let own = trained.summary();
        let nearest = baseline::nearest(
            (Measure::of(settings, own), own),
            &settings.games(Stream::Test, 0..own.games),
            trained.agent().search(),
            (arena, self.work.backend()),
        )?;
        if let Some(baseline) = nearest {
            note(baseline.verdict(own));
        }
        let agent = as_argument(&self.out);
        let opponent = if settings.objective() == Objective::Attack { " versus" } else { "" };
        let run = as_argument(self.run_dir.as_ref().unwrap_or(&self.out));
        note(format_args!(
            "To see it play, and to plot its training:\n  lanefall watch {agent}{opponent}\n  \
             lanefall report {run} --out report.html"
        ));
        Ok(())
    }
}

fn print(out: &mut Output, done: &Generation, is_first: bool) -> Result<()> {
    if is_first {
        out.text(row(["generation", "best", "mean", "games", "pieces"]))?;
    }
    let counts = [done.generation.into(), done.games, done.pieces].map(HumanCount);
    let [generation, games, pieces] = counts.map(|count| count.to_string());
    out.print(done, || {
        row([&generation, &number(done.best), &number(done.mean), &games, &pieces])
    })?;
    out.flush()
}

fn row([generation, best, mean, games, pieces]: [&str; 5]) -> String {
    format!("{generation:>10} {best:>11} {mean:>11} {games:>6} {pieces:>15}")
}
