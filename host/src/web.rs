//! The parts of the commands that the web page needs, for input that comes from a form or a link and not
//! from flags and files. The checks and the messages are those of the commands.

use std::path::Path;

use lanefall_engine::unstable::{Contribution, contributions};
use lanefall_engine::{Placement, Position, RuleSet, Rules};

use crate::agent::SIZE_LIMIT;
pub use crate::agent::pieces::placements_per_piece;
use crate::agent::rules::{self, RuleFlags};
use crate::device::board_file;
use crate::error::{Error, Result};
use crate::{AgentFile, names, text};

/// Reads the value of a `setting` that is a whole number from `low` to `high`.
pub fn whole_number(setting: &str, value: &str, low: u64, high: u64) -> Result<u64> {
    text::whole_number(value, low, high).map_err(|cause| {
        Error::input(format!("invalid value '{}' for {setting}: {cause}", text::excerpt(value)))
    })
}

/// The proper spelling of one of the `valid` names, which messages call a `kind`.
pub fn look_up<'a>(kind: &str, name: &str, valid: &[&'a str]) -> Result<&'a str> {
    let table: Vec<_> = valid.iter().map(|&name| (name, name)).collect();
    names::look_up(kind, name, &table).map_err(Error::input)
}

/// Escapes the characters of a name that could hide or reorder the text around it.
pub fn printable(name: &str) -> String {
    text::printable(name)
}

/// Refuses an agent file of this many bytes, if it is too large to read.
pub fn check_size(file_name: &str, bytes: u64) -> Result<()> {
    Ok(text::check_size(Path::new(file_name), bytes, SIZE_LIMIT)?)
}

/// Reads the contents of an agent file, as [`AgentFile::load`] does.
pub fn read_agent(contents: &str, file_name: &str) -> Result<AgentFile> {
    check_size(file_name, contents.len() as u64)?;
    Ok(AgentFile::from_contents(&text::normalise(contents), Path::new(file_name))?)
}

/// The rule set of this name.
pub fn rule_set(name: &str) -> Result<RuleSet> {
    rules::rule_set(name).map_err(Error::input)
}

/// The text of the flags that change the rules, as far as the page has them.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each is the flag of its name")]
pub struct RuleFields<'a> {
    pub rules: Option<&'a str>,
    pub height: Option<&'a str>,
    pub level: Option<&'a str>,
    pub tap_hz: Option<&'a str>,
}

impl RuleFields<'_> {
    /// Applies the fields to an agent's `own` rules.
    pub fn over(self, own: Rules) -> Result<Rules> {
        let number = |setting, value: Option<&str>, low: u8, high: u8| {
            let read = |value| whole_number(setting, value, low.into(), high.into());
            value.map(|value| read(value).map(|number| number as u8)).transpose()
        };
        let flags = RuleFlags {
            rules: self.rules.map(String::from),
            height: number("height", self.height, *Rules::HEIGHTS.start(), *Rules::HEIGHTS.end())?,
            level: number("level", self.level, 0, u8::MAX)?,
            tap_hz: number("tap-hz", self.tap_hz, 0, u8::MAX)?,
            ..RuleFlags::of(Rules::default())
        };
        flags.over(own).map_err(Error::input)
    }
}

/// Refuses rules that an agent cannot play by.
pub fn check_rules(file: &AgentFile, rules: Rules) -> Result<()> {
    file.check_rules(rules)
}

/// Describes rules in a few words, such as `nes from level 18 at 12 Hz, preview 1`.
pub fn describe(rules: Rules) -> String {
    rules::describe(rules)
}

/// Whether an agent's [weights](AgentFile::weights) are all that it plays by.
pub fn is_weighted_sum(file: &AgentFile) -> bool {
    file.has_one_evaluator() && file.first_evaluator(Rules::default()).model().is_none()
}

/// How much each feature added to the value of a placement, in the units of the agent's file.
pub fn explain(file: &AgentFile, position: &Position, placement: Placement) -> Vec<Contribution> {
    let unit = file.evaluator_in(position).unit();
    let all = contributions(&file.agent(), position, placement);
    all.map(|one| Contribution { gain: one.gain * unit, ..one }).collect()
}

/// The extension of the file for a board, and the names of the boards whose firmware goes into that.
pub fn board_needs(board: &str) -> Result<(&'static str, Vec<&'static str>)> {
    let board = board_file::board(board).map_err(Error::input)?;
    let firmware = board_file::firmware_for(board).iter().map(|one| one.name());
    Ok((board_file::extension(board), firmware.collect()))
}

/// Makes the file that `lanefall flash --out` writes, from the ELF files that [`board_needs`] lists.
pub fn board_file(image: &[u8], board: &str, firmware: &[&[u8]]) -> Result<Vec<u8>> {
    board_file::with_elf_files(image, board_file::board(board).map_err(Error::input)?, firmware)
}
