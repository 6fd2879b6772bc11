//! Finds the published agent whose strength is nearest to a trained agent's.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use lanefall_engine::{Backend, Rules, Search};

use super::interrupt;
use crate::error::Result;
use crate::view::strength::{Baseline, Measure, Source};
use crate::{AgentFile, Arena, Estimation, Games, Summary};

/// The published agents, weakest first. They range from some hundreds of lines on 10 rows to the record.
const PUBLISHED: [&str; 5] = ["kothur", "dellacherie", "bcts", "dt20", "rvce"];

/// The agent that holds the published record on 10x20, and its lines per game (Gabillon, Ghavamzadeh and Scherrer, 2013).
const RECORD: (&str, f64) = ("dt20", 51_000_000.0);

/// The most games that each of them plays. Lines per death are then known to about a tenth.
const MAX_GAMES: u64 = 400;

/// The fewest games that one of them must have ended, to be named. Its figure is then known to about a third.
const MIN_GAMES: u64 = 30;

/// They can last for hours where a weak agent lost at once, so they get only this long.
const MAX_TIME: Duration = Duration::from_secs(5);

/// The holder of the record, with its lines per death under some rules and a search. This is the baseline of an agent
/// that is too strong for whole games.
pub(super) fn record(
    rules: Rules,
    search: Search,
    (arena, backend): (&mut Arena, Backend),
) -> Result<Baseline> {
    let ((name, lines), measure, no_games) = (RECORD, Measure::LinesPerDeath, Summary::of(&[]));
    if (rules, search) == (Rules::default(), Search::GREEDY) {
        let (lines_per_death, ci95) = (Some(lines), (lines, Some(lines)));
        let summary = Summary { lines_per_death, ci95, ..no_games };
        return Ok(Baseline { name, measure, summary, source: Source::Paper });
    }
    let request = Estimation::new(rules, 0).with_precision(Estimation::PRECISION);
    let request = request.with_time(MAX_TIME).with_backend(backend);
    let files = [AgentFile::built_in(name)?.with_search(search)];
    let estimates = arena.estimate_with_progress(&files, &request, |_, _| interrupt::check())?;
    let summary = estimates[0].instead_of(no_games);
    Ok(Baseline { name, measure, summary, source: Source::Estimate })
}

/// Lets the published agents play the first of `games` with this search, and returns the one whose figure is
/// nearest to that of `own`. There is none for attack, which none of them plays for, or if they are too slow.
pub(super) fn nearest(
    (measure, own): (Measure, &Summary),
    games: &Games,
    search: Search,
    (arena, backend): (&mut Arena, Backend),
) -> Result<Option<Baseline>> {
    if measure == Measure::MeanAttack {
        return Ok(None);
    }
    let first = games.indices.start;
    let games = Games { indices: first..first + games.count().min(MAX_GAMES), ..games.clone() };
    let games = games.without_repeats();
    let file = |name| Ok(AgentFile::built_in(name)?.with_search(search));
    let files = PUBLISHED.into_iter().map(file).collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    let results =
        arena.play_files(&files, backend, &games, &|_| match start.elapsed() < MAX_TIME {
            true => interrupt::check(),
            false => ControlFlow::Break(()),
        });
    // Games that were cut short still count toward lines per death, but would bias a mean.
    if results.stopped && measure != Measure::LinesPerDeath {
        return Ok(None);
    }
    let baselines = PUBLISHED.into_iter().zip(&results.outcomes).map(|(name, outcomes)| {
        let summary = Summary::of_games(&games, outcomes);
        Baseline { name, measure, summary, source: Source::Games }
    });
    let is_measured = |one: &Baseline| {
        let is_per_death = measure == Measure::LinesPerDeath;
        let ended = if is_per_death { one.summary.deaths } else { one.summary.games };
        (ended >= MIN_GAMES || games.are_all_alike())
            && (!is_per_death || one.summary.estimates_game_length(games.rules()))
    };
    let log = |summary: &Summary| measure.value(summary).ln_1p();
    let distance = |one: &Baseline| (log(&one.summary) - log(own)).abs();
    Ok(baselines.filter(is_measured).min_by(|a, b| distance(a).total_cmp(&distance(b))))
}
