//! Measures the fitness of a generation of networks, by letting them play.
//!
//! A good network seldom loses, so a count of its losses would take very long games. The fitness is
//! instead the moves played for each unit of *danger*. After each move, a column as high as the board adds
//! a tenth of a unit, and a lower one exponentially less. A lost game adds [`LOSS`] units.

use lanefall_engine::unstable::{advance, column_heights, replace_piece};
use lanefall_engine::{Agent, Piece, Stream, WIDTH};
use serde::{Deserialize, Serialize};

use crate::Games;
use crate::agent::OwnedEvaluator;
use crate::random::Random;
use crate::train::methods::{Context, GenerationStats, Stopped};
use crate::train::settings::Settings;

/// The danger of losing a game.
const LOSS: f64 = 5.0;

/// A full column is e to this power times as dangerous as an empty one.
const STEEPNESS: f64 = 5.0;

/// The share of the pieces that are replaced by an S or a Z, which bring a network into trouble sooner.
const EXTRA_S_AND_Z: f64 = 0.2;

/// The moves of a candidate in the first generation, and how many more it gets in each later one. Poor
/// networks differ so much that a few moves rank them.
const MOVES: (u64, u64) = (100, 2);

/// The most rows that the engine keeps of a board.
const MAX_HEIGHT: usize = 32;

/// The games of one generation, which are the same for all its candidates.
pub(crate) struct Trial<'a> {
    settings: &'a Settings,
    games: Games,
    moves: u64,
    /// Decides which pieces are replaced. It is `None` if the rules leave no room for that.
    bad_luck: Option<Random>,
    /// The danger of a column of each height.
    dangers: [f64; MAX_HEIGHT + 1],
}

/// What one network did.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    danger: f64,
    moves: u64,
    games: u64,
}

impl<'a> Trial<'a> {
    pub fn new(settings: &'a Settings, generation: u64, random: &mut Random) -> Self {
        let Settings { rules, games, search, .. } = *settings;
        // A piece that the user chose must stay, and so must one that the agent has counted on.
        let is_chosen =
            rules.has_cycle() || rules.sequence().is_some() || rules.piece_set().is_some();
        let is_foreseen = search.depth() > 1 || rules.has_hold();
        let danger = |height: usize| {
            let share = height as f64 / f64::from(rules.height());
            libm::exp(STEEPNESS * (share - 1.0)) / WIDTH as f64
        };
        Self {
            settings,
            games: settings.games(Stream::Training, generation * games..(generation + 1) * games),
            moves: settings.cells.moves.min(MOVES.0 + MOVES.1 * generation),
            bad_luck: (!is_chosen && !is_foreseen).then(|| random.fork()),
            dangers: std::array::from_fn(danger),
        }
    }

    /// Lets `count` candidates play, on all threads, and returns the fitness of each. `candidate` makes one
    /// from its index, or gives `None` for a network that the engine refuses, whose fitness is 0.
    pub fn run(
        &self,
        count: usize,
        candidate: impl Fn(usize) -> Option<OwnedEvaluator> + Sync,
        context: &Context<'_>,
    ) -> Result<(Vec<f64>, GenerationStats), Stopped> {
        let record = |nth| {
            let Some(evaluator) = candidate(nth) else { return Ok(Record::default()) };
            let agent = Agent::new(evaluator.borrowed()).with_backend(context.backend);
            self.play(&agent.with_search(self.settings.search), context)
        };
        context.offer(count, |nth| Some(self.settings.agent(candidate(nth)?)))?;
        let records = context.map(0..count, record)?;
        let fitness = |one: &Record| one.moves as f64 / one.danger.max(f64::MIN_POSITIVE);
        let fitness: Vec<_> = records.iter().map(fitness).collect();
        let stats = GenerationStats {
            best: fitness.iter().copied().fold(0.0, f64::max),
            mean: fitness.iter().sum::<f64>() / count as f64,
            games: records.iter().map(|one| one.games).max().unwrap_or(0),
            pieces: records.iter().map(|one| one.moves).sum(),
        };
        Ok((fitness, stats))
    }

    /// Plays one game after another, until the moves or the games are used up.
    fn play(&self, agent: &Agent<'_>, context: &Context<'_>) -> Result<Record, Stopped> {
        /// The moves between two looks at whether the run should stop.
        const CHECK_INTERVAL: u64 = 256;
        let (mut record, mut bad_luck) = (Record::default(), self.bad_luck.clone());
        while record.games < self.games.count() && record.moves < self.moves {
            let mut game = self.games.start(record.games);
            record.games += 1;
            while !game.is_over() && record.moves < self.moves {
                if record.moves.is_multiple_of(CHECK_INTERVAL) {
                    context.check()?;
                }
                if let Some(random) = &mut bad_luck
                    && random.uniform() < EXTRA_S_AND_Z
                {
                    replace_piece(&mut game, [Piece::S, Piece::Z][random.below(2)]);
                }
                let choice = context.choose(agent, game.position())?;
                let heights = advance(&mut game, choice).map(|_| column_heights(game.position()));
                let danger = |heights: [u8; WIDTH]| {
                    heights.iter().map(|&height| self.dangers[usize::from(height)]).sum::<f64>()
                };
                record.danger += heights.map_or(LOSS, danger);
                record.moves += 1;
            }
        }
        Ok(record)
    }
}
