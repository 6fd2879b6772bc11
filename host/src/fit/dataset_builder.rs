//! Makes labelled surfaces from an agent's games.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use lanefall_engine::{
    Agent, Backend, Board, Piece, Position, RuleSet, Rules, Search, Stream, WIDTH,
};
use rayon::prelude::*;

use super::csv_file;
use super::dataset::Dataset;
use super::error::FitError;
use super::label_scale::INTERQUARTILE_RANGE;
use super::options::DatasetOptions;
use super::samples::{MAX_HEIGHT, Row};
use crate::agent::{Model, pieces};
use crate::error::invalid;
use crate::options::Group;
use crate::run::options::GameOptions;
use crate::{AgentFile, Arena, Games};

/// The scaled value of a piece that may lose the game. No piece counts as less.
const LOST: f64 = -500.0;
/// The search for surfaces gives up after this many games in a row without a new one.
const GAMES_WITHOUT_NEW_SURFACE: u32 = 1000;

/// Makes a [`Dataset`] of the boards without holes in an agent's games.
///
/// The games are played greedily. A board's label is the mean, over the pieces that are dealt, of the value
/// that the agent's own search finds there.
///
/// ```
/// use lanefall::fit::DatasetBuilder;
/// use lanefall::{AgentFile, Arena};
///
/// let teacher = AgentFile::open("dt20")?;
/// let data = DatasetBuilder::new(&teacher).with_surfaces(100).build(&mut Arena::new(None)?)?;
/// assert_eq!(data.rows().len(), 100);
/// # Ok::<(), lanefall::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DatasetBuilder<'a> {
    agent: &'a AgentFile,
    surfaces: u64,
    rules: Rules,
    /// The seed and the caps.
    pub(crate) game: GameOptions,
    backend: Backend,
}

/// How far a [`DatasetBuilder`] has come. It finds all the surfaces, and then labels them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DatasetProgress {
    /// The number of different surfaces that have been found.
    pub found: u64,
    /// The number of those that have been labelled.
    pub labelled: u64,
}

impl<'a> DatasetBuilder<'a> {
    /// Asks for 20,000 surfaces, from games of 100 lines under the `nes` rules. An agent that was made
    /// for `nes` keeps its level, its tap rate and its other rules.
    pub fn new(agent: &'a AgentFile) -> Self {
        let is_nes = agent.rules().set() == RuleSet::Nes;
        Self {
            agent,
            surfaces: DatasetOptions::default().surfaces,
            rules: if is_nes { agent.rules() } else { Rules::new(RuleSet::Nes) },
            // An NES game that starts at level 18 or above is still at its first speed by then.
            game: GameOptions { max_lines: Some(100), ..GameOptions::default() },
            backend: Backend::detect(),
        }
    }

    /// Sets the number of different surfaces, up to 5 million. The dataset has fewer if the games do
    /// not show that many.
    pub fn with_surfaces(self, surfaces: u64) -> Self {
        Self { surfaces, ..self }
    }

    /// Sets the rules of the games and of the search.
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Sets the seed of the pieces. The default is 0.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { game: GameOptions { seed: Some(seed), ..self.game }, ..self }
    }

    /// Stops each game after this many pieces.
    pub fn with_max_pieces(self, max_pieces: u64) -> Self {
        Self { game: GameOptions { max_pieces: Some(max_pieces), ..self.game }, ..self }
    }

    /// Stops each game after this many lines.
    pub fn with_max_lines(self, max_lines: u64) -> Self {
        Self { game: GameOptions { max_lines: Some(max_lines), ..self.game }, ..self }
    }

    /// Sets the instruction set, which changes the speed and never the result.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Takes the seed and the caps that are given among some options.
    pub(crate) fn with_game(self, given: &GameOptions) -> Self {
        let max_lines = given.max_lines.or(self.game.max_lines);
        Self { game: GameOptions { max_lines, ..given.clone() }, ..self }
    }

    /// The number of surfaces that are asked for.
    pub fn surface_count(&self) -> u64 {
        self.surfaces
    }

    /// The rules of the games and of the search.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Plays the games and labels their surfaces.
    pub fn build(&self, arena: &mut Arena) -> Result<Dataset, FitError> {
        self.build_with_progress(arena, |_| ControlFlow::Continue(()))
    }

    /// Like [`build`](Self::build), but calls `on_progress` for every move and every label, from any
    /// thread. If that breaks, the work ends with [`FitError::Interrupted`].
    pub fn build_with_progress(
        &self,
        arena: &mut Arena,
        on_progress: impl Fn(DatasetProgress) -> ControlFlow<()> + Sync,
    ) -> Result<Dataset, FitError> {
        self.check()?;
        let report = |found: usize, labelled| {
            let progress = DatasetProgress { found: found as u64, labelled };
            on_progress(progress).continue_value().ok_or(FitError::Interrupted)
        };
        let agent = self.agent.agent().with_backend(self.backend);
        let surfaces = self.find(&agent.with_search(Search::GREEDY), |found| report(found, 0))?;
        let labelled = AtomicU64::new(0);
        let frequencies = pieces::frequencies(self.rules);
        let value = |(_, board): &(_, Board)| {
            let values = Piece::ALL.map(|piece| {
                let is_dealt = frequencies[piece as usize] > 0.0;
                is_dealt.then(|| best_value(&agent, self.rules, board, piece)).flatten()
            });
            report(surfaces.len(), labelled.fetch_add(1, Ordering::Relaxed) + 1).map(|()| values)
        };
        let values: Result<Vec<_>, _> = arena.install(|| surfaces.par_iter().map(value).collect());
        let row = |(&(heights, _), label)| Row { heights, label };
        let rows = surfaces.iter().zip(labels(&values?, frequencies)).map(row).collect();
        Ok(Dataset { name: "the generated dataset".into(), rows })
    }

    fn check(&self) -> Result<(), FitError> {
        DatasetOptions::read(&DatasetOptions { surfaces: self.surfaces }.options())?;
        GameOptions::read(&self.game.options())?;
        self.agent.check_rules(self.rules)?;
        if self.agent.first_evaluator(self.rules).model().is_some_and(Model::presses_buttons) {
            return Err(invalid!("an agent that presses buttons has no values to label with"));
        }
        Ok(())
    }

    /// Plays games until they have shown enough different surfaces, or stop showing new ones.
    fn find(
        &self,
        agent: &Agent<'_>,
        report: impl Fn(usize) -> Result<(), FitError>,
    ) -> Result<Vec<([u8; WIDTH], Board)>, FitError> {
        let (seed, caps) = (self.game.seed.unwrap_or_default(), self.game.caps());
        let mut games = Games::new(self.rules, seed, u32::MAX.into()).with_caps(caps);
        games.stream = Stream::Training;
        let (mut found, mut seen, mut games_since_new) = (Vec::new(), HashSet::new(), 0);
        for mut game in (0..games.count()).map(|nth| games.start(nth)) {
            games_since_new += 1;
            while !game.is_over() {
                if found.len() as u64 == self.surfaces
                    || games_since_new > GAMES_WITHOUT_NEW_SURFACE
                {
                    return Ok(found);
                }
                report(found.len())?;
                let board = game.position().board();
                if let Some(heights) = heights(&board).filter(|&heights| seen.insert(heights)) {
                    found.push((heights, board));
                    games_since_new = 0;
                }
                game.step(agent);
            }
        }
        Ok(found)
    }
}

/// The height of each column, or `None` if the board has a hole or is higher than a surface can be.
fn heights(board: &Board) -> Option<[u8; WIDTH]> {
    let rows = board.rows();
    let is_surface = rows.len() <= MAX_HEIGHT.into()
        && rows.array_windows().all(|[below, above]| above & !below == 0);
    is_surface.then(|| {
        std::array::from_fn(|x| rows.iter().filter(|&row| row >> x & 1 == 1).count() as u8)
    })
}

/// The value of the agent's best placement of a piece, or `None` if that may lose the game.
fn best_value(agent: &Agent<'_>, rules: Rules, board: &Board, piece: Piece) -> Option<f64> {
    let best = agent.rank(&Position::new(rules, board, piece).ok()?).next()?;
    (best.risk == 0.0).then_some(best.value)
}

/// Shifts and scales all the values to a median of 0 and to [`INTERQUARTILE_RANGE`], and returns the
/// mean for each surface. That is rounded as in a file, so that saving a dataset changes no fit.
fn labels(values: &[[Option<f64>; 7]], frequencies: [f64; 7]) -> Vec<f64> {
    let mut safe: Vec<f64> = values.iter().flatten().flatten().copied().collect();
    safe.sort_by(f64::total_cmp);
    let [low, median, high] =
        [1, 2, 3].map(|quartile| safe.get(safe.len() * quartile / 4).copied().unwrap_or(0.0));
    let scaled = |value: &Option<f64>| {
        value.map_or(LOST, |value| {
            (INTERQUARTILE_RANGE * (value - median) / (high - low).max(1.0)).max(LOST)
        })
    };
    let label = |values: &[_; 7]| {
        csv_file::as_written(pieces::mean(values.each_ref().map(scaled), frequencies))
    };
    values.iter().map(label).collect()
}
