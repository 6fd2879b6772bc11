//! `lanefall train`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use indicatif::HumanCount;
use lanefall_engine::Feature;

use super::flags::{GameFlags, MAX_GAMES, WorkFlags, within};
use super::format::{counted, number, strength};
use super::interrupt;
use super::output::{Output, note, progress_bar};
use crate::atomic;
use crate::error::{Error, Result};
use crate::train::{Generation, Referee, Settings, Trainer, features};

/// Train an agent, starting from random weights
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall train --out agent.toml")]
pub(super) struct Train {
    /// How to train
    #[arg(default_value = "ga")]
    method: MethodName,

    /// The agent file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Start from the settings of a published run; other flags still win
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,

    /// Features and sets of them (dt, bcts, dellacherie, kothur, all), with commas between
    /// [default: dt]
    #[arg(long, value_name = "LIST", value_parser = features::parse)]
    features: Option<FeatureList>,

    /// Generations to play [default: 40]
    #[arg(long, value_name = "N", value_parser = within(1, u32::MAX.into()))]
    generations: Option<u64>,

    /// Candidates in a generation [default: 100]
    #[arg(long, value_name = "N", value_parser = within(2, 100_000))]
    population: Option<u64>,

    /// The most games that a candidate plays in a generation [default: 32, of at most 5000 pieces]
    #[arg(long, value_name = "N", value_parser = within(1, MAX_GAMES))]
    games: Option<u64>,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

/// An alias, because clap would take a plain `Vec` for a flag that repeats.
type FeatureList = Vec<Feature>;

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// A genetic algorithm
    Ga,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// The genetic algorithm of Kothur et al. (2015)
    Kothur,
}

impl Train {
    fn settings(&self) -> Result<Settings> {
        let base = match (self.method, self.preset) {
            (MethodName::Ga, None) => Settings::default(),
            (MethodName::Ga, Some(Preset::Kothur)) => Settings::kothur(),
        };
        let settings = Settings {
            method: base.method,
            features: self.features.clone().unwrap_or(base.features),
            generations: self.generations.map_or(base.generations, |n| n as u32),
            population: self.population.map_or(base.population, |n| n as usize),
            games: self.games.unwrap_or(base.games),
            seed: self.game.seed,
            rules: self.game.play.rules(base.rules),
            search: self.game.play.search(base.search),
            max_pieces: self
                .game
                .max_pieces
                .or(base.max_pieces.filter(|_| self.game.max_lines.is_none())),
            max_lines: self.game.max_lines,
        };
        if settings.games * settings.population as u64 > MAX_GAMES {
            let limit = HumanCount(MAX_GAMES);
            let cause = format!("--population times --games is over the limit of {limit}");
            return Err(Error::Input(cause));
        }
        Ok(settings)
    }

    pub fn run(self, out: &mut Output) -> Result<()> {
        let settings = self.settings()?;
        atomic::check_writable(&self.out)?;
        let (arena, backend) = (&mut self.work.arena()?, self.work.backend());
        let referee = &mut Referee { arena, backend, watcher: &|_| interrupt::check() };
        interrupt::catch()?;

        let bar = progress_bar(settings.generations.into(), "generations");
        let mut trainer = Trainer::new(settings);
        // If the reader goes away, training stops, but its work is still saved.
        let mut printed = out.text(row(["generation", "best", "mean", "games", "pieces"]));
        while printed.is_ok() && !trainer.is_finished() {
            let Ok(generation) = trainer.step(referee) else { break };
            printed = bar.suspend(|| print(out, &generation));
            bar.inc(1);
        }
        bar.set_message("validating");
        let validated = trainer.is_finished().then(|| trainer.validate(referee).ok()).flatten();
        drop(bar);

        let path = self.out.display();
        if let Some((point, summary)) = validated {
            trainer.agent_file(&point, Some(&summary))?.save(&self.out)?;
            let (strength, games) = (strength(&summary), counted(summary.games, "fresh game"));
            note(format_args!("Wrote {path}. Lines per death in {games}: {strength}"));
            return printed;
        }
        let Some(point) = trainer.best_so_far() else {
            printed?;
            return Err(Error::failed("interrupted in the first generation; nothing was written"));
        };
        trainer.agent_file(&point, None)?.save(&self.out)?;
        printed?;
        Err(Error::failed(format!("interrupted; wrote the best agent so far to {path}")))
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
