//! `lanefall suggest`

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use clap::Args;
use lanefall_engine::{Agent, Board, Piece, Position, Ranked, Rules};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::flags::{GameFlags, WorkFlags};
use super::format::table;
use super::output::Output;
use super::play::cells;
use crate::error::{Error, Result};
use crate::{AgentFile, text};

const LINE_LIMIT: u64 = 1 << 20;

/// Rank the placements of each position on standard input
///
/// A position is one line of JSON: `rows` (top first, of `.` and `#`), `piece`, and optionally
/// `height`. Placements that lose are left out.
#[derive(Args)]
#[command(after_help = "Example:\n  \
    echo '{\"rows\": [\"####..####\"], \"piece\": \"O\"}' | lanefall suggest dt20")]
pub(super) struct Suggest {
    /// A built-in agent or an agent file
    agent: PathBuf,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

#[derive(Serialize)]
struct Answer {
    placements: Vec<Suggestion>,
}

#[derive(Serialize)]
struct Suggestion {
    cells: [[u8; 2]; 4],
    lines: u8,
    value: f64,
    risk: f64,
    features: Map<String, Value>,
}

impl Suggest {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let file = self.game.play.open(&self.agent)?;
        let agent = file.agent().with_backend(self.work.backend());
        let rules = self.game.play.rules(Rules::default());
        let mut input = BufReader::new(text::decode(io::stdin()));
        for number in 1u64.. {
            let bad = |cause| Error::input(format!("standard input, line {number}: {cause}"));
            let Some(line) = read_line(&mut input).map_err(bad)? else { break };
            if line.trim().is_empty() {
                continue;
            }
            let position = parse_position(&line, rules).map_err(bad)?;
            let answer = Answer::new(&file, &agent, &position);
            out.print(&answer, || answer.text(&position))?;
            // The caller may be waiting for this answer before it asks again.
            out.flush()?;
        }
        Ok(())
    }
}

fn read_line(input: &mut impl BufRead) -> Result<Option<String>, String> {
    let mut line = Vec::new();
    match input.take(LINE_LIMIT + 1).read_until(b'\n', &mut line).map_err(|e| e.to_string())? {
        0 => Ok(None),
        length if length as u64 > LINE_LIMIT => Err("the line is over the limit of 1 MiB".into()),
        _ => Ok(Some(String::from_utf8_lossy(&line).into_owned())),
    }
}

fn parse_position(line: &str, rules: Rules) -> Result<Position, String> {
    let object: Map<_, _> = serde_json::from_str(line.trim_end()).map_err(|error| {
        let cause = text::excerpt(error.to_string().split(" at line").next().unwrap_or_default());
        format!("a position is one JSON object on one line: {cause} at column {}", error.column())
    })?;
    let rows: Vec<String> = field(&object, "rows")?.ok_or("`rows` is missing")?;
    let board = Board::from_picture(&rows).map_err(|error| format!("`rows`: {error}"))?;
    let letter: String = field(&object, "piece")?.ok_or("`piece` is missing")?;
    let piece = letter.trim().parse().ok().and_then(Piece::from_letter).ok_or_else(|| {
        format!("`piece` is `{}`, but must be one of I, O, T, S, Z, J, L", text::excerpt(&letter))
    })?;
    let rules = field(&object, "height")?.map_or(Ok(rules), Rules::classic);
    let rules = rules.map_err(|error| format!("`height`: {error}"))?;
    Position::new(rules, &board, piece).map_err(|error| format!("`rows`: {error}"))
}

fn field<T: DeserializeOwned>(object: &Map<String, Value>, key: &str) -> Result<Option<T>, String> {
    let value = object.get(key).filter(|value| !value.is_null());
    // Tables of data often come out with whole numbers written as `10.0`.
    let whole =
        value.and_then(Value::as_f64).filter(|n| n.fract() == 0.0).map(|n| (n as i64).into());
    let value = whole.as_ref().or(value);
    let describe = |error: serde_json::Error| {
        format!("`{key}`: {}", text::printable(&text::in_plain_words(&error.to_string())))
    };
    value.map(|value| T::deserialize(value).map_err(describe)).transpose()
}

impl Answer {
    fn new(file: &AgentFile, agent: &Agent<'_>, position: &Position) -> Self {
        let suggestion = |Ranked { placement, value, risk, .. }| {
            let measured = |&(feature, _): &(_, f64)| {
                let value = position.feature(placement, feature)?;
                let value = if value.fract() == 0.0 { (value as i64).into() } else { value.into() };
                Some((feature.to_string(), value))
            };
            Some(Suggestion {
                cells: placement.cells(),
                lines: position.after(placement)?.0.lines(),
                value: file.in_file_units(value),
                risk,
                features: file.weights().iter().filter_map(measured).collect(),
            })
        };
        Self { placements: agent.rank(position).filter_map(suggestion).collect() }
    }

    fn text(&self, position: &Position) -> String {
        let (piece, board) = (position.piece(), position.board());
        if self.placements.is_empty() {
            return format!("{board}Every placement of {piece} loses.\n");
        }
        let mut rows = vec![[&format!("{piece} at"), "lines", "value"].map(String::from)];
        rows.extend(self.placements.iter().map(|one| {
            let value = match one.risk {
                0.0 => format!("{:.3}", one.value),
                risk => format!("{:.1}% lose", 100.0 * risk),
            };
            [cells(one.cells), one.lines.to_string(), value]
        }));
        format!("{board}{}\n", table(1, &rows))
    }
}
