//! Writes agent files.

use std::fmt;

use lanefall_engine::Search;
use toml::{Table, Value};

use super::{AgentFile, FORMAT, lookahead_name};

/// The text of the file.
impl fmt::Display for AgentFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut file = Table::new();
        let mut put = |key: &str, value: Option<Value>| value.map(|v| file.insert(key.into(), v));
        let weights = self.weights.iter().map(|&(key, weight)| (key.to_string(), weight.into()));
        put("format", Some(FORMAT.into()));
        put("name", self.name.clone().map(Value::from));
        put("notes", self.notes.clone().map(Value::from));
        put("search", (self.search != Search::GREEDY).then(|| search(self.search).into()));
        put("weights", Some(Value::Table(weights.collect())));
        put("provenance", (!self.provenance.is_empty()).then(|| self.provenance.clone().into()));
        // Last, so that a reader comes to the rest before its thousands of lines.
        put(
            "network",
            self.network.as_ref().and_then(|network| Value::try_from(&network.table).ok()),
        );
        file.fmt(f)
    }
}

fn search(search: Search) -> Table {
    let mut table = Table::new();
    table.insert("depth".into(), search.depth().into());
    table.insert("lookahead".into(), lookahead_name(search.unknown()).into());
    if let Some(beam) = search.beam() {
        table.insert("beam".into(), beam.get().into());
    }
    table
}
