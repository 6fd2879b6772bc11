//! Writes agent files.

use std::fmt;
use std::path::Path;

use lanefall_engine::{RuleSet, Search};
use toml::{Table, Value};

use super::evaluator::OwnedEvaluator;
use super::file::{AgentFile, FORMAT, HIGH_LEVELS, lookahead_name};
use super::speeds;
use crate::atomic;
use crate::error::Result;

impl AgentFile {
    /// Writes the file atomically: after a crash, the path holds the old file or the new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        atomic::write(path.as_ref(), self.to_string().as_bytes())
    }
}

/// Gives the text of the file.
impl fmt::Display for AgentFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut file = Table::new();
        let mut put = |key: &str, value: Option<Value>| value.map(|v| file.insert(key.into(), v));
        put("format", Some(FORMAT.into()));
        put("name", self.name.clone().map(Value::from));
        put("notes", self.notes.clone().map(Value::from));
        put("rules", (self.rules != RuleSet::Classic).then(|| self.rules.name().into()));
        put("search", (self.search != Search::GREEDY).then(|| search(self.search).into()));
        let mut own = tables(&self.evaluator);
        put("weights", own.remove("weights"));
        put("provenance", (!self.provenance.is_empty()).then(|| self.provenance.clone().into()));
        // A model can run to thousands of lines, so it comes after everything that a person would read.
        for (key, model) in own {
            put(&key, Some(model));
        }
        for (key, evaluator) in HIGH_LEVELS.iter().zip(&self.high_levels) {
            put(key, evaluator.as_ref().map(|evaluator| tables(evaluator).into()));
        }
        if let Some(own) = &self.speeds {
            let faster =
                own.faster.iter().map(|(speed, one)| (speeds::key(*speed), tables(one).into()));
            put(speeds::KEY, Some(Value::Table(faster.collect())));
        }
        file.fmt(f)
    }
}

/// The tables that hold an evaluator: its `[weights]`, its model, or both.
fn tables(evaluator: &OwnedEvaluator) -> Table {
    let weights = evaluator.weights.iter().map(|&(key, weight)| (key.to_string(), weight.into()));
    let mut tables = Table::new();
    if !evaluator.weights.is_empty() {
        tables.insert("weights".into(), Value::Table(weights.collect()));
    }
    tables.extend(
        evaluator.model().and_then(|model| Table::try_from(model).ok()).unwrap_or_default(),
    );
    tables
}

fn search(search: Search) -> Table {
    let mut table = Table::new();
    table.insert("depth".into(), search.depth().into());
    table.insert("lookahead".into(), lookahead_name(search.lookahead()).into());
    if let Some(beam) = search.beam() {
        table.insert("beam".into(), beam.get().into());
    }
    table
}
