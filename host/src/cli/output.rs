//! Standard output for results, and standard error for everything else. Unlike `println!`, none
//! of it panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::AgentFile;
use crate::error::{Error, Message, Result, Setting};
use crate::text::printable_lines;

pub(super) struct Output {
    json: bool,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, stdout: BufWriter::new(io::stdout()) }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints a record: as a line of JSON if that was asked for, or else as `text` makes it.
    pub fn print<T: Display>(
        &mut self,
        json: &impl Serialize,
        text: impl FnOnce() -> T,
    ) -> Result<()> {
        if !self.json {
            return self.text(text());
        }
        serde_json::to_writer(&mut self.stdout, json).map_err(|e| Error::Output(e.into()))?;
        writeln!(self.stdout).map_err(Error::Output)
    }

    /// Prints a line that has no place in JSON, such as a heading.
    pub fn text(&mut self, text: impl Display) -> Result<()> {
        if self.json {
            return Ok(());
        }
        writeln!(self.stdout, "{}", printable_lines(&text.to_string())).map_err(Error::Output)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.stdout.flush().map_err(Error::Output)
    }
}

/// Tells the user something on standard error. If that is closed, the message is dropped.
pub(super) fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable_lines(&message.to_string()));
}

/// The text of a message, with each setting spelled as its flag.
pub(super) fn with_flags(message: &Message) -> String {
    message.spelled(Setting::as_flag)
}

/// Prints each of the library's warnings.
pub(super) fn warn(warnings: impl IntoIterator<Item = Message>) {
    for warning in warnings {
        note(format_args!("warning: {}", with_flags(&warning)));
    }
}

/// Warns if an output's path is also the name of a built-in agent, which commands would open instead.
pub(super) fn warn_if_hidden(path: &Path) {
    if AgentFile::is_built_in(path) {
        let name = path.display();
        note(format_args!("warning: `{name}` means the built-in agent, so call this one ./{name}"));
    }
}

/// Makes a progress bar over `count` `things`, or a plain counter if their number is not known. It
/// shows only on a terminal, and is erased when it is dropped.
pub(super) fn progress_bar(count: impl Into<Option<u64>>, things: &str) -> ProgressBar {
    let (bar, position) = match count.into() {
        Some(count) => (ProgressBar::new(count), "{bar:20} {human_pos}/{human_len}"),
        None => (ProgressBar::no_length(), "{human_pos}"),
    };
    let style =
        ProgressStyle::with_template(&format!("{position} {things}  {{elapsed}}  {{wide_msg}}"));
    bar.with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
