//! `lanefall play`

use std::path::PathBuf;

use clap::Args;
use indicatif::HumanCount;
use lanefall_engine::Board;
use lanefall_engine::link::{Ending, MoveRecord};
use serde::Serialize;

use super::flags::{GameFlags, WorkFlags};
use super::format::counted;
use super::output::Output;
use crate::arena::step_on_all_threads;
use crate::error::{Error, Result};

/// Play game 0 of a seed, and print every move
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall play dt20 --seed 7 --max-pieces 20")]
pub(super) struct Play {
    /// A built-in agent or an agent file
    agent: PathBuf,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

impl Play {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let file = self.game.play.open(&self.agent)?;
        let agent = file.agent().with_backend(self.work.backend());
        let mut game = self.game.games(std::slice::from_ref(&file), 1)?.start(0);
        self.work.arena()?.install(|| {
            while let Some(played) = step_on_all_threads(&mut game, &agent) {
                MoveLine::from(MoveRecord::new(played, game.outcome().score)).print(out)?;
                // Deep searches are slow enough to watch.
                if agent.search().depth() > 2 {
                    out.flush()?;
                }
            }
            Ok::<_, Error>(())
        })?;
        print_ending(&Ending::of(&game), out)
    }
}

/// Prints the last board of a game, and how far the game came.
pub(super) fn print_ending(ending: &Ending, out: &mut Output) -> Result<()> {
    let board = Board::from_rows(&ending.rows).map_err(Error::failed)?;
    let (lines, pieces) = (counted(ending.lines, "line"), counted(ending.pieces, "piece"));
    let end = if ending.died { "Lost" } else { "Capped" };
    let score = (ending.score != ending.lines)
        .then(|| format!(" The score is {}.", HumanCount(ending.score)));
    out.text(format_args!(
        "\n{board}{end} after {pieces} and {lines}.{}",
        score.unwrap_or_default()
    ))
}

#[derive(Serialize)]
pub(super) struct MoveLine {
    pub piece: char,
    pub cells: [[u8; 2]; 4],
    pub lines: u8,
    pub score: u64,
}

impl From<MoveRecord> for MoveLine {
    fn from(MoveRecord { piece, cells, lines, score }: MoveRecord) -> Self {
        Self { piece: piece.into(), cells, lines, score }
    }
}

impl MoveLine {
    pub fn print(&self, out: &mut Output) -> Result<()> {
        let Self { piece, lines, score, .. } = self;
        out.print(self, || format!("{piece}  {}  lines {lines}  score {score}", cells(self.cells)))
    }
}

/// Four cells as `x,y`, in a fixed width.
pub(super) fn cells(cells: [[u8; 2]; 4]) -> String {
    cells.map(|[x, y]| format!("{x},{y:<2}")).join(" ")
}
