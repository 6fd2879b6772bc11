//! Measures the fitness of a network by letting it play.

use lanefall_engine::unstable::Pose;
use lanefall_engine::{Agent, Board, Position, RuleSet};
use serde::{Deserialize, Serialize};

use crate::Games;
use crate::agent::{ButtonsTable, Model, OwnedEvaluator};
use crate::train::methods::{Context, Stopped};
use crate::train::settings::Preset;

const SPAWN_ROW: i8 = 19;

/// What a network did in some games.
#[derive(Serialize, Deserialize)]
pub(super) struct Evaluation {
    /// The mean reward of a game: 1 for each row that a piece falls, and a bonus for each clear.
    pub fitness: f64,
    pub pieces: u64,
    /// The board at the end of the last game.
    pub last_rows: Vec<u16>,
}

impl Evaluation {
    /// Plays the games, and calls `each` with the position before every move. Returns `None` for a
    /// network whose sums could overflow, which only a descendant of a starting agent can be.
    pub fn of(
        genome: ButtonsTable,
        games: &Games,
        preset: Option<Preset>,
        context: &Context<'_>,
        mut each: impl FnMut(&Position),
    ) -> Result<Option<Self>, Stopped> {
        let Ok(evaluator) = OwnedEvaluator::of(Model::Buttons(genome)) else { return Ok(None) };
        let agent = Agent::new(evaluator.borrowed()).with_backend(context.backend);
        // The preset's bonus for a line is so large that one lucky line outweighs any amount of
        // good stacking, so the default is smaller.
        let line = if preset == Some(Preset::Galland) { 1000 } else { 100 };
        let (mut total, mut pieces, mut last_board) = (0, 0, Board::EMPTY);
        for mut game in (0..games.count()).map(|nth| games.start(nth)) {
            context.check()?;
            while !game.is_over() {
                each(game.position());
                let Some(played) = game.step(&agent) else { break };
                let fallen = SPAWN_ROW - Pose::of(played.placement(), RuleSet::Nes).y;
                total +=
                    fallen.max(0) as u64 + line * [0, 1, 3, 5, 10][usize::from(played.lines())];
            }
            (pieces, last_board) = (pieces + game.outcome().pieces, game.position().board());
        }
        let fitness = total as f64 / games.count() as f64;
        Ok(Some(Self { fitness, pieces, last_rows: last_board.rows().into() }))
    }
}
