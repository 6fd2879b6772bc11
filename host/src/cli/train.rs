//! `lanefall train`

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use indicatif::HumanCount;
use lanefall_engine::{Feature, RuleSet};

use super::flags::{GameFlags, MAX_GAMES, WorkFlags, duration, within};
use super::format::{counted, number, score, strength};
use super::interrupt;
use super::output::{Output, note, progress_bar};
use crate::agent_file::check_width;
use crate::error::{Error, Result};
use crate::train::{
    Ending, Generation, Method, NetworkSettings, Objective, Origin, Referee, Run, RunDir, Settings,
    features,
};
use crate::{AgentFile, atomic};

/// Train an agent
#[derive(Args)]
#[command(after_help = "Examples:\n  lanefall train --out agent.toml\n  \
    lanefall train cmaes --features dt,surface --time 8h --run-dir night --resume --out agent.toml")]
pub(super) struct Train {
    /// How to train [default: ga]
    method: Option<Method>,

    /// The agent file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Start from the settings of a published run; other flags still win
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,

    /// Features and sets of them (dt, bcts, dellacherie, kothur, surface, scoring, sides, all), with
    /// commas between [default: those of --from; or dt, and for score what suits the rules]
    #[arg(long, value_name = "LIST", value_parser = features::parse)]
    features: Option<FeatureList>,

    /// What to train for [default: lines under classic rules, and score under others]
    #[arg(long, value_name = "WHAT")]
    objective: Option<Objective>,

    /// Generations to play [default: 40, or with --time as many as fit]
    #[arg(long, value_name = "N", value_parser = within(1, u32::MAX.into()))]
    generations: Option<u64>,

    /// Candidates in a generation [default: 100]
    #[arg(long, value_name = "N", value_parser = within(2, 100_000))]
    population: Option<u64>,

    /// The most games that a candidate plays in a generation [default: 32, of at most 5000 pieces, or
    /// for score 230 lines]
    #[arg(long, value_name = "N", value_parser = within(1, MAX_GAMES))]
    games: Option<u64>,

    /// Stop training after this long, such as 90s or 8h, and then validate
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,

    /// Start near this agent instead of from random weights
    #[arg(long, value_name = "AGENT")]
    from: Option<PathBuf>,

    /// Keep the settings, a log and a checkpoint in this directory
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,

    /// Go on from the checkpoint in --run-dir, if there is one
    #[arg(long, requires = "run_dir")]
    resume: bool,

    #[command(flatten)]
    network: NetworkFlags,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

#[derive(Args)]
#[command(next_help_heading = "For the method `value`")]
struct NetworkFlags {
    /// Hidden units, in multiples of 16 [default: 64]
    #[arg(long, value_name = "N", value_parser = width)]
    width: Option<u16>,

    /// Boards that a generation learns from [default: 500000, in 20 generations]
    #[arg(long, value_name = "N", value_parser = within(1, 1 << 40))]
    boards: Option<u64>,

    /// Judge the placements that come within this of the best by the weights of --from, or of dt10
    /// [default: 16; for score, all]
    #[arg(long, value_name = "X", value_parser = margin)]
    margin: Option<f64>,
}

fn width(text: &str) -> Result<u16, String> {
    check_width(text.parse().unwrap_or(0)).map_err(|cause| format!("it {cause}"))
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let margin = text.parse().ok().filter(|margin: &f64| margin.is_finite() && *margin >= 0.0);
    margin.ok_or("it must be a number, 0 or more")
}

/// An alias, because clap would take a plain `Vec` for a flag that repeats.
type FeatureList = Vec<Feature>;

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// The genetic algorithm of Kothur et al. (2015)
    Kothur,
}

impl Train {
    /// Lays the flags over the settings of the run to resume, or else over the method's defaults.
    fn settings(&self, resumed: Option<Settings>) -> Result<Settings> {
        let method = match (self.method, self.preset) {
            (None | Some(Method::Ga), Some(Preset::Kothur)) => Some(Method::KothurGa),
            (Some(_), Some(Preset::Kothur)) => {
                return Err(Error::input("--preset kothur is a preset of the method `ga`"));
            }
            (method, None) => method,
        };
        let origin = |path: &PathBuf| {
            Ok(Origin { name: path.display().to_string(), agent: AgentFile::open(path)? })
        };
        let from = self.from.as_ref().map(origin).transpose()?;
        let own =
            resumed.as_ref().map(|run| run.rules).or(from.as_ref().map(|from| from.agent.rules()));
        let set = self.game.play.rules.set(own.unwrap_or_default().set()).map_err(Error::Input)?;
        let base = resumed
            .map_or_else(|| self.defaults(method.unwrap_or(Method::Ga), set, from.as_ref()), Ok)?;
        let settings = Settings {
            method: method.unwrap_or(base.method),
            features: self.features.clone().unwrap_or(base.features),
            generations: self.generations.map(|n| n as u32).or(base.generations),
            population: self.population.map_or(base.population, |n| n as usize),
            games: self.games.unwrap_or(base.games),
            rules: self.game.play.rules(base.rules)?,
            objective: self.objective(set).unwrap_or(base.objective),
            search: self.game.play.search(base.search),
            max_pieces: self.game.max_pieces.or(base.max_pieces),
            max_lines: self.game.max_lines.or(base.max_lines),
            seed: self.game.seed.unwrap_or(base.seed),
            time: self.time.map(|time| time.as_secs_f64()).or(base.time),
            from: from.or(base.from),
            network: base.network.map(|base| NetworkSettings {
                width: self.network.width.unwrap_or(base.width),
                boards: self.network.boards.unwrap_or(base.boards),
                margin: self.network.margin.unwrap_or(base.margin),
            }),
        };
        self.check(&settings).map_err(Error::Input)?;
        Ok(settings)
    }

    /// Under classic rules the score is the lines, so there is only one objective.
    fn objective(&self, set: RuleSet) -> Option<Objective> {
        if set == RuleSet::Classic { Some(Objective::Lines) } else { self.objective }
    }

    fn defaults(&self, method: Method, set: RuleSet, from: Option<&Origin>) -> Result<Settings> {
        let mut defaults =
            Settings::of(method, set, self.objective(set).unwrap_or(Objective::Score));
        defaults.rules = self.game.play.rules(defaults.rules)?;
        defaults.generations.take_if(|_| self.time.is_some());
        if self.game.max_pieces.or(self.game.max_lines).is_some() {
            (defaults.max_pieces, defaults.max_lines) = (None, None);
        }
        if let Some(Origin { agent, .. }) = from {
            defaults.features =
                defaults.judge_of(agent).weights.iter().map(|weight| weight.0).collect();
        }
        Ok(defaults)
    }

    fn check(&self, settings: &Settings) -> Result<(), String> {
        if self.population.is_some() && !settings.method.has_population() {
            return Err("--population makes no sense for a method that improves one agent".into());
        }
        let NetworkFlags { width, boards, margin } = self.network;
        if settings.method != Method::Value
            && (width.is_some() || boards.is_some() || margin.is_some())
        {
            return Err("--width, --boards and --margin are for the method `value`".into());
        }
        if settings.method == Method::Value && settings.generations.is_none() {
            return Err("`value` lowers its learning rate over its generations, so --time needs --generations".into());
        }
        if settings.games * settings.population as u64 > MAX_GAMES {
            return Err(format!(
                "--population times --games is over the limit of {}",
                HumanCount(MAX_GAMES)
            ));
        }
        let is_trained =
            |&(feature, weight): &(_, f64)| weight != 0.0 && settings.features.contains(&feature);
        match &settings.from {
            Some(from) if !settings.judge_of(&from.agent).weights.iter().any(is_trained) => {
                Err(format!("{} of --from weighs none of the features to train", from.name))
            }
            _ => Ok(()),
        }
    }

    pub fn run(self, out: &mut Output) -> Result<()> {
        // Whatever can be refused without the run directory is refused before that is made.
        let is_resumed = self.resume && self.run_dir.as_ref().is_some_and(|path| path.exists());
        if !is_resumed {
            self.settings(None)?;
        }
        if self.out.parent() != self.run_dir.as_deref() {
            atomic::check_writable(&self.out)?;
        }
        let directory = self.run_dir.as_deref().map(RunDir::open).transpose()?;
        atomic::check_writable(&self.out)?;
        let resumed = match &directory {
            Some(directory) if self.resume => directory.settings()?,
            Some(directory) => directory.require_unused().map(|()| None)?,
            None => None,
        };
        let settings = self.settings(resumed)?;
        let objective = settings.objective;
        let bar = progress_bar(settings.generations.map(u64::from), "generations");
        let run = Run::new(settings, directory)?;
        bar.set_position(run.generation().into());

        let (arena, backend) = (&mut self.work.arena()?, self.work.backend());
        interrupt::catch()?;
        // If the reader goes away, training stops, but its work is still saved.
        let mut printed = out.text(row(["generation", "best", "mean", "games", "pieces"]));
        let report = |generation: &Generation| {
            printed = bar.suspend(|| print(out, generation));
            bar.inc(1);
            if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let ending =
            run.finish(&mut Referee { arena, backend, watcher: &|_| interrupt::check() }, report)?;
        drop(bar);

        let path = self.out.display();
        match ending {
            Ending::Finished(done) => {
                done.agent.save(&self.out)?;
                let games = counted(done.measured.games, "fresh game");
                let (what, figure) = match objective {
                    Objective::Lines => ("Lines per death", strength(&done.measured)),
                    Objective::Score => ("Mean score", score(&done.measured)),
                };
                note(format_args!("Wrote {path}. {what} in {games}: {figure}"));
                printed
            }
            Ending::Interrupted(Some(agent)) => {
                agent.save(&self.out)?;
                printed?;
                Err(Error::failed(format!("interrupted; wrote the best agent so far to {path}")))
            }
            Ending::Interrupted(None) => {
                Err(Error::failed("interrupted in the first generation; nothing was written"))
            }
        }
    }
}

fn print(out: &mut Output, done: &Generation) -> Result<()> {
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
