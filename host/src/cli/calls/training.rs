//! Training, and the fitness function that it uses.

use std::path::PathBuf;

use clap::Args;
use lanefall_engine::Stream;

use super::keywords::{Keyword, Value, check_names, parse};
use super::stop_if;
use crate::cli::flags::{GameFlags, WorkFlags};
use crate::cli::train::flags::TrainFlags;
use crate::environment::{Features, ShouldStop};
use crate::error::{Error, Result};
use crate::train::Run;
use crate::{AgentFile, Arena, Games};

#[derive(Args)]
struct RunFlags {
    #[arg(long)]
    run_dir: Option<PathBuf>,

    #[arg(long, requires = "run_dir")]
    resume: bool,

    #[command(flatten)]
    flags: TrainFlags,

    #[command(flatten)]
    work: WorkFlags,
}

/// Starts the run that `lanefall train` starts, and the arena to finish it in.
pub fn start_training(keywords: &[Keyword]) -> Result<(Run, Arena)> {
    let RunFlags { run_dir, resume, flags, work } = parse(keywords)?;
    let run = flags.training(run_dir.as_ref(), resume)?.start()?;
    flags.warn_of_idle_flags(run.settings(), run.presses_buttons());
    Ok((run.with_backend(work.backend()), work.arena()?))
}

/// Those flags of `train` that decide the fitness of a candidate. Only their names are used.
#[derive(Args)]
struct FitnessFlags {
    #[arg(long)]
    objective: Option<String>,

    #[arg(long)]
    games: Option<String>,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

/// The fitness of each row of `weights`, which has a column for each of the `features`. All rows play the
/// same training games, which are new ones for each `generation`. The defaults are those of `lanefall train`.
pub fn fitness(
    features: &Features,
    weights: &[f64],
    generation: u32,
    keywords: &[Keyword],
    should_stop: ShouldStop<'_>,
) -> Result<Vec<f64>> {
    check_names::<FitnessFlags>(keywords)?;
    let terms = features.list();
    // The smallest population keeps that of the defaults from limiting the number of games.
    let population = [("population".to_owned(), Value::Text("2".into()))];
    let RunFlags { flags, work, .. } = parse(&[keywords, &population].concat())?;
    let settings = flags.training(None, false)?.settings()?;
    flags.warn_of_idle_flags(&settings, false);

    let candidate = |(nth, row): (usize, &[f64])| {
        let file =
            AgentFile::new(&terms.iter().copied().zip(row.iter().copied()).collect::<Vec<_>>());
        let file =
            file.map_err(|error| Error::input(format!("row {nth} of the weights: {error}")))?;
        Ok(file.with_search(settings.search))
    };
    let first = u64::from(generation) * settings.games;
    let games = settings.games(Stream::Training, first..first + settings.games);
    if games.jobs(weights.len() / terms.len()) > Games::MAX {
        let limit = Games::MAX / 1_000_000;
        return Err(Error::input(format!(
            "--games times the rows is over the limit of {limit} million"
        )));
    }
    let files: Vec<_> =
        weights.chunks_exact(terms.len()).enumerate().map(candidate).collect::<Result<_>>()?;
    let results =
        work.arena()?.play_files(&files, work.backend(), &games, &|_| stop_if(should_stop()));
    Ok(results.outcomes.iter().map(|outcomes| settings.objective().fitness(outcomes)).collect())
}
