//! Writes agent files.

use std::fmt;
use std::path::Path;

use lanefall_engine::unstable::learned::Threshold;
use lanefall_engine::{RuleSet, Search};
use toml::{Table, Value};

use super::evaluator::OwnedEvaluator;
use super::file::{AgentFile, FORMAT, lookahead_name};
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
        let mut own = tables(self.evaluators.usual());
        put("weights", own.remove("weights"));
        put("provenance", (!self.provenance.is_empty()).then(|| self.provenance.clone().into()));
        // A model can run to thousands of lines, so it comes after everything that a person would read.
        for (key, model) in own {
            put(&key, Some(model));
        }
        let mut by_speed = Table::new();
        for (threshold, evaluator) in self.evaluators.faster() {
            let evaluator = Value::Table(tables(evaluator));
            match *threshold {
                Threshold::Level(level) => _ = put(&format!("level_{level}"), Some(evaluator)),
                Threshold::Speed(speed) => _ = by_speed.insert(speeds::key(speed), evaluator),
            }
        }
        put(speeds::KEY, (!by_speed.is_empty()).then(|| by_speed.into()));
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
