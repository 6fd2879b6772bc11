//! `lanefall play`

use std::path::PathBuf;

use clap::Args;
use indicatif::HumanCount;
use lanefall_engine::Board;
use lanefall_protocol::{GameResult, MoveRecord};
use serde::Serialize;

use super::file_names::{Contents, check_extension};
use super::flags::{GameFlags, WorkFlags};
use super::idle_flags;
use super::output::{Output, note};
use crate::agent::rules::describe;
use crate::error::{Error, Result};
use crate::formats::fumen;
use crate::view::numbers::counted;
use crate::view::{Scene, gif};
use crate::{Arena, atomic};

/// The most moves in a GIF or a fumen.
const MAX_RECORDED_MOVES: u64 = 5000;

/// Play game 0 of a seed, and print every move
#[derive(Args)]
#[command(
    after_help = "Examples:\n  lanefall play dt20 --seed 7 --max-pieces 20\n  lanefall play guideline --gif game.gif --fumen link.txt"
)]
pub(super) struct Play {
    /// A built-in agent or an agent file
    agent: PathBuf,

    /// Also write the game as an animation; without a cap, it stops after 200 pieces
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,

    /// Also write the game as a fumen link; without a cap, it stops after 200 pieces
    #[arg(long, value_name = "FILE")]
    fumen: Option<PathBuf>,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

impl Play {
    /// Returns whether the game is to be written as a GIF or a fumen. If so, this also checks those
    /// paths, and caps the game.
    fn prepare_to_record(&mut self) -> Result<bool> {
        if self.gif.is_none() && self.fumen.is_none() {
            return Ok(false);
        }
        atomic::check_outputs(self.gif.iter().chain(&self.fumen), [&self.agent])?;
        self.gif.iter().try_for_each(|path| check_extension(path, Contents::Gif))?;
        self.fumen.iter().try_for_each(|path| check_extension(path, Contents::FumenLink))?;
        let usual = if self.game.max_lines.is_some() { MAX_RECORDED_MOVES } else { 200 };
        match *self.game.max_pieces.get_or_insert(usual) {
            ..=MAX_RECORDED_MOVES => Ok(true),
            _ => Err(Error::input(format!(
                "with --gif or --fumen, the limit of --max-pieces is {MAX_RECORDED_MOVES}"
            ))),
        }
    }

    pub fn run(mut self, out: &mut Output) -> Result<()> {
        let is_recorded = self.prepare_to_record()?;
        let file = self.game.play.open(&self.agent)?;
        let agent = file.agent().with_backend(self.work.backend());
        let mut game = self.game.games(std::slice::from_ref(&file), 1)?.start(0);
        idle_flags::warn(&self.game, game.position().rules(), std::slice::from_ref(&file));
        if !out.is_json() {
            note(format_args!("Rules: {}.", describe(game.position().rules())));
        }
        let (mut scenes, mut printed) = (vec![Scene::new(&game)], Ok(()));
        self.work.arena()?.install(|| {
            // The files are written even if the reader of the moves has gone.
            while (printed.is_ok() || is_recorded)
                && let Some(played) = Arena::step(&mut game, &agent)
            {
                if is_recorded {
                    Scene::record(&mut scenes, &game, Some(played));
                }
                if printed.is_ok() {
                    printed =
                        MoveLine::from(MoveRecord::new(played, game.outcome().score)).print(out);
                }
                // A deep search is slow, so each of its moves is shown as soon as it is made.
                if printed.is_ok() && agent.search().depth() > 2 {
                    printed = out.flush();
                }
            }
        });
        if let Some(path) = &self.gif {
            atomic::write(path, &gif::encode(&scenes).map_err(Error::failed)?)?;
        }
        if let Some(path) = &self.fumen {
            let link = fumen::link(&scenes);
            atomic::write(path, (link + "\n").as_bytes())?;
        }
        printed.and_then(|()| print_result(&GameResult::of(&game), out))
    }
}

/// Prints the last board of a game, and how far the game came.
pub(super) fn print_result(ending: &GameResult, out: &mut Output) -> Result<()> {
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

/// Formats four cells as `x,y`, in a fixed width.
pub(super) fn cells(cells: [[u8; 2]; 4]) -> String {
    cells.map(|[x, y]| format!("{x},{y:<2}")).join(" ")
}
